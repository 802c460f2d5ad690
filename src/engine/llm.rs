//! The `llm` option. The host asks for a task, puts it to the app's model with the store unlocked, and hands
//! back the answer. Nothing is stored in between, so a failure leaves the built-in results as they were.

use std::rc::Rc;

use serde::Serialize;
use serde_json::Value;

use super::history::ThreadName;
use super::summaries::WHOLE_BYTES;
use super::{Engine, Host, Ink};
use crate::base::{Id, Role, Said};
use crate::language::topics;
use crate::memory::summary::{self, Notes, Reading};
use crate::storage::log::{Action, Op, Progress};

/// The most new messages in one task, and the most that one summary covers.
const BATCH: usize = 12;
const STRETCH: usize = 24;

#[derive(Serialize)]
pub struct Task {
    id: Id,
    system: &'static str,
    prompt: String,
    schema: Value,
    /// What the answer will be about. The host hands it back untouched.
    about: Reading,
}

impl Engine {
    /// The next task for a thread. With `backlog` it starts from the oldest unread message, else from the latest.
    pub(super) fn llm_task(
        &mut self,
        host: &Host,
        (thread, roles, backlog): (ThreadName, Vec<String>, bool),
    ) -> Progress<Option<Task>> {
        let thread = self.context(&thread)?;
        if thread.ink != Ink::Stored {
            return Ok(None);
        }
        self.load(&[thread.key])?;
        let pen = thread.pen(host, self.pen(host).trace);
        let messages: Vec<Said> = self.quotable(thread.key).collect();
        let runs = summary::cover(&messages, &self.readings(thread.key));
        let from = if backlog { 0 } else { runs.len().saturating_sub(1) };
        let Some(nth) = (from..runs.len()).find(|&nth| runs[nth].1.is_none()) else { return Ok(None) };
        let mut new = runs[nth].0.clone();
        if backlog {
            new.end = new.end.min(new.start + BATCH);
        } else if new.len() > BATCH {
            let turn = (new.end - BATCH..new.end).find(|&at| messages[at].role == Role::User);
            new.start = turn.unwrap_or(new.end - BATCH);
        }
        let before = nth.checked_sub(1).and_then(|nth| runs[nth].1).filter(|before| {
            let earlier = &messages[new.start.saturating_sub(topics::CONTEXT)..new.start];
            new.start == runs[nth].0.start
                && before.messages.len() + new.len() <= STRETCH
                && !topics::is_shift(earlier, &messages[new.start], host.table)
        });

        let covered = &messages[new.start - before.map_or(0, |before| before.messages.len())..new.end];
        let ids: Vec<Id> = covered.iter().map(|said| said.id).collect();
        let so_far = before.map(|before| self.redactor.mask(&before.summary)).unwrap_or_default();
        let prompt = self.masked(&messages[new.clone()], WHOLE_BYTES, |new| {
            summary::prompt(pen.trace, &so_far, new, &roles)
        });
        let sources = self.log.catalog.sources(ids.iter().copied());
        let about = Reading { messages: ids.clone(), new: new.len(), sources, ..Reading::default() };
        self.audit(pen, Action::Read, "llm", ids);
        Ok(Some(Task {
            id: pen.trace,
            system: summary::INSTRUCTIONS,
            prompt,
            schema: summary::schema(&roles),
            about,
        }))
    }

    pub(super) fn llm_answer(
        &mut self,
        host: &Host,
        (thread, roles, about, answer): (ThreadName, Vec<String>, Reading, String),
    ) -> Progress<()> {
        let Notes { summary, line, instruction, role, facts } = Notes::parse(&answer, about.new, &roles)?;
        let thread = self.context(&thread)?;
        self.load(&[thread.key])?;
        // While the model was reading, a message may have been edited, or all or part of one forgotten.
        let catalog = &self.log.catalog;
        if catalog.sources(about.messages.iter().copied()) != about.sources
            || !about.messages.iter().all(|&id| catalog.standing.stands(id))
        {
            return Ok(());
        }
        let pen = thread.pen(host, self.pen(host).trace);
        let new = &about.messages[about.messages.len().saturating_sub(about.new)..];
        for proposal in facts {
            let node = new.get(proposal.message).and_then(|&id| self.thread(thread.key).node(id));
            let Some((stored, body)) = node.and_then(|node| Some((&node.stored, node.stored.body.clone()?)))
            else {
                continue;
            };
            let said = body.said(stored.id, stored.at);
            let change = self.read_facts(host.now, thread.scope.as_deref(), |facts, view| {
                facts.propose(proposal, &said, thread.name, &|text| self.redactor.mask(text), view)
            });
            self.teach(pen, &said, change.into_iter().collect());
        }
        self.audit(pen, Action::Write, "llm", about.messages.clone());
        self.write(pen, Op::Reading(Rc::new(Reading { summary, line, instruction, role, ..about })));
        Ok(())
    }
}
