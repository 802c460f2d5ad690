//! The retrieve stage: everything that planning may need from the vault.

use std::rc::Rc;

use super::anchor;
use super::store::Stored;
use crate::base::{Id, Result};
use crate::engine::context::Context;
use crate::engine::sources::{self, Ask, Findings};
use crate::language::text;
use crate::storage::ThreadRef;
use crate::storage::log::constraint_id;
use crate::window::{History, Visible};

/// Gives the history its newest anchor and the attachments that its turns send again, and finds the candidates
/// for a fresh turn's memory block.
pub async fn retrieve(
    cx: &mut Context,
    thread: &ThreadRef,
    stored: &Stored,
    history: &mut History<'_>,
    omit: &[Id],
) -> Result<Findings> {
    let situation = &stored.situation;
    if let Some(at) = stored.unanswered {
        history.path[at].turn = Some(Rc::new(anchor::anchored(cx, stored, history, at, omit)));
    }
    for message in history.resending(situation.layout.settled) {
        if history.resent(message).is_none() {
            history.resent.push(sources::resend(cx, thread.key, message, history.format).await?);
        }
    }
    let Some(at) = situation.fresh.filter(|_| !stored.alignment.aside) else {
        return Ok(Findings::default());
    };

    let uncut = Visible::of(history, &situation.layout, at);
    let cut = situation.after_a_cut(history).map(|layout| Visible::of(history, &layout, at));
    let constraints = stored.constraints.iter().map(|text| constraint_id(text));
    let anchored = history.path[at].turn.iter().flat_map(|turn| &turn.given).map(|given| given.id);
    let ask = Ask {
        thread,
        history,
        at,
        question: &text::question_of(&history.path[at].message.text),
        visible: cut.as_ref().unwrap_or(&uncut),
        uncut: &uncut,
        rules: &anchored.chain(constraints).collect::<Vec<_>>(),
        replaced: &stored.alignment.retired,
    };
    let mut found = sources::gather(cx, &ask).await?;
    history.resent.append(&mut found.resent);
    Ok(found)
}
