//! `health` and the alert: reads the verdicts that were stored with answers.

use serde::Serialize;

use super::history::{Context, thread_key};
use super::rules::constraint_id;
use super::snapshot::Snapshot;
use super::verdicts::Violation;
use super::{Engine, Event, Host, Pen};
use crate::base::{Id, Role, Said};
use crate::language::rules;
use crate::memory::adherence::{self, ALERT_TURNS, Cause, Count, Judged, RuleTally, Ruling, Tally};
use crate::memory::facts::Fact;
use crate::storage::log::{Action, Progress, Reach, Turn};

/// Without a thread named, this many of the latest are read.
const THREADS_READ: usize = 100;
const WORST: usize = 3;
/// A user's message longer than this is a pasted document.
const PASTE_BYTES: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RuleHealth {
    id: Id,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<String>,
    status: &'static str,
    checked: usize,
    kept: usize,
    adherence: Option<f64>,
    turns_to_follow: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'static str>,
}

#[derive(Serialize)]
struct Point {
    turn: usize,
    checked: usize,
    kept: usize,
    adherence: Option<f64>,
}

#[derive(Serialize)]
struct Recovery {
    interruptions: usize,
    recovered: usize,
    rate: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    answers: usize,
    adherence: Option<f64>,
    rules: Vec<RuleHealth>,
    decay: Vec<Point>,
    turns_to_follow: Option<f64>,
    recovery: Recovery,
    worst: Vec<RuleHealth>,
}

#[derive(Serialize)]
pub struct Alert {
    thread: String,
    adherence: Option<f64>,
    violations: Vec<Violation>,
    /// The rules that the last request restated.
    anchors: Vec<String>,
    snapshot: Snapshot,
    facts: Vec<Fact>,
}

/// A rule in force, and the thread that it is confined to.
struct InForce<'a> {
    id: Id,
    text: &'a str,
    thread: Option<Id>,
    has_check: bool,
}

