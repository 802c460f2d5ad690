//! Checks an answer against the rules that its request was sent with.

use std::rc::Rc;

use serde::Serialize;

use super::history::Context;
use super::rules::constraint_id;
use super::{Engine, Event, Host, Pen};
use crate::base::Id;
use crate::formats::request::Message;
use crate::language::embed::Table;
use crate::language::rules::{self, Check};
use crate::language::text;
use crate::storage::log::{Answered, Op, Sent, Verdict, Why};
use crate::window::{self, Step};

/// An answer with fewer content words than this, such as "You're welcome", has no subject to compare.
const LEAST_TERMS: usize = 5;
/// How much of an answer is read for its subject.
const SUBJECT_BYTES: usize = 4000;
/// A check is spelled out while one of this many latest turns has an answer that broke it.
const HINT_TURNS: usize = 4;

#[derive(Clone, Serialize)]
pub struct Violation {
    rule: Id,
    text: String,
    reason: String,
}

/// `None` if the check cannot be made; otherwise why the answer fails it, if it does.
fn verdict(check: &Check, rule: &str, answer: &str, table: Option<&Table>) -> Option<Option<String>> {
    let broken = check.broken_by(answer);
    let Some(least) = check.similarity.filter(|_| broken.is_none()) else { return Some(broken) };
    let subject = &answer[..answer.floor_char_boundary(SUBJECT_BYTES)];
    let table = table.filter(|_| text::terms(subject).len() >= LEAST_TERMS)?;
    let cosine: f32 = table.embed(rule).iter().zip(table.embed(subject)).map(|(a, b)| a * b).sum();
    let percent = |share: f32| (share * 100.0).round() as i32;
    // A text in a language that the table lacks has a vector of zeros.
    let reason =
        || format!("has a similarity of {}% to the rule, under {}%", percent(cosine), percent(least));
    (cosine != 0.0).then(|| (cosine < least).then(reason))
}

impl Engine {
    /// The app's own check for a rule, or else the one that its words imply.
    fn check_of(&self, id: Id, text: &str) -> Option<Check> {
        let ruled = self.log.catalog.all_rules().find(|ruled| ruled.rule.id == id);
        ruled.and_then(|ruled| ruled.rule.check.clone()).or_else(|| rules::evident_check(text))
    }

    /// The rules that a request was sent with, each with its check if it has one.
    pub(super) fn checks(&self, key: Id, sent: &Sent) -> Vec<(Id, &str, Option<Check>)> {
        let given =
            sent.turn.and_then(|turn| self.thread(key).turns.get(turn)).map_or(&[][..], |turn| &turn.given);
        let in_force = given.iter().filter(|given| given.why.is_rule());
        let rules =
            in_force.filter_map(|given| self.log.catalog.all_rules().find(|ruled| ruled.rule.id == given.id));
        let constraints =
            self.log.catalog.threads.get(&key).into_iter().flat_map(|info| &info.setup.constraints);
        let all = rules
            .map(|ruled| (ruled.rule.id, &ruled.rule.text))
            .chain(constraints.map(|text| (constraint_id(text), text)));
        all.map(|(id, text)| (id, text.as_str(), self.check_of(id, text))).collect()
    }

    /// Binds an answer's thinking to the request's prefix, and checks it if it ends its turn.
    pub(super) fn judge(
        &mut self,
        host: &Host,
        thread: &Context,
        pen: Pen,
        sent: &Sent,
        id: Id,
        answer: &Message,
    ) -> Vec<Violation> {
        let (mut verdicts, mut violations, mut unchecked) = (vec![], vec![], 0);
        if !answer.calls_tools() && !answer.text.trim().is_empty() && !sent.aside {
            for (rule, text, check) in self.checks(thread.key, sent) {
                let Some(broken) = check.and_then(|check| verdict(&check, text, &answer.text, host.table))
                else {
                    unchecked += 1;
                    continue;
                };
                violations.extend(broken.clone().map(|reason| Violation {
                    rule,
                    text: text.to_owned(),
                    reason,
                }));
                verdicts.push(Verdict { rule, broken });
            }
        }
        let (name, trace, known) =
            (|| thread.name.to_owned(), pen.trace, self.thread(thread.key).answers.get(id).cloned());
        let (kept, broken) = (verdicts.len() - violations.len(), violations.len());
        if pen.ink != super::Ink::Dry && known.is_none() && verdicts.len() + unchecked > 0 {
            self.events.push(Event::Checked { thread: name(), trace, kept, broken, unchecked });
        }
        let answered = Answered {
            message: id,
            binding: answer.signature.map(|signature| (signature, sent.prefix)),
            verdicts,
        };
        if known
            .map_or(answered.binding.is_some() || !answered.verdicts.is_empty(), |known| *known != answered)
        {
            self.write(pen, Op::Answer(Rc::new(answered)));
            for Violation { rule, text, reason } in violations.iter().cloned() {
                self.events.push(Event::Violation { thread: name(), trace, rule, text, reason });
            }
            if broken > 0 && pen.ink != super::Ink::Dry {
                self.alert_if_due(thread, pen, sent.turn, &violations);
            }
        }
        violations
    }

    /// The words that spell a rule's check out, if `broken` or the latest answers in `earlier` are against it.
    pub(super) fn hint_for(
        &self,
        (id, text, why): &(Id, String, Why),
        broken: bool,
        earlier: &[Step],
    ) -> String {
        let mut turns = 0;
        let mut recent = earlier.iter().rev().take_while(|step| {
            turns += usize::from(step.starts_turn());
            turns < HINT_TURNS
        });
        let slipped = broken || recent.any(|step| step.broke.contains(id));
        // An answer from before the rule, or from before Kedge, has no verdict but is an example all the same.
        let last_turn = earlier.iter().rfind(|step| step.starts_turn()).and_then(|step| step.turn.as_ref());
        let was_checked = last_turn
            .is_some_and(|turn| *why == Why::Constraint || turn.given.iter().any(|given| given.id == *id));
        let example = earlier.last().filter(|step| !was_checked && !step.starts_turn());
        let check = (slipped || example.is_some()).then(|| self.check_of(*id, text)).flatten();
        let is_against = |check: &Check| {
            slipped || example.is_some_and(|step| check.broken_by(&step.message.text).is_some())
        };
        check.filter(is_against).map(|check| window::hint(text, &check)).unwrap_or_default()
    }

    /// Takes an answer out of view so that its request can be made again, and gives the rules that it broke.
    pub(super) fn reject(&mut self, host: &Host, thread: &Context, answer: Id) -> Vec<Id> {
        let Some(answered) = self.thread(thread.key).answers.get(answer).cloned() else { return vec![] };
        if self.log.catalog.standing.is_shown(answer) {
            let trace = self.pen(host).trace;
            self.write(thread.pen(host, trace), Op::Shown { messages: vec![answer], shown: false });
        }
        answered
            .verdicts
            .iter()
            .filter(|verdict| verdict.broken.is_some())
            .map(|verdict| verdict.rule)
            .collect()
    }
}
