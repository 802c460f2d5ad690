//! Keys as the simulation sees them: what a device's store holds, and all that a thief of it can work out.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::{Id, Random, json};
use crate::engine::testing::Contents;
use crate::formats::encryption::{KeyPair, Keyring, Secret, SecretKind, VaultKey};
use crate::storage::store::KEYRINGS;
use crate::sync::keys::Published;
use crate::sync::{Access, Cipher, Roster};

/// A raw key stands in for a passphrase, which differs only in being slow.
pub type Passphrase = [u8; 32];

pub fn secret(passphrase: &Passphrase) -> Secret {
    Secret::raw(SecretKind::Key, passphrase).unwrap()
}

pub fn stored_keys(store: &Contents, passphrases: &[Passphrase]) -> Option<(VaultKey, Access)> {
    let keyring = Keyring::decode(store.borrow().get(KEYRINGS[0])?).unwrap();
    let key = keyring.unlock(&passphrases.iter().rev().map(secret).collect::<Vec<_>>()).unwrap();
    let mut contents: Value = keyring.contents(&key).unwrap().unwrap();
    Some((key, serde_json::from_value(contents["access"].take()).unwrap()))
}

/// Somebody with a device, each passphrase and code that the device ever took, and all that the Worker ever stored.
#[derive(Default)]
pub struct Thief {
    keys: BTreeMap<Id, VaultKey>,
    inboxes: Vec<KeyPair>,
    pub passphrases: Vec<Passphrase>,
    pub codes: Vec<String>,
}

impl Thief {
    /// `passphrases` are all that the user has had.
    pub fn search(&mut self, store: &Contents, passphrases: &[Passphrase]) {
        let (key, access) = stored_keys(store, passphrases).unwrap();
        self.inboxes.extend(access.inboxes.iter().cloned());
        self.codes.extend(access.code().map(|code| code.to_string()));
        let mut locked = Keyring::new(&key);
        locked.set_locks(&key, &access.roster.locks.list, &mut Random::new([0; 32])).unwrap();
        self.passphrases.extend(passphrases.iter().filter(|one| locked.unlock(&[secret(one)]).is_ok()));
        self.learn(key, access.roster);
    }

    fn learn(&mut self, key: VaultKey, roster: Roster) {
        self.codes.extend(roster.code.map(|code| code.to_string()));
        for key in roster.former.into_values().chain([key]) {
            self.codes.push(key.recovery_code().to_string());
            self.keys.insert(key.id(), key);
        }
        self.codes.sort();
        self.codes.dedup();
    }

    fn open(&self, keyring: &Keyring) -> Option<VaultKey> {
        let by_secret = || {
            let codes = self.codes.iter().map(|code| Secret::recovery(code).unwrap());
            keyring.unlock(&self.passphrases.iter().map(secret).chain(codes).collect::<Vec<_>>()).ok()
        };
        let known = self.keys.get(&keyring.vault).cloned();
        known.or_else(|| self.inboxes.iter().find_map(|inbox| keyring.unlock_with(inbox))).or_else(by_secret)
    }

    /// The text of every batch that it can get the key to.
    pub fn read(&mut self, keyrings: &[Vec<u8>], batches: &[Vec<u8>]) -> String {
        let mut closed: Vec<Published> =
            keyrings.iter().map(|bytes| Published::read(bytes).unwrap()).collect();
        while let Some((at, key)) =
            closed.iter().enumerate().find_map(|(at, published)| Some((at, self.open(&published.keyring)?)))
        {
            let roster = closed.remove(at).roster(&key).unwrap();
            self.learn(key, roster);
        }
        let mut keys = self.keys.values();
        let cipher = Cipher::new(keys.next().unwrap(), keys, Random::new([0; 32]));
        let opened = batches.iter().filter_map(|batch| cipher.open(batch).unwrap());
        opened.map(|batch| json::write(&batch.entries)).collect()
    }
}
