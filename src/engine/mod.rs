//! The engine: every call of the public API, over one open vault.
//!
//! A host drives it in a loop. With the store locked it shows the engine the head (`follow`), makes the
//! call (`call`), supplies whatever the call halted for and makes it again, and writes what `commit` returns.

mod additions;
mod attachments;
mod bulk;
mod dispatch;
mod events;
mod facts;
mod forget;
mod health;
mod history;
mod index;
mod intake;
mod llm;
mod notes;
mod open;
mod output;
mod pictures;
mod plan;
mod prepare;
mod recall;
mod record;
mod rollback;
mod rules;
mod session;
mod snapshot;
mod stages;
mod stored_history;
mod summaries;
mod sync;
mod sync_keys;
mod threads;
mod trace;
mod transcript;
mod transfer;
mod verdicts;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use self::events::Event;
pub use self::open::{Options, Stored};
use crate::base::{Id, Millis, Stamp};
use crate::formats::request::{ExactCount, Markers};
use crate::formats::vault::{Keyring, VaultKey};
use crate::language::dates::Zone;
use crate::language::embed::Table;
use crate::language::privacy::Redactor;
use crate::memory::summary::Weights;
use crate::storage::log::{Action, Entry, Halt, Log, Module, Op, Progress, Write};
use crate::storage::thread::Thread;

/// How many threads stay decrypted between calls.
const THREADS_KEPT: usize = 8;

/// What the host knows at the time of a call.
pub struct Host<'a> {
    pub now: Millis,
    pub zone: &'a dyn Zone,
    /// Milliseconds on a fine clock with any origin. It only times phases, and decides nothing.
    pub stopwatch: fn() -> f64,
    pub exact: Option<ExactCount<'a>>,
    pub table: Option<&'a Table>,
    /// The parts to go ahead without, instead of halting for them, because they failed or are slow to come.
    pub without: &'a [Module],
}

impl Host<'_> {
    fn waits_for(&self, module: Module) -> bool {
        !self.without.contains(&module)
    }

    /// The embedding table, or `None` if the call cannot wait for it.
    fn table(&self) -> Progress<Option<&Table>> {
        if self.table.is_none() && self.waits_for(Module::Embeddings) {
            Err(Halt::Load(Module::Embeddings))
        } else {
            Ok(self.table)
        }
    }
}

/// Where a call's operations go.
#[derive(Clone, Copy, PartialEq)]
enum Ink {
    Stored,
    /// Into memory alone, for a private thread.
    Private,
    /// Nowhere, for `record: false`.
    Dry,
}

/// What the operations of one call have in common.
#[derive(Clone, Copy)]
struct Pen {
    now: Millis,
    trace: Id,
    thread: Option<Id>,
    ink: Ink,
}

struct Loaded {
    thread: Thread,
    /// How many of the thread's records it holds.
    records: usize,
}

pub struct Engine {
    log: Log,
    key: VaultKey,
    keyring: Keyring,
    /// What it was opened with, for joining an account's vault.
    secrets: open::Secrets,
    sync: Option<Box<crate::sync::Client>>,
    markers: Markers,
    budget: u32,
    redactor: Redactor,
    subjects: Weights,
    /// The head was lost, and the next call must rebuild it.
    recovering: bool,
    /// Least recently used first.
    threads: IndexMap<Id, Loaded>,
    sessions: IndexMap<Id, session::Session>,
    /// The log's epoch when `threads` and `outlines` were read.
    epoch: u32,
    /// For each thread, the clock when the app last read its messages.
    seen: FxHashMap<Id, Stamp>,
    index: index::Index,
    outlines: threads::Outlines,
    transfer: transfer::Transfer,
    events: Vec<Event>,
    /// Entries were appended since the last reply.
    changed: bool,
}

impl Engine {
    /// Takes note of the store's head, just after the store was locked. If it returns `false`, the vault
    /// was deleted, damaged or given a new key, and must be opened again.
    pub fn follow(&mut self, head: &[u8]) -> bool {
        self.transfer = transfer::Transfer::default();
        self.log.follow(head)
    }

    pub fn supply(&mut self, name: String, bytes: Option<Vec<u8>>) {
        self.log.shelf.supply(name, bytes);
    }

