//! What "strict" adds to masking. It is a WebAssembly module of its own, loaded only for that level.

use super::lexicon::Lexicon;
use super::{Span, contacts, han, merge, people, streets};
use crate::base::Result;

/// Every kind of span that `Personal` finds. The module reports a kind by its place here.
pub const PERSONAL_KINDS: [&str; 7] = ["name", "place", "address", "phone", "email", "url", "ip"];

pub struct Personal(Lexicon);

impl Personal {
    /// Takes the bytes of `assets/names.bin`.
    pub fn new(names: &[u8]) -> Result<Personal> {
        Lexicon::parse(names).map(Personal)
    }

    /// Names, phone numbers and addresses, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<Span> {
        let words = people::words(text, &self.0);
        let spans =
            merge(merge(contacts::find(text), streets::find(text, &words)), people::find(text, &words));
        if text.is_ascii() {
            return spans;
        }
        let folded = crate::language::text::fold(text);
        merge(merge(spans, streets::find_chinese(&folded)), han::find(&folded, &self.0))
    }
}
