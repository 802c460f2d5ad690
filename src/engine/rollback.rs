//! `rollback`, which undoes a change and erases nothing.

use super::history::counterpart;
use super::{Engine, Host, Pen};
use crate::base::{Code, Id};
use crate::storage::log::{Action, Op, Progress};

impl Engine {
    /// Undoes what a trace changed. Its messages stay in their thread, but are no longer quoted or recalled.
    pub(super) fn rollback(&mut self, host: &Host, trace: Id) -> Progress<()> {
        let thread = self.thread_of(counterpart(trace))?;
        if thread.is_none() && !self.log.catalog.knows_trace(trace) {
            return Err(Code::NotFound
                .because("no change has this trace id, or what it changed was forgotten")
                .into());
        }
        let nodes = thread.iter().flat_map(|&key| self.thread(key).nodes());
        let messages: Vec<Id> = nodes.filter(|node| node.trace == trace).map(|node| node.stored.id).collect();
        let pen = Pen { thread, ..self.pen(host) };
        self.write(pen, Op::Rollback { trace, messages });
        self.audit(pen, Action::Write, "rollback", vec![trace]);
        Ok(())
    }
}
