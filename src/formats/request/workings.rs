//! What an answer holds beside its text: the model's thinking, and the arguments of its tool calls.

use serde_json::{Value, json};

use super::content::{self, Content};
use super::{Format, Message};
use crate::base::Role;

/// What stands for the arguments of a call once they are erased.
const ERASED: &str = r#"{"forgotten":true}"#;
const ARGUMENTS: [&str; 3] = ["arguments", "input", "args"];
/// Thinking, and the passages that an answer cites.
const THINKING: [&str; 6] =
    ["thinking", "reasoning", "reasoning_content", "reasoning_details", "summary", "cited_text"];

/// Visits each value that holds workings, and says whether it is a call's arguments.
fn each_part(value: &mut Value, visit: &mut dyn FnMut(&mut Value, bool)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_part(item, visit)),
        Value::Object(fields) => {
            let is_thought = fields.get("thought").is_some_and(|thought| thought == true)
                || fields.get("type").is_some_and(|kind| kind == "reasoning_text");
            for (key, value) in fields {
                match key.as_str() {
                    key if ARGUMENTS.contains(&key) => visit(value, true),
                    key if THINKING.contains(&key) || (is_thought && key == "text") => visit(value, false),
                    _ => each_part(value, visit),
                }
            }
        }
        _ => {}
    }
}

fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(key, _)| *key != "type")
            .for_each(|(_, value)| each_string(value, visit)),
        _ => {}
    }
}

/// Visits what stands between `<think>` tags at the start of the text.
fn inline_thought(
    items: &mut [Value],
    bytes: usize,
    visit: &mut dyn FnMut(&mut String, std::ops::Range<usize>),
) {
    let mut left = bytes;
    for item in items {
        content::each_text(item, &mut |text| {
            let thought = &text[..text.floor_char_boundary(left)];
            let start = thought.find("<think>").map_or(0, |at| at + "<think>".len());
            let end = thought.trim_end_matches("</think>").trim_end().len();
            left = left.saturating_sub(text.len());
            if start < end {
                visit(text, start..end);
            }
        });
    }
}

impl Message {
    /// The words of an answer's workings, a line for each part.
    pub fn workings(&self) -> String {
        let mut words = String::new();
        if self.role == Role::Assistant {
            let mut items = self.items.clone();
            inline_thought(&mut items, self.thought_bytes, &mut |text, range| {
                words.extend([&text[range], "\n"])
            });
            for item in &mut items {
                each_part(item, &mut |part, _| {
                    each_string(part, &mut |text| words.extend([text.as_str(), "\n"]))
                });
            }
        }
        words
    }

    /// The answer without its workings. Its text and the ids of its calls stay as they are.
    pub fn without_workings(&self) -> Message {
        let mut items = self.items.clone();
        inline_thought(&mut items, self.thought_bytes, &mut |text, range| {
            text.replace_range(range.clone(), &"*".repeat(range.len()));
        });
        for item in &mut items {
            Format::of_item(item).api().drop_thinking(item);
            each_part(item, &mut |part, is_arguments| match part {
                Value::String(text) if is_arguments => *text = ERASED.to_owned(),
                _ if is_arguments => *part = json!({ "forgotten": true }),
                _ => each_string(part, &mut String::clear),
            });
        }
        Message::new(items)
    }

    /// Whether [`Message::without_workings`] has taken the arguments of its calls.
    pub fn has_lost_arguments(&self) -> bool {
        let mut lost = false;
        content::walk(&self.items, &mut |content| {
            if let Content::Call { arguments, .. } = content {
                lost |= arguments == ERASED || arguments["forgotten"] == true;
            }
        });
        lost
    }
}
