//! The word lists of strict masking, as `scripts/train/name_lists.py` writes them to `assets/names.bin`.
//!
//! The file is `KNM1` and then a zlib stream of sorted lines. A line is a key, a tab, and one byte that
//! holds a value from 0 to 94 above the space. A lower-case word has flags for a value. A Chinese word, a
//! surname after `^`, or a character of given names after `+` has its improbability in half nats.

use crate::base::{Code, Result};

/// An ordinary English word.
pub const COMMON: u8 = 1;
pub const GIVEN: u8 = 2;
pub const SURNAME: u8 = 4;
pub const PLACE: u8 = 8;
/// Among the commonest names, or the largest places.
pub const FREQUENT: u8 = 16;
/// A rarer English word.
pub const RARE: u8 = 32;

pub struct Lexicon {
    lines: Vec<u8>,
    starts: Vec<u32>,
}

impl Lexicon {
    pub fn parse(bytes: &[u8]) -> Result<Lexicon> {
        let lines = bytes
            .strip_prefix(b"KNM1")
            .and_then(|stream| miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, 32 << 20).ok())
            .ok_or_else(|| {
                Code::Damaged.because("names.bin is not the list of names that this version of Kedge ships")
            })?;
        let starts =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &lines).map(|at| at as u32 + 1)).collect();
        Ok(Lexicon { lines, starts })
    }

    pub fn get(&self, key: &str) -> Option<u8> {
        let line = |start: u32| &self.lines[start as usize..];
        // A tab sorts below every letter, so a line is below `key` exactly when its own key is.
        let at = self.starts[..self.starts.len() - 1].partition_point(|&start| line(start) < key.as_bytes());
        match line(self.starts[at]).strip_prefix(key.as_bytes())? {
            [b'\t', value, ..] => value.checked_sub(b' '),
            _ => None,
        }
    }
}
