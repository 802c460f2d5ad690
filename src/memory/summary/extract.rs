//! Picks the sentences that stand for a message or a stretch of talk. Nothing is reworded.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::{Id, Role, Said, Sort};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::text::{self, Shape, Word, words};

pub const LINE_CHARS: usize = 120;
/// A long message says what it is about early, or in its last sentences.
const HEAD_BYTES: usize = 900;
const TAIL_BYTES: usize = 300;
const ANSWER_SENTENCES: usize = 2;

lists!("phrases.txt" as Pattern: PLEASANTRY, SUBSTANCE, ANSWER);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    /// The messages that the text was taken from.
    pub sources: Vec<Id>,
}

/// How much the app cares about subjects. 1 is neutral, and 0 keeps a subject out of summaries.
#[derive(Clone, Debug, Default)]
pub struct Weights(Vec<(Vec<String>, f32)>);

impl Weights {
    pub fn new<'a>(subjects: impl IntoIterator<Item = (&'a str, f32)>) -> Weights {
        Weights(subjects.into_iter().map(|(subject, weight)| (text::terms(subject), weight)).collect())
    }

    /// The product of the weights of the subjects whose terms are all among `terms`.
    pub fn of(&self, terms: &[String]) -> f32 {
        let named =
            |subject: &[String]| !subject.is_empty() && subject.iter().all(|term| terms.contains(term));
        self.0.iter().filter(|(subject, _)| named(subject)).map(|(_, weight)| weight).product()
    }
}

/// A message's best sentence.
pub(super) struct Pick {
    pub text: String,
    pub terms: Vec<String>,
    pub score: f32,
    /// The message whose question the text quotes before a bare answer.
    pub question: Option<Id>,
}

fn is_pleasantry(sentence: &[Word]) -> bool {
    let mut at = 0;
    while let Some(word) = sentence.get(at) {
        match PLEASANTRY.at(sentence, at) {
            Some(found) => at = found.end,
            None if word.shape == Shape::Mark => at += 1,
            None => return false,
        }
    }
    true
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    let (head, tail) = text::ends(text, HEAD_BYTES, TAIL_BYTES);
    // The tail of a long text starts in the middle of a sentence.
    [(head, 0), (tail, usize::from(!head.is_empty()))].into_iter().flat_map(|(part, broken)| {
        let outside_code =
            text::between(0..part.len(), text::code_blocks(part)).into_iter().map(|range| &part[range]);
        outside_code.flat_map(|part| text::sentences(part).into_iter().map(|range| &part[range])).skip(broken)
    })
}

fn best_sentence(said: &Said, weights: &Weights) -> Option<Pick> {
    let sentences =
        prose(said.text).map(|sentence| (sentence, words(sentence))).filter(|(_, all)| !is_pleasantry(all));
    // An answer leads with its point, unless the app is looking for a subject.
    let most = if said.role == Role::User || !weights.0.is_empty() { usize::MAX } else { ANSWER_SENTENCES };
    let (mut best, mut top) = (None, 0.0);
    for (n, (sentence, all)) in sentences.take(most).enumerate() {
        let specifics =
            all.iter().skip(1).filter(|word| matches!(word.shape, Shape::Number | Shape::Capital)).count();
        let length = all.len() as f32 / if sentence.is_ascii() { 1.8 } else { 2.2 };
        let leads_in = if sentence.ends_with([':', '：']) { 0.6 } else { 1.0 };
        let substance =
            1.0 + length.min(10.0) + specifics.min(3) as f32 + if SUBSTANCE.within(&all) { 3.0 } else { 0.0 };
        // Squared, so that a weight of 2 or 3 is enough to beat a more eventful sentence.
        let weight = if weights.0.is_empty() { 1.0 } else { weights.of(&text::terms(sentence)).powi(2) };
        let score = substance * leads_in * weight / (1.0 + 0.12 * n as f32);
        if score > top {
            (best, top) = (Some(sentence), score);
        }
    }
    let plain = best?.trim_start_matches(['#', '>', '-', '*', ' ']).replace("**", "");
    let text = text::clip(&plain, LINE_CHARS - 1).into_owned();
    Some(Pick { terms: text::terms(&text), text, score: top, question: None })
}

