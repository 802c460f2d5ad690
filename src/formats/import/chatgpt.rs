//! A conversation in ChatGPT's export: a `mapping` of nodes, each naming its parent.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::conversation::{Node, Timestamp, Tree};
use crate::base::Role;

/// The page draws a citation or a widget from `START kind SEPARATOR argument... END`.
const START: char = '\u{e200}';
const END: char = '\u{e201}';
const SEPARATOR: char = '\u{e202}';
/// These bracket the text that a citation supports.
const CITED: [char; 2] = ['\u{e203}', '\u{e204}'];

#[derive(Deserialize)]
struct Export<'a> {
    conversation_id: Option<String>,
    id: Option<String>,
    title: Option<String>,
    #[serde(default)]
    create_time: Timestamp,
    #[serde(default)]
    update_time: Timestamp,
    is_do_not_remember: Option<bool>,
    current_node: Option<String>,
    #[serde(borrow)]
    mapping: BTreeMap<String, MappingNode<'a>>,
}

#[derive(Deserialize)]
struct MappingNode<'a> {
    parent: Option<String>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    author: Author,
    #[serde(default)]
    create_time: Timestamp,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    recipient: Option<String>,
    channel: Option<String>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Author {
    role: String,
}

/// Kinds of content vary, so their fields are read only once the kind is known.
#[derive(Deserialize)]
struct Content<'a> {
    content_type: Option<String>,
    #[serde(borrow)]
    parts: Option<&'a RawValue>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

/// An image or a voice message. Only a transcript has `text`.
#[derive(Deserialize)]
struct Media {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    is_visually_hidden_from_conversation: Option<bool>,
}

pub(super) fn parse(json: &str) -> serde_json::Result<Tree> {
    let export: Export = serde_json::from_str(json)?;
    let places: HashMap<&str, usize> = export.mapping.keys().map(String::as_str).zip(0..).collect();
    let place = |id: &Option<String>| places.get(id.as_deref()?).copied();
    let mut nodes = Vec::with_capacity(places.len());
    for MappingNode { parent, message } in export.mapping.values() {
        let (at, said) = match message {
            Some(message) => (message.create_time.0, message.said()?),
            None => (None, None),
        };
        nodes.push(Node { parent: place(parent), at, said, attachments: vec![] });
    }
    Ok(Tree {
        provider: "chatgpt",
        id: export.conversation_id.or(export.id),
        title: export.title.unwrap_or_default(),
        created: export.create_time.0,
        updated: export.update_time.0,
        do_not_remember: export.is_do_not_remember == Some(true),
        nodes,
        current: place(&export.current_node),
    })
}

impl Message<'_> {
    /// What the page showed as said: not tool traffic, reasoning or hidden context.
    fn said(&self) -> serde_json::Result<Option<(Role, String)>> {
        let hidden = self.metadata.as_ref().and_then(|meta| meta.is_visually_hidden_from_conversation);
        let shown = hidden != Some(true)
            && matches!(self.recipient.as_deref(), None | Some("all"))
            && self.channel.as_deref() != Some("analysis");
        let Some(content) = self.content.as_ref().filter(|_| shown) else { return Ok(None) };
        Ok(match self.author.role.as_str() {
            "user" => Some((Role::User, content.words()?)),
            "assistant" => {
                Some((Role::Assistant, without_old_citations(&without_widgets(&content.words()?))))
            }
            _ => None,
        })
    }
}

impl Content<'_> {
    fn words(&self) -> serde_json::Result<String> {
        if !matches!(self.content_type.as_deref(), None | Some("text" | "multimodal_text" | "code")) {
            return Ok(String::new());
        }
        let parts: Vec<&RawValue> = match self.parts {
            Some(parts) => serde_json::from_str(parts.get())?,
            None => self.text.into_iter().collect(),
        };
        let mut words = Vec::new();
        for part in parts.into_iter().map(RawValue::get) {
            let text = match part.starts_with('{') {
                true => serde_json::from_str::<Media>(part)?.text,
                false => serde_json::from_str(part)?,
            };
            words.extend(text.filter(|text| !text.is_empty()));
        }
        Ok(words.join("\n\n"))
    }
}

/// Replaces each widget with the words, if any, that it showed as part of its sentence.
fn without_widgets(text: &str) -> String {
    let mut pieces = text.split(START);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (widget, rest) = piece.split_once(END).unwrap_or(("", piece));
        plain += &label(widget).unwrap_or_default();
        plain += rest;
    }
    if plain.contains(CITED[0]) { plain.replace(CITED, "") } else { plain }
}

/// The visible words of a link (`url`, label, address) or of an entity (`entity`, `["city","Leeds"]`).
fn label(widget: &str) -> Option<String> {
    let mut fields = widget.split(SEPARATOR);
    let (kind, label) = (fields.next()?, fields.next()?);
    match kind {
        "url" | "link" | "link_title" | "video" => {
            Some(match fields.next().filter(|to| to.contains("://")) {
                Some(address) => format!("[{label}]({address})"),
                None => label.to_owned(),
            })
        }
        _ if kind.ends_with("entity") => {
            Some(serde_json::from_str::<serde_json::Value>(label).ok()?[1].as_str()?.to_owned())
        }
        _ => None,
    }
}

/// Drops citations like `【3:0†source】`. Without the dagger these brackets are Chinese punctuation.
fn without_old_citations(text: &str) -> String {
    let mut pieces = text.split('【');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('】') {
            Some((inside, rest)) if inside.contains('†') => plain += rest,
            _ => plain.extend(["【", piece]),
        }
    }
    plain
}
