//! What a request costs in tokens: text, frames, tools, images and PDFs, by model.
//!
//! OpenAI's text is counted exactly by [`openai`], which is a WebAssembly module of its own because
//! its vocabularies are large. Everything else is estimated here.

mod estimate;
mod image;
mod model;
#[cfg(feature = "openai")]
pub mod openai;
mod pdf;
pub mod piece;
mod tools;

pub use estimate::estimate;
pub use model::{Model, Tokenizer};
