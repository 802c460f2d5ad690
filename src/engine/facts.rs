//! Facts: set by the app, learned from the user's words, reviewed and corrected, and given to turns.

use super::additions::{InWindow, Line};
use super::history::Context;
use super::plan::Plan;
use super::{Engine, Host, Ink, Pen};
use crate::base::{Code, Id, Millis, Result, Said};
use crate::memory::facts::{Change, Edge, Fact, Ledger, Remember, Status, View};
use crate::storage::log::{Action, Op, Progress, Strike, Tombstone, Why};

/// Whether a line quotes one of the user's preferences.
pub fn is_taste(line: &Line) -> bool {
    line.why == Why::Fact && line.words[1].starts_with(crate::memory::facts::QUOTING)
}

impl Engine {
    pub(super) fn read_facts<T>(
        &self,
        now: Millis,
        scope: Option<&str>,
        read: impl FnOnce(&Ledger, &View) -> T,
    ) -> T {
        let catalog = &self.log.catalog;
        read(&catalog.facts, &View { now, scope, stands: &|id| catalog.standing.stands(id) })
    }

    /// The date for a fact given now. It must beat older values even if this clock is behind theirs.
    fn latest(&self, now: Millis) -> Millis {
        now.max(self.log.clock().time())
    }

    /// Logs a change that the app made, and returns the fact that it is about as that now stands.
    fn enter(&mut self, host: &Host, call: &str, change: Change) -> Option<Fact> {
        let (pen, id) = (self.pen(host), change.fact());
        self.write(pen, Op::Fact(change));
        self.audit(pen, Action::Write, call, id.into_iter().collect());
        self.read_facts(host.now, None, |facts, view| facts.fact(id?, view))
    }

    fn listed(&mut self, host: &Host, call: &str, facts: Vec<Fact>) -> Vec<Fact> {
        let pen = self.pen(host);
        self.audit(pen, Action::Read, call, facts.iter().map(|fact| fact.id).collect());
        facts
    }

    pub(super) fn remember(&mut self, host: &Host, remember: Remember) -> Progress<Option<Fact>> {
        let id = Id(self.log.random.bytes());
        let change =
            self.read_facts(self.latest(host.now), None, |facts, view| facts.remember(remember, id, view))?;
        Ok(self.enter(host, "remember", change))
    }

    pub(super) fn correct_fact(
        &mut self,
        host: &Host,
        (id, value, locked): (Id, Option<String>, Option<bool>),
    ) -> Progress<Option<Fact>> {
        let new = Id(self.log.random.bytes());
        let change = self.read_facts(self.latest(host.now), None, |facts, view| {
            facts.correct(id, value, locked, new, view)
        })?;
        Ok(self.enter(host, "editFact", change))
    }

    /// Promotes, dismisses or shares a fact, or fires a signal.
    pub(super) fn mark_fact(&mut self, host: &Host, change: Change) -> Progress<Option<Fact>> {
        let call = match &change {
            Change::Promote(_) => "promote",
            Change::Dismiss(_) => "dismiss",
            Change::Share(_, _, true) => "share",
            Change::Share(_, _, false) => "unshare",
            Change::Signal(event, _) if !event.is_empty() => "signal",
            _ => return Err(Code::InvalidArgument.because("a signal's event must have a name").into()),
        };
        change.fact().map(|id| self.check_fact(host, id)).transpose()?;
        Ok(self.enter(host, call, change))
    }

    fn check_fact(&self, host: &Host, id: Id) -> Result<()> {
        self.read_facts(host.now, None, |facts, view| facts.entry(id, view).map(drop))
    }

    /// With a scope, what its threads can be given; without one, the facts of every scope. No status means any.
    pub(super) fn facts(
        &mut self,
        host: &Host,
        (scope, status): &(Option<String>, Option<Status>),
    ) -> Vec<Fact> {
        let facts = self.read_facts(host.now, scope.as_deref(), |facts, view| {
            if scope.is_some() && *status == Some(Status::Active) {
                return facts.active(view);
            }
            let mut all = facts.with_status(*status, view);
            all.retain(|fact| scope.is_none() || fact.scope == *scope);
            all
        });
        self.listed(host, "facts", facts)
    }

    pub(super) fn fact_history(&mut self, host: &Host, id: Id) -> Progress<Vec<Fact>> {
        self.check_fact(host, id)?;
        let history = self.read_facts(host.now, None, |facts, view| facts.history(id, view));
        Ok(self.listed(host, "history", history))
    }

