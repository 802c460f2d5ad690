//! A cache of what the list of threads shows of each thread's messages.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::settings::Settings;
use super::snapshot::Summarizer;
use crate::base::{Code, Id, Millis, Result, Said, Sort, json};
use crate::formats::encryption::{deflate, inflate};
use crate::memory::summary::Snapshot;
use crate::storage::Vault;
use crate::storage::log::OUTLINES;

/// Threads are read for their outlines this many at a time.
const BATCH: usize = 64;
/// Outlines are stored once this many have had to be derived.
const WORTH_STORING: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Outline {
    /// The thread's last record when this was derived.
    pub record: u32,
    pub title: String,
    pub snapshot: Snapshot,
    pub messages: usize,
    pub updated: Option<Millis>,
}

#[derive(Default)]
pub struct Outlines {
    known: FxHashMap<Id, Outline>,
    /// The log's epoch when `known` was read, and what decided how its messages were quoted.
    basis: Option<(u32, Id)>,
    unstored: usize,
}

impl Outlines {
    /// The outline of every stored thread.
    pub async fn all(&mut self, vault: &mut Vault, settings: &Settings) -> Result<&FxHashMap<Id, Outline>> {
        let quoting =
            Id::of(&[&settings.masking.0, json::write(&vault.catalog().standing.withdrawals()).as_bytes()]);
        let basis = Some((vault.log.epoch, quoting));
        if self.basis != basis {
            let bytes = vault.log.sealed.take(OUTLINES).await?;
            let text = bytes.and_then(|bytes| inflate(&bytes).ok()).unwrap_or_default();
            let stored = json::parse::<(Id, _)>(&text, Code::Damaged, "outlines").ok();
            let known = stored.filter(|(then, _)| *then == quoting).map(|(_, known)| known);
            *self = Outlines { known: known.unwrap_or_default(), basis, unstored: 0 };
        }
        let threads =
            vault.catalog().threads.iter().filter_map(|(key, info)| Some((*info.records.last()?, *key)));
        let is_stale =
            |(record, key): &(u32, Id)| self.known.get(key).is_none_or(|known| known.record != *record);
        let mut stale: Vec<(u32, Id)> = threads.filter(is_stale).collect();
        stale.order();
        for batch in stale.chunks(BATCH) {
            vault.load(&batch.iter().map(|(_, key)| *key).collect::<Vec<_>>()).await?;
            for &(record, key) in batch {
                let summarizer = Summarizer { vault, settings, key };
                let messages: Vec<Said> = vault.quotable(key).collect();
                let outline = Outline {
                    record,
                    title: summarizer.title(&messages),
                    snapshot: summarizer.snapshot(&messages).0,
                    messages: vault.shown(key).count(),
                    updated: vault.shown(key).map(|node| node.stored.at).max(),
                };
                self.known.insert(key, outline);
            }
            self.unstored += batch.len();
            vault.unload();
            vault.log.pause().await?;
        }
        if self.unstored >= WORTH_STORING {
            self.unstored = 0;
            vault.log.sealed.put(OUTLINES, deflate(&json::write(&(quoting, &self.known))));
        }
        Ok(&self.known)
    }
}
