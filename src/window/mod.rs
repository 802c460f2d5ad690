//! The window: which messages of a history go out, and what is added to them.
//!
//! Between cuts a window only grows, because every addition is stored with its turn and written again the
//! same way. Signed thinking goes out only behind exactly the prefix that it was signed over.

mod anchor;
mod block;
mod cut;
mod document;
mod hint;
mod path;
mod render;
mod resent;

pub use anchor::{AnchorRule, anchor};
pub use block::Block;
pub use cut::Limits;
pub use document::in_hand;
pub use hint::hint;
pub use path::{Step, repair};
pub use render::{Edits, Layout, Out, Scene, Window};
pub use resent::Resent;
