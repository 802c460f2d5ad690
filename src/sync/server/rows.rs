//! One user's storage, as the Worker's logic sees it: values under whole-number keys.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Code, Result};
use crate::sync::wire;

/// The writes of one call must commit together, as a Durable Object's do.
pub trait Rows {
    /// The row with the greatest key that is at most `key`.
    fn floor(&self, key: u64) -> Result<Option<(u64, Vec<u8>)>>;
    fn put(&mut self, key: u64, bytes: &[u8]) -> Result<()>;
    fn clear(&mut self) -> Result<()>;
    /// The bytes in use.
    fn size(&self) -> usize;
}

pub fn load<T: DeserializeOwned>(rows: &dyn Rows, key: u64, least: u64) -> Result<Option<(u64, T)>> {
    let Some((key, bytes)) = rows.floor(key)?.filter(|(key, _)| *key >= least) else { return Ok(None) };
    let value = wire::decode(&bytes).map_err(|error| match error.code {
        Code::Damaged => Code::Damaged.because("a row of the Worker's storage does not decode: restore it"),
        _ => error,
    })?;
    Ok(Some((key, value)))
}

pub fn save<T: Serialize>(rows: &mut dyn Rows, key: u64, value: &T) -> Result<()> {
    rows.put(key, &wire::encode(value)?)
}
