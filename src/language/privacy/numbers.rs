//! Card, bank and national ID numbers: known by shape and checksum, or by the label before them.

use std::ops::Range;

use super::{Span, label, run_end};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{first_word, last_word, lead};

lists!("secrets.txt" as Phrases: CARD, BANK, IDENTITY, ORDINARY, LINKS);

/// What people type between the groups of a number.
const SEPARATORS: [char; 7] = [' ', '-', '.', '/', '_', ',', '\n'];

/// Whether `before` ends with one of `labels`, but for linking words.
fn labelled(mut before: &str, labels: &Phrases) -> bool {
    while !labels.closes(before) {
        match LINKS.strip_end(before) {
            Some(rest) => before = rest,
            None => return false,
        }
    }
    true
}

/// Whether `before` labels the number after it as an order number or the like.
pub fn is_ordinary(before: &str) -> bool {
    labelled(before, &ORDINARY) && !IDENTITY.within(before)
}

/// Whether `before` names a number of one of `labels`, and comes to it after a few other words.
fn labelled_earlier(before: &str, labels: &Phrases) -> bool {
    labels.find_all(before).last().is_some_and(|label| {
        let rest = &before[label.end..];
        let names_number = phrases!("number|no|号").opens(rest) || before[label].ends_with(['r', 'n', '号']);
        names_number
            && phrases!("is|:|it's|是|：").closes(rest)
            && !phrases!("phone|balance|amount|fee|total|电话|余额").within(rest)
    })
}

/// The number that starts with `token`, a run of letters, digits and dashes, and may go on in groups. A card's
/// security code follows it, if that was typed after the expiry date.
pub fn at(text: &str, token: Range<usize>) -> Vec<Span> {
    let Some(number) = number(text, token) else { return Vec::new() };
    let after = lead(&text[number.end..], 24);
    let mut fields =
        after.split([' ', ',', '|']).filter(|field| !field.is_empty() && !field.starts_with("exp"));
    let is_dated = fields.next().is_some_and(|date| date.len() <= 7 && date.contains('/'));
    let code = fields.next().map(|code| code.trim_end_matches('.')).filter(|code| {
        number.kind == "card"
            && is_dated
            && matches!(code.len(), 3 | 4)
            && code.bytes().all(|byte| byte.is_ascii_digit())
    });
    let code = code
        .and_then(|code| Some(number.end + after.rfind(code)?..number.end + after.rfind(code)? + code.len()));
    [number].into_iter().chain(code.map(|code| Span::new("card", code))).collect()
}

fn number(text: &str, token: Range<usize>) -> Option<Span> {
    // Most numbers are short and stand alone.
    if token.len() < 6
        && text[token.start..].starts_with(char::is_numeric)
        && !lead(&text[token.end..], 4).trim_start_matches(SEPARATORS).starts_with(char::is_numeric)
    {
        return None;
    }
    let first =
        text[token.clone()].bytes().position(|byte| byte.is_ascii_digit()).filter(|&first| first <= 6)?;
    let decimal = text[..token.start]
        .strip_suffix('.')
        .is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()));
    if decimal || token.len() > 42 {
        return None;
    }
    if let Some(end) = (first == 2).then(|| iban(text, token.start)).flatten() {
        return Some(Span::new("bank", token.start..end));
    }
    // Each end at which the number could stop, longest first: a card may be followed by its expiry date.
    let mut ends = [token.end; 19];
    let mut groups = 1;
    while groups < ends.len() && ends[groups - 1] - token.start < 40 {
        let ahead = lead(&text[ends[groups - 1]..], 3);
        let start = ends[groups - 1] + ahead.len() - ahead.trim_start_matches(SEPARATORS).len();
        let end = run_end(text, start, |byte| byte.is_ascii_digit());
        if start == ends[groups - 1] || !(1..=8).contains(&(end - start)) {
            break;
        }
        (ends[groups], groups) = (end + usize::from(text[end..].starts_with('X')), groups + 1);
    }
    if ends[groups - 1] - token.start < 6 {
        return None;
    }
    let before = label(text, token.start);
    // In a table of figures nothing is labelled, and only a number in a usual form can be a secret.
    let has_words = before.contains(char::is_alphabetic);
    if !has_words && token.len() < 4 {
        return None;
    }
    let ordinary = has_words && is_ordinary(&before);
    let is_card = has_words && CARD.within(&before);
    let by_shape = ends[..groups]
        .iter()
        .rev()
        .filter(|_| !ordinary)
        .find_map(|&end| Some(Span::new(shape(&text[token.start..end], is_card)?, token.start..end)));
    by_shape.or_else(|| {
        has_words.then_some(())?;
        // A comma, a slash or a new line ends a number that has no checksum to vouch for it.
        let whole = &text[token.start..ends[groups - 1]];
        let stop = [", ", ". ", "\n", "/"].iter().filter_map(|stop| whole.find(stop)).min();
        let end = ends[..groups].iter().rfind(|&&end| stop.is_none_or(|stop| end <= token.start + stop))?;
        let digits = text[token.start..*end].bytes().filter(u8::is_ascii_digit).count();
        // The letters in "QQ 12 34 56 C" are part of the number.
        let (rest, letters) = last_word(&text[..token.start]);
        let has_letters = letters.len() <= 2
            && letters.bytes().all(|byte| byte.is_ascii_uppercase())
            && !letters.is_empty()
            && !matches!(letters, "ID" | "NO" | "CC");
        let (start, before) =
            if has_letters { (rest.len(), label(text, rest.len())) } else { (token.start, before) };
        let is_account = digits >= 8
            && phrases!("sort|routing|bsb|bank").within(&before)
            && labelled(&before, phrases!("account|acc"));
        let gift = phrases!("gift|library|loyalty|sim|graphics|会员").within(&before);
        let kinds = [("id", &IDENTITY, 6), ("bank", &BANK, 6), ("card", &CARD, 12)];
        let (kind, ..) = kinds.into_iter().find(|(kind, labels, fewest)| {
            digits >= *fewest
                && !gift
                && (labelled(&before, labels)
                    || is_account && *kind == "bank"
                    || !ordinary && labelled_earlier(&before, labels))
        })?;
        let (suffix, _) = first_word(lead(&text[*end..], 3));
        let has_suffix =
            has_letters && matches!(suffix, "A" | "B" | "C" | "D") && text[*end..].starts_with(' ');
        Some(Span::new(kind, start..*end + if has_suffix { 2 } else { 0 }))
    })
}

