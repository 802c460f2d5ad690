//! The vocabulary that every other folder shares.

mod clock;
mod error;
mod id;
pub mod json;
mod random;
mod regex;
mod said;

pub use clock::{Millis, Stamp, Timeline};
pub use error::{Code, Error, Result};
pub use id::Id;
pub use random::Random;
pub use regex::Regex;
pub use said::{Role, Said};