impl Engine {
    /// The checked turns of a loaded thread.
    fn judged(&self, key: Id) -> Vec<Judged<'_>> {
        let (thread, mut judged) = (self.thread(key), Vec::<Judged>::new());
        let (mut number, mut turn, mut interrupted): (usize, Option<&Turn>, bool) = (0, None, false);
        for said in self.shown(key).filter_map(|node| node.said()) {
            if said.role == Role::User {
                (number, turn) = (number + 1, thread.turns.get(said.id).map(|turn| &**turn));
                interrupted |= turn.is_some_and(|turn| turn.shift)
                    || !said.attachments.is_empty()
                    || said.text.len() > PASTE_BYTES;
            }
            interrupted |= said.role == Role::Tool || thread.cuts.get(said.id).is_some();
            let Some(answer) = thread.answers.get(said.id).filter(|answer| !answer.verdicts.is_empty())
            else {
                continue;
            };
            let restated = |rule: Id| {
                turn.is_some_and(|turn| turn.erased || turn.given.iter().any(|given| given.id == rule))
            };
            let rulings = answer.verdicts.iter().map(|verdict| Ruling {
                rule: verdict.rule,
                broken: verdict.broken.as_deref(),
                restated: restated(verdict.rule),
            });
            let interrupted = std::mem::take(&mut interrupted) && !judged.is_empty();
            judged.push(Judged { turn: number.max(1), interrupted, rulings: rulings.collect() });
        }
        judged
    }

    /// The rules that hold in any of `keys`, with the hard constraints of their system prompts.
    fn in_force(&self, keys: &[Id], every_scope: bool) -> Vec<InForce<'_>> {
        let (catalog, mut all) = (&self.log.catalog, Vec::<InForce>::new());
        for rule in catalog.rules().map(|ruled| &ruled.rule) {
            let thread = match &rule.reach {
                Reach::Thread(key) if keys.contains(key) => Some(*key),
                Reach::Scope(scope)
                    if every_scope || keys.iter().any(|&key| catalog.scope_of(key) == scope.as_deref()) =>
                {
                    None
                }
                Reach::All => None,
                _ => continue,
            };
            all.push(InForce { id: rule.id, text: &rule.text, thread, has_check: rule.check.is_some() });
        }
        for (&key, info) in keys.iter().filter_map(|key| Some((key, catalog.threads.get(key)?))) {
            for (id, text) in info.setup.constraints.iter().map(|text| (constraint_id(text), text)) {
                match all.iter_mut().find(|known| known.id == id) {
                    Some(shared) => shared.thread = None,
                    None => all.push(InForce { id, text, thread: Some(key), has_check: false }),
                }
            }
        }
        all
    }

    fn rule_health(&self, rule: &InForce, tally: &RuleTally) -> RuleHealth {
        let status = match tally.count.checked {
            0 if rule.has_check || rules::evident_check(rule.text).is_some() => "untested",
            0 => "unchecked",
            _ if tally.kept_last => "kept",
            _ => "broken",
        };
        RuleHealth {
            id: rule.id,
            text: rule.text.to_owned(),
            thread: rule
                .thread
                .and_then(|key| self.log.catalog.threads.get(&key))
                .map(|info| info.setup.name.clone()),
            status,
            checked: tally.count.checked,
            kept: tally.count.kept,
            adherence: tally.count.share(),
            turns_to_follow: tally.turns_to_follow,
            reason: None,
            cause: None,
            explanation: None,
        }
    }

    pub(super) fn health(&mut self, host: &Host, thread: Option<String>) -> Progress<Health> {
        let named = thread.as_deref().map(thread_key);
        let threads =
            self.log.catalog.threads.iter().filter(|(key, _)| named.is_none_or(|named| named == **key));
        let mut by_age: Vec<(u32, Id)> =
            threads.filter_map(|(key, info)| Some((*info.records.last()?, *key))).collect();
        by_age.sort();
        let keys: Vec<Id> =
            by_age[by_age.len().saturating_sub(THREADS_READ)..].iter().map(|(_, key)| *key).collect();
        self.load(&keys)?;
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "health", keys.clone());
        let mut tally = Tally::default();
        keys.iter().for_each(|&key| tally.add(&self.judged(key)));

        let (in_force, untried) = (self.in_force(&keys, named.is_none()), RuleTally::default());
        let tally_of = |rule: &InForce| tally.rules.get(&rule.id).unwrap_or(&untried);
        let mut broken: Vec<&InForce> =
            in_force.iter().filter(|rule| tally_of(rule).count.broken() > 0).collect();
        let mut worst = vec![];
        while worst.len() < WORST
            && let Some(at) = (0..broken.len()).rev().max_by_key(|&at| tally_of(broken[at]).count.broken())
        {
            let rule = broken.remove(at);
            let meets = |other: &&InForce| {
                other.text != rule.text && other.thread.zip(rule.thread).is_none_or(|(a, b)| a == b)
            };
            let cause = Cause::of(
                tally_of(rule),
                in_force.iter().filter(meets).any(|other| rules::displaces(other.text, rule.text)),
            );
            let (reason, explanation) = (Some(tally_of(rule).reason.clone()), Some(cause.explain()));
            worst.push(RuleHealth {
                reason,
                cause: Some(cause),
                explanation,
                ..self.rule_health(rule, tally_of(rule))
            });
        }
        let waits: Vec<usize> = tally.rules.values().filter_map(|rule| rule.turns_to_follow).collect();
        let point = |(count, turn): (&Count, usize)| Point {
            turn,
            checked: count.checked,
            kept: count.kept,
            adherence: count.share(),
        };
        Ok(Health {
            answers: tally.answers,
            adherence: tally.all.share(),
            rules: in_force.iter().map(|rule| self.rule_health(rule, tally_of(rule))).collect(),
            decay: tally.decay.iter().zip(1..).filter(|(count, _)| count.checked > 0).map(point).collect(),
            turns_to_follow: (!waits.is_empty())
                .then(|| waits.iter().sum::<usize>() as f64 / waits.len() as f64),
            recovery: Recovery {
                interruptions: tally.recovery.checked,
                recovered: tally.recovery.kept,
                rate: tally.recovery.share(),
            },
            worst,
        })
    }

    /// Raises the alert if the answer to the message `turn`, which had `violations`, makes it due.
    pub(super) fn alert_if_due(
        &mut self,
        thread: &Context,
        pen: Pen,
        turn: Option<Id>,
        violations: &[Violation],
    ) {
        let judged = self.judged(thread.key);
        if !adherence::raises_alert(&judged) {
            return;
        }
        let mut tally = Tally::default();
        tally.add(&judged[judged.len() - ALERT_TURNS..]);
        let turn = turn.and_then(|turn| self.thread(thread.key).turns.get(turn));
        let anchors = turn.iter().flat_map(|turn| {
            turn.given.iter().filter(|given| given.why.is_rule()).map(|given| turn.text_of(given).to_owned())
        });
        let messages: Vec<Said> = self.quotable(thread.key).collect();
        let alert = Alert {
            thread: thread.name.to_owned(),
            adherence: tally.all.share(),
            violations: violations.to_vec(),
            anchors: anchors.collect(),
            snapshot: Snapshot {
                constraints: self.constraints_of(thread.key).0,
                ..self.snapshot(thread.key, &messages).0
            },
            facts: self.read_facts(pen.now, thread.scope.as_deref(), |facts, view| facts.active(view)),
        };
        self.events.push(Event::Alert(Box::new(alert)));
    }
}
