//! How the vault key reaches another device: in the keyring that the Worker holds, or in a pairing parcel.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_bytes::{ByteBuf, Bytes};
use zeroize::Zeroizing;

use super::batch::proof;
use super::roster::Roster;
use super::wire::{self, Action};
use crate::base::{Code, Error, Millis, Random, Result};
use crate::formats::encryption::{Keyring, Secret, SecretKind, VaultKey};

/// The length of a pairing code's secret half: 16 bytes in base64url.
pub const PAIRING_SECRET_LENGTH: usize = 22;

/// A keyring as the Worker holds it.
pub struct Published<'a> {
    pub keyring: Keyring,
    first_version: Option<FirstVersion<'a>>,
}

/// Version 1 had no roster. It dated the keyring, and ended in a MAC.
struct FirstVersion<'a> {
    changed: Millis,
    body: &'a [u8],
    tag: [u8; 32],
}

fn altered() -> Error {
    Code::Damaged.because("the keyring on the Worker was altered, and was not used")
}

impl<'a> Published<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Published<'a>> {
        let (keyring, first_version) = match bytes.split_last_chunk::<32>() {
            Some((body @ [1, ..], &tag)) => {
                let (changed, keyring): (Millis, ByteBuf) = wire::decode(body)?;
                (keyring, Some(FirstVersion { changed, body, tag }))
            }
            _ => (wire::decode(bytes)?, None),
        };
        Ok(Published { keyring: Keyring::decode(&keyring)?, first_version })
    }

    /// Fails with `damaged` unless a holder of `key` wrote the keyring.
    pub fn roster(&self, key: &VaultKey) -> Result<Roster> {
        match self.first_version {
            _ if self.keyring.vault != key.id() => Err(altered()),
            None => self.keyring.contents(key).ok().flatten().ok_or_else(altered),
            Some(FirstVersion { changed, body, tag }) => {
                if blake3::keyed_hash(&key.derive("sync keyring"), body) != tag {
                    return Err(altered());
                }
                Roster::inherited(key, self.keyring.inherited_locks(key), changed)
            }
        }
    }
}

/// The request that puts `roster` on the Worker in place of `held`.
pub fn publish(key: &VaultKey, roster: &Roster, held: &[u8], random: &mut Random) -> Result<Action> {
    let mut keyring = Keyring::new(key);
    keyring.set_locks(key, &roster.joining_locks(key)?, random)?;
    roster.members.iter().try_for_each(|member| keyring.add_box(key, &member.inbox, random))?;
    keyring.seal(key, roster, random);
    Ok(Action::Rekey {
        expected: wire::digest(held),
        keyring: wire::encode(&Bytes::new(&keyring.encode()))?,
        former: roster.former.values().map(proof).collect(),
        removed: roster.removed.iter().copied().collect(),
    })
}

fn pairing_key(secret: &str) -> Result<Secret> {
    Secret::raw(SecretKind::Key, &*Zeroizing::new(blake3::derive_key("kedge 1 pairing", secret.as_bytes())))
}

/// The secret half of a new pairing code, and the parcel for the Worker: `key`, sealed under that secret.
pub fn wrap(key: &VaultKey, random: &mut Random) -> Result<(String, String)> {
    let secret = BASE64.encode(random.bytes::<16>());
    let parcel = Keyring::for_secret(key, &pairing_key(&secret)?, random)?.encode();
    Ok((secret, BASE64.encode(parcel)))
}

pub fn unwrap(parcel: &str, secret: &str) -> Result<VaultKey> {
    let keyring = Keyring::decode(&BASE64.decode(parcel).unwrap_or_default())?;
    keyring
        .unlock(&[pairing_key(secret)?])
        .map_err(|_| Code::WrongKey.because("the pairing code is mistyped"))
}
