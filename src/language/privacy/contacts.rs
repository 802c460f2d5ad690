//! E-mail, web and network addresses, and phone numbers.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::numbers::is_ordinary;
use super::{Span, label, merge, run_end, run_start};
use crate::language::phrases::phrases;
use crate::language::text::lead;

pub fn find(text: &str) -> Vec<Span> {
    merge(in_words(text), phones(text))
}

/// The values that are written without a space.
fn in_words(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(at) = memchr::memchr3(b'@', b'.', b':', &text.as_bytes()[from..]).map(|at| from + at) {
        let in_word = |byte: u8| byte.is_ascii_graphic() && !b"<>\"'`()[]{},;|*".contains(&byte);
        let (start, end) = (from + run_start(&text[from..], at - from, in_word), run_end(text, at, in_word));
        let word = text[start..end].trim_end_matches(['.', ':', '?', '!']);
        let found = web(word)
            .map(|range| ("url", range))
            .or_else(|| email(word).map(|range| ("email", range)))
            .or_else(|| network(word).map(|range| ("ip", range)));
        spans.extend(found.map(|(kind, (first, last))| Span::new(kind, start + first..start + last)));
        // What follows an address in the same word may be another.
        from = found.map_or(end, |(_, (_, last))| start + last);
        if end - start > 512 {
            from = end;
        }
    }
    spans
}

fn web(word: &str) -> Option<(usize, usize)> {
    let start =
        word.find("http://").or_else(|| word.find("https://")).or(word.starts_with("www.").then_some(0))?;
    Some((start, word.len()))
}

fn email(word: &str) -> Option<(usize, usize)> {
    let at = word.find('@')?;
    let start = run_start(word, at, |byte| byte.is_ascii_alphanumeric() || b"._%+-".contains(&byte));
    let host = word
        [at + 1..run_end(word, at + 1, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))]
        .trim_end_matches('.');
    let top = host.rsplit_once('.')?.1;
    (start < at && top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .then_some((start, at + 1 + host.len()))
}

fn network(word: &str) -> Option<(usize, usize)> {
    let bare = word.split('/').next()?;
    if bare.matches(':').count() >= 3 && bare.parse::<Ipv6Addr>().is_ok() {
        return Some((0, bare.len()));
    }
    let start =
        word.find(|c: char| c.is_ascii_digit()).filter(|&at| !word[..at].ends_with(char::is_alphabetic))?;
    let end = run_end(word, start, |byte| byte.is_ascii_digit() || byte == b'.');
    let address: Ipv4Addr = word[start..end].parse().ok()?;
    (!address.is_loopback() && !address.is_unspecified()).then_some((start, end))
}

fn phones(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(first) = (from..bytes.len()).find(|&at| digit(at)) {
        let start = first - lead(&text[run_start(text, first, |byte| b"+(".contains(&byte))..first], 2).len();
        let (mut end, mut digits) = (first, 0);
        loop {
            let group = run_end(text, end, |byte| byte.is_ascii_digit());
            (digits, end) = (digits + group - end, group);
            let gap = run_end(text, end, |byte| b" -.()".contains(&byte));
            let joins = matches!(&text[end..gap], " " | "-" | "." | "(" | ")" | " (" | ") " | ")-" | " - ");
            // Ten digits are a whole number, so a space after them may lead to something else.
            let too_long = digits + run_end(text, gap, |byte| byte.is_ascii_digit()) - gap > 15
                && digits >= 10
                && &text[end..gap] == " ";
            if !joins || !digit(gap) || too_long {
                break;
            }
            end = gap;
        }
        let number = &text[start..end];
        if bytes.get(end) == Some(&b'x') && digit(end + 1) {
            end = run_end(text, end + 1, |byte| byte.is_ascii_digit());
        }
        from = end;
        let joined = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "$£€¥_/".contains(c))
            || text[end..].starts_with(|c: char| c.is_ascii_alphabetic() || "%元万".contains(c))
            || text[end..].starts_with(':') && digit(end + 1);
        if (7..=15).contains(&digits) && !joined && is_phone(number, digits, &label(text, start)) {
            // A bracket that closes after the number is the sentence's.
            let start = if number.starts_with('(') && !number.contains(')') { start + 1 } else { start };
            spans.push(Span::new("phone", start..end));
        }
    }
    spans
}

fn is_phone(number: &str, digits: usize, before: &str) -> bool {
    let groups: Vec<&str> =
        number.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    let year = |group: &str| group.len() == 4 && (group.starts_with("19") || group.starts_with("20"));
    let dated = match groups.as_slice() {
        [first, second] => year(first) && year(second),
        [first, second, third, ..] => {
            second.len() <= 2 && (year(first) && third.len() <= 2 || year(third) && first.len() <= 2)
        }
        _ => false,
    };
    let decimal = groups.len() == 2 && number.contains('.');
    let called = phrases!(
        "phone|telephone|tel|mobile|cell|fax|call|calling|dial|text|whatsapp|reach|contact|number|电话|\
         手机|座机|传真|联系"
    )
    .within(before);
    let shaped = match groups.as_slice() {
        [whole] => digits == 10 || digits == 11 && whole.starts_with(['0', '1']),
        // A range, or a quantity with spaces for commas.
        [low, high] if low.ends_with("00") && high.ends_with("00") => false,
        _ => groups.iter().skip(1).filter(|group| group.len() == 1).count() <= 1 && !number.ends_with(" 000"),
    };
    number.starts_with('+') || !dated && !decimal && !is_ordinary(before) && (called || shaped)
}
