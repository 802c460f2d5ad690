//! The answer inside a provider's response body, or inside a finished stream of server-sent events.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::content::string;
use super::{Format, Message};
use crate::base::{Code, Result, json};

pub(super) type Object = Map<String, Value>;

/// Among a stream's events, the `[DONE]` that ends it.
pub(super) const DONE: &str = "[DONE]";

pub struct Answer {
    /// The answer as the app would put it in its history.
    pub message: Message,
    /// The size of the prompt as billed, cached or not.
    pub input_tokens: Option<u32>,
}

impl Answer {
    pub fn read(text: &str, format: Format) -> Result<Answer> {
        let (api, at) = (format.api(), format.syntax().answer_at);
        let invalid = |why: &str| Code::InvalidResponse.because(format!("the response {why}"));
        let body: Value = if text.trim_start().starts_with('{') {
            json::parse_verbatim(text, Code::InvalidResponse, "the response is not JSON")?
        } else {
            let events = events(text)?;
            let failed = events.iter().any(|event| event["type"] == "error" || !event["error"].is_null());
            let body = api.assemble(&events).filter(|_| !failed);
            body.ok_or_else(|| {
                invalid("is neither a JSON object nor a stream of events that ran to its end")
            })?
        };
        let unfinished = matches!(string(&body, "status"), "failed" | "cancelled" | "queued" | "in_progress");
        if unfinished || !body["error"].is_null() {
            return Err(invalid("is an error or unfinished, and holds no answer"));
        }
        let items = body.pointer(at).and_then(|answer| api.answer_items(answer)).ok_or_else(|| {
            invalid(&format!("has no `{}`; pass the provider's own body", at[1..].replace("/0/", "[0].")))
        })?;
        let input_tokens = api.input_tokens(&body).and_then(|tokens| u32::try_from(tokens).ok());
        Ok(Answer {
            message: Message::checked(items)?,
            input_tokens: input_tokens.filter(|tokens| *tokens > 0),
        })
    }

    /// An answer with no content cannot stand in a later request.
    pub fn is_empty(&self) -> bool {
        self.message.items.iter().all(|item| item["content"] == json!([]) && item["type"].is_null())
    }
}

/// Reads server-sent events, the JSON array that Gemini streams without `alt=sse`, or Bedrock's frames.
fn events(text: &str) -> Result<Vec<Value>> {
    let parse = |event: &str| json::parse_verbatim(event, Code::InvalidResponse, "an event is not JSON");
    // A frame of Bedrock's opens with its length in four bytes, and holds `{"bytes":"<an event in base64>"}`.
    if text.starts_with('\0') {
        let frames = text
            .split(r#""bytes":""#)
            .skip(1)
            .filter_map(|rest| BASE64_STANDARD.decode(rest.split('"').next()?).ok());
        return frames.map(|event| parse(&json::admit(&String::from_utf8_lossy(&event)))).collect();
    }
    if text.trim_start().starts_with('[') {
        return json::parse_verbatim(text, Code::InvalidResponse, "the response is not JSON");
    }
    let (mut events, mut data) = (vec![], String::new());
    for line in text.lines().chain([""]) {
        if let Some(more) = line.strip_prefix("data:") {
            data.extend([more, "\n"]);
        } else if line.is_empty() {
            if data.trim_start().starts_with('{') {
                events.push(parse(&data)?);
            } else if data.trim() == DONE {
                events.push(DONE.into());
            }
            data.clear();
        }
    }
    Ok(events)
}

/// Adds a delta to what has arrived: strings are appended, objects merged, and the rest replaced.
pub(super) fn merge(whole: &mut Object, delta: &Value) {
    for (key, more) in delta.as_object().into_iter().flatten() {
        let repeated = matches!(key.as_str(), "role" | "id" | "type" | "name" | "format");
        match (whole.get_mut(key), more) {
            _ if matches!(key.as_str(), "index" | "tool_calls") => {}
            (Some(Value::String(text)), Value::String(more)) if !repeated || text.is_empty() => {
                text.push_str(more)
            }
            (Some(Value::Object(inner)), _) => merge(inner, more),
            (Some(Value::Array(items)), Value::Array(more)) => items.extend_from_slice(more),
            (Some(Value::String(_)), _) | (Some(_), Value::Null) => {}
            _ => drop(whole.insert(key.clone(), more.clone())),
        }
    }
}
