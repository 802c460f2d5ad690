//! OpenAI's Responses API. Its list holds messages and, beside them, items without a role: calls, their
//! outputs and reasoning.

use serde_json::{Value, json};

use super::openai_chat::OpenaiChat;
use super::{Api, Syntax};
use crate::base::Role;
use crate::formats::request::content::{Content, Visit, first, list, string, walk_content};
use crate::formats::request::{Envelope, Media};

pub struct OpenaiResponses;

fn is_output(item: &Value) -> bool {
    string(item, "type").ends_with("_output") || item["type"] == "mcp_approval_response"
}

impl Api for OpenaiResponses {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            list_key: "input",
            system_key: "instructions",
            schema_at: "/text/format",
            answer_at: "/output",
            lone_text: true,
            split_answers: true,
            keeps_strings: true,
            ..Syntax::COMMON
        }
    }

    fn read_fields(&self, fields: &Value, url: Option<&str>, envelope: &mut Envelope) {
        OpenaiChat.read_fields(fields, url, envelope);
        envelope.continues = !fields["previous_response_id"].is_null() || !fields["conversation"].is_null();
    }

    fn owns_item(&self, item: &Value) -> bool {
        !item["role"].is_string() || item["type"] == "additional_tools"
    }

    fn role(&self, item: &Value) -> Role {
        match item["role"].is_string() {
            true => OpenaiChat.role(item),
            false if is_output(item) => Role::Tool,
            false => Role::Assistant,
        }
    }

    fn read_item<'a>(&self, item: &'a Value, visit: Visit<'_, 'a>) {
        visit(match string(item, "type") {
            "reasoning" => {
                Content::Thinking { text: "", opaque: string(item, "encrypted_content"), bound: false }
            }
            "compaction" => Content::Compaction(item),
            "configuration_update" | "additional_tools" => Content::Setting(item),
            "image_generation_call" if item["result"].is_string() => {
                Content::Hosted { base64: string(item, "result"), is_image: true }
            }
            "item_reference" | "" => Content::Reference(string(item, "id")),
            _ if is_output(item) => {
                visit(Content::Result { id: first(item, &["call_id", "approval_request_id", "id"]) });
                return walk_content(&item["output"], visit);
            }
            kind if item["call_id"].is_string() || kind == "mcp_approval_request" => {
                let arguments = item.get("arguments").or(item.get("input")).unwrap_or(item);
                Content::Call { id: first(item, &["call_id", "id"]), name: string(item, "name"), arguments }
            }
            _ => Content::Other(item),
        });
    }

    fn content_key(&self, item: &Value) -> &'static str {
        if is_output(item) { "output" } else { "content" }
    }

    fn owns_block(&self, block: &Value) -> bool {
        let kind = string(block, "type");
        matches!(
            kind,
            "input_text" | "output_text" | "input_image" | "input_file" | "refusal" | "computer_screenshot"
        )
    }

    fn arguments<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let key = match string(item, "type") {
            "function_call" => "arguments",
            "custom_tool_call" => "input",
            _ => return vec![],
        };
        item.get_mut(key).into_iter().collect()
    }

    fn read_block<'a>(&self, block: &'a Value, visit: Visit<'_, 'a>) {
        OpenaiChat.read_block(block, visit);
    }

    fn text_block(&self, text: &str) -> Value {
        json!({ "type": "input_text", "text": text })
    }

    fn media_block(&self, media: &Media, url: &str) -> Option<Value> {
        Some(match (media.kind, media.inline()) {
            ("image", _) => json!({ "type": "input_image", "image_url": url, "detail": "auto" }),
            (_, Some(_)) => json!({ "type": "input_file", "filename": media.name, "file_data": url }),
            (_, None) => json!({ "type": "input_file", "file_url": url }),
        })
    }

    fn answer_items(&self, output: &Value) -> Option<Vec<Value>> {
        output.as_array().cloned()
    }

    fn input_tokens(&self, response: &Value) -> Option<u64> {
        response["usage"]["input_tokens"].as_u64()
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let is_end =
            |event: &&Value| matches!(string(event, "type"), "response.completed" | "response.incomplete");
        let end = &events.iter().find(is_end)?["response"];
        let mut response = end.as_object()?.clone();
        if list(end, "output").is_empty() {
            let done = events.iter().filter(|event| event["type"] == "response.output_item.done");
            response.insert("output".into(), done.map(|event| event["item"].clone()).collect());
        }
        Some(response.into())
    }
}
