//! How close two short texts are in subject.

use super::view::Current;
use crate::base::Sort;
use crate::language::domains::{Domains, FOOD, domains};
use crate::language::embed::{Table, packed};
use crate::language::text::{self, Kind};

/// What a shared term adds at most, and what all of them add together.
const TERM: f32 = 0.25;
const ALL_TERMS: f32 = 0.5;

/// What a text is about.
#[derive(Clone)]
pub struct Gist {
    /// Term keys in ascending order, each with how much sharing it says.
    terms: Vec<(u32, f32)>,
    vector: Vec<u8>,
    scale: f32,
    domains: Domains,
}

/// A gist that is ready to be compared with many others.
pub(super) struct Probe<'a> {
    gist: &'a Gist,
    vector: Option<packed::Probe>,
}

impl Gist {
    pub fn of(words: &str, table: &Table) -> Gist {
        let mut terms = vec![];
        text::each_key(words, |term| {
            // A word that the table lacks is most likely a name. A pair that it lacks straddles two words.
            let weight = match (term.kind, table.row(term.key)) {
                (Kind::Stop, _) => return,
                (Kind::Char | Kind::Number, _) => 0.2,
                (Kind::Pair, None) => 0.5,
                (_, None) => 1.0,
                (_, Some(row)) => row.weight().min(1.0),
            };
            terms.push((term.key, weight * TERM));
        });
        terms.order_by_key(|(key, _)| *key);
        terms.dedup_by_key(|(key, _)| *key);
        let mut vector = vec![];
        let scale = packed::pack(&table.embed(words), &mut vector);
        Gist { terms, vector, scale, domains: domains(&text::words(words)) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub(super) fn probe(&self) -> Probe<'_> {
        Probe { gist: self, vector: packed::Probe::of_packed(&self.vector).filter(|_| self.scale > 0.0) }
    }

    /// The cosine of the two meanings, and up to half as much again for shared terms.
    pub fn likeness(&self, other: &Gist) -> f32 {
        self.probe().likeness(other)
    }
}

impl Probe<'_> {
    pub fn likeness(&self, other: &Gist) -> f32 {
        let is_shared =
            |(key, _): &&(u32, f32)| other.terms.binary_search_by_key(key, |(key, _)| *key).is_ok();
        let shared: f32 = self.gist.terms.iter().filter(is_shared).map(|(_, weight)| weight).sum();
        self.vector.as_ref().map_or(0.0, |probe| probe.dot(&other.vector) * other.scale)
            + shared.min(ALL_TERMS)
    }

    /// Whether both touch one area of life, such as food or travel.
    pub fn shares_a_domain(&self, other: &Gist) -> bool {
        self.gist.domains & other.domains != 0
    }

    /// Whether both are about food. Advice on what to cook must know what a person cannot eat.
    pub fn shares_food(&self, other: &Gist) -> bool {
        self.gist.domains & other.domains & FOOD != 0
    }
}

impl Current<'_> {
    /// It is worked out once, so a correction is still found by the words that it replaced.
    pub fn gist(&self, table: &Table) -> &Gist {
        self.gist.get_or_init(|| {
            Gist::of(&[self.question.as_deref().unwrap_or_default(), self.text].join(" "), table)
        })
    }
}
