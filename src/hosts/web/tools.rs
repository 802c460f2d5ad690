//! The calls that need no vault.

use js_sys::Function;
use serde::Serialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::convert::thrown;
use super::resources::{JsZone, find_personal, models};
use crate::base::{Code, Id, Role, json};
use crate::formats::request::Message;
use crate::language::dates;
use crate::language::privacy::{self, Level, Redactor};
use crate::language::tokens::{self, Model, Tokenizer};
use crate::language::topics;

/// The second argument of the OpenAI module's `count` for this model, or `undefined` if it is not OpenAI's.
#[wasm_bindgen(js_name = usesCl100k)]
pub fn uses_cl100k(model: &str) -> Option<bool> {
    let tokenizer = Model::named(model).tokenizer;
    tokenizer.is_exact().then_some(tokenizer == Tokenizer::Cl100k)
}

#[wasm_bindgen(js_name = estimateTokens)]
pub fn estimate_tokens(text: &str, model: &str) -> u32 {
    tokens::estimate(text, Model::named(model).tokenizer)
}

#[wasm_bindgen(js_name = topicShifts)]
pub fn topic_shifts(messages: &str) -> Result<Vec<u32>, JsValue> {
    let items: Vec<Value> =
        json::parse(&json::admit(messages), Code::InvalidArgument, "topicShifts").map_err(thrown)?;
    let read = |(at, item): (usize, Value)| match item {
        Value::String(text) => {
            Ok(Message::plain(if at % 2 == 0 { Role::User } else { Role::Assistant }, &text))
        }
        Value::Object(_) => Ok(Message::new(vec![item])),
        _ => Err(thrown(
            Code::InvalidArgument.because(format!("topicShifts: message {at} is not {{ role, content }}")),
        )),
    };
    let messages = items.into_iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
    let said: Vec<_> = messages.iter().map(|message| message.said(Id::default(), 0)).collect();
    Ok(topics::shifts(&said, models().map(|models| &models.table)).into_iter().map(|at| at as u32).collect())
}

/// The start and end, or nothing.
#[wasm_bindgen(js_name = timeRange)]
pub fn time_range(text: &str, now: f64, offset: Function) -> Vec<f64> {
    dates::time_range(text, now as i64, &JsZone(offset))
        .map(|(start, end)| vec![start as f64, end as f64])
        .unwrap_or_default()
}

#[derive(Serialize)]
struct Redacted<'a> {
    text: &'a str,
    spans: Vec<JsSpan>,
}

/// Offsets are in UTF-16 units.
#[derive(Serialize)]
struct JsSpan {
    kind: &'static str,
    start: usize,
    end: usize,
}

/// `options` is the JSON of `[level, patterns]`.
#[wasm_bindgen]
pub fn redact(text: &str, options: &str) -> Result<JsValue, JsValue> {
    let (level, patterns): (Level, Vec<(String, String)>) =
        json::parse(options, Code::InvalidArgument, "redact").map_err(thrown)?;
    let redactor = Redactor::new(level, &patterns, find_personal).map_err(thrown)?;
    let (mut byte, mut unit) = (0, 0);
    let mut advance = |to: usize| {
        unit += text.get(byte..to).map_or(0, |passed| passed.encode_utf16().count());
        byte = to;
        unit
    };
    let spans = redactor.spans(text);
    // With nothing masked the SDK returns the string that it was given, so none is copied back.
    let masked = if spans.is_empty() { "".into() } else { privacy::masked(text, &spans) };
    let spans = spans.into_iter().map(|span| JsSpan {
        kind: span.kind,
        start: advance(span.start),
        end: advance(span.end),
    });
    Ok(serde_wasm_bindgen::to_value(&Redacted { spans: spans.collect(), text: &masked })?)
}
