//! Kedge: memory for LLM chats that lives on the user's device.
//!
//! The folders are layers, listed here from the bottom up; each uses only those before it. Nothing outside
//! `hosts` performs I/O. `docs/architecture.md` follows a turn through them.

pub mod base;

pub mod language;

pub mod formats;

pub mod memory;

pub mod storage;

pub mod sync;
pub mod window;

pub mod engine;

mod hosts;
