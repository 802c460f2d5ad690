//! The Worker's decisions. `gate` runs in front and needs no storage; `host` runs in a user's Durable
//! Object, and only for calls that passed the gate.

mod account;
pub mod config;
pub mod gate;
pub mod host;
pub mod jwt;
mod ledger;
pub mod metrics;
pub mod rows;
pub mod ticket;

#[cfg(test)]
pub mod local;
#[cfg(test)]
mod tests;
