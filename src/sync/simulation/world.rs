//! Devices, the Worker, and a network between them that holds messages until it is told what to do.

use serde_json::{Value, json};

use crate::base::{Code, Id, Millis, Random, Result};
use crate::engine::testing::{Contents, KEY, Tab, bytes, json_text};
use crate::formats::encryption::{Secret, SecretKind};
use crate::storage::log::Entry;
use crate::sync::Cipher;
use crate::sync::identity::account_of;
use crate::sync::keys::Published;
use crate::sync::server::local::LocalWorker;
use crate::sync::wire::{self, Action, Cursor, Hello, Reply, Request, Slot};

const USER: &str = "alice";

/// One tab of a device, and its part of `js/sdk/sync`.
pub struct Peer {
    pub tab: Tab,
    pub skew: Millis,
    /// The device's id and its session ID.
    session: Option<(Value, String)>,
    /// The number of the request that it waits on.
    pub waiting: Option<u32>,
    /// The codes of what went wrong in its rounds.
    pub failures: Vec<String>,
}

#[derive(Clone)]
pub enum Message {
    Request { from: usize, number: u32, session: String, bytes: Vec<u8> },
    Reply { to: usize, number: u32, result: Result<Vec<u8>> },
    Notice { to: usize, bytes: Vec<u8> },
}

pub struct World {
    pub worker: LocalWorker,
    pub peers: Vec<Peer>,
    pub network: Vec<Message>,
    /// How many requests the peers have made of the log.
    pub requests: u32,
    random: Random,
}

impl World {
    pub fn new(seed: u32, settings: &[(&str, &str)]) -> World {
        let random = Random::new(blake3::hash(&seed.to_le_bytes()).into());
        World { worker: LocalWorker::new(settings), peers: vec![], network: vec![], requests: 0, random }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.random.number() as usize % limit
    }

    /// A new device, or with the store of one, another tab on it.
    pub fn add_peer(&mut self, store: Contents, skew: Millis) -> usize {
        let tab = Tab::new(store, self.random.fork());
        self.peers.push(Peer { tab, skew, session: None, waiting: None, failures: vec![] });
        self.peers.len() - 1
    }

    /// A command's reply, or its error's code.
    pub fn call(&mut self, peer: usize, name: &str, argument: Value) -> Result<Value, String> {
        let peer = &mut self.peers[peer];
        let reply = peer.tab.call(self.worker.now + peer.skew, name, argument);
        assert_eq!(peer.tab.reported, []);
        reply.map_err(|error| json!(error.code).as_str().unwrap().into())
    }

    pub fn crash(&mut self, peer: usize) {
        let peer = &mut self.peers[peer];
        peer.tab.engine.close();
        (peer.session, peer.waiting) = (None, None);
    }

    fn sign_in(&mut self, peer: usize) -> Result<(Value, String), String> {
        let token = self.worker.token(USER);
        let greeting =
            self.call(peer, "syncHello", json!({ "token": token, "name": "", "cookie": false }))?;
        let welcome = self
            .worker
            .open(&token, &serde_json::from_str(greeting["hello"]["json"].as_str().unwrap()).unwrap())
            .unwrap();
        self.call(peer, "syncWelcome", json!({ "token": token, "welcome": json_text(&json!(welcome)) }))?;
        Ok((greeting["device"].clone(), welcome.session.unwrap()))
    }

    /// Steps a peer until it has sent a request or is done.
    pub fn advance(&mut self, peer: usize, input: Value) {
        self.peers[peer].waiting = None;
        if let Err(code) = self.try_advance(peer, input) {
            self.peers[peer].failures.push(code);
        }
    }

    fn try_advance(&mut self, peer: usize, mut input: Value) -> Result<(), String> {
        for _ in 0..1000 {
            let (device, session) = self.peers[peer].session.take().map_or_else(|| self.sign_in(peer), Ok)?;
            self.peers[peer].session = Some((device.clone(), session.clone()));
            let mut step = self.call(peer, "syncStep", json!({ "device": device, "input": input }))?;
            input = json!("nothing");
            match step["next"].as_str().unwrap() {
                "again" => {}
                "refused" => return Err(step["error"]["code"].as_str().unwrap().into()),
                "signIn" => (self.peers[peer].session, input) = (None, json!("pull")),
                "send" => {
                    self.requests += 1;
                    self.peers[peer].waiting = Some(self.requests);
                    self.network.push(Message::Request {
                        from: peer,
                        number: self.requests,
                        session,
                        bytes: bytes(step["request"].take()),
                    });
                    return Ok(());
                }
                _ => {
                    let codes = step["problems"]
                        .as_array()
                        .unwrap()
                        .iter()
                        .filter_map(|problem| problem["code"].as_str());
                    self.peers[peer].failures.extend(codes.map(String::from));
                    return Ok(());
                }
            }
        }
        panic!("the client steps without end");
    }

