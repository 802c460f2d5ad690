//! The commit stage: writes what the request was sent with. The transaction then makes it durable.

use std::rc::Rc;

use super::store::Stored;
use crate::base::Id;
use crate::engine::context::Context;
use crate::engine::events::Event;
use crate::storage::log::{Action, Op, Sent};
use crate::storage::{Persistence, ThreadRef, Writer};
use crate::window::{History, Plan};

/// `ops` are what the sources asked to have stored.
pub fn commit(
    cx: &mut Context,
    thread: &ThreadRef,
    stored: &Stored,
    history: &History,
    plan: &Plan,
    ops: Vec<(Option<Id>, Op)>,
) {
    let writer = stored.writer;
    if writer.persistence == Persistence::Preview {
        return;
    }
    ops.into_iter().for_each(|(thread, op)| cx.vault.write(Writer { thread, ..writer }, op));
    let (turn, is_exact) = (history.newest_turn(), history.counter.is_exact());
    let sent = Sent {
        last: history.last().id,
        turn: turn.map(|turn| turn.message),
        format: history.format,
        model: history.envelope.model.clone(),
        prefix: plan.window.prefix,
        estimate: if is_exact || history.envelope.continues { 0 } else { plan.window.tokens },
        ratio: stored.situation.limits.ratio,
        aside: stored.alignment.aside,
    };
    let known = cx.vault.thread(thread.key);
    let is_sent = known.sent.get(sent.last).is_some_and(|known| **known == sent);
    if let Some(turn) = turn.filter(|&turn| !sent.aside && known.turns.get(turn.message) != Some(turn)) {
        if turn.shift && known.turns.get(turn.message).is_none() {
            cx.env.emit(Event::TopicShift { thread: thread.name.clone(), message: turn.message });
        }
        cx.vault.write(writer, Op::Turn(turn.clone()));
        cx.vault.audit(writer, Action::Read, "prepare", turn.lines().map(|(given, _)| given.id).collect());
    }
    if let Some(cut) = plan.cut.as_ref().filter(|_| plan.is_new_cut && !sent.aside) {
        cx.vault.write(writer, Op::Cut(cut.clone()));
        if plan.cuts_here(history) {
            cx.env.emit(Event::Cut { thread: thread.name.clone(), trace: writer.trace });
        }
    }
    if !is_sent {
        cx.vault.write(writer, Op::Sent(Rc::new(sent)));
    }
}
