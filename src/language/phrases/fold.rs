//! The form in which phrases are matched.

use crate::language::text::simplify;

/// `text` in ASCII lower case and Simplified characters. Every character keeps its byte offset.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    folded.extend(text.chars().map(|c| match c {
        // These two change only in some words, among them 回覆 and 帳號.
        '覆' => '复',
        '帳' => '账',
        _ if super::is_han(c) => simplify(c),
        _ => c.to_ascii_lowercase(),
    }));
    folded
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
