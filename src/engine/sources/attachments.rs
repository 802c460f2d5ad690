//! A stored image or file that the message asks about, to be sent again.

use std::rc::Rc;

use serde_json::{Value, json};

use super::ask::{Ask, Findings};
use crate::base::{Id, Result};
use crate::engine::context::Context;
use crate::engine::search::points_at_attachment;
use crate::formats::request::{self, Format, Message, RESENT};
use crate::language::{dates, text};
use crate::storage::log::{Catalog, Why};
use crate::window::{Candidate, Resent};

/// The most attachments of one message that are sent again.
const MOST_RESENT: usize = 4;

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    if !ask.history.path[ask.at].message.attachments.is_empty() || !points_at_attachment(ask.question) {
        return Ok(());
    }
    let in_reach = |catalog: &Catalog, thread| {
        thread == ask.thread.key || catalog.scope_of(thread) == ask.thread.scope.as_deref()
    };
    let holders = cx.search.holders(&mut cx.vault, &cx.env, ask.question, &in_reach).await?;
    let Some(holder) = holders.first().filter(|holder| holder.is_meant()) else { return Ok(()) };
    let stored = &holder.message.stored;
    if ask.visible.attached.contains(&stored.id) || ask.visible.ids.contains(&stored.digest) {
        return Ok(());
    }
    let resent = resend(cx, ask.thread.key, stored.id, ask.history.format).await?;
    if resent.blocks.is_empty() {
        return Ok(());
    }
    let again = Message::new(vec![json!({ "role": "user", "content": *resent.blocks })]);
    let before = format!("{RESENT}{} from {}: ", resent.blocks.len(), dates::day(stored.at, cx.env.zone()));
    let names =
        text::clip(&cx.quoter(holder.message.thread).mask(&again.attachments.join(", ")), 200).into_owned();
    found.candidates.push(Candidate {
        shown_by: vec![stored.digest],
        attachment_tokens: ask.history.counter.message(&again),
        ..Candidate::new(Why::Attached, stored.id, [&before, &names, ""])
            .derived_from([holder.message.thread])
    });
    found.resent.push(resent);
    Ok(())
}

/// The blocks that send a stored message's attachments again in `thread`. Text from another thread is masked.
pub async fn resend(cx: &mut Context, thread: Id, message: Id, format: Format) -> Result<Resent> {
    let (stored, home) = cx.vault.message(message).await?.map(|found| (found.stored, found.thread)).unzip();
    let whole = cx.vault.with_blobs(stored.as_slice()).await?;
    let media = whole.iter().flat_map(|message| request::media(message));
    let mut blocks: Vec<Value> = media.filter_map(|media| media.block(format)).take(MOST_RESENT).collect();
    if let Some(quoter) = home.filter(|&home| home != thread).map(|home| cx.quoter(home)) {
        blocks
            .iter_mut()
            .for_each(|block| request::rewrite_document(block, &|text| quoter.mask(text).into_owned()));
    }
    blocks.iter_mut().for_each(request::escape_strings);
    Ok(Resent { message, format, blocks: Rc::new(blocks) })
}
