//! Text as search sees it: terms, sentences and short excerpts, in any script.
//!
//! Stored indexes and `assets/embeddings.bin` are keyed by terms. A change to how terms are made needs a
//! new segment version and a retrained table.

mod chinese;
mod english;
mod keys;
mod piece;
mod sentence;
mod units;
mod word;

pub use chinese::simplify;
pub use keys::{Term, each_key};
pub use piece::is_unspaced;
pub use sentence::{clip, question_of, sentences};

/// What sort of term a piece of text gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A function word. It is never indexed, but may carry a cue.
    #[default]
    Stop,
    Word,
    Number,
    /// A code such as `INV-2041`, `parse_args` or `v1.2.3`, without its punctuation.
    Identifier,
    /// A number with its unit in a standard spelling, such as `5kg`.
    Quantity,
    /// One character of a script that is written without spaces.
    Char,
    /// Two such characters in a row.
    Pair,
}

/// Bits that say what a word tells about its sentence.
pub mod cue {
    /// The speaker talks about themselves.
    pub const ME: u8 = 1;
    /// The speaker talks about the listener.
    pub const YOU: u8 = 2;
    /// The word places something in time.
    pub const TIME: u8 = 4;
    /// The word is a verb in the past tense.
    pub const PAST: u8 = 8;
    /// The word is a number, in digits or spelled out.
    pub const COUNT: u8 = 16;
    /// The word starts with a capital letter.
    pub const CAPITAL: u8 = 32;
}

/// The normalised, stemmed content terms of `text`, in order. Chinese, Japanese and Korean give
/// characters and pairs of characters. Stop words are left out.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for piece in piece::pieces(text) {
        piece.terms(&mut |term, kind, _| {
            if kind != Kind::Stop {
                terms.push(term.to_owned());
            }
        });
    }
    terms
}

#[cfg(test)]
mod tests;
