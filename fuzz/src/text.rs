//! The readers of natural language. Bytes that are not UTF-8 become U+FFFD, which is three bytes wide.

use std::sync::{LazyLock, Once};

use kedge::base::{Millis, Role, Said};
use kedge::language::dates::{self, Zone};
use kedge::language::privacy::{Level, Personal, Redactor, Span};
use kedge::language::tokens::{self, Model, Tokenizer};
use kedge::memory::facts;
use kedge::language::references;
use kedge::language::rules;
use kedge::memory::summary;
use kedge::language::text;
use kedge::language::topics;

use crate::tab::NOW;

/// The last moment of a JavaScript `Date`.
const LAST: Millis = 8_640_000_000_000_000;

struct Ahead(Millis);

impl Zone for Ahead {
    fn offset(&self, _: Millis) -> Millis {
        self.0
    }
}

pub fn date(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for (now, hours) in [(NOW, 8), (1_709_164_800_000, -11), (LAST, 14), (-LAST, 0)] {
        if let Some((start, end)) = dates::time_range(&text, now, &Ahead(hours * 3_600_000)) {
            assert!(start < end);
        }
    }
}

fn personal(text: &str) -> Vec<Span> {
    static PERSONAL: LazyLock<Personal> =
        LazyLock::new(|| Personal::new(include_bytes!("../../assets/names.bin")).expect("the names load"));
    PERSONAL.find(text)
}

/// Every reader on one text. A `~` divides it where a reader takes two.
pub fn readers(input: &[u8]) {
    static TOPICS: Once = Once::new();
    TOPICS.call_once(|| topics::load(include_bytes!("../../assets/topics.bin").to_vec()).expect("it loads"));

    let whole = String::from_utf8_lossy(input);
    let (first, second) = whole.split_once('~').unwrap_or((&whole, &whole));
    let chat =
        [Said::new(Role::User, first), Said::new(Role::Assistant, second), Said::new(Role::User, second)];

    text::terms(&whole);
    text::clip(&whole, input.len() / 4);
    let redactor = Redactor::new(Level::Strict, &[], personal).expect("there is no pattern to refuse");
    let mut ranges = [text::sentences(&whole), facts::own_words(&whole)].concat();
    ranges.extend(redactor.spans(&whole).iter().map(|span| span.start..span.end));
    assert!(ranges.into_iter().all(|range| whole.get(range).is_some()));
    redactor.mask(&whole);

    rules::constraints(first);
    rules::role(first);
    rules::vagueness(first);
    rules::changes(second, &[first]);
    rules::displaces(second, first);
    rules::lifts(second, first);
    rules::evident_check(first).map(|check| check.broken_by(second));

    references::resolve(first, &chat);
    references::step(second, 2);
    summary::line(&chat[0]);
    summary::digest(&chat, input.len() / 2);
    topics::shifts(&chat, None);
    tokens::estimate(&whole, Tokenizer::ClaudeNew);
    Model::named(first).image(Some(second), None);
    Model::named(first).pdf(Some(second));
}
