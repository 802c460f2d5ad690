//! Turns what the user says, and what the app asks for, into changes.

use serde::Deserialize;

use super::attributes::Attribute;
use super::certainty::{Certainty, certainty};
use super::change::{Change, Effect, Entry, Kind, Origin, Relation, Taught};
use super::extract::{Finding, Strength, answered, findings};
use super::ledger::{Ledger, Record, View};
use super::slots::Slots;
use crate::base::{Code, Id, Millis, Result, Role, Said};

const MAX_KEY_CHARS: usize = 200;
const MAX_VALUE_CHARS: usize = 8000;
/// Nobody tells this much about themselves at once; the rest of such a message is some kind of list.
const MAX_PER_MESSAGE: usize = 48;

/// A fact as the app gives it.
#[derive(Clone, Debug, Default, Deserialize, tsify::Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct Remember {
    pub key: String,
    pub value: String,
    /// `"stated"` or `"inferred"` lowers the confidence. Anything else names where the fact came from.
    pub source: Option<String>,
    pub expires: Option<Millis>,
    /// Milliseconds for which the fact lasts after each use.
    pub sliding: Option<Millis>,
    pub invalidated_by: Vec<String>,
    pub locked: bool,
    /// Keep the key's other values.
    pub add: bool,
    pub scope: Option<String>,
    pub relation: Relation,
}

fn check_text(name: &str, text: &str, most: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Code::InvalidArgument.because(format!("a fact's {name} must not be empty")));
    }
    if text.chars().count() > most {
        return Err(Code::TooLarge.because(format!("a fact's {name} may have at most {most} characters")));
    }
    Ok(())
}

impl Ledger {
    /// What a message teaches, given the assistant's message that it `answers`. Ids come from the message and the
    /// words, so every device gives the same.
    pub fn learn(&self, said: &Said, answers: Option<&str>, thread: &str, view: &View) -> Vec<Change> {
        if said.role != Role::User {
            return Vec::new();
        }
        let mut found = findings(said.text);
        if let Some(assistant) = answers.filter(|_| found.is_empty()) {
            found = answered(assistant, said.text);
        }
        let found = found.into_iter().take(MAX_PER_MESSAGE);
        found.filter_map(|finding| self.admit(finding, said, thread, view)).collect()
    }

    /// Whether the person whom an entry is about has another value for an attribute.
    fn knows(&self, entry: &Entry, slots: &Slots, attribute: Attribute, view: &View) -> bool {
        let other = || Slots::of(&Entry { key: attribute.key(false).to_owned(), ..entry.clone() });
        let asked = if slots.attribute == Some(attribute) { slots } else { &other() };
        self.current(asked, false, view).is_some_and(|known| known.slots.claim != slots.claim)
    }

    pub(super) fn admit(&self, finding: Finding, said: &Said, thread: &str, view: &View) -> Option<Change> {
        let Finding { key, value, kind, effect, relation, sentence, .. } = finding;
        let place = (sentence.start as u64).to_le_bytes();
        let mut entry = Entry {
            id: Id::of(&[b"fact", &said.id.0, &place, key.as_bytes(), value.as_bytes()]),
            at: said.at,
            key,
            value,
            kind,
            origin: if finding.strength == Strength::Hint { Origin::Inferred } else { Origin::Stated },
            effect,
            relation,
            wanted: finding.wanted,
            quote: finding.quote.and_then(|quote| said.text.get(quote)).map(str::to_owned),
            taught: Some(Taught {
                message: said.id,
                thread: thread.to_owned(),
                start: sentence.start,
                end: sentence.end,
            }),
            scope: view.scope.map(str::to_owned),
            ..Entry::default()
        };
        if let Some(left) = finding.leaves {
            let job = Entry { key: Attribute::Employer.key(false).to_owned(), value: left, ..entry.clone() };
            if self.current(&Slots::of(&job), true, view).is_some() {
                entry.key = job.key;
            }
        }
        let mut slots = Slots::of(&entry);
        if let Some(attribute) = slots.attribute.filter(|_| effect != Effect::Ends) {
            let knows = |attribute| self.knows(&entry, &slots, attribute, view);
            match certainty(&entry, attribute, &said.text[sentence], &knows) {
                Certainty::Replaces => {}
                Certainty::StandsBeside => entry.adds = true,
                Certainty::Guess => entry.origin = Origin::Inferred,
                Certainty::Nothing => return None,
            }
            slots = Slots::of(&entry);
        }
        let known = self.current(&slots, false, view);
        entry.wanted |= known.is_some() && (kind == Kind::Preference || finding.updates_only);
        match known {
            // The app finds the new value under the key that it chose.
            Some(known) if known.entry.kind == Kind::Attribute && kind == Kind::Attribute => {
                entry.key.clone_from(&known.entry.key);
            }
            _ if finding.updates_only => return None,
            _ => {}
        }
        // Saying again what the app entered, or hinting at what is known, would only weaken it.
        let is_known = self.current(&slots, true, view).is_some_and(|known| {
            known.slots.claim == slots.claim && (!known.entry.is_talk() || entry.origin == Origin::Inferred)
        });
        let adds_nothing = is_known && effect != Effect::Ends;
        if said.at == view.now {
            self.put_last(&mut entry);
        }
        (!adds_nothing && !self.is_locked(&slots, &entry, view)).then(|| Change::Set(Box::new(entry)))
    }

