//! Rewrites the text of an attachment, whether its block holds it plainly or as base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

/// The keys under which a block has words, and the media type of its `data`.
const WORDS: [&str; 5] = ["text", "content", "context", "title", "filename"];
const MEDIA_TYPE: [&str; 3] = ["media_type", "mimeType", "mime_type"];

/// Applies `rewrite` to the name and content of the text file in `block`. Images and PDFs keep their bytes.
pub fn rewrite_document(block: &mut Value, rewrite: &dyn Fn(&str) -> String) {
    let encoded = |media_type: &str, data: &str| {
        let is_binary =
            ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| media_type.starts_with(kind));
        let bytes = (!is_binary).then(|| STANDARD.decode(data).ok()).flatten()?;
        Some(STANDARD.encode(rewrite(str::from_utf8(&bytes).ok()?)))
    };
    let fields = match block {
        Value::Array(items) => return items.iter_mut().for_each(|item| rewrite_document(item, rewrite)),
        Value::Object(fields) => fields,
        _ => return,
    };
    let is_plain = fields.get("type").is_some_and(|kind| kind == "text");
    let media_type =
        MEDIA_TYPE.iter().find_map(|key| fields.get(*key)?.as_str()).unwrap_or_default().to_owned();
    for (key, value) in fields {
        let Value::String(text) = value else {
            rewrite_document(value, rewrite);
            continue;
        };
        let rewritten = if WORDS.contains(&key.as_str()) || (key == "data" && is_plain) {
            Some(rewrite(text))
        } else if let Some((kind, data)) =
            text.strip_prefix("data:").and_then(|url| url.split_once(";base64,"))
        {
            encoded(kind, data).map(|data| format!("data:{kind};base64,{data}"))
        } else {
            matches!(key.as_str(), "data" | "file_data").then(|| encoded(&media_type, text)).flatten()
        };
        if let Some(rewritten) = rewritten {
            *text = rewritten;
        }
    }
}
