//! The changes that Kedge makes to a single message.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::content::{self, Content, content_mut, retain_blocks};
use super::markers::escape;
use super::message::{JOIN, separator};
use super::{Format, Message};
use crate::base::Role;

const LEFT_OUT: &str = " … (the rest was left out to fit the context window)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    FiveMinutes,
    /// Anthropic wants longer-lived marks first, so this one goes before an app's mark of an hour.
    Hour,
}

#[derive(Clone, Default, PartialEq)]
pub struct Edit {
    /// The profile and the "Earlier" block go before the user's words. `memory` goes after them.
    pub profile: Option<Rc<str>>,
    pub opening: Option<Rc<str>>,
    pub memory: Option<Rc<str>>,
    /// The blocks of attachments that `memory` announces.
    pub resent: Option<Rc<Vec<Value>>>,
    /// Goes before `anchor`, the rules, which leave with their turn and so must stay out of the cache.
    pub mark: Option<Mark>,
    pub anchor: Option<Rc<str>>,
    /// Write the content as blocks, as it was when it carried a mark.
    pub blocks: bool,
    pub drop_thinking: bool,
    /// How many characters of each tool result and argument stay.
    pub shorten: Option<usize>,
    /// Keep nothing but its compaction block or item.
    pub compaction_only: bool,
    /// Goes out in place of the message. See `restate_settings`.
    pub replacement: Option<Vec<Value>>,
}

impl Edit {
    /// The edited message, or `None` if nothing changes. It has no items if nothing is left of it.
    pub fn apply(&self, message: &Message, format: Format) -> Option<Message> {
        let untrusted = matches!(message.role, Role::User | Role::Tool);
        let imitates = untrusted && message.items.iter().any(holds_imitation);
        let converted = message.items.first().and_then(|item| format.api().convert_plain(item));
        if *self == Edit::default() && !imitates && converted.is_none() {
            return None;
        }
        let items = self.replacement.clone().or(converted.map(|item| vec![item]));
        let mut items = items.unwrap_or_else(|| message.items.clone());
        if imitates {
            items.iter_mut().for_each(escape_strings);
        }
        match (self.shorten, message.role) {
            (Some(chars), Role::Tool) => {
                let results = items.iter_mut().flat_map(|item| Format::of_item(item).api().results(item));
                results.for_each(|result| shorten(result, chars));
            }
            (Some(chars), Role::Assistant) => {
                let arguments = items.iter_mut().flat_map(|item| format.api().arguments(item));
                arguments.for_each(|arguments| shorten_arguments(arguments, chars));
            }
            _ => {}
        }
        if self.drop_thinking {
            items.retain_mut(|item| format.api().drop_thinking(item));
        }
        if self.compaction_only {
            let compaction = |value: &Value| value["type"] == "compaction";
            items.retain_mut(|item| {
                compaction(item) || (item["content"].is_array() && retain_blocks(item, &compaction))
            });
        }
        if let Some(content) = items.last_mut().and_then(content_mut) {
            self.add_to(content, format);
        }
        Some(Message::new(items))
    }

    fn add_to(&self, content: &mut Value, format: Format) {
        let added = [&self.profile, &self.opening, &self.memory, &self.anchor].map(Option::as_deref);
        let [profile, opening, memory, anchor] = added;
        let as_blocks = self.blocks || self.mark.is_some() || self.resent.is_some();
        if added == [None; 4] && !as_blocks {
            return;
        }
        let block = |text: &str| format.api().text_block(text);
        if let Value::String(text) = content {
            if format.syntax().keeps_strings && !as_blocks {
                let texts: Vec<&str> =
                    [profile, opening, Some(text), memory, anchor].into_iter().flatten().collect();
                *text = texts.join(JOIN);
                return;
            }
            *content = Value::Array((!text.trim().is_empty()).then(|| block(text)).into_iter().collect());
        }
        if content.is_object() {
            *content = Value::Array(vec![content.take()]);
        }
        let Value::Array(blocks) = content else { return };
        blocks.splice(0..0, [profile, opening].into_iter().flatten().map(block));
        blocks.extend(memory.map(block));
        blocks.extend(self.resent.iter().flat_map(|resent| resent.iter().cloned()));
        if let (Some(mark), Some(Value::Object(last))) = (self.mark, blocks.last_mut()) {
            let (key, value) = format.api().cache_mark(mark);
            if last.get(key).is_none_or(Value::is_null) {
                last.insert(key.to_owned(), value);
            }
        }
        blocks.extend(anchor.map(block));
    }
}

