//! Where a chat changes its subject. The verdict on a message uses no later message.
//!
//! [`features`] describes a message and the few before it, and a small network judges them. The full
//! network goes with the embedding table and is loaded beside it. Until then a smaller one, which is
//! built in, goes by shared words and cues alone.

pub mod features;
mod network;
mod reading;

use std::sync::OnceLock;

use crate::base::{Result, Said};
use crate::language::embed::Table;
use features::{Depth, Features};
use network::Network;

/// How many earlier messages [`is_shift`] looks at.
pub const CONTEXT: usize = 24;

static FULL: OnceLock<Vec<u8>> = OnceLock::new();

/// Takes `assets/topics.bin`, for every vault.
pub fn load(bytes: Vec<u8>) -> Result<()> {
    Network::check(&bytes)?;
    FULL.get_or_init(|| bytes);
    Ok(())
}

/// Whether `next` opens a new topic. The table is used once [`load`] has been called.
pub fn is_shift(earlier: &[Said], next: &Said, table: Option<&Table>) -> bool {
    let (network, table) = match table.zip(FULL.get()) {
        Some((table, full)) => (Network(full), Some(table)),
        None => (Network::LEXICAL, None),
    };
    let shifting =
        |depth| Features::of(earlier, next, table, depth).filter(|seen| network.chance(seen) > 0.5);
    // Most messages stay on topic, and a skim shows it. The rest may take up the middle of a long message.
    shifting(Depth::Skim).is_some_and(|skim| skim.complete || shifting(Depth::Close).is_some())
}

/// The indexes of the messages that open a new topic. The first message is never one.
pub fn shifts(messages: &[Said], table: Option<&Table>) -> Vec<usize> {
    (1..messages.len()).filter(|&i| is_shift(&messages[..i], &messages[i], table)).collect()
}

#[cfg(test)]
mod tests;
