//! Finds the statements that a message needs, and keeps each together with those that it must not go without.

use super::likeness::Gist;
use super::reading::{Areas, Intent, YES};
use super::view::{Current, Statements};
use crate::base::Sort;
use crate::language::embed::Table;

/// A later change this close in subject to a statement may be a change to it. One that is closer still most likely is.
const MAY_CHANGE: f32 = 0.4;
const LIKELY_CHANGES: f32 = 0.7;
const NEARLY_THE_SAME: f32 = 1.1;
/// The most later changes that go with one statement.
const MOST_CHANGES: usize = 3;
/// How far away, in statements, the rest of a message or the message before it may be.
const NEARBY: usize = 32;

/// How close a statement must be to a message that asks about the past, that asks for advice, or that does neither.
const FOR_THE_PAST: f32 = 0.3;
const FOR_ADVICE: f32 = 0.27;
const FOR_ANYTHING: f32 = 0.75;
/// What touching the same area of life, such as food, adds when advice is asked for.
const DOMAIN: f32 = 0.2;
/// How close a sensitive statement must be to a message that may be about its area, but is not clearly so.
const IN_A_POSSIBLE_AREA: f32 = 0.3;
/// How close one must be to a question about the past, for that question to be asking for it by name.
const ASKED_FOR: f32 = 0.65;

/// Statements that are chosen one by one, within a number of tokens.
pub(super) struct Selection<'a, 's> {
    /// Oldest first.
    all: &'s [Current<'a>],
    /// The places of those that change something.
    changes: Vec<usize>,
    table: Option<&'s Table>,
    tokens_left: u32,
    may_send: &'s dyn Fn(&Current) -> bool,
    skips: &'s dyn Fn(&Current) -> bool,
    cost: &'s dyn Fn(&Current) -> u32,
    chosen: Vec<usize>,
}

impl<'a, 's> Selection<'a, 's> {
    pub fn new(
        all: &'s [Current<'a>],
        table: Option<&'s Table>,
        tokens: u32,
        may_send: &'s dyn Fn(&Current) -> bool,
        skips: &'s dyn Fn(&Current) -> bool,
        cost: &'s dyn Fn(&Current) -> u32,
    ) -> Self {
        let changes = (0..all.len()).filter(|&at| all[at].changes).collect();
        Selection { all, changes, table, tokens_left: tokens, may_send, skips, cost, chosen: vec![] }
    }

    /// The later statements that may change the one `at`, each with how likely that is.
    fn changes_to(&self, at: usize) -> Vec<(f32, usize)> {
        let statement = &self.all[at];
        let probe = self.table.map(|table| (table, statement.gist(table).probe()));
        let likeness = |later: &Current| match &probe {
            _ if later.continues == Some(statement.message) || later.message == statement.message => {
                LIKELY_CHANGES
            }
            Some((table, probe)) if later.instructs == statement.instructs => {
                probe.likeness(later.gist(table))
            }
            _ => 0.0,
        };
        let later = &self.changes[self.changes.partition_point(|&change| change <= at)..];
        let mut found: Vec<(f32, usize)> =
            later.iter().map(|&later| (likeness(&self.all[later]), later)).collect();
        found.retain(|(likeness, _)| *likeness >= MAY_CHANGE);
        found.order_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        found.truncate(MOST_CHANGES);
        found
    }

    /// Takes the statement `at` with the one that names its subject and those that may change it, if all of them
    /// fit. It is left out if one that likely changes it may not be sent. Says whether there was room.
    pub fn offer(&mut self, at: usize) -> bool {
        let statement = &self.all[at];
        let mut group = vec![at];
        for (likeness, later) in self.changes_to(at) {
            if (self.may_send)(&self.all[later]) {
                group.push(later);
            } else if likeness > LIKELY_CHANGES {
                return true;
            }
        }
        let mut before = (at.saturating_sub(NEARBY)..at).rev();
        group.extend(before.find(|&other| Some(self.all[other].message) == statement.continues));
        group.retain(|&at| {
            !self.chosen.contains(&at) && (self.may_send)(&self.all[at]) && !(self.skips)(&self.all[at])
        });
        let cost = group.iter().map(|&at| (self.cost)(&self.all[at])).sum();
        let Some(left) = self.tokens_left.checked_sub(cost) else { return false };
        self.tokens_left = left;
        self.chosen.append(&mut group);
        true
    }

    /// Whether a chosen statement says nearly the same as the one `at`.
    pub fn has_one_like(&self, at: usize) -> bool {
        self.table.is_some_and(|table| {
            let probe = self.all[at].gist(table).probe();
            self.chosen.iter().any(|&other| probe.likeness(self.all[other].gist(table)) > NEARLY_THE_SAME)
        })
    }

    /// Oldest first.
    pub fn into_statements(mut self) -> Vec<Current<'a>> {
        self.chosen.order();
        self.chosen.into_iter().map(|at| self.all[at]).collect()
    }
}

impl<'a> Statements<'a> {
    /// The statements of a scope that bear on a message, oldest first. `skips` accepts those that need not be sent.
    pub fn search(
        self,
        scope: Option<&str>,
        (question, intent): (&str, &Intent),
        table: &Table,
        tokens: u32,
        skips: &dyn Fn(&Current) -> bool,
        cost: &dyn Fn(&Current) -> u32,
    ) -> Vec<Current<'a>> {
        let all = self.in_scope(scope);
        if all.iter().all(skips) {
            return vec![];
        }
        let (gist, wants_advice) = (Gist::of(question, table), intent.personal > YES / 2.0);
        let probe = gist.probe();
        let likeness = |current: &Current| {
            let gist = current.gist(table);
            probe.likeness(gist) + if wants_advice && probe.shares_a_domain(gist) { DOMAIN } else { 0.0 }
        };
        let is_in_area = |current: &Current| {
            current.areas.meets(intent.areas())
                || (current.areas.meets(intent.possible_areas()) && likeness(current) > IN_A_POSSIBLE_AREA)
                || (intent.past > YES && likeness(current) > ASKED_FOR)
                || (current.areas == Areas::HEALTH && wants_advice && probe.shares_food(current.gist(table)))
        };
        let bar = match () {
            _ if wants_advice => FOR_ADVICE,
            _ if intent.past > YES / 2.0 => FOR_THE_PAST,
            _ => FOR_ANYTHING,
        };
        // A sensitive statement that is in the message's area is in no profile, so it need be no closer than that.
        let score = |current: &Current| match current.areas.is_empty() {
            true => Some(likeness(current)).filter(|likeness| *likeness > bar),
            false => is_in_area(current).then(|| likeness(current) + DOMAIN),
        };
        let offered = all.iter().enumerate().filter(|(_, current)| current.worth > 0.0);
        let mut ranked: Vec<(f32, usize)> =
            offered.filter_map(|(at, current)| Some((score(current)?, at))).collect();
        ranked.order_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        let may_send = |current: &Current| current.areas.is_empty() || is_in_area(current);
        let mut chosen = Selection::new(&all, Some(table), tokens, &may_send, skips, cost);
        for (_, at) in ranked {
            if !chosen.offer(at) {
                break;
            }
        }
        chosen.into_statements()
    }
}
