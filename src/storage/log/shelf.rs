//! The core's side of the store: bytes that the host has fetched, and writes that it has yet to make.
//!
//! A call that lacks something halts and says what. The host fetches it and makes the same call again, so
//! whatever a call does before it halts must be safe to do twice.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::{Code, Error};
use crate::formats::vault::Sealer;

/// The only names that are not hashed. The keyring is kept twice, since nothing opens without it.
pub const KEYRINGS: [&str; 2] = ["keyring", "keyring-copy"];
pub const HEAD: &str = "head";
/// Present while the vault is empty and has failed to join an account, as after a mistyped passphrase.
/// Opening with another passphrase may then replace it.
pub const VACANT: &str = "vacant";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Module {
    Openai,
    Embeddings,
    /// The app's own embedder.
    Embedder,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Halt {
    Error(Error),
    /// These names must be read from the store.
    Read(Vec<String>),
    /// This lazily loaded part is needed.
    Load(Module),
    /// The app's embedder must embed these texts.
    Embed(Vec<String>),
    /// The app's embedder must embed these images, which are `data:` URLs.
    Look(Vec<String>),
    /// The request left out messages that the engine no longer has.
    Resend(()),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Error(error)
    }
}

pub type Progress<T> = Result<T, Halt>;

/// New bytes for a name, or `None` to delete it.
pub type Write = (String, Option<Vec<u8>>);

pub struct Shelf {
    pub sealer: Sealer,
    fetched: FxHashMap<String, Option<Vec<u8>>>,
    /// The names that the host may decrypt itself, with their labels; and those that it has.
    large: FxHashMap<String, String>,
    opened: FxHashSet<String>,
    writes: IndexMap<String, Option<Vec<u8>>>,
    reported: FxHashSet<String>,
    /// Damage that the app has not been told of.
    pub damage: Vec<Error>,
}

impl Shelf {
    pub fn new(sealer: Sealer) -> Shelf {
        let (fetched, large, opened, writes, reported) = Default::default();
        Shelf { sealer, fetched, large, opened, writes, reported, damage: vec![] }
    }

    pub fn supply(&mut self, name: String, bytes: Option<Vec<u8>>) {
        self.fetched.insert(name, bytes);
    }

    /// As `need`, for records so large that the host does well to decrypt them in hardware.
    pub fn need_large(&mut self, labels: Vec<String>) -> Progress<()> {
        self.large.extend(labels.iter().map(|label| (self.sealer.name(label), label.clone())));
        self.need(labels)
    }

    /// The associated data of such a record.
    pub fn context_of_large(&self, name: &str) -> Option<Vec<u8>> {
        self.large.get(name).map(|label| self.sealer.context(label))
    }

    /// Takes such a record, already decrypted.
    pub fn supply_opened(&mut self, name: String, plaintext: Vec<u8>) {
        self.opened.insert(name.clone());
        self.supply(name, Some(plaintext));
    }

    /// Halts unless all of `labels` are at hand.
    pub fn need(&self, labels: impl IntoIterator<Item = String>) -> Progress<()> {
        let names = labels.into_iter().map(|label| self.sealer.name(&label));
        let missing: Vec<_> = names
            .filter(|name| !self.fetched.contains_key(name) && !self.writes.contains_key(name))
            .collect();
        if missing.is_empty() { Ok(()) } else { Err(Halt::Read(missing)) }
    }

    pub(super) fn holds(&self, label: &str) -> bool {
        self.fetched.get(&self.sealer.name(label)).is_some_and(Option::is_some)
    }

    /// The plaintext of `label`, or `None` if it is absent or damaged. Taking it again fetches it again.
    pub fn take(&mut self, label: &str) -> Progress<Option<Vec<u8>>> {
        let name = self.sealer.name(label);
        if self.opened.remove(&name)
            && let Some(plaintext) = self.fetched.remove(&name)
        {
            return Ok(plaintext);
        }
        let sealed = self.writes.get(&name).cloned().or_else(|| self.fetched.remove(&name));
        let sealed = sealed.ok_or_else(|| Halt::Read(vec![name]))?;
        let opened = sealed.map(|bytes| self.sealer.open(label, bytes)).transpose();
        Ok(opened.unwrap_or_else(|_| {
            self.report(label);
            None
        }))
    }

    /// The bytes under a name that is not hashed.
    pub fn peek_raw(&self, name: &str) -> Progress<Option<&[u8]>> {
        let bytes = self.writes.get(name).or_else(|| self.fetched.get(name));
        bytes.map(Option::as_deref).ok_or_else(|| Halt::Read(vec![name.to_owned()]))
    }

    pub fn report(&mut self, label: &str) {
        if self.reported.insert(label.to_owned()) {
            let message =
                format!("{label} is damaged or missing and was set aside; the rest of the vault is open");
            self.damage.push(Code::Damaged.because(message));
        }
    }

    pub fn put(&mut self, label: &str, plaintext: Vec<u8>) {
        let sealed = self.sealer.seal(label, plaintext);
        self.put_raw(&self.sealer.name(label), Some(sealed));
    }

    pub fn delete(&mut self, label: &str) {
        self.put_raw(&self.sealer.name(label), None);
    }

    pub fn put_raw(&mut self, name: &str, bytes: Option<Vec<u8>>) {
        self.fetched.remove(name);
        self.writes.insert(name.to_owned(), bytes);
    }

    pub(super) fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    /// Hands over the writes, and drops what was fetched, since the store may change once it is unlocked.
    pub(super) fn drain(&mut self) -> Vec<Write> {
        self.fetched.clear();
        self.large.clear();
        self.opened.clear();
        self.writes.drain(..).collect()
    }
}
