//! A message's images and files apart from any format, and as blocks of any format.

use serde::Serialize;
use serde_json::{Value, json};

use super::parts::{self, Part, string};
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
    for block in message.items.iter().flat_map(|item| parts::list(item, "content")) {
        let url = |source: &str, base64: bool| match (source.starts_with("data:"), base64) {
            (false, true) => Some(format!(
                "data:{};base64,{source}",
                block["source"]["media_type"].as_str().unwrap_or("application/pdf")
            )),
            (inline, _) => (inline || source.contains("://")).then(|| source.to_owned()),
        };
        let mut first = None;
        parts::walk_content(block, &mut |part| {
            let (name, kind, url, text) = match part {
                Part::Image { source, base64, .. } => {
                    (Some("image"), "image", url(source, base64.is_some()), None)
                }
                Part::File { source, base64, name } => (name, "file", url(source, base64.is_some()), None),
                Part::Document { text, name } => (name, "text", None, Some(text.to_owned())),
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
        .take_while(|block| !parts::is_text(block))
        .count();
    blocks.drain(at + 1..at + 1 + count);
}

impl Media {
    /// The block that sends it in `format`, if that format can carry it.
    pub fn block(&self, format: Format) -> Option<Value> {
        if Format::of_block(string(&self.block, "type")) == format {
            let mut block = self.block.clone();
            block.as_object_mut()?.retain(|key, _| !parts::MARK_KEYS.contains(&key.as_str()));
            return Some(block);
        }
        let (url, name) = (self.url.as_deref()?, &self.name);
        let inline = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        let source = || {
            inline.map_or(
                json!({ "type": "url", "url": url }),
                |(kind, data)| json!({ "type": "base64", "media_type": kind, "data": data }),
            )
        };
        let is_pdf = inline.is_none_or(|(kind, _)| kind == "application/pdf");
        Some(match (format, self.kind == "image", inline.is_some()) {
            (Format::Anthropic, true, _) => json!({ "type": "image", "source": source() }),
            (Format::OpenaiChat, true, _) => json!({ "type": "image_url", "image_url": { "url": url } }),
            (Format::OpenaiResponses, true, _) => {
                json!({ "type": "input_image", "image_url": url, "detail": "auto" })
            }
            (Format::Anthropic, ..) if is_pdf => {
                json!({ "type": "document", "source": source(), "title": name })
            }
            (Format::OpenaiChat, _, true) if is_pdf => {
                json!({ "type": "file", "file": { "filename": name, "file_data": url } })
            }
            (Format::OpenaiResponses, _, true) => {
                json!({ "type": "input_file", "filename": name, "file_data": url })
            }
            (Format::OpenaiResponses, ..) => json!({ "type": "input_file", "file_url": url }),
            _ => return None,
        })
    }
}
