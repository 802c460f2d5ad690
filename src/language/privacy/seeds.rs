//! The seed phrases of cryptocurrency wallets: twelve or more short words that make no sentence.

use bip39::Language;

use super::Span;
use super::values::GRAMMAR;
use crate::language::text::{fold, is_spaced, lead};

const FEWEST: usize = 11;

/// A phrase that starts soon after a label such as "seed", which ends at `from`. Its words may be mistyped.
pub fn labelled(text: &str, from: usize) -> Option<Span> {
    (!text[from..].starts_with(is_spaced)).then_some(())?;
    let starts = lead(&text[from..], 120).char_indices().map(|(at, _)| from + at);
    let mut starts =
        starts.filter(|&at| text[at..].starts_with(is_spaced) && !text[..at].ends_with(is_spaced));
    starts.find_map(|start| {
        let is_word = |word: &str| (3..=10).contains(&word.len()) && !GRAMMAR.has(word) && word != "phrase";
        let span = phrase(text, start, is_word)?;
        // A recipe after "seed" has fewer of the standard words, and commas between some of them only.
        let found = &text[span.start..span.end];
        let words: Vec<&str> =
            found.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let standard = words.iter().filter(|word| is_standard(&fold(word))).count();
        let commas = found.matches(',').count();
        (3 * standard >= 2 * words.len() && (commas == 0 || commas + 1 >= words.len())).then_some(span)
    })
}

/// A phrase at `start` that has only the standard words.
pub fn unlabelled(text: &str, start: usize) -> Option<Span> {
    text[start..].starts_with(|c: char| c.is_ascii_lowercase()).then(|| phrase(text, start, is_standard))?
}

fn is_standard(word: &str) -> bool {
    Language::English.word_list().binary_search(&word).is_ok()
}

/// The words from `start` that `accepts` takes, which may be numbered or listed, if there are enough of them.
fn phrase(text: &str, start: usize, accepts: impl Fn(&str) -> bool) -> Option<Span> {
    let (mut end, mut count) = (start, 0);
    while count < 26 {
        let ahead = lead(&text[end..], 24);
        let rest = ahead.trim_start_matches(|c: char| c.is_ascii_digit() || " ,.)-\r\n\t，、".contains(c));
        let gap = &ahead[..ahead.len() - rest.len()];
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len())];
        let ends_sentence = gap.starts_with('.') || count >= 12 && count % 3 == 0 && gap.contains("\n\n");
        if ends_sentence || word.is_empty() || !accepts(&word.to_ascii_lowercase()) {
            break;
        }
        (end, count) = (end + gap.len() + word.len(), count + 1);
    }
    (count >= FEWEST).then(|| Span::new("key", start..end))
}
