//! Opening a vault, or making one in an empty store.

use std::rc::Rc;

use super::ring::Keys;
use super::secrets::Secrets;
use crate::base::{Code, Error, Random, Result};
use crate::formats::encryption::{Keyring, Sealer, SecretKind, VaultKey};
use crate::storage::log::Log;
use crate::storage::store::{KEYRINGS, Store};

pub struct Opened {
    pub keys: Keys,
    pub log: Log,
    /// The store held no vault.
    pub is_new: bool,
}

/// The better of the keyring's stored copies. One from a later version refuses the vault.
fn best_keyring(copies: &[Option<Vec<u8>>], has_head: bool) -> Result<Option<Keyring>> {
    let copies: Vec<Result<Keyring>> = copies.iter().flatten().map(|bytes| Keyring::decode(bytes)).collect();
    let newer =
        |copy: &&Result<Keyring>| copy.as_ref().is_err_and(|error: &Error| error.code == Code::NewerVersion);
    match copies.iter().find(newer).or(copies.iter().find(|copy| copy.is_ok())).or(copies.first()) {
        None if has_head => {
            Err(Code::Damaged.because("the vault's keyring is missing, so nothing in it can be opened"))
        }
        best => best.cloned().transpose(),
    }
}

/// The vault key. A vault that has only a device key takes on the first passphrase or key that it is opened
/// with, and gives up the device key; one opened by its recovery code takes this device's key again.
fn unlock(keyring: &mut Keyring, secrets: &Secrets, random: &mut Random) -> Result<VaultKey> {
    let (portable, device) = (secrets.portable()?, secrets.device()?);
    if keyring.has(SecretKind::Passphrase) || keyring.has(SecretKind::Key) {
        return keyring.unlock(if portable.is_empty() { &device } else { &portable });
    }
    let (codes, chosen): (Vec<_>, Vec<_>) =
        portable.into_iter().partition(|secret| secret.kind == SecretKind::Recovery);
    let key = keyring.unlock(if codes.is_empty() { &device } else { &codes })?;
    if !chosen.is_empty() || keyring.unlock(&device).is_err() {
        keyring.remove(SecretKind::Device);
        if chosen.is_empty() { &device } else { &chosen }
            .iter()
            .try_for_each(|secret| keyring.add(&key, secret, random))?;
    }
    Ok(key)
}

fn create(secrets: &Secrets, random: &mut Random) -> Result<(VaultKey, Keyring)> {
    let portable = secrets.portable()?;
    let secrets = if portable.is_empty() { secrets.device()? } else { portable };
    if secrets.is_empty() {
        return Err(Code::KeyRequired.because("this store has no device key: give a `passphrase` or a `key`"));
    }
    let key = VaultKey::generate(random);
    let keyring = Keyring::new(&key, &secrets, random)?;
    Ok((key, keyring))
}

/// Opens the vault in a locked store whose head is `head`, and commits whatever that had to make or mend.
pub async fn open(
    store: Rc<dyn Store>,
    mut secrets: Secrets,
    head: Option<Vec<u8>>,
    mut random: Random,
) -> Result<Opened> {
    let copies = store.read(KEYRINGS.map(String::from).into()).await?;
    secrets.device_key = match store.device_key().await {
        // A vault with a passphrase or key must open where there can be no device key.
        Err(_) if !secrets.portable()?.is_empty() => None,
        key => key?,
    };
    let known = best_keyring(&copies, head.is_some())?;
    let is_new = known.is_none();
    let (key, mut keyring) = match known {
        Some(mut keyring) => (unlock(&mut keyring, &secrets, &mut random)?, keyring),
        None => create(&secrets, &mut random)?,
    };
    keyring.upgrade();
    let mut log = Log::new(store, Sealer::new(&key, "records", random.fork()), random);
    if !is_new && !log.follow(&head.unwrap_or_default()) {
        log.recover().await?;
        log.ready().await?;
    }
    let keys = Keys::new(key, keyring, secrets, &log);
    if copies.iter().any(|copy| *copy != Some(keys.keyring.encode())) {
        if !is_new && copies[0] != copies[1] {
            log.sealed.report("one of the keyring's two copies");
        }
        keys.store_keyring(&mut log);
    }
    log.commit().await?;
    Ok(Opened { keys, log, is_new })
}
