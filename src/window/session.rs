//! What stays in memory from one request of a thread to the next, so that only what is new is read and counted.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::output::OutItem;
use super::path::Step;
use super::plan::Plan;
use super::render::{Edits, History};
use super::resent::Resent;
use crate::base::{Id, Role};
use crate::formats::request::{Counter, Envelope, Format, Message, RequestMessage, RequestReader};
use crate::language::rules;
use crate::storage::log::{Cut, Turn};

/// How many threads have a session.
const SESSIONS_KEPT: usize = 8;

/// The system prompt and tools, read and counted once for as long as they stay the same.
#[derive(Default)]
pub struct Frame {
    envelope: Rc<Envelope>,
    /// The system messages at the head of the list.
    lead: Vec<Rc<Message>>,
    counter: Id,
    pub tokens: u32,
    pub system: String,
    pub role: Option<String>,
    pub constraints: Vec<String>,
    /// Whether the system prompt sets up role-play or work on text, once the reader has judged that.
    pub pretence: Option<bool>,
}

/// For each stored message with attachments, the body that the vault holds and the same with them put back.
pub type Hydrated = FxHashMap<Id, (Rc<Message>, Rc<Message>)>;

#[derive(Default)]
pub struct Session {
    pub reader: RequestReader,
    /// The number of the request that `reader` last read, and of the one that `output` was prepared from.
    pub read_for: Option<u32>,
    pub answered: Option<u32>,
    pub output: Vec<OutItem>,
    pub frame: Frame,
    pub hydrated: Hydrated,
    /// What an open tool round was sent with. It must be sent again even if the vault has since erased or lost it.
    pub held_turns: FxHashMap<Id, Rc<Turn>>,
    pub held_cut: Option<Rc<Cut>>,
    edits: Rc<Edits>,
    resent: Vec<Resent>,
    /// The message that the latest stored request ended on.
    latest: Option<Id>,
}

impl Session {
    /// Reads the system prompt and tools of the request that `reader` holds, unless they are unchanged.
    pub fn read_frame(&mut self, counter: &Counter) {
        let (frame, envelope) = (&mut self.frame, &self.reader.envelope);
        let lead = self
            .reader
            .messages
            .iter()
            .map(|given| &given.message)
            .take_while(|message| message.role == Role::System);
        let same_lead = frame.lead.iter().map(Rc::as_ptr).eq(lead.clone().map(Rc::as_ptr));
        if same_lead && Rc::ptr_eq(&frame.envelope, envelope) && frame.counter == counter.key {
            return;
        }
        frame.lead = lead.cloned().collect();
        frame.tokens = counter.envelope(envelope)
            + frame.lead.iter().map(|message| counter.message(message)).sum::<u32>();
        (frame.envelope, frame.counter) = (envelope.clone(), counter.key);
        let texts = [&envelope.system].into_iter().chain(frame.lead.iter().map(|message| &message.text));
        let system = texts.filter(|text| !text.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n");
        if system != frame.system {
            frame.pretence = None;
            (frame.role, frame.constraints, frame.system) =
                (rules::role(&system), rules::constraints(&system), system);
        }
    }

    /// The request's messages after the system prompt.
    pub fn conversation(&self) -> &[RequestMessage] {
        &self.reader.messages[self.frame.lead.len()..]
    }

    pub fn history<'a>(
        &self,
        path: Vec<Step>,
        format: Format,
        envelope: &'a Envelope,
        counter: &'a Counter<'a>,
    ) -> History<'a> {
        History {
            path,
            format,
            envelope,
            counter,
            lead: self.frame.lead.clone(),
            fixed: self.frame.tokens,
            edits: self.edits.clone(),
            resent: self.resent.clone(),
            document: None,
            held_by_provider: vec![],
        }
    }

    /// Keeps what the next request will need of this one. A preview is not `stored`.
    pub fn remember(&mut self, mut history: History, plan: &Plan, stored: bool) {
        let resending = history.resending(plan.layout.settled);
        self.resent = std::mem::take(&mut history.resent);
        self.resent.retain(|resent| resending.contains(&resent.message));
        if stored {
            let turns = history.path[plan.layout.settled..]
                .iter()
                .filter_map(|step| Some((step.id, step.turn.clone()?)));
            (self.latest, self.held_turns, self.held_cut) =
                (Some(history.last().id), turns.collect(), plan.cut.clone());
        }
        if plan.is_new_cut {
            self.edits.keep(&history.path[plan.layout.start..]);
        }
    }
}

/// The sessions of the threads used lately, least recent first.
#[derive(Default)]
pub struct Sessions(IndexMap<Id, Session>);

impl Sessions {
    pub fn take(&mut self, thread: Id) -> Session {
        self.0.shift_remove(&thread).unwrap_or_default()
    }

    pub fn put(&mut self, thread: Id, session: Session) {
        self.0.insert(thread, session);
        self.0.drain(..self.0.len().saturating_sub(SESSIONS_KEPT));
    }

    /// The message that a thread's latest stored request ended on.
    pub fn latest(&self, thread: Id) -> Option<Id> {
        self.0.get(&thread)?.latest
    }
}
