//! The PINs, keypad codes and recovery codes that follow a label.

use std::ops::Range;

use super::labels::{Near, REACH, TIES, sentence};
use super::tied::ends_value;
use super::values::candidates;
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{is_han, is_spaced, lead};

lists!("secrets.txt" as Phrases: UNITS);

impl Near<'_> {
    /// The first number after the label that has `fewest` to `most` digits, in groups or spelled out.
    pub(super) fn digits(&self, fewest: usize, most: usize) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut from = 0;
        while let Some((start, (length, count))) = (from..self.after.len().min(72)).find_map(|at| {
            let is_start = self.after.is_char_boundary(at) && !self.after[..at].ends_with(is_spaced);
            Some((at, digit_run(is_start.then(|| &self.after[at..])?)?))
        }) {
            from = start + length;
            let range = self.at.end + start..self.at.end + from;
            let Some(gap) = self.gap(&range).map(|gap| gap.trim_end_matches(['#', '*'])) else { continue };
            // A long number needs no tie of its own in a sentence that has one: "it is my birthday 14031979".
            let is_tied = !gap.contains(char::is_alphanumeric)
                || TIES.closes(gap)
                || gap.len() <= 18 && gap.ends_with(is_han) && !phrases!("第|共|了|于|在|到").closes(gap)
                || phrases!("to|from|with|press|enter|type|,|auf|a|en|para").closes(gap)
                    && !self.after[start..from].contains(['-', '.'])
                    && !is_year(&self.after[start..from])
                || count >= 6 && TIES.within(gap) && !phrases!("like|such as").within(gap) && length == count;
            // So does a number that ends its clause and is not round, as years and limits are.
            let number = &self.after[start..from];
            let is_tied = is_tied
                || gap.len() <= 48
                    && !is_year(number)
                    && !number.ends_with("00")
                    && !self.after[from..]
                        .strip_prefix(['.', ':', '/', ','])
                        .is_some_and(|rest| rest.starts_with(char::is_numeric))
                    && (count >= 6 && !number.contains('-') || count == 4 && length == 4)
                    && gap.ends_with(|c: char| c == ' ' || !c.is_ascii())
                    && !phrases!("in|by|of|than|about|over|after|every|第|共").closes(gap)
                    && (count == 6 || ends_value(&self.after[from..]));
            let is_near = sentence(gap).len() == gap.len() || gap.len() < 24;
            let is_amount = UNITS.opens(&self.after[from..]);
            if (fewest..=most).contains(&count) && is_tied && is_near && !is_amount {
                found.push(range);
            }
        }
        found
    }

    /// The number in "the gate is #4821" or "the safe, we set it to 4821", where no word says that it is a code.
    pub(super) fn lock_code(&self) -> Vec<Range<usize>> {
        if self.later().next().is_none() {
            return Vec::new();
        }
        let mut found = self.digits(if self.name == "lock" { 3 } else { 4 }, 8);
        found.retain(|value| {
            let (gap, after) =
                (&self.after[..value.start - self.at.end], &self.after[value.end - self.at.end..]);
            let is_keyed =
                gap.ends_with(['#', '*']) && !gap.ends_with("**") && gap.len() > 2 || after.starts_with('#');
            let is_entered =
                phrases!("set it to|changed it to|reset it to|type|enter|press|punch|put in|按|输")
                    .closes(gap);
            let is_tied = TIES.strip(gap).is_some_and(str::is_empty) && self.name != "alarm"
                || gap.is_empty() && self.name.starts_with(is_han);
            let number = &self.text[value.clone()];
            is_keyed
                || (is_entered || is_tied) && ends_value(after) && !is_year(number) && !number.ends_with('0')
        });
        found
    }

    /// A keypad's code with letters in it, as in "punch in C4821X".
    pub(super) fn keyed_in(&self) -> Vec<Range<usize>> {
        let is_code = |value: &Range<usize>| {
            let code = &self.text[value.clone()];
            (5..=12).contains(&code.len())
                && code.bytes().filter(u8::is_ascii_digit).count() >= 2
                && code
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase() || b"#*-".contains(&byte))
                && code.contains(char::is_uppercase)
                && self.gap(value).is_some_and(|gap| {
                    gap.is_empty() && self.name != "pin" || gap.len() < 40 && TIES.closes(gap)
                })
        };
        self.later().take(1).filter(is_code).collect()
    }

    /// An app password, which is four groups of four random letters.
    pub(super) fn grouped(&self) -> Vec<Range<usize>> {
        let is_group = |group: &[u8]| {
            group[..4].iter().all(u8::is_ascii_lowercase)
                && !group.get(4).is_some_and(u8::is_ascii_alphanumeric)
        };
        let after = self.after.as_bytes();
        let starts =
            (1..after.len().saturating_sub(18).min(64)).filter(|&at| !after[at - 1].is_ascii_alphanumeric());
        let mut found =
            starts.filter(|&at| after[at..after.len().min(at + 20)].chunks(5).all(is_group)).filter(|&at| {
                // English has more vowels than this, and fewer rare letters.
                let count =
                    |letters: &[u8]| after[at..at + 19].iter().filter(|byte| letters.contains(byte)).count();
                2 * count(b"jqxzv") + count(b"bfgkp") > count(b"aeiou") + 1
            });
        let Some(start) = found.next() else { return Vec::new() };
        let end = found.next_back().unwrap_or(start) + 19;
        Vec::from_iter(Some(self.at.end + start..self.at.end + end))
    }

    /// Each of a list of recovery codes.
    pub(super) fn listed(&self) -> Vec<Range<usize>> {
        let is_code = |value: &Range<usize>| {
            let code = &self.text[value.clone()];
            code.len() >= 5
                && code.contains(|c: char| c.is_ascii_digit())
                && !code.contains("digit")
                && !code.contains("char")
        };
        let all = candidates(self.text, self.at.end..lead(self.text, self.at.end + 2 * REACH).len());
        let mut rest =
            all.enumerate().skip_while(|(n, value)| *n < 8 && !is_code(value)).map(|(_, value)| value);
        rest.by_ref().filter(|value| value.len() > 3).take_while(is_code).collect()
    }
}

pub fn is_year(digits: &str) -> bool {
    digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"))
}

/// The length and the count of the digits that open folded `text`: "4821", "48-21", "four eight two one", 四八二一.
fn digit_run(text: &str) -> Option<(usize, usize)> {
    let spelled = phrases!(
        "double|triple|zero|oh|one|two|three|four|five|six|seven|eight|nine|零|〇|幺|一|二|三|四|五|六|七|八|九"
    );
    let (mut rest, mut end, mut count) = (text, 0, 0);
    while let Some(length) = rest.starts_with(|c: char| c.is_ascii_digit()).then_some(1).or_else(|| {
        let may_be_spelled =
            !rest.starts_with(char::is_whitespace) && !text.starts_with(|c: char| c.is_ascii_digit());
        let after = may_be_spelled.then(|| spelled.strip(rest))??;
        Some(rest[..rest.len() - after.len()].trim_end().len())
    }) {
        (end, count) = (text.len() - rest.len() + length, count + 1);
        rest = text[end..].strip_prefix([' ', '-']).unwrap_or(&text[end..]);
    }
    (count > 0 && !text[end..].starts_with(is_spaced)).then_some((end, count))
}
