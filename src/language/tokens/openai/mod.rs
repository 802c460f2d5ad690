//! Exact token counts for OpenAI's models, with the vocabularies and the merge of tiktoken-rs.
//!
//! The names of special tokens, such as `<|endoftext|>`, are ordinary text, as they are to the API.

mod split;

use rustc_hash::FxHashMap;
use tiktoken_rs::{Rank, byte_pair_split};

use split::Scanner;

/// The merge takes quadratic time, so longer pieces go through it in windows.
const WINDOW: usize = 256;
/// The tokens at a window's end that the text after it might change. They are merged again.
const UNSETTLED: usize = 8;
const REMEMBERED_PIECES: usize = 1 << 16;

/// One encoding.
pub struct Counter {
    ranks: FxHashMap<Vec<u8>, Rank>,
    piece_end: fn(&Scanner, usize) -> usize,
    /// The counts of recent pieces that are not a single token.
    merged: FxHashMap<Box<[u8]>, usize>,
}

impl Counter {
    pub fn o200k() -> Counter {
        Counter::new(include_bytes!(concat!(env!("OUT_DIR"), "/o200k.bin")), |text, at| text.o200k(at))
    }

    pub fn cl100k() -> Counter {
        Counter::new(include_bytes!(concat!(env!("OUT_DIR"), "/cl100k.bin")), |text, at| text.cl100k(at))
    }

    /// `packed` is a vocabulary as `build.rs` writes it.
    fn new(packed: &[u8], piece_end: fn(&Scanner, usize) -> usize) -> Counter {
        let lengths = packed.split(|&length| length == 0).next().unwrap_or_default();
        let mut rest = &packed[lengths.len() + 1..];
        let tokens =
            lengths.iter().map(|&length| rest.split_off(..length.into()).unwrap_or_default().to_vec());
        Counter { ranks: tokens.zip(0..Rank::MAX).collect(), piece_end, merged: FxHashMap::default() }
    }

    pub fn count(&mut self, text: &str) -> usize {
        let scanner = Scanner::new(text);
        let (mut at, mut tokens) = (0, 0);
        while at < text.len() {
            let end = (self.piece_end)(&scanner, at);
            tokens += self.piece(&text.as_bytes()[at..end]);
            at = end;
        }
        tokens
    }

    fn piece(&mut self, piece: &[u8]) -> usize {
        if piece.len() == 1 || self.ranks.contains_key(piece) {
            return 1;
        }
        if piece.len() > WINDOW {
            return self.long_piece(piece);
        }
        if let Some(&tokens) = self.merged.get(piece) {
            return tokens;
        }
        if self.merged.len() == REMEMBERED_PIECES {
            self.merged.clear();
        }
        let tokens = byte_pair_split(piece, &self.ranks).len();
        self.merged.insert(piece.into(), tokens);
        tokens
    }

    fn long_piece(&self, mut piece: &[u8]) -> usize {
        let (mut tokens, mut width) = (0, WINDOW);
        while piece.len() > width {
            let window = &piece[..width];
            let parts = byte_pair_split(window, &self.ranks);
            if parts.len() < 2 * UNSETTLED {
                width *= 2;
                continue;
            }
            let settled = &parts[..parts.len() - UNSETTLED];
            let length: usize = settled.iter().map(|part| part.len()).sum();
            // A run of one character gives the same window over and over.
            while piece.starts_with(window) {
                piece = &piece[length..];
                tokens += settled.len();
            }
            width = WINDOW;
        }
        tokens + byte_pair_split(piece, &self.ranks).len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::strategy::{Strategy, ValueTree};
    use proptest::test_runner::TestRunner;

    use super::*;

    fn agrees(mut counter: Counter, reference: &tiktoken_rs::CoreBPE) {
        let atoms = concat!(
            "( | |  |\n|\r\n|\t|\u{a0}|\u{3000}|'|'s|'LL|'ſ|/|\\.|--|[a-z]{1,6}|[A-Z]{1,3}|[0-9]{1,4}|the|[一-丿]{1,3}|，",
            "|\u{301}|ǅ|ʰ|²|É|я|\\x00|😀|<\\|endoftext\\|>|.)"
        );
        let runs = "[ab]{300,900}|[a-z]{300,900}|[ \n]{300,900}| {200,3000}|={200,2000}|[-=]{300,900}|[的一是不了人]{90,400}";
        let mut runner = TestRunner::deterministic();
        for (pattern, cases) in [(&format!("{atoms}{{0,14}}")[..], 20_000), (runs, 150)] {
            for _ in 0..cases {
                let text = pattern.new_tree(&mut runner).unwrap().current();
                assert_eq!(counter.count(&text), reference.count_ordinary(&text), "{text:?}");
            }
        }
        let long = "a".repeat(100_003);
        assert_eq!(counter.count(&long), reference.count_ordinary(&long));
    }

    #[test]
    fn o200k_agrees_with_tiktoken() {
        agrees(Counter::o200k(), &tiktoken_rs::o200k_base().unwrap());
    }

    #[test]
    fn cl100k_agrees_with_tiktoken() {
        agrees(Counter::cl100k(), &tiktoken_rs::cl100k_base().unwrap());
    }
}
