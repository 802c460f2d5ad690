//! `messages` and `entries`: a thread read back.

use serde::Serialize;
use tsify::Tsify;

use crate::base::{Date, Id, JsonText, Result, Role};
use crate::engine::context::Context;
use crate::engine::turn::KeptTrace;
use crate::storage::log::{Action, StoredMessage};
use crate::storage::thread::Node;
use crate::storage::{ThreadName, ThreadRef};

#[derive(Serialize, Tsify)]
pub struct ThreadEntry {
    id: Id,
    role: Role,
    text: String,
    at: Date,
    attachments: Vec<String>,
    /// What the turn was given, on a user message that went through `prepare`.
    turn: Option<KeptTrace>,
}

async fn open(cx: &mut Context, name: &ThreadName, call: &str) -> Result<ThreadRef> {
    let thread = cx.vault.open_thread(name).await?;
    cx.seen.note(cx.vault.shown(thread.key).map(|node| node.stored.id));
    let writer = thread.writer(cx.env.now, cx.vault.new_id());
    cx.vault.audit(writer, Action::Read, call, vec![thread.key]);
    Ok(thread)
}

/// The app's own history, in the provider's shape.
pub async fn messages(cx: &mut Context, name: ThreadName) -> Result<JsonText> {
    let thread = open(cx, &name, "messages").await?;
    let stored: Vec<StoredMessage> = cx.vault.shown(thread.key).map(|node| node.stored.clone()).collect();
    let messages = cx.vault.with_blobs(&stored).await?;
    Ok(JsonText::of(&messages.iter().flat_map(|message| &message.items).collect::<Vec<_>>()))
}

pub async fn entries(cx: &mut Context, name: ThreadName) -> Result<Vec<ThreadEntry>> {
    let key = open(cx, &name, "entries").await?.key;
    let entries = cx.vault.shown(key).filter_map(Node::said).map(|said| ThreadEntry {
        id: said.id,
        role: said.role,
        text: said.text.to_owned(),
        at: said.at.into(),
        attachments: said.attachments.to_vec(),
        turn: KeptTrace::of(cx.vault.thread(key), said.id, cx.vault.catalog()),
    });
    Ok(entries.collect())
}