/// What stands for a message. A bare "yes" is dropped, unless the message before asked a question.
pub(super) fn pick(said: &Said, before: Option<&Said>, weights: &Weights) -> Option<Pick> {
    if !matches!(said.role, Role::User | Role::Assistant) {
        return None;
    }
    best_sentence(said, weights).or_else(|| {
        if !said.attachments.is_empty() {
            let text = text::clip(&format!("[{}]", said.attachments.join(", ")), LINE_CHARS - 1).into_owned();
            return Some(Pick { terms: text::terms(&text), text, score: 4.0, question: None });
        }
        let asked =
            before.filter(|before| before.role != said.role).and_then(|before| prose(before.text).last())?;
        let terms = text::terms(asked);
        let answers =
            asked.ends_with(['?', '？']) && said.text.len() < 80 && ANSWER.within(&words(said.text));
        let score = 8.0 * weights.of(&terms);
        let text = format!("{} → {}", text::clip(asked, 84), text::clip(said.text, 30));
        (answers && score > 0.0).then_some(Pick {
            text,
            terms,
            score,
            question: before.map(|before| before.id),
        })
    })
}

/// One line of at most [`LINE_CHARS`] characters for a message; none for a bare acknowledgement.
pub fn line(said: &Said) -> Option<String> {
    pick(said, None, &Weights::default()).map(|pick| pick.text)
}

/// A summary of at most `max_chars` characters, in the order of the talk.
pub fn digest(stretch: &[Said], max_chars: usize) -> Summary {
    Weights::default().digest(stretch, max_chars)
}

impl Weights {
    /// As [`digest`], favouring the weighted subjects.
    pub fn digest(&self, stretch: &[Said], max_chars: usize) -> Summary {
        // Reading more messages than could ever be shown only costs time, so a long stretch is sampled.
        let step = stretch.len().div_ceil(max_chars / 4 + 1).max(1) | 1;
        // The user's lines outrank the answers, so where they alone would overfill it only the latest answers are read.
        let crowded = self.0.is_empty() && stretch.len() / 2 * LINE_CHARS / 2 > max_chars;
        let is_read = |n: usize| n.is_multiple_of(step) && (!crowded || stretch[n].role == Role::User);
        let read = (0..stretch.len()).filter(|&n| is_read(n) || n + 16 >= stretch.len());
        let before = |n: usize| n.checked_sub(1).map(|n| &stretch[n]);
        let mut picks: Vec<(usize, Pick)> =
            read.filter_map(|n| Some((n, pick(&stretch[n], before(n), self)?))).collect();

        let mut spread: FxHashMap<&str, f32> = FxHashMap::default();
        picks
            .iter()
            .flat_map(|(_, pick)| &pick.terms)
            .for_each(|term| *spread.entry(term).or_default() += 1.0);
        let central: Vec<f32> = (picks.iter())
            .map(|(_, pick)| {
                pick.terms.iter().map(|term| spread[term.as_str()].min(4.0)).sum::<f32>()
                    / pick.terms.len().max(1) as f32
            })
            .collect();
        for ((n, pick), central) in picks.iter_mut().zip(central) {
            let speaker = if stretch[*n].role == Role::User { 1.6 } else { 1.0 };
            let opening = if *n == 0 { 1.5 } else { 1.0 };
            pick.score *=
                speaker * opening * (1.0 + central / 8.0) * (1.0 + 0.3 * *n as f32 / stretch.len() as f32);
        }
        picks.order_by(|a, b| b.1.score.total_cmp(&a.1.score).then(a.0.cmp(&b.0)));

        // What repeats the lines already chosen waits until everything new has had its turn.
        let mut chosen: Vec<Option<(String, Option<Id>)>> = vec![None; stretch.len()];
        let (mut covered, mut room) = (FxHashSet::<&str>::default(), max_chars + 1);
        for least_new in [0.5, 0.01] {
            for (n, pick) in &picks {
                let new = pick.terms.iter().filter(|term| !covered.contains(term.as_str())).count();
                let speaker = if stretch[*n].role == Role::User { "User" } else { "Assistant" };
                let length = speaker.len() + pick.text.chars().count() + 3;
                if chosen[*n].is_none() && length <= room && new as f32 >= least_new * pick.terms.len() as f32
                {
                    room -= length;
                    covered.extend(pick.terms.iter().map(String::as_str));
                    chosen[*n] = Some((format!("{speaker}: {}", pick.text), pick.question));
                }
            }
        }
        let mut summary = Summary::default();
        for (said, (line, question)) in
            stretch.iter().zip(&chosen).filter_map(|(said, line)| Some((said, line.as_ref()?)))
        {
            summary.text.extend([if summary.text.is_empty() { "" } else { "\n" }, line]);
            summary.sources.extend(question.iter().chain([&said.id]));
        }
        summary.sources.dedup();
        summary
    }
}
