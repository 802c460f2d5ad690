//! Which script a character belongs to, and the folded form in which text is compared.

use std::sync::LazyLock;

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

/// Whether `c` belongs to a script whose words cannot be told apart by spaces. Korean counts, since it
/// attaches particles to its words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c as u32,
        0x0E01..=0x0E3A | 0x0E40..=0x0EFF // Thai, Lao
        | 0x1000..=0x1049 | 0x1050..=0x109F | 0x1780..=0x17D3 // Myanmar, Khmer
        | 0x1100..=0x11FF | 0x3131..=0x318E | 0xAC00..=0xD7A3 // Hangul
        | 0x3041..=0x309F | 0x30A1..=0x30FA | 0x30FC..=0x30FF | 0xFF66..=0xFF9F // kana
        | 0x2E80..=0x2FDF | 0x3005 | 0x3007 | 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF
        | 0x20000..=0x323AF)
}

/// A letter or digit of a script that puts spaces between its words.
pub fn is_spaced(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{2E80}'..='\u{9FFF}')
}

/// Traditional code points in order, then their Simplified forms, all as little-endian `u16`.
/// `scripts/train/recall/simplified.py` makes it from OpenCC's character table (Apache-2.0).
const SIMPLIFIED: &[u8] = include_bytes!("simplified.bin");

const FIRST_HAN: usize = 0x3400;

/// The Simplified form of each code point from `FIRST_HAN` on, or 0.
static FORMS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let (from, to) = SIMPLIFIED.as_chunks::<2>().0.split_at(SIMPLIFIED.len() / 4);
    let mut forms = vec![0; 0xA000 - FIRST_HAN];
    for (from, to) in from.iter().zip(to) {
        if let Some(form) = forms.get_mut(usize::from(u16::from_le_bytes(*from)).wrapping_sub(FIRST_HAN)) {
            *form = u16::from_le_bytes(*to);
        }
    }
    forms
});

/// The Simplified form of a Traditional character, and any other character as it is.
pub(super) fn simplify(c: char) -> char {
    let form = (c as usize).checked_sub(FIRST_HAN).and_then(|index| FORMS.get(index));
    form.filter(|form| **form != 0).and_then(|form| char::from_u32((*form).into())).unwrap_or(c)
}

/// `c` in ASCII lower case or as a Simplified character, in the same number of bytes.
pub(super) fn fold_char(c: char) -> char {
    match c {
        // These change only in some words, among them 回覆 and 帳號, so search terms leave them alone.
        '覆' => '复',
        '帳' => '账',
        _ => simplify(c).to_ascii_lowercase(),
    }
}

/// `text` in ASCII lower case and Simplified characters. Every character keeps its byte offset.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(fold_char).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_offsets() {
        assert!(('\0'..='\u{FFFF}').all(|c| fold(&c.to_string()).len() == c.len_utf8()));
        assert_eq!(fold("上個週末 İ OK 回覆"), "上个周末 İ ok 回复");
    }
}
