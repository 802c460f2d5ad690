//! The facts that bear on the message.

use super::ask::{Ask, Findings};
use crate::base::Result;
use crate::engine::context::Context;
use crate::memory::facts::View;
use crate::storage::Persistence;
use crate::storage::log::{Op, Why};
use crate::window::Candidate;

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    let catalog = &mut cx.vault.log.catalog;
    let view = View {
        now: cx.env.now,
        scope: ask.thread.scope.as_deref(),
        stands: &|id| catalog.standing.holds(id),
    };
    let relevant = catalog.facts.relevant(ask.question, cx.env.table(), &view);
    // The facts that a question bears on are in use, whether or not they have to be sent again.
    if ask.thread.persistence == Persistence::Stored {
        let renewals = catalog.facts.touch(&relevant.iter().map(|line| line.fact).collect::<Vec<_>>(), &view);
        found.ops.extend(renewals.into_iter().map(|change| (None, Op::Fact(change))));
    }
    for line in relevant {
        let text = cx.settings.redactor.mask(&line.text).replace('\n', "\n  ");
        let mut candidate = Candidate::new(Why::Fact, line.fact, ["- ", &text, ""]).derived_from(line.also);
        candidate.shown_by.extend(line.quotes);
        found.candidates.push(candidate);
    }
    Ok(())
}
