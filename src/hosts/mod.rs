//! Where the core runs: in JavaScript, and as a Cloudflare Worker. Only this folder performs I/O.

#[cfg(feature = "worker")]
mod edge;
#[cfg(feature = "web")]
mod web;
