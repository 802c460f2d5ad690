//! The engine as the targets drive it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use kedge::base::{Millis, Random};
use kedge::engine::testing::{self, to_prepare};
use serde_json::{Value, json};

pub const NOW: Millis = 1_800_000_000_000;

pub type Store = BTreeMap<String, Vec<u8>>;

pub fn random() -> Random {
    Random::new([1; 32])
}

pub struct Tab(testing::Tab);

impl Tab {
    pub fn empty() -> Tab {
        Tab::open(Store::new()).expect("an empty store opens")
    }

    pub fn open(store: Store) -> Option<Tab> {
        // A reopened vault must not draw the ids that it already holds.
        let random = if store.is_empty() { random() } else { Random::new([2; 32]) };
        let mut tab = Tab(testing::Tab::new(Rc::new(RefCell::new(store)), random));
        tab.call("open", Value::Null).map(|_| tab)
    }

    pub fn store(&self) -> Store {
        self.0.host.contents.borrow().clone()
    }

    /// The command's reply, or `None` if it was refused.
    pub fn call(&mut self, name: &str, argument: Value) -> Option<Value> {
        self.0.call(NOW, name, argument).ok()
    }

    pub fn prepare(&mut self, format: &str, budget: u32, body: &str) -> Option<Value> {
        self.call("prepare", to_prepare("t", format, budget, body))
    }

    pub fn record(&mut self, response: &str) {
        self.call("record", json!({ "thread": { "id": "t" }, "response": { "json": response } }));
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
        calls.map(|(name, argument)| self.call(name, argument)).iter().all(Option::is_some)
    }
}
