//! Names of people and of the places they live, in scripts that have capitals.
//!
//! Word lists say which capitalised words are names, which are ordinary and which are both ("Will",
//! "Baker"). The words around decide the doubtful ones.

use super::Span;
use super::lexicon::{COMMON, FREQUENT, GIVEN, Lexicon, PLACE, RARE, SURNAME};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::is_spaced;

pub struct Word<'a> {
    pub start: usize,
    pub end: usize,
    pub lower: String,
    pub flags: u8,
    pub capital: bool,
    /// What lies between this word and the one before.
    pub gap: &'a str,
}

impl Word<'_> {
    pub fn is(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub fn is_number(&self) -> bool {
        self.lower.starts_with(|c: char| c.is_ascii_digit())
    }

    fn is_initial(&self) -> bool {
        self.capital && self.lower.chars().count() == 1
    }

    /// No English word, and so a name of something.
    fn is_proper(&self) -> bool {
        !self.is(COMMON | RARE)
            && self.lower.chars().count() > 1
            && self.lower.chars().all(|c| c.is_alphabetic() || "-'’".contains(c))
    }

    fn opens_sentence(&self) -> bool {
        self.start == self.gap.len() || self.gap.contains(['.', '!', '?', '\n', ':', '"', '“'])
    }
}

/// The words of `text`. A hyphen or an apostrophe joins two parts, but a possessive "s" is left out.
pub fn words<'a>(text: &'a str, lexicon: &Lexicon) -> Vec<Word<'a>> {
    let mut words: Vec<Word> = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find(is_spaced).map(|at| from + at) {
        let mut rest = text[start..].trim_start_matches(is_spaced);
        while let Some(part) = rest.strip_prefix(['-', '\'', '’']).filter(|part| {
            part.starts_with(char::is_uppercase) || part.starts_with(|c: char| c.is_ascii_digit())
        }) {
            rest = part.trim_start_matches(is_spaced);
        }
        let end = text.len() - rest.len();
        let lower = text[start..end].to_lowercase();
        let flags =
            lexicon.get(&lower).or_else(|| lexicon.get(lower.rsplit(['-', '\'', '’']).next()?)).unwrap_or(0);
        // The "isn" of "isn't".
        let flags = if rest.starts_with("'t") || rest.starts_with("’t") { COMMON } else { flags };
        words.push(Word {
            start,
            end,
            lower,
            flags,
            capital: text[start..].starts_with(char::is_uppercase),
            gap: &text[from..start],
        });
        from = end;
    }
    words
}

lists!("phrases.txt" as Phrases: PEOPLE_TITLES, INTRODUCTIONS, HINTS, DEEDS, HOMES, PARTICLES, BODIES);

pub fn find(text: &str, words: &[Word]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let found = named(text, words, at);
        spans.extend(found.map(|(kind, count)| Span::new(kind, words[at].start..words[at + count - 1].end)));
        at += found.map_or(1, |(_, count)| count);
    }
    spans
}

