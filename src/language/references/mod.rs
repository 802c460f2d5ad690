//! Words that point back at something: a file, a step, a block of code, a table or an earlier chat.
//!
//! They are resolved by rule before any search, since "that file" shares no word with the file.

mod attachments;
mod blocks;
mod steps;
mod threads;

#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::Serialize;

use crate::base::{Id, Role, Said};
use crate::language::text::{fold, lead, quotations, request_parts};

pub use blocks::has_table;
pub use steps::step;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Attachment,
    Step,
    Code,
    Table,
    /// Has no message: the engine picks the thread.
    EarlierThread,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    /// The words that point, as typed.
    pub phrase: String,
    pub kind: Kind,
    pub message: Option<Id>,
    /// The step, code or table itself, or the attachment's name.
    pub excerpt: Option<String>,
}

/// An excerpt is cut at this many bytes.
const EXCERPT: usize = 2400;

/// A reference found in folded text.
struct Found<'a> {
    phrase: Range<usize>,
    kind: Kind,
    target: Option<(Id, &'a str)>,
}

/// What `text` points at in `history`, the messages before it, oldest first.
pub fn resolve(text: &str, history: &[Said]) -> Vec<Resolved> {
    let mut resolved: Vec<Resolved> = Vec::new();
    for part in request_parts(text) {
        let mut folded = fold(part);
        // Quoted words are mentioned and point nowhere, unless they are a name from the code.
        for quote in quotations(part)
            .into_iter()
            .filter(|quote| part[quote.clone()].contains(' ') || !part[quote.clone()].is_ascii())
        {
            folded.replace_range(quote.clone(), &" ".repeat(quote.len()));
        }
        let mut found = steps::find(text, &folded, history);
        found.extend(attachments::find(&folded, history));
        found.extend(threads::find(&folded));
        found.extend(blocks::find(text, &folded, history, found.is_empty()));
        for Found { phrase, kind, target } in found {
            let (message, excerpt) =
                target.map(|(id, excerpt)| (id, lead(excerpt, EXCERPT).to_owned())).unzip();
            if !resolved.iter().any(|other| other.kind == kind && other.excerpt == excerpt) {
                resolved.push(Resolved { phrase: part[phrase].trim().to_owned(), kind, message, excerpt });
            }
        }
    }
    resolved
}

/// What the user and the assistant said, newest first.
fn spoken<'a, 'b>(history: &'b [Said<'a>]) -> impl Iterator<Item = &'b Said<'a>> {
    history.iter().rev().filter(|said| matches!(said.role, Role::User | Role::Assistant))
}

/// Where `rest`, an end of `text`, starts.
fn offset(text: &str, rest: &str) -> usize {
    text.len() - rest.len()
}
