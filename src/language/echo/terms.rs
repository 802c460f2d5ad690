//! The words of a sentence that can tie it to another, and how much each of them tells.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::lists;
use crate::language::text::{self, Key, Shape, Word};

/// Stems are compared this far, so that "epileptic" meets "epilepsy".
const STEM_CHARS: usize = 6;
/// Characters that tell nothing alone, but are half of words such as 成都 and 过敏.
const IN_WORDS: [char; 7] = ['都', '过', '過', '能', '会', '會', '与'];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rarity {
    Everyday,
    /// A small number. It tells nothing alone, but a sentence with another number says something else.
    Number,
    Rare,
    /// A name, a code or a long number.
    Name,
}

/// A word. Chinese has no spaces, so an unknown word there is known by any of its pairs of characters.
pub struct Term {
    pub keys: Vec<Key>,
    pub rarity: Rarity,
}

impl Term {
    pub fn weight(&self) -> u32 {
        if self.rarity >= Rarity::Rare { 2 } else { 1 }
    }
}

fn listed(name: &str) -> FxHashSet<Key> {
    let key = |entry: &str| match text::words(entry)[..] {
        [first, second] => Some(pair(first, second)),
        [only] if only.shape == Shape::Han => Some(only.key),
        _ => text::terms(entry).first().map(|stem| text::key(stem)),
    };
    lists::read(include_str!("words.txt"), name).split(' ').filter_map(key).collect()
}

static LIGHT: LazyLock<FxHashSet<Key>> = LazyLock::new(|| listed("LIGHT"));
static EVERYDAY: LazyLock<FxHashSet<Key>> = LazyLock::new(|| listed("EVERYDAY"));

fn pair(first: Word, second: Word) -> Key {
    first.key.rotate_left(13).wrapping_mul(0x9e37_79b9) ^ second.key
}

fn pair_at(words: &[Word], at: usize) -> Option<Key> {
    match words.get(at..at + 2)? {
        &[first, second] if first.shape == Shape::Han && second.shape == Shape::Han => {
            Some(pair(first, second))
        }
        _ => None,
    }
}

/// Stems each distinct word once.
#[derive(Default)]
pub struct Stems(FxHashMap<Key, Option<(Key, Rarity)>>);

impl Stems {
    /// `None` for a word that tells nothing.
    fn read(&mut self, text: &str, word: Word) -> Option<(Key, Rarity)> {
        let typed = &text[word.start..word.end];
        if word.shape == Shape::Mark || !typed.starts_with(char::is_alphanumeric) {
            return None;
        }
        *self.0.entry(word.key).or_insert_with(|| {
            if typed.contains(|c: char| c.is_ascii_digit()) {
                return Some((word.key, if typed.len() > 4 { Rarity::Name } else { Rarity::Number }));
            }
            let stem = text::terms(typed).into_iter().next()?;
            let is_han = word.shape == Shape::Han;
            let whole = if is_han { word.key } else { text::key(&stem) };
            let is_everyday = is_han || stem.chars().count() < 3 || EVERYDAY.contains(&whole);
            let key =
                if is_han { whole } else { text::key(&stem.chars().take(STEM_CHARS).collect::<String>()) };
            (!LIGHT.contains(&whole))
                .then_some((key, if is_everyday { Rarity::Everyday } else { Rarity::Rare }))
        })
    }

    /// Every key by which a term may be found in `words`, with the place of its word.
    pub fn keys(&mut self, text: &str, words: &[Word]) -> Vec<(Key, usize)> {
        let mut keys = vec![];
        for (at, &word) in words.iter().enumerate() {
            let own = self.read(text, word).map(|(key, _)| key);
            keys.extend(own.into_iter().chain(pair_at(words, at)).map(|key| (key, at)));
        }
        keys
    }

    /// The distinct terms of a sentence.
    pub fn terms(&mut self, text: &str, words: &[Word]) -> Vec<Term> {
        let is_listed = |at| pair_at(words, at).filter(|key| LIGHT.contains(key) || EVERYDAY.contains(key));
        let (mut terms, mut at) = (vec![], 0);
        while let Some(&word) = words.get(at) {
            if let Some(key) = is_listed(at) {
                terms.extend(
                    EVERYDAY.contains(&key).then(|| Term { keys: vec![key], rarity: Rarity::Everyday }),
                );
                at += 2;
                continue;
            }
            let is_unknown = |&next: &usize| {
                words[next].shape == Shape::Han
                    && is_listed(next).is_none()
                    && (self.read(text, words[next]).is_some()
                        || text[words[next].start..].starts_with(IN_WORDS))
            };
            let run = (at..words.len()).take_while(is_unknown).count();
            if run >= 2 {
                let pairs: Vec<Key> = (at..at + run - 1).filter_map(|at| pair_at(words, at)).collect();
                terms.extend(pairs.chunks(2).map(|keys| Term { keys: keys.to_vec(), rarity: Rarity::Rare }));
            } else if let Some((key, rarity)) = self.read(text, word) {
                let is_name = rarity == Rarity::Rare && word.shape == Shape::Capital && at > 0;
                terms.push(Term { keys: vec![key], rarity: if is_name { Rarity::Name } else { rarity } });
            }
            at += run.max(1);
        }
        let mut seen = FxHashSet::default();
        terms.retain(|term| seen.insert(term.keys[0]));
        terms
    }
}
