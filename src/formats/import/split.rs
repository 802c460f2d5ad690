//! Finds each outermost object in JSON that arrives in pieces: the elements of an array, a lone object,
//! or JSON Lines. It follows only strings and brackets; serde_json reads each object afterwards, so
//! that a fault inside one costs only that one.

use memchr::memchr2;

/// The most JSON that one conversation may take.
pub(super) const LARGEST_OBJECT: usize = 64 << 20;

pub(super) enum Element {
    Object(Vec<u8>),
    TooLarge,
    /// An element that is not an object.
    Stray,
}

#[derive(Default)]
pub(super) struct Splitter {
    /// The part of the current object seen so far. Once too long it stops growing.
    object: Vec<u8>,
    /// Brackets open within the current element.
    depth: u64,
    in_array: bool,
    in_stray: bool,
    in_string: bool,
    escaped: bool,
}

impl Splitter {
    pub fn push(&mut self, input: &[u8], mut found: impl FnMut(Element)) {
        let (mut start, mut at) = (0, 0);
        while let Some(&byte) = input.get(at) {
            if self.in_string {
                at += self.skip_string(&input[at..]);
                continue;
            }
            at += 1;
            match (byte, self.depth) {
                (b'[', 0) if !self.in_array => self.in_array = true,
                (b']', 0) => (self.in_array, self.in_stray) = (false, false),
                (b',', 0) => self.in_stray = false,
                (b'{' | b'[', 0) => (start, self.depth) = (at - 1, 1),
                (_, 0) if !byte.is_ascii_whitespace() => {
                    self.in_string = byte == b'"';
                    if !std::mem::replace(&mut self.in_stray, true) {
                        found(Element::Stray);
                    }
                }
                (b'"', _) => self.in_string = true,
                (b'{' | b'[', _) => self.depth += 1,
                (b'}' | b']', 1) => {
                    (self.depth, self.in_stray) = (0, false);
                    self.keep(&input[start..at]);
                    found(match std::mem::take(&mut self.object) {
                        object if object.len() > LARGEST_OBJECT => Element::TooLarge,
                        object if object.starts_with(b"{") => Element::Object(object),
                        _ => Element::Stray,
                    });
                }
                (b'}' | b']', _) => self.depth -= 1,
                _ => {}
            }
        }
        if self.depth > 0 {
            self.keep(&input[start..]);
        }
    }

    /// Whether the input may end here.
    pub fn is_complete(&self) -> bool {
        self.depth == 0 && !self.in_array && !self.in_string
    }

    /// Passes over string content up to its next quote or backslash, and returns how many bytes that was.
    fn skip_string(&mut self, rest: &[u8]) -> usize {
        if std::mem::take(&mut self.escaped) {
            return 1;
        }
        let Some(found) = memchr2(b'"', b'\\', rest) else { return rest.len() };
        self.escaped = rest[found] == b'\\';
        self.in_string = self.escaped;
        found + 1
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = (LARGEST_OBJECT + 1).saturating_sub(self.object.len());
        let bytes = &bytes[..bytes.len().min(room)];
        // Plain doubling could reserve twice the limit.
        if self.object.len() + bytes.len() > LARGEST_OBJECT / 2 {
            self.object.reserve_exact(room);
        }
        self.object.extend_from_slice(bytes);
    }
}
