//! Takes attachments' bytes out of a message, so that each is stored once, and puts them back.

use std::rc::Rc;

use serde_json::Value;

use super::Message;
use crate::base::Id;

const PREFIX: &str = "kedge-blob:";
const KEYS: [&str; 4] = ["data", "file_data", "image_url", "url"];
/// Anything shorter costs less inline than in a record of its own.
const MIN_BYTES: usize = 1024;

fn each_payload(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_payload(item, visit)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(text) if KEYS.contains(&key.as_str()) => visit(text),
                    value => each_payload(value, visit),
                }
            }
        }
        _ => {}
    }
}

/// The message with a placeholder for each attachment, and the attachments by id.
pub fn detach_blobs(message: &Rc<Message>) -> (Rc<Message>, Vec<(Id, Rc<str>)>) {
    if message.attachments.is_empty() {
        return (message.clone(), vec![]);
    }
    let (mut items, mut blobs) = (message.items.clone(), vec![]);
    for item in &mut items {
        each_payload(item, &mut |payload| {
            if payload.len() >= MIN_BYTES {
                let id = Id::of(&[payload.as_bytes()]);
                blobs.push((id, std::mem::replace(payload, format!("{PREFIX}{id}")).into()));
            }
        });
    }
    (Rc::new(Message::new(items)), blobs)
}

/// `blobs` are in the order that `detach_blobs` gave.
pub fn restore_blobs(message: &Message, blobs: &[(Id, Rc<str>)]) -> Message {
    let (mut items, mut blobs) = (message.items.clone(), blobs.iter().peekable());
    for item in &mut items {
        each_payload(item, &mut |payload| {
            let id = payload.strip_prefix(PREFIX).and_then(|id| id.parse().ok());
            if let Some((_, data)) = blobs.next_if(|(known, _)| Some(*known) == id) {
                *payload = data.to_string();
            }
        });
    }
    Message::new(items)
}
