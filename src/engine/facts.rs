//! Facts: set by the app, learned from the user's words, and given to turns.

use serde::{Deserialize, Serialize};

use super::additions::Line;
use super::history::Context;
use super::plan::Plan;
use super::{Engine, Host, Pen};
use crate::base::{Id, Millis, Said};
use crate::facts::{Fact, Ledger, Remember, Status, View};
use crate::log::{Action, Op, Progress, Turn, Why};

#[derive(Deserialize)]
pub struct Scoped {
    scope: Option<String>,
}

#[derive(Serialize)]
pub struct Remembered {
    id: Option<Id>,
}

impl Engine {
    fn read_facts<T>(&self, now: Millis, scope: Option<&str>, read: impl FnOnce(&Ledger, &View) -> T) -> T {
        let catalog = &self.log.catalog;
        read(&catalog.facts, &View { now, scope, stands: &|id| catalog.standing.stands(id) })
    }

    pub(super) fn remember(&mut self, host: &Host, remember: Remember) -> Progress<Remembered> {
        let (id, pen, scope) = (Id(self.log.random.bytes()), self.pen(host), remember.scope.clone());
        let change =
            self.read_facts(host.now, scope.as_deref(), |facts, view| facts.remember(remember, id, view))?;
        let id = change.fact();
        self.write(pen, Op::Fact(change));
        self.audit(pen, Action::Write, "remember", id.into_iter().collect());
        Ok(Remembered { id })
    }

    pub(super) fn facts(&mut self, host: &Host, Scoped { scope }: &Scoped) -> Vec<Fact> {
        let list = |facts: &Ledger, view: &View| {
            if scope.is_some() { facts.active(view) } else { facts.with_status(Some(Status::Active), view) }
        };
        let (facts, pen) = (self.read_facts(host.now, scope.as_deref(), list), self.pen(host));
        self.audit(pen, Action::Read, "facts", facts.iter().map(|fact| fact.id).collect());
        facts
    }

    /// Learns from a new message of the user's, but from no sentence that holds something masked.
    pub(super) fn learn(&mut self, thread: &Context, pen: Pen, said: &Said) {
        let changes = self
            .read_facts(pen.now, thread.scope.as_deref(), |facts, view| facts.learn(said, thread.name, view));
        let masked = if changes.is_empty() { vec![] } else { self.redactor.spans(said.text) };
        for change in changes {
            if change.source().is_none_or(|(_, sentence)| {
                masked.iter().all(|span| span.end <= sentence.start || span.start >= sentence.end)
            }) {
                self.audit(pen, Action::Write, "fact", change.fact().into_iter().collect());
                self.write(pen, Op::Fact(change));
            }
        }
    }

    pub(super) fn fact_lines(&mut self, plan: &Plan, question: &str) -> Vec<Line> {
        let catalog = &mut self.log.catalog;
        let view = View {
            now: plan.pen.now,
            scope: plan.thread.scope.as_deref(),
            stands: &|id| catalog.standing.stands(id),
        };
        let relevant = catalog.facts.relevant(question, plan.host.table, &view);
        relevant
            .into_iter()
            .map(|line| Line {
                sources: line.also,
                ..Line::new(Why::Fact, line.fact, "- ", &self.redactor.mask(&line.text))
            })
            .collect()
    }

    /// Renews the sliding expiry of the facts that a turn was given.
    pub(super) fn note_given(&mut self, thread: &Context, pen: Pen, turn: &Turn) {
        let given: Vec<Id> =
            turn.given.iter().filter(|given| given.why == Why::Fact).map(|given| given.id).collect();
        if pen.ink == super::Ink::Stored {
            for change in
                self.read_facts(pen.now, thread.scope.as_deref(), |facts, view| facts.touch(&given, view))
            {
                self.write(Pen { thread: None, ..pen }, Op::Fact(change));
            }
        }
    }

    pub(super) fn fact_holds(&self, thread: &Context, now: Millis, fact: Id) -> bool {
        self.read_facts(now, thread.scope.as_deref(), |facts, view| facts.holds(fact, view))
    }

    /// Whether a message taught something that has since been replaced.
    pub(super) fn is_outdated(&self, scope: Option<&str>, now: Millis, message: Id) -> bool {
        self.read_facts(now, scope, |facts, view| facts.superseded(message, view))
    }
}
