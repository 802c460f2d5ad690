//! The semantic channel: a static table that embeds text without a transformer, and four-bit vectors.

pub mod packed;
mod sketch;
mod table;

pub use sketch::{Guesser, Sketch};
pub use table::{Row, Table, WIDTH};
