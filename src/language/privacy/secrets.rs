//! The scan for secrets. One automaton looks for every cue, and the slower readers run only where it stops.
//! Each reads a bounded stretch around its cue, which keeps the scan linear.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::labels::{self, Label};
use super::{Span, commands, keys, merge, numbers, run_end, run_start, seeds};
use crate::language::lists;

#[derive(Clone, Copy)]
enum Cue {
    /// Part of a number or of a key.
    Token,
    Label(Label),
    Seed,
    /// The start of a line, or of what follows a colon.
    Break,
    Command,
    Webhook,
    Url,
    At,
}

static CUES: LazyLock<Option<(AhoCorasick, Vec<Cue>)>> = LazyLock::new(|| {
    let list = |name| lists::read(include_str!("secrets.txt"), name);
    let groups = [
        (Cue::Label(Label::Password), list("PASSWORD_LABELS")),
        (Cue::Label(Label::Short), list("SHORT_LABELS")),
        (Cue::Label(Label::Answer), list("ANSWER_LABELS")),
        (Cue::Label(Label::Login), list("LOGIN_LABELS")),
        (Cue::Label(Label::Pin), list("PIN_LABELS")),
        (Cue::Label(Label::Code), list("CODE_LABELS")),
        (Cue::Label(Label::CardCode), list("CARD_CODE_LABELS")),
        (Cue::Label(Label::Key), list("KEY_LABELS")),
        (Cue::Seed, list("SEED_LABELS")),
        (Cue::Command, list("COMMANDS")),
        (Cue::Webhook, list("WEBHOOKS")),
        (Cue::Token, list("KEY_PREFIXES") + "|0|1|2|3|4|5|6|7|8|9|eyJ|KEY---|KEY BLOCK---"),
        (Cue::Break, "\n|: ".to_owned()),
        (Cue::Url, "://".to_owned()),
        (Cue::At, "@".to_owned()),
    ];
    let (cues, patterns): (Vec<Cue>, Vec<&str>) =
        groups.iter().flat_map(|(cue, list)| list.split('|').map(|pattern| (*cue, pattern))).unzip();
    let mut builder = AhoCorasick::builder();
    builder
        .prefilter(false)
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA));
    Some((builder.build(patterns).ok()?, cues))
});

pub fn in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The secrets in `text`, in order and without overlaps.
pub fn find(text: &str) -> Vec<Span> {
    let is_wide = |at: usize| text[at..].starts_with(|c| narrow(c).is_some());
    let bytes = text.as_bytes();
    if !memchr::memchr3_iter(0xC2, 0xE2, 0xEF, bytes).chain(memchr::memchr_iter(0xE3, bytes)).any(is_wide) {
        return scan(text);
    }
    // Each change is noted with how many bytes the copy has lost by then.
    let (mut copy, mut changes) = (String::with_capacity(text.len()), Vec::new());
    for (at, c) in text.char_indices() {
        copy.push(narrow(c).unwrap_or(c));
        changes.extend(narrow(c).map(|_| (copy.len(), at + c.len_utf8() - copy.len())));
    }
    let original = |at: usize| {
        at + changes[..changes.partition_point(|change| change.0 <= at)].last().map_or(0, |change| change.1)
    };
    scan(&copy)
        .into_iter()
        .map(|span| Span::new(span.kind, original(span.start)..original(span.end)))
        .collect()
}

/// The ASCII form of a full-width letter, digit or sign, or of an unusual space or hyphen.
fn narrow(c: char) -> Option<char> {
    match c {
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '＃'..='＆' | '＊' | '－'..='／' | '＝' | '＠' | '＿' => {
            char::from_u32(c as u32 - 0xFEE0)
        }
        '\u{A0}' | '\u{2002}'..='\u{200B}' | '\u{202F}' | '\u{3000}' => Some(' '),
        '\u{2010}'..='\u{2013}' => Some('-'),
        _ => None,
    }
}

fn scan(text: &str) -> Vec<Span> {
    let Some((automaton, cues)) = &*CUES else { return super::everything(text) };
    let mut spans = Vec::from_iter(seeds::unlabelled(text, 0));
    // Where the last token, and the last long value, ended. Reading either again would take quadratic time.
    let (mut token_end, mut value_end) = (0, 0);
    for found in automaton.find_iter(text) {
        let (cue, at, before) = (cues[found.pattern()], found.range(), spans.len());
        if at.start < value_end {
            continue;
        }
        if at.start >= token_end && matches!(cue, Cue::Token) {
            let token = run_start(text, at.start, in_token)..run_end(text, at.start, in_token);
            token_end = token.end;
            spans
                .extend(keys::by_prefix(text, token.clone()).or_else(|| keys::by_shape(text, token.clone())));
            if spans.len() == before {
                spans.extend(numbers::at(text, token));
            } else if text[token].starts_with("AKIA") {
                spans.extend(keys::after_aws_id(text, token_end));
            }
        }
        match cue {
            Cue::Token => {}
            Cue::Label(label) => spans.extend(labels::values(text, at.clone(), label)),
            Cue::Seed => spans.extend(seeds::labelled(text, at.end)),
            Cue::Break => spans.extend(seeds::unlabelled(text, at.end)),
            Cue::Command => spans.extend(commands::password(text, at.clone())),
            Cue::Webhook => spans.extend(keys::in_webhook(text, at.end)),
            Cue::Url => spans.extend(keys::in_url(text, at.end)),
            Cue::At => spans.extend(keys::around_at(text, at.start)),
        }
        let covers = |span: &&Span| span.start <= at.end || span.end - span.start > 64;
        value_end = spans[before..].iter().filter(covers).fold(value_end, |end, span| end.max(span.end));
    }
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    merge(spans, Vec::new())
}
