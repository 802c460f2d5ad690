//! `add`: history in bulk.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::history::{Arrival, ThreadName, counterpart, thread_key};
use super::{Engine, Host};
use crate::base::{Code, Id, Millis};
use crate::formats::request::{self, MAX_MESSAGES, Message};
use crate::storage::log::Progress;
use crate::storage::thread::Manner;

#[derive(Deserialize)]
pub struct Add {
    thread: ThreadName,
    messages: Vec<Added>,
    /// The messages are the thread's whole history, to be lined up with what is stored.
    #[serde(default)]
    whole: bool,
    title: Option<String>,
}

#[derive(Deserialize)]
struct Added {
    /// The message without its `at`.
    item: Value,
    at: Option<Millis>,
}

#[derive(Serialize)]
pub struct AddResult {
    ids: Vec<Id>,
    /// How many of them were not stored before.
    new: usize,
}

impl Engine {
    pub(super) fn add(&mut self, host: &Host, add: Add) -> Progress<AddResult> {
        if add.messages.len() > MAX_MESSAGES {
            return Err(Code::TooLarge.because("there are more than 100,000 messages in one call").into());
        }
        let thread = self.context(&add.thread)?;
        self.load(&[thread.key])?;
        let mut arrivals = vec![];
        for Added { mut item, at } in add.messages {
            request::remove_own_blocks(&mut item, &self.markers);
            let message = Rc::new(Message::new(vec![item]));
            arrivals.push(Arrival { digest: message.digest(), message, at: at.unwrap_or(host.now) });
        }
        let alignment =
            self.align(thread.key, &arrivals, if add.whole { Manner::Whole } else { Manner::Append });
        let ids: Vec<Id> = alignment.placements.iter().map(|placed| placed.id).collect();
        let tombstones = &self.log.catalog.standing.tombstones;
        let new =
            alignment.placements.iter().filter(|placed| placed.is_new && !tombstones.has(placed.id)).count();
        if let Some(&last) = ids.last() {
            let pen = thread.pen(host, counterpart(last));
            let title = add.title.filter(|_| new > 0).map(|title| self.redactor.mask(&title).into_owned());
            self.set_up(&thread, pen, &|setup| setup.title = title.clone().or(setup.title.take()));
            self.store(&thread, pen, &arrivals, &alignment, None);
        }
        Ok(AddResult { ids, new })
    }

    /// Several `add` calls in one commit, as an import makes them. Returns how many messages each added.
    pub(super) fn add_many(&mut self, host: &Host, adds: Vec<Add>) -> Progress<Vec<usize>> {
        // Read first, so that no halt comes after a write.
        self.index.await_table(host, &self.log)?;
        self.load(&adds.iter().map(|add| thread_key(&add.thread.id)).collect::<Vec<_>>())?;
        adds.into_iter().map(|add| Ok(self.add(host, add)?.new)).collect()
    }
}
