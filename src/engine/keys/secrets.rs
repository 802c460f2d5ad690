//! The secrets that a vault is opened with.

use serde::Deserialize;
use tsify::Tsify;
use zeroize::Zeroizing;

use crate::base::Result;
use crate::formats::encryption::{Secret, SecretKind};

/// `key` is in hex.
#[derive(Clone, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct Secrets {
    #[tsify(type = "string")]
    pub passphrase: Option<Zeroizing<String>>,
    #[tsify(type = "string")]
    pub key: Option<Zeroizing<String>>,
    #[tsify(type = "string")]
    pub recovery_code: Option<Zeroizing<String>>,
    /// Whose vault the app expects.
    #[tsify(type = "string")]
    pub name: Option<String>,
    #[serde(skip)]
    pub device_key: Option<Zeroizing<Vec<u8>>>,
}

impl Secrets {
    /// Those that a person or an app gave, and that work on any device.
    pub fn portable(&self) -> Result<Vec<Secret>> {
        let passphrase = self.passphrase.as_ref().map(|text| Secret::passphrase(text));
        let key = self.key.as_ref().map(|digits| {
            Secret::raw(SecretKind::Key, &Zeroizing::new(hex::decode(&**digits).unwrap_or_default()))
        });
        [passphrase, key, self.recovery_code.as_ref().map(|code| Secret::recovery(code))]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn device(&self) -> Result<Vec<Secret>> {
        self.device_key.iter().map(|bytes| Secret::raw(SecretKind::Device, bytes)).collect()
    }
}
