//! Anthropic's Messages API, also as Bedrock and Vertex serve it.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Api, Syntax};
use crate::base::{Code, Role, json};
use crate::formats::request::answer::{Object, merge};
use crate::formats::request::content::{Content, Visit, first, list, string, walk_content};
use crate::formats::request::{Caching, Envelope, Mark, Media};
use crate::language::tokens::Model;

pub struct Anthropic;

fn is_setting(block: &Value) -> bool {
    matches!(string(block, "type"), "tool_addition" | "tool_removal")
}

/// `thinking` with the request to drop blocks whose prefix has changed, if its type takes that.
fn lenient(thinking: &Value, model: &str) -> Option<Value> {
    let mut thinking = match string(thinking, "type") {
        "adaptive" | "enabled" => thinking.as_object()?.clone(),
        // The models that bind thinking to its prefix think adaptively when the field is absent.
        "" => Object::from_iter([("type".into(), "adaptive".into())]),
        _ => return None,
    };
    thinking.entry("block_binding").or_insert(json!({ "prefix_mismatch_behavior": "drop_block" }));
    Model::named(model).binds_thinking().then(|| thinking.into())
}

impl Api for Anthropic {
    fn syntax(&self) -> &'static Syntax {
        &Syntax { schema_at: "/output_config/format", system_follows_user: true, ..Syntax::COMMON }
    }

    fn read_fields(&self, fields: &Value, _url: Option<&str>, envelope: &mut Envelope) {
        envelope.continues = fields["thread"]["type"] == "continue";
        envelope.answer_tokens = fields["max_tokens"].as_u64();
        let edits = list(&fields["context_management"], "edits");
        envelope.clears_tools = edits.iter().any(|edit| string(edit, "type").starts_with("clear_tool_uses"));
        // On a thread that Anthropic holds, `thinking` and the beta headers may not change, and a cache mark
        // could never be taken back.
        if fields["thread"].is_object() {
            return;
        }
        envelope.caching = Caching::LastMessage;
        // Bedrock takes no beta header, which the requests to drop blocks and to clear tools need.
        if !string(fields, "anthropic_version").starts_with("bedrock") {
            envelope.lenient_thinking = lenient(&fields["thinking"], &envelope.model);
            envelope.context_edits = Some(edits.to_vec());
        }
        envelope.automatic_mark = fields.get("cache_control").filter(|mark| !mark.is_null()).cloned();
    }

    fn owns_item(&self, item: &Value) -> bool {
        item["role"] == "user" && list(item, "content").iter().any(|block| block["type"] == "tool_result")
    }

    fn role(&self, _: &Value) -> Role {
        Role::Tool
    }

    fn results<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let blocks = item["content"].as_array_mut().into_iter().flatten();
        blocks
            .filter(|block| block["type"] == "tool_result")
            .filter_map(|block| block.get_mut("content"))
            .collect()
    }

    fn arguments<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let blocks = item.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten();
        blocks
            .filter(|block| block["type"] == "tool_use")
            .filter_map(|block| block.get_mut("input"))
            .collect()
    }

    fn read_block<'a>(&self, block: &'a Value, visit: Visit<'_, 'a>) {
        let (id, from, name) = (string(block, "id"), &block["source"], block["title"].as_str());
        let (source, base64) = (first(from, &["data", "url", "file_id"]), from["data"].as_str());
        visit(match (string(block, "type"), string(from, "type")) {
            ("tool_result", _) => {
                visit(Content::Result { id: string(block, "tool_use_id") });
                return walk_content(&block["content"], visit);
            }
            ("tool_use", _) => Content::Call { id, name: string(block, "name"), arguments: &block["input"] },
            ("thinking" | "redacted_thinking", _) => {
                let opaque = first(block, &["signature", "data"]);
                Content::Thinking { text: string(block, "thinking"), opaque, bound: true }
            }
            ("image", _) => Content::Image { source, base64, detail: None },
            ("document", "text") => Content::Document { text: string(from, "data"), name },
            ("document", "content") => {
                return walk_content(&from["content"], &mut |content| match content {
                    Content::Text(text) => visit(Content::Document { text, name }),
                    content => visit(content),
                });
            }
            ("document", _) => Content::File { source, base64, name },
            // A compaction without content failed, and changes nothing.
            ("compaction", _) if !block["content"].is_null() => Content::Compaction(block),
            ("web_fetch_tool_result", _) if block["content"]["content"]["source"]["type"] == "base64" => {
                Content::Hosted {
                    base64: string(&block["content"]["content"]["source"], "data"),
                    is_image: false,
                }
            }
            _ if is_setting(block) => Content::Setting(block),
            _ => Content::Other(block),
        });
    }

    fn media_block(&self, media: &Media, url: &str) -> Option<Value> {
        let source = match media.inline() {
            Some((kind, data)) => json!({ "type": "base64", "media_type": kind, "data": data }),
            None => json!({ "type": "url", "url": url }),
        };
        match media.kind {
            "image" => Some(json!({ "type": "image", "source": source })),
            _ => media
                .may_be_pdf()
                .then(|| json!({ "type": "document", "source": source, "title": media.name })),
        }
    }

    /// They go in one message, since a system message must follow the user's.
    fn restate(&self, mut blocks: Vec<Value>, system: Option<&Value>) -> Vec<Value> {
        let mut item = system.cloned().unwrap_or(json!({ "role": "system" }));
        blocks.extend(item["content"].as_str().map(|text| self.text_block(text)));
        blocks.extend(list(&item, "content").iter().filter(|block| !is_setting(block)).cloned());
        item["content"] = blocks.into();
        vec![item]
    }

    fn cache_mark(&self, mark: Mark) -> (&'static str, Value) {
        match mark {
            Mark::FiveMinutes => ("cache_control", json!({ "type": "ephemeral" })),
            Mark::Hour => ("cache_control", json!({ "type": "ephemeral", "ttl": "1h" })),
        }
    }

    fn answer_items(&self, content: &Value) -> Option<Vec<Value>> {
        (content.is_array() || content.is_string())
            .then(|| vec![json!({ "role": "assistant", "content": content })])
    }

    fn input_tokens(&self, response: &Value) -> Option<u64> {
        let usage = &response["usage"];
        // With server tools the totals add up several passes, so only a single pass gives the request's size.
        let mut uses = usage["server_tool_use"].as_object().into_iter().flatten();
        let total = uses.all(|(_, count)| count.as_u64() <= Some(0)).then_some(usage);
        let usage = list(usage, "iterations").iter().rfind(|pass| pass["type"] == "message").or(total)?;
        let keys = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        keys.iter().filter_map(|key| usage[key].as_u64()).reduce(u64::saturating_add)
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let (mut blocks, mut usage) = (IndexMap::<Option<u64>, Object>::new(), Object::new());
        for event in events {
            let (index, delta) = (event["index"].as_u64(), &event["delta"]);
            match string(event, "type") {
                "message_start" => merge(&mut usage, &event["message"]["usage"]),
                "message_delta" => merge(&mut usage, &event["usage"]),
                "content_block_start" => {
                    _ = blocks.insert(index, event["content_block"].as_object()?.clone())
                }
                "content_block_delta" if delta["type"] == "citations_delta" => {
                    merge(blocks.get_mut(&index)?, &json!({ "citations": [delta["citation"]] }));
                }
                "content_block_delta" => merge(blocks.get_mut(&index)?, delta),
                "content_block_stop" if event["incomplete"] == true => _ = blocks.shift_remove(&index),
                "message_stop" => {
                    let content = blocks.into_values().map(finish_block).collect::<Option<Vec<_>>>()?;
                    return Some(json!({ "content": content, "usage": usage }));
                }
                _ => {}
            }
        }
        None
    }
}

/// Parses a tool's input, which is streamed as pieces of text, and drops the progress count of thinking.
fn finish_block(mut block: Object) -> Option<Object> {
    block.shift_remove("estimated_tokens");
    if let Some(Value::String(text)) = block.shift_remove("partial_json").filter(|text| text != "") {
        block.insert(
            "input".into(),
            json::parse_verbatim(&json::admit(&text), Code::InvalidResponse, "input").ok()?,
        );
    }
    Some(block)
}
