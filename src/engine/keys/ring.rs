//! The keys of an open vault, and the keyring that its store holds.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::secrets::Secrets;
use super::tabs;
use crate::base::{Code, Random, Result};
use crate::formats::encryption::{KeyPair, Keyring, Sealer, SecretKind, VaultKey};
use crate::formats::request::Markers;
use crate::storage::log::Log;
use crate::storage::store::KEYRINGS;
use crate::sync::wire::Digest;
use crate::sync::{Access, Cipher, State};

/// The Worker that the vault syncs with whenever it is opened.
#[derive(Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Remembered {
    url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    device_name: Option<String>,
}

/// What the stored keyring seals.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contents {
    /// The `name` that the vault was first opened under.
    pub name: Option<String>,
    pub access: Access,
    pub worker: Option<Remembered>,
}

pub struct Keys {
    pub key: VaultKey,
    pub(super) keyring: Keyring,
    pub(super) contents: Contents,
    /// What the vault was opened with, for joining an account's vault.
    pub secrets: Secrets,
    /// The user gave `secrets` just now, in order to join.
    pub(super) offered: bool,
    /// Tags Kedge's blocks, so that they are recognised when an app sends them back.
    pub markers: Markers,
    /// What another tab sends a new key to. It is never stored.
    pub(super) tab: KeyPair,
    /// `State::agreed` when the keyring was last read. It changes whenever the keyring does.
    pub(super) seen: Option<Digest>,
}

pub(super) fn markers(key: &VaultKey, access: &Access, log: &Log) -> Markers {
    let former = access.roster.former.values().map(|key| key.derive("block tags"));
    Markers::new(key.derive("block tags")).accepting(former.chain(log.former_tag_keys()).collect())
}

/// The first of the keyring's copies that decodes.
pub(super) async fn stored_keyring(log: &Log) -> Result<Option<Keyring>> {
    for name in KEYRINGS {
        if let Some(keyring) = log.sealed.read_raw(name).await?.and_then(|bytes| Keyring::decode(&bytes).ok())
        {
            return Ok(Some(keyring));
        }
    }
    Ok(None)
}

impl Keys {
    pub fn access(&self) -> &Access {
        &self.contents.access
    }

    pub fn remembered(&self) -> Option<&Remembered> {
        self.contents.worker.as_ref()
    }

    pub async fn remember(&mut self, log: &mut Log, worker: Option<Remembered>) -> Result<()> {
        self.reread(log).await?;
        if worker != self.contents.worker {
            self.contents.worker = worker;
            self.keyring.seal(&self.key, &self.contents, &mut log.random);
            self.store_keyring(log);
        }
        Ok(())
    }

    /// Whether another device could open the vault.
    pub fn is_portable(&self) -> bool {
        self.keyring.has(SecretKind::Passphrase) || self.keyring.has(SecretKind::Key)
    }

    pub fn cipher(&self, random: Random) -> Cipher {
        Cipher::new(&self.key, self.access().roster.former.values(), random)
    }

    /// Reads the keyring again: another tab may have changed it, or a transaction that did may have failed.
    pub async fn reread(&mut self, log: &Log) -> Result<()> {
        if let Some(keyring) = stored_keyring(log).await?.filter(|keyring| *keyring != self.keyring) {
            let contents = keyring.contents(&self.key)?;
            self.contents =
                contents.ok_or_else(|| Code::Damaged.because("the keyring was put back to an older one"))?;
            (self.keyring, self.markers) = (keyring, markers(&self.key, self.access(), log));
        }
        Ok(())
    }

    /// Reads the keyring again if sync has not seen it as it is, and says whether it had to.
    pub async fn catch_up(&mut self, log: &Log, state: &State) -> Result<bool> {
        let is_behind = self.seen != Some(state.agreed);
        if is_behind {
            self.reread(log).await?;
            self.seen = Some(state.agreed);
        }
        Ok(is_behind)
    }

    /// Stores `access`, and has sync compare it with the Worker's. If `key` is new, the whole vault moves under it in
    /// the same commit, so a crash leaves it under one key or the other.
    pub(super) async fn save(
        &mut self,
        log: &mut Log,
        state: &mut State,
        key: VaultKey,
        access: Access,
    ) -> Result<()> {
        let mut keyring = self.keyring.clone();
        if key != self.key {
            keyring = Keyring::new(&key);
            for tab in tabs::list(log).await? {
                keyring.add_box(&key, &tab, &mut log.random)?;
            }
        }
        if key != self.key || !access.has_locks_of(self.access()) {
            keyring.set_locks(&key, &access.local_locks(&key)?, &mut log.random)?;
        }
        let contents =
            Contents { access, name: self.contents.name.clone(), worker: self.contents.worker.clone() };
        keyring.seal(&key, &contents, &mut log.random);
        if key != self.key {
            let sealer = Sealer::new(&key, "records", log.random.fork());
            log.reseal(sealer, &self.key.derive("block tags")).await?;
        }
        self.markers = markers(&key, &contents.access, log);
        (self.key, self.keyring, self.contents, self.seen) = (key, keyring, contents, None);
        self.store_keyring(log);
        state.agreed = log.random.bytes();
        state.keep_in(log)
    }

    pub(super) fn store_keyring(&self, log: &mut Log) {
        KEYRINGS.iter().for_each(|name| log.sealed.put_raw(name, Some(self.keyring.encode())));
    }
}
