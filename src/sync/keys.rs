//! How the vault key reaches another device: in the keyring that the Worker holds, or in a pairing parcel.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_bytes::ByteBuf;
use zeroize::Zeroizing;

use super::wire;
use crate::base::{Code, Error, Millis, Random, Result};
use crate::formats::encryption::{Keyring, Secret, SecretKind, VaultKey};

/// The length of a pairing code's secret half: 16 bytes in base64url.
pub const PAIRING_SECRET_LENGTH: usize = 22;

/// A keyring as the Worker holds it. Of two, the one changed later wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Published {
    pub changed: Millis,
    pub keyring: Vec<u8>,
}

fn altered() -> Error {
    Code::Damaged.because("the keyring on the Worker was altered, and was not used")
}

/// The slots that work on any device.
pub fn portable(keyring: &Keyring) -> Vec<u8> {
    let mut keyring = keyring.clone();
    keyring.remove(SecretKind::Device);
    keyring.encode()
}

impl Published {
    /// Ends in a MAC, or the Worker could lock every device out with slots that open nothing.
    pub fn encode(&self, key: &VaultKey) -> Result<Vec<u8>> {
        let mut bytes = wire::encode(&(self.changed, serde_bytes::Bytes::new(&self.keyring)))?;
        bytes.extend(blake3::keyed_hash(&key.derive("sync keyring"), &bytes).as_bytes());
        Ok(bytes)
    }

    fn read(bytes: &[u8]) -> Result<Published> {
        let (body, _) = bytes.split_last_chunk::<32>().ok_or_else(altered)?;
        let (changed, keyring): (Millis, ByteBuf) = wire::decode(body)?;
        Ok(Published { changed, keyring: keyring.into_vec() })
    }

    /// Fails with `damaged` unless a holder of `key` wrote the bytes.
    pub fn verify(bytes: &[u8], key: &VaultKey) -> Result<Published> {
        let (body, tag) = bytes.split_last_chunk::<32>().ok_or_else(altered)?;
        if blake3::keyed_hash(&key.derive("sync keyring"), body) != *tag {
            return Err(altered());
        }
        Published::read(bytes)
    }

    /// The key of a vault that this device has not joined yet.
    pub fn unlock(bytes: &[u8], secrets: &[Secret]) -> Result<(VaultKey, Published)> {
        let key = Keyring::decode(&Published::read(bytes)?.keyring)?.unlock(secrets).map_err(|error| {
            let remedy = "give the one used on the first device to memory.account.unlock";
            error.code.because(format!("the account's vault cannot be opened, since {error}: {remedy}"))
        })?;
        Published::verify(bytes, &key).map(|published| (key, published))
    }
}

fn pairing_key(secret: &str) -> Result<Secret> {
    Secret::raw(SecretKind::Key, &*Zeroizing::new(blake3::derive_key("kedge 1 pairing", secret.as_bytes())))
}

/// The secret half of a new pairing code, and the parcel for the Worker: `key`, sealed under that secret.
pub fn wrap(key: &VaultKey, random: &mut Random) -> Result<(String, String)> {
    let secret = BASE64.encode(random.bytes::<16>());
    let parcel = Keyring::new(key, &[pairing_key(&secret)?], random)?.encode();
    Ok((secret, BASE64.encode(parcel)))
}

pub fn unwrap(parcel: &str, secret: &str) -> Result<VaultKey> {
    let keyring = Keyring::decode(&BASE64.decode(parcel).unwrap_or_default())?;
    keyring
        .unlock(&[pairing_key(secret)?])
        .map_err(|_| Code::WrongKey.because("the pairing code is mistyped"))
}
