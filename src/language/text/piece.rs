//! Cuts text into words, quantities and runs of unspaced script. Every indexed byte passes through here,
//! so ASCII is handled without decoding.

use super::{Kind, chinese, cue, units, word};

/// Receives a term, its kind and its cues.
pub(super) type Emit<'a> = &'a mut dyn FnMut(&str, Kind, u8);

#[derive(Clone, Copy, Debug)]
pub(super) enum Piece<'a> {
    /// Letters and digits, with any punctuation that joins them into one code or contraction.
    Word(&'a str),
    /// A number and the standard spelling of its unit. The number also comes as a `Word`.
    Quantity(&'a str, &'static str),
    Run(&'a str),
}

impl Piece<'_> {
    pub(super) fn terms(self, emit: Emit) {
        match self {
            Piece::Word(word) => word::terms(word, emit),
            Piece::Quantity(number, unit) => {
                emit(&(number.replace(',', "") + unit), Kind::Quantity, cue::COUNT);
            }
            Piece::Run(run) => chinese::terms(run, emit),
        }
    }
}

/// Whether `c` belongs to a script whose words cannot be told apart by spaces. Korean counts, since it
/// attaches particles to its words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c as u32,
        0x0E01..=0x0E3A | 0x0E40..=0x0EFF // Thai, Lao
        | 0x1000..=0x1049 | 0x1050..=0x109F | 0x1780..=0x17D3 // Myanmar, Khmer
        | 0x1100..=0x11FF | 0x3131..=0x318E | 0xAC00..=0xD7A3 // Hangul
        | 0x3041..=0x309F | 0x30A1..=0x30FA | 0x30FC..=0x30FF | 0xFF66..=0xFF9F // kana
        | 0x2E80..=0x2FDF | 0x3005 | 0x3007 | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF
        | 0x20000..=0x323AF)
}

/// Longer stretches of letters are data rather than words, and only their start is read.
const LONGEST_WORD: usize = 96;

pub(super) fn pieces(text: &str) -> Pieces<'_> {
    Pieces { text, at: 0, quantity: None }
}

pub(super) struct Pieces<'a> {
    text: &'a str,
    at: usize,
    quantity: Option<Piece<'a>>,
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    #[inline]
    fn next(&mut self) -> Option<Piece<'a>> {
        if self.quantity.is_some() {
            return self.quantity.take();
        }
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if is_alphanumeric(byte) {
                return Some(self.word());
            }
            if byte.is_ascii() {
                self.at += 1;
                continue;
            }
            let rest = &self.text[self.at..];
            let c = rest.chars().next()?;
            if is_unspaced(c) {
                let length = rest.find(|c| !is_unspaced(c)).unwrap_or(rest.len());
                self.at += length;
                return Some(Piece::Run(&rest[..length]));
            }
            if is_letter(c) {
                return Some(self.word());
            }
            self.at += c.len_utf8();
        }
    }
}

impl<'a> Pieces<'a> {
    #[inline]
    fn word(&mut self) -> Piece<'a> {
        let (text, start) = (self.text, self.at);
        let bytes = text.as_bytes();
        let mut end = start;
        loop {
            while end < bytes.len() && is_alphanumeric(bytes[end]) {
                end += 1;
            }
            if end == bytes.len() || bytes[end] == b' ' {
                break;
            }
            match continuation(text, start, end) {
                0 => break,
                length => end += length,
            }
        }
        self.at = end;
        if bytes[start].is_ascii_digit() {
            self.quantity = units::quantity(text, start..end);
        }
        if end - start > LONGEST_WORD {
            end = text.floor_char_boundary(start + LONGEST_WORD);
        }
        Piece::Word(&text[start..end])
    }
}

/// How many bytes at `at` still belong to the word that began at `start`.
fn continuation(text: &str, start: usize, at: usize) -> usize {
    let bytes = text.as_bytes();
    let digit = |i: usize| bytes.get(i).is_some_and(u8::is_ascii_digit);
    let joins = |i: usize| at - start < LONGEST_WORD && bytes.get(i).copied().is_some_and(is_alphanumeric);
    match bytes[at] {
        b'_' | b'.' | b'@' | b'\'' => usize::from(joins(at + 1)),
        // A hyphen or slash between plain words joins nothing: "well-known", "and/or".
        b'-' | b'/' if joins(at + 1) => {
            let after = bytes[at + 1..].iter().take(LONGEST_WORD).take_while(|b| is_alphanumeric(**b));
            usize::from(bytes[start..at].iter().chain(after).any(u8::is_ascii_digit))
        }
        b':' => usize::from(digit(at - 1) && digit(at + 1)),
        b',' => {
            usize::from(digit(at - 1) && digit(at + 1) && digit(at + 2) && digit(at + 3) && !digit(at + 4))
        }
        0..0x80 => 0,
        _ => match text[at..].chars().next() {
            Some(c @ '’') if joins(at + c.len_utf8()) => c.len_utf8(),
            Some(c) if is_letter(c) && !is_unspaced(c) => c.len_utf8(),
            _ => 0,
        },
    }
}

fn is_letter(c: char) -> bool {
    match c {
        '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{303F}' | '，' | '！' | '？' | '：' | '।' | '॥' => {
            false
        }
        // Combining accents and the scripts of India have marks that Unicode does not call alphabetic.
        '\u{300}'..='\u{36F}' | '\u{900}'..='\u{DFF}' => true,
        _ => c.is_alphanumeric(),
    }
}

#[inline(always)]
fn is_alphanumeric(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26 || byte.wrapping_sub(b'0') < 10
}
