//! A message's images and files, read from one format so that they can be sent again in any other.

use serde::Serialize;
use serde_json::Value;

use super::content::{self, Content, string};
use super::{Format, Message};

/// Opens the line of a memory block that announces resent attachments. Their number follows, and their blocks
/// follow that block.
pub const RESENT: &str = "- Attached again below, ";

#[derive(Serialize)]
pub struct Media {
    pub name: String,
    /// "image", "file", or "text" for a document given as plain text.
    pub kind: &'static str,
    /// A `data:` URL, or the address that was sent. A provider's file id has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The block as it was sent.
    #[serde(skip)]
    block: Value,
}

/// The images and files of a user's message whose blobs are in place.
pub fn media(message: &Message) -> Vec<Media> {
    let mut found = vec![];
    let blocks = |item| content::list(item, Format::of_item(item).api().content_key(item));
    for block in message.items.iter().flat_map(blocks) {
        let media_type = Format::of_block(block).api().media_type(block).unwrap_or("application/pdf");
        let url = |source: &str, base64: bool| match (source.starts_with("data:"), base64) {
            (false, true) => Some(format!("data:{media_type};base64,{source}")),
            (inline, _) => (inline || source.contains("://")).then(|| source.to_owned()),
        };
        let mut first = None;
        content::walk_content(block, &mut |content| {
            let (name, kind, url, text) = match content {
                Content::Image { source, base64, .. } => {
                    (Some("image"), "image", url(source, base64.is_some()), None)
                }
                Content::File { source, base64, name } => (name, "file", url(source, base64.is_some()), None),
                Content::Document { text, name } => (name, "text", None, Some(text.to_owned())),
                _ => return,
            };
            first.get_or_insert_with(|| Media {
                name: name.unwrap_or("document").to_owned(),
                kind,
                url,
                text,
                block: block.clone(),
            });
        });
        found.extend(first);
    }
    found
}

/// Takes out of a prepared message's `blocks` the attachments that the memory block at `at` announces.
pub(super) fn remove_resent(blocks: &mut Vec<Value>, at: usize) {
    let announced = string(&blocks[at], "text")
        .lines()
        .find_map(|line| line.strip_prefix(RESENT)?.split(' ').next()?.parse().ok());
    let count = blocks[at + 1..]
        .iter()
        .take(announced.unwrap_or(0))
        .take_while(|block| !block["text"].is_string())
        .count();
    blocks.drain(at + 1..at + 1 + count);
}

impl Media {
    /// The block that sends it in `format`, if that format can carry it.
    pub fn block(&self, format: Format) -> Option<Value> {
        let origin = Format::of_block(&self.block);
        if origin == format {
            let mut block = self.block.clone();
            block.as_object_mut()?.retain(|key, _| !content::MARK_KEYS.contains(&key.as_str()));
            return Some(block);
        }
        let url = self.url.as_deref().filter(|_| self.inline().is_some() || origin.syntax().public_urls)?;
        format.api().media_block(self, url)
    }

    /// The media type and base64 of an attachment that was sent whole.
    pub(super) fn inline(&self) -> Option<(&str, &str)> {
        self.url.as_deref()?.strip_prefix("data:")?.split_once(";base64,")
    }

    pub(super) fn may_be_pdf(&self) -> bool {
        self.inline().is_none_or(|(kind, _)| kind == "application/pdf")
    }
}