    /// The key and then the associated data, if the host may decrypt `name` and give it to `supply_opened`.
    pub fn unsealing(&self, name: &str) -> Option<Vec<u8>> {
        Some([&self.key.derive("records")[..], &self.log.shelf.context_of_large(name)?].concat())
    }

    pub fn supply_opened(&mut self, name: String, plaintext: Vec<u8>) {
        self.log.shelf.supply_opened(name, plaintext);
    }

    /// The writes of the calls since the last commit. If the store does not take them all, call `reset`.
    pub fn commit(&mut self) -> Vec<Write> {
        self.trim();
        self.log.commit()
    }

    pub fn reset(&mut self) {
        self.log.reset();
        self.sync = None;
        self.index.clear();
    }

    /// Brings everything level with the log. Every call starts here.
    fn ready(&mut self) -> Progress<()> {
        if self.recovering {
            self.log.recover()?;
            self.recovering = false;
        }
        if self.epoch != self.log.epoch {
            self.threads.clear();
            self.outlines = threads::Outlines::default();
            self.epoch = self.log.epoch;
        }
        self.log.ready()
    }

    /// Lets go of the threads and records used longest ago. Call it only where a halt would not need them again.
    fn trim(&mut self) {
        self.threads.drain(..self.threads.len().saturating_sub(THREADS_KEPT));
        self.sessions.drain(..self.sessions.len().saturating_sub(THREADS_KEPT));
        self.log.trim();
    }

    /// The records of a thread that have not been read into it.
    fn unread(&self, key: Id) -> &[u32] {
        let records = self.log.catalog.threads.get(&key).map_or(&[][..], |info| &info.records);
        records.get(self.threads.get(&key).map_or(0, |loaded| loaded.records)..).unwrap_or_default()
    }

    /// Reads threads, so that `thread` can be called for them until the next `trim`.
    fn load(&mut self, keys: &[Id]) -> Progress<()> {
        self.log.need(keys.iter().flat_map(|&key| self.unread(key).iter().copied()))?;
        for &key in keys {
            let unread = self.unread(key).to_vec();
            let mut loaded = self.threads.shift_remove(&key).unwrap_or_else(|| {
                let mut thread = Thread::default();
                self.log
                    .private
                    .iter()
                    .filter(|entry| entry.thread == Some(key))
                    .for_each(|entry| thread.apply(entry));
                Loaded { thread, records: 0 }
            });
            loaded.records += unread.len();
            for number in unread {
                let record = self.log.record(number)?;
                record
                    .entries
                    .iter()
                    .filter(|entry| entry.thread == Some(key))
                    .for_each(|entry| loaded.thread.apply(entry));
            }
            loaded.thread.settle();
            self.threads.insert(key, loaded);
        }
        Ok(())
    }

    fn thread(&self, key: Id) -> &Thread {
        &self.threads[&key].thread
    }

    /// A pen for a call that is no part of a turn.
    fn pen(&mut self, host: &Host) -> Pen {
        Pen { now: host.now, trace: Id(self.log.random.bytes()), thread: None, ink: Ink::Stored }
    }

    fn write(&mut self, pen: Pen, op: Op) {
        if pen.ink != Ink::Dry {
            let entry = self.log.stamp(pen.now, pen.trace, pen.thread, op);
            self.append(entry, pen.ink, false);
        }
    }

    /// Appends what survives of an entry, and applies it to its thread if that is loaded.
    fn append(&mut self, entry: Entry, ink: Ink, received: bool) {
        let Some(entry) = self.log.catalog.survivor(entry) else { return };
        let level = entry.thread.filter(|&key| self.unread(key).is_empty());
        let mut loaded = level.and_then(|key| self.threads.get_mut(&key));
        if let Some(loaded) = &mut loaded {
            loaded.thread.apply(&entry);
        }
        if ink == Ink::Private {
            return self.log.append_private(entry);
        }
        self.log.append(entry, received);
        if let Some((loaded, info)) = loaded.zip(level.and_then(|key| self.log.catalog.threads.get(&key))) {
            loaded.records = info.records.len();
        }
        self.changed = true;
    }

    fn audit(&mut self, pen: Pen, action: Action, call: &str, ids: Vec<Id>) {
        if pen.ink != Ink::Private {
            self.log.audit(pen.now, pen.trace, action, call, ids);
        }
    }
}
