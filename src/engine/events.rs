//! What the engine tells the app. Events are returned with a reply; the core calls no listener.

use serde::Serialize;

use crate::base::{Error, Id};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    Error(Error),
    Warning { code: &'static str, message: String },
    TopicShift { thread: String, message: Id },
    Cut { thread: String, trace: Id },
    Violation { thread: String, trace: Id, rule: Id, text: String, reason: String },
    Checked { thread: String, trace: Id, kept: usize, broken: usize, unchecked: usize },
    Alert(Box<super::health::Alert>),
}
