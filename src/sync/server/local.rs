//! The Worker in memory, for tests: the real gate and hosts, with no HTTP.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::Mac;
use serde_json::{Value, json};

use super::config::Config;
use super::gate::{self, Call, Credential, Grant, Task};
use super::host::{Answer, CallContext, Host, Live};
use super::rows::Rows;
use super::ticket::hmac;
use crate::base::{Id, Millis, Result};
use crate::sync::wire::{self, Hello, Welcome};

/// The session secret, the JWT secret and the enrolment token.
pub const SECRET: &str = "0123456789abcdef0123456789abcdef";

pub type MemoryRows = BTreeMap<u64, Vec<u8>>;
pub type Backup = BTreeMap<Id, MemoryRows>;

impl Rows for MemoryRows {
    fn floor(&self, key: u64) -> Result<Option<(u64, Vec<u8>)>> {
        Ok(self.range(..=key).next_back().map(|(key, bytes)| (*key, bytes.clone())))
    }

    fn put(&mut self, key: u64, bytes: &[u8]) -> Result<()> {
        self.insert(key, bytes.to_vec());
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        MemoryRows::clear(self);
        Ok(())
    }

    fn size(&self) -> usize {
        self.values().map(Vec::len).sum()
    }
}

pub fn config(settings: &[(&str, &str)]) -> Result<Config> {
    let secrets = ["SESSION_SECRET", "JWT_SECRET", "ENROLL_TOKEN"].map(|name| (name, SECRET));
    Config::read(|name| settings.iter().chain(&secrets).find(|pair| pair.0 == name).map(|pair| pair.1.into()))
}

pub fn jwt(header: Value, claims: Value) -> String {
    let signed = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
    format!("{signed}.{}", BASE64.encode(hmac(SECRET, signed.as_bytes()).unwrap().finalize().as_bytes()))
}

pub struct LocalWorker {
    pub config: Config,
    pub now: Millis,
    pub users: BTreeMap<Id, (Host, MemoryRows)>,
    calls: u64,
}

impl LocalWorker {
    pub fn new(settings: &[(&str, &str)]) -> LocalWorker {
        LocalWorker {
            config: config(settings).unwrap(),
            now: 1_800_000_000_000,
            users: BTreeMap::new(),
            calls: 0,
        }
    }

    pub fn token(&self, user: &str) -> String {
        jwt(json!({ "alg": "HS256" }), json!({ "sub": user, "exp": self.now / 1000 + 60 }))
    }

    fn serve(&mut self, call: Call, body: Vec<u8>) -> Result<(Answer, Live)> {
        self.calls += 1;
        let salt = *wire::digest(&self.calls.to_le_bytes()).first_chunk().unwrap();
        let (host, rows) = self.users.entry(call.user()).or_default();
        host.serve(CallContext { config: &self.config, rows, now: self.now, salt }, call, body)
    }

    pub fn open(&mut self, token: &str, hello: &Hello) -> Result<Welcome> {
        let grant = match gate::credential(token, &self.config, self.now)? {
            Credential::Verified(grant) => grant,
            Credential::Jwt(jwt) => {
                Grant::Jwt(jwt.account(jwt.is_signed_with_secret(&self.config), &self.config, self.now)?)
            }
        };
        let call = Call::open(grant, json!(hello).to_string().as_bytes())?;
        let (Answer::Json(welcome), _) = self.serve(call, vec![])? else { panic!("a welcome is JSON") };
        Ok(serde_json::from_value(welcome).unwrap())
    }

    pub fn json(&mut self, session: &str, task: Task, body: Value) -> Result<Value> {
        let call = Call::with_session(session, task, &self.config, self.now)?;
        let (Answer::Json(value), _) = self.serve(call, body.to_string().into())? else { panic!("not JSON") };
        Ok(value)
    }

    /// The reply, and what the other devices are told.
    pub fn log(&mut self, session: &str, body: Vec<u8>) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
        let call = Call::with_session(session, Task::Log, &self.config, self.now)?;
        match self.serve(call, body)? {
            (Answer::Bytes(reply), Live::Tell { message, .. }) => Ok((reply, Some(message))),
            (Answer::Bytes(reply), _) => Ok((reply, None)),
            _ => panic!("a log reply is bytes"),
        }
    }

    pub fn backup(&self) -> Backup {
        self.users.iter().map(|(user, (_, rows))| (*user, rows.clone())).collect()
    }

    pub fn restore(&mut self, backup: &Backup) {
        self.users = backup.iter().map(|(user, rows)| (*user, (Host::default(), rows.clone()))).collect();
    }
}