/// The kind of the name that starts with `words[at]`, and its length in words.
fn named(text: &str, words: &[Word], at: usize) -> Option<(&'static str, usize)> {
    let first = &words[at];
    if !first.capital && first.is(COMMON) && !first.is(FREQUENT)
        || first.is_number()
        || PEOPLE_TITLES.has(&first.lower)
    {
        return None;
    }
    let before = super::label(text, first.start);
    let titled = at > 0
        && PEOPLE_TITLES.has(&words[at - 1].lower)
        && matches!(first.gap, " " | ". " | ".")
        && (words[at - 1].capital || words[at - 1].lower.len() <= 3);
    let introduced = titled || INTRODUCTIONS.closes(&before);
    if !first.capital {
        return in_lower_case(&words[at..], introduced).map(|count| ("name", count));
    }
    let count = run(text, &words[at..], introduced);
    let (run, next) = (&words[at..at + count], words.get(at + count));
    if HOMES.closes(&before) && (first.is(PLACE) || first.is_proper()) {
        return Some(("place", count.max(1)));
    }
    let last = run.last()?;
    if next.is_some_and(|next| next.gap == " " && next.capital && BODIES.has(&next.lower))
        || last.is_initial() && count == 1
    {
        return None;
    }
    let listed = |word: &Word| word.is(GIVEN | SURNAME) && !word.is(COMMON);
    let hinted = HINTS.closes(&before)
        || DEEDS.opens(&crate::language::text::fold(crate::language::text::lead(&text[last.end..], 16)));
    let likely = match run {
        _ if introduced => true,
        [one] if one.is(PLACE) && !one.is(GIVEN) && !one.is(FREQUENT) => false,
        [one] if one.is(COMMON) => {
            one.is(FREQUENT)
                && !one.is(PLACE)
                && !is_date_word(one)
                && (hinted || one.is(GIVEN) && !one.opens_sentence())
        }
        [one] if one.is(RARE) => {
            listed(one) && (hinted || one.is(FREQUENT) || !one.opens_sentence() && !one.is(PLACE))
        }
        [one] => {
            listed(one) && one.lower.len() > 2
                || one.is_proper()
                    && (!one.lower.is_ascii()
                        || hinted && !phrases!("with|by|it's|this is|called").closes(&before))
        }
        // An ordinary word that opens the sentence, as in "Call Ana", is no part of the name.
        _ if first.is(COMMON) && !first.is(GIVEN) && first.opens_sentence() => false,
        _ => {
            let initialled = run.iter().skip(1).any(Word::is_initial);
            let paired = first.is(GIVEN) && last.is(SURNAME) && first.is(FREQUENT) && !is_date_word(first);
            initialled || paired || run.iter().any(listed) || run.iter().all(Word::is_proper)
        }
    };
    likely.then_some(("name", count))
}

fn is_date_word(word: &Word) -> bool {
    phrases!("april|may|june|august|jan").has(&word.lower)
}

/// How many words from the first could make up one name.
fn run(text: &str, words: &[Word], introduced: bool) -> usize {
    let mut count = 0;
    for (index, word) in words.iter().enumerate().take(6) {
        let after_initial = index > 0 && words[index - 1].is_initial();
        if index > 0 && word.gap != " " && !(after_initial && word.gap == ". ") {
            break;
        }
        if index > 0 && (PARTICLES.has(&word.lower) || word.is_initial()) {
            continue;
        }
        // Capitals inside a word mark an acronym or a product, unless the lists know it.
        let plain = !text[word.start..word.end].chars().skip(1).any(char::is_uppercase)
            || word.lower.starts_with("mc")
            || word.lower.contains(['-', '\'']);
        let known = word.is(GIVEN | SURNAME)
            && (plain || word.lower.len() > 3 && !word.is(COMMON))
            && !phrases!("the|and|in|on|to|is|he|so|do|no|my|an|you|can|are|but|her|his|for|she|has|was")
                .has(&word.lower);
        let fits = known
            || plain
                && (word.is_proper() || !word.is(COMMON) && !word.is_initial() && (index > 0 || introduced))
            || word.is_initial() && words.get(1).is_some_and(|next| next.gap == ". ");
        if !word.capital || !fits || BODIES.has(&word.lower) {
            break;
        }
        count = index + 1;
    }
    count
}

/// The length of a name typed without capitals. It needs an introduction, or a given name that is no word.
fn in_lower_case(words: &[Word], introduced: bool) -> Option<usize> {
    let first = words.first()?;
    let mut rest = words.iter().skip(1).take(2).take_while(|word| matches!(word.gap, " " | ". "));
    let surname =
        |word: &Word| word.is_proper() || word.is(SURNAME) && (!word.is(COMMON) || word.is(FREQUENT));
    let second = rest.next();
    let count = match second {
        Some(initial) if initial.lower.len() == 1 && rest.next().is_some_and(Word::is_proper) => 3,
        Some(word) if word.gap == " " && surname(word) => 2,
        _ => 1,
    };
    let given = first.is(GIVEN) && !first.is(COMMON);
    let alone = given
        && first.is_proper()
        && first.lower.len() >= 4
        && (first.is(FREQUENT) || !first.lower.is_ascii());
    let full = count > 1 && given && (first.is_proper() || first.is(FREQUENT)) && first.lower.len() >= 3;
    (introduced && (given || first.is_proper()) || alone || full).then_some(count)
}
