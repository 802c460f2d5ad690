//! Facts as the app sets, lists, reviews and corrects them.

use serde::Deserialize;
use tsify::Tsify;

use super::forget;
use crate::base::{Code, Id, Result};
use crate::engine::context::Context;
use crate::memory::facts::{Change, Edge, Entry, Fact, Kind, Ledger, Remember, Status, View};
use crate::storage::log::{Action, Op, Strike};
use crate::storage::{ScopeFilter, Writer};

#[derive(Deserialize, Tsify)]
pub struct ListFacts {
    /// With a scope, what its threads can be given; without one, the facts of every scope.
    #[serde(default)]
    scope: ScopeFilter,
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
    #[serde(default)]
    scope: ScopeFilter,
}

#[derive(Deserialize, Tsify)]
pub struct Graph {
    scope: Option<String>,
    from: Option<String>,
}

fn read<T>(cx: &Context, read: impl FnOnce(&Ledger, &View) -> T) -> T {
    cx.vault.catalog().read_facts(cx.env.now, None, read)
}

fn log_change(cx: &mut Context, call: &str, change: Change) -> Writer {
    let writer = cx.writer();
    cx.vault.audit(writer, Action::Write, call, change.fact().into_iter().collect());
    cx.vault.write(writer, Op::Fact(change));
    writer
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
    let (id, now) = (cx.vault.new_id(), cx.env.now);
    let change = cx.vault.catalog().read_facts(now, None, |facts, view| facts.remember(fact, id, view))?;
    change_fact(cx, "remember", id, change)
}

pub async fn edit(cx: &mut Context, EditFact { id, value, locked }: EditFact) -> Result<Fact> {
    let (new, now) = (cx.vault.new_id(), cx.env.now);
    let change = cx
        .vault
        .catalog()
        .read_facts(now, None, |facts, view| facts.correct(id, value, locked, new, view))?;
    let words = reworded(cx, id, &change).await?;
    let writer = log_change(cx, "editFact", change);
    if !words.is_empty() {
        cx.vault.write(writer, Op::Withdraw(words));
    }
    read(cx, |facts, view| facts.fact(new, view))
}

/// A preference is sent in the user's words, so a correction withdraws the old ones and whatever repeats them.
async fn reworded(cx: &mut Context, id: Id, change: &Change) -> Result<Vec<Strike>> {
    if !matches!(change, Change::Set(entry) if entry.kind == Kind::Preference && entry.taught.is_none()) {
        return Ok(vec![]);
    }
    let old: Vec<Entry> = cx.vault.catalog().facts.lineage(id).into_iter().cloned().collect();
    let mut strikes = forget::words_of(cx, &old).await?.echoes(cx).await?;
    strikes.extend(old.iter().filter_map(forget::sentence_of));
    Ok(strikes)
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
    let signal = match scope {
        ScopeFilter::All => Change::Signal(event, None),
        ScopeFilter::Only(None) => Change::UnscopedSignal(event),
        ScopeFilter::Only(scope) => Change::Signal(event, scope),
    };
    log_change(cx, "signal", signal);
    Ok(())
}

pub async fn list(cx: &mut Context, ListFacts { scope, status }: ListFacts) -> Result<Vec<Fact>> {
    let only = if let ScopeFilter::Only(only) = &scope { Some(only.as_deref()) } else { None };
    let facts = cx.vault.catalog().read_facts(cx.env.now, only.flatten(), |facts, view| {
        if only.is_some() && status == Some(Status::Active) {
            return facts.active(view);
        }
        let mut all = facts.with_status(status, view);
        all.retain(|fact| scope.admits(fact.scope.as_deref()));
        all
    });
    audited(cx, "facts", facts)
}

pub async fn history(cx: &mut Context, id: Id) -> Result<Vec<Fact>> {
    let history = read(cx, |facts, view| facts.fact(id, view).map(|_| facts.history(id, view)))?;
    audited(cx, "history", history)
}

pub async fn graph(cx: &mut Context, Graph { scope, from }: Graph) -> Result<Vec<Edge>> {
    let edges = cx
        .vault
        .catalog()
        .read_facts(cx.env.now, scope.as_deref(), |facts, view| facts.edges(from.as_deref(), view));
    cx.vault.audit_read(cx.env.now, "graph", edges.iter().map(|edge| edge.fact).collect());
    Ok(edges)
}
