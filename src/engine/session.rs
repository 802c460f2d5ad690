//! What stays in memory from one request of a thread to the next, so that only what is new is read and counted.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::output::Piece;
use super::plan::Marks;
use crate::base::Id;
use crate::formats::request::{Counter, Envelope, Message, Reader, Slot};
use crate::language::rules;
use crate::storage::log::{Cut, Turn};
use crate::window::{Edits, Resent};

/// The system prompt and tools, read and counted once for as long as they stay the same.
#[derive(Default)]
pub struct Frame {
    envelope: Rc<Envelope>,
    pub lead: Vec<Rc<Message>>,
    counter: Id,
    pub tokens: u32,
    pub system: String,
    pub role: Option<String>,
    pub constraints: Vec<String>,
}

#[derive(Default)]
pub struct Session {
    pub reader: Reader,
    /// The call that `reader` last read for, and the one that `pieces` answered.
    pub read_for: Option<u32>,
    pub answered: Option<u32>,
    pub pieces: Vec<Piece>,
    pub frame: Frame,
    pub edits: Edits,
    /// Stored messages with their attachments, for `history: "stored"`, by the body that the vault holds.
    pub hydrated: FxHashMap<Id, (Rc<Message>, Rc<Message>)>,
    /// What an open tool round was sent with. It must be sent again even if the vault has since erased or lost it.
    pub held_turns: Vec<Rc<Turn>>,
    pub held_cut: Option<Rc<Cut>>,
    pub resent: Vec<Resent>,
    pub marks: Marks,
    /// The message that the latest stored request ended on.
    pub latest: Option<Id>,
}

impl Frame {
    pub fn update(&mut self, envelope: &Rc<Envelope>, lead: &[Slot], counter: &Counter) {
        let same_lead = self.lead.len() == lead.len()
            && self.lead.iter().zip(lead).all(|(old, new)| Rc::ptr_eq(old, &new.message));
        if same_lead && Rc::ptr_eq(&self.envelope, envelope) && self.counter == counter.key {
            return;
        }
        self.lead = lead.iter().map(|slot| slot.message.clone()).collect();
        self.tokens = counter.envelope(envelope)
            + self.lead.iter().map(|message| counter.message(message)).sum::<u32>();
        (self.envelope, self.counter) = (envelope.clone(), counter.key);
        let texts = [&envelope.system].into_iter().chain(self.lead.iter().map(|message| &message.text));
        let system = texts.filter(|text| !text.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n");
        if system != self.system {
            (self.role, self.constraints, self.system) =
                (rules::role(&system), rules::constraints(&system), system);
        }
    }
}
