//! What the log records about facts. Nothing here says what is current: the ledger derives that.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::{Id, Millis};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Set(Box<Entry>),
    /// Accepts a fact from the review list.
    Promote(Id),
    Dismiss(Id),
    /// The fact that replaced this one was forgotten, and it stays replaced.
    Retire(Id),
    /// A fact with a sliding expiry was used.
    Touch(Id, Millis),
    /// An event happened. It ends the earlier facts that name it, in one scope or in all.
    Signal(String, Option<String>),
    /// A signal for the facts that have no scope.
    UnscopedSignal(String),
    /// Lends a fact to a scope (`None` is the default scope), or takes it back.
    Share(Id, Option<String>, bool),
}

impl Change {
    /// The fact that this change is about.
    pub fn fact(&self) -> Option<Id> {
        match self {
            Change::Set(entry) => Some(entry.id),
            Change::Promote(id)
            | Change::Dismiss(id)
            | Change::Retire(id)
            | Change::Touch(id, _)
            | Change::Share(id, ..) => Some(*id),
            Change::Signal(..) | Change::UnscopedSignal(_) => None,
        }
    }

    /// This change without its copy of the sentence that taught it, if it has one. Forgetting a fact erases
    /// that sentence, and the other facts of the sentence stay.
    pub fn unquoted(&self) -> Option<Change> {
        let Change::Set(entry) = self else { return None };
        entry.quote.is_some().then(|| Change::Set(Box::new(Entry { quote: None, ..Entry::clone(entry) })))
    }

    /// The message, and the byte range of the sentence in it, that taught this.
    pub fn source(&self) -> Option<(Id, Range<usize>)> {
        let Change::Set(entry) = self else { return None };
        entry.taught.as_ref().map(|taught| (taught.message, taught.start..taught.end))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A key and its value, such as a home town or an order number.
    #[default]
    Attribute,
    /// The key is the thing, and the value the stance towards it: "likes", "avoids".
    Preference,
    /// The key is a term, and the value what it stands for.
    Definition,
    /// A sentence that the user asked to have remembered.
    Note,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// By the app or by hand.
    Entered,
    #[default]
    Stated,
    Inferred,
}

impl Origin {
    pub fn confidence(self) -> f64 {
        match self {
            Origin::Entered => 0.95,
            Origin::Stated => 0.85,
            Origin::Inferred => 0.6,
        }
    }
}

/// How a fact's key leads to its value in the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    #[default]
    MapsTo,
    Defines,
    Cites,
}

/// What an entry does to the earlier values of its key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Replaces those that cannot stand beside it.
    #[default]
    States,
    /// A change of mind: also replaces its near neighbours.
    Revises,
    /// Ends its value, or with no value all of them, and is no fact itself.
    Ends,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Taught {
    pub message: Id,
    pub thread: String,
    pub start: usize,
    pub end: usize,
}

/// One value of one key, as it was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: Id,
    pub at: Millis,
    /// Where it sorts, if a clock that ran ahead has dated one of its rivals later than `at`.
    #[serde(skip_serializing_if = "is_default")]
    pub sorts_at: Option<Millis>,
    pub key: String,
    pub value: String,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Origin,
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Effect,
    #[serde(skip_serializing_if = "is_default")]
    pub relation: Relation,
    /// The user's own sentence, where that is what a model should read.
    #[serde(skip_serializing_if = "is_default")]
    pub quote: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub taught: Option<Taught>,
    /// Where the app says that this came from.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// The fact that this one corrects by hand.
    #[serde(skip_serializing_if = "is_default")]
    pub corrects: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub locked: bool,
    /// The user asked to have it kept, the app's model found it, or it changes a known fact. The reader is then
    /// not asked whether it is worth keeping.
    #[serde(skip_serializing_if = "is_default")]
    pub wanted: bool,
    /// It stands beside the other values of its key.
    #[serde(skip_serializing_if = "is_default")]
    pub adds: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub expires: Option<Millis>,
    /// How long the fact lasts after it was last used.
    #[serde(skip_serializing_if = "is_default")]
    pub sliding: Option<Millis>,
    #[serde(skip_serializing_if = "is_default")]
    pub until: Vec<String>,
}

impl Entry {
    /// The words that give it away: a preference's thing, or another fact's value.
    pub fn subject(&self) -> &str {
        if self.kind == Kind::Preference { &self.key } else { &self.value }
    }

    /// Whether it came from the chat, and not from the app or a correction by hand.
    pub fn is_talk(&self) -> bool {
        self.taught.is_some() && self.corrects.is_none()
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
