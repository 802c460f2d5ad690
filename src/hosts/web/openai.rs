//! The module that counts text for OpenAI's models. It loads only when a request names one.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::language::tokens::openai::Counter;

thread_local! {
    static O200K: RefCell<Counter> = RefCell::new(Counter::o200k());
    static CL100K: RefCell<Counter> = RefCell::new(Counter::cl100k());
}

/// The tokens of `text` in `cl100k_base`, or else in `o200k_base`. Each is set up on first use.
#[wasm_bindgen]
pub fn count(text: &str, cl100k: bool) -> usize {
    if cl100k { &CL100K } else { &O200K }.with_borrow_mut(|counter| counter.count(text))
}
