//! What differs between request formats. Each implements `Api` in a file of its own, and is listed in `Format`.
//!
//! Messages are stored without a format, so reading one asks which format has that shape of item or block.

mod anthropic;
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
}

impl Format {
    pub(super) const ALL: [Format; 3] = [Format::Anthropic, Format::OpenaiResponses, Format::OpenaiChat];

    pub(super) fn api(self) -> &'static dyn Api {
        match self {
            Format::Anthropic => &anthropic::Anthropic,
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

    /// Anthropic has by far the most block types, so it is given those that no other format lists.
    pub(super) fn of_block(block: &Value) -> Format {
        let lists = |format: &Format| format.syntax().block_types.contains(&string(block, "type"));
        Format::ALL.into_iter().find(lists).unwrap_or(Format::Anthropic)
    }
}

/// Where a format keeps things, and what it allows.
pub struct Syntax {
    pub(super) list_key: &'static str,
    pub(super) system_key: &'static str,
    /// JSON pointers to the schema in a request and to the answer in a response.
    pub(super) schema_at: &'static str,
    pub(super) answer_at: &'static str,
    /// The types of block that no other format has.
    pub(super) block_types: &'static [&'static str],
    /// The list may be one string, and one answer may take several of its items.
    pub(super) loose_items: bool,
    /// Text added to a string of content leaves it a string, since many compatible servers take nothing else.
    pub(super) keeps_strings: bool,
    /// A system message may stand only between a user's turn and its answer.
    pub system_follows_user: bool,
}

pub(super) trait Api {
    fn syntax(&self) -> &'static Syntax;
    /// Fills in what `Syntax` cannot say about a request's other fields.
    fn read_fields(&self, fields: &Value, envelope: &mut Envelope);

    /// Whether an item has a shape that only this format has. If so, the next four methods are given it.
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
    fn read_block<'a>(&self, block: &'a Value, visit: Visit<'_, 'a>);

    fn text_block(&self, text: &str) -> Value {
        json!({ "type": "text", "text": text })
    }
    /// `None` if the format cannot carry that kind of attachment.
    fn media_block(&self, media: &Media, url: &str) -> Option<Value>;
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
