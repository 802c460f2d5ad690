//! What differs between request formats. Each implements `Api` in a file of its own, and is listed in `Format`.
//!
//! Messages are stored without a format, so reading one asks which format has that shape of item or block.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::content::{self, Visit, string};
use super::{Envelope, Mark, Media};
use crate::base::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
    Gemini,
}

impl Format {
    pub(super) const ALL: [Format; 4] =
        [Format::Gemini, Format::Anthropic, Format::OpenaiResponses, Format::OpenaiChat];

    pub(super) fn api(self) -> &'static dyn Api {
        match self {
            Format::Anthropic => &anthropic::Anthropic,
            Format::Gemini => &gemini::Gemini,
            Format::OpenaiChat => &openai_chat::OpenaiChat,
            Format::OpenaiResponses => &openai_responses::OpenaiResponses,
        }
    }

    pub fn syntax(self) -> &'static Syntax {
        self.api().syntax()
    }

    /// Chat Completions has the plainest messages, so it reads those that no other format claims.
    pub(super) fn of_item(item: &Value) -> Format {
        Format::ALL.into_iter().find(|format| format.api().owns_item(item)).unwrap_or(Format::OpenaiChat)
    }

    /// Anthropic has by far the most block types, so it is given those that no other format claims.
    pub(super) fn of_block(block: &Value) -> Format {
        Format::ALL.into_iter().find(|format| format.api().owns_block(block)).unwrap_or(Format::Anthropic)
    }
}

/// Where a format keeps things, and what it allows.
pub struct Syntax {
    pub(super) list_key: &'static str,
    pub(super) system_key: &'static str,
    /// JSON pointers to the schema in a request and to the answer in a response.
    pub(super) schema_at: &'static str,
    pub(super) answer_at: &'static str,
    /// The list may be one string, or one item, in place of an array.
    pub(super) lone_text: bool,
    pub(super) lone_item: bool,
    /// One answer may take several items of the list.
    pub(super) split_answers: bool,
    /// What stands between the texts of an answer's blocks when they are read as one.
    pub(super) answer_separator: &'static str,
    /// Other providers can fetch the addresses of its attachments.
    pub(super) public_urls: bool,
    /// Text added to a string of content leaves it a string, since many compatible servers take nothing else.
    pub(super) keeps_strings: bool,
    /// A system message may stand only between a user's turn and its answer.
    pub system_follows_user: bool,
}

impl Syntax {
    const COMMON: Syntax = Syntax {
        list_key: "messages",
        system_key: "system",
        schema_at: "/response_format",
        answer_at: "/content",
        lone_text: false,
        lone_item: false,
        split_answers: false,
        answer_separator: super::message::JOIN,
        public_urls: true,
        keeps_strings: false,
        system_follows_user: false,
    };
}

pub(super) trait Api {
    fn syntax(&self) -> &'static Syntax;
    /// Fills in what `Syntax` cannot say about a request's other fields. Only `fetch` knows the `url`.
    fn read_fields(&self, fields: &Value, url: Option<&str>, envelope: &mut Envelope);

    /// Whether an item has a shape that only this format has. If so, the next five methods are given it.
    fn owns_item(&self, item: &Value) -> bool;
    fn role(&self, item: &Value) -> Role;
    fn read_item<'a>(&self, item: &'a Value, visit: Visit<'_, 'a>) {
        content::walk_content(&item[self.content_key(item)], visit);
    }
    fn content_key(&self, _item: &Value) -> &'static str {
        "content"
    }
    /// The content of each tool result in the item.
    fn results<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let key = self.content_key(item);
        item.get_mut(key).into_iter().collect()
    }
    /// Visits the texts that `read_item` reports, in the same order.
    fn each_text(&self, item: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        let key = self.content_key(item);
        content::each_text_in(item.get_mut(key), visit);
    }

    /// Whether a block has a type that only this format has. If so, the next two methods are given it.
    fn owns_block(&self, _block: &Value) -> bool {
        false
    }
    fn read_block<'a>(&self, block: &'a Value, visit: Visit<'_, 'a>);
    /// The media type of an attachment whose base64 is not in a `data:` URL.
    fn media_type<'a>(&self, block: &'a Value) -> Option<&'a str> {
        block["source"]["media_type"].as_str()
    }

    fn text_block(&self, text: &str) -> Value {
        json!({ "type": "text", "text": text })
    }
    /// `None` if the format cannot carry that kind of attachment.
    fn media_block(&self, media: &Media, url: &str) -> Option<Value>;
    /// A `{ role, content }` message of text alone in this format's shape, if that differs.
    fn convert_plain(&self, _item: &Value) -> Option<Value> {
        None
    }
    /// The arguments of each tool call in an answer's item, where they may be changed.
    fn arguments<'a>(&self, _item: &'a mut Value) -> Vec<&'a mut Value> {
        vec![]
    }
    /// Takes signed thinking out of an item, and says whether anything is left.
    fn drop_thinking(&self, item: &mut Value) -> bool {
        content::retain_blocks(item, &|block| {
            !matches!(string(block, "type"), "thinking" | "redacted_thinking")
        })
    }
    /// The items that state `settings` again, together with the rest of a system message.
    fn restate(&self, mut settings: Vec<Value>, system: Option<&Value>) -> Vec<Value> {
        settings.extend(system.cloned());
        settings
    }
    /// The key and value of a cache mark on a block.
    fn cache_mark(&self, _mark: Mark) -> (&'static str, Value) {
        ("prompt_cache_breakpoint", json!({ "mode": "explicit" }))
    }

    /// The items that an app adds to its history for what stands at `Syntax::answer_at`.
    fn answer_items(&self, answer: &Value) -> Option<Vec<Value>>;
    /// The size of the prompt as billed, cached or not.
    fn input_tokens(&self, response: &Value) -> Option<u64>;
    /// The response that a stream's events add up to, if the stream ran to its end.
    fn assemble(&self, events: &[Value]) -> Option<Value>;
}
