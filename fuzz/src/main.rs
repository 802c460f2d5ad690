//! Fuzzes the parsers that Kedge has of its own. An input's first byte picks the parser, so that all of
//! them share one build; `KEDGE_FUZZ=<name>` sends every input to one.

#![no_main]

mod stored;
mod tab;
mod text;
mod turns;

use std::sync::LazyLock;

type Target = fn(&[u8]);

/// Each with the first byte of its seeds.
const TARGETS: [(u8, &str, Target); 9] = [
    (b'R', "request", turns::request),
    (b'S', "stream", turns::stream),
    (b'I', "import", stored::import),
    (b'E', "export", stored::export),
    (b'V', "vault", stored::vault),
    (b'F', "frame", stored::frame),
    (b'D', "date", text::date),
    (b'T', "text", text::readers),
    (b'C', "chat", turns::chat),
];

static ONLY: LazyLock<Option<u8>> = LazyLock::new(|| {
    let wanted = std::env::var("KEDGE_FUZZ").ok()?;
    Some(TARGETS.iter().find(|(_, name, _)| *name == wanted).expect("KEDGE_FUZZ names no target").0)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&first, rest)) = input.split_first()
        && let Some((.., target)) = TARGETS.iter().find(|(tag, ..)| *tag == ONLY.unwrap_or(first))
    {
        target(rest);
    }
});
