//! Attachments that a turn sends again. The turn names their message, and their bytes stay where they are stored.

use std::rc::Rc;

use serde_json::Value;

use crate::base::Id;
use crate::formats::request::Format;
use crate::storage::log::{Turn, Why};

#[derive(Clone)]
pub struct Resent {
    pub message: Id,
    pub format: Format,
    pub blocks: Rc<Vec<Value>>,
}

impl Turn {
    /// The message whose attachments it sends again.
    pub fn resends(&self) -> Option<Id> {
        self.given.iter().find(|given| given.why == Why::Attached).map(|given| given.id)
    }
}
