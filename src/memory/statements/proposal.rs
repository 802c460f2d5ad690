//! What the app's model proposes to do with statements, as it answers.

use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Keeps something that no statement holds.
    Add,
    /// Adds a statement, and retracts those that it is about.
    Update,
    Retract,
    /// Gives the day that a statement speaks of.
    Date,
    /// Makes a sentence of the user's a rule of its chat.
    Rule,
    /// Sums up statements that the profile has no room for.
    Condense,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub action: Action,
    /// The numbers of the statements that it acts or draws on.
    pub about: Vec<usize>,
    pub text: Option<String>,
    /// The number of the user's message that bears it out, and their exact words.
    pub message: Option<usize>,
    pub quote: Option<String>,
    pub sensitive: bool,
}
