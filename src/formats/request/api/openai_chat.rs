//! OpenAI's Chat Completions API, which many other servers also speak.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Api, Syntax};
use crate::base::Role;
use crate::formats::request::answer::{Object, merge};
use crate::formats::request::content::{Content, Visit, data_of, first, list, string, walk_content};
use crate::formats::request::{Caching, Envelope, Media};
use crate::language::tokens::Model;

pub struct OpenaiChat;

impl Api for OpenaiChat {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            list_key: "messages",
            system_key: "system",
            schema_at: "/response_format",
            answer_at: "/choices/0/message",
            block_types: &["image_url", "file", "input_audio"],
            loose_items: false,
            keeps_strings: true,
            system_follows_user: false,
        }
    }

    fn read_fields(&self, fields: &Value, envelope: &mut Envelope) {
        envelope.tools.extend_from_slice(list(fields, "functions"));
        if Model::named(&envelope.model).explicit_breakpoints {
            envelope.caching = Caching::Breakpoints;
        }
    }

    fn owns_item(&self, item: &Value) -> bool {
        item["role"].is_string()
    }

    fn role(&self, item: &Value) -> Role {
        match string(item, "role") {
            "system" | "developer" => Role::System,
            "tool" | "function" => Role::Tool,
            "user" => Role::User,
            _ => Role::Assistant,
        }
    }

    fn read_item<'a>(&self, item: &'a Value, visit: Visit<'_, 'a>) {
        if self.role(item) == Role::Tool {
            visit(Content::Result { id: first(item, &["tool_call_id", "name"]) });
        }
        if let Some(text) = item["reasoning_content"].as_str() {
            visit(Content::Thinking { text, opaque: "", bound: false });
        }
        walk_content(&item["content"], visit);
        let legacy = item.get("function_call").filter(|call| call.is_object());
        for call in list(item, "tool_calls").iter().chain(legacy) {
            let tool = call.get("function").or(call.get("custom")).unwrap_or(call);
            let arguments = tool.get("arguments").unwrap_or(&tool["input"]);
            visit(Content::Call { id: first(call, &["id", "name"]), name: string(tool, "name"), arguments });
        }
    }

    /// The Responses format has the same fields without the inner object, so its blocks are read here too.
    fn read_block<'a>(&self, block: &'a Value, visit: Visit<'_, 'a>) {
        visit(match string(block, "type") {
            "image_url" | "input_image" | "computer_screenshot" => {
                let image = block.get("image_url").filter(|image| image.is_object()).unwrap_or(block);
                let source = first(image, &["url", "image_url", "file_id"]);
                Content::Image { source, base64: data_of(source), detail: image["detail"].as_str() }
            }
            "file" | "input_file" => {
                let file = block.get("file").unwrap_or(block);
                let source = first(file, &["file_data", "file_url", "file_id"]);
                let base64 = file["file_data"].as_str().map(|data| data_of(data).unwrap_or(data));
                Content::File { source, base64, name: file["filename"].as_str() }
            }
            "input_audio" => Content::Audio { base64: string(&block["input_audio"], "data") },
            _ => Content::Other(block),
        });
    }

    fn media_block(&self, media: &Media, url: &str) -> Option<Value> {
        match media.kind {
            "image" => Some(json!({ "type": "image_url", "image_url": { "url": url } })),
            _ => (media.inline().is_some() && media.may_be_pdf())
                .then(|| json!({ "type": "file", "file": { "filename": media.name, "file_data": url } })),
        }
    }

    fn answer_items(&self, message: &Value) -> Option<Vec<Value>> {
        let mut message = message.as_object()?.clone();
        message.insert("role".into(), "assistant".into());
        Some(vec![message.into()])
    }

    fn input_tokens(&self, response: &Value) -> Option<u64> {
        response["usage"]["prompt_tokens"].as_u64()
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let (mut message, mut calls, mut finished) = (Object::new(), IndexMap::<_, Object>::new(), false);
        let choices = events.iter().flat_map(|event| list(event, "choices"));
        for choice in choices.filter(|choice| choice["index"].as_u64().unwrap_or(0) == 0) {
            merge(&mut message, &choice["delta"]);
            for call in list(&choice["delta"], "tool_calls") {
                merge(calls.entry(call["index"].as_u64()).or_default(), call);
            }
            finished |= choice["finish_reason"].is_string();
        }
        if !calls.is_empty() {
            message.insert("tool_calls".into(), calls.into_values().collect());
        }
        let usage = events.iter().map(|event| &event["usage"]).rfind(|usage| usage.is_object());
        finished.then(|| json!({ "choices": [{ "message": message }], "usage": usage }))
    }
}
