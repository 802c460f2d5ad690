//! `messages` and `entries`: a thread read back.

use serde::Serialize;

use super::history::{Context, ThreadName};
use super::trace::TurnView;
use super::{Engine, Host, Pen};
use crate::base::{Id, Millis, Role, Said, json};
use crate::storage::log::{Action, Progress, Stored};
use crate::storage::thread::Node;

#[derive(Serialize)]
struct EntryView<'a> {
    id: Id,
    role: Role,
    text: &'a str,
    at: Millis,
    attachments: &'a [String],
    turn: Option<TurnView<'a>>,
}

impl Engine {
    fn note_read(&mut self, host: &Host, thread: &Context, call: &str) {
        self.seen.insert(thread.key, self.log.clock());
        let pen = Pen { ink: thread.ink, ..self.pen(host) };
        self.audit(pen, Action::Read, call, vec![thread.key]);
    }

    pub(super) fn messages(&mut self, host: &Host, name: &ThreadName) -> Progress<String> {
        let thread = self.context(name)?;
        self.load(&[thread.key])?;
        let stored: Vec<Stored> = self.shown(thread.key).map(|node| node.stored.clone()).collect();
        let messages = self.with_blobs(&stored)?;
        self.note_read(host, &thread, "messages");
        Ok(json::write(&messages.iter().flat_map(|message| &message.items).collect::<Vec<_>>()))
    }

    /// The messages with their ids and what each turn was given.
    pub(super) fn entries(&mut self, host: &Host, name: &ThreadName) -> Progress<String> {
        let thread = self.context(name)?;
        self.load(&[thread.key])?;
        self.note_read(host, &thread, "entries");
        let views =
            self.shown(thread.key).filter_map(Node::said).map(|Said { id, role, text, at, attachments }| {
                EntryView {
                    id,
                    role,
                    text,
                    at,
                    attachments,
                    turn: TurnView::of(self.thread(thread.key), id, &self.log.catalog),
                }
            });
        Ok(json::write(&views.collect::<Vec<_>>()))
    }
}
