//! The store that the host gives the core: names mapped to opaque bytes.

use std::cell::Cell;
use std::collections::BTreeMap;

use zeroize::Zeroizing;

use crate::base::{Pending, ready};

/// The only names that are not hashed. The keyring is kept twice, since nothing opens without it.
pub const KEYRINGS: [&str; 2] = ["keyring", "keyring-copy"];
pub const HEAD: &str = "head";
/// Present while the vault is empty and has failed to join an account, as after a mistyped passphrase.
/// Opening with another passphrase may then replace it.
pub const VACANT: &str = "vacant";

/// New bytes for each name, or `None` to delete it.
pub type Writes = BTreeMap<String, Option<Vec<u8>>>;

/// A value as the store gave it.
pub enum Fetched {
    Sealed(Vec<u8>),
    Decrypted(Vec<u8>),
}

pub trait Store {
    /// Waits until no other tab, process or call holds the store.
    fn lock(&self) -> Pending<'_, ()> {
        ready(())
    }

    fn unlock(&self) -> Pending<'_, ()> {
        ready(())
    }

    fn read(&self, names: Vec<String>) -> Pending<'_, Vec<Option<Vec<u8>>>>;

    /// As `read`, for values so large that a host with AES in hardware does well to decrypt them itself.
    /// Each name comes with its associated data.
    fn read_large(
        &self,
        names: Vec<(String, Vec<u8>)>,
        _key: Zeroizing<[u8; 32]>,
    ) -> Pending<'_, Vec<Option<Fetched>>> {
        Box::pin(async {
            let values = self.read(names.into_iter().map(|(name, _)| name).collect()).await?;
            Ok(values.into_iter().map(|value| value.map(Fetched::Sealed)).collect())
        })
    }

    /// Makes all the writes durable, or none.
    fn write(&self, writes: Writes) -> Pending<'_, ()>;

    /// Long work calls this between its steps, so that the host can keep a page responsive.
    fn pause(&self) -> Pending<'_, ()> {
        ready(())
    }

    /// 32 secret bytes that only this device can produce, if the store has them.
    fn device_key(&self) -> Pending<'_, Option<Zeroizing<Vec<u8>>>> {
        ready(None)
    }
}

/// Stands in for a store that cannot be reached, so that a chat can go on from what is in memory.
#[derive(Default)]
pub struct Unreachable {
    /// Something was read as missing that may not be.
    pub was_read: Cell<bool>,
}

impl Store for Unreachable {
    fn read(&self, names: Vec<String>) -> Pending<'_, Vec<Option<Vec<u8>>>> {
        self.was_read.set(true);
        ready(vec![None; names.len()])
    }

    fn write(&self, _: Writes) -> Pending<'_, ()> {
        ready(())
    }
}
