//! `record`: stores an answer, checks it against the rules, and learns from its `usage`.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::history::{Arrival, Context, ThreadName, counterpart};
use super::rules::constraint_id;
use super::{Engine, Event, Host, Pen};
use crate::base::{Code, Id};
use crate::log::{Answered, Op, Progress, Sent, Verdict};
use crate::request::{Answer, MAX_BYTES, Message};
use crate::rules::{self, Check};
use crate::thread::Manner;

/// A corrected estimate still errs high by this much.
const MARGIN: f32 = 1.03;
/// A `usage` further than this from the estimate counts something else, such as history that the provider holds.
const PLAUSIBLE: std::ops::RangeInclusive<f32> = 0.3..=5.0;
/// A short request says little about a long one, so it lowers the correction as if this many tokens disagreed.
const DOUBT_TOKENS: f32 = 100.0;

#[derive(Deserialize)]
pub struct Record {
    thread: ThreadName,
    trace: Option<Id>,
}

#[derive(Serialize)]
pub struct Violation {
    rule: Id,
    text: String,
    reason: String,
}

#[derive(Serialize)]
pub struct Recorded {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    violations: Vec<Violation>,
}

impl Engine {
    /// `response` is a JSON body or a whole stream of events.
    pub(super) fn record(&mut self, host: &Host, args: &Record, response: &str) -> Progress<Recorded> {
        if response.len() > MAX_BYTES * 2 {
            return Err(Code::TooLarge.because("the response is larger than 64 MiB").into());
        }
        let thread = self.context(&args.thread)?;
        self.load(&[thread.key])?;
        let requests = &self.thread(thread.key).sent;
        let last = args.trace.map(counterpart).or_else(|| self.sessions.get(&thread.key)?.latest);
        let sent = last.map_or_else(|| requests.newest(), |last| requests.get(last)).cloned();
        let sent = sent.ok_or_else(|| {
            Code::NotFound.because(
                "this thread has stored no such request: call `prepare` first, without `record: false`",
            )
        })?;
        let answer = Answer::read(response, sent.format)?;

        let pen = thread.pen(host, counterpart(sent.last));
        if let Some(billed) = answer.input_tokens.filter(|_| sent.estimate > 0) {
            self.correct(Pen { thread: None, ..pen }, &sent, billed as f32);
        }
        if answer.is_empty() {
            return Ok(Recorded { id: None, violations: vec![] });
        }
        let message = Rc::new(answer.message);
        let arrivals = [Arrival { digest: message.digest(), message: message.clone(), at: host.now }];
        let mut alignment = self.align(thread.key, &arrivals, Manner::Answer(sent.last));
        let id = alignment.placements[0].id;
        // The answer to a side request, or to a message that has since been edited away, stays out of view.
        if sent.aside || !self.log.catalog.standing.is_shown(sent.last) {
            (alignment.retired, alignment.revived) = (vec![id], vec![]);
        }
        self.store(&thread, pen, &arrivals, &alignment, Some(sent.format));
        Ok(Recorded { id: Some(id), violations: self.judge(&thread, pen, &sent, id, &message) })
    }

    fn correct(&mut self, pen: Pen, sent: &Sent, billed: f32) {
        let (estimate, known) = (
            sent.estimate as f32,
            self.log.catalog.ratios.get(&sent.model).map_or(sent.ratio, |(_, ratio)| *ratio),
        );
        let seen = billed / estimate * MARGIN;
        let ratio = seen.max((seen * estimate + known * DOUBT_TOKENS) / (estimate + DOUBT_TOKENS));
        if PLAUSIBLE.contains(&seen) && (ratio / known - 1.0).abs() > 0.01 {
            self.write(pen, Op::Usage { model: sent.model.clone(), ratio });
        }
    }

    /// The rules that a request was sent with, each with its check if it has one.
    pub(super) fn checks(&self, key: Id, sent: &Sent) -> Vec<(Id, &str, Option<Check>)> {
        let given =
            sent.turn.and_then(|turn| self.thread(key).turns.get(turn)).map_or(&[][..], |turn| &turn.given);
        let rules = given
            .iter()
            .filter_map(|given| self.log.catalog.all_rules().find(|ruled| ruled.rule.id == given.id));
        let rules = rules.map(|ruled| (ruled.rule.id, ruled.rule.text.as_str(), ruled.rule.check.clone()));
        let constraints =
            self.log.catalog.threads.get(&key).into_iter().flat_map(|info| &info.setup.constraints);
        let all = rules.chain(constraints.map(|text| (constraint_id(text), text.as_str(), None)));
        all.map(|(id, text, check)| (id, text, check.or_else(|| rules::evident_check(text)))).collect()
    }

    /// Binds an answer's thinking to the request's prefix, and checks it if it ends its turn.
    pub(super) fn judge(
        &mut self,
        thread: &Context,
        pen: Pen,
        sent: &Sent,
        id: Id,
        answer: &Message,
    ) -> Vec<Violation> {
        let (mut verdicts, mut violations) = (vec![], vec![]);
        if !answer.calls_tools() && !answer.text.trim().is_empty() && !sent.aside {
            for (rule, text, check) in self.checks(thread.key, sent) {
                let Some(check) = check else { continue };
                let broken = check.broken_by(&answer.text);
                violations.extend(broken.clone().map(|reason| Violation {
                    rule,
                    text: text.to_owned(),
                    reason,
                }));
                verdicts.push(Verdict { rule, broken });
            }
        }
        let answered = Answered {
            message: id,
            binding: answer.signature.map(|signature| (signature, sent.prefix)),
            verdicts,
        };
        let known = self.thread(thread.key).answers.get(id);
        if known
            .map_or(answered.binding.is_some() || !answered.verdicts.is_empty(), |known| **known != answered)
        {
            self.write(pen, Op::Answer(Rc::new(answered)));
            self.events.extend(violations.iter().map(|Violation { rule, text, reason }| Event::Violation {
                thread: thread.name.to_owned(),
                trace: pen.trace,
                rule: *rule,
                text: text.clone(),
                reason: reason.clone(),
            }));
        }
        violations
    }
}
