//! Postal addresses: a street with its number, and whatever of flat, town and postcode follows.

use super::lexicon::COMMON;
use super::people::Word;
use super::{Span, label};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{is_han, tail};

lists!("phrases.txt" as Phrases: STREETS, UNITS);
/// Languages that write "Main Street" as one word put its number after it.
const ENDINGS: &str =
    "strasse straße weg platz gasse allee straat laan gatan vägen gade vej veien vegen katu tie";

pub fn find(text: &str, words: &[Word]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let count = if opens_address(text, &words[at..]) { length(&words[at..]) } else { 1 };
        spans.extend((count > 1).then(|| Span::new("address", words[at].start..words[at + count - 1].end)));
        at += count;
    }
    spans
}

fn opens_address(text: &str, words: &[Word]) -> bool {
    let [first, second, ..] = words else { return false };
    let line =
        &words[..1 + words.iter().skip(1).take(5).take_while(|word| matches!(word.gap, " " | ". ")).count()];
    let announced = || {
        phrases!("address is|address:|address to|live at|lives at|living at|located at|ship to|deliver to")
            .closes(&label(text, first.start))
    };
    if first.is_number() {
        let name = line[1..].iter().take_while(|word| {
            word.capital || word.is_number() || !word.is(COMMON) || STREETS.has(&word.lower)
        });
        let mut name = name.enumerate();
        let street = name.any(|(index, word)| {
            STREETS.has(&word.lower)
                && (index > 0 && (word.capital || word.lower.len() > 3 && word.lower != "place")
                    || word.capital && !word.is(COMMON))
        });
        // With no capitals to go by, only the plainest words count: "12 high street".
        let typed = line.get(2).is_some_and(|kind| phrases!("street|avenue|road|boulevard").has(&kind.lower))
            && !phrases!("the|a|of|on|in|per|new|mile|km|lane|day").has(&second.lower);
        // A street of any language is known by the flat that follows it.
        let flat = words.iter().take(8).any(|word| phrases!("apt|suite").has(&word.lower))
            && line.get(1).is_some_and(|word| word.capital || word.is_number());
        return first.lower.len() <= 6 && (street || typed || flat || announced());
    }
    let numbered = line
        .iter()
        .skip(1)
        .take(4)
        .take_while(|word| word.capital || word.is_number() || word.lower.len() <= 3)
        .any(Word::is_number);
    let compound = ENDINGS
        .split(' ')
        .any(|ending| first.lower.len() > ending.len() + 2 && first.lower.ends_with(ending))
        && !first.is(COMMON);
    let prefixed = phrases!("rue|rua|viale|calle|avenida|ul").has(&first.lower)
        || first.lower == "via" && first.capital && !second.is(COMMON);
    let unit = phrases!("apt|apartment|suite|psc").has(&first.lower) && second.is_number()
        || first.lower == "po" && second.lower == "box"
        || text[first.start..].starts_with("P.O. Box");
    unit || numbered && (compound && second.is_number() || prefixed || first.capital && announced())
}

/// How many words the address runs to.
fn length(words: &[Word]) -> usize {
    let mut count = 1;
    for (index, word) in words.iter().enumerate().take(20).skip(1) {
        let previous = &words[index - 1];
        let abbreviated = previous.lower.len() <= 4
            && (STREETS.has(&previous.lower) || UNITS.has(&previous.lower))
            || previous.lower.len() == 1;
        let joined = word.gap.chars().all(|c| " ,#\n/".contains(c) || c == '.' && abbreviated)
            && word.gap.matches('\n').count() < 2;
        // After a full stop or on a new line, an ordinary word starts something else.
        let resumes = word.gap.contains(['.', '\n'])
            && word.is(COMMON)
            && !word.is(super::lexicon::PLACE)
            && !UNITS.has(&word.lower)
            && word.lower != "box";
        let before_street = words.get(index + 1).is_some_and(|next| STREETS.has(&next.lower)) && index <= 2;
        let belongs = word.capital && word.lower != "i"
            || word.is_number()
            || STREETS.has(&word.lower) && index <= 4
            || UNITS.has(&word.lower)
            || before_street;
        if !joined || resumes || !belongs && !phrases!("de|da|do|la|du|des|del").has(&word.lower) {
            break;
        }
        count = if belongs { index + 1 } else { count };
    }
    count
}

/// Addresses in Chinese, which run from the province down to the room.
pub fn find_chinese(folded: &str) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for street in phrases!("路|街道|街|大道|巷|弄|胡同|村|小区|公寓|大厦|花园|广场|苑").find_all(folded)
    {
        let floor = spans.last().map_or(0, |last| last.end);
        if street.start < floor {
            continue;
        }
        let before = tail(&folded[floor..street.start], 90);
        let before = &before[before.trim_end_matches(is_han).len()..];
        let name = &before[phrases!("地址|住址|位于|住在|居住|现居|住|于|在|到|是|为|寄|往")
            .find_all(before)
            .last()
            .map_or(0, |lead| lead.end)..];
        let mut end = street.end;
        // Each further part is a few characters, a number and a unit: 华星广场3号楼.
        while let Some(part) = numbered_part(&folded[end..], end == street.end) {
            end += part;
        }
        let divided = phrases!("省|市|区|县|镇").find_all(name).count() >= 2;
        if !name.is_empty() && (end > street.end || divided) {
            spans.push(Span::new("address", street.start - name.len()..end));
        }
    }
    spans
}

fn numbered_part(text: &str, first: bool) -> Option<usize> {
    let (at, _) = text
        .char_indices()
        .take(if first { 3 } else { 9 })
        .take_while(|(_, c)| is_han(*c) || c.is_ascii_alphanumeric())
        .find(|(_, c)| c.is_ascii_digit())?;
    let rest = text[at..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let unit = phrases!("号楼|号院|号|栋|幢|单元|室|楼|层|弄|座|组")
        .find(crate::language::text::lead(rest, 6))
        .filter(|unit| unit.start == 0)?;
    Some(text.len() - rest.len() + unit.end)
}
