//! `history: "stored"`: the app sends the newest messages, and the vault supplies the rest.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Engine;
use crate::base::{Id, Role};
use crate::formats::request::{Format, Message};
use crate::storage::log::{Progress, Stored};
use crate::window::{self, Step};

impl Engine {
    /// Puts the stored messages before the app's. Those of another format go as text, without their tools.
    pub(super) fn with_stored_history(
        &mut self,
        key: Id,
        newest: Vec<Step>,
        format: Format,
        hydrated: &mut FxHashMap<Id, (Rc<Message>, Rc<Message>)>,
    ) -> Progress<Vec<Step>> {
        let earlier = self.shown(key).map(|node| &node.stored).take_while(|stored| stored.id != newest[0].id);
        let earlier: Vec<(&Stored, &Rc<Message>)> =
            earlier.filter_map(|stored| Some((stored, stored.body.as_ref()?))).collect();
        let fits = |stored: &Stored, body: &Message| {
            stored.format.map_or_else(|| body.suits(format), |known| known == format)
        };
        let is_stale = |(stored, body): &&(&Stored, &Rc<Message>)| {
            !stored.blobs.is_empty()
                && fits(stored, body)
                && hydrated.get(&stored.id).is_none_or(|(source, _)| !Rc::ptr_eq(source, body))
        };
        let stale: Vec<Stored> =
            earlier.iter().filter(is_stale).map(|(stored, _)| Stored::clone(stored)).collect();
        if !stale.is_empty() {
            let whole = self.with_blobs(&stale)?;
            hydrated.extend(
                stale
                    .into_iter()
                    .zip(whole)
                    .filter_map(|(stored, whole)| Some((stored.id, (stored.body?, whole)))),
            );
            return self.with_stored_history(key, newest, format, hydrated);
        }
        let steps = earlier.into_iter().filter_map(|(stored, body)| {
            let has_words = !body.text.trim().is_empty();
            let message = match hydrated.get(&stored.id) {
                _ if !fits(stored, body) => (has_words && matches!(body.role, Role::User | Role::Assistant))
                    .then(|| Rc::new(Message::plain(body.role, &body.text)))?,
                Some((_, whole)) => whole.clone(),
                None if !has_words && body.is_blank() => return None,
                None => body.clone(),
            };
            Some(self.step(stored.at, key, stored.id, message))
        });
        Ok(window::repair(steps.chain(newest).collect()))
    }
}
