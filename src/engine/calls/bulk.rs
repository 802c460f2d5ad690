//! `add`: history in bulk.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsify::Tsify;

use crate::base::{Code, Id, JsonText, Millis, Result, json};
use crate::engine::annotate;
use crate::engine::context::Context;
use crate::engine::ingest::{self, Arrival};
use crate::formats::request::{self, MAX_MESSAGES, Message};
use crate::storage::thread::Manner;
use crate::storage::{ThreadName, counterpart, thread_key};

#[derive(Deserialize, Tsify)]
pub struct Add {
    thread: ThreadName,
    /// A list of `{ item, at }`: each message without its time, and that time.
    messages: JsonText,
    /// The messages are the thread's whole history, to be lined up with what is stored.
    whole: bool,
    title: Option<String>,
    /// The user told the provider not to remember the chat, so it teaches nothing.
    #[serde(default)]
    unremembered: bool,
    /// They come from another provider's export.
    #[serde(default)]
    imported: bool,
}

#[derive(Deserialize)]
struct DatedItem {
    item: Value,
    at: Option<Millis>,
}

#[derive(Serialize, Tsify)]
pub struct Added {
    ids: Vec<Id>,
    /// How many of them were not stored before.
    new: usize,
}

/// Adds to several threads in one commit, as an import does.
pub async fn add(cx: &mut Context, adds: Vec<Add>) -> Result<Vec<Added>> {
    cx.vault.load(&adds.iter().map(|add| thread_key(&add.thread.id)).collect::<Vec<_>>()).await?;
    let mut added = vec![];
    for add in adds {
        added.push(add_to_thread(cx, add).await?);
        cx.vault.log.sealed.store.pause().await?;
    }
    // Reading them now spares the next turn the wait.
    if cx.env.models().is_some() {
        annotate::catch_up(cx).await?;
    }
    Ok(added)
}

async fn add_to_thread(cx: &mut Context, add: Add) -> Result<Added> {
    let items: Vec<DatedItem> = json::parse_verbatim(&add.messages.text(), Code::InvalidArgument, "add")?;
    if items.len() > MAX_MESSAGES {
        return Err(Code::TooLarge.because("there are more than 100,000 messages in one call"));
    }
    let thread = cx.vault.open_thread(&add.thread).await?;
    let arrive = |DatedItem { mut item, at }| {
        request::remove_own_blocks(&mut item, &cx.keys.markers);
        let (message, known) = (Rc::new(Message::checked(vec![item])?), cx.vault.thread(thread.key));
        let digest =
            if add.imported { known.digest_of_imported(&message) } else { known.digest_of(&message, false) };
        Ok(Arrival {
            digest,
            is_fresh: at.is_none() && !add.whole,
            ..Arrival::new(message, at.unwrap_or(cx.env.now))
        })
    };
    let arrivals: Vec<Arrival> = items.into_iter().map(arrive).collect::<Result<_>>()?;
    let manner = match add {
        Add { whole: false, .. } => Manner::Append,
        Add { imported: true, .. } => Manner::Import,
        _ => Manner::Bulk,
    };
    let alignment = ingest::align(cx, thread.key, &arrivals, manner);
    let ids: Vec<Id> = alignment.placements.iter().map(|placed| placed.id).collect();
    let tombstones = &cx.vault.catalog().standing.tombstones;
    let new = alignment.placements.iter().zip(&arrivals).filter(|(placed, arrival)| {
        placed.is_new && !tombstones.has(placed.id) && !arrival.is_from_forgotten(&cx.vault, thread.key)
    });
    let new = new.count();
    if let Some(&last) = ids.last() {
        let writer = thread.writer(cx.env.now, counterpart(last));
        let title = add.title.filter(|_| new > 0).map(|title| cx.settings.redactor.mask(&title).into_owned());
        cx.vault.set_up(&thread, writer, |setup| {
            setup.title = title.or(setup.title.take());
            setup.unremembered |= add.unremembered;
        });
        ingest::store(cx, &thread, writer, &arrivals, &alignment, None);
    }
    Ok(Added { ids, new })
}
