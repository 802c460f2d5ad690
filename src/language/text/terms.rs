//! The terms of one word: folded for case, width and accents, split if it is a code, and stemmed.

use std::borrow::Cow;

use super::normal::{Form, normalize};

use super::lexer::Emit;
use super::{Kind, cue, english};

/// Words in other alphabets are cut to this many letters, which stands in for a stemmer.
const PREFIX: usize = 5;

pub(super) fn of_word(word: &str, emit: Emit) {
    if let [first, rest @ ..] = word.as_bytes()
        && first.is_ascii_alphabetic()
        && rest.iter().all(u8::is_ascii_lowercase)
    {
        return part(word, emit);
    }
    let folded;
    let word = if word.is_ascii() {
        word
    } else {
        folded = fold(word);
        &folded
    };
    let word = match word.split_once('\'') {
        Some((_, "t" | "T")) => return emit(word, Kind::Stop, 0),
        Some((head, tail)) if is_clitic(tail) => head,
        // An elided article, as in "l'hôtel".
        Some(("l" | "L" | "d" | "j" | "qu", tail)) => tail,
        _ => word,
    };
    if word.bytes().all(|b| matches!(b, b'0'..=b'9' | b'.' | b',')) && word.matches('.').count() < 2 {
        return part(&word.replace(',', ""), emit);
    }
    let parts = split(word);
    parts.iter().for_each(|text| part(text, emit));
    // "e.g", "2nd" and "O'Neil" have parts, but are not codes.
    let ordinal = matches!(parts[..], [_, "st" | "nd" | "rd" | "th" | "s"]);
    let abbreviation = parts.iter().all(|part| part.len() == 1 && !is_number(part));
    if parts.len() > 1 && !ordinal && !abbreviation && !word.contains('\'') {
        let mut code = String::with_capacity(word.len());
        for (i, part) in parts.iter().enumerate() {
            // 1.23 and 12.3 stay apart.
            if i > 0 && is_number(part) && is_number(parts[i - 1]) {
                code.push('.');
            }
            code.extend(lower(part));
        }
        emit(&code, Kind::Identifier, 0);
    }
}

fn is_clitic(tail: &str) -> bool {
    ["s", "m", "d", "re", "ve", "ll"].iter().any(|clitic| clitic.eq_ignore_ascii_case(tail))
}

fn is_number(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_digit())
}

fn lower(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c })
}

/// Compatibility forms become plain ones, and the marks that writers often leave out are dropped.
fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    for c in normalize(word, Form::Nfkd).chars() {
        match c {
            '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{640}' | '\u{64B}'..='\u{65F}' => {}
            '’' => folded.push('\''),
            'ß' => folded.push_str("ss"),
            'æ' | 'Æ' => folded.push_str("ae"),
            'œ' | 'Œ' => folded.push_str("oe"),
            'ø' | 'Ø' => folded.push('o'),
            'ł' | 'Ł' => folded.push('l'),
            'đ' | 'Đ' => folded.push('d'),
            'ı' => folded.push('i'),
            _ => folded.push(c),
        }
    }
    folded
}

/// Splits at punctuation, between letters and digits, and where a capital follows a small letter.
fn split(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let mut parts = Vec::new();
    let mut start = 0;
    for (i, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            parts.push(&word[start..i]);
            start = i + 1;
        } else if i > start
            && (byte.is_ascii_digit() != bytes[i - 1].is_ascii_digit()
                || byte.is_ascii_uppercase() && bytes[i - 1].is_ascii_lowercase())
        {
            parts.push(&word[start..i]);
            start = i;
        }
    }
    parts.push(&word[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

fn part(text: &str, emit: Emit) {
    if is_number(text) {
        return emit(text, Kind::Number, cue::COUNT);
    }
    let capital = if text.starts_with(char::is_uppercase) { cue::CAPITAL } else { 0 };
    if !text.is_ascii() {
        return emit(&lower(text).take(PREFIX).collect::<String>(), Kind::Word, capital);
    }
    let is_lower = !text.bytes().any(|byte| byte.is_ascii_uppercase());
    let word = if is_lower { Cow::Borrowed(text) } else { Cow::Owned(text.to_ascii_lowercase()) };
    match english::read(&word) {
        (Some(stem), cues) => emit(&stem, Kind::Word, cues | capital),
        (None, cues) => emit(&word, Kind::Stop, cues),
    }
}
