//! Whole numbers written in digits, English words or Chinese numerals.

use super::{Phrases, phrases};
use crate::language::lists::lists;
use crate::language::text::first_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Saturates, so that "a billion years" is merely too many.
    pub value: u32,
    /// "2nd" or "second".
    pub ordinal: bool,
    /// How many digits were written one by one, as in "07" or 二零一六; 0 for "seven" or 十六.
    pub digits: usize,
}

lists!("phrases.txt" as Phrases: CARDINALS, ORDINALS);

/// The number that opens folded `text`, and what follows it.
pub fn number(text: &str) -> Option<(Number, &str)> {
    let text = text.trim_start();
    match text.chars().next()? {
        'a'..='z' => english(text),
        _ => positional(text),
    }
}

fn english(text: &str) -> Option<(Number, &str)> {
    let (mut total, mut group, mut rest, mut ordinal) = (0u32, 0u32, text, false);
    while !ordinal {
        let started = rest.len() < text.len();
        let joiner = if group >= 100 || total > 0 { phrases!("and|-") } else { phrases!("-") };
        let (word, after) = first_word(joiner.strip(rest).filter(|_| started).unwrap_or(rest));
        let small =
            CARDINALS.pick(word).map(|(n, _)| (n, false)).or(ORDINALS.pick(word).map(|(n, _)| (n, true)));
        if let Some((index, is_ordinal)) = small {
            let value = if index > 20 { (index - 18) * 10 } else { index } as u32;
            let room = if group % 100 == 0 {
                100
            } else if group % 100 >= 20 && group % 10 == 0 {
                10
            } else {
                0
            };
            if value >= room {
                break;
            }
            (group, ordinal) = (group.saturating_add(value), is_ordinal);
        } else if word == "hundred" {
            group = group.max(1).saturating_mul(100);
        } else if let Some((index, _)) = phrases!("thousand|million|billion").pick(word) {
            total = total.saturating_add(group.max(1).saturating_mul(1000u32.pow(index as u32 + 1)));
            group = 0;
        } else {
            break;
        }
        rest = after;
    }
    (rest.len() < text.len())
        .then_some((Number { value: total.saturating_add(group), ordinal, digits: 0 }, rest))
}

/// Arabic digits and Chinese numerals, which may be mixed, as in 80万.
fn positional(text: &str) -> Option<(Number, &str)> {
    let (mut total, mut run, mut digits, mut scaled, mut end) = (0u32, 0u32, 0, false, 0);
    let mut arabic = false;
    for (at, c) in text.char_indices() {
        if let Some(digit) = digit(c) {
            let is_arabic = c.is_ascii() || c >= '０';
            if digits > 0 && is_arabic != arabic {
                break;
            }
            (run, digits, arabic) = (run.saturating_mul(10).saturating_add(digit), digits + 1, is_arabic);
        } else {
            total = match c {
                '十' => total.saturating_add(run.max(1).saturating_mul(10)),
                '廿' => total.saturating_add(20),
                '百' => total.saturating_add(run.max(1).saturating_mul(100)),
                '千' => total.saturating_add(run.max(1).saturating_mul(1000)),
                '万' | '亿' => total.saturating_add(run).max(1).saturating_mul(if c == '万' {
                    10_000
                } else {
                    100_000_000
                }),
                _ => break,
            };
            (run, digits, scaled) = (0, 0, true);
        }
        end = at + c.len_utf8();
    }
    let (suffix, after) = first_word(&text[end..]);
    let ordinal = matches!(suffix, "st" | "nd" | "rd" | "th") && text[end..].starts_with(suffix);
    let found = Number { value: total.saturating_add(run), ordinal, digits: if scaled { 0 } else { digits } };
    (end > 0).then_some((found, if ordinal { after } else { &text[end..] }))
}

fn digit(c: char) -> Option<u32> {
    Some(match c {
        '0'..='9' => c as u32 - '0' as u32,
        '０'..='９' => c as u32 - '０' as u32,
        '零' | '〇' => 0,
        '一' => 1,
        '二' | '两' => 2,
        '三' => 3,
        '四' => 4,
        '五' => 5,
        '六' => 6,
        '七' => 7,
        '八' => 8,
        '九' => 9,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn reads_digits_words_and_numerals() {
        for (text, value, rest) in [
            ("21st century", 21, " century"),
            ("twenty-ninth of may", 29, " of may"),
            ("two thousand and five", 2005, ""),
            ("three and four", 3, " and four"),
            ("nineteen ninety", 19, " ninety"),
            ("一百零五字", 105, "字"),
            ("二零一六年", 2016, "年"),
            ("八十万年", 800_000, "年"),
            ("99999999999999", u32::MAX, ""),
        ] {
            assert_eq!(number(text).map(|(n, rest)| (n.value, rest)), Some((value, rest)), "{text}");
        }
        assert_eq!(number("often"), None);
    }
}
