//! Facts as the app and the user see them.

use serde::Serialize;

use super::change::{Effect, Kind, Origin, Relation};
use super::ledger::{Ledger, Record, Status, View};
use crate::base::{Date, Id, Result, Sort};

#[derive(Clone, Debug, PartialEq, Serialize, tsify::Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Fact {
    pub id: Id,
    /// For a preference, the thing; for a definition, the term.
    pub key: String,
    /// For a preference, the user's sentence.
    pub value: String,
    /// 0.95 entered by the app or by hand, 0.85 stated, 0.6 inferred.
    pub confidence: f64,
    pub kind: Kind,
    pub origin: Origin,
    pub status: Status,
    pub relation: Relation,
    pub at: Date,
    pub locked: bool,
    /// The message that taught it, and its thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The other scopes that are given it. `null` is that of threads without a scope.
    pub shared_with: Vec<Option<String>>,
    /// When it runs out, unless use renews it first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Date>,
    pub invalidated_by: Vec<String>,
}

impl Ledger {
    /// The facts in force in the view's scope, oldest first.
    pub fn active(&self, view: &View) -> Vec<Fact> {
        self.list(self.records.iter().filter(|record| self.is_in_force(record, view)), view)
    }

    /// The facts of every scope that have this status, or with `None` any, oldest first.
    pub fn with_status(&self, status: Option<Status>, view: &View) -> Vec<Fact> {
        self.list(
            self.records
                .iter()
                .filter(|record| status.is_none_or(|status| self.status(record, view) == status)),
            view,
        )
    }

    /// Every value that a fact's key has had in its scope, oldest first.
    pub fn history(&self, fact: Id, view: &View) -> Vec<Fact> {
        let Some(of) = self.record(fact, view) else { return Vec::new() };
        self.list(self.records.iter().filter(|record| record.slots.subject == of.slots.subject), view)
    }

    pub fn fact(&self, id: Id, view: &View) -> Result<Fact> {
        self.known(id, view).map(|record| self.describe(record, view))
    }

    fn list<'a>(&self, records: impl Iterator<Item = &'a Record>, view: &View) -> Vec<Fact> {
        // Two devices may each have logged one fact. Its newest record speaks for it.
        let is_shown = |record: &&Record| {
            record.entry.effect != Effect::Ends
                && self.record(record.entry.id, view).is_some_and(|newest| std::ptr::eq(newest, *record))
        };
        let mut records: Vec<&Record> = records.filter(is_shown).collect();
        records.order_by_key(|record| record.order());
        records.into_iter().map(|record| self.describe(record, view)).collect()
    }

    /// A record's sentence, unless part of what it says has since stopped being true.
    pub(super) fn quote<'a>(&self, record: &'a Record, view: &View) -> Option<&'a str> {
        let is_stale = |other: &Record| {
            other.entry.effect != Effect::Ends
                && self.status(other, view) != Status::Review
                && !self.is_true(other, view)
        };
        let stale = self.is_true(record, view)
            && self.sentence_mates(record).any(|other| other.entry.id != record.entry.id && is_stale(other));
        record.entry.quote.as_deref().filter(|_| !stale)
    }

    /// A record's sentence as the view's scope may read it. Sharing a fact does not share the rest of it.
    pub(super) fn quote_for<'a>(&self, record: &'a Record, view: &View) -> Option<&'a str> {
        let is_own = record.entry.scope.as_deref() == view.scope;
        let is_all = || self.sentence_mates(record).all(|mate| self.is_in_force(mate, view));
        self.quote(record, view).filter(|_| is_own || (record.entry.kind == Kind::Preference && is_all()))
    }

    /// The records taught by the same sentence as this one, itself included.
    fn sentence_mates<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = &'a Record> {
        record.entry.taught.iter().flat_map(|taught| {
            self.under(taught.message)
                .filter(|other| other.entry.taught.as_ref().is_some_and(|o| o.start == taught.start))
        })
    }

    fn describe(&self, record: &Record, view: &View) -> Fact {
        let entry = &record.entry;
        let origin = self.origin(record, view).unwrap_or(entry.origin);
        let value = match entry.kind {
            Kind::Preference => self
                .quote(record, view)
                .map_or_else(|| format!("{} {}", entry.value, entry.key), str::to_owned),
            _ => entry.value.clone(),
        };
        Fact {
            id: entry.id,
            key: entry.key.clone(),
            value,
            confidence: origin.confidence(),
            kind: entry.kind,
            origin,
            status: self.status(record, view),
            relation: entry.relation,
            at: entry.at.into(),
            locked: entry.locked,
            message: entry.taught.as_ref().map(|taught| taught.message),
            thread: entry.taught.as_ref().map(|taught| taught.thread.clone()),
            source: entry.source.clone(),
            scope: entry.scope.clone(),
            shared_with: self
                .borrowers(entry.id, view)
                .into_iter()
                .map(|scope| scope.map(str::to_owned))
                .collect(),
            expires: self.expiry(record, view).map(Date::from),
            invalidated_by: entry.until.clone(),
        }
    }
}
