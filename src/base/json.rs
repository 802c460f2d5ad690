//! JSON as JavaScript writes it.
//!
//! A JavaScript string may hold half a surrogate pair, which no Rust string can. So JSON entering the
//! core has each such half swapped for a stand-in from the last 2,048 private-use code points, and JSON
//! leaving it has them swapped back. A real character in that range travels as two stand-ins, which
//! makes the swap lossless.
//!
//! Numbers have the same trouble: `1.10`, `1e999` and 20-digit integers do not survive an `f64`. So
//! `parse_verbatim` keeps each such number as a tagged string, which `release` also swaps back.
//! serde_json's `arbitrary_precision` would change how every other type in the crate is read and written.

use std::borrow::Cow;
use std::fmt::Write;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Code, Result};

/// The deepest JSON that is accepted.
pub const MAX_DEPTH: usize = 128;
/// The deepest message that is read back. Version 1 stored some of up to 139.
pub const MAX_STORED_DEPTH: usize = 144;
/// Opens a string that holds a number. It is the stand-ins of a whole pair, which `admit` never makes.
const NUMBER_TAG: &str = "\u{10F800}\u{10FC00}";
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
        if at < copied {
            continue;
        }
        let opens_string = json[..at].ends_with('"') && !json[..at].ends_with("\\\"");
        let tagged = opens_string && json[at..].starts_with(NUMBER_TAG);
        if let Some(number) = tagged.then(|| tagged_number(json[at..].split('"').next()?)).flatten() {
            out.extend([&json[copied..at - 1], number]);
            copied = at + NUMBER_TAG.len() + number.len() + 1;
        } else if let Some(c) = stand_in_at(&json, at) {
            let _ = write!(out, "{}\\u{:x}", &json[copied..at], u32::from(c) - STAND_INS + SURROGATES);
            copied = at + 4;
        }
    }
    if copied == 0 { json } else { out + &json[copied..] }
}

/// The number that a string from `parse_verbatim` stands for, as it was written.
pub fn tagged_number(text: &str) -> Option<&str> {
    let is_number = |text: &&str| {
        text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && serde_json::from_str::<IgnoredAny>(text).is_ok()
    };
    text.strip_prefix(NUMBER_TAG).filter(is_number)
}

/// The bytes of `json` that are outside its strings, with their offsets.
fn outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut at) = (json.as_bytes(), 0);
    std::iter::from_fn(move || {
        let found = (at, *bytes.get(at)?);
        at += 1;
        let mut in_string = found.1 == b'"';
        while in_string {
            at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
            in_string = bytes[at] == b'\\';
            at += 1 + usize::from(in_string);
        }
        Some(found)
    })
}

fn too_deep() -> super::Error {
    Code::TooLarge.because(format!("JSON is nested more than {MAX_DEPTH} deep"))
}

/// Refuses JSON whose arrays and objects nest deeper than `limit`, before anything recurses into it.
pub fn check_depth(json: &str, limit: usize) -> Result<()> {
    let mut depth = 0usize;
    for (_, byte) in outside_strings(json) {
        match byte {
            b'{' | b'[' if depth == limit => return Err(too_deep()),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// The same for a value that is already parsed.
pub fn check_value_depth(value: &Value, limit: usize) -> Result<()> {
    match value {
        Value::Array(_) | Value::Object(_) if limit == 0 => Err(too_deep()),
        Value::Array(items) => items.iter().try_for_each(|item| check_value_depth(item, limit - 1)),
        Value::Object(fields) => fields.values().try_for_each(|item| check_value_depth(item, limit - 1)),
        _ => Ok(()),
    }
}

/// Parses a provider's JSON so that writing and releasing it gives every number as it was written.
pub fn parse_verbatim<T: DeserializeOwned>(json: &str, code: Code, what: &str) -> Result<T> {
    let (mut tagged, mut copied, mut end) = (String::new(), 0, 0);
    for (at, byte) in outside_strings(json) {
        if at < end || !matches!(byte, b'-' | b'0'..=b'9') {
            continue;
        }
        let in_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        end = at + json[at..].bytes().take_while(in_number).count();
        let number = &json[at..end];
        let survives = number.parse::<Number>().is_ok_and(|parsed| parsed.to_string() == number);
        // Quoting a number that stands where a key should would make bad JSON look good.
        let is_key = || json[end..].trim_start().starts_with(':');
        if !survives && !is_key() && serde_json::from_str::<IgnoredAny>(number).is_ok() {
            tagged.extend([&json[copied..at], "\"", NUMBER_TAG, number, "\""]);
            copied = end;
        }
    }
    if copied == 0 { parse(json, code, what) } else { parse(&(tagged + &json[copied..]), code, what) }
}

/// Parses JSON that may wrap the deepest stored message. A failure has `code` and names `what`.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str, code: Code, what: &str) -> Result<T> {
    const WRAPPING: usize = 16;
    check_depth(json, MAX_STORED_DEPTH + WRAPPING)?;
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

/// A provider's JSON as text to be counted or searched.
pub fn text_of(value: &Value) -> String {
    release(write(value))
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
    fn numbers_come_back_as_written() {
        let json = r#"{"a":[1e999,1.10,-0,1E5,123456789012345678901,7,0.5],"1.10":"\"1e999"}"#;
        let value: Value = parse_verbatim(json, Code::InvalidRequest, "").unwrap();
        assert_eq!((value["a"][5].as_u64(), value["a"][6].as_f64()), (Some(7), Some(0.5)));
        assert_eq!(release(write(&value)), json);
        for bad in ["[1.e]", "{1.10: 1}"] {
            assert!(parse_verbatim::<Value>(bad, Code::InvalidRequest, "").is_err());
        }
    }

    #[test]
    fn text_cannot_pass_for_a_number() {
        let text: String = parse(&admit(&format!("\"{NUMBER_TAG}1\"")), Code::InvalidRequest, "").unwrap();
        assert_eq!(release(write(&text)), r#""\udbfe\udc00\udbff\udc001""#);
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
