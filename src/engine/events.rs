//! What the engine tells the app beside a call's reply.

use serde::Serialize;
use tsify::Tsify;

use crate::base::{Error, Id};
use crate::memory::facts::Fact;
use crate::memory::summary::Snapshot;

#[derive(Serialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase")]
#[tsify(rename = "CoreEvent")]
pub enum Event {
    Error(#[tsify(type = "Failure")] Error),
    Warning { code: &'static str, message: String },
    TopicShift { thread: String, message: Id },
    Cut { thread: String, trace: Id },
    Violation { thread: String, trace: Id, rule: Id, text: String, reason: String },
    Checked { thread: String, trace: Id, kept: usize, broken: usize, unchecked: usize },
    Alert(Box<Alert>),
}

#[derive(Clone, Serialize, Tsify)]
pub struct Violation {
    /// The rule's id.
    pub rule: Id,
    pub text: String,
    pub reason: String,
}

/// Adherence has been under 95% for three turns running.
#[derive(Serialize, Tsify)]
pub struct Alert {
    pub thread: String,
    /// Over those three turns.
    pub adherence: f64,
    pub violations: Vec<Violation>,
    /// The rules that the last request restated.
    pub anchors: Vec<String>,
    pub snapshot: Snapshot,
    pub facts: Vec<Fact>,
}
