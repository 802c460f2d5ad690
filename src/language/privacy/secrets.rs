//! The scan for secrets. One shift-and automaton looks for every cue at a table look-up a byte, and the
//! slower readers run only where it stops.

use super::{Span, keys, numbers, run_end, run_start};

/// `#` is any digit, and letters match in either case. The bytes of all cues must fit in 64 bits.
const CUES: [&[u8]; 18] = [
    b"#",
    b"_",
    b"sk-",
    b"pat-",
    b"akia",
    b"aiza",
    b"eyj",
    b"pass",
    b"pw",
    b"pin",
    b"secr",
    b"toke",
    b"key",
    b"bearer",
    b"://",
    b"y---",
    "密".as_bytes(),
    "令".as_bytes(),
];

struct Automaton {
    /// For each byte, the places in the cues where it may stand.
    places: [u64; 256],
    first: u64,
    last: u64,
}

static AUTOMATON: Automaton = {
    let mut built = Automaton { places: [0; 256], first: 0, last: 0 };
    let (mut cue, mut bit) = (0, 0);
    while cue < CUES.len() {
        built.first |= 1 << bit;
        let mut at = 0;
        while at < CUES[cue].len() {
            let mut byte = 0;
            while byte < 256 {
                let wanted = CUES[cue][at];
                if (byte as u8).to_ascii_lowercase() == wanted && wanted != b'#'
                    || wanted == b'#' && (byte as u8).is_ascii_digit()
                {
                    built.places[byte] |= 1 << bit;
                }
                byte += 1;
            }
            (at, bit) = (at + 1, bit + 1);
        }
        built.last |= 1 << (bit - 1);
        cue += 1;
    }
    built
};

/// The position of the last byte of the first cue in `bytes`.
fn next_cue(bytes: &[u8]) -> Option<usize> {
    let mut state = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        state = (state << 1 | AUTOMATON.first) & AUTOMATON.places[usize::from(byte)];
        if state & AUTOMATON.last != 0 {
            return Some(at);
        }
    }
    None
}

pub fn in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn find(text: &str) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut from = 0;
    while let Some(at) = next_cue(&text.as_bytes()[from..]).map(|at| from + at) {
        let (found, end) = match text.as_bytes()[at] {
            b'/' => (keys::in_url(text, at + 1), at + 1),
            0x80.. => (keys::after_chinese_label(text, at - 2), at + 1),
            _ => {
                let token = from + run_start(&text[from..], at - from, in_token)..run_end(text, at, in_token);
                let found = keys::by_prefix(text, token.clone())
                    .or_else(|| keys::after_label(text, token.clone()))
                    .or_else(|| numbers::at(text, token.clone()));
                (found, token.end)
            }
        };
        from = found.map_or(end, |span| span.end.max(end));
        let floor = spans.last().map_or(0, |last| last.end);
        spans.extend(found.map(|span| Span { start: span.start.max(floor), ..span }));
    }
    spans
}
