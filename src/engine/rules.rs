//! Rules: pinned by the app, said in chat, or taken from the system prompt.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::history::{Context, ThreadName, thread_key};
use super::{Engine, Event, Host, Ink, Pen};
use crate::base::{Code, Id, Millis, Said};
use crate::language::rules::{self, Check};
use crate::storage::log::{Action, Op, Progress, Reach, Rule, Ruled, Why};

const MAX_RULE_CHARS: usize = 2000;

#[derive(Deserialize)]
pub struct Pin {
    thread: Option<ThreadName>,
    /// For a rule of no thread: the one scope that it holds in.
    scope: Option<String>,
    text: String,
    check: Option<Check>,
}

#[derive(Serialize)]
pub struct Pinned {
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

#[derive(Serialize)]
pub struct Listed {
    id: Id,
    text: String,
    at: Millis,
    trace: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Check>,
    /// `check` follows from the wording, and was not given.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    evident: bool,
    /// The message in which the user said it, and that message's thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
}

#[derive(Serialize)]
struct Source {
    message: Id,
    thread: Option<String>,
}

pub fn constraint_id(text: &str) -> Id {
    Id::of(&[b"constraint", text.as_bytes()])
}

impl Engine {
    /// The rules in force in a thread, oldest first. A private thread also has those of its stored namesake.
    pub(super) fn rules_in<'a>(&'a self, thread: &'a Context) -> impl Iterator<Item = &'a Ruled> {
        self.log.catalog.rules().filter(|ruled| match &ruled.rule.reach {
            Reach::All => true,
            Reach::Scope(scope) => *scope == thread.scope,
            Reach::Thread(key) => *key == thread.key || *key == thread_key(thread.name),
        })
    }

    pub(super) fn pin(&mut self, host: &Host, Pin { thread, scope, text, check }: Pin) -> Progress<Pinned> {
        if text.trim().is_empty() {
            return Err(Code::InvalidArgument.because("a rule needs some text").into());
        }
        if text.chars().nth(MAX_RULE_CHARS).is_some() {
            return Err(Code::TooLarge
                .because(
                    "a rule is at most 2,000 characters; longer instructions belong in the system prompt",
                )
                .into());
        }
        check.as_ref().map(Check::validate).transpose()?;
        let thread = thread.as_ref().map(|name| self.context(name)).transpose()?;
        let reach =
            thread.as_ref().map_or(scope.map_or(Reach::All, |scope| Reach::Scope(Some(scope))), |thread| {
                Reach::Thread(thread.key)
            });
        let warning = rules::vagueness(&text).filter(|_| check.is_none());
        self.events.extend(warning.clone().map(|message| Event::Warning { code: "vague_rule", message }));

        // An app pins its rules each time it starts.
        let same = |rule: &&Rule| {
            rule.source.is_none() && rule.text == text && rule.reach == reach && rule.check == check
        };
        if let Some(known) = self.log.catalog.rules().map(|ruled| &*ruled.rule).find(same) {
            return Ok(Pinned { id: known.id, warning });
        }
        let (id, mut pen) = (Id(self.log.random.bytes()), self.pen(host));
        if let Some(thread) = &thread {
            pen = thread.pen(host, pen.trace);
            self.set_up(thread, pen, &|_| {});
        }
        self.write(pen, Op::Rule(Rc::new(Rule { id, text, reach, check, source: None })));
        self.audit(pen, Action::Write, "pin", vec![id]);
        Ok(Pinned { id, warning })
    }

    pub(super) fn rules(&mut self, host: &Host) -> Vec<Listed> {
        let catalog = &self.log.catalog;
        let info = |ruled: &Ruled| ruled.thread.and_then(|key| catalog.threads.get(&key));
        let mut listed: Vec<Listed> = vec![];
        for ruled in catalog.rules().filter(|ruled| info(ruled).is_none_or(|info| !info.records.is_empty())) {
            let (rule, name) = (&ruled.rule, info(ruled).map(|info| info.setup.name.clone()));
            let (thread, scope) = match &rule.reach {
                Reach::Thread(key) => (name.clone(), catalog.scope_of(*key).map(str::to_owned)),
                Reach::Scope(scope) => (None, scope.clone()),
                Reach::All => (None, None),
            };
            if listed.iter().all(|known| known.id != rule.id) {
                let (check, source) = (
                    rule.check.clone().or_else(|| rules::evident_check(&rule.text)),
                    rule.source.map(|message| Source { message, thread: name }),
                );
                listed.push(Listed {
                    id: rule.id,
                    text: rule.text.clone(),
                    at: ruled.stamp.time(),
                    trace: ruled.trace,
                    thread,
                    scope,
                    evident: check.is_some() && rule.check.is_none(),
                    check,
                    source,
                });
            }
        }
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "rules", listed.iter().map(|rule| rule.id).collect());
        listed
    }

    /// The rules for a turn, the operator's first, after taking in those that `said` sets or lifts. Talk
    /// lifts only what talk set, and in a private thread only what was set there.
    pub(super) fn rules_for_turn(
        &mut self,
        thread: &Context,
        pen: Pen,
        said: Option<&Said>,
        constraints: &[String],
    ) -> Vec<(Id, String, Why)> {
        let mut in_force: Vec<Rc<Rule>> = self.rules_in(thread).map(|ruled| ruled.rule.clone()).collect();
        // A call that halted has been here before.
        let is_known = |said: &&Said| {
            self.log.catalog.all_rules().any(|ruled| ruled.rule.source == Some(said.id))
                || self.log.catalog.has_lifted(said.id)
        };
        if let Some(said) = said.filter(|said| !is_known(said)) {
            let liftable = |rule: &&Rc<Rule>| {
                rule.source.is_some()
                    && (thread.ink != Ink::Private || rule.reach == Reach::Thread(thread.key))
            };
            let spoken: Vec<&Rc<Rule>> = in_force.iter().filter(liftable).collect();
            let changes =
                rules::changes(said.text, &spoken.iter().map(|rule| rule.text.as_str()).collect::<Vec<_>>());
            let lifted: Vec<Id> =
                changes.lifted.iter().filter_map(|&at| spoken.get(at)).map(|rule| rule.id).collect();
            if !lifted.is_empty() {
                in_force.retain(|rule| !lifted.contains(&rule.id));
                self.write(pen, Op::Lift { rules: lifted.clone(), source: said.id });
                self.audit(pen, Action::Write, "lift", lifted);
            }
            for new in changes.set {
                let everywhere = new.everywhere && thread.ink != Ink::Private;
                let reach =
                    if everywhere { Reach::Scope(thread.scope.clone()) } else { Reach::Thread(thread.key) };
                let text = if everywhere { self.redactor.mask(&new.text).into_owned() } else { new.text };
                let rule = Rc::new(Rule {
                    id: Id::of(&[&said.id.0, text.as_bytes()]),
                    text,
                    reach,
                    check: None,
                    source: Some(said.id),
                });
                self.write(pen, Op::Rule(rule.clone()));
                self.audit(pen, Action::Write, "rule", vec![rule.id]);
                in_force.push(rule);
            }
        }
        let (pinned, spoken): (Vec<_>, Vec<_>) = in_force.iter().partition(|rule| rule.source.is_none());
        let listed = |rules: Vec<&Rc<Rule>>, why| {
            rules.into_iter().map(move |rule| (rule.id, rule.text.clone(), why)).collect::<Vec<_>>()
        };
        let constraints = constraints.iter().map(|text| (constraint_id(text), text.clone(), Why::Constraint));
        constraints.chain(listed(pinned, Why::Pinned)).chain(listed(spoken, Why::Said)).collect()
    }
}
