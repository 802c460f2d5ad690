//! Facts as the app sets, lists, reviews and corrects them.

use serde::Deserialize;
use tsify::Tsify;

use crate::base::{Code, Id, Result};
use crate::engine::context::Context;
use crate::memory::facts::{Change, Edge, Fact, Ledger, Remember, Status, View};
use crate::storage::log::{Action, Op};

#[derive(Deserialize, Tsify)]
pub struct ListFacts {
    /// With a scope, what its threads can be given; without one, the facts of every scope.
    scope: Option<String>,
    /// Without one, facts of any status.
    status: Option<Status>,
}

#[derive(Deserialize, Tsify)]
pub struct EditFact {
    id: Id,
    value: Option<String>,
    locked: Option<bool>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum MarkFact {
    Promote(Id),
    Dismiss(Id),
    Share(Id, Option<String>),
    Unshare(Id, Option<String>),
}

#[derive(Deserialize, Tsify)]
pub struct Signal {
    event: String,
    scope: Option<String>,
}

#[derive(Deserialize, Tsify)]
pub struct Graph {
    scope: Option<String>,
    from: Option<String>,
}

fn read<T>(cx: &Context, read: impl FnOnce(&Ledger, &View) -> T) -> T {
    cx.vault.catalog().read_facts(cx.env.now, None, read)
}

fn log_change(cx: &mut Context, call: &str, change: Change) {
    let writer = cx.writer();
    cx.vault.audit(writer, Action::Write, call, change.fact().into_iter().collect());
    cx.vault.write(writer, Op::Fact(change));
}

/// Logs a change to a fact, and returns the fact as it then stands.
fn change_fact(cx: &mut Context, call: &str, id: Id, change: Change) -> Result<Fact> {
    log_change(cx, call, change);
    read(cx, |facts, view| facts.fact(id, view))
}

fn audited(cx: &mut Context, call: &str, facts: Vec<Fact>) -> Result<Vec<Fact>> {
    cx.vault.audit_read(cx.env.now, call, facts.iter().map(|fact| fact.id).collect());
    Ok(facts)
}

pub async fn remember(cx: &mut Context, fact: Remember) -> Result<Fact> {
    let (id, now) = (cx.vault.new_id(), cx.vault.log.latest(cx.env.now));
    let change = cx.vault.catalog().read_facts(now, None, |facts, view| facts.remember(fact, id, view))?;
    change_fact(cx, "remember", id, change)
}

pub async fn edit(cx: &mut Context, EditFact { id, value, locked }: EditFact) -> Result<Fact> {
    let (new, now) = (cx.vault.new_id(), cx.vault.log.latest(cx.env.now));
    let change = cx
        .vault
        .catalog()
        .read_facts(now, None, |facts, view| facts.correct(id, value, locked, new, view))?;
    change_fact(cx, "editFact", new, change)
}

pub async fn mark(cx: &mut Context, mark: MarkFact) -> Result<Fact> {
    let (call, id, change) = match mark {
        MarkFact::Promote(id) => ("promote", id, Change::Promote(id)),
        MarkFact::Dismiss(id) => ("dismiss", id, Change::Dismiss(id)),
        MarkFact::Share(id, scope) => ("share", id, Change::Share(id, scope, true)),
        MarkFact::Unshare(id, scope) => ("unshare", id, Change::Share(id, scope, false)),
    };
    read(cx, |facts, view| facts.fact(id, view))?;
    change_fact(cx, call, id, change)
}

pub async fn signal(cx: &mut Context, Signal { event, scope }: Signal) -> Result<()> {
    if event.is_empty() {
        return Err(Code::InvalidArgument.because("a signal's event must have a name"));
    }
    log_change(cx, "signal", Change::Signal(event, scope));
    Ok(())
}

pub async fn list(cx: &mut Context, ListFacts { scope, status }: ListFacts) -> Result<Vec<Fact>> {
    let facts = cx.vault.catalog().read_facts(cx.env.now, scope.as_deref(), |facts, view| {
        if scope.is_some() && status == Some(Status::Active) {
            return facts.active(view);
        }
        let mut all = facts.with_status(status, view);
        all.retain(|fact| scope.is_none() || fact.scope == scope);
        all
    });
    audited(cx, "facts", facts)
}

pub async fn history(cx: &mut Context, id: Id) -> Result<Vec<Fact>> {
    let history = read(cx, |facts, view| facts.fact(id, view).map(|_| facts.history(id, view)))?;
    audited(cx, "history", history)
}

pub async fn graph(cx: &mut Context, Graph { scope, from }: Graph) -> Result<Vec<Edge>> {
    let catalog = &mut cx.vault.log.catalog;
    let view = View { now: cx.env.now, scope: scope.as_deref(), stands: &|id| catalog.standing.stands(id) };
    let edges = catalog.facts.edges(from.as_deref(), &view);
    cx.vault.audit_read(cx.env.now, "graph", edges.iter().map(|edge| edge.fact).collect());
    Ok(edges)
}
