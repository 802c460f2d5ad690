//! The Cloudflare Worker: HTTP, WebSockets, SQLite and WebCrypto around `sync::server`, which decides.

mod front;
mod http;
mod jwks;
mod meter;
mod sql;
mod vault;
