//! What the Worker signs and later checks without storage: session IDs, renewals and pairing tickets.
//!
//! A ticket is `k1.` and then, in base64url, a `postcard` [`Ticket`] and the first 16 bytes of its
//! HMAC-SHA256.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::config::Config;
use crate::base::{Code, Millis, Result};
use crate::sync::identity::TICKET_PREFIX;

const TAG: usize = 16;

pub type Salt = [u8; 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// First, so that a device can read whose pairing code it holds.
    pub user: [u8; 12],
    pub expires: Millis,
    pub salt: Salt,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Session { device: [u8; 12], generation: u32, enrolled: bool },
    Renewal { device: [u8; 12] },
    Pairing,
}

pub fn hmac(secret: &str, message: &[u8]) -> Result<Hmac<Sha256>> {
    let mac = Hmac::new_from_slice(secret.as_bytes());
    mac.map(|mac: Hmac<Sha256>| mac.chain_update(message))
        .map_err(|_| Code::NotConfigured.because("a secret is no HMAC key"))
}

/// Compares in constant time, whatever the lengths.
pub fn is_secret(secret: &str, given: &str) -> Result<bool> {
    let expected = hmac(secret, secret.as_bytes())?.finalize();
    Ok(hmac(secret, given.as_bytes())?.finalize() == expected)
}

impl Ticket {
    pub fn sign(&self, config: &Config) -> Result<String> {
        let unsigned = || Code::NotConfigured.because("the Worker cannot sign a session");
        let mut bytes = postcard::to_allocvec(self).map_err(|_| unsigned())?;
        let tag = hmac(config.session_secrets.first().ok_or_else(unsigned)?, &bytes)?.finalize();
        bytes.extend_from_slice(&tag.as_bytes()[..TAG]);
        Ok(format!("{TICKET_PREFIX}{}", BASE64.encode(bytes)))
    }

    pub fn verify(text: &str, config: &Config, now: Millis) -> Result<Ticket> {
        let forged =
            || Code::Unauthorized.because("the session ID or pairing code was not issued by this Worker");
        let bytes = text.strip_prefix(TICKET_PREFIX).and_then(|rest| BASE64.decode(rest).ok());
        let (body, tag) = bytes.as_deref().and_then(<[u8]>::split_last_chunk::<TAG>).ok_or_else(forged)?;
        let signed =
            |secret: &String| hmac(secret, body).is_ok_and(|mac| mac.verify_truncated_left(tag).is_ok());
        if !config.session_secrets.iter().any(signed) {
            return Err(forged());
        }
        let ticket: Ticket = postcard::from_bytes(body).map_err(|_| forged())?;
        if ticket.expires > now {
            return Ok(ticket);
        }
        Err(Code::TokenExpired.because(match ticket.purpose {
            Purpose::Session { .. } => "the session has expired",
            Purpose::Renewal { .. } => "this device has not synced for too long: pair it again",
            Purpose::Pairing => "the pairing code has expired: make a new one",
        }))
    }
}
