//! Card, bank and national ID numbers: known by shape and checksum, or by the label before them.

use std::ops::Range;

use super::{Span, label, run_end};
use crate::language::phrases::{Phrases, phrases};

static CARD: Phrases = Phrases::new("card|cc|visa|mastercard|amex|maestro|银行卡|信用卡|借记卡|储蓄卡|卡号");
static BANK: Phrases = Phrases::new(
    "bank account|checking account|savings account|account number|account no|acct|routing|sort code|iban|\
     银行账号|银行账户|收款账号|对公账户",
);
static IDENTITY: Phrases = Phrases::new(
    "ssn|social security|passport|driver's license|driver's licence|drivers license|driver license|\
     driving licence|national id|national insurance|social insurance|tax id|id card|identity card|nhs|\
     aadhaar|身份证|护照|驾驶证|驾照|社保|通行证",
);
/// Labels of numbers that are no secret, even when they pass a checksum by chance.
static ORDINARY: Phrases = Phrases::new(
    "order|invoice|tracking|ticket|serial|imei|isbn|sku|transaction|reference|ref|shipment|parcel|\
     timestamp|part|id|订单|单号|流水|快递|发票|编号|工单",
);
/// What may stand between a label and its number.
static LINKS: Phrases =
    Phrases::new("number|no|num|is|was|it's|my|#|:|.|,|=|_|-|\"|'|*|(|号码|号|是|为|：|，|码");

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

/// The number that starts with `token`, a run of letters, digits and dashes, and may go on in spaced groups.
pub fn at(text: &str, token: Range<usize>) -> Option<Span> {
    let first =
        text[token.clone()].bytes().position(|byte| byte.is_ascii_digit()).filter(|&first| first <= 5)?;
    let decimal = text[..token.start].strip_suffix(['.', ',']).is_some_and(|whole| {
        whole.ends_with(|c: char| c.is_ascii_digit())
            && !whole.is_empty()
            && text[..token.start].ends_with('.')
    });
    if decimal || token.len() > 42 {
        return None;
    }
    if let Some(end) = (first == 2).then(|| iban(text, token.start)).flatten() {
        return Some(Span::new("bank", token.start..end));
    }
    // Each end at which the number could stop, longest first: a card may be followed by its expiry date.
    let mut ends = [token.end; 6];
    let mut groups = 1;
    while groups < ends.len() && text[ends[groups - 1]..].starts_with(' ') {
        let start = ends[groups - 1] + 1;
        let end = run_end(text, start, |byte| byte.is_ascii_digit());
        if !(2..=8).contains(&(end - start)) {
            break;
        }
        (ends[groups], groups) = (end, groups + 1);
    }
    if ends[groups - 1] - token.start < 6 {
        return security_code(text, token);
    }
    let before = label(text, token.start);
    let ordinary = is_ordinary(&before);
    let by_shape = ends[..groups]
        .iter()
        .rev()
        .filter(|_| !ordinary)
        .find_map(|&end| Some(Span::new(shape(&text[token.start..end], &before)?, token.start..end)));
    by_shape.or_else(|| {
        let range = token.start..ends[groups - 1];
        let digits = text[range.clone()].bytes().filter(u8::is_ascii_digit).count();
        let gift = phrases!("gift|library|loyalty|sim|graphics|会员").within(&before);
        let kinds = [("id", &IDENTITY, 6), ("bank", &BANK, 6), ("card", &CARD, 12)];
        let (kind, ..) = kinds
            .into_iter()
            .find(|(_, labels, fewest)| digits >= *fewest && !gift && labelled(&before, labels))?;
        Some(Span::new(kind, range))
    })
}

fn security_code(text: &str, token: Range<usize>) -> Option<Span> {
    let near = &text.as_bytes()[token.start.saturating_sub(14)..token.start];
    let named = matches!(token.len(), 3 | 4) && near.windows(2).any(|pair| pair.eq_ignore_ascii_case(b"cv"));
    (named && labelled(&label(text, token.start), phrases!("cvv|cvc|cvv2|cvv code")))
        .then_some(Span::new("card", token))
}

/// The kind of `number` by its shape and checksum.
fn shape(number: &str, before: &str) -> Option<&'static str> {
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
    if social_security || national_insurance || is_chinese_id(number) {
        return Some("id");
    }
    let grouped = number.split([' ', '-']).next()?.len() == 4
        && number.split([' ', '-']).rev().skip(1).all(|group| matches!(group.len(), 4 | 6));
    let digits: Vec<u8> =
        number.bytes().filter(|byte| !b" -".contains(byte)).map(|byte| byte.wrapping_sub(b'0')).collect();
    if !(12..=19).contains(&digits.len())
        || digits.iter().any(|&digit| digit > 9)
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
    (issued || CARD.within(before)).then_some("card")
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
