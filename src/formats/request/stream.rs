//! Folds a finished stream of server-sent events into the body that the same call gives unstreamed.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::Format;
use super::parts::{list, string};
use crate::base::{Code, Result, json};

type Object = Map<String, Value>;

pub fn assemble(text: &str, format: Format) -> Result<Value> {
    let events = events(text)?;
    let failed = events.iter().any(|event| event["type"] == "error" || !event["error"].is_null());
    let body = match format {
        _ if failed => None,
        Format::Anthropic => anthropic(&events),
        Format::OpenaiChat => chat(&events),
        Format::OpenaiResponses => responses(&events),
    };
    body.ok_or_else(|| {
        Code::InvalidResponse
            .because("the response is neither a JSON object nor a stream of events that ran to its end")
    })
}

fn events(text: &str) -> Result<Vec<Value>> {
    let (mut events, mut data) = (vec![], String::new());
    for line in text.lines().chain([""]) {
        if let Some(more) = line.strip_prefix("data:") {
            data.extend([more, "\n"]);
        } else if line.is_empty() {
            if data.trim_start().starts_with('{') {
                events.push(json::parse(&data, Code::InvalidResponse, "an event is not JSON")?);
            }
            data.clear();
        }
    }
    Ok(events)
}

/// Adds a delta to what has arrived: strings are appended, objects merged, and the rest replaced.
fn merge(whole: &mut Object, delta: &Value) {
    for (key, more) in delta.as_object().into_iter().flatten() {
        let repeated = matches!(key.as_str(), "role" | "id" | "type" | "name");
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

fn anthropic(events: &[Value]) -> Option<Value> {
    let (mut blocks, mut usage) = (IndexMap::<Option<u64>, Object>::new(), Object::new());
    for event in events {
        let (index, delta) = (event["index"].as_u64(), &event["delta"]);
        match string(event, "type") {
            "message_start" => merge(&mut usage, &event["message"]["usage"]),
            "message_delta" => merge(&mut usage, &event["usage"]),
            "content_block_start" => drop(blocks.insert(index, event["content_block"].as_object()?.clone())),
            "content_block_delta" if delta["type"] == "citations_delta" => {
                merge(blocks.get_mut(&index)?, &json!({ "citations": [delta["citation"]] }));
            }
            "content_block_delta" => merge(blocks.get_mut(&index)?, delta),
            "message_stop" => {
                let content = blocks.into_values().map(parse_input).collect::<Option<Vec<_>>>()?;
                return Some(json!({ "content": content, "usage": usage }));
            }
            _ => {}
        }
    }
    None
}

fn parse_input(mut block: Object) -> Option<Object> {
    if let Some(Value::String(text)) = block.shift_remove("partial_json").filter(|text| text != "") {
        block.insert(
            "input".into(),
            json::parse(&json::admit(&text), Code::InvalidResponse, "tool input").ok()?,
        );
    }
    Some(block)
}

fn chat(events: &[Value]) -> Option<Value> {
    let (mut message, mut calls, mut finished) =
        (Object::new(), IndexMap::<Option<u64>, Object>::new(), false);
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

fn responses(events: &[Value]) -> Option<Value> {
    let end = events
        .iter()
        .find(|event| matches!(string(event, "type"), "response.completed" | "response.incomplete"))?;
    let mut response = end["response"].as_object()?.clone();
    if list(&end["response"], "output").is_empty() {
        let done = events.iter().filter(|event| event["type"] == "response.output_item.done");
        response.insert("output".into(), done.map(|event| event["item"].clone()).collect());
    }
    Some(response.into())
}
