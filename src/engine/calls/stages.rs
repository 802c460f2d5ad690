//! Process memory: the stages of a thread, and the moves that are allowed between them.

use std::rc::Rc;

use serde::Deserialize;
use tsify::Tsify;

use crate::base::{Code, Id, Result};
use crate::engine::context::Context;
use crate::storage::ThreadName;
use crate::storage::log::{Action, Op, Process, Stage};

#[derive(Deserialize, Tsify)]
pub struct Declare {
    thread: ThreadName,
    #[tsify(type = "Stages")]
    process: Process,
}

#[derive(Deserialize, Tsify)]
pub struct Move {
    thread: ThreadName,
    to: String,
}

pub async fn current(cx: &mut Context, name: ThreadName) -> Result<Option<Stage>> {
    Ok(cx.vault.catalog().stage_of(cx.vault.resolve(&name)?.key))
}

/// Declaring the same stages again, as an app does each time it starts, changes nothing.
pub async fn declare(cx: &mut Context, Declare { thread, process }: Declare) -> Result<()> {
    let thread = cx.vault.resolve(&thread)?;
    if !process.moves.contains_key(&process.start) {
        return Err(Code::InvalidArgument
            .because(format!("the first stage, {:?}, is not among the keys of `moves`", process.start)));
    }
    let known = cx.vault.catalog().threads.get(&thread.key).and_then(|info| info.process.as_ref());
    if known.is_none_or(|(_, known)| **known != process) {
        let writer = thread.writer(cx.env.now, cx.vault.new_id());
        cx.vault.set_up(&thread, writer, |_| {});
        cx.vault.write(writer, Op::Process(Rc::new(process)));
        cx.vault.audit(writer, Action::Write, "stages", vec![thread.key]);
    }
    Ok(())
}

fn declared_stage(cx: &Context, key: Id) -> Result<Stage> {
    let stage = cx.vault.catalog().stage_of(key);
    stage.ok_or_else(|| Code::IllegalMove.because("the thread has no stages: declare them first"))
}

pub async fn move_to(cx: &mut Context, Move { thread, to }: Move) -> Result<Stage> {
    let thread = cx.vault.resolve(&thread)?;
    let Stage { stage, next, .. } = declared_stage(cx, thread.key)?;
    if !next.contains(&to) {
        return Err(
            Code::IllegalMove.because(format!("{to:?} cannot follow {stage:?}, which allows {next:?}"))
        );
    }
    let writer = thread.writer(cx.env.now, cx.vault.new_id());
    cx.vault.write(writer, Op::Move { to });
    cx.vault.audit(writer, Action::Write, "move", vec![thread.key]);
    declared_stage(cx, thread.key)
}
