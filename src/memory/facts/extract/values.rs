//! Where a value ends, and whether it is the kind of thing that its phrasing promised.

use super::rule::Form;
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{COUNT, JOB, LANGUAGE};
use crate::language::text::{Shape, Word, key};
use crate::memory::facts::attributes::Attribute;

lists!("phrases.txt" as Pattern: ASIDE, TRAILER, AFTER_NAME, JOINER, NO_NAME, NOT_A_PERSON, SOFTWARE,
    DWELLING, QUESTION, MONTH, SEPARATOR, PRONOUN, GENERAL, PROPOSAL, DEFINITE, IN_THE_TALK, LIGHT_VERB,
    RIVALS, BEFORE_JOB, CALLED, WORKPLACE, CHINESE_WORKPLACE, AFTER_JOB, LIST_ITEM, BARE_COMMA);

impl Form {
    pub fn of(attribute: Attribute) -> Form {
        use Attribute::*;
        match attribute {
            Name | Nickname => Form::Person,
            Home | Hometown => Form::Place,
            Employer | School => Form::Organisation,
            Job => Form::Job,
            Allergy | Language | Hobby => Form::List,
            Birthday | Address | Email | Phone | Age => Form::Figure,
            Studies | Health | Car | Diet | Marriage | Family | Pet => Form::Phrase,
        }
    }

    /// The values in `words`; none if they are not of this form. In a `casual` sentence, typed without
    /// capitals, a name needs none.
    pub fn cut<'a>(self, text: &str, words: &'a [Word], casual: bool) -> Vec<&'a [Word]> {
        let phrase = phrase(words);
        let Some(first) = phrase.first().filter(|_| !QUESTION.within(words)) else { return Vec::new() };
        let chinese = phrase.iter().any(|word| word.shape == Shape::Han);
        let value = match self {
            Form::Exact => Some(phrase),
            Form::Phrase => (!PRONOUN.starts(phrase) && phrase.len() <= 24).then_some(phrase),
            Form::List if PRONOUN.starts(phrase) => None,
            Form::List => return list(phrase),
            Form::Figure => {
                let figure = |word: &Word| {
                    text[word.start..word.end].contains(|c: char| c == '@' || c.is_ascii_digit())
                };
                (phrase.iter().take(12).any(figure) || MONTH.within(phrase) || COUNT.is(phrase))
                    .then_some(phrase)
            }
            Form::Job => job(text, phrase),
            Form::Work => job(text, phrase).or_else(|| {
                let end = (1..=phrase.len()).find(|&at| AFTER_JOB.at(phrase, at).is_some())?;
                (end <= if chinese { 8 } else { 3 } && !PRONOUN.starts(phrase)).then_some(&phrase[..end])
            }),
            Form::Person if chinese => {
                (phrase.len() <= 4 && !NO_NAME.starts(phrase) && !JOB.within(phrase)).then_some(phrase)
            }
            Form::Person => {
                name(phrase, casual, self).filter(|name| !NOT_A_PERSON.starts(name) && !LANGUAGE.starts(name))
            }
            Form::Place | Form::Organisation if chinese => {
                let described = self == Form::Organisation && CHINESE_WORKPLACE.starts(phrase);
                let plain = !NO_NAME.starts(phrase) && phrase.iter().all(|word| word.key != key("的"));
                (described || (plain && (2..=20).contains(&phrase.len()))).then_some(phrase)
            }
            Form::Place if first.key == key("a") || first.key == key("the") => {
                let inner = DWELLING.find(&phrase[..phrase.len().min(7)]).map(|found| found.end);
                name(&phrase[1..], false, self).or_else(|| name(&phrase[inner?..], false, self))
            }
            Form::Place => {
                let district = usize::from(first.shape == Shape::Lower && !casual);
                name(&phrase[district..], casual, self).filter(|name| !SOFTWARE.is(name))
            }
            Form::Organisation if first.key == key("a") || first.key == key("the") => {
                let called = CALLED.find(phrase).and_then(|found| name(&phrase[found.end..], casual, self));
                called
                    .or_else(|| name(&phrase[1..], false, self))
                    .or_else(|| Some(&phrase[..WORKPLACE.at(phrase, 1)?.end]))
            }
            Form::Organisation => name(phrase, casual, self),
        };
        value.into_iter().collect()
    }
}

const TRADES: [&str; 7] = ["ologist", "ician", "keeper", "maker", "smith", "ographer", "师"];

/// The words up to the first aside, without what trails or encloses them.
pub fn phrase(words: &[Word]) -> &[Word] {
    let is_aside = |&at: &usize| words[at].key == key("(") || ASIDE.at(words, at).is_some();
    let mut phrase = &words[..(1..words.len()).find(is_aside).unwrap_or(words.len())];
    while let Some(end) = TRAILER.suffix(phrase) {
        phrase = &phrase[..end];
    }
    // An emoji, unlike any mark that belongs to a value, takes four bytes.
    while let [rest @ .., last] = phrase
        && last.shape == Shape::Mark
        && last.end - last.start == 4
    {
        phrase = rest;
    }
    let quotes = phrase.iter().filter(|word| word.key == key("\"")).count();
    match phrase {
        [open, rest @ ..] if open.key == key("\"") && quotes == 1 => rest,
        // The mark that was trimmed closes a quotation inside the value.
        _ if quotes % 2 == 1 && words.get(phrase.len()).is_some_and(|next| next.key == key("\"")) => {
            &words[..=phrase.len()]
        }
        _ => phrase,
    }
}

