//! Which digest a message goes by in a thread. Its own leaves out the arguments of tool calls, since SDKs
//! rewrite them, so two calls that differ in nothing else need a second one.

use super::{Node, Thread};
use crate::base::Id;
use crate::formats::request::Message;

impl Thread {
    fn with_digest(&self, digest: Id) -> impl Iterator<Item = &Node> {
        self.by_digest.get(&digest).into_iter().flatten().rev().map(|&at| &self.nodes[at])
    }

    /// Only the `newest` answer can be a regenerated one. Further back in a history, other arguments mean
    /// that the app has trimmed or completed them.
    pub fn digest_of(&self, message: &Message, newest: bool) -> Id {
        let digest = message.digest();
        let Some(exact) = message.digest_with_arguments() else { return digest };
        let differs = |node: &Node| {
            node.stored
                .body
                .as_ref()
                .is_some_and(|body| body.digest_with_arguments() != Some(exact) && !body.has_lost_arguments())
        };
        let is_regenerated =
            || newest && self.by_digest.contains_key(&digest) && self.with_digest(digest).all(differs);
        if self.by_digest.contains_key(&exact) || is_regenerated() { exact } else { digest }
    }

    /// Version 1 imported messages without their attachments. Such a message is still the same one, so that
    /// importing again neither doubles it nor brings it back once forgotten.
    pub fn digest_of_imported(&self, message: &Message) -> Id {
        let digest = self.digest_of(message, false);
        if message.attachments.is_empty() || self.by_digest.contains_key(&digest) {
            return digest;
        }
        let bare = Message::plain(message.role, &message.text).digest();
        if self.with_digest(bare).any(|node| node.stored.format.is_none()) { bare } else { digest }
    }
}
