//! Builds one of Kedge's blocks line by line, keeping track of what each line came from.

use std::rc::Rc;

use crate::base::{Id, Millis};
use crate::formats::request::{BlockKind, Markers};
use crate::storage::log::{Given, Why};

/// A line that a block may hold.
pub struct Candidate {
    pub why: Why,
    pub id: Id,
    /// Kedge's wording before the text, the text, and its wording after.
    pub words: [String; 3],
    /// Lines that follow each other with the same thread and heading share one line, after that heading.
    pub heading: Option<(Id, String)>,
    /// Every id whose forgetting must erase the line.
    pub sources: Vec<Id>,
    /// The line is not needed if the model can see one of these. A withdrawal is needed if it can.
    pub shown_by: Vec<Id>,
    /// Lines with a time are read in its order, after the others.
    pub time: Option<(Millis, usize, usize)>,
    /// What the attachments that the line announces cost.
    pub attachment_tokens: u32,
}

impl Candidate {
    pub fn new(why: Why, id: Id, words: [&str; 3]) -> Candidate {
        let (words, sources, shown_by) = (words.map(str::to_owned), vec![id], vec![id]);
        Candidate { why, id, words, heading: None, sources, shown_by, time: None, attachment_tokens: 0 }
    }

    pub fn derived_from(mut self, sources: impl IntoIterator<Item = Id>) -> Candidate {
        self.sources.extend(sources);
        self
    }

    pub fn text(&self) -> &str {
        &self.words[1]
    }
}

#[derive(Default)]
pub struct Block {
    body: String,
    /// The heading of the last line, if it has one.
    heading: Option<(Id, String)>,
    pub given: Vec<Given>,
}

impl Block {
    pub fn line(&mut self, text: &str) {
        self.heading = None;
        self.body.extend([if self.body.is_empty() { "" } else { "\n" }, text]);
    }

    /// Adds `text` between two pieces of Kedge's own wording.
    pub fn give(&mut self, why: Why, id: Id, [before, text, after]: [&str; 3]) {
        self.line("");
        self.append(why, id, [before, text, after]);
    }

    pub fn add(&mut self, line: &Candidate) {
        if line.heading.is_none() || line.heading != self.heading {
            self.line(line.heading.as_ref().map_or("", |(_, heading)| heading));
            self.heading.clone_from(&line.heading);
        }
        self.append(line.why, line.id, line.words.each_ref().map(String::as_str));
    }

    fn append(&mut self, why: Why, id: Id, [before, text, after]: [&str; 3]) {
        self.body.push_str(before);
        self.given.push(Given { why, id, span: self.body.len()..self.body.len() + text.len() });
        self.body.extend([text, after]);
    }

    pub fn finish(&self, kind: BlockKind, markers: &Markers) -> Option<Rc<str>> {
        (!self.body.is_empty()).then(|| markers.wrap(kind, &self.body).into())
    }
}
