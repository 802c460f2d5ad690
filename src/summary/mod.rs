//! Extractive summaries: a line for a turn, a paragraph for a stretch, and themes across threads.

mod extract;

pub use extract::{Summary, Weights, digest, line};
