//! The JavaScript bindings. Each cargo feature exports its own part.

#[cfg(feature = "core")]
mod engine;
#[cfg(feature = "core")]
mod host;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "core")]
mod indexeddb;
#[cfg(feature = "openai")]
mod openai;
#[cfg(feature = "strict")]
mod strict;
#[cfg(feature = "core")]
mod tools;
