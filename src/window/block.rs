//! Builds one of Kedge's blocks line by line, keeping track of what each line came from.

use std::rc::Rc;

use crate::base::Id;
use crate::formats::request::{BlockKind, Markers};
use crate::storage::log::{Given, Why};

#[derive(Default)]
pub struct Block {
    body: String,
    pub given: Vec<Given>,
}

impl Block {
    pub fn line(&mut self, text: &str) {
        self.body.extend([if self.body.is_empty() { "" } else { "\n" }, text]);
    }

    /// Adds `text` between two pieces of Kedge's own wording.
    pub fn give(&mut self, why: Why, id: Id, [before, text, after]: [&str; 3]) {
        self.line(before);
        self.given.push(Given { why, id, span: self.body.len()..self.body.len() + text.len() });
        self.body.extend([text, after]);
    }

    pub fn finish(&self, kind: BlockKind, markers: &Markers) -> Option<Rc<str>> {
        (!self.body.is_empty()).then(|| markers.wrap(kind, &self.body).into())
    }
}
