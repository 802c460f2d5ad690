//! One JSON file that may hold conversations. An archive has other JSON too (users, projects, feedback),
//! so faults count only once the file has shown a conversation, or if it is named as holding them.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::conversation::{Conversation, Item, Skip};
use super::split::{Element, LARGEST_OBJECT, Splitter};
use super::{chatgpt, claude};
use crate::formats::request::MAX_MESSAGES;

/// A file in which this many values in a row are unreadable is given up on.
const MAX_FAILURES: usize = 1000;

const MANIFEST: &str = "it is Claude's download manifest, which holds only links. Download the zip files \
    that it lists and import the ones named conversations";
const UNKNOWN: &str = "it has neither ChatGPT's `mapping` nor Claude's `chat_messages`";

/// The fields that give an unreadable conversation's provider and title.
#[derive(Default, Deserialize)]
struct Outline {
    mapping: Option<IgnoredAny>,
    chat_messages: Option<IgnoredAny>,
    title: Option<String>,
    name: Option<String>,
}

#[derive(Default)]
pub(super) struct JsonFile {
    splitter: Splitter,
    values: usize,
    failures_in_a_row: usize,
    recognised: bool,
    /// Faults found before the file was recognised.
    early_skips: Vec<Skip>,
}

impl JsonFile {
    pub fn push(&mut self, input: &[u8], items: &mut Vec<Item>) {
        let mut splitter = std::mem::take(&mut self.splitter);
        splitter.push(input, |element| self.take(element, items));
        self.splitter = splitter;
    }

    pub fn has_given_up(&self) -> bool {
        self.failures_in_a_row >= MAX_FAILURES
    }

    pub fn is_recognised(&self) -> bool {
        self.recognised
    }

    /// What is wrong with the file as a whole, now that it has ended.
    pub fn finish(self) -> Result<(), String> {
        match self.early_skips.first() {
            Some(skip) if !self.recognised => Err(skip.reason.clone()),
            _ if self.has_given_up() => Err(format!("{MAX_FAILURES} values in a row are not conversations")),
            _ if !self.splitter.is_complete() => {
                Err(format!("the JSON breaks off after {} conversations; download it again", self.values))
            }
            _ => Ok(()),
        }
    }

    fn take(&mut self, element: Element, items: &mut Vec<Item>) {
        if self.has_given_up() {
            return;
        }
        self.values += 1;
        let unnamed = |reason: String| Skip { title: String::new(), reason };
        let outcome = match element {
            Element::Object(bytes) => read(bytes),
            Element::TooLarge => Err(unnamed(format!("it is over {} MiB of JSON", LARGEST_OBJECT >> 20))),
            Element::Stray => Err(unnamed("it is not a JSON object".into())),
        };
        self.recognised |= outcome.is_ok();
        self.failures_in_a_row = if outcome.is_ok() { 0 } else { self.failures_in_a_row + 1 };
        let numbered =
            |Skip { title, reason }| Skip { title, reason: format!("entry {}: {reason}", self.values) };
        let conversation = match outcome {
            Ok(Conversation { title, messages, .. }) if messages.is_empty() => {
                self.early_skips.push(numbered(Skip { title, reason: "it has no text".into() }));
                None
            }
            Ok(conversation) => Some(conversation),
            Err(skip) => {
                self.early_skips.push(if skip.reason == MANIFEST { skip } else { numbered(skip) });
                None
            }
        };
        if self.recognised {
            items.extend(
                self.early_skips.drain(..).map(Item::Skip).chain(conversation.map(Item::Conversation)),
            );
        }
    }
}

fn read(mut bytes: Vec<u8>) -> Result<Conversation, Skip> {
    replace_lone_surrogates(&mut bytes);
    let Ok(json) = str::from_utf8(&bytes) else {
        return Err(Skip { title: String::new(), reason: "it is not UTF-8 text".into() });
    };
    // The wrong provider's reader passes over the object quickly and then misses its one required field.
    let parsed = match chatgpt::parse(json) {
        Err(error) => claude::parse(json).map_err(|as_claude| (error, as_claude)),
        Ok(tree) => Ok(tree),
    };
    let outline = || serde_json::from_str::<Outline>(json);
    let reason = match parsed {
        Ok(tree) => match tree.live_branch() {
            Ok(conversation) if conversation.messages.len() <= MAX_MESSAGES => return Ok(conversation),
            Ok(_) => "it has more than 100,000 messages".into(),
            Err(reason) => reason,
        },
        Err((chatgpt, claude)) => match outline() {
            Ok(Outline { mapping: Some(_), .. }) => describe(&chatgpt),
            Ok(Outline { chat_messages: Some(_), .. }) => describe(&claude),
            Ok(_) if is_manifest(json) => MANIFEST.into(),
            Ok(_) => UNKNOWN.into(),
            Err(error) => describe(&error),
        },
    };
    let Outline { title, name, .. } = outline().unwrap_or_default();
    Err(Skip { title: title.or(name).unwrap_or_default(), reason })
}

/// Its layout is not published, so this goes by what it is: links to zip files.
fn is_manifest(json: &str) -> bool {
    json.contains("export_url") || (json.contains("https:") && json.contains(".zip"))
}

/// serde's message, without the string that it may quote from the chat.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match (message.split_once(" \""), message.rsplit_once("\", ")) {
        (Some((before, _)), Some((_, after))) => format!("{before}, {after}"),
        _ => message,
    }
}

/// Exports hold halves of emoji, such as `\ud83d`, where the provider cut text short. Rust strings cannot.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| match json.get(at..at + 4)? {
        [b'\\', b'u', b'd' | b'D', digit] => char::from(*digit).to_digit(16),
        _ => None,
    };
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit(json, at), unit(json, at + 6)) {
            (Some(0x8..=0xb), Some(0xc..)) => at += 6,
            (Some(0x8..), _) if at + 6 <= json.len() => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
}
