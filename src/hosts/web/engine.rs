//! The engine's binding. `js/sdk/driver.ts` is its one caller.

use js_sys::{Array, Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::host::{self, JsZone, thrown};
use crate::base::{Code, Random, json};
use crate::engine::{Engine, Host, Options, Stored};
use crate::storage::log::Module;

#[wasm_bindgen]
pub struct Vault {
    engine: Engine,
    zone: JsZone,
}

#[wasm_bindgen]
impl Vault {
    /// The last three arguments are what the store holds under `keyring`, `keyring-copy` and `head`.
    #[wasm_bindgen(constructor)]
    pub fn open(
        options: String,
        offset: Function,
        keyring: Option<Vec<u8>>,
        copy: Option<Vec<u8>>,
        head: Option<Vec<u8>>,
    ) -> Result<Vault, JsValue> {
        let text = zeroize::Zeroizing::new(options);
        let mut options: Options =
            json::parse(&json::admit(&text), Code::InvalidArgument, "openMemory").map_err(thrown)?;
        options.personal = Some(host::find_personal);
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|_| JsError::new("this runtime has no crypto.getRandomValues"))?;
        let engine = Engine::open(&options, &Stored { keyrings: [keyring, copy], head }, Random::new(seed))
            .map_err(thrown)?;
        Ok(Vault { engine, zone: JsZone(offset) })
    }

    pub fn follow(&mut self, head: &[u8]) -> bool {
        self.engine.follow(head)
    }

    /// `without` is a JSON list of the parts not to halt for.
    pub fn call(&mut self, method: &str, args: &str, payload: &str, now: f64, without: &str) -> String {
        let without: Vec<Module> = json::parse(without, Code::InvalidArgument, "without").unwrap_or_default();
        host::with_parts(|table, exact| {
            self.engine.call(
                &Host {
                    now: now as i64,
                    zone: &self.zone,
                    stopwatch: host::stopwatch,
                    exact,
                    table,
                    without: &without,
                },
                method,
                args,
                payload,
            )
        })
    }

    pub fn supply(&mut self, name: String, bytes: Option<Vec<u8>>) {
        self.engine.supply(name, bytes);
    }

    /// The engine's own copy of the key is wiped once it has been handed over.
    pub fn unsealing(&self, name: &str) -> Option<Uint8Array> {
        self.engine.unsealing(name).map(|secret| Uint8Array::from(&zeroize::Zeroizing::new(secret)[..]))
    }

    #[wasm_bindgen(js_name = supplyOpened)]
    pub fn supply_opened(&mut self, name: String, plaintext: Vec<u8>) {
        self.engine.supply_opened(name, plaintext);
    }

    #[wasm_bindgen(js_name = supplyVector)]
    pub fn supply_vector(&mut self, text_json: &str, vector: Vec<f32>) {
        let text: String =
            json::parse(&json::admit(text_json), Code::InvalidArgument, "text").unwrap_or_default();
        self.engine.supply_vector(&text, vector);
    }

    /// Gives the engine a file for its next call, and takes the one that its last call made.
    #[wasm_bindgen(js_name = swapFile)]
    pub fn swap_file(&mut self, file: Option<Vec<u8>>) -> Option<Vec<u8>> {
        std::mem::replace(self.engine.file(), file)
    }

    /// The changes to make to the store, as `[name, bytes | null]`.
    pub fn commit(&mut self) -> Array {
        let change = |(name, bytes): (String, Option<Vec<u8>>)| {
            Array::of2(
                &name.into(),
                &bytes.map_or(JsValue::NULL, |bytes| Uint8Array::from(&bytes[..]).into()),
            )
        };
        self.engine.commit().into_iter().map(change).collect()
    }

    pub fn reset(&mut self) {
        self.engine.reset();
    }
}
