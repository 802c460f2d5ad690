//! An engine over a store in memory, driven as `js/sdk/driver.ts` drives it.

use std::collections::BTreeMap;

use kedge::base::json::admit;
use kedge::base::{Millis, Random};
use kedge::language::dates::Utc;
use kedge::engine::{Engine, Host, Stored};
use kedge::storage::log::{HEAD, KEYRINGS, Module};
use serde_json::{Value, json};

pub const KEY: [u8; 32] = [0x77; 32];
pub const NOW: Millis = 1_800_000_000_000;

pub type Store = BTreeMap<String, Vec<u8>>;

pub fn random() -> Random {
    Random::new([1; 32])
}

pub struct Tab {
    pub store: Store,
    pub engine: Engine,
}

impl Tab {
    pub fn empty() -> Tab {
        Tab::open(Store::new()).expect("an empty store opens")
    }

    pub fn open(store: Store) -> Option<Tab> {
        let options = serde_json::from_value(json!({ "secrets": { "key": "77".repeat(32) } })).ok()?;
        let stored = Stored {
            keyrings: KEYRINGS.map(|name| store.get(name).cloned()),
            head: store.get(HEAD).cloned(),
        };
        // A reopened vault must not draw the ids that it already holds.
        let random = if store.is_empty() { random() } else { Random::new([2; 32]) };
        Some(Tab { engine: Engine::open(&options, &stored, random).ok()?, store })
    }

    /// The call's value, or `None` if it was refused. Whatever the input, the reply must be JSON.
    pub fn call(&mut self, method: &str, arguments: Value, payload: &str) -> Option<Value> {
        let without = &[Module::Embeddings, Module::Openai];
        let host = Host { stopwatch: || 0.0, now: NOW, zone: &Utc, exact: None, table: None, without };
        let arguments = arguments.to_string();
        loop {
            let reply = self.engine.call(&host, method, &arguments, payload);
            // JavaScript reads a lone surrogate, and `Value` only its stand-in.
            let (value, status): (Value, Value) =
                serde_json::from_str(&admit(&reply)).expect("a reply is JSON");
            if let Some(names) = status["halt"]["read"].as_array() {
                for name in names.iter().filter_map(Value::as_str) {
                    self.engine.supply(name.into(), self.store.get(name).cloned());
                }
                continue;
            }
            for (name, bytes) in self.engine.commit() {
                match bytes {
                    Some(bytes) => self.store.insert(name, bytes),
                    None => self.store.remove(&name),
                };
            }
            return status["halt"].is_null().then_some(value);
        }
    }

    pub fn prepare(&mut self, format: &str, budget: u32, body: &str) -> Option<Value> {
        let arguments = json!({
            "thread": { "id": "t" }, "format": format, "budget": budget, "record": true,
            "storedHistory": false, "cutOnShift": false, "omit": [], "setsHeaders": true,
        });
        self.call("prepare", arguments, body)
    }

    pub fn record(&mut self, response: &str) {
        self.call("record", json!({ "thread": { "id": "t" } }), response);
    }

    /// Makes the calls that read what is stored, and says whether all of them answered.
    pub fn read_back(&mut self) -> bool {
        let calls = [
            ("messages", json!({ "id": "t" })),
            ("entries", json!({ "id": "t" })),
            ("threads", Value::Null),
            ("rules", Value::Null),
            ("health", Value::Null),
            ("recall", json!({ "query": "anchor 船" })),
        ];
        calls.map(|(method, arguments)| self.call(method, arguments, "")).iter().all(Option::is_some)
    }
}
