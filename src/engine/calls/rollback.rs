//! `rollback`, which undoes a change and erases nothing.

use crate::base::{Code, Id, Result};
use crate::engine::context::Context;
use crate::storage::log::{Action, Op};
use crate::storage::{Writer, counterpart};

/// Undoes what a trace changed. Its messages stay in their thread, but are no longer quoted or recalled.
pub async fn rollback(cx: &mut Context, trace: Id) -> Result<()> {
    let thread = cx.vault.thread_of(counterpart(trace)).await?;
    if thread.is_none() && !cx.vault.catalog().knows_trace(trace) {
        return Err(Code::NotFound.because("no change has this trace id, or what it changed was forgotten"));
    }
    let nodes = thread.iter().flat_map(|&key| cx.vault.thread(key).nodes());
    let messages: Vec<Id> = nodes.filter(|node| node.trace == trace).map(|node| node.stored.id).collect();
    let writer = Writer { thread, ..cx.writer() };
    cx.vault.write(writer, Op::Rollback { trace, messages });
    cx.vault.audit(writer, Action::Write, "rollback", vec![trace]);
    Ok(())
}
