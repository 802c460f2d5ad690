//! The `import` module's one export. `js/sdk/import.ts` drives it.

use wasm_bindgen::prelude::*;

use crate::formats::import::{ExportParser, Item};

#[wasm_bindgen]
#[derive(Default)]
pub struct ExportReader(ExportParser);

#[wasm_bindgen]
impl ExportReader {
    #[wasm_bindgen(constructor)]
    pub fn new() -> ExportReader {
        ExportReader::default()
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.feed(bytes);
    }

    /// What a little more work found, as a JSON array; `undefined` when it needs more input.
    pub fn step(&mut self) -> Result<Option<String>, JsError> {
        self.0.step().then(|| to_json(&self.0.take())).transpose()
    }

    #[wasm_bindgen(getter, js_name = isDone)]
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// The last items, as a JSON array. Throws if the input was no export.
    pub fn finish(&mut self) -> Result<String, JsError> {
        to_json(&std::mem::take(&mut self.0).finish()?)
    }
}

fn to_json(items: &[Item]) -> Result<String, JsError> {
    Ok(serde_json::to_string(items)?)
}
