//! The operation log, and the threads that are read from it.

pub mod log;
pub mod thread;
