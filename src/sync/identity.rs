//! Who a credential speaks for. Both sides derive ids alike; only the Worker checks signatures.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::Value;

use crate::base::{Code, Error, Id};

/// Starts everything that the Worker signs: session IDs, renewals and the public half of a pairing code.
pub const TICKET_PREFIX: &str = "k1.";

/// The account of a JWT's subject. It depends on no secret, so secrets can be rotated.
pub fn account_of(subject: &str) -> Id {
    Id::of(&[b"account", subject.as_bytes()])
}

/// The account that a device makes by enrolling. Enrolling again, after a lost reply, gives the same one.
pub fn enrolled_by(seed: Id) -> Id {
    Id::of(&[b"enrolled", &seed.0])
}

pub fn device_of(seed: Id) -> Id {
    Id::of(&[b"device", &seed.0])
}

/// A JWT's header or claims.
pub fn jwt_part(part: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64.decode(part).ok()?).ok().filter(Value::is_object)
}

/// The account that a JWT claims, unverified.
pub fn claimed_by_jwt(token: &str) -> Option<Id> {
    jwt_part(token.split('.').nth(1)?)?.get("sub")?.as_str().map(account_of)
}

/// The account that a ticket claims, unverified.
pub fn claimed_by_ticket(ticket: &str) -> Option<Id> {
    BASE64.decode(ticket.strip_prefix(TICKET_PREFIX)?).ok()?.first_chunk().copied().map(Id)
}

pub fn wrong_user() -> Error {
    Code::WrongUser.because(
        "this vault syncs as another user, and a vault belongs to one person: \
         give each user their own `name` in openMemory",
    )
}
