//! Reads a thread's successive requests, parsing only what differs from the one before.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::body::MAX_HISTORY_BYTES;
use super::content::{self, MARK_KEYS, content_mut, role_of};
use super::media::{RESENT, remove_resent};
use super::{Body, Envelope, Format, MAX_BYTES, MAX_MESSAGES, Markers, Message};
use crate::base::{Code, Result, Role, json};

/// A message of the request.
pub struct RequestMessage {
    /// The app's own message, without any block of Kedge's that came back in it.
    pub message: Rc<Message>,
    /// Its place in the app's list.
    pub items: Range<usize>,
    /// Whether `message` is exactly what stands there.
    pub verbatim: bool,
}

#[derive(Default)]
pub struct RequestReader {
    format: Option<Format>,
    url: Option<String>,
    envelope_text: String,
    pub envelope: Rc<Envelope>,
    /// The JSON of each entry of the list.
    pub items: Vec<Box<str>>,
    pub messages: Vec<RequestMessage>,
}

impl RequestReader {
    /// Reads `body`, whose list leaves out its first `reused` entries because they are the same as last time.
    pub fn read(&mut self, body: &Body, reused: usize, markers: &Markers) -> Result<()> {
        let read = self.update(body, reused, markers);
        if read.is_err() {
            *self = RequestReader::default();
        }
        read
    }

    fn update(&mut self, body: &Body, reused: usize, markers: &Markers) -> Result<()> {
        let lone = body.lone_text().map(|text| format!(r#"{{"role":"user","content":{text}}}"#));
        let given = lone.as_deref().map_or_else(|| body.items(), |item| Ok(vec![item]))?;
        if reused + given.len() > MAX_MESSAGES {
            return Err(super::body::too_many());
        }
        let envelope = body.write(None, &[]);
        let old = self.items.iter().take(reused).map(|item| &**item);
        check_size(envelope.len(), old.chain(given.iter().copied()))?;
        let same_format = self.format.replace(body.format) == Some(body.format);
        if envelope != self.envelope_text || !same_format || body.url != self.url.as_deref() {
            self.envelope = Rc::new(Envelope::parse(&envelope, body.format, body.url)?);
            (self.envelope_text, self.url) = (envelope, body.url.map(str::to_owned));
        }
        if !same_format {
            self.messages.clear();
        }

        let same =
            self.items.iter().skip(reused).zip(&given).take_while(|(old, new)| ***old == ***new).count();
        let settled = reused + same;
        let unchanged = settled == self.items.len() && same == given.len();
        self.items.truncate(settled);
        self.items.extend(given[same..].iter().map(|&item| item.into()));
        // A run of the model's items may have grown, so one that ends where the change starts is read again.
        let grouped = body.format.syntax().split_answers;
        let may_grow =
            |given: &RequestMessage| grouped && !unchanged && given.message.role == Role::Assistant;
        while self
            .messages
            .pop_if(|given| given.items.end > settled || (given.items.end == settled && may_grow(given)))
            .is_some()
        {}
        self.parse_rest(body.format, markers)
    }

    fn parse_rest(&mut self, format: Format, markers: &Markers) -> Result<()> {
        let from = self.messages.last().map_or(0, |given| given.items.end);
        let mut groups: Vec<(usize, Vec<Value>)> = vec![];
        for (at, text) in self.items.iter().enumerate().skip(from) {
            let item: Value = json::parse_verbatim(text, Code::InvalidRequest, "a message")?;
            if !(item["role"].is_string() || (item.is_object() && format.api().owns_item(&item))) {
                let why = format!("`{}[{at}]` is not a message with a role", format.syntax().list_key);
                return Err(Code::InvalidRequest.because(why));
            }
            let by_model = |item: &Value| format.syntax().split_answers && role_of(item) == Role::Assistant;
            match groups.last_mut() {
                Some((_, run)) if by_model(&item) && by_model(&run[0]) => run.push(item),
                _ => groups.push((at, vec![item])),
            }
        }
        for (at, mut items) in groups {
            let verbatim = !remove_own_blocks(&mut items[0], markers);
            self.messages.push(RequestMessage {
                items: at..at + items.len(),
                message: Rc::new(Message::new(items)),
                verbatim,
            });
        }
        Ok(())
    }
}

/// A history may be larger than a request only by its attachments, which are cut with their turns.
fn check_size<'a>(envelope: usize, items: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    let total = envelope + items.clone().map(str::len).sum::<usize>();
    if total > MAX_HISTORY_BYTES {
        return Err(Code::TooLarge.because("the history is larger than 256 MiB with its attachments"));
    }
    let is_attachment = |item: &str| {
        let marks = ["base64", "inlineData", "inline_data", "input_audio"];
        item.len() <= MAX_BYTES && marks.iter().any(|mark| item.contains(mark))
    };
    if total > MAX_BYTES
        && envelope + items.filter(|item| !is_attachment(item)).map(str::len).sum::<usize>() > MAX_BYTES
    {
        return Err(Code::TooLarge.because("the request is larger than 32 MiB"));
    }
    Ok(())
}

/// Takes out what Kedge added to a user message, its cache mark too, unless nothing would be left.
pub fn remove_own_blocks(item: &mut Value, markers: &Markers) -> bool {
    let mut found = false;
    content::each_text(item, &mut |text| found |= markers.remove(text).is_some());
    if !found || role_of(item) != Role::User {
        return false;
    }
    let mut clean = item.clone();
    if let Some(blocks) = content_mut(&mut clean).and_then(Value::as_array_mut) {
        let announces = |block: &Value| {
            block["text"].as_str().is_some_and(|text| text.contains(RESENT) && markers.remove(text).is_some())
        };
        blocks.iter().position(announces).into_iter().for_each(|at| remove_resent(blocks, at));
    }
    content::each_text(&mut clean, &mut |text| {
        if let Some(own) = markers.remove(text) {
            *text = own;
        }
    });
    let empty = match content_mut(&mut clean) {
        Some(Value::Array(blocks)) => {
            blocks.retain(|block| block["text"] != "");
            if let Some(last) = blocks.last_mut().and_then(Value::as_object_mut) {
                last.retain(|key, _| !MARK_KEYS.contains(&key.as_str()));
            }
            blocks.is_empty()
        }
        text => text.is_none_or(|text| text == ""),
    };
    if !empty {
        *item = clean;
    }
    !empty
}
