//! `attachments`: stored images and files, for the app.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{Date, Id, Result};
use crate::engine::context::Context;
use crate::engine::search::names_file;
use crate::formats::request;
use crate::storage::log::Catalog;
use crate::storage::{ScopeFilter, thread_key};

#[derive(Deserialize, Tsify)]
pub struct FindAttachments {
    query: String,
    limit: usize,
    thread: Option<String>,
    #[serde(default)]
    scope: ScopeFilter,
}

#[derive(Serialize, Tsify)]
pub struct Attachment {
    /// The message that holds it. Forgetting that erases it.
    message: Id,
    thread: String,
    at: Date,
    score: f32,
    /// "image" or "document" if it was sent without one.
    name: String,
    #[tsify(type = r#""image" | "file" | "text""#)]
    kind: &'static str,
    /// A `data:` URL, or the address that was sent. Absent for plain text and for a provider's file id.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    /// The content of a document that was sent as plain text.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub async fn find(cx: &mut Context, args: FindAttachments) -> Result<Vec<Attachment>> {
    if args.query.trim().is_empty() {
        return Ok(vec![]);
    }
    let named = args.thread.as_deref().map(thread_key);
    let allow = |catalog: &Catalog, thread| {
        named.is_none_or(|key| key == thread) && args.scope.admits(catalog.scope_of(thread))
    };
    let mut holders = cx.search.holders(&mut cx.vault, &cx.env, &args.query, &allow).await?;
    holders.truncate(args.limit);
    let stored: Vec<_> = holders.iter().map(|holder| holder.message.stored.clone()).collect();
    let mut found = vec![];
    for (holder, whole) in holders.iter().zip(&cx.vault.with_blobs(&stored).await?) {
        let meant = request::media(whole)
            .into_iter()
            .filter(|media| !holder.named || names_file(&args.query, &media.name));
        found.extend(meant.map(|media| Attachment {
            message: holder.message.stored.id,
            thread: cx.vault.catalog().name_of(holder.message.thread).unwrap_or_default(),
            at: holder.message.stored.at.into(),
            score: holder.score(),
            name: media.name,
            kind: media.kind,
            url: media.url,
            text: media.text,
        }));
    }
    found.truncate(args.limit);
    cx.vault.audit_read(
        cx.env.now,
        "attachments",
        found.iter().map(|attachment| attachment.message).collect(),
    );
    Ok(found)
}
