//! Files and bytes: other products' exports, Kedge's own, the vault's records and sync frames.
//!
//! A fuzzer cannot forge a seal, so what is stored is reached by patching a real vault and sealing it again.

use std::sync::LazyLock;

use kedge::engine::testing::{KEY, bytes};
use kedge::formats::import::ExportParser;
use kedge::sync::wire::{self, Notice, Reply, Request};
use kedge::sync::{Cipher, Token};
use kedge::formats::encryption::{Keyring, Sealer, Secret, SecretKind, VaultKey, deflate, inflate};
use serde_json::json;

use crate::tab::{Store, Tab, random};

const CHAT: &str = r#"{"model":"m","system":"Be brief.","messages":[{"role":"user","content":"I live in Oslo."},
    {"role":"assistant","content":"Noted."},{"role":"user","content":"Never say maybe. 我的船叫海燕。"}]}"#;

struct Sample {
    store: Store,
    key: VaultKey,
    export: Vec<u8>,
}

static SAMPLE: LazyLock<Sample> = LazyLock::new(|| {
    let mut tab = Tab::empty();
    tab.prepare("anthropic", 1000, CHAT).expect("the sample is a request");
    tab.record(r#"{"role":"assistant","content":[{"type":"text","text":"Drop the anchor, maybe."}]}"#);
    let export = bytes(tab.call("export", json!({ "plaintext": true })).expect("the sample is exported"));
    tab.call("upkeep", json!(true));
    let key = Secret::raw(SecretKind::Key, &KEY)
        .and_then(|secret| Keyring::decode(&tab.store()["keyring"])?.unlock(&[secret]));
    Sample { store: tab.store(), key: key.expect("the sample unlocks"), export }
});

/// `edit` is a place in two bytes, how many bytes to remove there, and those to put in their stead.
fn patched(mut bytes: Vec<u8>, edit: &[u8]) -> Vec<u8> {
    if let [high, low, removed, inserted @ ..] = edit {
        let start = usize::from(u16::from_be_bytes([*high, *low])) % (bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + usize::from(*removed)), inserted.iter().copied());
    }
    bytes
}

/// A ChatGPT or Claude export, bare or zipped, fed in pieces whose size is the first byte.
pub fn import(input: &[u8]) {
    let Some((size, file)) = input.split_first() else { return };
    let mut reader = ExportParser::default();
    for piece in file.chunks(usize::from(*size) + 1) {
        reader.feed(piece);
        while !reader.is_done() && reader.step() {
            reader.take();
        }
    }
    let _ = reader.finish();
}

/// A plaintext export: after `=` a whole file, and otherwise a patch to the sample's.
pub fn export(input: &[u8]) {
    let mut tab = Tab::empty();
    let file = input.strip_prefix(b"=").map_or_else(|| patched(SAMPLE.export.clone(), input), <[u8]>::to_vec);
    if tab.call("import", json!({ "file": file })).is_some() {
        tab.read_back();
        tab.prepare("anthropic", 60, CHAT);
    }
}

/// The first byte picks a record, and the rest patches it: as it is stored, or for a capital letter under its seal.
pub fn vault(input: &[u8]) {
    const LABELS: [&str; 5] = ["head", "record 0", "record 1", "summary 0", "index 0"];
    let Some((&pick, edit)) = input.split_first() else { return };
    let mut store = SAMPLE.store.clone();
    if pick.is_ascii_uppercase() {
        let mut sealer = Sealer::new(&SAMPLE.key, "records", random());
        let label = LABELS[usize::from(pick - b'A') % LABELS.len()];
        let name = if label == "head" { label.into() } else { sealer.name(label) };
        let Some(plain) = store.get(&name).and_then(|sealed| sealer.open(label, sealed.clone()).ok()) else {
            return;
        };
        let plain = match inflate(&plain) {
            Ok(text) => deflate(&String::from_utf8_lossy(&patched(text.into_bytes(), edit))),
            Err(_) => patched(plain, edit),
        };
        store.insert(name, sealer.seal(label, plain));
    } else if let Some(bytes) = store.values_mut().nth(usize::from(pick) % SAMPLE.store.len()) {
        *bytes = patched(std::mem::take(bytes), edit);
    }
    if let Some(mut tab) = Tab::open(store) {
        tab.read_back();
        tab.call("audit", json!(null));
        tab.prepare("anthropic", 60, CHAT);
    }
}

/// The input as each kind of message, as the inside of a batch, and as a sign-in token.
pub fn frame(input: &[u8]) {
    let _ = (wire::decode::<Request>(input), wire::decode::<Notice>(input));
    if let Ok(reply) = wire::decode::<Reply>(input) {
        assert_eq!(wire::encode(&reply).and_then(|bytes| wire::decode::<Reply>(&bytes)).ok(), Some(reply));
    }
    let _ = Token::read(&String::from_utf8_lossy(input));

    let (ids, text) = input.split_at(input.len().min(12));
    let deflated = wire::encode(&([0_u64; 3], ids, deflate(&String::from_utf8_lossy(text))));
    let (mut sealer, cipher) =
        (Sealer::new(&SAMPLE.key, "sync", random()), Cipher::new(&SAMPLE.key, random()));
    for batch in [input.to_vec(), deflated.expect("a batch encodes")] {
        let _ = cipher.open(&sealer.seal("batch", batch));
    }
}
