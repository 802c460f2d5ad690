//! The seed phrases of cryptocurrency wallets: twelve or more short words that make no sentence.

use std::collections::HashSet;
use std::sync::LazyLock;

use bip39::Language;

use super::Span;
use super::values::GRAMMAR;
use crate::language::text::{is_han, is_spaced, lead};

const FEWEST: usize = 11;

/// A phrase that starts soon after a label such as "seed", which ends at `from`. Its words may be mistyped.
pub fn labelled(text: &str, from: usize) -> Option<Span> {
    (!text[from..].starts_with(is_spaced)).then_some(())?;
    let (mut start, limit) = (from, lead(text, from + 120).len());
    if let Some(span) = text[from..limit].char_indices().take(8).find_map(|(at, _)| chinese(text, from + at))
    {
        return Some(span);
    }
    loop {
        start += text.get(start..limit)?.find(is_spaced)?;
        let is_word = |word: &str| (3..=10).contains(&word.len()) && !GRAMMAR.has(word) && word != "phrase";
        let Some(span) = phrase(text, start, is_word) else {
            start += text[start..limit].find(|c| !is_spaced(c))?;
            continue;
        };
        // A recipe after "seed" has fewer of the standard words, and commas between some of them only.
        let found = text[span.start..span.end].to_ascii_lowercase();
        let words: Vec<&str> =
            found.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let standard = words.iter().filter(|word| is_standard(word)).count();
        let commas = found.matches(',').count();
        if 3 * standard >= 2 * words.len() && (commas == 0 || commas + 1 >= words.len()) {
            return Some(span);
        }
        start += found.find(',').filter(|_| commas <= 2).unwrap_or(found.len());
    }
}

/// The Chinese form, which is single characters set apart.
fn chinese(text: &str, start: usize) -> Option<Span> {
    text[start..].starts_with(is_han).then_some(())?;
    let words = lead(&text[start..], 150).split_inclusive([' ', '、', '，', ',', '。', '\n']);
    let is_single =
        |word: &&str| word.starts_with(is_han) && word.chars().filter(|c| c.is_alphanumeric()).count() == 1;
    let (count, length) =
        words.take_while(is_single).fold((0, 0), |(count, length), word| (count + 1, length + word.len()));
    (count >= FEWEST)
        .then(|| Span::new("key", start..text[..start + length].trim_end_matches(|c| !is_han(c)).len()))
}

/// A phrase at `start` that has only the standard words.
pub fn unlabelled(text: &str, start: usize) -> Option<Span> {
    text[start..].starts_with(|c: char| c.is_ascii_lowercase()).then(|| phrase(text, start, is_standard))?
}

fn is_standard(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| Language::English.word_list().iter().copied().collect());
    WORDS.contains(word)
}

/// The words from `start` that `accepts` takes, which may be numbered or listed, if there are enough of them.
fn phrase(text: &str, start: usize, accepts: impl Fn(&str) -> bool) -> Option<Span> {
    let (mut end, mut count) = (start, 0);
    while count < 26 {
        let ahead = lead(&text[end..], 24);
        let rest = ahead.trim_start_matches(|c: char| {
            c.is_ascii_digit() || c.is_whitespace() || matches!(c, ',' | '.' | ')' | '-' | '，' | '、')
        });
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