    pub fn deliver(&mut self, message: Message) {
        match message {
            Message::Request { from, number, session, bytes } => {
                let result = self.worker.log(&session, bytes).map(|(reply, notice)| {
                    let others = (0..self.peers.len()).filter(|&to| to != from);
                    self.network
                        .extend(others.filter_map(|to| Some(Message::Notice { to, bytes: notice.clone()? })));
                    reply
                });
                self.network.push(Message::Reply { to: from, number, result });
            }
            Message::Reply { to, number, result } if self.peers[to].waiting == Some(number) => match result {
                Ok(bytes) => self.advance(to, json!({ "reply": bytes })),
                Err(error) if error.code == Code::QuotaExceeded => {
                    self.advance(to, json!({ "full": error.message }))
                }
                Err(error) => {
                    assert_eq!(error.code, Code::TokenExpired, "{error}");
                    self.peers[to].session = None;
                    self.advance(to, json!("pull"));
                }
            },
            Message::Notice { to, bytes } if self.peers[to].waiting.is_none() => {
                self.advance(to, json!({ "notice": bytes }))
            }
            _ => {}
        }
    }

    /// One whole round, on a perfect network with no live messages. Returns what went wrong in it.
    pub fn sync(&mut self, peer: usize) -> Vec<String> {
        self.network.clear();
        self.peers[peer].failures.clear();
        self.advance(peer, json!("pull"));
        let start = self.requests;
        while let Some(message) = self.network.pop() {
            assert!(self.requests - start < 1000, "the round has no end");
            if !matches!(message, Message::Notice { .. }) {
                self.deliver(message);
            }
        }
        std::mem::take(&mut self.peers[peer].failures)
    }

    /// The Worker's log as a holder of the key sees it: each slot, and its entries unless it was altered.
    pub fn worker_log(&mut self) -> Vec<(Slot, Option<Vec<Entry>>)> {
        let hello =
            Hello { seed: Id::default(), name: String::new(), user: None, generation: None, cookie: false };
        let session = self.worker.open(&self.worker.token(USER), &hello).unwrap().session.unwrap();
        let mut ask = |request: &Request| {
            wire::decode(&self.worker.log(&session, wire::encode(request).unwrap()).unwrap().0).unwrap()
        };
        let mut request =
            Request { proof: [0; 16], keyring: [0; 16], cursor: Cursor::default(), action: Action::Pull };
        let Reply::Keyring { keyring, .. } = ask(&request) else { panic!("the log is open to anyone") };
        let Ok((key, _)) = Published::unlock(&keyring, &[Secret::raw(SecretKind::Key, &KEY).unwrap()]) else {
            return vec![];
        };
        let cipher = Cipher::new(&key, Random::new([0; 32]));
        (request.proof, request.keyring) = (cipher.proof, wire::digest(&keyring));
        let mut slots = vec![];
        loop {
            let Reply::Page(page) = ask(&request) else { panic!("a pull gives a page") };
            slots.extend(page.slots.into_iter().map(|slot| {
                let entries = cipher.open(&slot.batch).unwrap().map(|batch| batch.entries);
                (slot, entries)
            }));
            request.cursor = page.end;
            if page.end.seq == page.head {
                return slots;
            }
        }
    }

    /// Flips a bit of one batch in the Worker's storage.
    pub fn alter_a_batch(&mut self) {
        let log = self.worker_log();
        let Some((slot, _)) = log.get(self.below(log.len().max(1))) else { return };
        let at = self.below(slot.batch.len());
        for row in self.worker.users.get_mut(&account_of(USER)).unwrap().1.values_mut() {
            if let Some(start) = memchr::memmem::find(row, &slot.batch) {
                row[start + at] ^= 1;
            }
        }
    }
}
