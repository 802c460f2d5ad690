//! A conversation in Claude's export: a list of `chat_messages`, which in newer exports mixes branches.

use std::collections::HashMap;

use serde::Deserialize;

use super::conversation::{Attachment, Node, Timestamp, Tree};
use crate::base::Role;

/// The parent that every first message names.
const ROOT: &str = "00000000-0000-4000-8000-000000000000";

#[derive(Deserialize)]
struct Export {
    uuid: Option<String>,
    name: Option<String>,
    #[serde(default)]
    created_at: Timestamp,
    #[serde(default)]
    updated_at: Timestamp,
    current_leaf_message_uuid: Option<String>,
    chat_messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    uuid: Option<String>,
    parent_message_uuid: Option<String>,
    sender: Sender,
    #[serde(default)]
    created_at: Timestamp,
    text: Option<String>,
    content: Option<Vec<Block>>,
    attachments: Option<Vec<Attached>>,
}

/// Claude turns a long paste into an attachment with no name.
#[derive(Deserialize)]
struct Attached {
    file_name: Option<String>,
    extracted_content: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sender {
    #[serde(alias = "user")]
    Human,
    Assistant,
    System,
}

#[derive(Deserialize)]
struct Block {
    r#type: Option<String>,
    text: Option<String>,
}

pub(super) fn parse(json: &str) -> serde_json::Result<Tree> {
    let export: Export = serde_json::from_str(json)?;
    let messages = &export.chat_messages;
    let places: HashMap<&str, usize> = messages
        .iter()
        .zip(0..)
        .filter_map(|(message, index)| Some((message.uuid.as_deref()?, index)))
        .collect();
    let place = |id: &Option<String>| places.get(id.as_deref()?).copied();
    let is_tree = messages.iter().any(|message| place(&message.parent_message_uuid).is_some());

    let node = |(index, message): (usize, &Message)| {
        let is_first = is_tree && message.parent_message_uuid.as_deref() == Some(ROOT);
        // Without a known parent, a message follows the one listed before it.
        let parent = place(&message.parent_message_uuid).or(index.checked_sub(1).filter(|_| !is_first));
        Node { parent, at: message.created_at.0, said: message.said(), attachments: message.attachments() }
    };
    Ok(Tree {
        provider: "claude",
        id: export.uuid,
        title: export.name.unwrap_or_default(),
        created: export.created_at.0,
        updated: export.updated_at.0,
        do_not_remember: false,
        nodes: messages.iter().enumerate().map(node).collect(),
        current: place(&export.current_leaf_message_uuid),
    })
}

impl Message {
    fn attachments(&self) -> Vec<Attachment> {
        let read = |file: &Attached| {
            let text = file.extracted_content.clone().filter(|text| !text.trim().is_empty())?;
            let name = file.file_name.as_deref().filter(|name| !name.is_empty()).unwrap_or("pasted text");
            Some(Attachment { name: name.to_owned(), text })
        };
        self.attachments.iter().flatten().filter_map(read).collect()
    }

    fn said(&self) -> Option<(Role, String)> {
        let role = match self.sender {
            Sender::Human => Role::User,
            Sender::Assistant => Role::Assistant,
            Sender::System => return None,
        };
        // Where there are blocks, `text` repeats them with thinking and placeholders for tools mixed in.
        let words = match self.content.as_deref() {
            None | Some([]) => self.text.clone().unwrap_or_default(),
            Some(blocks) => blocks.iter().filter_map(Block::words).collect::<Vec<_>>().join("\n\n"),
        };
        Some((role, words))
    }
}

impl Block {
    fn words(&self) -> Option<&str> {
        let is_said = matches!(self.r#type.as_deref(), None | Some("text" | "voice_note"));
        self.text.as_deref().filter(|text| is_said && !text.is_empty())
    }
}
