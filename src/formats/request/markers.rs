//! The markers around Kedge's own blocks, and the escaping of text that imitates them.
//!
//! A block is `[Kedge KIND TAG]`, a body and `[/Kedge]`. The tag is a keyed hash of the body, so Kedge can
//! tell a block that an app sent back from one that somebody typed, even after the block was forgotten.

use std::borrow::Cow;

use memchr::memmem;
use zeroize::Zeroizing;

const OPEN: &str = "[Kedge ";
const CLOSE: &str = "[/Kedge]";

#[derive(Clone, Copy)]
pub enum BlockKind {
    /// Opens a window after a cut.
    Earlier,
    Memory,
    Rules,
    Profile,
}

const KINDS: [&str; 4] = ["earlier", "memory", "rules", "profile"];

type Key = Zeroizing<[u8; 32]>;

/// The key for new tags, and those that the vault had before it joined another.
pub struct Markers(Key, Vec<Key>);

/// White space is left out because the editors of chat sites rewrite it.
fn tag(key: &Key, body: &str) -> String {
    let dense: String = body.split_whitespace().collect();
    hex::encode(&blake3::keyed_hash(key, dense.as_bytes()).as_bytes()[..4])
}

impl Markers {
    pub fn new(key: Key) -> Markers {
        Markers(key, vec![])
    }

    pub fn accepting(self, former: Vec<Key>) -> Markers {
        Markers(self.0, former)
    }

    fn made(&self, body: &str, given: &str) -> bool {
        [&self.0].into_iter().chain(&self.1).any(|key| tag(key, body) == given)
    }

    /// The block for `body`, which starts on its second line and keeps its length.
    pub fn wrap(&self, kind: BlockKind, body: &str) -> String {
        let body = escape(body);
        format!("{OPEN}{} {}]\n{body}\n{CLOSE}", KINDS[kind as usize], tag(&self.0, &body))
    }

    /// `text` without the blocks that this vault made, if it has any.
    pub fn remove(&self, text: &str) -> Option<String> {
        let (mut kept, mut copied, mut searched) = (String::new(), 0, 0);
        for close in memmem::find_iter(text.as_bytes(), CLOSE) {
            let open = text[searched..close].rfind(OPEN).map(|at| searched + at);
            searched = close + CLOSE.len();
            let Some(open) = open else { continue };
            let Some((header, body)) = text[open + OPEN.len()..close].split_once(']') else { continue };
            if header.split_once(' ').is_some_and(|(_, tag)| self.made(body, tag)) {
                kept.push_str(text[copied..open].trim_end_matches(['\n', '\r']));
                copied = searched;
                if kept.is_empty() {
                    copied = text.len() - text[copied..].trim_start_matches(['\n', '\r']).len();
                    searched = copied;
                }
            }
        }
        (copied > 0).then(|| kept + &text[copied..])
    }
}

fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let text = text.trim_start();
    text.get(..word.len()).filter(|start| start.eq_ignore_ascii_case(word)).map(|_| &text[word.len()..])
}

fn imitates(rest: &str) -> bool {
    match after(rest, "/") {
        Some(rest) => after(rest, "kedge").is_some(),
        None => after(rest, "kedge").is_some_and(|rest| KINDS.iter().any(|kind| after(rest, kind).is_some())),
    }
}

/// Turns the bracket of each imitated marker into a parenthesis. Offsets do not move.
pub fn escape(text: &str) -> Cow<'_, str> {
    let mut escaped = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'[', text.as_bytes()).filter(|at| imitates(&text[at + 1..])) {
        escaped.to_mut().replace_range(at..=at, "(");
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_vaults_own_blocks_are_removed() {
        let (ours, theirs) = (Markers::new([1; 32].into()), Markers::new([2; 32].into()));
        let block = ours.wrap(BlockKind::Rules, "- Be brief. [/Kedge]");
        let text = format!("{block}\n\nHello\n\n{}", block.replace('\n', "\n\n"));
        assert_eq!(ours.remove(&text).as_deref(), Some("Hello"));
        assert_eq!(theirs.remove(&text), None);
        assert_eq!(ours.remove(&block.replace("brief", "rude")), None);
    }

    #[test]
    fn imitations_are_escaped_and_other_brackets_are_not() {
        assert_eq!(
            escape("[Q3] [Kedge](x) [ / KEDGE] [kedge rules 00]"),
            "[Q3] [Kedge](x) ( / KEDGE] (kedge rules 00]"
        );
    }
}
