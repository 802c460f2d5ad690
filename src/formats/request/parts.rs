//! One walk over a message's content for all three formats, whose block types do not overlap.

use serde_json::Value;

/// The keys under which providers take a cache mark.
pub const MARK_KEYS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

pub enum Part<'a> {
    Text(&'a str),
    Call {
        id: &'a str,
        name: &'a str,
        arguments: &'a Value,
    },
    /// The start of a tool result. Its content follows.
    Result {
        id: &'a str,
    },
    /// `source` is base64, a URL or a file id.
    Image {
        source: &'a str,
        base64: Option<&'a str>,
        detail: Option<&'a str>,
    },
    File {
        source: &'a str,
        base64: Option<&'a str>,
        name: Option<&'a str>,
    },
    Document {
        text: &'a str,
        name: Option<&'a str>,
    },
    Audio {
        base64: &'a str,
    },
    /// Thinking or reasoning. `opaque` is its signature or encrypted form; `bound` if that covers the
    /// history before it.
    Thinking {
        text: &'a str,
        opaque: &'a str,
        bound: bool,
    },
    Compaction(&'a Value),
    /// A Responses item that the provider holds.
    Reference(&'a str),
    Other(&'a Value),
}

pub fn string<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

pub fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn is_text(block: &Value) -> bool {
    matches!(string(block, "type"), "text" | "input_text" | "output_text")
}

pub fn is_thinking(block: &Value) -> bool {
    matches!(string(block, "type"), "thinking" | "redacted_thinking")
}

/// Whether a Responses item answers a call.
pub fn is_output(item: &Value) -> bool {
    let kind = string(item, "type");
    kind.ends_with("_output") || kind == "mcp_approval_response"
}

fn first<'a>(value: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().find_map(|key| value[key].as_str()).unwrap_or_default()
}

fn data_of(url: &str) -> Option<&str> {
    url.strip_prefix("data:")?.split_once(',').map(|(_, data)| data)
}

pub fn walk<'a>(item: &'a Value, visit: &mut dyn FnMut(Part<'a>)) {
    if let Some(role) = item["role"].as_str() {
        if matches!(role, "tool" | "function") {
            visit(Part::Result { id: first(item, &["tool_call_id", "name"]) });
        }
        if let Some(text) = item["reasoning_content"].as_str() {
            visit(Part::Thinking { text, opaque: "", bound: false });
        }
        walk_content(&item["content"], visit);
        let legacy = item.get("function_call").filter(|call| call.is_object());
        for call in list(item, "tool_calls").iter().chain(legacy) {
            let tool = call.get("function").or(call.get("custom")).unwrap_or(call);
            let arguments = tool.get("arguments").unwrap_or(&tool["input"]);
            visit(Part::Call { id: first(call, &["id", "name"]), name: string(tool, "name"), arguments });
        }
        return;
    }
    match string(item, "type") {
        "reasoning" => {
            visit(Part::Thinking { text: "", opaque: string(item, "encrypted_content"), bound: false })
        }
        "compaction" => visit(Part::Compaction(item)),
        "item_reference" | "" => visit(Part::Reference(string(item, "id"))),
        _ if is_output(item) => {
            visit(Part::Result { id: first(item, &["call_id", "approval_request_id", "id"]) });
            walk_content(&item["output"], visit);
        }
        kind if item["call_id"].is_string() || kind == "mcp_approval_request" => {
            let arguments = item.get("arguments").or(item.get("input")).unwrap_or(item);
            visit(Part::Call { id: first(item, &["call_id", "id"]), name: string(item, "name"), arguments });
        }
        _ => visit(Part::Other(item)),
    }
}

pub fn walk_content<'a>(content: &'a Value, visit: &mut dyn FnMut(Part<'a>)) {
    match content {
        Value::Null => {}
        Value::String(text) => visit(Part::Text(text)),
        Value::Array(blocks) => blocks.iter().for_each(|block| walk_block(block, visit)),
        block => walk_block(block, visit),
    }
}

fn walk_block<'a>(block: &'a Value, visit: &mut dyn FnMut(Part<'a>)) {
    if is_text(block) {
        return visit(Part::Text(string(block, "text")));
    }
    let source = &block["source"];
    let part = match string(block, "type") {
        "tool_result" => {
            visit(Part::Result { id: string(block, "tool_use_id") });
            return walk_content(&block["content"], visit);
        }
        "tool_use" => {
            Part::Call { id: string(block, "id"), name: string(block, "name"), arguments: &block["input"] }
        }
        "thinking" | "redacted_thinking" => Part::Thinking {
            text: string(block, "thinking"),
            opaque: first(block, &["signature", "data"]),
            bound: true,
        },
        "image" => Part::Image {
            source: first(source, &["data", "url", "file_id"]),
            base64: source["data"].as_str(),
            detail: None,
        },
        "image_url" | "input_image" | "computer_screenshot" => {
            let image = block.get("image_url").filter(|image| image.is_object()).unwrap_or(block);
            let source = first(image, &["url", "image_url", "file_id"]);
            Part::Image { source, base64: data_of(source), detail: image["detail"].as_str() }
        }
        "document" => match (string(source, "type"), block["title"].as_str()) {
            ("text", name) => Part::Document { text: string(source, "data"), name },
            ("content", name) => {
                return walk_content(&source["content"], &mut |part| match part {
                    Part::Text(text) => visit(Part::Document { text, name }),
                    part => visit(part),
                });
            }
            (_, name) => Part::File {
                source: first(source, &["data", "url", "file_id"]),
                base64: source["data"].as_str(),
                name,
            },
        },
        "file" | "input_file" => {
            let file = block.get("file").unwrap_or(block);
            let base64 = file["file_data"].as_str().map(|data| data_of(data).unwrap_or(data));
            Part::File {
                source: first(file, &["file_data", "file_url", "file_id"]),
                base64,
                name: file["filename"].as_str(),
            }
        }
        "input_audio" => Part::Audio { base64: string(&block["input_audio"], "data") },
        "compaction" => Part::Compaction(block),
        _ => Part::Other(block),
    };
    visit(part);
}

/// Visits the strings that `walk` reports as `Part::Text`, in the same order.
pub fn each_text(item: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    fn within(content: Option<&mut Value>, visit: &mut dyn FnMut(&mut String)) {
        match content {
            Some(Value::String(text)) => visit(text),
            Some(Value::Array(blocks)) => {
                for block in blocks {
                    if is_text(block) {
                        within(block.get_mut("text"), visit);
                    } else if block["type"] == "tool_result" {
                        within(block.get_mut("content"), visit);
                    }
                }
            }
            _ => {}
        }
    }
    let key = if is_output(item) { "output" } else { "content" };
    within(item.get_mut(key), visit);
}

/// Feeds `value` to `hasher` as a provider sees it: key order and cache marks do not matter, and a string
/// of content is one text block.
pub fn hash_canonical(value: &Value, hasher: &mut blake3::Hasher) {
    match value {
        Value::String(text) => {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        Value::Array(items) => {
            if let [only] = items.as_slice()
                && is_text(only)
                && only["citations"].is_null()
            {
                return hash_canonical(&only["text"], hasher);
            }
            hasher.update(b"[");
            items.iter().for_each(|item| hash_canonical(item, hasher));
            hasher.update(b"]");
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields
                .iter()
                .filter(|(key, value)| !value.is_null() && !MARK_KEYS.contains(&key.as_str()))
                .collect();
            fields.sort_by_key(|(key, _)| *key);
            hasher.update(b"{");
            for (key, value) in fields {
                hash_canonical(value, hasher.update(key.as_bytes()));
            }
            hasher.update(b"}");
        }
        scalar => _ = hasher.update(scalar.to_string().as_bytes()),
    }
}

/// The cache marks on a block or list of blocks, nested tool results included.
pub fn marks<'a>(content: &'a Value, found: &mut Vec<&'a Value>) {
    match content {
        Value::Array(blocks) => blocks.iter().for_each(|block| marks(block, found)),
        Value::Object(block) => {
            ["content", "output"]
                .iter()
                .filter_map(|key| block.get(*key))
                .for_each(|inner| marks(inner, found));
            found.extend(MARK_KEYS.iter().filter_map(|key| block.get(*key)).filter(|mark| !mark.is_null()));
        }
        _ => {}
    }
}
