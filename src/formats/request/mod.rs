//! Providers' request and response bodies: reading them, counting them and editing single messages.
//!
//! Nothing here has a schema for a whole body. What is not recognised is counted as text and passed on.

mod answer;
mod blobs;
mod body;
mod cost;
mod edit;
mod markers;
mod media;
mod message;
mod parts;
mod reader;
mod stream;

pub use answer::Answer;
pub use blobs::{detach_blobs, restore_blobs};
pub use body::{Body, Envelope, Format, MAX_BYTES, MAX_MESSAGES};
pub use cost::{Counter, ExactCount};
pub use edit::{Edit, Mark, escape_strings, strike};
pub use markers::{BlockKind, Markers};
pub use media::{Media, RESENT, media};
pub use message::Message;
pub use reader::{Reader, Slot, remove_own_blocks};
