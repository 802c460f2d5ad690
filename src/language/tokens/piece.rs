//! Cuts text into pieces whose costs add up to Claude's count, and describes each to the estimator.
//!
//! Claude's tokens do not cross from letters to symbols, digits or white space, and one space between
//! words or symbols is free. `scripts/train/tokens/fit_tokens.py` fits the weights to what this file yields.

/// Weights of single characters, lengths and scripts, then of hashed sequences.
pub const WEIGHTS: usize = DIRECT + ASCII_HASHED + OTHER_HASHED;
const DIRECT: usize = SHAPES * LENGTHS + SCRIPTS;
const SHAPES: usize = 8;
const LENGTHS: usize = 16;
const SCRIPTS: usize = 128;
const ASCII_HASHED: usize = 5_120;
const OTHER_HASHED: usize = 1_536;

/// Characters from here on are priced one at a time, kana apart.
pub const FIRST_SINGLE: char = '\u{2C00}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreToken<'a> {
    /// Digits or a lone space, whose cost is known by rule.
    Tokens(u32),
    /// A Chinese or Korean character, an emoji or the like.
    Single(char),
    /// A word, an ending such as `'ll`, white space, or symbols with the space on either side.
    Run(&'a str),
    /// The part of a word from a capital inside it, such as `Name` in `fileName`.
    Hump(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    Kana,
    Digit,
    Space,
    Symbol,
    Single,
    End,
}

#[inline(always)]
fn read(text: &str, at: usize) -> (Class, char) {
    match text.as_bytes().get(at) {
        None => (Class::End, '\0'),
        Some(&byte) if byte.is_ascii_alphabetic() => (Class::Letter, byte.into()),
        Some(&byte @ (b' ' | b'\t'..=b'\r')) => (Class::Space, byte.into()),
        Some(&byte @ b'0'..=b'9') => (Class::Digit, byte.into()),
        Some(&byte @ ..0x80) => (Class::Symbol, byte.into()),
        Some(_) => match text[at..].chars().next().unwrap_or_default() {
            c @ '\u{3041}'..='\u{30FF}' => (Class::Kana, c),
            c @ FIRST_SINGLE.. => (Class::Single, c),
            c @ (..='¿' | '×' | '÷' | '\u{2000}'..) => (Class::Symbol, c),
            c => (Class::Letter, c),
        },
    }
}

#[inline(always)]
fn run_end(text: &str, mut at: usize, of: Class) -> usize {
    while let (class, c) = read(text, at)
        && class == of
    {
        at += c.len_utf8();
    }
    at
}

#[inline(always)]
pub fn each_piece<'a>(text: &'a str, mut visit: impl FnMut(PreToken<'a>)) {
    let is_space = |at: usize| text.as_bytes().get(at) == Some(&b' ');
    let (mut at, mut before) = (0, Class::End);
    loop {
        let (mut class, first) = read(text, at);
        let mut end = at + first.len_utf8();
        match class {
            Class::End => return,
            Class::Single => visit(PreToken::Single(first)),
            Class::Digit => {
                end = run_end(text, end, class);
                visit(PreToken::Tokens((end - at).div_ceil(3) as u32));
            }
            Class::Space if first == ' ' && read(text, end).0 != Class::Space => {
                let joins = |class| matches!(class, Class::Letter | Class::Symbol);
                if !(joins(before) && joins(read(text, end).0)) {
                    visit(PreToken::Tokens(1));
                }
            }
            Class::Symbol
                if first == '\'' && before == Class::Letter && read(text, end).0 == Class::Letter =>
            {
                class = Class::Letter;
                end = run_end(text, end, class);
                visit(PreToken::Run(&text[at..end]));
            }
            Class::Symbol => {
                end = run_end(text, end, class);
                let start = at - usize::from(at > 0 && is_space(at - 1));
                visit(PreToken::Run(&text[start..end + usize::from(is_space(end))]));
            }
            Class::Letter => {
                let mut last = first;
                while let (Class::Letter, c) = read(text, end)
                    && !(c.is_ascii_uppercase() && last.is_ascii_lowercase())
                {
                    (end, last) = (end + c.len_utf8(), c);
                }
                visit(if before == class {
                    PreToken::Hump(&text[at..end])
                } else {
                    PreToken::Run(&text[at..end])
                });
            }
            Class::Kana | Class::Space => {
                end = run_end(text, end, class);
                visit(PreToken::Run(&text[at..end]));
            }
        }
        (at, before) = (end, class);
    }
}

/// The key of a run in the table of common ones, and the key it would have without its capital.
#[inline(always)]
pub fn keys(run: &str, hump: bool) -> (u32, Option<u32>) {
    let Some((&first, rest)) = run.as_bytes().split_first() else { return (0, None) };
    let tail =
        rest.iter().fold(0x811C_9DC5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let key = |first: u8| mix(tail ^ u32::from(first));
    let capitalised = first.is_ascii_uppercase() && !rest.iter().any(u8::is_ascii_uppercase);
    (key(if hump { !first } else { first }), capitalised.then(|| key(first.to_ascii_lowercase())))
}

#[inline(always)]
fn mix(value: u32) -> u32 {
    let value = value.wrapping_mul(0x9E37_79B1);
    (value ^ value >> 15).wrapping_mul(0x85EB_CA6B)
}

/// Visits the weights whose sum is the cost of a run that is not in the table.
#[inline(always)]
pub fn each_weight(run: &str, hump: bool, mut visit: impl FnMut(usize)) {
    let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
    let shape = match run.bytes().find(|&byte| byte != b' ').unwrap_or(b' ') {
        _ if !run.is_ascii() => 0,
        _ if hump && capitals == 1 => 7,
        b'a'..=b'z' if capitals == 0 => 1,
        b'A'..=b'Z' if capitals == 1 => 2,
        _ if capitals == run.len() => 3,
        _ if capitals > 0 => 4,
        b' ' | b'\t'..=b'\r' => 5,
        _ => 6,
    };
    visit(shape * LENGTHS + run.len().min(LENGTHS - 1));
    let (mut first, mut second) = (1, 1);
    for c in run.chars().chain(['\u{1}']) {
        let third = if capitals == 1 { c.to_ascii_lowercase() } else { c } as u32;
        if (first | second | third) < 0x80 {
            visit(shape * LENGTHS);
            visit(DIRECT + (mix(first << 14 | second << 7 | third) >> 8) as usize % ASCII_HASHED);
        } else {
            visit(SHAPES * LENGTHS + (third >> 7) as usize % SCRIPTS);
            for sequence in [third, second << 16 | third] {
                visit(DIRECT + ASCII_HASHED + (mix(sequence) >> 8) as usize % OTHER_HASHED);
            }
        }
        (first, second) = (second, third);
    }
}

#[cfg(test)]
mod tests {
    use super::PreToken::*;
    use super::*;

    #[test]
    fn pieces_follow_the_tokenizers_boundaries() {
        let mut pieces = Vec::new();
        each_piece("We'll payNow (x) 12345\n  元", |piece| pieces.push(piece));
        let expected = [
            Run("We"),
            Run("'ll"),
            Run("pay"),
            Hump("Now"),
            Run(" ("),
            Run("x"),
            Run(") "),
            Tokens(1),
            Tokens(2),
            Run("\n  "),
            Single('元'),
        ];
        assert_eq!(pieces, expected);
    }
}