/// The kind of `number` by its shape and checksum.
fn shape(number: &str, is_labelled_card: bool) -> Option<&'static str> {
    (9..=40).contains(&number.len()).then_some(())?;
    let fits = |form: &str| {
        number.len() == form.len()
            && number.bytes().zip(form.bytes()).all(|(byte, slot)| match slot {
                b'9' => byte.is_ascii_digit(),
                b'A' => byte.is_ascii_uppercase(),
                _ => byte == slot,
            })
    };
    let social_security = fits("999-99-9999") && !number.starts_with("000") && !number.contains("-00-");
    let national_insurance = fits("AA999999A") && number.ends_with(['A', 'B', 'C', 'D']);
    let joined = number.replace(SEPARATORS, "");
    if social_security || national_insurance || is_chinese_id(&joined) && number.len() <= 21 {
        return Some("id");
    }
    (12..=19).contains(&joined.len()).then_some(())?;
    let groups: Vec<usize> = number.split(SEPARATORS).map(str::len).filter(|length| *length > 0).collect();
    // A list of years has groups of four as well, so commas and new lines need a label.
    let is_usual =
        groups.first() == Some(&4) && groups.iter().rev().skip(1).all(|length| matches!(length, 4 | 6));
    let grouped = is_usual && !number.contains([',', '\n']) || is_labelled_card;
    let digits: Vec<u8> = joined.bytes().map(|byte| byte.wrapping_sub(b'0')).collect();
    if digits.iter().any(|&digit| digit > 9)
        || !grouped && digits.len() != number.len()
        || !passes_luhn(&digits)
    {
        return None;
    }
    let issued = matches!(
        (digits.as_slice(), digits.len()),
        ([4, ..] | [5, 0..=8, ..] | [2, 2..=7, ..] | [3, 5, ..] | [6, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
            | ([6, 2, ..], 17..=19)
    );
    (issued || is_labelled_card).then_some("card")
}

fn passes_luhn(digits: &[u8]) -> bool {
    let weigh = |(place, &digit): (usize, &u8)| {
        u32::from(if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 })
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>().is_multiple_of(10)
}

/// A province, a date of birth and four more places. The check digit is not required: the date is rare
/// enough by chance, and a number with one digit mistyped still gives its owner away.
fn is_chinese_id(number: &str) -> bool {
    let field = |range: Range<usize>| number.get(range).and_then(|digits| digits.parse::<u32>().ok());
    number.len() == 18
        && number.trim_end_matches(['X', 'x']).bytes().filter(u8::is_ascii_digit).count() >= 17
        && matches!(
            (field(0..2), field(6..10), field(10..12), field(12..14)),
            (
                Some(11..=15 | 21..=23 | 31..=37 | 41..=46 | 50..=54 | 61..=65 | 71 | 81..=83),
                Some(1900..=2099),
                Some(1..=12),
                Some(1..=31),
            )
        )
}

/// The end of the IBAN at `start`, in one piece or in groups of four, if its checksum holds.
fn iban(text: &str, start: usize) -> Option<usize> {
    let bytes = &text.as_bytes()[start..];
    let head = bytes
        .get(..4)
        .filter(|head| head[..2].iter().all(u8::is_ascii_alphabetic) && head[3].is_ascii_digit())?;
    let step = |rest: u32, byte: &u8| {
        char::from(*byte)
            .to_digit(36)
            .map_or(rest, |value| (rest * if value > 9 { 100 } else { 10 } + value) % 97)
    };
    let (mut rest, mut length, mut found, mut hex) = (0, 4, None, head.iter().all(u8::is_ascii_hexdigit));
    for (at, byte) in bytes.iter().enumerate().skip(4).take(40) {
        match byte {
            b' ' if length % 4 == 0 && bytes[at - 1] != b' ' => continue,
            _ if !byte.is_ascii_alphanumeric() => break,
            _ => (rest, length, hex) = (step(rest, byte), length + 1, hex && byte.is_ascii_hexdigit()),
        }
        let ends = bytes.get(at + 1).is_none_or(|next| !next.is_ascii_alphanumeric());
        // One hash in 97 passes the checksum; of the countries, only these have codes that are hexadecimal.
        let hash = hex
            && !matches!(
                (&head[..2], length),
                (b"DE", 22) | (b"BE", 16) | (b"EE" | b"BA", 20) | (b"AE", 23) | (b"AD", 24)
            );
        if ends && (15..=34).contains(&length) && !hash && head.iter().fold(rest, step) == 1 {
            found = Some(start + at + 1);
        }
    }
    found
}
