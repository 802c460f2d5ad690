//! Searching the vault, and the indexes that it takes.

mod attachments;
mod index;
mod pictures;
mod query;
mod vectors;

pub use attachments::{names_file, points_at_attachment};
pub use index::{Search, Upkeep};
pub use query::Question;
pub use vectors::Vectors;
