//! Facts and rules that earlier turns of the window were given, and that no longer hold.

use super::ask::{Ask, Findings};
use crate::base::Result;
use crate::engine::context::Context;
use crate::storage::log::{Ruled, Why};
use crate::window::{Candidate, Claim};

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    for Claim { id, why, text } in &ask.uncut.claims {
        let (holds, before) = if why.is_rule() {
            (ask.rules.contains(id), "- No longer a rule: ")
        } else {
            cx.vault.catalog().read_facts(cx.env.now, ask.thread.scope.as_deref(), |facts, view| {
                let before = if facts.is_uncertain(*id, view) {
                    "- May no longer be true: "
                } else {
                    "- No longer true: "
                };
                (facts.holds(*id, view) && !facts.misquotes(*id, text, view), before)
            })
        };
        if !holds {
            found.candidates.push(Candidate {
                shown_by: vec![],
                ..Candidate::new(Why::Withdrawn, *id, [before, text, ""])
            });
        }
    }
    // The message that set a rule stays in the app's history when its turn is rolled back.
    let catalog = cx.vault.catalog();
    for Ruled { rule, .. } in catalog.all_rules().filter(|ruled| ruled.thread == Some(ask.thread.key)) {
        let Some(source) = rule.source.filter(|&source| !catalog.standing.may_quote(source)) else {
            continue;
        };
        let is_set_again = || catalog.rules_in(ask.thread).any(|other| other.rule.text == rule.text);
        if found.candidates.iter().all(|line| line.id != rule.id) && !is_set_again() {
            let line = Candidate::new(Why::Withdrawn, rule.id, ["- No longer a rule: ", &rule.text, ""]);
            found.candidates.push(Candidate { shown_by: vec![source], ..line });
        }
    }
    Ok(())
}
