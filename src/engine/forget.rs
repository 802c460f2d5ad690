//! `forget`, which erases, and `rollback`, which only undoes.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::history::{counterpart, private_key, thread_key};
use super::{Engine, Host};
use crate::base::{Code, Id};
use crate::log::{Action, Entry, Op, Progress, Stored, Strike, Tombstone};
use crate::text;

impl Engine {
    /// The entry that holds a message, and its thread.
    pub(super) fn stored_in(&mut self, id: Id, record: u32) -> Progress<Option<(Stored, Id)>> {
        let find = |entry: &Entry| match &entry.op {
            Op::Message(stored) if stored.id == id && stored.body.is_some() => {
                Some((stored.clone(), entry.thread?))
            }
            _ => None,
        };
        Ok(self.log.record(record)?.entries.iter().find_map(find))
    }

    pub(super) fn record_of(&self, message: Id) -> Option<u32> {
        self.log
            .parts()
            .rev()
            .flat_map(|part| &part.messages)
            .find(|(id, _)| *id == message)
            .map(|(_, record)| *record)
    }

    /// The thread of a stored message, loaded.
    fn thread_of(&mut self, message: Id) -> Progress<Option<Id>> {
        let Some(record) = self.record_of(message) else { return Ok(None) };
        let key = self.stored_in(message, record)?.map(|(_, key)| key);
        self.load(key.as_slice())?;
        Ok(key)
    }

    /// Erases the message, fact, rule or thread with this id. Doing so twice is no error.
    pub(super) fn forget(&mut self, host: &Host, target: &str) -> Progress<()> {
        let (id, key) = (target.parse::<Id>().ok(), thread_key(target));
        let catalog = &self.log.catalog;
        let is_private = catalog.threads.contains_key(&private_key(target));
        let mut tombstone = match id {
            Some(id) if catalog.standing.tombstones.has(id) => return Ok(()),
            Some(id) if catalog.origins.contains_key(&id) => self.fact_or_rule(id)?,
            Some(id) if self.record_of(id).is_some() => self.message_and_copies(id)?,
            _ if catalog.threads.contains_key(&key) => self.whole_thread(key)?,
            _ if is_private => {
                self.log.drop_private(private_key(target));
                return Ok(());
            }
            _ => return Err(Code::NotFound.because("no message, fact, rule or thread has this id").into()),
        };
        let (catalog, doomed) = (&self.log.catalog, tombstone.ids.iter().copied().collect::<FxHashSet<Id>>());
        let unused = |users: &[Id]| users.iter().all(|user| doomed.contains(user));
        tombstone.blobs =
            catalog.blob_users.iter().filter(|(_, users)| unused(users)).map(|(blob, _)| *blob).collect();

        let (pen, ids) = (self.pen(host), tombstone.thread.iter().chain(&tombstone.ids).copied().collect());
        let entry = self.log.stamp(pen.now, pen.trace, None, Op::Forget(Rc::new(tombstone)));
        self.log.erase(&[entry], false)?;
        if is_private {
            self.log.drop_private(private_key(target));
        }
        self.audit(pen, Action::Delete, "forget", ids);
        self.changed = true;
        Ok(())
    }

    /// A fact or rule that was taught goes with the sentence that taught it.
    fn fact_or_rule(&mut self, id: Id) -> Progress<Tombstone> {
        if let Some(tombstone) = self.fact_tombstone(id) {
            return Ok(tombstone);
        }
        let origin = self.log.catalog.origins.get(&id).cloned().unwrap_or_default();
        let mut range = None;
        if let (Some(message), Some(key)) = (origin.message, origin.thread) {
            self.load(&[key])?;
            let said = self.thread(key).node(message).and_then(|node| node.said());
            let rule = self.log.catalog.all_rules().find(|ruled| ruled.rule.id == id);
            range = said.zip(rule).and_then(|(said, ruled)| {
                let wanted = text::terms(&ruled.rule.text);
                let shared = |sentence: &std::ops::Range<usize>| {
                    text::terms(&said.text[sentence.clone()])
                        .iter()
                        .filter(|term| wanted.contains(term))
                        .count()
                };
                text::sentences(said.text).into_iter().max_by_key(shared)
            });
        }
        let strikes = origin.message.zip(range).map(|(message, range)| Strike { message, range });
        Ok(Tombstone { ids: vec![id], strikes: strikes.into_iter().collect(), ..Tombstone::default() })
    }

    /// A branch that is out of view may hold the same message again.
    fn message_and_copies(&mut self, id: Id) -> Progress<Tombstone> {
        let mut ids = vec![id];
        if let Some(thread) = self.thread_of(id)?.map(|key| self.thread(key)) {
            let digest = thread.node(id).map(|node| node.stored.digest);
            let copies = thread
                .nodes()
                .iter()
                .map(|node| &node.stored)
                .filter(|stored| Some(stored.digest) == digest && stored.id != id);
            ids.extend(
                copies.map(|stored| stored.id).filter(|&copy| !self.log.catalog.standing.is_shown(copy)),
            );
        }
        Ok(Tombstone { ids, ..Tombstone::default() })
    }

    fn whole_thread(&mut self, key: Id) -> Progress<Tombstone> {
        self.load(&[key])?;
        let messages = self
            .thread(key)
            .nodes()
            .iter()
            .filter(|node| node.stored.body.is_some())
            .map(|node| node.stored.id);
        let taught = self
            .log
            .catalog
            .origins
            .iter()
            .filter(|(_, origin)| origin.thread == Some(key))
            .map(|(id, _)| *id);
        Ok(Tombstone { ids: messages.chain(taught).collect(), thread: Some(key), ..Tombstone::default() })
    }

    /// Undoes what a trace changed. Its messages stay in their thread, but are no longer quoted or recalled.
    pub(super) fn rollback(&mut self, host: &Host, trace: Id) -> Progress<()> {
        let thread = self.thread_of(counterpart(trace))?;
        if thread.is_none() && !self.log.catalog.knows_trace(trace) {
            return Err(Code::NotFound
                .because("no change has this trace id, or what it changed was forgotten")
                .into());
        }
        let nodes = thread.iter().flat_map(|&key| self.thread(key).nodes());
        let messages: Vec<Id> = nodes.filter(|node| node.trace == trace).map(|node| node.stored.id).collect();
        let pen = super::Pen { thread, ..self.pen(host) };
        self.write(pen, Op::Rollback { trace, messages });
        self.audit(pen, Action::Write, "rollback", vec![trace]);
        Ok(())
    }
}
