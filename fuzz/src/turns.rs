//! What an app and a provider send: request bodies, responses and streams, and the words in them.

use serde_json::json;

use crate::tab::Tab;

const FORMATS: [&str; 4] = ["anthropic", "openai-chat", "openai-responses", "gemini"];
const SHORT: &str = r#"{"model":"m","messages":[{"role":"user","content":"Hi"}],"input":"Hi","contents":[{"parts":[{"text":"Hi"}]}]}"#;

/// The first byte picks the format.
fn split(input: &[u8]) -> Option<(&'static str, &str)> {
    let (first, rest) = input.split_first()?;
    Some((FORMATS[usize::from(*first) % FORMATS.len()], str::from_utf8(rest).ok()?))
}

/// Whatever came before, the vault must still be read, and take a turn.
fn assert_usable(mut tab: Tab, format: &str) {
    assert!(tab.read_back());
    assert!(tab.prepare(format, 1000, SHORT).is_some());
}

pub fn request(input: &[u8]) {
    let Some((format, body)) = split(input) else { return };
    let mut tab = Tab::empty();
    if tab.prepare(format, 60, body).is_some() {
        assert_usable(tab, format);
    }
}

pub fn stream(input: &[u8]) {
    let Some((format, response)) = split(input) else { return };
    let mut tab = Tab::empty();
    tab.prepare(format, 1000, SHORT);
    tab.record(response);
    assert!(tab.call("messages", json!({ "id": "t" })).is_some());
}

/// Turns separated by `~`, under a budget that soon cuts. Facts, rules and recall meet each other here.
pub fn chat(input: &[u8]) {
    let (text, mut tab, mut messages) = (String::from_utf8_lossy(input), Tab::empty(), vec![]);
    for (nth, content) in text.split('~').take(7).enumerate() {
        let role = ["user", "assistant"][nth % 2];
        messages.push(json!({ "role": role, "content": content }));
        if role == "user" {
            tab.prepare("anthropic", 80, &json!({ "model": "m", "messages": messages }).to_string());
        } else {
            tab.record(
                &json!({ "role": role, "content": [{ "type": "text", "text": content }] }).to_string(),
            );
        }
    }
    assert_usable(tab, "anthropic");
}
