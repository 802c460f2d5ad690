use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::base::{Code, Result};

fn read_in_pieces(bytes: &[u8], size: usize) -> Result<Vec<Item>> {
    let (mut reader, mut items) = (ExportParser::default(), Vec::new());
    for piece in bytes.chunks(size) {
        reader.feed(piece);
        while reader.step() {}
        items.extend(reader.take());
    }
    items.extend(reader.finish()?);
    Ok(items)
}

/// A line for each item: a conversation's texts, or a skip's title and reason.
fn outline(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let line = |item| match item {
        Item::Conversation(chat) => chat.messages.iter().map(|m| &*m.content).collect::<Vec<_>>().join("|"),
        Item::Skip(skip) => format!("skipped {}: {}", skip.title, skip.reason),
    };
    read_in_pieces(bytes.as_ref(), 1 << 20).unwrap().into_iter().map(line).collect()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let error = read_in_pieces(bytes.as_ref(), 1 << 20).unwrap_err();
    assert_eq!(error.code, Code::UnsupportedImport);
    error.message
}

fn node(parent: &str, role: &str, at: u32, text: &str) -> Value {
    let content = json!({ "content_type": "text", "parts": [text] });
    json!({ "parent": parent, "message": { "author": { "role": role }, "create_time": at, "content": content } })
}

fn flat_claude(text: &str) -> String {
    json!([{ "uuid": text, "chat_messages": [{ "sender": "human", "text": text }] }]).to_string()
}

#[derive(Clone, Copy, Debug)]
struct Style {
    deflate: bool,
    /// The bytes in each size of a descriptor after the data, if there is one.
    descriptor: Option<usize>,
}

const PLAIN: Style = Style { deflate: true, descriptor: None };

fn zip(style: Style, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut out = Vec::new();
    for (name, bytes) in files {
        let data =
            if style.deflate { miniz_oxide::deflate::compress_to_vec(bytes, 6) } else { bytes.to_vec() };
        let totals = |width: usize| {
            let size = |n: usize| (n as u64).to_le_bytes()[..width].to_vec();
            [crc32fast::hash(bytes).to_le_bytes().to_vec(), size(data.len()), size(bytes.len())].concat()
        };
        let (flags, method) = (8 * u8::from(style.descriptor.is_some()), 8 * u8::from(style.deflate));
        out.extend(b"PK\x03\x04\x14\0".iter().chain(&[flags, 0, method, 0, 0, 0, 0, 0]));
        out.extend(if style.descriptor.is_some() { vec![0; 12] } else { totals(4) });
        out.extend([name.len() as u8, 0, 0, 0].iter().chain(name.as_bytes()).chain(&data));
        if let Some(width) = style.descriptor {
            out.extend(b"PK\x07\x08".iter().chain(&totals(width)));
        }
    }
    out.extend(b"PK\x01\x02".iter().chain(&[0; 42]));
    out
}

