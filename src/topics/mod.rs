//! Where a chat changes its subject. The verdict on a message uses no later message.
//!
//! [`features`] describes a message and the few before it, and a small network in `network` judges them.

pub mod features;
mod network;
mod reading;

use crate::base::Said;
use crate::embed::Table;
use features::{Depth, Features};

/// How many earlier messages [`is_shift`] looks at.
pub const CONTEXT: usize = 24;

/// Whether `next` opens a new topic. Without the embedding table it goes by shared words and cues alone.
pub fn is_shift(earlier: &[Said], next: &Said, table: Option<&Table>) -> bool {
    let Some(skimmed) = Features::of(earlier, next, table, Depth::Skim) else { return false };
    // Most messages stay on topic, and a skim shows it. The rest may take up the middle of a long message.
    network::chance(&skimmed) > 0.5
        && (skimmed.complete
            || Features::of(earlier, next, table, Depth::Close)
                .is_some_and(|read| network::chance(&read) > 0.5))
}

/// The indexes of the messages that open a new topic. The first message is never one.
pub fn shifts(messages: &[Said], table: Option<&Table>) -> Vec<usize> {
    (1..messages.len()).filter(|&i| is_shift(&messages[..i], &messages[i], table)).collect()
}
