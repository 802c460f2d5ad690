//! The answer inside a provider's response body.

use serde_json::{Value, json};

use super::parts::{list, string};
use super::{Format, Message, stream};
use crate::base::{Code, Result, json};

pub struct Answer {
    /// The answer as the app would put it in its history.
    pub message: Message,
    /// The size of the prompt as billed, cached or not.
    pub input_tokens: Option<u32>,
}

impl Answer {
    /// Reads a JSON body, or a whole stream of server-sent events.
    pub fn read(text: &str, format: Format) -> Result<Answer> {
        let body: Value = match text.trim_start().starts_with('{') {
            true => json::parse(text, Code::InvalidResponse, "the response is not JSON")?,
            false => stream::assemble(text, format)?,
        };
        if !body["error"].is_null()
            || matches!(string(&body, "status"), "failed" | "cancelled" | "queued" | "in_progress")
        {
            return Err(
                Code::InvalidResponse.because("the response is an error or unfinished, and holds no answer")
            );
        }
        let (items, expected) = match format {
            Format::Anthropic => {
                let content = body.get("content").filter(|content| content.is_array() || content.is_string());
                (content.map(|content| vec![json!({ "role": "assistant", "content": content })]), "content")
            }
            Format::OpenaiChat => {
                let message =
                    body["choices"][0].get("message").filter(|message| message.is_object()).cloned();
                let with_role = |mut message: Value| {
                    message["role"] = "assistant".into();
                    vec![message]
                };
                (message.map(with_role), "choices[0].message")
            }
            Format::OpenaiResponses => (body["output"].as_array().cloned(), "output"),
        };
        let items = items.ok_or_else(|| {
            Code::InvalidResponse
                .because(format!("the response has no `{expected}`; pass the provider's own body"))
        })?;
        let message = Message::new(items);
        Ok(Answer { input_tokens: input_tokens(&body, format), message })
    }

    /// An answer with no content cannot stand in a later request.
    pub fn is_empty(&self) -> bool {
        self.message.items.iter().all(|item| item["content"] == json!([]) && item["type"].is_null())
    }
}

fn input_tokens(body: &Value, format: Format) -> Option<u32> {
    let usage = &body["usage"];
    // With server tools the totals add up several passes, none of them the size of the request alone.
    let ran_tools =
        usage["server_tool_use"].as_object().is_some_and(|uses| uses.values().any(|n| n.as_u64() > Some(0)));
    let usage = match list(usage, "iterations").iter().rfind(|pass| pass["type"] == "message") {
        Some(pass) => pass,
        None if ran_tools => return None,
        None => usage,
    };
    let keys: &[&str] = match format {
        Format::Anthropic => &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"],
        Format::OpenaiChat => &["prompt_tokens"],
        Format::OpenaiResponses => &["input_tokens"],
    };
    let total = keys.iter().filter_map(|key| usage[key].as_u64()).fold(0, u64::saturating_add);
    u32::try_from(total).ok().filter(|total| *total > 0)
}
