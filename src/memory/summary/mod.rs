//! Extractive summaries: a line for a turn, a paragraph for a stretch, and themes across threads. They are
//! made from the messages whenever they are asked for, so none can outlive what it was made from. Only a
//! model's [`Reading`] is stored.

mod extract;
mod reading;
mod snapshot;
mod stretch;
mod themes;

pub use extract::{LINE_CHARS, Summary, Weights, digest, line};
pub use reading::{INSTRUCTIONS, MESSAGE_CHARS, Notes, Reading, cover, prompt, schema};
pub use snapshot::Snapshot;
pub use stretch::{Stretch, TurnSummary, noted, stretches};
pub use themes::{Theme, themes};

#[cfg(test)]
mod tests;
