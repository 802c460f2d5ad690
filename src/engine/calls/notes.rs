//! The memory tool's commands, on the files of one scope.

use std::rc::Rc;

use serde::Deserialize;
use tsify::Tsify;

use crate::base::{Code, Id, JsonText, Result, json};
use crate::engine::context::Context;
use crate::memory::notes::Notes;
use crate::storage::log::{Action, Op, Tombstone};

#[derive(Deserialize, Tsify)]
pub struct NoteCommand {
    /// The tool call's input, as the model wrote it.
    command: JsonText,
    scope: Option<String>,
}

pub async fn run(cx: &mut Context, NoteCommand { command, scope }: NoteCommand) -> Result<String> {
    let command = json::parse(&command.text(), Code::InvalidArgument, "the command")?;
    let (fresh, writer) = (cx.vault.new_id(), cx.writer());
    let outcome =
        Notes::replay(cx.vault.catalog().notes(), scope.as_deref()).run(&command, scope.as_deref(), fresh)?;
    let changed: Vec<Id> = outcome.changes.iter().map(|change| change.0).collect();
    outcome.changes.into_iter().for_each(|change| cx.vault.write(writer, Op::Note(Rc::new(change))));
    if outcome.deleted.is_empty() {
        cx.vault.audit(
            writer,
            if changed.is_empty() { Action::Read } else { Action::Write },
            "note",
            changed,
        );
    } else {
        cx.vault.erase(writer, Tombstone { ids: outcome.deleted.clone(), ..Tombstone::default() }).await?;
        cx.vault.audit(writer, Action::Delete, "note", outcome.deleted);
    }
    Ok(outcome.reply)
}