fn name(words: &[Word], casual: bool, form: Form) -> Option<&[Word]> {
    let is_named =
        |at: usize| words.get(at).is_some_and(|word| word.shape == Shape::Capital && word.key != key("i"));
    if !is_named(0) {
        let end = AFTER_NAME.find(words).map_or(words.len(), |after| after.start);
        let plain = words[..end].iter().all(|word| word.shape != Shape::Mark);
        return (casual && plain && (1..=3).contains(&end) && !NO_NAME.starts(words))
            .then_some(&words[..end]);
    }
    let mut end = 1;
    loop {
        let joined = match words.get(end).map(|word| word.key) {
            Some(mark) if mark == key(",") && form == Form::Place => end + 1,
            Some(mark)
                if mark == key("&") || (mark == key(".") && words[end].start - words[end - 1].start <= 3) =>
            {
                end + 1
            }
            _ => JOINER.at(words, end).map_or(end, |joiner| joiner.end),
        };
        if !is_named(joined) || (joined > end && words[end].key == key("on") && form != Form::Place) {
            // "McDonald's" is a name; "Ana's friend" is not.
            return match words.get(end) {
                Some(word) if word.key == key("s") => (form == Form::Organisation).then_some(&words[..=end]),
                _ => Some(&words[..end]),
            };
        }
        end = joined + 1;
    }
}

/// A few words that end in a job title.
fn job<'a>(text: &str, words: &'a [Word]) -> Option<&'a [Word]> {
    let words = &words[BEFORE_JOB.skip(words, 0)..];
    words.first()?;
    let reach = if words.iter().any(|word| word.shape == Shape::Han) { 12 } else { 6 };
    let before = (0..words.len().min(reach)).take_while(|&at| at == 0 || AFTER_NAME.at(words, at).is_none());
    let is_trade = |word: &Word| TRADES.iter().any(|ending| text[word.start..word.end].ends_with(ending));
    let title_end =
        |at: usize| JOB.at(words, at).map(|title| title.end).or(is_trade(&words[at]).then_some(at + 1));
    let end = before.filter_map(title_end).find(|&end| AFTER_JOB.at(words, end).is_some())?;
    let start = words[..end].iter().rposition(|word| word.key == key("的")).map_or(0, |at| at + 1);
    (!PRONOUN.starts(words)).then_some(&words[start..end])
}

/// The values of a list. What follows a comma is one only if "and" comes later or it is a known allergen or
/// language, since "celery, sadly" has the same form.
fn list(words: &[Word]) -> Vec<&[Word]> {
    let mut all: Vec<&[Word]> = items(words, 4).into_iter().take_while(|item| !item.is_empty()).collect();
    let follows_a_comma = |item: &[Word]| {
        BARE_COMMA.suffix(&words[..words.partition_point(|word| word.start < item[0].start)]).is_some()
    };
    while let [_, .., last] = all[..]
        && follows_a_comma(last)
        && !(LIST_ITEM.suffix(last).is_some() && last.len() <= 3)
    {
        all.pop();
    }
    all
}

/// The items of a list. One of more than `most` English words comes back empty, since it is no item.
fn items(words: &[Word], most: usize) -> Vec<&[Word]> {
    let (mut out, mut rest) = (Vec::new(), words);
    while !rest.is_empty() {
        let cut =
            SEPARATOR.find(&rest[1..]).map_or(rest.len()..rest.len(), |found| found.start + 1..found.end + 1);
        let item = &rest[..cut.start];
        let fits = item.len() <= if item[0].shape == Shape::Han { most * 3 } else { most };
        out.push(if fits && !PRONOUN.starts(item) { item } else { &[] });
        rest = &rest[cut.end..];
    }
    out
}

/// Whether a stance's object is "the …" of something that may be in the conversation or in the world. In "I
/// love the layout" it is nearly always the first; in "I dislike the fantasy genre" it can be either.
pub fn is_definite(words: &[Word]) -> bool {
    DEFINITE.starts(words) && !GENERAL.starts(phrase(words))
}

/// The things that a stance is taken towards: each of a short list, else the whole phrase. None if the words
/// point at something in the conversation ("I love that idea").
pub fn things(words: &[Word]) -> Vec<&[Word]> {
    let mut phrase = phrase(words);
    if is_definite(words) {
        let general = phrase.len() > 2 && !IN_THE_TALK.within(phrase) && PROPOSAL.suffix(phrase).is_none();
        return if general { vec![phrase] } else { Vec::new() };
    }
    if phrase.is_empty()
        || PRONOUN.starts(phrase)
        || QUESTION.within(words)
        || PROPOSAL.suffix(phrase).is_some()
    {
        return Vec::new();
    }
    while phrase.len() > 1 && LIGHT_VERB.starts(phrase) {
        phrase = &phrase[1..];
    }
    if PRONOUN.starts(phrase) {
        return Vec::new();
    }
    let list = items(phrase, 2);
    if RIVALS.within(phrase) || list.iter().any(|item| item.is_empty()) { vec![phrase] } else { list }
}
