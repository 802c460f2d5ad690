//! Which messages have left the app's history, and why.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Entry, Log};
use crate::base::json::is_default;
use crate::base::{Id, Stamp};

/// Two devices can each reword a message into the other's form, so a chain of forms is followed only this far.
const MAX_FORMS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Absence {
    /// It is on another branch. It is still recalled, and what it taught holds.
    Kept,
    /// It was edited or regenerated, and no longer counts.
    Withdrawn,
    /// This message has taken its place with the same words. What it taught holds for as long as that one does.
    Reworded(Id),
}

/// Messages leave the app's history, or return to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    pub messages: Vec<Id>,
    pub shown: bool,
    /// Version 1 gave no reason, and withdrew them all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub why: Option<Absence>,
    /// The entry of version 1 that this corrects. It takes effect as of that stamp, so whatever happened to the
    /// messages later still wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub corrects: Option<Stamp>,
}

impl Shown {
    pub fn new(messages: Vec<Id>, why: Option<Absence>) -> Shown {
        Shown { messages, shown: why.is_none(), why, corrects: None }
    }
}

/// An entry by which version 1 hid messages.
#[derive(Clone)]
pub struct Hiding {
    pub stamp: Stamp,
    pub trace: Id,
    pub thread: Id,
    pub messages: Vec<Id>,
}

#[derive(Default)]
pub struct Presence {
    /// For each message, the stamps at which its latest change took effect and was written.
    changes: FxHashMap<Id, ([Stamp; 2], Option<Absence>)>,
    hidings: Vec<Hiding>,
}

impl Presence {
    pub(super) fn apply(&mut self, &Entry { stamp, trace, thread, .. }: &Entry, op: &Shown) {
        let order = [op.corrects.unwrap_or(stamp), stamp];
        let absence = (!op.shown).then(|| op.why.unwrap_or(Absence::Withdrawn));
        for &message in &op.messages {
            let known = self.changes.entry(message).or_default();
            if order > known.0 {
                *known = (order, absence);
            }
        }
        if let Some(thread) = thread.filter(|_| !op.shown && op.why.is_none()) {
            self.hidings.push(Hiding { stamp, trace, thread, messages: op.messages.clone() });
        }
    }

    /// `None` while it is in the history.
    pub fn absence(&self, message: Id) -> Option<Absence> {
        self.changes.get(&message).and_then(|(_, absence)| *absence)
    }

    /// Whether the entry with this stamp is still the last word on a message.
    pub fn is_decided_by(&self, message: Id, stamp: Stamp) -> bool {
        self.changes.get(&message).is_some_and(|(order, _)| order[1] == stamp)
    }

    /// The message that now stands for this one, which is mostly itself.
    pub fn latest_form(&self, message: Id) -> Id {
        let next = |&id: &Id| match self.absence(id) {
            Some(Absence::Reworded(form)) => Some(form),
            _ => None,
        };
        std::iter::successors(Some(message), next).take(MAX_FORMS).last().unwrap_or(message)
    }
}

impl Log {
    /// Every entry by which version 1 hid messages, unless there are none but those given last time.
    pub fn take_unreviewed(&mut self) -> Vec<Hiding> {
        let hidings = &self.catalog.standing.presence.hidings;
        if std::mem::replace(&mut self.head.reviewed, hidings.len()) == hidings.len() {
            return vec![];
        }
        self.head_changed = true;
        hidings.clone()
    }
}
