//! The window: which messages of a history go out, and what is added to them.
//!
//! Between cuts a window only grows, because every addition is stored with its turn and written again the
//! same way. Signed thinking goes out only behind exactly the prefix that it was signed over.

mod additions;
mod anchor;
mod block;
mod cut;
mod document;
mod hint;
pub mod output;
mod path;
mod plan;
mod render;
mod resent;
mod session;
mod squeeze;
#[cfg(test)]
mod tests;

pub use additions::{Allowance, Claim, OMITTED, Offer, Visible};
pub use anchor::{AnchorRule, anchor};
pub use block::{Block, Candidate};
pub use cut::Limits;
pub use document::in_hand;
pub use hint::hint;
pub use path::{Step, repair};
pub use plan::{Opening, Plan, Planner, Situation};
pub use render::{Edits, History, Layout, Out, Window};
pub use resent::Resent;
pub use session::{Hydrated, Session, Sessions};
