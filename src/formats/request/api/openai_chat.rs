//! OpenAI's Chat Completions API, which many other servers also speak.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::anthropic::Anthropic;
use super::{Api, Syntax};
use crate::base::Role;
use crate::formats::request::answer::{DONE, Object, merge};
use crate::formats::request::content::{Content, Visit, data_of, first, list, string, walk_content};
use crate::formats::request::{Caching, Envelope, Media, url};
use crate::language::tokens::Model;

pub struct OpenaiChat;

/// Where OpenRouter and LiteLLM put the thinking of the model behind them.
const THINKING_LISTS: [&str; 2] = ["reasoning_details", "thinking_blocks"];

/// Only Claude's signatures cover the history before them.
fn is_claudes(thinking: &Value) -> bool {
    thinking["format"].as_str().is_none_or(|format| format.starts_with("anthropic"))
}

impl Api for OpenaiChat {
    fn syntax(&self) -> &'static Syntax {
        &Syntax { answer_at: "/choices/0/message", keeps_strings: true, ..Syntax::COMMON }
    }

    fn read_fields(&self, fields: &Value, url: Option<&str>, envelope: &mut Envelope) {
        envelope.tools.extend_from_slice(list(fields, "functions"));
        let most = ["max_completion_tokens", "max_output_tokens", "max_tokens"];
        envelope.answer_tokens = most.into_iter().find_map(|key| fields[key].as_u64());
        // Some gateways refuse a breakpoint. Without a URL, a name such as "openai/gpt-6" gives one away.
        let is_openai = match url.map(url::host) {
            Some(host) => host == "api.openai.com" || host.ends_with(".api.openai.com"),
            None => envelope.model.starts_with("gpt-") || envelope.model.starts_with("ft:"),
        };
        let app_uses_them = envelope.marks > 0 || fields["prompt_cache_options"].is_object();
        if (is_openai || app_uses_them) && Model::named(&envelope.model).explicit_breakpoints {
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
        let details = || THINKING_LISTS.iter().flat_map(|key| list(item, key));
        for thinking in details() {
            let (text, opaque) =
                (first(thinking, &["text", "thinking", "summary"]), first(thinking, &["signature", "data"]));
            visit(Content::Thinking { text, opaque, bound: is_claudes(thinking) });
        }
        // Beside one of those lists, this only repeats it.
        if let Some(text) = item["reasoning_content"].as_str().filter(|_| details().next().is_none()) {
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

    fn owns_block(&self, block: &Value) -> bool {
        matches!(string(block, "type"), "image_url" | "file" | "input_audio")
    }

    /// The Responses format has the same fields without the inner object, so its blocks are read here too.
    fn arguments<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let calls = item.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
        let arguments = |call: &'a mut Value| match call.get("function") {
            Some(_) => call.pointer_mut("/function/arguments"),
            None => call.pointer_mut("/custom/input"),
        };
        calls.filter_map(arguments).collect()
    }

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

    fn drop_thinking(&self, item: &mut Value) -> bool {
        let is_thinking =
            |key: &str| THINKING_LISTS.contains(&key) || matches!(key, "reasoning" | "reasoning_content");
        item.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| !is_thinking(key)));
        Anthropic.drop_thinking(item) || !list(item, "tool_calls").is_empty()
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
        let (mut message, mut calls) = (Object::new(), Vec::<Object>::new());
        let mut by_index = FxHashMap::<Option<u64>, usize>::default();
        // Some compatible servers never give a `finish_reason`.
        let mut finished = events.last().is_some_and(|event| event == DONE);
        let choices = events.iter().flat_map(|event| list(event, "choices"));
        for choice in choices.filter(|choice| choice["index"].as_u64().unwrap_or(0) == 0) {
            merge(&mut message, &choice["delta"]);
            for call in list(&choice["delta"], "tool_calls") {
                // Some leave `index` out or repeat it, so a new id also starts a new call.
                let (index, id) = (call["index"].as_u64(), string(call, "id"));
                let is_other = |at: usize| {
                    let named = !string(&call["function"], "name").is_empty();
                    let known = calls[at].get("id").and_then(Value::as_str).unwrap_or_default();
                    named
                        && (known != id && !id.is_empty() && !known.is_empty()
                            || index.is_none() && id.is_empty())
                };
                let at = by_index.get(&index).copied().filter(|&at| !is_other(at)).unwrap_or(calls.len());
                by_index.insert(index, at);
                calls.resize_with(calls.len().max(at + 1), Object::new);
                merge(&mut calls[at], call);
            }
            finished |= choice["finish_reason"].is_string();
        }
        if !calls.is_empty() {
            message.insert("tool_calls".into(), calls.into());
        }
        for key in THINKING_LISTS {
            if let Some(Value::Array(pieces)) = message.get_mut(key) {
                *pieces = join_thinking(std::mem::take(pieces));
            }
        }
        let usage = events.iter().map(|event| &event["usage"]).rfind(|usage| usage.is_object());
        finished.then(|| json!({ "choices": [{ "message": message }], "usage": usage }))
    }
}

/// A stream gives each block of thinking in pieces, the last of which has the signature.
fn join_thinking(pieces: Vec<Value>) -> Vec<Value> {
    let mut blocks: Vec<Value> = vec![];
    for piece in pieces {
        let is_open = |last: &&mut Value| {
            first(last, &["signature", "data"]).is_empty()
                && last["type"] == piece["type"]
                && last["index"] == piece["index"]
        };
        match blocks.last_mut().filter(is_open).and_then(Value::as_object_mut) {
            Some(last) => merge(last, &piece),
            None => blocks.push(piece),
        }
    }
    blocks
}