    pub(super) fn graph(&mut self, host: &Host, [scope, from]: &[Option<String>; 2]) -> Vec<Edge> {
        let catalog = &mut self.log.catalog;
        let view = View { now: host.now, scope: scope.as_deref(), stands: &|id| catalog.standing.stands(id) };
        let (edges, pen) = (catalog.facts.edges(from.as_deref(), &view), self.pen(host));
        self.audit(pen, Action::Read, "graph", edges.iter().map(|edge| edge.fact).collect());
        edges
    }

    /// What forgetting a fact erases: every time that it was said, and each sentence that said it.
    pub(super) fn fact_tombstone(&self, id: Id) -> Option<Tombstone> {
        let mut tombstone = Tombstone::default();
        for entry in self.log.catalog.facts.echoes(id) {
            tombstone.ids.push(entry.id);
            let strike = |taught: &crate::memory::facts::Taught| Strike {
                message: taught.message,
                range: taught.start..taught.end,
            };
            tombstone.strikes.extend(entry.taught.as_ref().map(strike));
        }
        (!tombstone.ids.is_empty()).then_some(tombstone)
    }

    /// Learns from a new message of the user's. One from bulk history keeps its own date.
    pub(super) fn learn(&mut self, thread: &Context, pen: Pen, said: &Said) {
        let said = &Said { at: if said.at == pen.now { self.latest(pen.now) } else { said.at }, ..*said };
        let changes = self
            .read_facts(pen.now, thread.scope.as_deref(), |facts, view| facts.learn(said, thread.name, view));
        self.teach(pen, said, changes);
    }

    /// Logs what a message taught, unless it is something to mask. A sentence that is kept is masked.
    pub(super) fn teach(&mut self, pen: Pen, said: &Said, changes: Vec<Change>) {
        let spans = if changes.is_empty() { vec![] } else { self.redactor.spans(said.text) };
        for mut change in changes {
            if let Change::Set(entry) = &mut change
                && let Some(taught) = &entry.taught
            {
                let sentence = &said.text[taught.start..taught.end];
                let is_masked = |part: &String| {
                    sentence.match_indices(part.as_str()).map(|(at, _)| taught.start + at).any(|start| {
                        spans.iter().any(|span| span.start < start + part.len() && start < span.end)
                    })
                };
                if [&entry.key, &entry.value]
                    .into_iter()
                    .any(|part| is_masked(part) || self.redactor.mask(part) != **part)
                {
                    continue;
                }
                if spans.iter().any(|span| span.start < taught.end && taught.start < span.end) {
                    entry.quote = entry.quote.as_deref().map(|quote| self.redactor.mask(quote).into_owned());
                }
            }
            self.audit(pen, Action::Write, "fact", change.fact().into_iter().collect());
            self.write(pen, Op::Fact(change));
        }
    }

    /// The facts for a turn that the model cannot already see.
    pub(super) fn fact_lines(&mut self, plan: &Plan, question: &str, window: &InWindow) -> Vec<Line> {
        let catalog = &mut self.log.catalog;
        let view = View {
            now: plan.pen.now,
            scope: plan.thread.scope.as_deref(),
            stands: &|id| catalog.standing.stands(id),
        };
        let mut relevant = catalog.facts.relevant(question, plan.host.table, &view);
        // The facts that a question bears on are in use, whether or not they have to be sent again.
        let renewals = catalog.facts.touch(&relevant.iter().map(|line| line.fact).collect::<Vec<_>>(), &view);
        for change in renewals.into_iter().filter(|_| plan.pen.ink == Ink::Stored) {
            self.write(Pen { thread: None, ..plan.pen }, Op::Fact(change));
        }
        relevant.retain(|line| {
            !window.ids.contains(&line.fact)
                && line.quotes.is_none_or(|message| !window.ids.contains(&message))
        });
        let line = |line: crate::memory::facts::Line| Line {
            sources: line.also,
            ..Line::new(Why::Fact, line.fact, "- ", &self.redactor.mask(&line.text).replace('\n', "\n  "))
        };
        relevant.into_iter().map(line).collect()
    }

    /// Whether `text`, which an earlier turn was given for a fact, is still true.
    pub(super) fn fact_holds(&self, thread: &Context, now: Millis, fact: Id, text: &str) -> bool {
        self.read_facts(now, thread.scope.as_deref(), |facts, view| {
            facts.holds(fact, view) && !facts.misquotes(fact, text, view)
        })
    }

    /// Whether a message taught something that has since been replaced.
    pub(super) fn is_outdated(&self, scope: Option<&str>, now: Millis, message: Id) -> bool {
        self.read_facts(now, scope, |facts, view| facts.superseded(message, view))
    }
}
