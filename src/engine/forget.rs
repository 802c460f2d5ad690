//! `forget`: works out all that must be erased with a message, fact, rule or thread.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::history::{private_key, thread_key};
use super::{Engine, Host};
use crate::base::{Code, Id, Role, Said};
use crate::language::text;
use crate::storage::log::{Action, Entry, Op, Progress, Stored, Strike, Tombstone};
use crate::storage::thread::{Node, cues};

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
    pub(super) fn thread_of(&mut self, message: Id) -> Progress<Option<Id>> {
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
            Some(id) if let Some(thread) = self.log.private_thread_of(id) => {
                let (pen, tombstone) = (self.pen(host), Tombstone { ids: vec![id], ..Tombstone::default() });
                let entry = self.log.stamp(pen.now, pen.trace, Some(thread), Op::Forget(Rc::new(tombstone)));
                self.log.erase_private(entry);
                return Ok(());
            }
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
        let rules = || self.log.catalog.all_rules().map(|ruled| (ruled.rule.clone(), ruled.thread));
        let mut tombstone = Tombstone::default();
        let Some((rule, _)) = rules().find(|(rule, _)| rule.id == id && rule.source.is_some()) else {
            return Ok(Tombstone { ids: vec![id], ..tombstone });
        };
        let echoes: Vec<_> =
            rules().filter(|(echo, _)| echo.text == rule.text && echo.reach == rule.reach).collect();
        let wanted = text::terms(&rule.text);
        for (echo, key) in echoes {
            let Some((source, key)) = echo.source.zip(key) else { continue };
            self.load(&[key])?;
            tombstone.ids.push(echo.id);
            let thread = self.thread(key);
            let Some(Said { text, .. }) = thread.node(source).and_then(Node::said) else { continue };
            let shared =
                |sentence: &&str| text::terms(sentence).iter().filter(|term| wanted.contains(term)).count();
            let sentences = text::sentences(text).into_iter().map(|range| &text[range]);
            let Some(sentence) = sentences.max_by_key(shared) else { continue };
            // Saying a rule again sets no second rule, so the sentence is looked for.
            for said in thread.nodes().iter().filter_map(Node::said).filter(|said| said.role == Role::User) {
                let strike = |(at, _)| Strike { message: said.id, range: at..at + sentence.len() };
                tombstone.strikes.extend(said.text.match_indices(sentence).map(strike));
            }
        }
        Ok(tombstone)
    }

    /// A branch that is out of view may hold the same message again, a draft of it, or a side request that quotes it.
    fn message_and_copies(&mut self, id: Id) -> Progress<Tombstone> {
        let mut ids = vec![id];
        if let Some(thread) = self.thread_of(id)?.map(|key| self.thread(key))
            && let Some((node, said)) = thread.node(id).and_then(|node| Some((node, node.said()?)))
        {
            let holds_it = |other: Said| {
                cues::is_distinctive(said.text)
                    && (other.text.contains(said.text) || cues::is_edit(other.text, said.text))
            };
            let hidden =
                thread.nodes().iter().filter(|other| !self.log.catalog.standing.is_shown(other.stored.id));
            let copies = hidden.filter(|other| {
                other.stored.digest == node.stored.digest || other.said().is_some_and(holds_it)
            });
            ids.extend(copies.map(|copy| copy.stored.id).filter(|&copy| copy != id));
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
}
