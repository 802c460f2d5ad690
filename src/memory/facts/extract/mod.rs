//! Finds what a message says about its writer. It prefers silence to a guess: every finding needs a known
//! phrasing, at the start of a clause, in the user's own words, with a value of the right form.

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
use crate::language::own_words::own_sentences;
use crate::language::phrases::Pattern;
use crate::language::text::key;
pub use rule::Strength;
use sentence::Sentence;

/// What the user says after asking for one of these is the plot.
static FICTION: Pattern = Pattern::new(
    "(write|compose|tell|create|continue|make up|draft|generate) * (story|poem|song|rap|scene|novel|script|dialogue|monologue|diary|fiction|character)|\
     &prose (where|in which|saying|that say|as if|from the (perspective|point))|\
     (写|编|讲|创作) % (故事|小说|诗|歌词|剧本|台词|日记)|(用|以) % (第一人称|口吻)",
);
/// After one of these the user may be speaking in a part.
static CASTING: Pattern =
    Pattern::new("act (as|like)|you (be|will be) (a|my|the) * &job|simulate|你 [现在] 是一");
/// The message answers the assistant, and so is about the matter in hand as much as a request is.
static REACTION: Pattern = Pattern::new(
    "thanks|thank you|(that|this|those|these|it) ~ (sound|be ~ (great|helpful|interesting|a (great|good)))|i will|\
     i be ~ (thinking|planning|looking|wondering|considering)|谢谢|听起来|好的",
);
static JOKING: Pattern = Pattern::new("just kidding|only joking|jk|开玩笑|骗你的|才怪");
/// A sentence that goes on about what the one before named.
static ELABORATION: Pattern = Pattern::new(
    "(it|they|the (smell|taste|noise|texture)) ~ ((make|give) me|be ~ too|bore|annoy|bother)|i ~ find (it|them)|因为",
);

pub struct Finding {
    pub key: String,
    pub value: String,
    pub kind: Kind,
    pub effect: Effect,
    pub relation: Relation,
    pub strength: Strength,
    /// It stands only as a new value for a key that is already known.
    pub updates_only: bool,
    /// What the user moved from. If that is their employer, they have not moved house.
    pub leaves: Option<String>,
    /// The bytes of the message that taught it.
    pub sentence: Range<usize>,
    /// The bytes that a model should read in place of the key and value.
    pub quote: Option<Range<usize>>,
}

pub fn findings(text: &str) -> Vec<Finding> {
    let mut found: Vec<Finding> = Vec::new();
    let (mut mentioned, mut asks, mut cast) = (None, false, false);
    let mut previous = 0;
    for (range, words) in own_sentences(text) {
        if JOKING.within(&words) {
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
