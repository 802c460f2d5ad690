//! Entries going out to an export, and coming in from one or from another device.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::{Engine, Host, Ink};
use crate::base::{Code, Id, Result, json};
use crate::formats::vault::{self, ExportWriter, Secret, VERSION, deflate, inflate};
use crate::storage::log::{Action, Entry, Op, Progress};

/// Records are read this many at a time, and a frame of an export closes at about this much JSON.
const BATCH: u32 = 128;
const FRAME_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
pub struct Protection {
    passphrase: Option<Zeroizing<String>>,
    #[serde(default)]
    plaintext: bool,
}

impl Protection {
    fn secret(&self) -> Result<Option<Secret>> {
        self.passphrase.as_ref().map(|text| Secret::passphrase(text)).transpose()
    }
}

/// A file on its way in or out. It lasts while the store stays locked, across the halts of one call.
#[derive(Default)]
pub struct Transfer {
    pub file: Option<Vec<u8>>,
    writer: Option<ExportWriter>,
    /// The next record to export, and the JSON of the entries that are in no frame yet.
    next: u32,
    entries: String,
    /// Deflated lists of entries that are still to be merged.
    frames: Option<VecDeque<Vec<u8>>>,
    threads: FxHashSet<Id>,
    messages: usize,
}

#[derive(Deserialize)]
struct PlainExport<'a> {
    kedge: u64,
    #[serde(borrow)]
    entries: Option<&'a RawValue>,
}

#[derive(Serialize)]
pub struct Imported {
    threads: usize,
    messages: usize,
}

fn entries_of(frame: &[u8]) -> Result<Vec<Entry>> {
    json::parse(&inflate(frame)?, Code::Damaged, "the export's entries")
}

/// The frames of either kind of export, all of which are known to decode.
fn frames_of(file: &[u8], passphrase: Option<&Secret>) -> Result<Vec<Vec<u8>>> {
    if let Some(frames) = vault::open_export(file, passphrase)? {
        return Ok(frames);
    }
    let text =
        str::from_utf8(file).map_err(|_| Code::UnsupportedImport.because("the file is not UTF-8 text"))?;
    let text = json::admit(text.trim_start_matches('\u{feff}'));
    let export: PlainExport = json::parse(&text, Code::UnsupportedImport, "the file is not a Kedge export")?;
    vault::check_version(export.kedge, "the export")?;
    let entries: Vec<&RawValue> =
        json::parse(export.entries.map_or("null", RawValue::get), Code::Damaged, "the export's entries")?;
    let mut bytes = 0;
    let is_full = |entry: &&RawValue| {
        bytes = if bytes >= FRAME_BYTES { 0 } else { bytes } + entry.get().len();
        bytes >= FRAME_BYTES
    };
    let frames: Vec<Vec<u8>> =
        entries.split_inclusive(is_full).map(|frame| deflate(&json::write(frame))).collect();
    frames.iter().try_for_each(|frame| entries_of(frame).map(drop))?;
    Ok(frames)
}

impl Engine {
    /// The file that `import` reads, or that `export` has made.
    pub fn file(&mut self) -> &mut Option<Vec<u8>> {
        &mut self.transfer.file
    }

    pub(super) fn export(&mut self, host: &Host, protection: &Protection) -> Progress<()> {
        if protection.passphrase.is_some() == protection.plaintext {
            return Err(Code::InvalidArgument
                .because("`export` takes either a `passphrase` or `plaintext: true`")
                .into());
        }
        if let Some(secret) = protection.secret()?.filter(|_| self.transfer.writer.is_none()) {
            self.transfer.writer = Some(ExportWriter::new(&secret, &mut self.log.random)?);
        }
        while self.transfer.next < self.log.record_count() {
            let batch = self.transfer.next..self.log.record_count().min(self.transfer.next + BATCH);
            self.log.need(batch.clone())?;
            for number in batch {
                for entry in &self.log.record(number)?.entries {
                    let entries = &mut self.transfer.entries;
                    entries.extend([if entries.is_empty() { "" } else { ",\n" }, &json::write(entry)]);
                }
                self.transfer.next += 1;
                if let Some(writer) = &mut self.transfer.writer
                    && (self.transfer.entries.len() >= FRAME_BYTES
                        || self.transfer.next == self.log.record_count())
                {
                    writer.push(deflate(&format!("[{}]", std::mem::take(&mut self.transfer.entries))));
                }
            }
            self.trim();
        }
        let Transfer { writer, entries, .. } = std::mem::take(&mut self.transfer);
        let plain =
            || json::release(format!("{{\"kedge\":{VERSION},\"entries\":[\n{entries}\n]}}\n")).into_bytes();
        self.transfer.file = Some(writer.map_or_else(plain, ExportWriter::finish));
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "export", vec![]);
        Ok(())
    }

    /// Merges an export of Kedge's own, whole or not at all, and counts what was new.
    pub(super) fn import(&mut self, host: &Host, protection: &Protection) -> Progress<Imported> {
        if let Some(file) = self.transfer.file.take() {
            self.transfer.frames = Some(frames_of(&file, protection.secret()?.as_ref())?.into());
        }
        while let Some(frame) = self.transfer.frames.as_ref().and_then(VecDeque::front) {
            let added = self.merge(entries_of(frame)?, false)?;
            self.transfer.messages += added.len();
            self.transfer.threads.extend(added);
            self.transfer.frames.as_mut().and_then(VecDeque::pop_front);
            self.trim();
        }
        let (Transfer { threads, messages, .. }, pen) = (std::mem::take(&mut self.transfer), self.pen(host));
        self.audit(pen, Action::Write, "import", threads.iter().copied().collect());
        Ok(Imported { threads: threads.len(), messages })
    }

    /// Takes in entries from elsewhere. It skips those it has, blanks or drops what was forgotten, and erases
    /// what their tombstones name. It halts only before it has added anything but tombstones. Returns the
    /// thread of each message that it added.
    pub(super) fn merge(&mut self, entries: Vec<Entry>, received: bool) -> Progress<Vec<Id>> {
        let is_new_tombstone =
            |entry: &&Entry| matches!(entry.op, Op::Forget(_)) && !self.log.catalog.has_applied(entry.stamp);
        let forgets: Vec<Entry> = entries.iter().filter(is_new_tombstone).cloned().collect();
        if !forgets.is_empty() {
            self.log.erase(&forgets, received)?;
            self.changed = true;
            self.ready()?;
        }
        let keys: FxHashSet<Id> =
            entries.iter().filter(|entry| !entry.op.is_global()).filter_map(|entry| entry.thread).collect();
        let keys: Vec<Id> = keys.into_iter().collect();
        self.load(&keys)?;

        let mut added = vec![];
        for entry in entries {
            let known = match (&entry.op, entry.thread) {
                (Op::Blob { id, .. }, _) => self.log.catalog.blobs.contains_key(id),
                (op, _) if op.is_global() => self.log.catalog.has_applied(entry.stamp),
                (_, thread) => thread.is_none_or(|key| self.thread(key).has(&entry)),
            };
            let Some(entry) = self.log.catalog.survivor(entry).filter(|_| !known) else { continue };
            if let (Op::Message(stored), Some(key)) = (&entry.op, entry.thread) {
                added.extend(
                    (stored.body.is_some() && self.thread(key).node(stored.id).is_none()).then_some(key),
                );
            }
            self.append(entry, Ink::Stored, received);
        }
        keys.iter().for_each(|key| self.threads[key].thread.settle());
        Ok(added)
    }
}
