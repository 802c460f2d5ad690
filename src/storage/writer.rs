//! Whose an operation is: its thread, its trace, and whether it is stored at all.

use serde::Deserialize;
use tsify::Tsify;

use crate::base::{Id, Millis};

/// Where a call's operations go.
#[derive(Clone, Copy, PartialEq)]
pub enum Persistence {
    Stored,
    /// Into memory alone, for a private thread.
    Private,
    /// Nowhere, for `record: false`.
    Preview,
}

/// What the operations of one call have in common.
#[derive(Clone, Copy)]
pub struct Writer {
    pub now: Millis,
    pub trace: Id,
    pub thread: Option<Id>,
    pub persistence: Persistence,
}

/// A thread as the app names it.
#[derive(Deserialize, Tsify)]
pub struct ThreadName {
    pub id: String,
    #[tsify(optional)]
    pub scope: Option<String>,
    #[serde(default)]
    pub private: bool,
}

/// The scopes that a call is about.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum ScopeFilter {
    #[default]
    All,
    /// `None` is the scope of the threads that name none.
    Only(Option<String>),
}

impl ScopeFilter {
    pub fn admits(&self, scope: Option<&str>) -> bool {
        match self {
            ScopeFilter::All => true,
            ScopeFilter::Only(only) => only.as_deref() == scope,
        }
    }
}

/// A thread as the vault knows it.
#[derive(Clone)]
pub struct ThreadRef {
    pub name: String,
    pub key: Id,
    pub scope: Option<String>,
    pub persistence: Persistence,
}

impl ThreadRef {
    pub fn writer(&self, now: Millis, trace: Id) -> Writer {
        Writer { now, trace, thread: Some(self.key), persistence: self.persistence }
    }
}

pub fn thread_key(name: &str) -> Id {
    Id::of(&[b"thread", name.as_bytes()])
}

pub fn private_key(name: &str) -> Id {
    Id::of(&[b"private thread", name.as_bytes()])
}

/// The trace of the request that ends on a message, and the other way round. A retry thus has the same
/// trace, and a trace leads to its thread on any device.
pub fn counterpart(id: Id) -> Id {
    Id(id.0.map(|byte| !byte))
}
