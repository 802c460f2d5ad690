//! The scan for secrets. One automaton looks for every cue, and the slower readers run only where it stops.
//! Each reads a bounded stretch around its cue, and less where cues crowd, which keeps the scan linear.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::MatchKind;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

use super::labels::{self, Label};
use super::{Span, commands, keys, merge, numbers, run_end, run_start, seeds, tables};
use crate::base::Sort;
use crate::language::lists;
use crate::language::text::is_spaced;

/// A label or a command reads past this many others at most. What lies beyond is theirs to find.
const NEIGHBOURS: usize = 3;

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

static CUES: LazyLock<Option<(DFA, Vec<Cue>)>> = LazyLock::new(|| {
    let list = |name| lists::read(include_str!("secrets.txt"), name);
    let groups = [
        (Cue::Label(Label::Password), list("PASSWORD_LABELS") + &misspellings("password")),
        (Cue::Label(Label::Short), list("SHORT_LABELS")),
        (Cue::Label(Label::Answer), list("ANSWER_LABELS")),
        (Cue::Label(Label::Login), list("LOGIN_LABELS")),
        (Cue::Label(Label::Pin), list("PIN_LABELS")),
        (Cue::Label(Label::Code), list("CODE_LABELS")),
        (Cue::Label(Label::Lock), list("LOCK_LABELS")),
        (Cue::Label(Label::Habit), list("HABIT_LABELS")),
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
    let mut builder = DFA::builder();
    builder.prefilter(false).ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
    Some((builder.build(patterns).ok()?, cues))
});

/// `word` with one letter dropped, doubled or swapped with the next, each after a `|`.
fn misspellings(word: &str) -> String {
    let slips = |at: usize| {
        let (start, letter, next, end) =
            (&word[..at], &word[at..=at], &word[at + 1..at + 2], &word[at + 2..]);
        format!("|{start}{next}{end}|{start}{letter}{letter}{next}{end}|{start}{next}{letter}{end}")
    };
    (1..word.len() - 1).map(slips).collect()
}

pub fn in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The secrets in `text`, in order and without overlaps.
pub fn find(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let starts = memchr::memchr3_iter(0xC2, 0xE2, 0xEF, bytes).chain(memchr::memchr_iter(0xE3, bytes));
    let mut wide: Vec<(usize, char)> =
        starts.filter_map(|at| Some((at, narrow(text[at..].chars().next()?)?))).collect();
    if wide.is_empty() {
        return scan(text);
    }
    wide.order();
    // Each change is noted with how many bytes the copy has lost by then.
    let (mut copy, mut changes, mut from) = (String::with_capacity(text.len()), Vec::new(), 0);
    for (at, c) in wide {
        copy.push_str(&text[from..at]);
        copy.push(c);
        from = text.ceil_char_boundary(at + 1);
        changes.push((copy.len(), from - copy.len()));
    }
    copy.push_str(&text[from..]);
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
    let Ok(matches) = automaton.try_find_iter(text.into()) else { return super::everything(text) };
    let mut spans = Vec::from_iter(seeds::unlabelled(text, 0));
    let (mut named, mut programs) = (Vec::new(), Vec::new());
    // Where the last token, and the last long value, ended. Reading either again would take quadratic time.
    let (mut token_end, mut value_end) = (0, 0);
    for found in matches {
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
            Cue::Label(kind) => {
                named.extend(labels::label_end(text, &at, kind).map(|end| (at.start..end, kind)))
            }
            Cue::Seed => spans.extend(seeds::labelled(text, at.end)),
            Cue::Break => spans.extend(seeds::unlabelled(text, at.end)),
            Cue::Command => {
                let is_part = text[..at.start].ends_with(|c| is_spaced(c) || c == '-')
                    || text[at.end..].starts_with(is_spaced);
                programs.extend((!is_part || text[..at.end].ends_with('(')).then(|| at.clone()));
            }
            Cue::Webhook => spans.extend(keys::in_webhook(text, at.end)),
            Cue::Url => spans.extend(keys::in_url(text, at.end)),
            Cue::At => spans.extend(keys::around_at(text, at.start)),
        }
        value_end = value_end.max(read_to(&spans[before..], &at));
    }
    for (n, at) in programs.iter().enumerate() {
        let end = programs.get(n + NEIGHBOURS + 1).map_or(text.len(), |next| next.start);
        spans.extend(commands::password(text, at.clone(), end));
    }
    let (mut table_end, mut value_end) = (0, 0);
    for (n, (at, kind)) in named.iter().enumerate() {
        if at.start < value_end {
            continue;
        }
        let start = n.checked_sub(NEIGHBOURS + 1).map_or(0, |n| named[n].0.end);
        let end = named.get(n + NEIGHBOURS + 1).map_or(text.len(), |next| next.0.start);
        let found = labels::values(text, at.clone(), *kind, start..end);
        value_end = read_to(&found, at);
        spans.extend(found);
        if at.start >= table_end
            && matches!(kind, Label::Password | Label::Short | Label::Pin)
            && let Some((cells, end)) = tables::column(text, at.clone())
        {
            spans.extend(cells);
            table_end = end;
        }
    }
    spans.order_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    merge(spans, Vec::new())
}

/// The end of the values found for the cue at `at` whose own cues need not be read.
fn read_to(found: &[Span], at: &Range<usize>) -> usize {
    let covers = |span: &&Span| span.start <= at.end || span.end - span.start > 64;
    found.iter().filter(covers).fold(0, |end, span| end.max(span.end))
}
