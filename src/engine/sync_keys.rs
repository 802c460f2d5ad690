//! The vault's key and keyring across devices: joining, pairing and changing the passphrase.

use zeroize::Zeroizing;

use super::Engine;
use super::open::{Secrets, markers};
use crate::base::{Code, Error, Millis, Result};
use crate::formats::vault::{Keyring, Sealer, Secret, SecretKind, VaultKey};
use crate::storage::log::{KEYRINGS, Progress, VACANT};
use crate::sync::keys::{self, Published};
use crate::sync::wire::{self, Owner};
use crate::sync::{Client, State};

pub fn not_portable() -> Error {
    Code::KeyRequired.because(
        "no other device could open this vault, so it cannot sync: open it with a `passphrase` or `key`, \
         or call memory.changePassphrase",
    )
}

impl Engine {
    pub(super) fn is_portable(&self) -> bool {
        self.keyring.has(SecretKind::Passphrase) || self.keyring.has(SecretKind::Key)
    }

    /// Another tab may have changed the keyring since this one opened the vault.
    fn reread_keyring(&mut self) -> Progress<()> {
        if let Some(keyring) =
            self.log.shelf.peek_raw(KEYRINGS[0])?.and_then(|bytes| Keyring::decode(bytes).ok())
        {
            self.keyring = keyring;
        }
        Ok(())
    }

    /// Dates any change of the keyring that sync has not seen yet.
    pub(super) fn follow_keyring(&mut self, state: &mut State, now: Millis) -> Progress<()> {
        let is_known = |keyring: &Keyring| wire::digest(&keys::portable(keyring)) == state.keyring.1;
        if !is_known(&self.keyring) {
            self.reread_keyring()?;
            if !is_known(&self.keyring) {
                let changed = now.max(state.keyring.0.saturating_add(1));
                state.keyring = (changed, wire::digest(&keys::portable(&self.keyring)));
            }
        }
        Ok(())
    }

    fn own_keyring(&self, state: &State) -> Published {
        Published { changed: state.keyring.0, keyring: keys::portable(&self.keyring) }
    }

    /// The keyring for the Worker. Paired devices publish none: each is locked in its own way.
    pub(super) fn published(&self, state: &State) -> Result<Vec<u8>> {
        if state.renewal.is_some() { Ok(vec![]) } else { self.own_keyring(state).encode(&self.key) }
    }

    /// Makes this device's keyring and the Worker's, `held`, the same. The first key to reach the Worker
    /// wins, and under one key the later keyring does.
    pub(super) fn settle_keyring(
        &mut self,
        client: &mut Client,
        state: &mut State,
        owner: Owner,
        held: &[u8],
    ) -> Progress<()> {
        let theirs = match (owner, state.renewal.is_some()) {
            (Owner::OtherVault, true) => {
                return Err(Code::WrongKey
                    .because("the account has another vault key: reset this device and pair it again")
                    .into());
            }
            (_, true) => None,
            (Owner::Nobody, _) if self.is_portable() => None,
            (Owner::Nobody, _) => return Err(not_portable().into()),
            (Owner::ThisVault, _) => match Published::verify(held, &self.key) {
                Ok(theirs) => Some(theirs).filter(|theirs| *theirs >= self.own_keyring(state)),
                Err(error) if error.code == Code::NewerVersion => return Err(error.into()),
                Err(error) => {
                    client.problems.push(error);
                    None
                }
            },
            (Owner::OtherVault, _) => Some(self.join(held)?),
        };
        self.log.shelf.put_raw(VACANT, None);
        let Some(theirs) = theirs else {
            client.publish(held, self.published(state)?);
            return Ok(());
        };
        self.keyring = Keyring::decode(&theirs.keyring)?;
        self.store_keyring();
        state.keyring = (theirs.changed, wire::digest(&theirs.keyring));
        client.begin(true);
        Ok(())
    }

    /// Puts the vault under the account's key. The caller stores the keyring that is returned.
    fn join(&mut self, held: &[u8]) -> Progress<Published> {
        self.log.need_all()?;
        let (key, published) = Published::unlock(held, &self.secrets.portable()?).inspect_err(|_| {
            if self.log.record_count() == 0 {
                self.log.shelf.put_raw(VACANT, Some(vec![]));
            }
        })?;
        if key.id() == self.key.id() {
            return Err(Code::Damaged
                .because("the Worker holds this vault's keyring, yet denies it the log")
                .into());
        }
        self.rekey(key)?;
        Ok(published)
    }

    /// Puts the vault under a key that came by pairing, locked as it is now.
    pub(super) fn pair_with(&mut self, key: VaultKey) -> Progress<()> {
        if key.id() == self.key.id() {
            return Ok(());
        }
        self.log.need_all()?;
        let mut secrets =
            if self.is_portable() { self.secrets.portable()? } else { self.secrets.device()? };
        secrets.retain(|secret| secret.kind != SecretKind::Recovery);
        // A mistyped `unlock` may have left secrets that are not this vault's.
        if secrets.is_empty() || self.keyring.unlock(&secrets).is_err() {
            return Err(Code::KeyRequired
                .because("to pair, open the vault with its passphrase or key")
                .into());
        }
        let keyring = Keyring::new(&key, &secrets, &mut self.log.random)?;
        self.rekey(key)?;
        self.keyring = keyring;
        self.store_keyring();
        Ok(())
    }

    fn rekey(&mut self, key: VaultKey) -> Progress<()> {
        let sealer = Sealer::new(&key, "records", self.log.random.fork());
        self.log.reseal(sealer, &self.key.derive("block tags"))?;
        (self.markers, self.key, self.sync) = (markers(&key, &self.log), key, None);
        Ok(())
    }

    /// Takes other secrets to join with, and says whether they open the vault as it is now.
    pub(super) fn sync_offer(&mut self, secrets: Secrets) -> Progress<bool> {
        let offered = secrets.portable()?;
        if offered.is_empty() {
            return Err(Code::InvalidArgument
                .because("unlock takes a `passphrase`, `recoveryCode` or `key`")
                .into());
        }
        self.secrets = Secrets { device_key: self.secrets.device_key.take(), ..secrets };
        Ok(self.keyring.unlock(&offered).is_ok())
    }

    /// The secret half of a pairing code, and the parcel for the Worker.
    pub(super) fn sync_pair(&mut self) -> Progress<(String, String)> {
        Ok(keys::wrap(&self.key, &mut self.log.random)?)
    }

    /// Wraps the same vault key under a new passphrase, which takes the place of the old one or the device key.
    pub(super) fn change_passphrase(&mut self, now: Millis, passphrase: Zeroizing<String>) -> Progress<()> {
        let (secret, mut state) = (Secret::passphrase(&passphrase)?, self.sync_state()?);
        self.reread_keyring()?;
        let mut keyring = self.keyring.clone();
        [SecretKind::Passphrase, SecretKind::Device].into_iter().for_each(|kind| keyring.remove(kind));
        keyring.add(&self.key, &secret, &mut self.log.random)?;
        (self.keyring, self.secrets.passphrase, self.changed) = (keyring, Some(passphrase), true);
        self.store_keyring();
        self.follow_keyring(&mut state, now)?;
        Ok(self.keep_sync_state(&state)?)
    }
}
