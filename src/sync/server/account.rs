//! What the Worker keeps of a user besides the log: devices, pairings and the keyring. It is row 0.

use serde::{Deserialize, Serialize};

use super::gate::{Grant, Session};
use super::rows::{self, Rows};
use super::ticket::Salt;
use crate::base::{Code, Error, Id, Millis, Result};
use crate::sync::wire::Digest;

/// Past this, the device seen longest ago leaves the list, and is listed again when it next signs in.
const MOST_DEVICES: usize = 100;
const MOST_REVOKED: usize = 4000;
const MOST_PAIRINGS: usize = 8;
/// How stale a device's `seen` may be; each update is a row written.
const SEEN_STEP: Millis = 3_600_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub id: Id,
    pub name: String,
    pub created: Millis,
    pub seen: Millis,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Pairing {
    salt: Salt,
    expires: Millis,
    parcel: String,
    made_by: Id,
    /// That device may ask again, in case the reply was lost.
    used_by: Option<Id>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// How many times it was deleted. Without this, a deleted account would look like a restored one,
    /// and its devices would upload everything again.
    pub generation: u32,
    /// The hash of the proof of the vault key.
    pub vault: Option<Digest>,
    #[serde(with = "serde_bytes")]
    pub keyring: Vec<u8>,
    pub devices: Vec<Device>,
    pub revoked: Vec<Id>,
    pairings: Vec<Pairing>,
}

fn deleted() -> Error {
    Code::AccountDeleted.because("the account was deleted: call memory.account.reset() to start a new one")
}

impl Account {
    pub fn load(rows: &dyn Rows) -> Result<Account> {
        Ok(rows::load(rows, 0, 0)?.map(|(_, account)| account).unwrap_or_default())
    }

    pub fn save(&self, rows: &mut dyn Rows) -> Result<()> {
        rows::save(rows, 0, self)
    }

    /// Erases everything but the count of deletions.
    pub fn erase(&mut self, rows: &mut dyn Rows, generation: u32) -> Result<()> {
        *self = Account { generation, ..Account::default() };
        rows.clear()
    }

    pub fn check_device(&self, device: Id, generation: Option<u32>) -> Result<()> {
        if generation.is_some_and(|generation| generation < self.generation) {
            return Err(deleted());
        }
        if self.revoked.contains(&device) {
            return Err(Code::Revoked
                .because("this device was revoked: call memory.account.reset() and sign in or pair again"));
        }
        Ok(())
    }

    pub fn check_session(&self, session: &Session) -> Result<()> {
        self.check_device(session.device, Some(session.generation))?;
        if session.generation > self.generation || self.devices.iter().all(|d| d.id != session.device) {
            return Err(Code::TokenExpired.because("the Worker no longer knows this session"));
        }
        Ok(())
    }

    /// Lists the device, and gives it the vault key's parcel if it came with a pairing code.
    pub fn admit(&mut self, id: Id, name: String, grant: Grant, now: Millis) -> Result<Option<String>> {
        self.pairings.retain(|pairing| pairing.expires > now);
        let parcel = match grant {
            Grant::Pairing { salt, .. } => {
                let usable = |p: &&mut Pairing| p.salt == salt && p.used_by.is_none_or(|user| user == id);
                let pairing = self.pairings.iter_mut().find(usable).ok_or_else(|| {
                    Code::Unauthorized.because("the pairing code was used or withdrawn: make a new one")
                })?;
                pairing.used_by = Some(id);
                Some(pairing.parcel.clone())
            }
            _ => None,
        };
        match self.devices.iter_mut().find(|device| device.id == id) {
            Some(device) if device.name == name && now - device.seen < SEEN_STEP => {}
            Some(device) => (device.name, device.seen) = (name, now),
            None => {
                if self.devices.len() >= MOST_DEVICES {
                    let stalest =
                        self.devices.iter().min_by_key(|device| device.seen).map(|device| device.id);
                    self.devices.retain(|device| Some(device.id) != stalest);
                }
                self.devices.push(Device { id, name, created: now, seen: now });
            }
        }
        Ok(parcel)
    }

    pub fn revoke(&mut self, id: Id) -> Result<()> {
        if self.revoked.contains(&id) {
            return Ok(());
        }
        if self.devices.iter().all(|device| device.id != id) {
            return Err(Code::NotFound.because("the account has no device with that id"));
        }
        if self.revoked.len() >= MOST_REVOKED {
            return Err(Code::QuotaExceeded.because(format!("an account can revoke {MOST_REVOKED} devices")));
        }
        self.shut_out(id);
        Ok(())
    }

    fn shut_out(&mut self, id: Id) {
        self.devices.retain(|device| device.id != id);
        self.pairings.retain(|pairing| pairing.made_by != id && pairing.used_by != Some(id));
        self.revoked.push(id);
    }

    pub fn set_keyring(&mut self, vault: Digest, keyring: Vec<u8>, removed: &[Id]) {
        if self.vault.replace(vault).is_some_and(|old| old != vault) {
            // Their parcels hold the old key.
            self.pairings.clear();
        }
        self.keyring = keyring;
        for &id in removed.iter().take(MOST_REVOKED) {
            if self.revoked.len() < MOST_REVOKED && !self.revoked.contains(&id) {
                self.shut_out(id);
            }
        }
    }

    pub fn offer_pairing(&mut self, made_by: Id, salt: Salt, parcel: String, expires: Millis) {
        if self.pairings.len() >= MOST_PAIRINGS {
            self.pairings.remove(0);
        }
        self.pairings.push(Pairing { salt, expires, parcel, made_by, used_by: None });
    }
}
