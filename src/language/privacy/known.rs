//! Secrets that were found in one message, so that they can be masked where another repeats them with no label.

use aho_corasick::MatchKind;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;

use super::Span;
use super::values::looks_random;
use crate::base::Sort;
use crate::language::lists::lists;
use crate::language::phrases::Phrases;
use crate::language::text::{fold, is_spaced, lead, tail};

lists!("secrets.txt" as Phrases: SECRET_TALK);

/// A masked value. It has no `Debug`, so that it stays out of logs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Secret {
    pub kind: &'static str,
    pub value: String,
}

impl Secret {
    /// A secret that was stored.
    pub fn new(kind: &str, value: &str) -> Secret {
        let known =
            ["password", "key", "card", "bank", "id", "seed"].into_iter().find(|known| *known == kind);
        Secret { kind: known.unwrap_or("masked"), value: value.to_owned() }
    }
}

/// A set of secrets, ready to be searched for in one pass. Build it once for many texts.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    secrets: Vec<Secret>,
    automaton: Option<NFA>,
}

impl KnownSecrets {
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> KnownSecrets {
        let mut secrets: Vec<Secret> = secrets.into_iter().filter(|secret| secret.value.len() >= 3).collect();
        // A number that was typed in groups may come back in one piece.
        let grouped = secrets
            .iter()
            .filter(|secret| secret.value.starts_with(char::is_numeric) && secret.value.contains([' ', '-']));
        let joined: Vec<Secret> =
            grouped.map(|secret| Secret { value: secret.value.replace([' ', '-'], ""), ..*secret }).collect();
        secrets.extend(joined);
        secrets.order();
        secrets.dedup();
        let mut builder = NFA::builder();
        // A DFA would take a megabyte for one private key.
        builder.prefilter(false).match_kind(MatchKind::LeftmostLongest).ascii_case_insensitive(true);
        let values = secrets.iter().map(|secret| &secret.value);
        KnownSecrets {
            automaton: (!secrets.is_empty()).then(|| builder.build(values).ok()).flatten(),
            secrets,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Where `text` repeats one of them.
    pub fn find(&self, text: &str) -> Vec<Span> {
        let Some(matches) = self.automaton.as_ref().and_then(|nfa| nfa.try_find_iter(text.into()).ok())
        else {
            return if self.is_empty() { Vec::new() } else { super::everything(text) };
        };
        let repeats = matches.filter_map(|found| {
            let Secret { kind, value } = &self.secrets[found.pattern()];
            let (before, after) = (tail(&text[..found.start()], 80), lead(&text[found.end()..], 80));
            let is_whole = !before.ends_with(is_spaced) && !after.starts_with(is_spaced);
            let is_repeat = if is_common(value) {
                let is_mentioned = before.ends_with(['"', '\'', '`', '*', '“', '‘', '「'])
                    || before.is_empty() && after.len() <= 1;
                is_whole
                    && (is_mentioned || SECRET_TALK.within(&fold(before)) || SECRET_TALK.within(&fold(after)))
            } else {
                is_whole || value.len() >= 8
            };
            is_repeat.then(|| Span::new(kind, found.range()))
        });
        repeats.collect()
    }
}

/// Whether `value` may also be an ordinary word, a year or a small number.
fn is_common(value: &str) -> bool {
    let is_word = value.len() <= 9 && value.chars().all(char::is_alphabetic) && !looks_random(value);
    is_word
        || value.len() == 3
        || value.len() == 4
            && value
                .parse()
                .is_ok_and(|number: u32| (1900..2100).contains(&number) || number.is_multiple_of(100))
}
