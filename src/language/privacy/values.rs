//! What a value looks like by itself: a password, a key, an ordinary word, or code that stands for a secret.

use std::ops::Range;

use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{fold, is_unspaced};

lists!("secrets.txt" as Phrases: TECHNICAL, REMARKS, pub GRAMMAR);

const SYMBOLS: [char; 12] = ['!', '@', '#', '$', '%', '^', '&', '*', '+', '~', '€', '£'];

/// Whether `c` can be part of a value that is typed without quotation marks.
pub fn in_value(c: char) -> bool {
    c.is_ascii_graphic()
        || !c.is_ascii() && !is_unspaced(c) && (matches!(c, '€' | '£' | '§') || c.is_alphanumeric())
}

/// `range` without the brackets, quotation marks, emphasis and closing punctuation around the value.
pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let whole = &text[range.clone()];
    let rest = whole.trim_start_matches(['(', '"', '\'', '`']);
    let rest = rest.strip_prefix("**").unwrap_or(rest);
    let value = rest.trim_end_matches(['.', ',', ';', ':', '?', ')', '}', '"', '\'', '`']);
    let value = value.strip_suffix("**").unwrap_or(value);
    let start = range.end - rest.len();
    start..start + value.len()
}

fn in_candidate(c: char) -> bool {
    in_value(c) && !matches!(c, '|' | ',' | '"' | '\'' | '`')
}

/// The values that could stand in `range`, split at spaces, quotation marks and the separators of tables.
pub fn candidates(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut from = range.start;
    std::iter::from_fn(move || {
        let start = from + text.get(from..range.end)?.find(in_candidate)?;
        // One that starts in the range is read to its end, within reason.
        let rest = crate::language::text::lead(&text[start..], 512);
        from = start + rest.find(|c| !in_candidate(c)).unwrap_or(rest.len());
        Some(trimmed(text, start..from))
    })
    .filter(|value| !value.is_empty())
}

/// The [`candidates`] that have a digit or a symbol. Prose has few, and is passed over without being split.
pub fn odd_candidates(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut from = range.start;
    std::iter::from_fn(move || {
        let is_odd =
            |byte: &u8| matches!(byte, b'0'..=b'9' | b'!' | b'#'..=b'&' | b'*' | b'+' | b'@' | b'^' | b'~');
        let odd = from + text.as_bytes().get(from..range.end)?.iter().position(is_odd)?;
        let start = from + text[from..odd].trim_end_matches(in_candidate).len();
        let rest = crate::language::text::lead(&text[odd..], 512);
        from = odd + rest.find(|c| !in_candidate(c)).unwrap_or(rest.len());
        Some(trimmed(text, start..from))
    })
}

/// Whether `value` is unlike a word or a name in code: it has a digit among letters, or many capitals among them.
pub fn looks_random(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    digits > 0 && upper + lower > 0 || 3 * upper > lower && lower > 0
}

/// How much `value` looks like a password with no label to say so: 0 not at all; 1 for letters with digits or a
/// symbol; then one more for having both, and one more for both cases of letter.
pub fn strength(value: &str) -> u8 {
    if !(6..=64).contains(&value.len()) || value.chars().all(char::is_alphabetic) {
        return 0;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_symbol = value.contains(SYMBOLS) && (has_digit || value.trim_matches(SYMBOLS).contains(SYMBOLS));
    if !has_digit && !has_symbol {
        return 0;
    }
    let letters: String = value.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let number = value.trim_start_matches(['$', '€', '£', '#', '~']);
    let unit = number.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:-+".contains(c));
    // "12-character", "30days", "1Password"
    let is_measure = unit.len() < number.len()
        && unit.trim_end_matches('!').chars().all(|c| c.is_alphabetic() || c == '-')
        && (number.len() - unit.len() <= 2
            || number.contains(['-', '.'])
            || unit.len() <= 2
            || phrases!("mah|mhz|ghz|mbps|gbps|rpm|kwh").has(&fold(unit)));
    let is_reference = value.starts_with("0x")
        || value.starts_with('.')
        || value.contains(['-', '_']) && !value.contains(char::is_lowercase) && !has_symbol
        || value
            .split(['-', '_', '.'])
            .next()
            .is_some_and(|head| TECHNICAL.has(&fold(head.trim_end_matches(char::is_numeric))) && !has_symbol);
    let is_address = value.contains(['/', '\\', '=', '(', ')', '[', '{', '<', '>', ':', ',', ' '])
        || value
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() >= 2 && end.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_ordinary =
        is_measure || is_reference || is_address || TECHNICAL.has(&letters) && !value.contains(['@', '#']);
    if letters.is_empty() || is_ordinary || is_placeholder(value) {
        return 0;
    }
    1 + u8::from(has_digit && has_symbol)
        + u8::from(value.contains(char::is_uppercase) && value.contains(char::is_lowercase))
}

pub fn is_key(value: &str) -> bool {
    let is_name = value.split(['_', '-', '.']).all(|part| {
        part.len() <= 2
            || part.bytes().all(|byte| byte.is_ascii_lowercase())
            || value.contains('_') && part.bytes().all(|byte| byte.is_ascii_uppercase())
    });
    (value.len() >= 12 || value.len() >= 10 && value.chars().all(char::is_alphanumeric))
        && value.is_ascii()
        && !value.contains(' ')
        && !value.starts_with(['/', '~', '.'])
        && (looks_random(value)
            || value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'))
        && !is_name
}

/// Whether `word` says something about a password, as in "my password is wrong".
pub fn is_remark(word: &str) -> bool {
    let word = word.trim_end_matches('!').to_lowercase();
    word.len() <= 12 && (word.ends_with("ed") || word.ends_with("ing"))
        || REMARKS.has(&word)
        || word.ends_with("n't")
}

/// Code that fetches a secret, or a stand-in for one.
pub fn is_placeholder(value: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"._".contains(&byte));
    let call = value.split_once(['(', '[']).is_some_and(|(name, _)| is_name(name));
    let path = value.contains(['.', '_'])
        && is_name(value)
        && phrases!(
            "env|self|this|req|request|config|settings|args|user|password|your|data|form|var|secrets"
        )
        .within(&fold(value));
    let is_constant = value.contains('_') && is_name(value) && !value.contains(char::is_lowercase);
    call || path
        || matches!(value, "string" | "ConvertTo-SecureString")
        || is_constant
        || value.starts_with(['<', '{'])
        || value.starts_with('%') && (value.ends_with('%') || value.len() == 2)
        || ["${", "$(", "http"].iter().any(|opening| value.starts_with(opening))
        || value.chars().all(|c| "*xX.-=•_".contains(c))
}

/// Whether `value` names a variable of the shell.
pub fn is_variable(value: &str) -> bool {
    value.strip_prefix('$').is_some_and(|name| {
        name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') || fold(name).contains("pass")
    })
}
