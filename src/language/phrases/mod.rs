//! The phrase language, for the modules that read text by rule. [`Pattern`] describes it, and named lists
//! are kept in data files (see [`super::lists`]).
//!
//! A [`Pattern`] is matched against words, so plurals and contractions need not be spelled out. [`Phrases`]
//! takes plain alternatives only and matches them letter for letter in folded text, which dates and masking need.

pub mod lexicon;
mod numbers;
mod pattern;

use std::ops::Range;

pub use numbers::{Number, number};
pub use pattern::Pattern;

/// A list of phrases, written in folded form and separated by `|`. Where several match at one place the
/// first listed wins. A phrase that starts or ends with an ASCII letter or digit matches whole words only.
pub struct Phrases {
    list: &'static str,
    /// A bit for each way a phrase begins, so that most places in a text are passed over with one test.
    heads: [u64; 4],
}

impl Phrases {
    pub const fn new(list: &'static str) -> Phrases {
        let bytes = list.as_bytes();
        let mut heads = [0; 4];
        let mut at = 0;
        while at < bytes.len() {
            if at == 0 || bytes[at - 1] == b'|' {
                let head = head(bytes, at);
                heads[head / 64] |= 1 << (head % 64);
            }
            at += 1;
        }
        Phrases { list, heads }
    }

    fn may_start(&self, bytes: &[u8], at: usize) -> bool {
        let head = head(bytes, at);
        self.heads[head / 64] & (1 << (head % 64)) != 0
    }

    fn each(&self) -> impl Iterator<Item = &'static [u8]> {
        self.list.as_bytes().split(|&byte| byte == b'|')
    }

    /// The position in the list and the length in `text` of the phrase that opens `text`.
    fn opening(&self, text: &str) -> Option<(usize, usize)> {
        if text.is_empty() || !self.may_start(text.as_bytes(), 0) {
            return None;
        }
        self.each().enumerate().find_map(|(index, phrase)| Some((index, length(phrase, text.as_bytes())?)))
    }

    /// The position in the list of the phrase that opens `text`, and what follows it. Spaces are skipped.
    pub fn pick<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        let text = text.trim_start();
        self.opening(text).map(|(index, length)| (index, text[length..].trim_start()))
    }

    /// What follows the phrase that opens `text`.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.pick(text).map(|(_, rest)| rest)
    }

    /// What follows any number of phrases at the start of `text`.
    pub fn skip<'a>(&self, mut text: &'a str) -> &'a str {
        while let Some(rest) = self.strip(text) {
            text = rest;
        }
        text.trim_start()
    }

    pub fn opens(&self, text: &str) -> bool {
        self.pick(text).is_some()
    }

    /// What precedes the phrase that closes `text`.
    pub fn strip_end<'a>(&self, text: &'a str) -> Option<&'a str> {
        let text = text.trim_end();
        self.each().find_map(|phrase| {
            let start = text.as_bytes().strip_suffix(phrase)?.len();
            (!inside_word(text.as_bytes(), start)).then(|| text[..start].trim_end())
        })
    }

    pub fn closes(&self, text: &str) -> bool {
        self.strip_end(text).is_some()
    }

    /// Whether the whole of `word` is one of the phrases.
    pub fn has(&self, word: &str) -> bool {
        !word.is_empty()
            && self.may_start(word.as_bytes(), 0)
            && self.each().any(|one| one == word.as_bytes())
    }

    /// Every match, left to right, without overlaps.
    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        std::iter::successors(self.find_from(text, 0), move |last| self.find_from(text, last.end))
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.find_from(text, 0)
    }

    pub fn within(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    fn find_from(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        (from..bytes.len())
            .filter(|&at| !inside_word(bytes, at) && text.is_char_boundary(at) && self.may_start(bytes, at))
            .find_map(|at| self.opening(&text[at..]).map(|(_, length)| at..at + length))
    }
}

/// Declares a [`Phrases`] in place, built at compile time.
macro_rules! phrases {
    ($list:expr) => {{
        static PHRASES: $crate::language::phrases::Phrases = $crate::language::phrases::Phrases::new($list);
        &PHRASES
    }};
}
pub(crate) use phrases;

/// A hash below 256 of the first two letters, or of the first character, at `at`.
const fn head(bytes: &[u8], at: usize) -> usize {
    let first = bytes[at];
    let second = if at + 1 < bytes.len() { bytes[at + 1] } else { 0 };
    let (high, low) = match first {
        0xE0.. if at + 2 < bytes.len() => (second, bytes[at + 2]),
        b'a'..=b'z' if second.is_ascii_lowercase() => (first, second),
        _ => (first, 0),
    };
    (high as usize * 37 + low as usize) % 256
}

/// The length of `phrase` at the start of `text`, where a typographic apostrophe counts as a plain one.
fn length(phrase: &[u8], text: &[u8]) -> Option<usize> {
    let mut at = 0;
    for byte in phrase {
        at += match text.get(at)? {
            found if found == byte => 1,
            _ if *byte == b'\'' && text[at..].starts_with("’".as_bytes()) => 3,
            _ => return None,
        };
    }
    (!inside_word(text, at)).then_some(at)
}

fn inside_word(bytes: &[u8], at: usize) -> bool {
    at > 0 && bytes[at - 1].is_ascii_alphanumeric() && bytes.get(at).is_some_and(u8::is_ascii_alphanumeric)
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_whole_english_words_and_any_run_of_chinese() {
        let list = phrases!("a|don't|no more|以后");
        let text = "banana, a don’t 我以后 no moreover";
        let found: Vec<_> = list.find_all(text).map(|range| &text[range]).collect();
        assert_eq!(found, ["a", "don’t", "以后"]);
        assert_eq!(list.strip_end("just a "), Some("just"));
        assert!(!list.closes("banana"));
    }
}
