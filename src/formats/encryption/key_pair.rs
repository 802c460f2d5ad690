//! Sending a vault key to somebody who is not there, with HPKE (RFC 9180): X25519, HKDF-SHA256 and AES-256-GCM.
//!
//! It is used with a pre-shared key. With a public key alone, the Worker could wrap a vault key of its own making
//! for a user's passphrase, and read what a new device then uploads.

use std::convert::Infallible;

use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::rand_core::{TryCryptoRng, TryRng};
use hpke::{Deserializable, HpkeError, Kem, OpModeR, OpModeS, PskBundle, Serializable};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::VaultKey;
use crate::base::{Code, Id, Random, Result};

const INFO: &[u8] = b"kedge 2 vault key";

/// What it takes to wrap a key for the holder of a [`KeyPair`], and not to unwrap one. It is only stored sealed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Recipient {
    public: [u8; 32],
    shared: [u8; 32],
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeyPair {
    seed: Zeroizing<[u8; 32]>,
    pub recipient: Recipient,
}

impl Recipient {
    pub fn id(&self) -> Id {
        Id::of(&[&self.public])
    }

    /// The encapsulated key and the ciphertext, in hex.
    pub(super) fn wrap(&self, key: &VaultKey, random: &mut Random) -> Result<String> {
        let mut seal = || -> Result<String, HpkeError> {
            let mode = OpModeS::Psk(PskBundle::new(&self.shared, INFO)?);
            let public = Deserializable::from_bytes(&self.public)?;
            let (encapsulated, sealed) = hpke::single_shot_seal_with_rng::<AesGcm256, HkdfSha256, X25519>(
                &mode,
                &public,
                INFO,
                &*key.0,
                &[],
                &mut Source(random),
            )?;
            Ok(hex::encode([&encapsulated.to_bytes()[..], &sealed].concat()))
        };
        seal().map_err(|_| Code::Damaged.because("the keyring holds a public key that cannot be used"))
    }
}

impl KeyPair {
    pub fn generate(random: &mut Random) -> KeyPair {
        KeyPair::of(&VaultKey::generate(random))
    }

    pub(super) fn of(key: &VaultKey) -> KeyPair {
        let seed = key.derive("key pair");
        let public = X25519::derive_keypair(&*seed).1.to_bytes().into();
        KeyPair { seed, recipient: Recipient { public, shared: *key.derive("pre-shared key") } }
    }

    pub(super) fn open(&self, wrapped: &str) -> Option<VaultKey> {
        let bytes = hex::decode(wrapped).ok()?;
        let (encapsulated, sealed) = bytes.split_at_checked(32)?;
        let mode = OpModeR::Psk(PskBundle::new(&self.recipient.shared, INFO).ok()?);
        let (private, _) = X25519::derive_keypair(&*self.seed);
        let encapsulated = Deserializable::from_bytes(encapsulated).ok()?;
        let opened = hpke::single_shot_open::<AesGcm256, HkdfSha256, X25519>(
            &mode,
            &private,
            &encapsulated,
            INFO,
            sealed,
            &[],
        );
        VaultKey::from_bytes(opened.ok()?)
    }
}

/// The core's randomness, as `hpke` takes it.
struct Source<'a>(&'a mut Random);

impl TryRng for Source<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.number())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(u64::from_le_bytes(self.0.bytes()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.chunks_mut(32).for_each(|chunk| chunk.copy_from_slice(&self.0.bytes::<32>()[..chunk.len()]));
        Ok(())
    }
}

impl TryCryptoRng for Source<'_> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_opens_only_for_its_recipient_and_a_public_key_alone_forges_none() {
        let mut random = Random::new([7; 32]);
        let (pair, other) = (KeyPair::generate(&mut random), KeyPair::generate(&mut random));
        let key = VaultKey::generate(&mut random);
        let wrapped = pair.recipient.wrap(&key, &mut random).unwrap();
        assert!(pair.open(&wrapped) == Some(key.clone()) && other.open(&wrapped).is_none());
        let guessed = Recipient { shared: [1; 32], ..pair.recipient.clone() };
        assert!(pair.open(&guessed.wrap(&key, &mut random).unwrap()).is_none());
    }
}
