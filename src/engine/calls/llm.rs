//! The `llm` option. The host asks for a task, puts it to the app's model with the store unlocked, and hands
//! back the answer. Nothing is stored in between, so a failure leaves the built-in results as they were.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use tsify::Tsify;

use super::tidying;
use crate::base::{Code, Id, JsonText, Result, Role, Said, json};
use crate::engine::context::Context;
use crate::engine::learn;
use crate::engine::snapshot::{Summarizer, WHOLE_BYTES};
use crate::language::{dates, topics};
use crate::memory::summary::{self, Notes, Reading};
use crate::storage::log::{Action, Op};
use crate::storage::{Persistence, ThreadName};

/// The most new messages in one task, and the most that one summary covers.
const BATCH: usize = 12;
const STRETCH: usize = 24;

#[derive(Deserialize, Tsify)]
pub struct NextTask {
    thread: ThreadName,
    roles: Vec<String>,
    /// Start from the oldest unread message, and not from the latest.
    backlog: bool,
}

#[derive(Serialize, Tsify)]
pub struct Task {
    id: Id,
    system: &'static str,
    prompt: String,
    schema: JsonText,
    /// What the answer will be about. The host hands it back untouched.
    about: JsonText,
}

#[derive(Deserialize, Tsify)]
pub struct TaskAnswer {
    thread: ThreadName,
    roles: Vec<String>,
    about: JsonText,
    answer: String,
}

/// The messages that a task has the model read, and the statements that it shows, by their numbers.
#[derive(Serialize, Deserialize)]
struct About {
    reading: Reading,
    statements: Vec<Id>,
}

/// The next task for a thread.
pub async fn task(cx: &mut Context, NextTask { thread, roles, backlog }: NextTask) -> Result<Option<Task>> {
    let thread = cx.vault.resolve(&thread)?;
    if thread.persistence != Persistence::Stored {
        return Ok(None);
    }
    cx.vault.load(&[thread.key]).await?;
    let writer = thread.writer(cx.env.now, cx.vault.new_id());
    let messages: Vec<Said> = cx.vault.quotable(thread.key).collect();
    let summarizer = Summarizer { vault: &cx.vault, settings: &cx.settings, key: thread.key };
    let runs = summary::cover(&messages, &summarizer.readings());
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
            && !topics::is_shift(earlier, &messages[new.start], cx.env.table())
    });

    let covered = &messages[new.start - before.map_or(0, |before| before.messages.len())..new.end];
    let ids: Vec<Id> = covered.iter().map(|said| said.id).collect();
    let so_far = before.map(|before| cx.settings.redactor.mask(&before.summary)).unwrap_or_default();
    let (so_far, day) = (so_far.into_owned(), dates::day(messages[new.start].at, cx.env.zone()));
    let by_user = messages[new.clone()].iter().filter(|said| said.role == Role::User);
    let by_user: Vec<(Id, String)> = by_user.map(|said| (said.id, said.text.to_owned())).collect();
    let known = tidying::known(cx, &thread, &by_user);

    let messages: Vec<Said> = cx.vault.quotable(thread.key).collect();
    let summarizer = Summarizer { vault: &cx.vault, settings: &cx.settings, key: thread.key };
    let prompt = summarizer.masked(&messages[new.clone()], WHOLE_BYTES, |new| {
        summary::prompt(writer.trace, &so_far, new, &roles, &day, &known.shown)
    });
    let sources = cx.vault.catalog().sources(ids.iter().copied().chain(known.sources));
    let reading = Reading { messages: ids.clone(), new: new.len(), sources, ..Reading::default() };
    let about = About { reading, statements: known.statements };
    cx.vault.audit(writer, Action::Read, "llm", ids);
    Ok(Some(Task {
        id: writer.trace,
        system: summary::INSTRUCTIONS,
        prompt,
        schema: JsonText::of(&summary::schema(&roles)),
        about: JsonText::of(&about),
    }))
}

pub async fn answer(cx: &mut Context, TaskAnswer { thread, roles, about, answer }: TaskAnswer) -> Result<()> {
    let About { reading: about, statements } = json::parse(&about.text(), Code::InvalidArgument, "the task")?;
    let Notes { summary, line, instruction, role, facts, changes } =
        Notes::parse(&answer, about.new, &roles)?;
    let thread = cx.vault.resolve(&thread)?;
    cx.vault.load(&[thread.key]).await?;
    // While the model was reading, a message may have been edited, or all or part of one forgotten.
    let catalog = cx.vault.catalog();
    if catalog.standing.tombstones.taints(&about.sources)
        || !about.messages.iter().all(|&id| catalog.standing.stands(id))
    {
        return Ok(());
    }
    let writer = thread.writer(cx.env.now, cx.vault.new_id());
    let new = &about.messages[about.messages.len().saturating_sub(about.new)..];
    for proposal in facts {
        let node = new.get(proposal.message).and_then(|&id| cx.vault.thread(thread.key).node(id));
        let Some((stored, body)) = node.and_then(|node| Some((&node.stored, node.stored.body.clone()?)))
        else {
            continue;
        };
        let said = body.said(stored.id, stored.at);
        let change = cx.vault.catalog().read_facts(cx.env.now, thread.scope.as_deref(), |facts, view| {
            facts.propose(proposal, &said, &thread.name, &|text| cx.settings.redactor.mask(text), view)
        });
        learn::keep_facts(cx, writer, &said, change.into_iter().collect());
    }
    tidying::apply(cx, writer, thread.key, &changes, &statements, new);
    cx.vault.audit(writer, Action::Write, "llm", about.messages.clone());
    cx.vault.write(writer, Op::Reading(Rc::new(Reading { summary, line, instruction, role, ..about })));
    Ok(())
}
