//! Regular expressions in JavaScript's syntax, which is what apps write their patterns in.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Regex(regress::Regex);

impl Regex {
    /// The error is the reason in words.
    pub fn new(source: &str, flags: &str) -> Result<Regex, String> {
        regress::Regex::with_flags(source, flags).map(Regex).map_err(|error| error.text)
    }

    /// `text` as an expression that matches only it.
    pub fn escape(text: &str) -> String {
        regress::escape(text)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.find(text).is_some()
    }

    /// The byte range of each match.
    pub fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        self.0.find_iter(text).map(|found| found.range()).collect()
    }
}
