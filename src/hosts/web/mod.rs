//! The JavaScript bindings. Each cargo feature exports its own part.

#[cfg(feature = "core")]
mod convert;
#[cfg(feature = "core")]
mod effects;
#[cfg(feature = "core")]
mod engine;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "core")]
mod indexeddb;
#[cfg(feature = "openai")]
mod openai;
#[cfg(feature = "core")]
mod resources;
#[cfg(feature = "strict")]
mod strict;
#[cfg(feature = "core")]
mod tools;

/// Makes a panic throw an `Error` with its message and place, where it would trap with neither.
#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn throw_panics() {
    std::panic::set_hook(Box::new(|panic| {
        // A panic about a string ends by quoting it, and it may be stored text.
        let message = panic.to_string();
        wasm_bindgen::throw_str(message.split(" of `").next().unwrap_or_default())
    }));
}
