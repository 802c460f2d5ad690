//! The keys of an open vault.

use super::secrets::Secrets;
use crate::formats::encryption::{Keyring, SecretKind, VaultKey};
use crate::formats::request::Markers;
use crate::storage::log::Log;
use crate::storage::store::KEYRINGS;

pub struct Keys {
    pub key: VaultKey,
    pub(super) keyring: Keyring,
    /// What the vault was opened with, for joining an account's vault.
    pub secrets: Secrets,
    /// Tags Kedge's blocks, so that they are recognised when an app sends them back.
    pub markers: Markers,
}

pub(super) fn markers(key: &VaultKey, log: &Log) -> Markers {
    Markers::new(key.derive("block tags")).accepting(log.former_tag_keys().collect())
}

impl Keys {
    pub(super) fn new(key: VaultKey, keyring: Keyring, secrets: Secrets, log: &Log) -> Keys {
        Keys { markers: markers(&key, log), key, keyring, secrets }
    }

    /// Whether another device could open the vault.
    pub fn is_portable(&self) -> bool {
        self.keyring.has(SecretKind::Passphrase) || self.keyring.has(SecretKind::Key)
    }

    pub(super) fn store_keyring(&self, log: &mut Log) {
        KEYRINGS.iter().for_each(|name| log.sealed.put_raw(name, Some(self.keyring.encode())));
    }
}
