//! Facts and rules that earlier turns of the window were given, and that no longer hold.

use super::ask::{Ask, Findings};
use crate::base::Result;
use crate::engine::context::Context;
use crate::storage::log::Why;
use crate::window::{Candidate, Claim};

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    for Claim { id, why, text } in &ask.uncut.claims {
        let (holds, before) = if why.is_rule() {
            (ask.rules.contains(id), "- No longer a rule: ")
        } else {
            let holds =
                cx.vault.catalog().read_facts(cx.env.now, ask.thread.scope.as_deref(), |facts, view| {
                    facts.holds(*id, view) && !facts.misquotes(*id, text, view)
                });
            (holds, "- No longer true: ")
        };
        if !holds {
            found.candidates.push(Candidate {
                shown_by: vec![],
                ..Candidate::new(Why::Withdrawn, *id, [before, text, ""])
            });
        }
    }
    Ok(())
}
