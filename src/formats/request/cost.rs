//! What a request costs in tokens, before any correction from `usage`.

use serde_json::Value;

use super::content::{self, Content};
use super::{Envelope, Message};
use crate::base::{Id, json};
use crate::language::tokens::{self, Model, Tokenizer};

/// Counts a text with one of OpenAI's tokenizers.
pub type ExactCount<'a> = &'a dyn Fn(&str, Tokenizer) -> u32;

pub struct Counter<'a> {
    pub model: Model,
    exact: Option<ExactCount<'a>>,
    /// Identifies the model and method, so that a message's cached count is reused only for the same.
    pub key: Id,
}

impl<'a> Counter<'a> {
    pub fn new(model_name: &str, exact: Option<ExactCount<'a>>) -> Counter<'a> {
        let model = Model::named(model_name);
        let exact = exact.filter(|_| model.tokenizer.is_exact());
        Counter { key: Id::of(&[model_name.as_bytes(), &[u8::from(exact.is_some())]]), model, exact }
    }

    pub fn is_exact(&self) -> bool {
        self.exact.is_some()
    }

    pub fn text(&self, text: &str) -> u32 {
        match self.exact {
            _ if text.is_empty() => 0,
            Some(count) => count(text, self.model.tokenizer),
            None => tokens::estimate(text, self.model.tokenizer),
        }
    }

    fn value(&self, value: &Value) -> u32 {
        value.as_str().map_or_else(|| self.text(&json::text_of(value)), |text| self.text(text))
    }

    /// The system prompt, tools and frame.
    pub fn envelope(&self, envelope: &Envelope) -> u32 {
        let system = if envelope.system.is_empty() {
            0
        } else {
            self.model.per_message() + self.text(&envelope.system)
        };
        let tools = if envelope.tools.is_empty() {
            0
        } else {
            self.model.tools(&envelope.tools, &|text| self.text(text))
        };
        self.model.per_request()
            + system
            + tools
            + envelope.schema.as_ref().map_or(0, |schema| self.value(schema))
    }

    pub fn message(&self, message: &Message) -> u32 {
        if let Some((key, tokens)) = message.cost.get()
            && key == self.key
        {
            return tokens;
        }
        let name = |item: &Value| item["name"].as_str().map_or(0, |name| 1 + self.text(name));
        let mut tokens: u32 = message.items.iter().map(|item| self.model.per_message() + name(item)).sum();
        content::walk(&message.items, &mut |content| tokens = tokens.saturating_add(self.content(content)));
        // The cap leaves room for callers to add costs up.
        tokens = tokens.min(u32::MAX >> 4);
        message.cost.set(Some((self.key, tokens)));
        tokens
    }

    /// The share of `message` that goes when its signed thinking is stripped.
    pub fn thinking(&self, message: &Message) -> u32 {
        let mut tokens = 0u32;
        content::walk(&message.items, &mut |content| {
            if matches!(content, Content::Thinking { bound: true, .. }) {
                tokens = tokens.saturating_add(self.content(content));
            }
        });
        tokens
    }

    fn content(&self, content: Content) -> u32 {
        /// Encrypted thinking is billed as its text: base64 of about four bytes a token.
        const OPAQUE_BYTES: usize = 5;
        /// Audio is billed at about ten tokens a second; this assumes compressed speech at 32 kbit/s.
        const AUDIO_BYTES: usize = 500;
        match content {
            Content::Text(text) => self.text(text),
            Content::Call { name, arguments, .. } => {
                self.model.per_tool_call() + self.text(name) + self.value(arguments)
            }
            Content::Result { .. } | Content::Reference(_) => 0,
            Content::Image { base64, detail, .. } => self.model.image(base64, detail),
            Content::File { base64, .. } => self.model.pdf(base64),
            Content::Document { text, name } => {
                self.model.per_message() + self.text(text) + self.text(name.unwrap_or(""))
            }
            Content::Audio { base64 } => (base64.len() / AUDIO_BYTES) as u32,
            Content::Thinking { text, opaque, .. } => {
                self.text(text).max((opaque.len() / OPAQUE_BYTES) as u32)
            }
            Content::Hosted { base64, is_image: true } => self.model.image(Some(base64), None),
            Content::Hosted { base64, .. } => self.model.pdf(Some(base64)),
            Content::Data(block)
            | Content::Setting(block)
            | Content::Compaction(block)
            | Content::Other(block) => self.value(block),
        }
    }
}
