//! Kedge: memory for LLM chats that lives on the user's device.
//!
//! Nothing outside `web` and `edge` performs I/O: time, randomness and bytes are arguments, and writes
//! and events are results. `docs/architecture.md` shows how the folders depend on each other.

pub mod adherence;
pub mod base;
pub mod dates;
#[cfg(feature = "worker")]
mod edge;
pub mod embed;
pub mod engine;
pub mod facts;
pub mod import;
pub mod log;
pub mod notes;
mod phrases;
pub mod privacy;
pub mod recall;
pub mod references;
pub mod request;
pub mod rules;
pub mod summary;
pub mod sync;
pub mod text;
pub mod thread;
pub mod tokens;
pub mod topics;
pub mod vault;
#[cfg(feature = "web")]
mod web;
pub mod window;
