//! Process memory: the stages of a thread, and the moves that are allowed between them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::additions::Line;
use super::history::ThreadName;
use super::{Engine, Host};
use crate::base::{Code, Id, Millis};
use crate::storage::log::{Action, Op, Process, Progress, Why};

#[derive(Deserialize)]
pub struct Declare {
    thread: ThreadName,
    process: Process,
}

#[derive(Deserialize)]
pub struct Move {
    thread: ThreadName,
    to: String,
}

#[derive(Serialize)]
struct Moved {
    from: String,
    to: String,
    at: Millis,
    trace: Id,
}

#[derive(Serialize)]
pub struct Stage {
    stage: String,
    next: Vec<String>,
    moves: Vec<Moved>,
}

impl Engine {
    fn stage_of(&self, key: Id) -> Option<Stage> {
        let info = self.log.catalog.threads.get(&key)?;
        let (_, process) = info.process.as_ref()?;
        let (mut stage, mut moves) = (process.start.clone(), vec![]);
        for (stamp, (trace, to)) in
            info.moves.iter().filter(|(_, (trace, _))| self.log.catalog.standing.stands(*trace))
        {
            moves.push(Moved {
                from: std::mem::replace(&mut stage, to.clone()),
                to: to.clone(),
                at: stamp.time(),
                trace: *trace,
            });
        }
        Some(Stage { next: process.moves.get(&stage).cloned().unwrap_or_default(), stage, moves })
    }

    pub(super) fn stage(&self, name: &ThreadName) -> Progress<Option<Stage>> {
        Ok(self.stage_of(self.context(name)?.key))
    }

    pub(super) fn stage_line(&self, key: Id) -> Option<Line> {
        let Stage { stage, next, .. } = self.stage_of(key)?;
        let mut line = Line::new(Why::Stage, key, "Current stage: ", &stage);
        line.words[2] = if next.is_empty() {
            " (the last)".into()
        } else {
            format!(" (may be followed by: {})", next.join(", "))
        };
        Some(line)
    }

    /// Declaring the same stages again, as an app does each time it starts, changes nothing.
    pub(super) fn declare_stages(
        &mut self,
        host: &Host,
        Declare { thread, process }: Declare,
    ) -> Progress<()> {
        let thread = self.context(&thread)?;
        if !process.moves.contains_key(&process.start) {
            return Err(Code::InvalidArgument
                .because(format!("the first stage, {:?}, is not among the keys of `moves`", process.start))
                .into());
        }
        let known = self.log.catalog.threads.get(&thread.key).and_then(|info| info.process.as_ref());
        if known.is_none_or(|(_, known)| **known != process) {
            let pen = thread.pen(host, self.pen(host).trace);
            self.set_up(&thread, pen, &|_| {});
            self.write(pen, Op::Process(Rc::new(process)));
            self.audit(pen, Action::Write, "stages", vec![thread.key]);
        }
        Ok(())
    }

    pub(super) fn move_stage(&mut self, host: &Host, Move { thread, to }: &Move) -> Progress<Option<Stage>> {
        let thread = self.context(thread)?;
        let Stage { stage, next, .. } = self
            .stage_of(thread.key)
            .ok_or_else(|| Code::IllegalMove.because("the thread has no stages: declare them first"))?;
        if !next.contains(to) {
            return Err(Code::IllegalMove
                .because(format!("{to:?} cannot follow {stage:?}, which allows {next:?}"))
                .into());
        }
        let pen = thread.pen(host, self.pen(host).trace);
        self.write(pen, Op::Move { to: to.clone() });
        self.audit(pen, Action::Write, "move", vec![thread.key]);
        Ok(self.stage_of(thread.key))
    }
}
