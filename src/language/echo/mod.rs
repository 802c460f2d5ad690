//! Finds echoes: the sentences that repeat some given words, as "Since you have asthma, …" repeats "I have asthma".
//!
//! An echo may be erased, so a shared word is not enough. A sentence must hold most of the words, or say one of them
//! of the same person, or use an uncommon one that it can have had from nowhere else.

mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::terms::{Rarity, Stems, Term};
use crate::base::{Role, Sort};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::text::{self, Key, Shape, Word};

lists!("words.txt" as Pattern: OF_YOU, OF_ME, SUPPOSING, OBLIGED, ME, MINE, YOU);

/// A word leads to at most this many original sentences, which keeps the search linear in a long paste.
const SENTENCES_PER_KEY: usize = 32;
/// How many words before a term may say whose it is.
const LEAD_WORDS: usize = 10;
/// So few terms may come in any order. Of more, each should follow the last within so many words.
const FEW_TERMS: usize = 4;
const GAP_WORDS: usize = 4;

/// One sentence of the words that are looked for.
struct Original {
    terms: Vec<Term>,
    role: Role,
    /// The user tells something of themselves in it.
    is_personal: bool,
}

/// The words that are looked for.
#[derive(Default)]
pub struct Wording {
    originals: Vec<Original>,
    /// For each key, the originals that hold it, and the place of its term in each.
    index: FxHashMap<Key, Vec<(usize, usize)>>,
    spared: FxHashSet<Key>,
    stems: Stems,
}

impl Wording {
    /// Leaves these words out of whatever is added afterwards.
    pub fn spare(&mut self, text: &str) {
        self.spared.extend(self.stems.keys(text, &text::words(text)).into_iter().map(|(key, _)| key));
    }

    pub fn add(&mut self, role: Role, text: &str) {
        for sentence in text::sentences(text).into_iter().map(|range| &text[range]) {
            let words = text::words(sentence);
            let tells = MINE.within(&words) || (ME.within(&words) && !sentence.ends_with(['?', '？']));
            self.push(role, sentence, &words, role == Role::User && tells);
        }
    }

    /// Adds something that is known of the user, such as the value of a fact.
    pub fn add_personal(&mut self, value: &str) {
        self.push(Role::User, value, &text::words(value), true);
    }

    fn push(&mut self, role: Role, sentence: &str, words: &[Word], is_personal: bool) {
        let mut terms = self.stems.terms(sentence, words);
        terms.retain(|term| !term.keys.iter().any(|key| self.spared.contains(key)));
        for (at, term) in terms.iter().enumerate() {
            for &key in &term.keys {
                let holders = self.index.entry(key).or_default();
                holders.extend((holders.len() < SENTENCES_PER_KEY).then_some((self.originals.len(), at)));
            }
        }
        self.originals.push(Original { terms, role, is_personal });
    }

    /// Whether a short text that stands for longer ones, such as a title, has any of the words.
    pub fn touches(&self, text: &str) -> bool {
        Stems::default().keys(text, &text::words(text)).iter().any(|(key, _)| self.index.contains_key(key))
    }

    /// Starts reading a chat.
    pub fn reader(&self) -> Reader<'_> {
        Reader { wording: self, stems: Stems::default(), known: FxHashSet::default() }
    }
}

/// What an answer was asked.
#[derive(Clone, Default)]
pub struct Prompt {
    /// The keys that the question holds outside any echo.
    keys: FxHashSet<Key>,
    /// The question held the words or an echo of them.
    pub has_words: bool,
}

/// Reads the messages of one chat in order.
pub struct Reader<'a> {
    wording: &'a Wording,
    stems: Stems,
    /// The keys that the chat has from somewhere other than the words.
    known: FxHashSet<Key>,
}

/// What a sentence shares with an original.
struct Overlap<'a> {
    original: &'a Original,
    /// Each shared term, with its key and the place of its word in the sentence.
    shared: Vec<(&'a Term, Key, usize)>,
    words: &'a [Word],
    /// The keys that the chat has from elsewhere.
    known: &'a FxHashSet<Key>,
}