    /// The change that stores a fact for the app, under `id`.
    pub fn remember(&self, fact: Remember, id: Id, view: &View) -> Result<Change> {
        check_text("key", &fact.key, MAX_KEY_CHARS)?;
        check_text("value", &fact.value, MAX_VALUE_CHARS)?;
        if fact.sliding.is_some_and(|window| window <= 0) {
            return Err(Code::InvalidArgument.because("sliding must be a positive number of milliseconds"));
        }
        if fact.invalidated_by.iter().any(String::is_empty) {
            return Err(Code::InvalidArgument.because("an event in invalidatedBy must have a name"));
        }
        let origin = match fact.source.as_deref() {
            Some("stated") => Origin::Stated,
            Some("inferred") => Origin::Inferred,
            _ => Origin::Entered,
        };
        let mut entry = Entry {
            id,
            at: view.now,
            key: fact.key,
            value: fact.value,
            origin,
            relation: fact.relation,
            source: fact.source.filter(|_| origin == Origin::Entered),
            scope: fact.scope.or(view.scope.map(str::to_owned)),
            locked: fact.locked,
            adds: fact.add,
            expires: fact.expires,
            sliding: fact.sliding,
            until: fact.invalidated_by,
            ..Entry::default()
        };
        self.put_last(&mut entry);
        Ok(Change::Set(Box::new(entry)))
    }

    /// The change that corrects a fact by hand. The new fact has `id`, and the old one becomes its history.
    pub fn correct(
        &self,
        fact: Id,
        value: Option<String>,
        locked: Option<bool>,
        id: Id,
        view: &View,
    ) -> Result<Change> {
        let old = &self.known(fact, view)?.entry;
        let mut entry =
            Entry { id, at: view.now, origin: Origin::Entered, corrects: Some(fact), ..old.clone() };
        entry.locked = locked.unwrap_or(old.locked);
        // With only its lock changed it is still the user's word, and goes when their message does.
        let shown = if old.kind == Kind::Preference { old.quote.as_ref() } else { Some(&old.value) };
        if let Some(value) = value.filter(|value| Some(value) != shown) {
            entry.taught = None;
            check_text("value", &value, MAX_VALUE_CHARS)?;
            match old.kind {
                Kind::Preference => {
                    if let Some(read) =
                        findings(&value).into_iter().find(|read| read.kind == Kind::Preference)
                    {
                        (entry.key, entry.value) = (read.key, read.value);
                    }
                    entry.quote = Some(value);
                }
                _ => (entry.value, entry.quote) = (value, None),
            }
        }
        self.put_last(&mut entry);
        Ok(Change::Set(Box::new(entry)))
    }

    /// The record of a fact, whatever has become of it since, unless it was withdrawn.
    pub(super) fn known(&self, fact: Id, view: &View) -> Result<&Record> {
        self.record(fact, view).ok_or_else(|| Code::NotFound.because(format!("no fact has the id {fact}")))
    }
}