fn sharded(style: Style) -> Vec<u8> {
    let inner = zip(style, &[("conversations-002.json", flat_claude("三").as_bytes())]);
    let files: &[(&str, &[u8])] = &[
        ("export/", b""),
        ("users.json", br#"[{"uuid": "u", "full_name": "A"}]"#),
        ("conversations-000.json", &flat_claude(r#"one "}]\"#).into_bytes()),
        ("photo.png", b"\x89PNG with PK\x07\x08 and PK\x03\x04 inside it"),
        ("renamed.txt", &flat_claude("two").into_bytes()),
        ("more.zip", &inner),
    ];
    zip(style, files)
}

#[test]
fn chatgpt_follows_the_current_node_or_else_the_newest_leaf() {
    let mut chat = json!({ "id": "c", "current_node": "kept", "mapping": {
        "root": { "message": null },
        "ask": node("root", "user", 10, "Which tide?"),
        "kept": node("ask", "assistant", 11, "The ebb."),
        "again": node("ask", "assistant", 12, "The flood."),
    }});
    assert_eq!(outline(chat.to_string()), ["Which tide?|The ebb."]);
    chat["current_node"] = json!("gone");
    assert_eq!(outline(chat.to_string()), ["Which tide?|The flood."]);
}

#[test]
fn chatgpt_keeps_only_what_the_page_showed() {
    let mut mapping = json!({
        "a": node("", "user", 1, "custom instructions"),
        "b": node("a", "user", 2, ""),
        "c": node("b", "assistant", 3, "search(tides)"),
        "d": node("c", "tool", 4, "results"),
        "e": node("d", "assistant", 5, ""),
        "f": node("e", "assistant", 6, "【注意】In \u{e200}entity\u{e202}[\"city\",\"Hull\",0]\u{e201}.【3:0†source】\u{e200}cite\u{e202}turn0\u{e201}"),
    });
    mapping["a"]["message"]["metadata"] = json!({ "is_visually_hidden_from_conversation": true });
    mapping["b"]["message"]["content"] = json!({ "content_type": "multimodal_text", "parts": [{ "asset_pointer": "x" }, { "text": "Where?" }, null] });
    mapping["c"]["message"]["recipient"] = json!("web");
    mapping["e"]["message"]["content"] = json!({ "content_type": "thoughts", "text": { "steps": [] } });
    assert_eq!(outline(json!({ "mapping": mapping }).to_string()), ["Where?|【注意】In Hull."]);
}

#[test]
fn an_undated_message_takes_the_time_before_it() {
    let mapping = json!({ "a": node("", "user", 0, "a"), "b": node("a", "assistant", 9, "b"), "c": node("b", "user", 0, "c") });
    let file = json!({ "create_time": 7.25, "mapping": mapping }).to_string();
    let Item::Conversation(chat) = &read_in_pieces(file.as_bytes(), 5).unwrap()[0] else { panic!() };
    assert_eq!(chat.messages.iter().map(|m| m.at.unwrap()).collect::<Vec<_>>(), [7250, 9000, 9000]);
}

#[test]
fn a_chat_marked_as_not_to_be_remembered_says_so() {
    for (mark, wanted) in [(json!(true), true), (json!(false), false), (Value::Null, false)] {
        let file =
            json!({ "is_do_not_remember": mark, "mapping": { "a": node("", "user", 1, "a") } }).to_string();
        let Item::Conversation(chat) = &read_in_pieces(file.as_bytes(), 5).unwrap()[0] else { panic!() };
        assert_eq!(chat.do_not_remember, wanted);
    }
}

#[test]
fn claude_follows_the_newest_branch_of_a_tree_and_all_of_a_list() {
    let root = "00000000-0000-4000-8000-000000000000";
    let message = |id: &str, parent: &str, minute: u8| {
        let content = json!([{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": id }]);
        json!({ "uuid": id, "parent_message_uuid": parent, "sender": "human", "text": "hm",
            "created_at": format!("2026-03-01T10:0{minute}:00.000000Z"), "content": content })
    };
    let tree = [message("a", root, 0), message("a2", root, 2), message("b2", "a2", 3), message("b", "a", 1)];
    assert_eq!(outline(json!({ "chat_messages": tree }).to_string()), ["a2|b2"]);
    assert_eq!(
        outline(json!({ "chat_messages": tree, "current_leaf_message_uuid": "b" }).to_string()),
        ["a|b"]
    );
    assert_eq!(outline(json!({ "chat_messages": tree[..2] }).to_string()), ["a|a2"]);
}

#[test]
fn half_an_emoji_becomes_a_replacement_character() {
    let file =
        r#"{"chat_messages": [{"sender": "human", "text": "\ud83d \ud83d\ude00 \ude00 \\ud83d \ud55c"}]}"#;
    assert_eq!(outline(file), ["\u{fffd} 😀 \u{fffd} \\ud83d 한"]);
}

#[test]
fn a_bad_conversation_costs_only_itself() {
    let good = json!({ "mapping": { "a": node("", "user", 1, "fine") } });
    let looped = json!({ "title": "Loop", "mapping": { "a": node("b", "user", 1, "x"), "b": node("a", "user", 1, "y") } });
    let mistyped = json!({ "name": "Typo", "chat_messages": "private words" });
    let lines =
        outline(json!([looped, good, null, mistyped, { "title": "New", "mapping": {} }, good]).to_string());
    assert_eq!(
        lines[..3],
        [
            "skipped Loop: entry 1: its messages form a loop",
            "fine",
            "skipped : entry 3: it is not a JSON object"
        ]
    );
    assert!(
        lines[3].starts_with("skipped Typo: entry 4: invalid type: string, expected a sequence"),
        "{lines:?}"
    );
    assert_eq!(lines[4..], ["skipped New: entry 5: it has no text", "fine"]);
}

#[test]
fn an_oversized_conversation_is_skipped() {
    let file = [&b"{\"x\":\""[..], &vec![b'a'; 64 << 20], b"\"}\n", flat_claude("after").as_bytes()].concat();
    assert_eq!(outline(file), ["skipped : entry 1: it is over 64 MiB of JSON", "after"]);
}

#[test]
fn other_files_are_refused_by_name() {
    let manifest = json!({ "files": [{ "url": "https://example.com/conversations-000.zip" }] }).to_string();
    let cases: &[(&[u8], &str)] = &[
        (b"", "it is empty"),
        (b"%PDF-1.7", "a PDF"),
        (b"\n<!doctype html>", "a web page"),
        (b"\xff\xfe[\0", "UTF-16"),
        (b"hi", "neither a zip file nor JSON"),
        (br#"[{"role": "user"}]"#, "neither ChatGPT's"),
        (manifest.as_bytes(), "Download the zip files"),
        (&zip(PLAIN, &[("users.json", b"[]")]), "holds no conversations"),
    ];
    for (bytes, words) in cases {
        assert!(refusal(bytes).contains(words), "{}", refusal(bytes));
    }
    assert!(outline("\u{feff} []").is_empty());
}

#[test]
fn archive_faults_are_named() {
    let stored = Style { deflate: false, descriptor: None };
    let (first, second) = (flat_claude("one"), flat_claude("two"));
    let file = zip(
        stored,
        &[("conversations-0.json", first.as_bytes()), ("conversations-1.json", second.as_bytes())],
    );
    let with = |at: usize, byte: u8| [&file[..at], &[byte], &file[at + 1..]].concat();
    assert!(outline(with(6, 1))[1].contains("conversations-0.json: it is protected by a password"));
    assert!(outline(with(8, 12))[1].contains("not compressed with Deflate"));
    assert!(outline(with(14, 0))[2].contains("damaged"));
    let cut = outline(&file[..file.len() - 60]);
    assert_eq!(cut, ["one", "skipped conversations-1.json: the archive breaks off; download it again"]);
}

#[test]
fn one_step_is_small_however_well_the_input_is_compressed() {
    let mut reader = ExportParser::default();
    reader.feed(&zip(PLAIN, &[("conversations.json", &vec![b' '; 8 << 20])]));
    assert!(std::iter::from_fn(|| reader.step().then_some(())).count() >= 32);
}

fn styles() -> impl Strategy<Value = Style> {
    (any::<bool>(), prop::sample::select(vec![None, Some(4), Some(8)]))
        .prop_map(|(deflate, descriptor)| Style { deflate, descriptor })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_kind_of_zip_reads_the_same_in_pieces_of_any_size(style in styles(), size in 1..200usize) {
        let file = sharded(style);
        prop_assert_eq!(outline(&file), [r#"one "}]\"#, "two", "三"]);
        prop_assert_eq!(read_in_pieces(&file, size), read_in_pieces(&file, file.len()));
    }

    #[test]
    fn a_cut_archive_never_passes_as_whole(style in styles(), cut in any::<prop::sample::Index>()) {
        let file = sharded(style);
        let items = read_in_pieces(&file[..cut.index(file.len() - 46)], 64);
        prop_assert!(items.is_err() || items.unwrap().iter().any(|item| matches!(item, Item::Skip(_))));
    }

    #[test]
    fn damage_invents_no_conversations(
        style in styles(),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
    ) {
        let mut file = sharded(style);
        for (at, byte) in damage {
            *at.get_mut(&mut file) = byte;
        }
        let items = read_in_pieces(&file, 37).unwrap_or_default();
        prop_assert!(items.iter().filter(|item| matches!(item, Item::Conversation(_))).count() <= 3);
    }
}
