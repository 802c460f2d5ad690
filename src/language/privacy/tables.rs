//! The column of a table that is headed "password" or the like, in Markdown, CSV or a pasted spreadsheet.

use std::ops::Range;

use super::Span;
use super::values::{is_placeholder, is_remark, strength};
use crate::language::text::{lead, tail};

/// The cells under the label at `at`, if it heads a column, and where the table ends.
pub fn column(text: &str, at: Range<usize>) -> Option<(Vec<Span>, usize)> {
    let (ahead, behind) = (lead(&text[at.end..], 200), tail(&text[..at.start], 200));
    let right = &ahead[..ahead.find('\n')?];
    let left = behind.rsplit('\n').next()?;
    let mark = ['|', '\t', ',', ';'].into_iter().find(|&mark| left.contains(mark) || right.contains(mark))?;
    let (place, others) = (left.matches(mark).count(), right.matches(mark).count());
    let is_heading = right.split(mark).next()?.trim_matches([' ', '*', '"', '\r']).is_empty()
        && left
            .split(mark)
            .chain(right.split(mark))
            .all(|cell| cell.trim().len() <= 20 && !cell.contains([':', '=', '(']));
    is_heading.then_some(())?;
    // A sentence has a space after each comma, and a plain word under it is no password.
    let is_prose = mark != '|' && [left, right].iter().any(|side| side.contains(&format!("{mark} ")));
    let (mut spans, mut start) = (Vec::new(), at.end + right.len() + 1);
    for row in text[start..].split('\n').take_while(|row| row.matches(mark).count() == place + others) {
        let skipped: usize = row.split(mark).take(place).map(|cell| cell.len() + 1).sum();
        let cell = row.split(mark).nth(place)?;
        let value = cell.trim_matches([' ', '"', '`', '\r']);
        let is_plain = !is_prose
            && value.len() >= 4
            && value.bytes().all(|byte| byte.is_ascii_graphic())
            && !value.contains("--");
        if strength(value) > 0 || is_plain && !is_remark(value) && !is_placeholder(value) {
            let from = start + skipped + cell.find(value)?;
            spans.push(Span::new("password", from..from + value.len()));
        }
        start += row.len() + 1;
    }
    Some((spans, start - 1))
}
