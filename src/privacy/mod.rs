//! Finds and masks personal data, in two stages: values with a shape or a checksum, then names and places.
//!
//! The default level runs on every message that is indexed. It must be fast on clean text, and it leaves
//! alone what only looks random (hashes, order numbers), because masked text cannot be recalled.

mod contacts;
mod han;
mod keys;
mod lexicon;
mod numbers;
mod people;
mod secrets;
mod streets;

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::base::{Code, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    /// Keys, passwords, and card, bank and national ID numbers.
    #[default]
    Secrets,
    /// Also names, phone numbers, and e-mail, web, network and postal addresses.
    Strict,
}

/// A stretch of text to mask, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Span {
    pub kind: &'static str,
    pub start: usize,
    pub end: usize,
}

impl Span {
    fn new(kind: &'static str, range: Range<usize>) -> Span {
        Span { kind, start: range.start, end: range.end }
    }
}

#[derive(Default)]
pub struct Redactor {
    level: Level,
    patterns: Vec<Regex>,
    lexicon: Option<lexicon::Lexicon>,
}

impl Redactor {
    /// `patterns` are the app's own regular expressions. They apply at every level.
    pub fn new(level: Level, patterns: &[String]) -> Result<Redactor> {
        let compile = |(index, pattern): (usize, &String)| {
            Regex::new(pattern).map_err(|error| {
                Code::InvalidArgument
                    .because(format!("redaction pattern {} cannot be used: {error}", index + 1))
            })
        };
        Ok(Redactor {
            level,
            patterns: patterns.iter().enumerate().map(compile).collect::<Result<_>>()?,
            lexicon: None,
        })
    }

    /// Whether `load_names` has yet to be called. Until then no name or postal address is found.
    pub fn needs_names(&self) -> bool {
        self.level == Level::Strict && self.lexicon.is_none()
    }

    /// Takes the bytes of `assets/names.bin`.
    pub fn load_names(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.lexicon = Some(lexicon::Lexicon::parse(&bytes)?);
        Ok(())
    }

    /// `text` with each span replaced by its kind in brackets, such as `[card]`.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        masked(text, &self.spans(text))
    }

    /// What to mask, in order and without overlaps.
    pub fn spans(&self, text: &str) -> Vec<Span> {
        let mut spans = if self.level == Level::Off { Vec::new() } else { secrets::find(text) };
        for pattern in &self.patterns {
            let found = pattern.find_iter(text).filter(|found| !found.is_empty());
            spans = merge(spans, found.map(|found| Span::new("custom", found.range())).collect());
        }
        if self.level == Level::Strict {
            spans = merge(spans, contacts::find(text));
        }
        if let Some(lexicon) = self.lexicon.as_ref().filter(|_| self.level == Level::Strict) {
            let words = people::words(text, lexicon);
            spans = merge(merge(spans, streets::find(text, &words)), people::find(text, &words));
            if !text.is_ascii() {
                let folded = crate::phrases::fold(text);
                spans = merge(merge(spans, streets::find_chinese(&folded)), han::find(&folded, lexicon));
            }
        }
        spans
    }
}

/// `text` with `spans`, which [`Redactor::spans`] found in it, replaced.
pub fn masked<'a>(text: &'a str, spans: &[Span]) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut from) = (String::with_capacity(text.len()), 0);
    for span in spans {
        masked.extend([&text[from..span.start], "[", span.kind, "]"]);
        from = span.end;
    }
    Cow::Owned(masked + &text[from..])
}

/// Joins two ordered lists. Spans that overlap become one, of the kind that starts first.
fn merge(first: Vec<Span>, second: Vec<Span>) -> Vec<Span> {
    let mut merged: Vec<Span> = Vec::with_capacity(first.len() + second.len());
    let (mut first, mut second) = (first.into_iter().peekable(), second.into_iter().peekable());
    while let Some(span) = first
        .next_if(|one| second.peek().is_none_or(|other| one.start <= other.start))
        .or_else(|| second.next())
    {
        match merged.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    merged
}

/// The end of the run of bytes from `start` that `belongs` accepts.
fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// The start of the run of bytes up to `end` that `belongs` accepts.
fn run_start(text: &str, end: usize, belongs: impl Fn(u8) -> bool) -> usize {
    end - text.as_bytes()[..end].iter().rev().take_while(|&&byte| belongs(byte)).count()
}

/// The few words before `at`, folded, where a label would be.
fn label(text: &str, at: usize) -> String {
    crate::phrases::fold(crate::phrases::tail(&text[..at], 48))
}
