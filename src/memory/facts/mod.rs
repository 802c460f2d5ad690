//! Facts, preferences and definitions: learning them from the user's words, keeping their history, and
//! choosing those that a turn needs. `docs/facts.md` describes the behaviour.

mod attributes;
mod certainty;
mod change;
mod doubts;
mod extract;
mod graph;
mod learn;
mod ledger;
mod listing;
mod proposal;
mod relevance;
mod slots;
mod talk;

pub use change::{Change, Entry, Kind, Origin, Relation, Taught};
pub use graph::Edge;
pub use learn::Remember;
pub use ledger::{Ledger, Status, View};
pub use listing::Fact;
pub use proposal::Proposal;
pub use relevance::{Line, QUOTING};

#[cfg(test)]
mod tests;
