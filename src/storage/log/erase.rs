//! The two things that rewrite the log: erasing what was forgotten, and recovering from a lost head.

use rustc_hash::FxHashSet;

use super::journal::record_label;
use super::{Entry, Log, Op, Record, Sifted, Tombstone};
use crate::base::{Id, Result, json};
use crate::formats::encryption::deflate;
use crate::storage::store::HEAD;

/// The cache of what `threads()` shows.
pub const OUTLINES: &str = "outlines";
/// The cache of the vectors of images.
pub const PICTURES: &str = "pictures";
/// Recovery looks for records this many at a time, and makes a part of each such run.
const PROBE: u32 = 256;

impl Log {
    fn touched_by(&self, tombstones: &[&Tombstone]) -> FxHashSet<u32> {
        let ids: FxHashSet<Id> = tombstones.iter().flat_map(|tombstone| tombstone.touches()).collect();
        let mentions = self.partitions().flat_map(|part| part.messages.iter().chain(&part.derived));
        let threads =
            tombstones.iter().flat_map(|tombstone| tombstone.thread.iter().chain(&tombstone.titles));
        let of_threads = threads
            .filter_map(|key| self.catalog.threads.get(key))
            .flat_map(|info| info.records.iter().copied());
        mentions.filter(|(id, _)| ids.contains(id)).map(|(_, record)| *record).chain(of_threads).collect()
    }

    /// The stored messages that went out with a block derived from one of `ids`, each after its thread.
    pub async fn given(&mut self, ids: &[Id]) -> Result<Vec<(Id, Id)>> {
        let ids: FxHashSet<Id> = ids.iter().copied().collect();
        let derived = self.partitions().flat_map(|part| &part.derived).filter(|(id, _)| ids.contains(id));
        let mut records: Vec<u32> = derived.map(|(_, record)| *record).collect();
        records.dedup();
        self.fetch(records.iter().copied()).await?;
        let mut given = vec![];
        for number in records {
            for entry in &self.record(number).await?.entries {
                let (message, sources) = match &entry.op {
                    Op::Turn(turn) => (turn.message, &turn.sources),
                    Op::Cut(cut) => (cut.at, &cut.sources),
                    _ => continue,
                };
                let is_derived = sources.iter().any(|id| ids.contains(id));
                given.extend(entry.thread.filter(|_| is_derived).map(|thread| (thread, message)));
            }
            self.pause().await?;
        }
        Ok(given)
    }

    /// Appends `Op::Forget` entries and rewrites every record that they touch, in one commit. The caches
    /// of those records' parts are deleted, and rebuilt by the next `ready`.
    pub async fn erase(&mut self, forgets: &[Entry], received: bool) -> Result<()> {
        let tombstones = forgets.iter().filter_map(|entry| match &entry.op {
            Op::Forget(tombstone) => Some(&**tombstone),
            _ => None,
        });
        let touched = self.touched_by(&tombstones.collect::<Vec<_>>());
        self.fetch(touched.iter().copied()).await?;
        forgets.iter().for_each(|entry| self.append(entry.clone(), received));
        self.close_record();

        for number in touched {
            let record = self.record(number).await?;
            // A damaged record reads as empty, yet may hold the text, so it is overwritten too.
            if !record.entries.is_empty()
                && record.entries.iter().all(|entry| matches!(self.catalog.sift(entry), Sifted::Same))
            {
                continue;
            }
            let entries =
                record.entries.iter().filter_map(|entry| self.catalog.survivor(entry.clone())).collect();
            self.sealed.put(
                &record_label(number),
                deflate(&json::write(&Record { received: record.received, entries })),
            );
            self.discard_caches(self.head.part_of(number));
            self.pause().await?;
        }
        self.sift_private();
        if forgets
            .iter()
            .any(|entry| matches!(&entry.op, Op::Forget(tombstone) if !tombstone.blobs.is_empty()))
        {
            self.sealed.delete(PICTURES);
        }
        self.sealed.delete(OUTLINES);
        self.unfold();
        Ok(())
    }

    fn sift_private(&mut self) {
        self.private = std::mem::take(&mut self.private)
            .into_iter()
            .filter_map(|entry| self.catalog.survivor(entry))
            .collect();
    }

    /// The private thread that holds a message.
    pub fn private_thread_of(&self, message: Id) -> Option<Id> {
        self.private
            .iter()
            .find(|entry| matches!(&entry.op, Op::Message(stored) if stored.id == message))?
            .thread
    }

    /// Applies an `Op::Forget` of a private thread, in memory alone.
    pub fn erase_private(&mut self, forget: Entry) {
        self.append_private(forget);
        self.sift_private();
        self.unfold();
    }

    pub fn drop_private(&mut self, thread: Id) {
        self.private.retain(|entry| entry.thread != Some(thread));
        self.unfold();
    }

    fn discard_caches(&mut self, part: usize) {
        self.head.parts[part].1 = self.random.number();
        self.parts[part] = None;
        Log::cache_labels(part).iter().for_each(|label| self.sealed.delete(label));
    }

    /// Rebuilds the head of a new `Log` by looking for records until a long run of them is missing.
    pub async fn recover(&mut self) -> Result<()> {
        loop {
            let first = self.head.parts.len() as u32 * PROBE;
            let run = first..first + PROBE;
            self.sealed.fetch(run.clone().map(record_label).collect()).await?;
            let Some(last) = run.rev().find(|&number| self.sealed.holds(&record_label(number))) else {
                break;
            };
            self.head.parts.push((first, self.random.number()));
            self.head.records = last + 1;
        }
        // The old parts' caches hold text that a later `forget` would not find. There was at most one a record.
        for part in 0..self.head.records as usize {
            Log::cache_labels(part).iter().for_each(|label| self.sealed.delete(label));
        }
        self.sealed.delete(OUTLINES);
        self.parts.resize_with(self.head.parts.len(), || None);
        self.sealed.report(HEAD);
        Ok(())
    }
}
