//! What is stored: the host's store, the operation log in it, the threads that are read from the log, and the
//! [`Vault`] that holds them together.

pub mod log;
mod merge;
mod messages;
pub mod store;
pub mod thread;
mod vault;
mod writer;

pub use messages::Located;
pub use vault::Vault;
pub use writer::{
    Persistence, ScopeFilter, ThreadName, ThreadRef, Writer, counterpart, private_key, thread_key,
};
