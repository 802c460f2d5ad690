//! Regular expressions in JavaScript's syntax, which is what apps write their patterns in.
//!
//! Under JavaScript they are the host's own, since `regress` and its Unicode tables would add about 100 KB to the
//! download. Elsewhere, as in native tests, `regress` reads the same syntax.

pub use engine::Regex;

impl Regex {
    /// `text` as an expression that matches only it.
    pub fn escape(text: &str) -> String {
        let is_special = |c: &char| r"\^$.*+?()[]{}|".contains(*c);
        text.chars().flat_map(|c| is_special(&c).then_some('\\').into_iter().chain([c])).collect()
    }
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod engine {
    use std::ops::Range;

    use js_sys::{Array, JsString, Reflect, RegExp, wasm_bindgen::JsCast};

    #[derive(Clone, Debug)]
    pub struct Regex(RegExp);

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
}

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
mod engine {
    use std::ops::Range;

    #[derive(Clone, Debug)]
    pub struct Regex(regress::Regex);

    impl Regex {
        pub fn new(source: &str, flags: &str) -> Result<Regex, String> {
            regress::Regex::with_flags(source, flags).map(Regex).map_err(|error| error.text)
        }

        pub fn is_match(&self, text: &str) -> bool {
            self.0.find(text).is_some()
        }

        pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
            self.0.find_iter(text).map(|found| found.range()).collect()
        }
    }
}
