//! Facts that the app's model found. They are held to the same rule as the built-in ones: only the user's
//! own words teach.

use std::borrow::Cow;

use serde::Deserialize;

use super::change::{Change, Effect, Kind, Relation};
use super::extract::{Finding, Strength};
use super::ledger::{Ledger, View};
use crate::base::{Role, Said};
use crate::language::own_words::own_words;

const STANCES: [&str; 4] = ["likes", "dislikes", "prefers", "avoids"];
const MAX_KEY_CHARS: usize = 80;
const MAX_VALUE_CHARS: usize = 400;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub kind: Kind,
    pub key: String,
    pub value: String,
    /// The number that the model was given for the message.
    pub message: usize,
    pub quote: String,
}

impl Ledger {
    /// The change for a proposal whose quotation is in one of the user's own sentences, as `mask` showed it to
    /// the model. It counts as stated if the sentence holds the value too, and otherwise waits for review.
    pub fn propose(
        &self,
        proposal: Proposal,
        said: &Said,
        thread: &str,
        mask: &dyn Fn(&str) -> Cow<str>,
        view: &View,
    ) -> Option<Change> {
        let Proposal { kind, key, value, quote, .. } = proposal;
        let fits = |text: &str, most| (1..=most).contains(&text.trim().chars().count());
        let is_taste = kind == Kind::Preference;
        if said.role != Role::User
            || !(fits(&key, MAX_KEY_CHARS) && fits(&value, MAX_VALUE_CHARS) && fits(&quote, usize::MAX))
            || (is_taste && !STANCES.contains(&value.as_str()))
            || kind == Kind::Note
        {
            return None;
        }
        let sentence = own_words(said.text)
            .into_iter()
            .find(|range| mask(&said.text[range.clone()]).contains(quote.trim()))?;
        let typed = said.text[sentence.clone()].to_lowercase();
        let holds = |text: &str| typed.contains(&text.trim().to_lowercase());
        // What the built-in reading took from this sentence stands, and is not said twice.
        let is_known = self.under(said.id).any(|record| {
            let known = &record.entry;
            let same =
                if is_taste { known.quote.is_some() } else { known.value.eq_ignore_ascii_case(&value) };
            same && known.origin != super::Origin::Inferred
                && known.taught.as_ref().is_some_and(|taught| taught.start == sentence.start)
        });
        // A value that the model saw masked is not the user's value.
        if is_known || (!holds(&value) && value.contains('[')) {
            return None;
        }
        let is_stated = match kind {
            Kind::Preference => holds(&key),
            Kind::Definition => holds(&key) && holds(&value),
            _ => holds(&value),
        };
        let finding = Finding {
            key,
            value,
            kind,
            effect: Effect::States,
            relation: if kind == Kind::Definition { Relation::Defines } else { Relation::MapsTo },
            strength: if is_stated { Strength::Plain } else { Strength::Hint },
            updates_only: false,
            wanted: true,
            leaves: None,
            quote: is_taste.then(|| sentence.clone()),
            sentence,
        };
        self.admit(finding, said, thread, view)
    }
}
