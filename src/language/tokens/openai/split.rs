//! The patterns that cut text into pieces before merging, as scanners.
//!
//! A backtracking engine takes most of tiktoken's time on English, and fails on very long runs.

use std::sync::LazyLock;

const LETTER: u8 = 1;
const NUMBER: u8 = 2;
const SPACE: u8 = 4;
const NEWLINE: u8 = 8;
/// May open a word. Marks and letters without case are both this and `LOWER`.
const UPPER: u8 = 16;
const LOWER: u8 = 32;

/// The class of every code point, from the runs that `build.rs` packs.
static CLASSES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut classes = Vec::with_capacity(char::MAX as usize + 1);
    for &[class, a, b, c] in include_bytes!(concat!(env!("OUT_DIR"), "/classes.bin")).as_chunks().0 {
        classes.resize(classes.len() + u32::from_le_bytes([a, b, c, 0]) as usize, class);
    }
    classes
});

/// Each method takes the offset where a match would start and returns the offset where it ends.
pub struct Scanner<'a> {
    text: &'a str,
    classes: &'static [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, classes: &CLASSES }
    }

    /// The end of the `o200k_base` piece that starts at `at`.
    pub fn o200k(&self, at: usize) -> usize {
        let Some((class, next)) = self.read(at) else { return at };
        let prefixed = class & (NEWLINE | LETTER | NUMBER) == 0;
        let start = if prefixed { next } else { at };
        // `end` trails behind at the last letter that could close a word, where the pattern backtracks to.
        let (mut upper, mut end) = (start, (class & LOWER != 0).then_some(next));
        while let Some((class, next)) = self.read(upper) {
            if class & UPPER == 0 {
                end = if class & LOWER == 0 { end } else { Some(self.run(next, |class| class & LOWER != 0)) };
                break;
            }
            upper = next;
            end = if class & LOWER == 0 { end } else { Some(next) };
        }
        match end.or((upper > start).then_some(upper)) {
            Some(end) => self.contraction(end).unwrap_or(end),
            None => self
                .number(at)
                .or_else(|| self.symbols(at, b"\r\n/"))
                .unwrap_or_else(|| self.spaces(at, false)),
        }
    }

    /// The end of the `cl100k_base` piece that starts at `at`.
    pub fn cl100k(&self, at: usize) -> usize {
        let Some((class, next)) = self.read(at) else { return at };
        let start = if class & (NEWLINE | LETTER | NUMBER) == 0 { next } else { at };
        self.contraction(at)
            .or_else(|| Some(self.run(start, |class| class & LETTER != 0)).filter(|&end| end > start))
            .or_else(|| self.number(at))
            .or_else(|| self.symbols(at, b"\r\n"))
            .unwrap_or_else(|| self.spaces(at, true))
    }

    /// The class of the character at `at`, and where the next one starts.
    #[inline(always)]
    fn read(&self, at: usize) -> Option<(u8, usize)> {
        match *self.text.as_bytes().get(at)? {
            ascii @ ..0x80 => Some((self.classes[usize::from(ascii)], at + 1)),
            _ => self.text[at..].chars().next().map(|c| (self.classes[c as usize], at + c.len_utf8())),
        }
    }

    #[inline(always)]
    fn run(&self, mut at: usize, takes: impl Fn(u8) -> bool) -> usize {
        while let Some((class, next)) = self.read(at)
            && takes(class)
        {
            at = next;
        }
        at
    }

    #[inline(always)]
    fn contraction(&self, at: usize) -> Option<usize> {
        let rest = self.text.as_bytes()[at..].strip_prefix(b"'")?;
        // The long s is a case variant of s.
        let endings = ["s", "t", "m", "d", "re", "ve", "ll", "ſ"];
        let found = |ending: &&str| {
            rest.get(..ending.len()).is_some_and(|s| s.eq_ignore_ascii_case(ending.as_bytes()))
        };
        endings.into_iter().find(found).map(|ending| at + 1 + ending.len())
    }

    fn number(&self, at: usize) -> Option<usize> {
        let digit = |at| self.read(at).filter(|(class, _)| class & NUMBER != 0).map(|(_, next)| next);
        digit(at).map(|first| (0..2).fold(first, |end, _| digit(end).unwrap_or(end)))
    }

    fn symbols(&self, at: usize, trailing: &[u8]) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let start = at + usize::from(bytes[at] == b' ');
        let end = self.run(start, |class| class & (SPACE | LETTER | NUMBER) == 0);
        (end > start).then(|| end + bytes[end..].iter().take_while(|byte| trailing.contains(byte)).count())
    }

    /// White space up to its last line break, or else all but the space that the next word takes.
    fn spaces(&self, at: usize, whole_at_end: bool) -> usize {
        let end = self.run(at, |class| class & SPACE != 0);
        let (spaces, at_end) = (&self.text[at..end], end == self.text.len());
        match spaces.bytes().rposition(|byte| matches!(byte, b'\r' | b'\n')) {
            Some(newline) if !(at_end && whole_at_end) => at + newline + 1,
            _ if at_end => end,
            _ => spaces
                .char_indices()
                .next_back()
                .filter(|&(last, _)| last > 0)
                .map_or(end, |(last, _)| at + last),
        }
    }
}
