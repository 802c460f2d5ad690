//! Finding single messages in the log, and their attachments.

use std::rc::Rc;

use super::log::{Entry, Op, StoredMessage};
use super::vault::Vault;
use super::writer::Writer;
use crate::base::{Id, Result, Role};
use crate::formats::request::{self, Message};

/// A message that is not forgotten, with its thread.
#[derive(Clone)]
pub struct Located {
    pub stored: StoredMessage,
    pub body: Rc<Message>,
    pub thread: Id,
}

impl Vault {
    async fn message_in(&mut self, id: Id, record: u32) -> Result<Option<Located>> {
        let find = |entry: &Entry| match &entry.op {
            Op::Message(stored) if stored.id == id => {
                Some(Located { body: stored.body.clone()?, stored: stored.clone(), thread: entry.thread? })
            }
            _ => None,
        };
        Ok(self.log.record(record).await?.entries.iter().find_map(find))
    }

    /// Each message in the record given with it. One whose record is damaged is `None`.
    pub async fn messages_in(&mut self, places: &[(Id, u32)]) -> Result<Vec<Option<Located>>> {
        self.log.fetch(places.iter().map(|(_, record)| *record)).await?;
        let mut found = Vec::with_capacity(places.len());
        for &(id, record) in places {
            found.push(self.message_in(id, record).await?);
        }
        Ok(found)
    }

    pub fn record_of(&self, message: Id) -> Option<u32> {
        let mut all = self.log.partitions().rev().flat_map(|partition| &partition.messages);
        all.find(|(id, _)| *id == message).map(|(_, record)| *record)
    }

    pub async fn message(&mut self, id: Id) -> Result<Option<Located>> {
        match self.record_of(id) {
            Some(record) => self.message_in(id, record).await,
            None => Ok(None),
        }
    }

    /// The thread of a stored or private message, loaded.
    pub async fn thread_of(&mut self, message: Id) -> Result<Option<Id>> {
        let key = self.message(message).await?.map(|found| found.thread);
        let key = key.or_else(|| self.log.private_thread_of(message));
        self.load(key.as_slice()).await?;
        Ok(key)
    }

    /// Stores a message's large attachments, each once, and gives the message without them and their ids.
    pub fn store_blobs(&mut self, writer: Writer, message: &Rc<Message>) -> (Rc<Message>, Vec<Id>) {
        let (body, blobs) = request::detach_blobs(message);
        for (id, data) in &blobs {
            if !self.catalog().blobs.contains_key(id) {
                self.write(Writer { thread: None, ..writer }, Op::Blob { id: *id, data: data.clone() });
            }
        }
        (body, blobs.into_iter().map(|(id, _)| id).collect())
    }

    /// Stored messages with their attachments. One whose attachment is lost keeps its words alone.
    pub async fn with_blobs(&mut self, messages: &[StoredMessage]) -> Result<Vec<Rc<Message>>> {
        let blobs = messages.iter().flat_map(|stored| &stored.blobs);
        let records: Vec<u32> = blobs.filter_map(|blob| self.catalog().blobs.get(blob).copied()).collect();
        self.log.fetch(records).await?;
        let mut whole = vec![];
        for (stored, body) in messages.iter().filter_map(|stored| Some((stored, stored.body.as_ref()?))) {
            let mut found = vec![];
            for blob in &stored.blobs {
                let Some(&number) = self.catalog().blobs.get(blob) else { continue };
                found.extend(self.log.record(number).await?.entries.iter().find_map(
                    |entry| match &entry.op {
                        Op::Blob { id, data } if id == blob => Some((*id, data.clone())),
                        _ => None,
                    },
                ));
            }
            whole.push(match stored.blobs.len() {
                0 => body.clone(),
                wanted if wanted == found.len() => Rc::new(request::restore_blobs(body, &found)),
                _ => {
                    let role = if body.role == Role::Assistant { Role::Assistant } else { Role::User };
                    let text = format!("{}\n(An attachment is missing.)", body.text);
                    Rc::new(Message::plain(role, text.trim_start()))
                }
            });
        }
        Ok(whole)
    }
}
