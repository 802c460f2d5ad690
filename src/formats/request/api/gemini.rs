//! Google's `generateContent`. A message has `parts` in place of `content`, and a part has no `type`.
//!
//! A thought signature must go back on the part that carried it. It does not cover the history before it, so
//! Kedge never has a reason to strip one.

use serde_json::{Value, json};

use super::{Api, Syntax};
use crate::base::{Role, json};
use crate::formats::request::content::{Content, Visit, first, list, string};
use crate::formats::request::{Envelope, Media};

pub struct Gemini;

/// Google's APIs take every field in either spelling.
const CALL: [&str; 2] = ["functionCall", "function_call"];
const RESULT: [&str; 2] = ["functionResponse", "function_response"];
const MEDIA: [&str; 4] = ["inlineData", "inline_data", "fileData", "file_data"];
const SIGNATURE: [&str; 2] = ["thoughtSignature", "thought_signature"];

fn field<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().map(|key| &value[key]).find(|field| field.is_object())
}

fn result_mut(part: &mut Value) -> Option<&mut Value> {
    let key = RESULT.into_iter().find(|key| part[key].is_object())?;
    part.get_mut(key)
}

/// A function's response is an object, which often only wraps one string.
fn wrapped_text(response: &Value) -> Option<&str> {
    response.as_object().filter(|fields| fields.len() == 1)?.values().next()?.as_str()
}

/// A function's response as one string that can be edited in place.
fn as_text(response: &mut Value) -> Option<&mut Value> {
    if wrapped_text(response).is_none() {
        *response = json!({ "output": json::text_of(response) });
    }
    response.as_object_mut()?.values_mut().next()
}

