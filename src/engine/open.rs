//! Opening a vault, or making one in an empty store.

use serde::Deserialize;
use zeroize::Zeroizing;

use super::{Engine, index};
use crate::base::{Code, Error, Id, Random, Result, json};
use crate::formats::request::Markers;
use crate::formats::vault::{Keyring, Sealer, Secret, SecretKind, VaultKey};
use crate::language::privacy::{self, FindPersonal, Level, Redactor};
use crate::memory::summary::Weights;
use crate::storage::log::{KEYRINGS, Log};

const DEFAULT_BUDGET: u32 = 32_768;

/// The secrets that a call may bring. Keys are in hex.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Secrets {
    pub passphrase: Option<Zeroizing<String>>,
    pub key: Option<Zeroizing<String>>,
    pub recovery_code: Option<Zeroizing<String>>,
    pub device_key: Option<Zeroizing<String>>,
}

fn raw(kind: SecretKind, digits: &str) -> Result<Secret> {
    Secret::raw(kind, &Zeroizing::new(hex::decode(digits).unwrap_or_default()))
}

impl Secrets {
    /// Those that a person or an app gave, and that work on any device.
    pub fn portable(&self) -> Result<Vec<Secret>> {
        let passphrase = self.passphrase.as_ref().map(|text| Secret::passphrase(text));
        let key = self.key.as_ref().map(|digits| raw(SecretKind::Key, digits));
        [passphrase, key, self.recovery_code.as_ref().map(|code| Secret::recovery(code))]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn device(&self) -> Result<Vec<Secret>> {
        self.device_key.iter().map(|digits| raw(SecretKind::Device, digits)).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub secrets: Secrets,
    pub budget: Option<u32>,
    pub redact: Level,
    pub patterns: Vec<(String, String)>,
    /// What "strict" needs. Without it, that level masks everything.
    #[serde(skip)]
    pub personal: Option<FindPersonal>,
    /// How much each subject weighs in summaries.
    pub subjects: Vec<(String, f32)>,
    /// Names the app's embedder, if it has one.
    pub embedder: Option<String>,
    embeds_images: bool,
}

/// What the store holds under `KEYRINGS` and `HEAD`.
#[derive(Default)]
pub struct Stored {
    pub keyrings: [Option<Vec<u8>>; 2],
    pub head: Option<Vec<u8>>,
}

impl Stored {
    fn keyring(&self) -> Result<Option<Keyring>> {
        let copies: Vec<Result<Keyring>> =
            self.keyrings.iter().flatten().map(|bytes| Keyring::decode(bytes)).collect();
        let newer = |copy: &&Result<Keyring>| {
            copy.as_ref().is_err_and(|error: &Error| error.code == Code::NewerVersion)
        };
        match copies.iter().find(newer).or(copies.iter().find(|copy| copy.is_ok())).or(copies.first()) {
            None if self.head.is_some() => {
                Err(Code::Damaged.because("the vault's keyring is missing, so nothing in it can be opened"))
            }
            best => best.cloned().transpose(),
        }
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

pub(super) fn markers(key: &VaultKey, log: &Log) -> Markers {
    Markers::new(key.derive("block tags")).accepting(log.former_tag_keys().collect())
}

impl Engine {
    /// Opens the vault. Follow it with a call and a commit, without unlocking the store.
    pub fn open(options: &Options, stored: &Stored, mut random: Random) -> Result<Engine> {
        let redactor = Redactor::new(
            options.redact,
            &options.patterns,
            options.personal.unwrap_or(privacy::everything),
        )?;
        let known = stored.keyring()?;
        let (key, keyring) = match known.clone() {
            Some(mut keyring) => (unlock(&mut keyring, &options.secrets, &mut random)?, keyring),
            None => {
                let portable = options.secrets.portable()?;
                let secrets = if portable.is_empty() { options.secrets.device()? } else { portable };
                if secrets.is_empty() {
                    return Err(Code::KeyRequired
                        .because("this store has no device key: give a `passphrase` or a `key`"));
                }
                let key = VaultKey::generate(&mut random);
                let keyring = Keyring::new(&key, &secrets, &mut random)?;
                (key, keyring)
            }
        };
        let mut log = Log::new(Sealer::new(&key, "records", random.fork()), random);
        let recovering = known.is_some() && !log.follow(stored.head.as_deref().unwrap_or_default());
        let masking = Id::of(&[&[options.redact as u8], json::write(&options.patterns).as_bytes()]);
        let mut engine = Engine {
            markers: markers(&key, &log),
            secrets: options.secrets.clone(),
            sync: None,
            budget: options.budget.unwrap_or(DEFAULT_BUDGET),
            index: index::Index::new(masking, options.embedder.as_deref(), options.embeds_images),
            epoch: log.epoch,
            log,
            key,
            keyring,
            redactor,
            subjects: Weights::new(
                options.subjects.iter().map(|(subject, weight)| (subject.as_str(), *weight)),
            ),
            recovering,
            threads: Default::default(),
            sessions: Default::default(),
            seen: Default::default(),
            outlines: Default::default(),
            transfer: Default::default(),
            events: vec![],
            changed: false,
        };
        let encoded = Some(engine.keyring.encode());
        if stored.keyrings.iter().any(|copy| *copy != encoded) {
            if known.is_some() && stored.keyrings[0] != stored.keyrings[1] {
                engine.log.shelf.report("one of the keyring's two copies");
            }
            engine.store_keyring();
        }
        Ok(engine)
    }

    pub(super) fn store_keyring(&mut self) {
        KEYRINGS.iter().for_each(|name| self.log.shelf.put_raw(name, Some(self.keyring.encode())));
    }
}
