//! Finds what a message says about its writer. It prefers silence to a guess: every finding needs a known
//! phrasing, at the start of a clause, in the user's own words, with a value of the right form.

mod answers;
mod chinese;
mod clauses;
mod definitions;
mod english;
mod matching;
mod possessions;
mod rule;
mod sentence;
mod values;

use std::ops::Range;

use super::change::{Effect, Kind, Relation};
use crate::language::lists::lists;
use crate::language::own_words::own_sentences;
use crate::language::phrases::Pattern;
use crate::language::text::{self, Word, key};
pub use answers::answered;
pub use possessions::PERSONAL;
pub use rule::Strength;
use sentence::{KEEP, Sentence};

lists!("phrases.txt" as Pattern: FICTION, CASTING, REACTION, DISOWNING, ELABORATION, COPULA);

pub struct Finding {
    pub key: String,
    pub value: String,
    pub kind: Kind,
    pub effect: Effect,
    pub relation: Relation,
    pub strength: Strength,
    /// It stands only as a new value for a key that is already known.
    pub updates_only: bool,
    /// The user asked to have it remembered.
    pub wanted: bool,
    /// What the user moved from. If that is their employer, they have not moved house.
    pub leaves: Option<String>,
    /// The bytes of the message that taught it.
    pub sentence: Range<usize>,
    /// The bytes that a model should read in place of the key and value.
    pub quote: Option<Range<usize>>,
}

/// A sentence such as "Remember that my signature is" together with the tags or quotation that end its line.
/// Elsewhere, those enclose a document or somebody's speech.
fn with_markup(text: &str, sentence: &Range<usize>, words: &[Word]) -> Option<Range<usize>> {
    let rest = text::lead(&text[sentence.end..], 200).split('\n').next()?;
    let is_cut_short =
        rest.trim_start().starts_with(['<', '"']) && !text[sentence.clone()].ends_with(['.', '。']);
    let end =
        rest.rfind(['>', '"']).filter(|_| is_cut_short && KEEP.within(words) && COPULA.within(words))?;
    Some(sentence.start..sentence.end + end + 1)
}

pub fn findings(text: &str) -> Vec<Finding> {
    let mut found: Vec<Finding> = Vec::new();
    let (mut mentioned, mut asks, mut cast) = (None, false, false);
    let mut previous = 0;
    for (range, words) in own_sentences(text) {
        if let Some(line) = with_markup(text, &range, &words) {
            let (words, mut read) = (text::words(&text[line.clone()]), Vec::new());
            Sentence::new(&text[line.clone()], line.start, &words, false).read(&mut mentioned, &mut read);
            found.extend(read.into_iter().take(1));
            continue;
        }
        if DISOWNING.within(&words) {
            found.truncate(previous);
            continue;
        }
        let fiction = FICTION.find(&words);
        let told = &words[..fiction.as_ref().map_or(words.len(), |fiction| fiction.start)];
        let is_question = words.iter().rev().take(2).any(|word| word.key == key("?"));
        let first = found.len();
        let sentence =
            Sentence::new(&text[range.clone()], range.start, told, is_question || fiction.is_some());
        asks |= sentence.read(&mut mentioned, &mut found);
        asks |= REACTION.within(&words);
        cast |= CASTING.within(&words);
        if cast {
            found[first..].iter_mut().for_each(|finding| finding.strength = Strength::Hint);
        }
        if found.len() == first && !is_question && words.len() < 30 && ELABORATION.starts(&words) {
            for finding in found[previous..]
                .iter_mut()
                .filter(|finding| finding.quote.as_ref() == Some(&finding.sentence))
            {
                finding.sentence.end = range.end;
                finding.quote = Some(finding.sentence.clone());
            }
        }
        previous = first;
        if fiction.is_some() {
            break;
        }
    }
    // Beside a request, "I don't want …" is about the task. A name or a term is still worth a look by hand.
    found.retain_mut(|finding| {
        if finding.strength == Strength::Weak {
            // A term that the message goes on to use was defined in earnest.
            let is_used =
                finding.kind == Kind::Definition && text[finding.sentence.end..].contains(&finding.key);
            finding.strength = if asks && !is_used { Strength::Hint } else { Strength::Plain };
        }
        finding.strength == Strength::Plain
            || (finding.kind != Kind::Preference && finding.effect != Effect::Ends)
    });
    found
}
