//! The thread's current stage.

use super::ask::{Ask, Findings};
use crate::base::Result;
use crate::engine::context::Context;
use crate::storage::log::Why;
use crate::window::Candidate;

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    let Some(stage) = cx.vault.catalog().stage_of(ask.thread.key) else { return Ok(()) };
    let after = match &stage.next[..] {
        [] => " (the last)".into(),
        next => format!(" (may be followed by: {})", next.join(", ")),
    };
    let line = Candidate::new(Why::Stage, ask.thread.key, ["Current stage: ", &stage.stage, &after]);
    found.candidates.push(Candidate { sources: vec![], shown_by: vec![], ..line });
    Ok(())
}
