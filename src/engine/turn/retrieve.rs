//! The retrieve stage: everything that planning may need from the vault.

use std::rc::Rc;

use super::anchor;
use super::store::Stored;
use crate::base::{Id, Result};
use crate::engine::context::Context;
use crate::engine::profile;
use crate::engine::sources::{self, Ask, Findings, Question};
use crate::storage::ThreadRef;
use crate::storage::log::{Profile, constraint_id};
use crate::window::{History, Layout, Visible};

pub struct Retrieved {
    pub found: Findings,
    /// The profile as it would be now, if the window lacks one or may be cut.
    pub profile: Option<Rc<Profile>>,
    pub renews_profile: bool,
}

/// Gives the history its newest anchor and the attachments that its turns send again, and finds the candidates
/// for a fresh turn's memory block.
pub async fn retrieve(
    cx: &mut Context,
    thread: &ThreadRef,
    stored: &Stored,
    history: &mut History<'_>,
    omit: &[Id],
) -> Result<Retrieved> {
    let situation = &stored.situation;
    if let Some(at) = stored.unanswered {
        history.path[at].turn = Some(Rc::new(anchor::anchored(cx, stored, history, at, omit)));
    }
    for message in history.resending(situation.layout.settled) {
        if history.resent(message).is_none() {
            history.resent.push(sources::resend(cx, thread.key, message, history.format).await?);
        }
    }
    let standing = situation.layout.profile.as_deref();
    let is_final = standing.is_some_and(|standing| profile::still_holds(cx, standing));
    let renews_profile = situation.profile_tokens > 0 && situation.fresh.is_some() && !is_final;
    let after_a_cut = situation.after_a_cut(history);
    let profile = (situation.profile_tokens > 0 && (renews_profile || after_a_cut.is_some())).then(|| {
        let seen = history.path.iter().map(|step| step.id).chain(history.held_by_provider.iter().copied());
        let count = |text: &str| situation.limits.corrected(history.counter.text(text));
        let skipped = seen.chain(stored.alignment.retired.iter().copied()).collect();
        Rc::new(profile::compose(
            cx,
            thread.scope.as_deref(),
            situation.profile_tokens,
            &skipped,
            omit,
            &count,
        ))
    });
    let Some(at) = situation.fresh.filter(|_| !stored.alignment.aside) else {
        return Ok(Retrieved { found: Findings::default(), profile, renews_profile });
    };

    let uncut_profile = if renews_profile { &profile } else { &situation.layout.profile };
    let uncut =
        Visible::of(history, &Layout { profile: uncut_profile.clone(), ..situation.layout.clone() }, at);
    let either_way = after_a_cut.map(|layout| {
        let mut visible = Visible::of(history, &Layout { profile: profile.clone(), ..layout }, at);
        visible.ids.retain(|id| uncut.ids.contains(id));
        visible
    });
    let question = Question::of(cx, history, at);
    let constraints = stored.constraints.iter().map(|text| constraint_id(text));
    let anchored = history.path[at].turn.iter().flat_map(|turn| &turn.given).map(|given| given.id);
    let ask = Ask {
        uncut: &uncut,
        rules: &anchored.chain(constraints).collect::<Vec<_>>(),
        replaced: &stored.alignment.retired,
        ..Ask::new(thread, history, at, &question, either_way.as_ref().unwrap_or(&uncut))
    };
    let mut found = sources::gather(cx, &ask).await?;
    history.resent.append(&mut found.resent);
    Ok(Retrieved { found, profile, renews_profile })
}
