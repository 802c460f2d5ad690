//! Sentences and one-line excerpts.

use std::borrow::Cow;
use std::ops::Range;

use super::is_unspaced;

const ABBREVIATIONS: [&str; 15] =
    ["mr", "mrs", "ms", "dr", "prof", "st", "mt", "jr", "sr", "vs", "e.g", "i.e", "approx", "fig", "u.s"];

/// The byte ranges of the sentences of `text`, each with its closing punctuation and without the space
/// around it. A line break always ends a sentence.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut ranges = Vec::new();
    let (mut start, mut at) = (0, 0);
    let mut close = |start: usize, end: usize| {
        let sentence = text[start..end].trim_start();
        let start = end - sentence.len();
        if !sentence.is_empty() {
            ranges.push(start..start + sentence.trim_end().len());
        }
    };
    while at < bytes.len() {
        let mark = at;
        at += 1;
        let ends = match bytes[mark] {
            b'\n' => true,
            b'.' | b'!' | b'?' => {
                at = after_closers(text, at);
                match text[at..].chars().next() {
                    Some(next) if !next.is_whitespace() => is_unspaced(next),
                    _ => bytes[mark] != b'.' || !is_abbreviation(&text[start..mark]),
                }
            }
            0xE3 | 0xEF if text[mark..].starts_with(['。', '！', '？']) => {
                at = after_closers(text, mark);
                true
            }
            _ => false,
        };
        if ends {
            close(start, at);
            start = at;
        }
    }
    close(start, text.len());
    ranges
}

fn after_closers(text: &str, at: usize) -> usize {
    let closers = ['.', '!', '?', '。', '！', '？', '"', '\'', ')', '”', '’', '」', '』', '）', '*'];
    text.len() - text[at..].trim_start_matches(closers).len()
}

/// Whether a full stop after `before` marks a short form, an initial or the number of a list item.
fn is_abbreviation(before: &str) -> bool {
    let length = before.bytes().rev().take(8).take_while(|b| b.is_ascii_alphanumeric() || *b == b'.').count();
    let (rest, word) = before.split_at(before.len() - length);
    match word.as_bytes() {
        // "John F. Kennedy", but not "Take vitamin D. It helps."
        [b'A'..=b'Z'] => {
            let name = rest.bytes().rev().skip(1).take(24).take_while(|b| *b != b' ').last();
            name.is_none_or(|first| first.is_ascii_uppercase())
        }
        [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'] => rest.bytes().rev().all(|b| b" \t*#".contains(&b)),
        _ => ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word)),
    }
}

/// `text` on one line and in at most `max_chars` characters, the ellipsis included. It is cut between
/// words unless that would lose over half of it.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    let text = text.trim();
    let mut line = String::new();
    let mut count = 0;
    for c in text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }) {
        if c == ' ' && line.ends_with(' ') {
            continue;
        }
        if count == max_chars {
            let Some(last) = line.pop() else { return Cow::Borrowed("") };
            let space = line.rfind(' ').filter(|space| *space >= line.len() / 2);
            line.truncate(space.filter(|_| last != ' ' && !is_unspaced(last)).unwrap_or(line.len()));
            return Cow::Owned(format!("{}…", line.trim_end()));
        }
        line.push(c);
        count += 1;
    }
    if line == text { Cow::Borrowed(text) } else { Cow::Owned(line) }
}

/// What is read of a message to decide what it needs. A long one is mostly a paste, with the question at one end.
pub fn question_of(text: &str) -> Cow<'_, str> {
    const END: usize = 1000;
    if text.len() <= 2 * END {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(END), text.ceil_char_boundary(text.len() - END));
    [&text[..head], &text[tail..]].join("\n").into()
}