impl Overlap<'_> {
    /// Whether the shared terms weigh at least this many percent of the original's.
    fn covers(&self, percent: u32) -> bool {
        let total: u32 = self.original.terms.iter().map(Term::weight).sum();
        self.shared.iter().map(|(term, ..)| term.weight()).sum::<u32>() * 100 >= total * percent
    }

    fn has_all(&self, wanted: impl Fn(Rarity) -> bool) -> bool {
        let shared = self.shared.iter().filter(|(term, ..)| wanted(term.rarity)).count();
        shared == self.original.terms.iter().filter(|term| wanted(term.rarity)).count()
    }

    /// Long sentences on one subject share many words by chance, but not in the same order. The order must be
    /// closer still if the chat uses all of those words anyway.
    fn keeps_order(&self) -> bool {
        let follows =
            |pair: &&[(&Term, Key, usize)]| (pair[0].2 + 1..=pair[0].2 + GAP_WORDS).contains(&pair[1].2);
        let percent = if self.shared.iter().all(|(_, key, _)| self.known.contains(key)) { 75 } else { 40 };
        self.shared.len() <= FEW_TERMS
            || self.shared.windows(2).filter(follows).count() * 100 >= (self.shared.len() - 1) * percent
    }

    fn is_sole(&self) -> bool {
        self.original.terms.len() == 1
    }

    /// Whether it says again nearly all that the original does, with the same names and numbers.
    fn restates(&self, least_terms: usize) -> bool {
        self.shared.len() >= least_terms
            && self.covers(75)
            && self.keeps_order()
            && self.has_all(|rarity| matches!(rarity, Rarity::Number | Rarity::Name))
    }

    /// Whether the sentence says the word `at` of the person whom `whose` leads up to.
    fn attributes(&self, whose: &Pattern, at: usize) -> bool {
        (at.saturating_sub(LEAD_WORDS)..at).any(|start| {
            whose.is(&self.words[start..at])
                && SUPPOSING.suffix(&self.words[..start]).is_none()
                && !OBLIGED.starts(&self.words[start..])
        })
    }

    /// Whether the word `at` is only part of another name, as "York" is of "New York".
    fn is_in_longer_name(&self, at: usize) -> bool {
        let is_other = |next: usize| {
            next > 0
                && self
                    .words
                    .get(next)
                    .is_some_and(|word| word.shape == Shape::Capital && word.end > word.start + 1)
                && self.shared.iter().all(|(.., shared)| *shared != next)
        };
        self.words[at].shape == Shape::Capital && (is_other(at.saturating_sub(1)) || is_other(at + 1))
    }

    fn is_users_echo(&self) -> bool {
        if self.original.role != Role::User {
            return self.restates(4) && self.covers(100);
        }
        let is_own = |&(term, _, at): &(&Term, Key, usize)| {
            let is_rare = term.rarity >= Rarity::Rare;
            let is_possessed = is_rare && MINE.suffix(&self.words[..at]).is_some();
            is_possessed || ((self.is_sole() || is_rare && self.covers(60)) && self.attributes(&OF_ME, at))
        };
        let has_numbers = self.has_all(|rarity| rarity == Rarity::Number);
        self.restates(2) || (self.original.is_personal && has_numbers && self.shared.iter().any(is_own))
    }

    fn is_answers_echo(&self, prompt: &Prompt) -> bool {
        let is_personal = self.original.is_personal;
        let is_said_of_user = |&(term, _, at): &(&Term, Key, usize)| {
            let tells = term.rarity >= Rarity::Rare || (term.rarity == Rarity::Everyday && self.covers(50));
            tells && self.attributes(&OF_YOU, at)
        };
        if is_personal && self.shared.iter().any(is_said_of_user) {
            return true;
        }
        // What the question itself supplies is no sign of an echo.
        let unasked: Vec<_> = self.shared.iter().filter(|(_, key, _)| !prompt.keys.contains(key)).collect();
        let mut unexplained =
            unasked.iter().filter(|(term, key, _)| term.rarity >= Rarity::Rare && !self.known.contains(key));
        if prompt.has_words {
            let repeats =
                unasked.len() >= self.original.terms.len().min(2) && self.covers(50) && self.keeps_order();
            return repeats || unexplained.next().is_some();
        }
        let addresses_user = is_personal && YOU.within(self.words);
        let has_rare = unasked.iter().any(|(term, ..)| term.rarity >= Rarity::Rare);
        let gives_away = |&&(term, _, at): &&(&Term, Key, usize)| {
            is_personal
                && !self.is_in_longer_name(at)
                && (addresses_user || term.rarity == Rarity::Name || self.covers(50))
        };
        (unasked.len() >= if has_rare || addresses_user { 2 } else { 3 } && self.restates(2))
            || unexplained.any(gives_away)
    }
}

