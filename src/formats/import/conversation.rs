//! What an import yields, and what the two providers' formats have in common.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{Id, Millis, Role};

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Item {
    Conversation(Conversation),
    Skip(Skip),
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Conversation {
    /// The provider's name and its id for the conversation, so that a later export finds the same thread.
    pub thread: String,
    pub title: String,
    /// The user told the provider not to remember this chat, so it must teach nothing.
    #[serde(rename = "doNotRemember")]
    pub do_not_remember: bool,
    pub messages: Vec<Message>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    /// Absent only if nothing in the conversation is dated.
    pub at: Option<Millis>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

/// A long paste, or the text of an attached file.
#[derive(Debug, PartialEq, Serialize)]
pub struct Attachment {
    pub name: String,
    pub text: String,
}

/// A conversation, or the rest of a file, that could not be read.
#[derive(Debug, PartialEq, Serialize)]
pub struct Skip {
    /// The conversation's title, or else the name of the file in the archive.
    pub title: String,
    pub reason: String,
}

/// A message in a conversation's tree, or a gap where the provider keeps something else.
pub(super) struct Node {
    pub parent: Option<usize>,
    pub at: Option<Millis>,
    pub said: Option<(Role, String)>,
    pub attachments: Vec<Attachment>,
}

pub(super) struct Tree {
    pub provider: &'static str,
    pub id: Option<String>,
    pub title: String,
    pub created: Option<Millis>,
    pub updated: Option<Millis>,
    pub do_not_remember: bool,
    pub nodes: Vec<Node>,
    /// The end of the branch on screen, where the export names it.
    pub current: Option<usize>,
}

impl Tree {
    /// The branch that the user last saw, without what was edited away or regenerated.
    pub fn live_branch(mut self) -> Result<Conversation, String> {
        let mut branch = Vec::new();
        let mut next = self.current.or_else(|| self.newest_leaf());
        for _ in 0..self.nodes.len() {
            let Some(node) = next.and_then(|index| self.nodes.get_mut(index)) else { break };
            branch.push((node.at, node.said.take(), std::mem::take(&mut node.attachments)));
            next = node.parent;
        }
        if next.is_some() || (branch.is_empty() && !self.nodes.is_empty()) {
            return Err("its messages form a loop".into());
        }
        branch.reverse();

        let mut latest = self.created.or_else(|| branch.iter().find_map(|(at, ..)| *at));
        let mut messages = Vec::new();
        for (at, said, attachments) in branch {
            latest = at.or(latest);
            if let Some((role, content)) =
                said.filter(|(_, text)| !text.trim().is_empty() || !attachments.is_empty())
            {
                messages.push(Message { role, content, at: latest, attachments });
            }
        }
        let id = self.id.filter(|id| !id.is_empty()).unwrap_or_else(|| opening_id(&messages));
        // This comes after the id is made, because a later export has a later `updated`.
        messages.iter_mut().for_each(|message| message.at = message.at.or(self.updated));
        let (thread, do_not_remember) = (format!("{}:{id}", self.provider), self.do_not_remember);
        Ok(Conversation { thread, title: self.title, do_not_remember, messages })
    }

    fn newest_leaf(&self) -> Option<usize> {
        let mut is_leaf = vec![true; self.nodes.len()];
        for parent in self.nodes.iter().filter_map(|node| node.parent) {
            is_leaf[parent] = false;
        }
        (0..self.nodes.len()).filter(|&index| is_leaf[index]).max_by_key(|&index| self.nodes[index].at)
    }
}

/// An id that stays the same as the conversation grows.
fn opening_id(messages: &[Message]) -> String {
    let (at, text) = messages
        .iter()
        .find(|message| !message.content.trim().is_empty())
        .map_or((0, ""), |first| (first.at.unwrap_or(0), &first.content));
    Id::of(&[&at.to_le_bytes(), text.as_bytes()]).to_string()
}

/// A time as exports write it: Unix seconds, or RFC 3339. Zero and "" stand for no time.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Timestamp(pub Option<Millis>);

/// The year 3000, in seconds. A later number is a mistake, such as milliseconds.
const LAST_SECOND: f64 = 32_503_680_000.0;

impl TryFrom<Value> for Timestamp {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Timestamp, Self::Error> {
        let seconds = value.as_f64().filter(|seconds| (0.0..LAST_SECOND).contains(seconds));
        let time = value.as_str().and_then(|text| text.parse::<chrono::DateTime<chrono::FixedOffset>>().ok());
        match (seconds, time) {
            (Some(seconds), _) => {
                Ok(Timestamp((seconds > 0.0).then(|| (seconds * 1000.0).round() as Millis)))
            }
            (_, Some(time)) => Ok(Timestamp(Some(time.timestamp_millis()))),
            _ if value.is_null() || value == "" => Ok(Timestamp(None)),
            _ => Err("invalid value: expected a time in Unix seconds or RFC 3339"),
        }
    }
}
