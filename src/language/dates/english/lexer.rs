//! Splits folded text into the tokens that the English grammar reads. Dates in digits are one token.

use crate::language::dates::calendar::Unit;
use crate::language::dates::yearly::Yearly;
use crate::language::lists::lists;
use crate::language::phrases::{Number, Phrases, number, phrases};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A value, and how many digits it was written with (0 in words).
    Num(u32, usize),
    Ord(u32),
    /// Two or three groups of digits with one separator, each with its width. A missing third has width 0.
    Digits([(u32, usize); 3], u8),
    /// A month from 1, and whether the word can be nothing else ("may" and "jan" can).
    Month(u32, bool),
    /// A day from Monday at 0, and whether the word can be nothing else ("sat" can).
    Weekday(i64, bool),
    Season(usize),
    Holiday(Yearly),
    /// A unit, and whether it is plural.
    Span(Unit, bool),
    /// Any other word or mark.
    Word(&'a str),
}

lists!("phrases.txt" as Phrases: MONTHS, WEEKDAYS, HOLIDAY_STARTS, CUES);

/// Whether `text` has any word or digit that a date needs.
pub fn has_cue(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
        || [&CUES, &MONTHS, &WEEKDAYS].iter().any(|cues| cues.within(text))
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = match first {
            '0'..='9' => digits(rest),
            'a'..='z' => word(rest),
            '–' | '—' | '~' | '到' | '至' => (Token::Word("-"), &rest[first.len_utf8()..]),
            _ => (Token::Word(&rest[..first.len_utf8()]), &rest[first.len_utf8()..]),
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn run(text: &str, belongs: fn(&u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().take_while(belongs).count())
}

fn word(text: &str) -> (Token<'_>, &str) {
    let (word, rest) = run(text, u8::is_ascii_lowercase);
    if let Some((holiday, rest)) = HOLIDAY_STARTS.has(word).then(|| Yearly::holiday(text)).flatten() {
        return (Token::Holiday(holiday), rest);
    }
    if let Some((index, _)) = MONTHS.pick(word) {
        let month = if word == "sept" { 9 } else { index as u32 % 12 + 1 };
        let sure = !matches!(word, "may" | "march" | "mar" | "jan" | "jun" | "sep" | "dec" | "oct");
        return (Token::Month(month, sure), rest.strip_prefix('.').filter(|_| index >= 12).unwrap_or(rest));
    }
    if let Some((index, _)) = WEEKDAYS.pick(word) {
        return (Token::Weekday(index as i64 % 7, index < 7 || matches!(word, "thu" | "fri")), rest);
    }
    if rest.starts_with(|c: char| c.is_ascii_digit()) && !matches!(word, "q" | "h" | "cy" | "fy" | "t") {
        // An identifier such as "rfc2019".
        let (whole, rest) = run(text, u8::is_ascii_alphanumeric);
        return (Token::Word(whole), rest);
    }
    if let Some((Number { value, ordinal, .. }, rest)) = number(text) {
        return (if ordinal { Token::Ord(value) } else { Token::Num(value, 0) }, rest);
    }
    let singular = word.strip_suffix('s').unwrap_or(word);
    let unit = match singular {
        "minute" | "min" => Unit::Minute,
        "hour" | "hr" => Unit::Hour,
        "day" => Unit::Day,
        "weekend" => Unit::Weekend,
        "week" | "wk" | "workweek" => Unit::Week,
        "fortnight" => Unit::Fortnight,
        "month" => Unit::Month,
        "quarter" => Unit::Quarter,
        "year" | "yr" => Unit::Year,
        "decade" => Unit::Decade,
        "century" | "centurie" => Unit::Century,
        "tue" => return (Token::Weekday(1, true), rest),
        "thur" => return (Token::Weekday(3, true), rest),
        _ => {
            let season =
                phrases!("spring|summer|autumn|winter").pick(if word == "fall" { "autumn" } else { word });
            return (season.map_or(Token::Word(word), |(index, _)| Token::Season(index)), rest);
        }
    };
    (Token::Span(unit, singular != word), rest)
}

fn digits(text: &str) -> (Token<'_>, &str) {
    let mut groups = [(0, 0); 3];
    let (mut count, mut separator, mut rest) = (0, 0, text);
    loop {
        let (group, after) = run(rest, u8::is_ascii_digit);
        if let Some(slot) = groups.get_mut(count) {
            *slot = (group.parse().unwrap_or(u32::MAX), group.len());
        }
        (count, rest) = (count + 1, after);
        match after.as_bytes() {
            [mark @ (b'/' | b'-' | b'.' | b':' | b'\\'), b'0'..=b'9', ..]
                if count == 1 || *mark == separator =>
            {
                // Two dates joined by the mark that they use themselves: 2018-01-10-2018-07-10.
                if count == 3 && *mark == b'-' && groups[0].1 == 4 {
                    break;
                }
                (separator, rest) = (*mark, &after[1..]);
            }
            _ => break,
        }
    }
    let (suffix, after) = run(rest, u8::is_ascii_lowercase);
    match (count, suffix) {
        (1, "st" | "nd" | "rd" | "th") => (Token::Ord(groups[0].0), after),
        (1, _) if matches!(suffix, "" | "s" | "q" | "h") || MONTHS.has(suffix) => {
            (Token::Num(groups[0].0, groups[0].1), rest)
        }
        (2 | 3, "" | "t" | "st" | "nd" | "rd" | "th") if separator != b':' => {
            (Token::Digits(groups, separator), after)
        }
        _ => {
            let rest = run(rest, u8::is_ascii_alphanumeric).1;
            (Token::Word(&text[..text.len() - rest.len()]), rest)
        }
    }
}
