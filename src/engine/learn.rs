//! What a message of the user's teaches: facts, and rules that it sets or lifts.

use std::rc::Rc;

use super::context::Context;
use crate::base::{Id, Said};
use crate::language::rules;
use crate::memory::facts::Change;
use crate::storage::log::{Action, Op, Reach, Rule};
use crate::storage::{Persistence, ThreadRef, Writer, counterpart};

/// Learns from a new message. One from bulk history keeps its own date.
pub fn facts(cx: &mut Context, thread: &ThreadRef, writer: Writer, said: &Said) {
    let catalog = cx.vault.catalog();
    let changes = catalog
        .read_facts(writer.now, thread.scope.as_deref(), |facts, view| facts.learn(said, &thread.name, view));
    keep_facts(cx, writer, said, changes);
}

/// Logs what a message taught, unless it is something to mask. A sentence that is kept is masked.
pub fn keep_facts(cx: &mut Context, writer: Writer, said: &Said, changes: Vec<Change>) {
    // A fact from earlier history has a trace of its own, so that undoing it leaves the conversation alone.
    let node = writer.thread.and_then(|key| cx.vault.thread(key).node(said.id));
    let is_turn =
        writer.trace == counterpart(said.id) && node.is_some_and(|node| node.stored.format.is_some());
    let (redactor, known) =
        (&cx.settings.redactor, cx.vault.catalog().secrets.of(writer.thread.unwrap_or_default()));
    let spans = if changes.is_empty() { vec![] } else { redactor.spans_with(said.text, &known) };
    let overlaps = |start: usize, end: usize| spans.iter().any(|span| span.start < end && start < span.end);
    for mut change in changes {
        if let Change::Set(entry) = &mut change
            && let Some(taught) = &entry.taught
        {
            let sentence = &said.text[taught.start..taught.end];
            let is_masked = |part: &String| {
                let mut starts = sentence.match_indices(part.as_str()).map(|(at, _)| taught.start + at);
                starts.any(|start| overlaps(start, start + part.len())) || redactor.mask(part) != **part
            };
            if is_masked(&entry.key) || is_masked(&entry.value) {
                continue;
            }
            if overlaps(taught.start, taught.end) {
                entry.quote =
                    entry.quote.as_deref().map(|quote| redactor.mask_with(quote, &known).into_owned());
            }
        }
        let writer = if is_turn { writer } else { Writer { trace: cx.vault.new_id(), ..writer } };
        cx.vault.audit(writer, Action::Write, "fact", change.fact().into_iter().collect());
        cx.vault.write(writer, Op::Fact(change));
    }
}

/// The rules in force in a thread after taking in those that `said` sets or lifts. Talk lifts only what talk
/// set, and in a private thread only what was set there.
pub fn rules(cx: &mut Context, thread: &ThreadRef, writer: Writer, said: Option<&Said>) -> Vec<Rc<Rule>> {
    let catalog = cx.vault.catalog();
    let mut in_force: Vec<Rc<Rule>> = catalog.rules_in(thread).map(|ruled| ruled.rule.clone()).collect();
    // A turn is composed again after one of its sources was forgotten.
    let is_known = |said: &&Said| {
        catalog.all_rules().any(|ruled| ruled.rule.source == Some(said.id)) || catalog.has_lifted(said.id)
    };
    let Some(said) = said.filter(|said| !is_known(said)) else { return in_force };

    let is_private = thread.persistence == Persistence::Private;
    let liftable =
        |rule: &&Rc<Rule>| rule.source.is_some() && (!is_private || rule.reach == Reach::Thread(thread.key));
    let spoken: Vec<&Rc<Rule>> = in_force.iter().filter(liftable).collect();
    let changes =
        rules::changes(said.text, &spoken.iter().map(|rule| rule.text.as_str()).collect::<Vec<_>>());
    let lifted: Vec<Id> =
        changes.lifted.iter().filter_map(|&at| spoken.get(at)).map(|rule| rule.id).collect();
    if !lifted.is_empty() {
        in_force.retain(|rule| !lifted.contains(&rule.id));
        cx.vault.write(writer, Op::Lift { rules: lifted.clone(), source: said.id });
        cx.vault.audit(writer, Action::Write, "lift", lifted);
    }
    for new in changes.set {
        let (reach, text) = match new.everywhere && !is_private {
            true => (Reach::Scope(thread.scope.clone()), cx.quoter(thread.key).mask(&new.text).into_owned()),
            false => (Reach::Thread(thread.key), new.text),
        };
        let id = Id::of(&[&said.id.0, text.as_bytes()]);
        let rule = Rc::new(Rule { id, text, reach, check: None, source: Some(said.id) });
        cx.vault.write(writer, Op::Rule(rule.clone()));
        cx.vault.audit(writer, Action::Write, "rule", vec![id]);
        in_force.push(rule);
    }
    in_force
}
