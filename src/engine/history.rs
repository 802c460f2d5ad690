//! A thread as the engine knows it, and the storing of its messages.

use std::rc::Rc;

use serde::Deserialize;

use super::{Engine, Host, Ink, Pen};
use crate::base::{Code, Id, Millis, Result, Role, Said};
use crate::formats::request::{self, Format, Message};
use crate::storage::log::{Action, Op, Progress, Setup, Stored};
use crate::storage::thread::{Alignment, Incoming, Manner, Node, cues};

/// A thread as the app names it.
#[derive(Deserialize)]
pub struct ThreadName {
    pub id: String,
    pub scope: Option<String>,
    #[serde(default)]
    pub private: bool,
}

/// A thread as the engine knows it.
pub struct Context<'a> {
    pub name: &'a str,
    pub key: Id,
    pub scope: Option<String>,
    pub ink: Ink,
}

impl Context<'_> {
    pub fn pen(&self, host: &Host, trace: Id) -> Pen {
        Pen { now: host.now, trace, thread: Some(self.key), ink: self.ink }
    }
}

pub fn thread_key(name: &str) -> Id {
    Id::of(&[b"thread", name.as_bytes()])
}

pub fn private_key(name: &str) -> Id {
    Id::of(&[b"private thread", name.as_bytes()])
}

/// The trace of the request that ends on a message, and the other way round. A retry thus has the same
/// trace, and a trace leads to its thread on any device.
pub fn counterpart(id: Id) -> Id {
    Id(id.0.map(|byte| !byte))
}

pub struct Arrival {
    pub message: Rc<Message>,
    pub digest: Id,
    pub at: Millis,
}

