//! The rule channel: a message that holds the very code, quantity or name asked for, or that dates from the
//! time asked about, comes before those that are merely similar.

use super::question::{Question, Sought};
use crate::base::Millis;
use crate::text::Kind;

const DAY: f32 = 86_400_000.0;

/// What one message has in common with the query.
pub(super) struct Match<'a> {
    /// For each term of the query, the places where the message holds it.
    pub places: &'a [u8],
    pub at: Millis,
    /// Its lexical and semantic evidence, as a share of the best message's.
    pub strength: f32,
}

pub(super) fn is_exact(term: &Sought) -> bool {
    matches!(term.kind, Kind::Identifier | Kind::Quantity)
}

/// 1 within the range asked about, and falling away outside it, since people mention things a little before
/// or after they happen.
pub(super) fn nearness(range: Option<(Millis, Millis)>, at: Millis) -> f32 {
    range.map_or(0.0, |(start, end)| {
        let distance = start.saturating_sub(at).max(at.saturating_sub(end)).max(0);
        1.0 / (1.0 + distance as f32 / (3.0 * DAY))
    })
}

pub(super) fn is_within(range: Option<(Millis, Millis)>, at: Millis) -> bool {
    range.is_some_and(|(start, end)| (start..end).contains(&at))
}

/// Whether the query asks about a time and nothing else, as "what did we discuss yesterday?" does.
pub(super) fn asks_only_when(question: &Question) -> bool {
    question.query.range.is_some()
        && question.terms.iter().all(|term| term.prior < 0.9 || term.postings.is_empty())
}

/// A code decides alone. Quantities, names and dates recur by chance, so the message must also be a fair
/// match for the rest of the query.
pub(super) fn puts_first(question: &Question, found: &Match) -> bool {
    let holds = |wanted: fn(&Sought) -> bool| {
        let mut terms = question.terms.iter().zip(found.places).filter(|(term, _)| wanted(term)).peekable();
        terms.peek().is_some() && terms.all(|(_, places)| *places != 0)
    };
    let within = is_within(question.query.range, found.at);
    holds(|term| term.kind == Kind::Identifier && !term.postings.is_empty())
        || holds(|term| term.kind == Kind::Quantity) && found.strength > 0.6
        || holds(|term| term.is_name && (1..=3).contains(&term.postings.len())) && found.strength > 0.75
        || within && (found.strength > 0.75 || asks_only_when(question))
}
