//! Storing the messages that a request, an answer or bulk history brings.

use std::rc::Rc;

use super::context::Context;
use super::learn;
use crate::base::{Id, Millis, Role};
use crate::formats::request::{Format, Message};
use crate::storage::log::{Action, Op, StoredMessage};
use crate::storage::thread::{Alignment, Incoming, Manner, Node, cues};
use crate::storage::{Persistence, ThreadRef, Vault, Writer};

pub struct Arrival {
    pub message: Rc<Message>,
    pub digest: Id,
    pub at: Millis,
    /// The app says that it was said just now, so it is no part of a history that was forgotten.
    pub is_fresh: bool,
}

impl Arrival {
    pub fn new(message: Rc<Message>, at: Millis) -> Arrival {
        Arrival { digest: message.digest(), message, at, is_fresh: false }
    }

    /// Whether it is history that the app kept after its thread was forgotten.
    pub fn is_from_forgotten(&self, vault: &Vault, key: Id) -> bool {
        !self.is_fresh && vault.was_forgotten(key, self.digest)
    }
}

/// Where the messages stand in a loaded thread.
pub fn align(cx: &Context, key: Id, arrivals: &[Arrival], manner: Manner) -> Alignment {
    let incoming: Vec<Incoming> = arrivals
        .iter()
        .map(|new| Incoming {
            digest: new.digest,
            role: new.message.role,
            text: &new.message.text,
            at: new.at,
        })
        .collect();
    let (device, read) = (cx.vault.log.device(), cx.seen.get(&key).copied().unwrap_or_default());
    let seen = |node: &Node| node.stamp.device() == device || node.stamp <= read;
    let seed = cx.vault.catalog().standing.tombstones.id_seed(key);
    cx.vault.thread(key).align(seed, &incoming, manner, &|id| cx.vault.catalog().standing.is_shown(id), &seen)
}

/// Writes what an alignment calls for, and learns from the user's new messages.
pub fn store(
    cx: &mut Context,
    thread: &ThreadRef,
    writer: Writer,
    arrivals: &[Arrival],
    alignment: &Alignment,
    format: Option<Format>,
) {
    if writer.persistence == Persistence::Preview {
        return;
    }
    for (messages, shown) in [(&alignment.retired, false), (&alignment.revived, true)] {
        if !messages.is_empty() {
            cx.vault.write(writer, Op::Shown { messages: messages.clone(), shown });
        }
    }
    let (mut written, is_stored) = (vec![], writer.persistence == Persistence::Stored);
    for (arrival, placed) in arrivals.iter().zip(&alignment.placements).filter(|(_, placed)| placed.is_new) {
        // The last message of a request or response was said just now, even if it was said before.
        let is_live = format.is_some() && arrivals.last().is_some_and(|last| std::ptr::eq(last, arrival));
        let is_forgotten = cx.vault.catalog().standing.tombstones.has(placed.id);
        let (body, blobs) = match erased_twin(&cx.vault, thread.key, arrival).filter(|_| !is_live) {
            _ if !is_live && arrival.is_from_forgotten(&cx.vault, thread.key) => (None, vec![]),
            Some(twin) if !is_forgotten => (twin.body.clone(), twin.blobs.clone()),
            None if is_stored && !is_forgotten => {
                let (body, blobs) = cx.vault.store_blobs(writer, &arrival.message);
                (Some(body), blobs)
            }
            _ => (Some(arrival.message.clone()), vec![]),
        };
        let stored = StoredMessage {
            id: placed.id,
            parent: placed.parent,
            digest: arrival.digest,
            at: arrival.at,
            restart: placed.restart,
            inserted: placed.inserted,
            format,
            blobs,
            body: body.clone(),
        };
        cx.vault.write(writer, Op::Message(stored));
        let teaches = is_stored && !alignment.aside && !is_forgotten;
        if let Some(body) = body.filter(|body| teaches && body.role == Role::User) {
            learn::facts(cx, thread, writer, &body.said(placed.id, arrival.at));
        }
        written.push(placed.id);
    }
    cx.vault.settle(thread.key);
    if !written.is_empty() {
        cx.vault.audit(writer, Action::Write, "messages", written);
    }
}

/// The same message elsewhere in the thread, if it was forgotten in whole or in part. A message's id depends
/// on its place, so its tombstone does not follow it when the app moves or repeats it.
fn erased_twin<'a>(vault: &'a Vault, key: Id, arrival: &Arrival) -> Option<&'a StoredMessage> {
    let (thread, tombstones) = (vault.thread(key), &vault.catalog().standing.tombstones);
    let distinctive = cues::is_distinctive(&arrival.message.text) || !arrival.message.attachments.is_empty();
    let mut twins = thread.alike(arrival.digest, 0).map(|at| &thread.nodes()[at].stored);
    twins.find(|twin| distinctive && (twin.body.is_none() || !tombstones.erasures(twin.id).is_empty()))
}
