//! What a slot of the log holds: entries and notes, compressed and sealed.
//!
//! The format version is inside the seal. So bytes that fail authentication are damage for certain, and
//! bytes that pass but do not decode come from a later Kedge and are left alone.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::ids;
use super::wire::{self, Digest};
use crate::base::{Code, Random, Result, json};
use crate::formats::encryption::{Sealer, VaultKey, inflate};
use crate::storage::log::Entry;

const LABEL: &str = "batch";
/// A batch closes at about this much JSON.
pub const BATCH_BYTES: usize = 256 << 10;

/// What devices tell each other about the log itself. Each is a slot's number, and the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// A tombstone was pushed there.
    pub erased: u64,
    /// The tombstones up to there have been applied to every slot.
    pub clean: u64,
    /// A damaged slot was dropped there, so each device should upload whatever the log lacks.
    pub resend: u64,
}

impl Notes {
    pub fn and(self, other: Notes) -> Notes {
        Notes {
            erased: self.erased.max(other.erased),
            clean: self.clean.max(other.clean),
            resend: self.resend.max(other.resend),
        }
    }
}

#[derive(Default)]
pub struct Batch {
    pub notes: Notes,
    pub entries: Vec<Entry>,
    /// The length of the entries' JSON.
    pub size: usize,
}

impl Batch {
    pub fn extend(&mut self, more: Batch) {
        self.notes = self.notes.and(more.notes);
        self.entries.extend(more.entries);
        self.size += more.size;
    }
}

/// Shows the Worker that a device has the vault key, and tells it nothing about the key.
pub fn proof(key: &VaultKey) -> Digest {
    wire::digest(&*key.derive("sync proof"))
}

pub struct Cipher {
    /// The vault key's, which seals, and then each former key's.
    sealers: Vec<Sealer>,
    /// Which of them opened the last batch. A batch does not name its key, and neighbours mostly share one.
    last_used: Cell<usize>,
    pub proof: Digest,
}

impl Cipher {
    pub fn new<'a>(
        key: &'a VaultKey,
        former: impl IntoIterator<Item = &'a VaultKey>,
        mut random: Random,
    ) -> Cipher {
        let sealers =
            [key].into_iter().chain(former).map(|key| Sealer::new(key, "sync", random.fork())).collect();
        Cipher { sealers, last_used: Cell::new(0), proof: proof(key) }
    }

    fn unseal(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let first = self.last_used.get();
        (first..self.sealers.len()).chain(0..first).find_map(|at| {
            self.sealers[at].open(LABEL, sealed.to_vec()).ok().inspect(|_| self.last_used.set(at))
        })
    }

    /// `entries` holds the JSON of each.
    pub fn seal(&mut self, notes: Notes, entries: &[String]) -> Result<Vec<u8>> {
        let (text, ids) = ids::lift(&format!("[{}]", entries.join(",")));
        // Only an attachment makes a batch this large, and its base64 gains nothing from a slow search.
        let level = if text.len() > 2 * BATCH_BYTES { 1 } else { 6 };
        let packed = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), level);
        Ok(self.sealers[0].seal(LABEL, wire::encode(&(notes, ByteBuf::from(ids), ByteBuf::from(packed)))?))
    }

    /// `None` if the bytes were altered.
    pub fn open(&self, sealed: &[u8]) -> Result<Option<Batch>> {
        let Some(plain) = self.unseal(sealed) else { return Ok(None) };
        let batch = wire::decode(&plain).and_then(|(notes, ids, packed): (Notes, ByteBuf, ByteBuf)| {
            let text = ids::restore(&inflate(&packed)?, &ids).unwrap_or_default();
            Ok(Batch { notes, entries: json::parse(&text, Code::NewerVersion, "a batch")?, size: text.len() })
        });
        let newer = "another device has synced data in a format that this Kedge does not read; update Kedge";
        batch.map(Some).map_err(|_| Code::NewerVersion.because(newer))
    }
}