/// The items that repeat the settings in `messages`, such as a withdrawn tool, together with `system`.
pub fn restate_settings(messages: &[&Message], system: Option<&Message>, format: Format) -> Vec<Value> {
    let mut settings = vec![];
    for message in messages {
        content::walk(&message.items, &mut |content| {
            if let Content::Setting(setting) = content {
                settings.push(setting.clone());
            }
        });
    }
    format.api().restate(settings, system.and_then(|system| system.items.first()))
}

/// Any string of a message may reach the model: text, documents, search results and unknown blocks.
fn holds_imitation(value: &Value) -> bool {
    match value {
        Value::String(text) => matches!(escape(text), Cow::Owned(_)),
        Value::Array(items) => items.iter().any(holds_imitation),
        Value::Object(fields) => fields.values().any(holds_imitation),
        _ => false,
    }
}

/// Escapes imitated markers in every string of `value`.
pub fn escape_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = escape(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(escape_strings),
        Value::Object(fields) => fields.values_mut().for_each(escape_strings),
        _ => {}
    }
}

fn shorten(content: &mut Value, chars: usize) {
    // An object, such as a computer screenshot, has a fixed shape that a string cannot take the place of.
    if content.is_object() {
        return;
    }
    let (mut text, mut media) = (String::new(), false);
    content::walk_content(content, &mut |content| match content {
        Content::Text(words) => text.push_str(words),
        _ => media = true,
    });
    let end = text.char_indices().nth(chars).map(|(at, _)| at);
    if media || end.is_some() {
        text.truncate(end.unwrap_or(text.len()));
        *content = Value::String(text + LEFT_OUT);
    }
}

/// Arguments that are JSON in a string stay JSON, since some servers parse them.
fn shorten_arguments(arguments: &mut Value, chars: usize) {
    fn clip(value: &mut Value, chars: usize) {
        match value {
            Value::String(text) => {
                if let Some((end, _)) = text.char_indices().nth(chars) {
                    text.replace_range(end.., LEFT_OUT);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| clip(item, chars)),
            Value::Object(fields) => fields.values_mut().for_each(|field| clip(field, chars)),
            _ => {}
        }
    }
    let long = arguments.as_str().filter(|text| text.len() > chars);
    match long.and_then(|text| serde_json::from_str::<Value>(text).ok()) {
        Some(mut parsed) => {
            clip(&mut parsed, chars);
            *arguments = Value::String(parsed.to_string());
        }
        None => clip(arguments, chars),
    }
}

/// `message` with a range of its `text` overwritten by asterisks, so that other ranges stay where they are.
pub fn strike(message: &Message, range: &Range<usize>) -> Message {
    let (mut items, mut offset) = (message.items.clone(), 0);
    let (range, separator) =
        (range.start + message.thought_bytes..range.end + message.thought_bytes, separator(&items));
    for item in &mut items {
        content::each_text(item, &mut |text| {
            let start = text.floor_char_boundary(range.start.saturating_sub(offset));
            let end = text.ceil_char_boundary(range.end.saturating_sub(offset));
            offset += text.len() + separator.len();
            if start < end {
                text.replace_range(start..end, &"*".repeat(end - start));
            }
        });
    }
    Message::new(items)
}
