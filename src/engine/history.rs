//! Storing a thread's messages, and reading them back.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::trace::TurnView;
use super::{Engine, Host, Ink, Pen};
use crate::base::{Code, Id, Millis, Result, Role, Said, json};
use crate::log::{Action, Op, Progress, Setup, Stored};
use crate::request::{self, Format, MAX_MESSAGES, Message};
use crate::thread::{Alignment, Incoming, Manner, Node};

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

#[derive(Deserialize)]
pub struct Add {
    thread: ThreadName,
    messages: Vec<Added>,
    /// The messages are the thread's whole history, to be lined up with what is stored.
    #[serde(default)]
    whole: bool,
    title: Option<String>,
}

#[derive(Deserialize)]
struct Added {
    /// The message without its `at`.
    item: Value,
    at: Option<Millis>,
}

#[derive(Serialize)]
pub struct AddResult {
    ids: Vec<Id>,
    /// How many of them were not stored before.
    new: usize,
}

#[derive(Serialize)]
struct EntryView<'a> {
    id: Id,
    role: Role,
    text: &'a str,
    at: Millis,
    attachments: &'a [String],
    turn: Option<TurnView<'a>>,
}

impl Engine {
    /// A thread keeps the scope that it was first given.
    pub(super) fn context<'a>(&self, name: &'a ThreadName) -> Result<Context<'a>> {
        let stored = thread_key(&name.id);
        let scope = self.log.catalog.scope_of(stored);
        if let Some((known, given)) = scope.zip(name.scope.as_deref()).filter(|(known, given)| known != given)
        {
            return Err(Code::InvalidArgument
                .because(format!("the thread is in the scope {known:?} and cannot be opened in {given:?}")));
        }
        let (key, ink) =
            if name.private { (private_key(&name.id), Ink::Private) } else { (stored, Ink::Stored) };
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
            let forgotten = self.log.catalog.standing.tombstones.has(placed.id);
            let (body, blobs) = if pen.ink == Ink::Stored && !forgotten {
                self.store_blobs(pen, &arrival.message)
            } else {
                (arrival.message.clone(), vec![])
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
                body: Some(body),
            };
            self.write(pen, Op::Message(stored));
            if arrival.message.role == Role::User && pen.ink == Ink::Stored && !forgotten && !alignment.aside
            {
                self.learn(thread, pen, &arrival.message.said(id, arrival.at));
            }
            written.push(id);
        }
        self.threads[&thread.key].thread.settle();
        if !written.is_empty() {
            self.audit(pen, Action::Write, "messages", written);
        }
    }

    fn store_blobs(&mut self, pen: Pen, message: &Rc<Message>) -> (Rc<Message>, Vec<Id>) {
        let (body, blobs) = request::detach_blobs(message);
        for (id, data) in &blobs {
            if !self.log.catalog.blobs.contains_key(id) {
                self.write(Pen { thread: None, ..pen }, Op::Blob { id: *id, data: data.clone() });
            }
        }
        (body, blobs.into_iter().map(|(id, _)| id).collect())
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

    pub(super) fn add(&mut self, host: &Host, add: Add) -> Progress<AddResult> {
        if add.messages.len() > MAX_MESSAGES {
            return Err(Code::TooLarge.because("there are more than 100,000 messages in one call").into());
        }
        let thread = self.context(&add.thread)?;
        self.load(&[thread.key])?;
        let mut arrivals = vec![];
        for Added { mut item, at } in add.messages {
            request::remove_own_blocks(&mut item, &self.markers);
            let message = Rc::new(Message::new(vec![item]));
            arrivals.push(Arrival { digest: message.digest(), message, at: at.unwrap_or(host.now) });
        }
        let alignment =
            self.align(thread.key, &arrivals, if add.whole { Manner::Whole } else { Manner::Append });
        let ids: Vec<Id> = alignment.placements.iter().map(|placed| placed.id).collect();
        let tombstones = &self.log.catalog.standing.tombstones;
        let new =
            alignment.placements.iter().filter(|placed| placed.is_new && !tombstones.has(placed.id)).count();
        if let Some(&last) = ids.last() {
            let pen = thread.pen(host, counterpart(last));
            let title = add.title.filter(|_| new > 0).map(|title| self.redactor.mask(&title).into_owned());
            self.set_up(&thread, pen, &|setup| setup.title = title.clone().or(setup.title.take()));
            self.store(&thread, pen, &arrivals, &alignment, None);
        }
        Ok(AddResult { ids, new })
    }

    /// Several `add` calls in one commit, as an import makes them. Returns how many messages each added.
    pub(super) fn add_many(&mut self, host: &Host, adds: Vec<Add>) -> Progress<Vec<usize>> {
        // Read first, so that no halt comes after a write.
        self.index.await_table(host, &self.log)?;
        self.load(&adds.iter().map(|add| thread_key(&add.thread.id)).collect::<Vec<_>>())?;
        adds.into_iter().map(|add| Ok(self.add(host, add)?.new)).collect()
    }

    fn note_read(&mut self, host: &Host, thread: &Context, call: &str) {
        self.seen.insert(thread.key, self.log.clock());
        let pen = Pen { ink: thread.ink, ..self.pen(host) };
        self.audit(pen, Action::Read, call, vec![thread.key]);
    }

    pub(super) fn messages(&mut self, host: &Host, name: &ThreadName) -> Progress<String> {
        let thread = self.context(name)?;
        self.load(&[thread.key])?;
        let stored: Vec<Stored> = self.shown(thread.key).map(|node| node.stored.clone()).collect();
        let messages = self.with_blobs(&stored)?;
        self.note_read(host, &thread, "messages");
        Ok(json::write(&messages.iter().flat_map(|message| &message.items).collect::<Vec<_>>()))
    }

    /// The messages with their ids and what each turn was given.
    pub(super) fn entries(&mut self, host: &Host, name: &ThreadName) -> Progress<String> {
        let thread = self.context(name)?;
        self.load(&[thread.key])?;
        self.note_read(host, &thread, "entries");
        let views =
            self.shown(thread.key).filter_map(Node::said).map(|Said { id, role, text, at, attachments }| {
                EntryView {
                    id,
                    role,
                    text,
                    at,
                    attachments,
                    turn: TurnView::of(self.thread(thread.key), id, &self.log.catalog),
                }
            });
        Ok(json::write(&views.collect::<Vec<_>>()))
    }
}
