//! The module that finds personal data. It loads only for `redact: "strict"`.

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;

use crate::language::privacy::{PERSONAL_KINDS, Personal};

thread_local! {
    static PERSONAL: OnceCell<Personal> = const { OnceCell::new() };
}

/// Takes the bytes of `assets/names.bin`.
#[wasm_bindgen(js_name = useNames)]
pub fn use_names(names: &[u8]) -> Result<(), JsError> {
    let personal = Personal::new(names)?;
    PERSONAL.with(|cell| drop(cell.set(personal)));
    Ok(())
}

/// The kind, first byte and end of each span. `undefined` before `useNames`.
#[wasm_bindgen]
pub fn find(text: &str) -> Option<Vec<usize>> {
    let spans = PERSONAL.with(|cell| cell.get().map(|personal| personal.find(text)))?;
    let place = |kind| PERSONAL_KINDS.iter().position(|known| *known == kind).unwrap_or_default();
    Some(spans.into_iter().flat_map(|span| [place(span.kind), span.start, span.end]).collect())
}
