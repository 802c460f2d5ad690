//! A thread: every message that it ever held, as a tree, with what was sent for each.
//!
//! Edits and regenerations add branches and never remove anything. Which messages are in the app's history
//! now is kept apart, in the catalog, so the branches of two devices can both stay in view.

mod align;
pub mod cues;
mod fate;
mod identity;
mod matching;
mod review;
#[cfg(test)]
mod tests;
mod tree;
mod whole;

use std::rc::Rc;

pub use align::{Alignment, Incoming, Manner, Placement};
use rustc_hash::{FxHashMap, FxHashSet};
pub use tree::{Evidence, Sight};

use crate::base::{Id, Said, Sort, Stamp};
use crate::memory::summary::Reading;
use crate::storage::log::{Answered, Cut, Entry, Op, Sent, StoredMessage, Turn};

/// How many of the oldest and of the newest messages with the same content are looked at.
const TRIES: usize = 16;

pub struct Node {
    pub stored: StoredMessage,
    pub stamp: Stamp,
    pub trace: Id,
}

impl Node {
    /// `None` once it is forgotten.
    pub fn said(&self) -> Option<Said<'_>> {
        self.stored.body.as_ref().map(|body| body.said(self.stored.id, self.stored.at))
    }
}

/// Values by id, of which the one with the latest stamp wins.
pub struct Latest<T>(FxHashMap<Id, (Stamp, T)>);

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Latest(FxHashMap::default())
    }
}

impl<T> Latest<T> {
    fn offer(&mut self, id: Id, stamp: Stamp, value: T) {
        if self.0.get(&id).is_none_or(|(known, _)| stamp > *known) {
            self.0.insert(id, (stamp, value));
        }
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.0.get(&id).map(|(_, value)| value)
    }

    pub fn newest(&self) -> Option<&T> {
        self.0.values().max_by_key(|(stamp, _)| *stamp).map(|(_, value)| value)
    }
}

#[derive(Default)]
pub struct Thread {
    /// In reading order: depth first, with a message's other forms, then what was inserted, then older branches first.
    nodes: Vec<Node>,
    unordered: bool,
    by_id: FxHashMap<Id, usize>,
    by_digest: FxHashMap<Id, Vec<usize>>,
    /// Answers by the ids of their Responses items, which later requests may name in place of the content.
    by_item: FxHashMap<String, Id>,
    /// By user message.
    pub turns: Latest<Rc<Turn>>,
    /// By the message that the request ended on.
    pub cuts: Latest<Rc<Cut>>,
    pub sent: Latest<Rc<Sent>>,
    /// By assistant message.
    pub answers: Latest<Rc<Answered>>,
    /// The prefix to which each signature is bound.
    pub bindings: Latest<Id>,
    /// The model's notes, oldest first.
    pub readings: Vec<(Stamp, Rc<Reading>)>,
    applied: FxHashSet<Stamp>,
}

impl Thread {
    /// Whether applying `entry` would change nothing.
    pub fn has(&self, entry: &Entry) -> bool {
        match &entry.op {
            Op::Message(stored) => self.node(stored.id).is_some_and(|node| node.stamp <= entry.stamp),
            _ => self.applied.contains(&entry.stamp),
        }
    }

    /// Applies an entry of this thread. Call `settle` before reading the messages again.
    pub fn apply(&mut self, entry: &Entry) {
        if entry.op.is_global() || self.has(entry) {
            return;
        }
        let stamp = entry.stamp;
        match &entry.op {
            Op::Message(stored) => {
                return self.insert(Node { stored: stored.clone(), stamp, trace: entry.trace });
            }
            Op::Turn(turn) => self.turns.offer(turn.message, stamp, turn.clone()),
            Op::Cut(cut) => self.cuts.offer(cut.at, stamp, cut.clone()),
            Op::Sent(sent) => self.sent.offer(sent.last, stamp, sent.clone()),
            Op::Reading(reading) => {
                self.readings
                    .insert(self.readings.partition_point(|known| known.0 < stamp), (stamp, reading.clone()));
            }
            Op::Answer(answer) => {
                answer
                    .binding
                    .into_iter()
                    .for_each(|(signature, prefix)| self.bindings.offer(signature, stamp, prefix));
                self.answers.offer(answer.message, stamp, answer.clone());
            }
            _ => {}
        }
        self.applied.insert(stamp);
    }

    fn insert(&mut self, node: Node) {
        let items = node.stored.body.iter().flat_map(|body| &body.items);
        for item in items.filter_map(|item| item["id"].as_str()) {
            self.by_item.insert(item.to_owned(), node.stored.id);
        }
        if let Some(&at) = self.by_id.get(&node.stored.id) {
            (self.nodes[at], self.unordered) = (node, true);
            return;
        }
        let last = self.nodes.last();
        self.unordered |= node.stored.parent != last.map(|last| last.stored.id)
            || last.is_some_and(|last| last.stamp > node.stamp);
        self.by_id.insert(node.stored.id, self.nodes.len());
        self.by_digest.entry(node.stored.digest).or_default().push(self.nodes.len());
        self.nodes.push(node);
    }

    /// Puts the messages in reading order. One whose parent is missing is read as a first message.
    pub fn settle(&mut self) {
        if !std::mem::take(&mut self.unordered) {
            return;
        }
        let roots = self.nodes.len();
        let mut children = vec![vec![]; roots + 1];
        let mut by_age: Vec<usize> = (0..roots).collect();
        by_age.order_by_key(|&at| {
            let Node { stored, stamp, .. } = &self.nodes[at];
            (!stored.replaces, !stored.inserted, *stamp)
        });
        for at in by_age.into_iter().rev() {
            let parent = self.nodes[at].stored.parent.and_then(|parent| self.by_id.get(&parent));
            children[parent.copied().unwrap_or(roots)].push(at);
        }
        let mut unplaced: Vec<Option<Node>> = self.nodes.drain(..).map(Some).collect();
        let mut stack = std::mem::take(&mut children[roots]);
        self.by_id.clear();
        self.by_digest.clear();
        while let Some(at) = stack.pop() {
            stack.append(&mut children[at]);
            if let Some(node) = unplaced[at].take() {
                self.by_id.insert(node.stored.id, self.nodes.len());
                self.by_digest.entry(node.stored.digest).or_default().push(self.nodes.len());
                self.nodes.push(node);
            }
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node(&self, id: Id) -> Option<&Node> {
        self.by_id.get(&id).map(|&at| &self.nodes[at])
    }

    /// The places, from `floor` on, of the oldest and newest messages with this digest.
    pub fn alike(&self, digest: Id, floor: usize) -> impl Iterator<Item = usize> {
        let same = self.by_digest.get(&digest).map_or(&[][..], Vec::as_slice);
        let same = &same[same.partition_point(|&at| at < floor)..];
        same.iter().take(TRIES).chain(same.iter().skip(TRIES).rev().take(TRIES)).copied()
    }

    pub fn answer_with_item(&self, item: &str) -> Option<&Node> {
        self.node(*self.by_item.get(item)?)
    }
}
