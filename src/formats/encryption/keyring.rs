//! The keyring: the vault key, wrapped once under each secret that may open the vault.

use argon2::{Algorithm, Argon2, Params, Version};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{Sealer, VERSION, VaultKey, check_version};
use crate::base::{Code, Error, Id, Random, Result, json};

/// Argon2id at 19 MiB, two passes and one lane, as OWASP recommends.
const ARGON2: (u32, u32) = (19 * 1024, 2);
/// Crockford's base 32, which has no letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_LENGTH: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SecretKind {
    Passphrase,
    Key,
    Recovery,
    Device,
}

#[derive(Clone)]
pub struct Secret {
    pub kind: SecretKind,
    bytes: Zeroizing<Vec<u8>>,
}

impl Secret {
    /// `text` must be in Unicode form NFKC, so that every keyboard gives the same bytes.
    pub fn passphrase(text: &str) -> Result<Secret> {
        if text.is_empty() {
            return Err(Code::InvalidArgument.because("the passphrase is empty"));
        }
        Ok(Secret { kind: SecretKind::Passphrase, bytes: text.as_bytes().to_vec().into() })
    }

    /// A raw key or a device key.
    pub fn raw(kind: SecretKind, bytes: &[u8]) -> Result<Secret> {
        if bytes.len() != 32 {
            return Err(Code::InvalidArgument.because(format!("a key must be 32 bytes, not {}", bytes.len())));
        }
        Ok(Secret { kind, bytes: bytes.to_vec().into() })
    }

    /// A recovery code as people type it: in either case, with or without separators.
    pub fn recovery(code: &str) -> Result<Secret> {
        let symbol = |c: u8| match c.to_ascii_uppercase() {
            b'O' => b'0',
            b'I' | b'L' => b'1',
            c => c,
        };
        let bytes: Vec<u8> = code.bytes().filter(u8::is_ascii_alphanumeric).map(symbol).collect();
        if bytes.len() != CODE_LENGTH {
            return Err(Code::WrongKey.because("a recovery code has seven groups of four letters and digits"));
        }
        Ok(Secret { kind: SecretKind::Recovery, bytes: bytes.into() })
    }

    fn sealer(&self, salt: Id, random: Random) -> Result<Sealer> {
        let mut key = Zeroizing::new([0; 32]);
        if self.kind == SecretKind::Passphrase {
            Params::new(ARGON2.0, ARGON2.1, 1, None)
                .map(|params| Argon2::new(Algorithm::Argon2id, Version::V0x13, params))
                .and_then(|argon2| argon2.hash_password_into(&self.bytes, &salt.0, &mut *key))
                .map_err(|error| {
                    Code::InvalidArgument.because(format!("the passphrase cannot be used: {error}"))
                })?;
        } else {
            *key = blake3::Hasher::new_derive_key("kedge 1 slot")
                .update(&salt.0)
                .update(&self.bytes)
                .finalize()
                .into();
        }
        Ok(Sealer::new(&VaultKey(key), "keyring", random))
    }
}

impl VaultKey {
    /// 140 bits derived from the key, so that it is the same whenever and wherever it is asked for.
    pub fn recovery_code(&self) -> String {
        let bytes = self.derive("recovery code");
        let group =
            |four: &[u8]| four.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect();
        bytes[..CODE_LENGTH].chunks(4).map(group).collect::<Vec<String>>().join("-")
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Slot {
    kind: SecretKind,
    salt: Id,
    wrapped: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Keyring {
    version: u8,
    pub vault: Id,
    slots: Vec<Slot>,
}

impl Keyring {
    /// A keyring that each of `secrets`, and the key's own recovery code, opens.
    pub fn new(key: &VaultKey, secrets: &[Secret], random: &mut Random) -> Result<Keyring> {
        let mut keyring = Keyring { version: VERSION, vault: key.id(), slots: vec![] };
        for secret in secrets.iter().chain([&Secret::recovery(&key.recovery_code())?]) {
            keyring.add(key, secret, random)?;
        }
        Ok(keyring)
    }

    /// JSON, a line break and a checksum. The checksum tells damage from a wrong secret.
    pub fn encode(&self) -> Vec<u8> {
        let text = json::write(self);
        format!("{text}\n{}", Id::of(&[text.as_bytes()])).into_bytes()
    }

    pub fn decode(bytes: &[u8]) -> Result<Keyring> {
        let checked = str::from_utf8(bytes).ok().and_then(|whole| whole.rsplit_once('\n'));
        let (text, _) = checked
            .filter(|(text, sum)| sum.parse() == Ok(Id::of(&[text.as_bytes()])))
            .ok_or_else(|| Code::Damaged.because("the keyring is damaged"))?;
        let fields: serde_json::Value = json::parse(text, Code::Damaged, "the keyring")?;
        check_version(fields["version"].as_u64().unwrap_or_default(), "the vault")?;
        json::parse(text, Code::Damaged, "the keyring")
    }

    /// Marks the vault as this version's, so that earlier releases refuse it.
    pub fn upgrade(&mut self) {
        self.version = VERSION;
    }

    pub fn has(&self, kind: SecretKind) -> bool {
        self.slots.iter().any(|slot| slot.kind == kind)
    }

    pub fn add(&mut self, key: &VaultKey, secret: &Secret, random: &mut Random) -> Result<()> {
        let salt = Id(random.bytes());
        let wrapped = secret.sealer(salt, random.fork())?.seal(&self.vault.to_string(), key.0.to_vec());
        self.slots.push(Slot { kind: secret.kind, salt, wrapped: hex::encode(wrapped) });
        Ok(())
    }

    pub fn remove(&mut self, kind: SecretKind) {
        self.slots.retain(|slot| slot.kind != kind);
    }

    /// The key, if any of `secrets` opens a slot. The error speaks of the first.
    pub fn unlock(&self, secrets: &[Secret]) -> Result<VaultKey> {
        for secret in secrets {
            for slot in self.slots.iter().filter(|slot| slot.kind == secret.kind) {
                let wrapped = hex::decode(&slot.wrapped).unwrap_or_default();
                let opened =
                    secret.sealer(slot.salt, Random::new([0; 32]))?.open(&self.vault.to_string(), wrapped);
                if let Some(key) =
                    opened.ok().map(Zeroizing::new).and_then(|key| <[u8; 32]>::try_from(&key[..]).ok())
                {
                    return Ok(VaultKey(key.into()));
                }
            }
        }
        Err(self.refusal(secrets.first().map(|secret| secret.kind)))
    }

    fn refusal(&self, tried: Option<SecretKind>) -> Error {
        let needed = match (self.has(SecretKind::Passphrase), self.has(SecretKind::Key)) {
            (true, _) => "its passphrase or recovery code",
            (_, true) => "its key or recovery code",
            _ => "its recovery code",
        };
        match tried {
            Some(SecretKind::Passphrase) => Code::WrongPassphrase.because("the passphrase is wrong"),
            Some(SecretKind::Key) => Code::WrongKey.because("the key is wrong"),
            Some(SecretKind::Recovery) => Code::WrongKey.because("the recovery code is wrong"),
            Some(SecretKind::Device) | None => {
                Code::KeyRequired.because(format!("the vault is locked: give {needed}"))
            }
        }
    }
}
