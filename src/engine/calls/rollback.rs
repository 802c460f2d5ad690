//! `rollback`, which undoes a change and erases no message.

use rustc_hash::FxHashSet;

use crate::base::{Code, Id, Result, Role};
use crate::engine::context::Context;
use crate::storage::log::{Action, Op, Strike, Tombstone};
use crate::storage::{Writer, counterpart};

/// Undoes what a trace changed. Its messages stay in their thread, but are no longer quoted or recalled.
pub async fn rollback(cx: &mut Context, trace: Id) -> Result<()> {
    let last = counterpart(trace);
    let thread = if cx.vault.record_of(last).is_some() { cx.vault.thread_of(last).await? } else { None };
    if thread.is_none() && !cx.vault.catalog().knows_trace(trace) {
        return Err(Code::NotFound.because("no change has this trace id, or what it changed was forgotten"));
    }
    let mut messages: Vec<Id> = vec![];
    if let Some(key) = thread {
        let (nodes, mut taken) = (cx.vault.thread(key).nodes(), FxHashSet::default());
        for node in nodes {
            // Each tool round of a turn has a trace of its own.
            let answers = node.said().is_some_and(|said| said.role != Role::User)
                && node.stored.parent.is_some_and(|parent| taken.contains(&parent));
            if node.trace == trace || answers {
                taken.insert(node.stored.id);
                messages.push(node.stored.id);
            }
        }
    }
    let is_quoted = !cx.vault.log.given(&messages).await?.is_empty();
    let writer = Writer { thread, ..cx.writer() };
    cx.vault.write(writer, Op::Rollback { trace, messages: messages.clone() });
    cx.vault.audit(writer, Action::Write, "rollback", vec![trace]);
    if is_quoted {
        // A strike of no length takes nothing from its message, and erases every block that quotes it.
        let strikes = messages.into_iter().map(|message| Strike { message, range: 0..0 }).collect();
        cx.vault.erase(writer, Tombstone { strikes, ..Tombstone::default() }).await?;
    }
    Ok(())
}
