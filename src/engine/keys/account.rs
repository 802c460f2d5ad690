//! The vault's key and keyring across devices: joining, pairing and changing the passphrase.

use zeroize::Zeroizing;

use super::ring::{Keys, markers};
use super::secrets::Secrets;
use crate::base::{Code, Error, Millis, Result};
use crate::formats::encryption::{Keyring, Sealer, Secret, SecretKind, VaultKey};
use crate::storage::log::Log;
use crate::storage::store::{KEYRINGS, VACANT};
use crate::sync::keys::{self, Published};
use crate::sync::wire::{self, Owner};
use crate::sync::{Client, State};

pub fn not_portable() -> Error {
    Code::KeyRequired.because(
        "no other device could open this vault, so it cannot sync: open it with a `passphrase` or `key`, \
         or call memory.changePassphrase",
    )
}

impl Keys {
    /// Another tab may have changed the keyring since this one opened the vault.
    async fn reread_keyring(&mut self, log: &Log) -> Result<()> {
        if let Some(keyring) =
            log.sealed.read_raw(KEYRINGS[0]).await?.and_then(|bytes| Keyring::decode(&bytes).ok())
        {
            self.keyring = keyring;
        }
        Ok(())
    }

    /// Dates any change of the keyring that sync has not seen yet.
    pub async fn follow_keyring(&mut self, log: &Log, state: &mut State, now: Millis) -> Result<()> {
        let is_known = |keyring: &Keyring| wire::digest(&keys::portable(keyring)) == state.keyring.1;
        if !is_known(&self.keyring) {
            self.reread_keyring(log).await?;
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
    pub fn published(&self, state: &State) -> Result<Vec<u8>> {
        if state.renewal.is_some() { Ok(vec![]) } else { self.own_keyring(state).encode(&self.key) }
    }

    /// Makes this device's keyring and the Worker's, `held`, the same. The first key to reach the Worker
    /// wins, and under one key the later keyring does.
    pub async fn settle_keyring(
        &mut self,
        log: &mut Log,
        client: &mut Client,
        state: &mut State,
        owner: Owner,
        held: &[u8],
    ) -> Result<()> {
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
            (Owner::OtherVault, _) => Some(self.join(log, held).await?),
        };
        log.sealed.put_raw(VACANT, None);
        let Some(theirs) = theirs else {
            client.publish(held, self.published(state)?);
            return Ok(());
        };
        self.keyring = Keyring::decode(&theirs.keyring)?;
        self.store_keyring(log);
        state.keyring = (theirs.changed, wire::digest(&theirs.keyring));
        client.begin(true);
        Ok(())
    }

    /// Puts the vault under the account's key. The caller stores the keyring that is returned.
    async fn join(&mut self, log: &mut Log, held: &[u8]) -> Result<Published> {
        let (key, published) = Published::unlock(held, &self.secrets.portable()?)?;
        if key.id() == self.key.id() {
            return Err(Code::Damaged
                .because("the Worker holds this vault's keyring, yet denies it the log")
                .into());
        }
        self.rekey(log, key).await?;
        Ok(published)
    }

    /// Puts the vault under a key that came by pairing, locked as it is now.
    pub async fn pair_with(&mut self, log: &mut Log, key: VaultKey) -> Result<()> {
        if key.id() == self.key.id() {
            return Ok(());
        }
        let mut secrets =
            if self.is_portable() { self.secrets.portable()? } else { self.secrets.device()? };
        secrets.retain(|secret| secret.kind != SecretKind::Recovery);
        // A mistyped `unlock` may have left secrets that are not this vault's.
        if secrets.is_empty() || self.keyring.unlock(&secrets).is_err() {
            return Err(Code::KeyRequired
                .because("to pair, open the vault with its passphrase or key")
                .into());
        }
        let keyring = Keyring::new(&key, &secrets, &mut log.random)?;
        self.rekey(log, key).await?;
        self.keyring = keyring;
        self.store_keyring(log);
        Ok(())
    }

    async fn rekey(&mut self, log: &mut Log, key: VaultKey) -> Result<()> {
        let sealer = Sealer::new(&key, "records", log.random.fork());
        log.reseal(sealer, &self.key.derive("block tags")).await?;
        (self.markers, self.key) = (markers(&key, log), key);
        Ok(())
    }

    /// Takes other secrets to join with, and says whether they open the vault as it is now.
    pub fn offer(&mut self, secrets: Secrets) -> Result<bool> {
        let offered = secrets.portable()?;
        if offered.is_empty() {
            return Err(Code::InvalidArgument
                .because("unlock takes a `passphrase`, `recoveryCode` or `key`")
                .into());
        }
        self.secrets = Secrets { device_key: self.secrets.device_key.take(), ..secrets };
        Ok(self.keyring.unlock(&offered).is_ok())
    }

    /// Wraps the same vault key under a new passphrase, which takes the place of the old one or the device key.
    pub async fn change_passphrase(
        &mut self,
        log: &mut Log,
        now: Millis,
        passphrase: Zeroizing<String>,
    ) -> Result<()> {
        let (secret, mut state) = (Secret::passphrase(&passphrase)?, State::of(log)?);
        self.reread_keyring(log).await?;
        let mut keyring = self.keyring.clone();
        [SecretKind::Passphrase, SecretKind::Device].into_iter().for_each(|kind| keyring.remove(kind));
        keyring.add(&self.key, &secret, &mut log.random)?;
        (self.keyring, self.secrets.passphrase) = (keyring, Some(passphrase));
        self.store_keyring(log);
        self.follow_keyring(log, &mut state, now).await?;
        state.keep_in(log)
    }
}