impl Api for Gemini {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            list_key: "contents",
            system_key: "systemInstruction",
            schema_at: "/generationConfig",
            answer_at: "/candidates/0/content",
            lone_item: true,
            // Google's client keeps each chunk of a stream as an item of its own.
            split_answers: true,
            answer_separator: "",
            public_urls: false,
            ..Syntax::COMMON
        }
    }

    fn read_fields(&self, fields: &Value, _url: Option<&str>, envelope: &mut Envelope) {
        if let Some(system) = field(fields, &["systemInstruction", "system_instruction"]) {
            let parts =
                system["parts"].as_array().map_or(std::slice::from_ref(&system["parts"]), Vec::as_slice);
            envelope.system = parts.iter().map(|part| string(part, "text")).collect::<Vec<_>>().join("\n");
        }
        let schemas = ["responseSchema", "responseJsonSchema", "response_schema", "response_json_schema"];
        let config = field(fields, &["generationConfig", "generation_config"]);
        envelope.schema = config.and_then(|config| field(config, &schemas)).cloned();
    }

    fn owns_item(&self, item: &Value) -> bool {
        (item["parts"].is_array() || item["parts"].is_object())
            && item.get("content").is_none()
            && item["role"] != "assistant"
    }

    fn role(&self, item: &Value) -> Role {
        match string(item, "role") {
            "model" => Role::Assistant,
            _ if list(item, "parts").iter().any(|part| field(part, &RESULT).is_some()) => Role::Tool,
            _ => Role::User,
        }
    }

    fn read_item<'a>(&self, item: &'a Value, visit: Visit<'_, 'a>) {
        let parts = item["parts"].as_array().map_or(std::slice::from_ref(&item["parts"]), Vec::as_slice);
        parts.iter().for_each(|part| self.read_block(part, visit));
    }

    fn content_key(&self, _: &Value) -> &'static str {
        "parts"
    }

    fn results<'a>(&self, item: &'a mut Value) -> Vec<&'a mut Value> {
        let results = item["parts"].as_array_mut().into_iter().flatten().filter_map(result_mut);
        let without_media = |result: &'a mut Value| {
            result.as_object_mut()?.shift_remove("parts");
            as_text(result.get_mut("response")?)
        };
        results.filter_map(without_media).collect()
    }

    fn each_text(&self, item: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        let parts = match &mut item["parts"] {
            Value::Array(parts) => parts.as_mut_slice(),
            part => std::slice::from_mut(part),
        };
        for part in parts.iter_mut().filter(|part| part["thought"] != true) {
            if let Some(Value::String(text)) = part.get_mut("text") {
                visit(text);
            } else if let Some(response) = result_mut(part).and_then(|result| result.get_mut("response")) {
                let before = wrapped_text(response).map_or_else(|| json::text_of(response), str::to_owned);
                let mut after = before.clone();
                visit(&mut after);
                if after != before
                    && let Some(text) = as_text(response)
                {
                    *text = after.into();
                }
            }
        }
    }

    fn owns_block(&self, block: &Value) -> bool {
        block["type"].is_null() && field(block, &MEDIA).is_some()
    }

    fn read_block<'a>(&self, part: &'a Value, visit: Visit<'_, 'a>) {
        let opaque = first(part, &SIGNATURE);
        if part["thought"] == true {
            return visit(Content::Thinking { text: string(part, "text"), opaque, bound: false });
        }
        if !opaque.is_empty() {
            visit(Content::Thinking { text: "", opaque, bound: false });
        }
        // Ids are optional, and apps often leave them off a response, so the name pairs it with its call.
        if let Some(call) = field(part, &CALL) {
            let name = string(call, "name");
            visit(Content::Call { id: name, name, arguments: &call["args"] });
        } else if let Some(result) = field(part, &RESULT) {
            visit(Content::Result { id: string(result, "name") });
            if let Some(response) = result.get("response") {
                visit(wrapped_text(response).map_or(Content::Data(response), Content::Text));
            }
            let media = list(result, "parts").iter().filter(|part| self.owns_block(part));
            media.for_each(|part| self.read_block(part, visit));
        } else if let Some(media) = field(part, &MEDIA) {
            let (source, base64) = (first(media, &["data", "fileUri", "file_uri"]), media["data"].as_str());
            visit(match self.media_type(part).and_then(|kind| kind.split('/').next()) {
                Some("image") => Content::Image { source, base64, detail: None },
                Some("audio" | "video") => Content::Audio { base64: source },
                _ => Content::File { source, base64, name: media["displayName"].as_str() },
            });
        } else {
            visit(part["text"].as_str().map_or(Content::Other(part), Content::Text));
        }
    }

    fn media_type<'a>(&self, part: &'a Value) -> Option<&'a str> {
        Some(first(field(part, &MEDIA)?, &["mimeType", "mime_type"]))
    }

    fn text_block(&self, text: &str) -> Value {
        json!({ "text": text })
    }

    fn media_block(&self, media: &Media, _url: &str) -> Option<Value> {
        media.inline().map(|(kind, data)| json!({ "inlineData": { "mimeType": kind, "data": data } }))
    }

    fn convert_plain(&self, item: &Value) -> Option<Value> {
        let role = if item["role"] == "assistant" { "model" } else { "user" };
        item["content"].as_str().map(|text| json!({ "role": role, "parts": [{ "text": text }] }))
    }

    fn answer_items(&self, content: &Value) -> Option<Vec<Value>> {
        let parts = list(content, "parts");
        Some(if parts.is_empty() { vec![] } else { vec![json!({ "role": "model", "parts": parts })] })
    }

    fn input_tokens(&self, response: &Value) -> Option<u64> {
        response["usageMetadata"]["promptTokenCount"].as_u64()
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let (mut parts, mut finished) = (Vec::<Value>::new(), false);
        let candidates = events.iter().flat_map(|event| list(event, "candidates"));
        for candidate in candidates.filter(|candidate| candidate["index"].as_u64().unwrap_or(0) == 0) {
            for part in list(&candidate["content"], "parts") {
                // Vertex can stream a call's arguments piece by piece. Half a call must not be stored.
                if part["functionCall"]["willContinue"] == true {
                    return None;
                }
                let last =
                    parts.last_mut().filter(|last| is_bare_text(last) && last["thought"] == part["thought"]);
                match last.and_then(|last| last.get_mut("text")).filter(|_| is_bare_text(part)) {
                    Some(Value::String(text)) => text.push_str(string(part, "text")),
                    _ if is_bare_text(part) && part["text"] == "" => {}
                    _ => parts.push(part.clone()),
                }
            }
            finished |= candidate["finishReason"].is_string();
        }
        let usage = events.iter().map(|event| &event["usageMetadata"]).rfind(|usage| usage.is_object());
        finished.then(|| json!({ "candidates": [{ "content": { "parts": parts } }], "usageMetadata": usage }))
    }
}

/// Text with no signature, which may be joined to its neighbour.
fn is_bare_text(part: &Value) -> bool {
    let mut keys = part.as_object().into_iter().flat_map(|part| part.keys());
    part["text"].is_string() && keys.all(|key| key == "text" || key == "thought")
}
