//! The memory tool's calls, on the files of one scope.

use std::rc::Rc;

use serde_json::Value;

use super::{Engine, Host};
use crate::base::Id;
use crate::memory::notes::Notes;
use crate::storage::log::{Action, Op, Progress, Tombstone};

impl Engine {
    pub(super) fn note(
        &mut self,
        host: &Host,
        (command, scope): &(Value, Option<String>),
    ) -> Progress<String> {
        let (fresh, pen) = (Id(self.log.random.bytes()), self.pen(host));
        let notes = Notes::replay(self.log.catalog.notes(), scope.as_deref());
        let outcome = notes.run(command, scope.as_deref(), fresh)?;
        let changed: Vec<Id> = outcome.changes.iter().map(|change| change.0).collect();
        outcome.changes.into_iter().for_each(|change| self.write(pen, Op::Note(Rc::new(change))));
        if outcome.deleted.is_empty() {
            self.audit(pen, if changed.is_empty() { Action::Read } else { Action::Write }, "note", changed);
        } else {
            let tombstone = Tombstone { ids: outcome.deleted.clone(), ..Tombstone::default() };
            let entry = self.log.stamp(pen.now, pen.trace, None, Op::Forget(Rc::new(tombstone)));
            self.log.erase(&[entry], false)?;
            self.audit(pen, Action::Delete, "note", outcome.deleted);
            self.changed = true;
        }
        Ok(outcome.reply)
    }
}
