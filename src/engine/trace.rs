//! The account of a request that the app is given: what was sent, added and left out, and why.

use serde::Serialize;

use super::history::counterpart;
use crate::base::Id;
use crate::language::references::{Kind, Resolved};
use crate::storage::log::{Catalog, LeftOut, Turn};
use crate::storage::thread::Thread;

#[derive(Serialize)]
pub struct Addition<'a> {
    kind: &'static str,
    id: Id,
    text: &'a str,
    why: &'static str,
}

pub fn additions(turn: &Turn) -> Vec<Addition<'_>> {
    let describe = |given: &'_ crate::storage::log::Given| {
        let (kind, why) = given.why.describe();
        Addition { kind, id: given.id, text: turn.text_of(given), why }
    };
    turn.given.iter().map(describe).collect()
}

#[derive(Serialize)]
pub struct Reference {
    phrase: String,
    kind: Kind,
    message: Option<Id>,
    excerpt: Option<String>,
    /// The earlier thread that it was taken to mean.
    pub thread: Option<String>,
}

impl From<&Resolved> for Reference {
    fn from(found: &Resolved) -> Reference {
        Reference {
            phrase: found.phrase.clone(),
            kind: found.kind,
            message: found.message,
            excerpt: found.excerpt.clone(),
            thread: None,
        }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace<'a> {
    pub id: Id,
    /// Whether `record` can take an answer to this request.
    pub recorded: bool,
    pub tokens: u32,
    pub exact: bool,
    pub document_tokens: u32,
    pub budget: u32,
    pub limit: Option<u32>,
    pub cut: bool,
    pub over_budget: bool,
    pub topic_shift: bool,
    /// How many messages of the history went out, and how many did not.
    pub kept: usize,
    pub dropped: usize,
    pub opening: Option<&'a str>,
    pub added: Vec<Addition<'a>>,
    pub left_out: Vec<LeftOut>,
    pub references: Vec<Reference>,
    /// The request asks Anthropic to drop thinking whose prefix has changed, which needs a beta header.
    pub drops_blocks: bool,
}

/// What is kept of a trace.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnView<'a> {
    trace: Id,
    cut: bool,
    topic_shift: bool,
    rolled_back: bool,
    added: Vec<Addition<'a>>,
    left_out: &'a [LeftOut],
}

impl<'a> TurnView<'a> {
    pub fn of(thread: &'a Thread, message: Id, catalog: &Catalog) -> Option<TurnView<'a>> {
        let (turn, trace) = (thread.turns.get(message)?, counterpart(message));
        Some(TurnView {
            trace,
            cut: thread.cuts.get(message).is_some(),
            topic_shift: turn.shift,
            rolled_back: !catalog.standing.stands(trace),
            added: additions(turn),
            left_out: &turn.left_out,
        })
    }
}
