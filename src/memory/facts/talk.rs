//! What the reader's view of the user's messages means for the facts that they taught. It is worked out when
//! facts are read, since a message may be read long after it was stored, and later words may take it back.

use super::attributes::Attribute;
use super::change::{Effect, Entry, Kind, Taught};
use super::extract::PERSONAL;
use super::ledger::{Record, View};
use super::slots::key_words;
use crate::base::Id;
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::text::words;
use crate::memory::statements::{Areas, Current};

lists!("phrases.txt" as Pattern: EVERYDAY_NEED);

/// A longer sentence that takes a stance is a considered one.
const REMARK_BYTES: usize = 36;

/// Whether words of a message, which touch these sensitive areas, may go into the turn. The areas are `None`
/// while the message has not been read.
pub type Restraint<'a> = &'a dyn Fn(Id, Option<Areas>) -> bool;

/// Whether a fact's phrasing is also that of passing remarks: "I love this", "i live in fear". For the other
/// phrasings the reader misses more true facts than it stops false ones.
fn may_be_passing(record: &Record) -> bool {
    use Attribute::*;
    let entry = &record.entry;
    match (entry.kind, record.slots.attribute) {
        _ if entry.wanted || entry.effect == Effect::Ends => false,
        (Kind::Preference, _) => entry.sentence().is_some_and(|said| said.end - said.start <= REMARK_BYTES),
        (Kind::Attribute, None) => !PERSONAL.is(&key_words(&entry.key)),
        (_, Some(Name | Nickname | Home | Hometown | Employer | School)) => {
            entry.value.starts_with(|first: char| first.is_ascii_lowercase())
        }
        _ => false,
    }
}

impl Entry {
    /// The sentence that taught it, unless the app or the user has since taken it in hand.
    pub(super) fn sentence(&self) -> Option<&Taught> {
        self.taught.as_ref().filter(|_| self.is_talk())
    }
}

impl<'a> View<'a> {
    /// The statements that hold some of the sentence which taught a fact.
    pub(super) fn statements_of(&self, entry: &Entry) -> Vec<Current<'a>> {
        let Some(taught) = entry.sentence() else { return Vec::new() };
        let overlaps = |said: &Current| said.range.start < taught.end && taught.start < said.range.end;
        self.statements.of_message(taught.message).filter(overlaps).collect()
    }

    /// Those of them that hold the fact itself, and not something else that the sentence says.
    pub(super) fn holders_of(&self, entry: &Entry) -> Vec<Current<'a>> {
        let mut all = self.statements_of(entry);
        if all.iter().any(|said| said.text.contains(entry.subject())) {
            all.retain(|said| said.text.contains(entry.subject()));
        }
        all
    }

    /// The statements that make a fact's line needless. For a line that quotes its sentence, they must hold all of
    /// that, or the model would lose the rest.
    pub(super) fn stand_ins(&self, entry: &Entry, is_quoted: bool) -> Vec<Current<'a>> {
        let Some(taught) = entry.sentence().filter(|_| is_quoted) else { return self.holders_of(entry) };
        let all = self.statements_of(entry);
        let held: usize = all.iter().map(|said| said.range.len() + 2).sum();
        if held >= taught.end - taught.start { all } else { Vec::new() }
    }

    /// Whether a fact was said in earnest, and is worth asserting. One that did not come from talk always is.
    pub(super) fn is_meant(&self, record: &Record) -> bool {
        let entry = &record.entry;
        let Some(taught) = entry.sentence() else { return true };
        // Forgetting one fact of a sentence erases the sentence, which leaves no statement for the others.
        // Nor has a message any once the app has sent it again in other words.
        let is_whole = |message| {
            self.statements.vault.stands(message)
                && self.statements.annotations.get(message).is_some_and(|read| read.erasures == 0)
        };
        self.statements.is_earnest(taught.message, &(taught.start..taught.end))
            && (!is_whole(taught.message) || !self.statements_of(entry).is_empty() || !may_be_passing(record))
    }

    fn allows(&self, entry: &Entry, statements: &[Current], restraint: Restraint) -> bool {
        let Some(taught) = entry.sentence().filter(|_| entry.scope.as_deref() == self.scope) else {
            return true;
        };
        let areas = statements.iter().map(|said| said.areas).reduce(Areas::with);
        restraint(taught.message, areas.or_else(|| self.statements.areas_of(taught.message)))
    }

    /// Whether the whole sentence that taught a fact may be sent.
    pub(super) fn may_quote(&self, entry: &Entry, restraint: Restraint) -> bool {
        self.allows(entry, &self.statements_of(entry), restraint)
    }

    /// Whether the fact itself may be. Nothing holds back what an answer could do harm without.
    pub(super) fn may_tell(&self, record: &Record, restraint: Restraint) -> bool {
        let entry = &record.entry;
        let is_need = match record.slots.attribute {
            Some(Attribute::Allergy | Attribute::Diet) => true,
            Some(Attribute::Health) => EVERYDAY_NEED.within(&words(&entry.value)),
            _ => false,
        };
        let holders = self.holders_of(entry);
        let is_marked = holders.iter().any(|said| said.areas == Areas::UNNAMED);
        (is_need && !is_marked) || self.allows(entry, &holders, restraint)
    }
}
