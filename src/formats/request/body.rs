//! A request body, split into its list of messages and everything else.

use indexmap::IndexMap;
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::parts::{self, Part};
use crate::base::{Code, Error, Id, Result, json};

pub const MAX_BYTES: usize = 32 << 20;
pub const MAX_MESSAGES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
}

impl Format {
    /// The format that has blocks of this type, other than `text`.
    pub(super) fn of_block(kind: &str) -> Format {
        match kind {
            "image_url" | "file" | "input_audio" => Format::OpenaiChat,
            "input_text" | "output_text" | "input_image" | "input_file" | "refusal" => {
                Format::OpenaiResponses
            }
            _ => Format::Anthropic,
        }
    }

    pub fn list_key(self) -> &'static str {
        if self == Format::OpenaiResponses { "input" } else { "messages" }
    }
}

pub(super) fn too_many() -> Error {
    Code::TooLarge.because("the request has more than 100,000 messages")
}

/// Fails as soon as the list is too long, since ten million empty entries fit in a request.
struct Items<'a>(Vec<&'a str>);

impl<'a> Deserialize<'a> for Items<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(Items(vec![]))
    }
}

impl<'a> Visitor<'a> for Items<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_seq<S: SeqAccess<'a>>(mut self, mut list: S) -> std::result::Result<Self, S::Error> {
        while let Some(item) = list.next_element::<&RawValue>()? {
            self.0.push(item.get());
            if self.0.len() > MAX_MESSAGES {
                return Err(S::Error::custom(""));
            }
        }
        Ok(self)
    }
}

/// The top-level fields of a request, still as text, so that they go out as they came in.
pub struct Body<'a> {
    pub format: Format,
    fields: IndexMap<String, &'a RawValue>,
}

impl<'a> Body<'a> {
    pub fn parse(text: &'a str, format: Format) -> Result<Body<'a>> {
        json::check_depth(text, json::MAX_DEPTH)?;
        Ok(Body {
            format,
            fields: json::parse(text, Code::InvalidRequest, "the request is not a JSON object")?,
        })
    }

    fn list(&self) -> Option<&'a str> {
        self.fields.get(self.format.list_key()).map(|list| list.get())
    }

    /// The Responses format lets `input` be one string. This is that string's JSON.
    pub fn lone_text(&self) -> Option<&'a str> {
        self.list().filter(|list| self.format == Format::OpenaiResponses && list.starts_with('"'))
    }

    pub fn items(&self) -> Result<Vec<&'a str>> {
        let key = self.format.list_key();
        match self.list() {
            None if self.format != Format::OpenaiResponses && self.fields.contains_key("input") => {
                Err(Code::InvalidRequest.because(
                    "the request has `input` and no `messages`: use the format \"openai-responses\"",
                ))
            }
            None if self.fields.contains_key("messages") => Err(Code::InvalidRequest
                .because("the request has `messages`, but the format \"openai-responses\" takes `input`")),
            None | Some("null") => Ok(vec![]),
            Some(list) => match json::parse(list, Code::InvalidRequest, &format!("`{key}` is not a list")) {
                Ok(Items(items)) => Ok(items),
                // It is known to be JSON, so only its length can be wrong.
                Err(_) if list.starts_with('[') => Err(too_many()),
                Err(error) => Err(error),
            },
        }
    }

    /// The body with `list` for its messages, or with no messages if `list` is `None`. With `drop_blocks`,
    /// it asks Anthropic to drop thinking whose prefix has changed instead of refusing the request.
    pub fn write(&self, list: Option<&str>, drop_blocks: bool) -> String {
        let mut thinking = drop_blocks.then(|| self.thinking_that_drops()).flatten();
        let mut out = String::from("{");
        for (key, raw) in &self.fields {
            let replaced = if key == "thinking" { thinking.take() } else { None };
            let value =
                if key == self.format.list_key() { list } else { replaced.as_deref().or(Some(raw.get())) };
            if let Some(value) = value {
                out.extend([if out.len() > 1 { "," } else { "" }, &json::write(key), ":", value]);
            }
        }
        if let Some(thinking) = thinking {
            out.extend([",\"thinking\":", &thinking]);
        }
        out + "}"
    }

    fn thinking_that_drops(&self) -> Option<String> {
        // The models that bind thinking to its prefix think adaptively when the field is absent.
        let text = self.fields.get("thinking").map_or(r#"{"type":"adaptive"}"#, |raw| raw.get());
        let mut thinking: Value = json::parse(text, Code::InvalidRequest, "thinking").ok()?;
        let fields = thinking
            .as_object_mut()
            .filter(|fields| fields.get("type").is_some_and(|kind| kind != "disabled"))?;
        fields
            .entry("block_binding")
            .or_insert(serde_json::json!({ "prefix_mismatch_behavior": "drop_block" }));
        Some(json::write(&thinking))
    }
}

/// What Kedge reads from the fields around the messages.
#[derive(Default)]
pub struct Envelope {
    pub model: String,
    /// `system` or `instructions`. OpenAI's system messages are in the list instead.
    pub system: String,
    pub tools: Vec<Value>,
    /// A schema for the answer, which is billed as input.
    pub schema: Option<Value>,
    /// Whether the provider holds the history, and the list only adds to it.
    pub continues: bool,
    /// Cache marks on the system prompt and tools.
    pub marks: usize,
    /// The top-level `cache_control`, which asks Anthropic to mark the last block.
    pub automatic_mark: Option<Value>,
    /// Stands for the system prompt and tools, which signed thinking covers.
    pub fingerprint: Id,
}

impl Envelope {
    pub fn parse(text: &str) -> Result<Envelope> {
        let mut fields: Value = json::parse(text, Code::InvalidRequest, "the request")?;
        let system = fields.get("system").unwrap_or(&fields["instructions"]);
        let (mut texts, mut marks, mut hasher) = (vec![], vec![], blake3::Hasher::new());
        parts::walk_content(system, &mut |part| {
            if let Part::Text(text) = part {
                texts.push(text);
            }
        });
        for covered in [system, &fields["tools"]] {
            parts::marks(covered, &mut marks);
            parts::hash_canonical(covered, &mut hasher);
        }
        let schemas =
            [&fields["response_format"], &fields["text"]["format"], &fields["output_config"]["format"]];
        let mut envelope = Envelope {
            model: parts::string(&fields, "model").to_owned(),
            system: texts.join("\n"),
            tools: parts::list(&fields, "functions").to_vec(),
            schema: schemas.into_iter().find(|format| format["type"] == "json_schema").cloned(),
            continues: !fields["previous_response_id"].is_null() || !fields["conversation"].is_null(),
            marks: marks.len(),
            automatic_mark: fields.get("cache_control").filter(|mark| !mark.is_null()).cloned(),
            fingerprint: hasher.finalize().into(),
        };
        if let Some(Value::Array(tools)) = fields.get_mut("tools") {
            envelope.tools.append(tools);
        }
        Ok(envelope)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_collected_only_until_it_is_too_long() {
        for (given, wanted) in [(MAX_MESSAGES, Ok(MAX_MESSAGES)), (MAX_MESSAGES + 1, Err(Code::TooLarge))] {
            let text = format!(r#"{{"messages": [{}]}}"#, vec!["{}"; given].join(","));
            let items = Body::parse(&text, Format::Anthropic).unwrap().items();
            assert_eq!(items.map(|items| items.len()).map_err(|error| error.code), wanted);
        }
    }
}
