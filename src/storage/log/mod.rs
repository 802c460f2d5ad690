//! The operation log, the one source of truth.
//!
//! Entries are packed into numbered records. Runs of records form parts, and each part has two caches: a
//! summary, from which the catalog is folded when a vault opens, and a search index. Messages stay
//! encrypted until a thread or a search hit needs them. `docs/formats.md` gives the layouts.

mod audit;
mod catalog;
mod erase;
mod head;
mod journal;
mod op;
mod part;
mod reseal;
mod shelf;
mod tombstones;
mod turn;

pub use audit::{Action, AuditEvent};
pub use catalog::{Catalog, Ruled, ThreadInfo};
pub use erase::{OUTLINES, PICTURES};
pub use journal::{Log, Record};
pub use op::{Entry, Op, Process, Reach, Rule, Setup, Stored};
pub use part::Part;
pub use shelf::{HEAD, Halt, KEYRINGS, Module, Progress, Shelf, VACANT, Write};
pub use tombstones::{Sifted, Strike, Tombstone};
pub use turn::{Answered, Cut, Given, LeftOut, Sent, Turn, Verdict, Why};
