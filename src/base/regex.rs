//! Regular expressions. In WebAssembly they are the host's own, which is the syntax that apps write them in
//! and costs no download. Native tests use `regex-lite`.

use std::ops::Range;

#[cfg(all(target_arch = "wasm32", feature = "web"))]
use js_sys::{Array, JsString, Reflect, RegExp, wasm_bindgen::JsCast};

#[derive(Clone, Debug)]
pub struct Regex(
    #[cfg(all(target_arch = "wasm32", feature = "web"))] RegExp,
    #[cfg(not(all(target_arch = "wasm32", feature = "web")))] regex_lite::Regex,
);

impl Regex {
    /// `text` as an expression that matches only it.
    pub fn escape(text: &str) -> String {
        let is_special = |c: &char| r"\^$.*+?()[]{}|".contains(*c);
        text.chars().flat_map(|c| is_special(&c).then_some('\\').into_iter().chain([c])).collect()
    }
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
impl Regex {
    /// The error is the reason in words.
    pub fn new(source: &str, flags: &str) -> Result<Regex, String> {
        let flags: String = flags.chars().filter(|flag| "imsuv".contains(*flag)).chain(['g']).collect();
        // `RegExp::new` would throw through the Rust frames above it.
        let made = Reflect::construct(
            &RegExp::new("", "").constructor(),
            &Array::of2(&source.into(), &flags.into()),
        );
        made.map(|regex| Regex(regex.unchecked_into()))
            .map_err(|error| error.unchecked_into::<js_sys::Error>().message().into())
    }

    pub fn is_match(&self, text: &str) -> bool {
        JsString::from(text).search(&self.0) >= 0
    }

    /// The byte range of each match.
    pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        let (mut chars, mut unit, mut byte) = (text.chars(), 0, 0);
        let mut byte_at = |wanted: usize| {
            while unit < wanted
                && let Some(passed) = chars.next()
            {
                (unit, byte) = (unit + passed.len_utf16(), byte + passed.len_utf8());
            }
            byte
        };
        let matches = JsString::from(text).match_all(&self.0).into_iter().flatten();
        let ranges = matches.filter_map(|found| {
            let start = Reflect::get(&found, &"index".into()).ok()?.as_f64()? as usize;
            let length =
                found.unchecked_into::<Array>().get(0).unchecked_into::<JsString>().length() as usize;
            Some(byte_at(start)..byte_at(start + length))
        });
        ranges.collect()
    }
}

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
impl Regex {
    pub fn new(source: &str, flags: &str) -> Result<Regex, String> {
        let mut builder = regex_lite::RegexBuilder::new(source);
        builder
            .case_insensitive(flags.contains('i'))
            .multi_line(flags.contains('m'))
            .dot_matches_new_line(flags.contains('s'));
        builder.build().map(Regex).map_err(|error| error.to_string())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        self.0.find_iter(text).map(|found| found.range()).collect()
    }
}
