//! `record`: stores an answer, checks it against the rules, and learns from its `usage`.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::history::{Arrival, ThreadName, counterpart};
use super::verdicts::Violation;
use super::{Engine, Host, Pen};
use crate::base::{Code, Id};
use crate::formats::request::{Answer, MAX_BYTES};
use crate::storage::log::{Op, Progress, Sent};
use crate::storage::thread::Manner;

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
pub struct Recorded {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    violations: Vec<Violation>,
    /// The answer has neither words nor a tool call.
    #[serde(skip_serializing_if = "crate::base::json::is_default")]
    blank: bool,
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
        // A check of similarity needs the table, which `prepare` has asked for unless it ran elsewhere.
        if self
            .rules_in(&thread)
            .any(|ruled| ruled.rule.check.as_ref().is_some_and(|check| check.similarity.is_some()))
        {
            host.table()?;
        }

        let pen = thread.pen(host, counterpart(sent.last));
        if let Some(billed) = answer.input_tokens.filter(|_| sent.estimate > 0) {
            self.correct(Pen { thread: None, ..pen }, &sent, billed as f32);
        }
        if answer.is_empty() {
            return Ok(Recorded { id: None, violations: vec![], blank: true });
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
        let blank = message.text.trim().is_empty() && !message.calls_tools();
        Ok(Recorded { id: Some(id), blank, violations: self.judge(host, &thread, pen, &sent, id, &message) })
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
}