impl Reader<'_> {
    /// The sentences of `text` for which `is_echo` holds, and the keys that the other sentences share with the words.
    fn scan(
        &mut self,
        text: &str,
        is_echo: impl Fn(&Overlap) -> bool,
    ) -> (Vec<Range<usize>>, FxHashSet<Key>) {
        let (wording, mut echoes, mut others) = (self.wording, vec![], FxHashSet::default());
        for range in text::sentences(text) {
            let sentence = &text[range.clone()];
            let words = text::words(sentence);
            let mut keys = self.stems.keys(sentence, &words);
            keys.retain(|(key, _)| wording.index.contains_key(key));
            let mut hits: Vec<(usize, usize, usize, Key)> = vec![];
            for &(key, at) in &keys {
                hits.extend(wording.index[&key].iter().map(|&(original, term)| (original, term, at, key)));
            }
            hits.order();
            hits.dedup_by_key(|(original, term, ..)| (*original, *term));
            let mut overlaps = hits.chunk_by(|a, b| a.0 == b.0).map(|hits| {
                let original = &wording.originals[hits[0].0];
                let shared =
                    hits.iter().map(|&(_, term, at, key)| (&original.terms[term], key, at)).collect();
                Overlap { original, shared, words: &words, known: &self.known }
            });
            if overlaps.any(|overlap| is_echo(&overlap)) {
                echoes.push(range);
            } else {
                others.extend(keys.into_iter().map(|(key, _)| key));
            }
        }
        (echoes, others)
    }

    fn learn(&mut self, (echoes, keys): (Vec<Range<usize>>, FxHashSet<Key>)) -> (Vec<Range<usize>>, Prompt) {
        self.known.extend(&keys);
        let prompt = Prompt { keys, has_words: !echoes.is_empty() };
        (echoes, prompt)
    }

    /// Reads a message that owes nothing to the words.
    pub fn unrelated(&mut self, text: &str) -> Prompt {
        let scanned = self.scan(text, |_| false);
        self.learn(scanned).1
    }

    /// Reads a message from before the words. It has them only if the same speaker said the same.
    pub fn earlier(&mut self, role: Role, text: &str) -> (Vec<Range<usize>>, Prompt) {
        let scanned = self.scan(text, |overlap| {
            let is_same = overlap.covers(100) && role == Role::User && overlap.original.is_personal;
            overlap.original.role == role && is_same && overlap.is_users_echo()
        });
        self.learn(scanned)
    }

    /// Reads a message of the user's.
    pub fn question(&mut self, text: &str) -> (Vec<Range<usize>>, Prompt) {
        let scanned = self.scan(text, |overlap| overlap.is_users_echo());
        self.learn(scanned)
    }

    /// Reads an answer or a tool's result.
    pub fn answer(&mut self, text: &str, prompt: &Prompt) -> Vec<Range<usize>> {
        self.scan(text, |overlap| overlap.is_answers_echo(prompt)).0
    }
}
