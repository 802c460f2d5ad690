//! Reads ChatGPT and Claude exports, a piece at a time and in bounded memory.
//!
//! Bytes flow through `zip` (if they are an archive) and `split` (one JSON value for each conversation)
//! to `chatgpt` or `claude`. `parser` joins these, and tells files apart by their content.

mod chatgpt;
mod claude;
mod conversation;
mod json_file;
mod parser;
mod split;
#[cfg(test)]
mod tests;
mod zip;

pub use conversation::{Conversation, Item, Message, Skip};
pub use parser::ExportParser;
