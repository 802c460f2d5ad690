//! An open engine over a store in memory, driven as `js/sdk/driver.ts` drives it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::base::{Millis, Random};
use crate::engine::{Engine, Host, Stored};
use crate::language::dates::Utc;
use crate::storage::log::{HEAD, KEYRINGS, Module};

pub const KEY: [u8; 32] = [7; 32];

pub type Store = Rc<RefCell<BTreeMap<String, Vec<u8>>>>;

pub struct Tab {
    pub store: Store,
    engine: Option<Engine>,
    random: Random,
    /// The store refuses the next commit that has writes.
    pub write_fails: bool,
}

/// A call's value and file, or its error's code.
pub type Outcome = Result<(Value, Option<Vec<u8>>), String>;

impl Tab {
    pub fn new(store: Store, random: Random) -> Tab {
        Tab { store, engine: None, random, write_fails: false }
    }

    pub fn crash(&mut self) {
        self.engine = None;
    }

    pub fn call(&mut self, now: Millis, method: &str, arguments: Value, file: Option<Vec<u8>>) -> Outcome {
        let mut store = self.store.borrow_mut();
        let head = store.get(HEAD).cloned();
        if !self.engine.as_mut().zip(head.as_ref()).is_some_and(|(engine, head)| engine.follow(head)) {
            let options = serde_json::from_value(json!({ "secrets": { "key": hex::encode(KEY) } })).unwrap();
            let stored = Stored { keyrings: KEYRINGS.map(|name| store.get(name).cloned()), head };
            self.engine = Some(Engine::open(&options, &stored, self.random.fork()).unwrap());
        }
        let engine = self.engine.as_mut().unwrap();
        *engine.file() = file;
        let host = Host {
            stopwatch: || 0.0,
            now,
            zone: &Utc,
            exact: None,
            table: None,
            without: &[Module::Embeddings, Module::Openai],
        };
        let arguments = arguments.to_string();
        let (value, status) = loop {
            let (value, status): (Value, Value) =
                serde_json::from_str(&engine.call(&host, method, &arguments, "")).unwrap();
            let Some(names) = status["halt"]["read"].as_array() else { break (value, status) };
            names
                .iter()
                .filter_map(Value::as_str)
                .for_each(|name| engine.supply(name.into(), store.get(name).cloned()));
        };
        assert!(
            status["events"].as_array().unwrap().iter().all(|event| event["type"] != "error"),
            "{status}"
        );
        let (file, writes) = (engine.file().take(), engine.commit());
        if !writes.is_empty() && std::mem::take(&mut self.write_fails) {
            engine.reset();
            return Err("store_failed".into());
        }
        for (name, bytes) in writes {
            match bytes {
                Some(bytes) => store.insert(name, bytes),
                None => store.remove(&name),
            };
        }
        match &status["halt"] {
            Value::Null => Ok((value, file)),
            halt => Err(halt["error"]["code"].as_str().unwrap().into()),
        }
    }
}
