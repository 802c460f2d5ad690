//! JSON as JavaScript writes it.
//!
//! A JavaScript string may hold half a surrogate pair, which no Rust string can. So JSON entering the
//! core has each such half swapped for a stand-in from the last 2,048 private-use code points, and JSON
//! leaving it has them swapped back. A real character in that range travels as two stand-ins, which
//! makes the swap lossless.

use std::borrow::Cow;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{Code, Result};

pub const MAX_DEPTH: usize = 128;
const STAND_INS: u32 = 0x10_F800;
const SURROGATES: u32 = 0xD800;
/// The first byte of every stand-in in UTF-8.
const LEAD: u8 = 0xF4;

fn stand_in(half: u16) -> char {
    char::from_u32(STAND_INS + u32::from(half) - SURROGATES).unwrap_or_default()
}

fn escaped_half(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok().filter(|unit| (0xD800..0xE000).contains(unit))
}

fn stand_in_at(json: &str, at: usize) -> Option<char> {
    json[at..].chars().next().filter(|&c| u32::from(c) >= STAND_INS)
}

/// Swaps lone surrogates for stand-ins.
pub fn admit(json: &str) -> Cow<'_, str> {
    let (mut out, mut copied, mut next) = (String::new(), 0, 0);
    for at in memchr::memchr2_iter(b'\\', LEAD, json.as_bytes()) {
        if at < next {
            continue;
        }
        let halves = if let Some(half) = escaped_half(json, at) {
            next = at + 6;
            if (0xD800..0xDBFE).contains(&half) && escaped_half(json, next).is_some_and(|low| low >= 0xDC00) {
                next += 6;
                continue;
            }
            vec![half]
        } else if let Some(real) = stand_in_at(json, at) {
            next = at + 4;
            real.encode_utf16(&mut [0; 2]).to_vec()
        } else {
            next = at + 2;
            continue;
        };
        out.push_str(&json[copied..at]);
        out.extend(halves.into_iter().map(stand_in));
        copied = next;
    }
    if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(out + &json[copied..]) }
}

/// Swaps stand-ins back.
pub fn release(json: String) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for at in memchr::memchr_iter(LEAD, json.as_bytes()) {
        if let Some(c) = stand_in_at(&json, at) {
            let _ = write!(out, "{}\\u{:x}", &json[copied..at], u32::from(c) - STAND_INS + SURROGATES);
            copied = at + 4;
        }
    }
    if copied == 0 { json } else { out + &json[copied..] }
}

/// Refuses JSON whose arrays and objects nest deeper than `limit`, before anything recurses into it.
pub fn check_depth(json: &str, limit: usize) -> Result<()> {
    let bytes = json.as_bytes();
    let (mut depth, mut at) = (0usize, 0);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'{' | b'[' if depth == limit => {
                return Err(Code::TooLarge.because(format!("JSON is nested more than {MAX_DEPTH} deep")));
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => loop {
                let Some(found) = bytes.get(at + 1..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
                else {
                    return Ok(());
                };
                at += 1 + found;
                if bytes[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
    Ok(())
}

/// Parses JSON that may wrap content of the greatest depth allowed. A failure has `code` and names `what`.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str, code: Code, what: &str) -> Result<T> {
    const WRAPPING: usize = 8;
    check_depth(json, MAX_DEPTH + WRAPPING)?;
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|e| refusal(&e, code, what))
}

/// serde quotes the string it did not expect, which may be a secret, so that part is left out.
fn refusal(error: &serde_json::Error, code: Code, what: &str) -> super::Error {
    let mut reason = error.to_string();
    if let (Some(open), Some(close)) = (reason.find(" \""), reason.rfind('"')) {
        reason.replace_range(open..=close, "");
    }
    if error.is_data() {
        reason.truncate(reason.rfind(" at line ").unwrap_or(reason.len()));
    }
    code.because(format!("{what}: {reason}"))
}

/// The JSON of one of our own types, all of which have one.
pub fn write<T: Serialize + ?Sized>(value: &T) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_of_pairs_survive() {
        for json in [r#""a\ud83d""#, r#""\ude00\ud83d b""#, r#""\\ud83d""#, r#""\\\ud83d""#] {
            let text: String = parse(&admit(json), Code::InvalidArgument, "text").unwrap();
            assert_eq!(release(write(&text)), json);
        }
    }

    #[test]
    fn whole_pairs_and_real_stand_ins_keep_their_meaning() {
        assert_eq!(admit(r#""\ud83d\ude00""#), r#""\ud83d\ude00""#);
        assert_eq!(release(admit("\"\u{10FFFD}\"").into()), r#""\udbff\udffd""#);
    }

    #[test]
    fn depth_counts_brackets_outside_strings() {
        assert!(check_depth(r#"[["[[[\"[["]]"#, 2).is_ok());
        assert_eq!(check_depth("[[[]]]", 2).unwrap_err().code, Code::TooLarge);
    }

    #[test]
    fn errors_do_not_quote_strings() {
        let error = parse::<u32>(r#""hunter2""#, Code::InvalidArgument, "budget").unwrap_err();
        assert_eq!(error.message, "budget: invalid type: string, expected u32");
    }
}