impl Engine {
    /// A thread keeps the scope that it was first given.
    pub(super) fn context<'a>(&self, name: &'a ThreadName) -> Result<Context<'a>> {
        let stored = thread_key(&name.id);
        let (key, ink) =
            if name.private { (private_key(&name.id), Ink::Private) } else { (stored, Ink::Stored) };
        let scope = self.log.catalog.scope_of(stored).or(self.log.catalog.scope_of(key));
        if let Some((known, given)) = scope.zip(name.scope.as_deref()).filter(|(known, given)| known != given)
        {
            return Err(Code::InvalidArgument
                .because(format!("the thread is in the scope {known:?} and cannot be opened in {given:?}")));
        }
        Ok(Context { name: &name.id, key, scope: name.scope.as_deref().or(scope).map(str::to_owned), ink })
    }

    /// Stores the thread's name, its scope and what `change` makes of the rest, unless that is known.
    pub(super) fn set_up(&mut self, thread: &Context, pen: Pen, change: &dyn Fn(&mut Setup)) {
        let known = self.log.catalog.threads.get(&thread.key).map(|info| &info.setup);
        let mut setup = Setup {
            name: thread.name.to_owned(),
            scope: thread.scope.clone(),
            ..known.cloned().unwrap_or_default()
        };
        change(&mut setup);
        if known != Some(&setup) {
            self.write(pen, Op::Setup(setup));
        }
    }

    /// The messages of a loaded thread that are in view and not forgotten.
    pub(super) fn shown(&self, key: Id) -> impl DoubleEndedIterator<Item = &Node> {
        let standing = &self.log.catalog.standing;
        self.thread(key)
            .nodes()
            .iter()
            .filter(|node| node.stored.body.is_some() && standing.is_shown(node.stored.id))
    }

    /// Those of them that Kedge may quote.
    pub(super) fn quotable(&self, key: Id) -> impl DoubleEndedIterator<Item = Said<'_>> {
        self.shown(key).filter_map(Node::said).filter(|said| self.log.catalog.standing.stands(said.id))
    }

    pub(super) fn align(&self, key: Id, arrivals: &[Arrival], manner: Manner) -> Alignment {
        let incoming = arrivals.iter().map(|new| Incoming {
            digest: new.digest,
            role: new.message.role,
            text: &new.message.text,
            at: new.at,
        });
        let (device, read) = (self.log.device(), self.seen.get(&key).copied().unwrap_or_default());
        let seen = |node: &Node| node.stamp.device() == device || node.stamp <= read;
        self.thread(key).align(
            key,
            &incoming.collect::<Vec<_>>(),
            manner,
            &|id| self.log.catalog.standing.is_shown(id),
            &seen,
        )
    }

    /// Writes what an alignment calls for, and learns from the user's new messages.
    pub(super) fn store(
        &mut self,
        thread: &Context,
        pen: Pen,
        arrivals: &[Arrival],
        alignment: &Alignment,
        format: Option<Format>,
    ) {
        if pen.ink == Ink::Dry {
            return;
        }
        for (messages, shown) in [(&alignment.retired, false), (&alignment.revived, true)] {
            if !messages.is_empty() {
                self.write(pen, Op::Shown { messages: messages.clone(), shown });
            }
        }
        let mut written = vec![];
        for (arrival, placed) in
            arrivals.iter().zip(&alignment.placements).filter(|(_, placed)| placed.is_new)
        {
            // The last message of a request or response was said just now, even if it was said before.
            let is_live = format.is_some() && arrivals.last().is_some_and(|last| std::ptr::eq(last, arrival));
            let (body, blobs) = match self.erased_twin(thread.key, arrival).filter(|_| !is_live) {
                _ if self.log.catalog.standing.tombstones.has(placed.id) => {
                    (Some(arrival.message.clone()), vec![])
                }
                Some(twin) => (twin.body.clone(), twin.blobs.clone()),
                None if pen.ink == Ink::Stored => self.store_blobs(pen, &arrival.message),
                None => (Some(arrival.message.clone()), vec![]),
            };
            let (id, parent, restart, inserted) = (placed.id, placed.parent, placed.restart, placed.inserted);
            let stored = Stored {
                id,
                parent,
                digest: arrival.digest,
                at: arrival.at,
                restart,
                inserted,
                format,
                blobs,
                body: body.clone(),
            };
            self.write(pen, Op::Message(stored));
            let teaches =
                pen.ink == Ink::Stored && !alignment.aside && !self.log.catalog.standing.tombstones.has(id);
            if let Some(body) = body.filter(|body| teaches && body.role == Role::User) {
                self.learn(thread, pen, &body.said(id, arrival.at));
            }
            written.push(id);
        }
        self.threads[&thread.key].thread.settle();
        if !written.is_empty() {
            self.audit(pen, Action::Write, "messages", written);
        }
    }

    /// The same message elsewhere in the thread, if it was forgotten in whole or in part. A message's id depends
    /// on its place, so its tombstone does not follow it when the app moves or repeats it.
    fn erased_twin(&self, key: Id, arrival: &Arrival) -> Option<&Stored> {
        let (thread, tombstones) = (self.thread(key), &self.log.catalog.standing.tombstones);
        let distinctive =
            cues::is_distinctive(&arrival.message.text) || !arrival.message.attachments.is_empty();
        let mut twins = thread.alike(arrival.digest, 0).map(|at| &thread.nodes()[at].stored);
        twins.find(|twin| distinctive && (twin.body.is_none() || !tombstones.erasures(twin.id).is_empty()))
    }

    fn store_blobs(&mut self, pen: Pen, message: &Rc<Message>) -> (Option<Rc<Message>>, Vec<Id>) {
        let (body, blobs) = request::detach_blobs(message);
        for (id, data) in &blobs {
            if !self.log.catalog.blobs.contains_key(id) {
                self.write(Pen { thread: None, ..pen }, Op::Blob { id: *id, data: data.clone() });
            }
        }
        (Some(body), blobs.into_iter().map(|(id, _)| id).collect())
    }

    /// Stored messages with their attachments. One whose attachment is lost keeps its words alone.
    pub(super) fn with_blobs(&mut self, messages: &[Stored]) -> Progress<Vec<Rc<Message>>> {
        let blobs = messages.iter().flat_map(|stored| &stored.blobs);
        self.log.need(blobs.filter_map(|blob| self.log.catalog.blobs.get(blob).copied()))?;
        let mut whole = vec![];
        for (stored, body) in messages.iter().filter_map(|stored| Some((stored, stored.body.as_ref()?))) {
            let mut found = vec![];
            for blob in &stored.blobs {
                let Some(&number) = self.log.catalog.blobs.get(blob) else { continue };
                found.extend(self.log.record(number)?.entries.iter().find_map(|entry| match &entry.op {
                    Op::Blob { id, data } if id == blob => Some((*id, data.clone())),
                    _ => None,
                }));
            }
            whole.push(match stored.blobs.len() {
                0 => body.clone(),
                wanted if wanted == found.len() => Rc::new(request::restore_blobs(body, &found)),
                _ => {
                    let role = if body.role == Role::Assistant { Role::Assistant } else { Role::User };
                    Rc::new(Message::plain(
                        role,
                        format!("{}\n(An attachment is missing.)", body.text).trim_start(),
                    ))
                }
            });
        }
        Ok(whole)
    }
}
