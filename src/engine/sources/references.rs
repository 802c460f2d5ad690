//! What "step 2", "that table" or "last time" points at.

use super::ask::{Ask, Findings, Quotation, Reference};
use super::merged::snapshot_of;
use crate::base::{Result, Said};
use crate::engine::context::Context;
use crate::language::references::{self, Kind};
use crate::language::text;
use crate::storage::log::Why;
use crate::window::Step;

/// How many messages back a reference reaches.
const REACH: usize = 60;
const EXCERPT_CHARS: usize = 1500;

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    let path = &ask.history.path;
    let earlier: Vec<Said> =
        path[ask.at.saturating_sub(REACH)..ask.at].iter().filter_map(Step::said).collect();
    let mut meant = vec![];
    for references::Resolved { phrase, kind, message, excerpt, .. } in
        references::resolve(ask.question, &earlier)
    {
        let mut thread = None;
        if kind == Kind::Attachment && !path[ask.at].message.attachments.is_empty() {
            continue;
        } else if kind == Kind::EarlierThread {
            let others = cx.vault.catalog().other_threads(ask.thread);
            let latest = others.max_by_key(|(_, info)| (info.updated, info.opened)).map(|(key, _)| key);
            let Some(key) = found.related_threads.first().copied().or(latest) else { continue };
            thread = cx.vault.catalog().name_of(key);
            meant.extend(snapshot_of(cx, ask, Why::LastTime, key).await?);
        } else if let Some((said, excerpt)) =
            earlier.iter().find(|said| Some(said.id) == message).zip(excerpt.as_ref())
        {
            let masked = cx.quoter(ask.thread.key).mask(excerpt);
            let is_long = masked.chars().count() > EXCERPT_CHARS;
            let text = &if is_long { text::clip(&masked, EXCERPT_CHARS) } else { masked.as_ref().into() };
            let quotation =
                Quotation { message: said.id, thread: ask.thread.key, role: said.role, at: said.at, text };
            meant.push(ask.quote(cx, Why::Referred, &quotation));
        }
        found.references.push(Reference { phrase, kind, message, excerpt, thread });
    }
    // What the message points at outright comes before what merely bears on it.
    let first_guess = found
        .candidates
        .iter()
        .position(|line| matches!(line.why, Why::Merged | Why::Statement | Why::Fact | Why::Related));
    let at = first_guess.unwrap_or(found.candidates.len());
    found.candidates.splice(at..at, meant);
    Ok(())
}
