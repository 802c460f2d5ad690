//! Whether a new value certainly takes the place of the known one. "I also work at Contoso", "I moved to Lille
//! in 2009" and "I joined Costco" all match a phrasing, and none of them ends anything.

use super::attributes::Attribute;
use super::change::Entry;
use crate::base::Millis;
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{self, KIN};
use crate::language::text::{Shape, Word, key, words};

lists!("phrases.txt" as Pattern: BESIDES, NEWCOMER, YOUTH, YEARS_AGO, YEAR, HAPPENED, STILL_SO, MOVED, OF_HOUSE,
    PLACES, PLACE_ENDING, NO_PLACE, JOINED, OF_WORK, FOR_A_WHILE, CORRECTS_A_NAME);

const YEAR_MILLIS: Millis = 31_556_952_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Certainty {
    Replaces,
    StandsBeside,
    /// It waits for review.
    Guess,
    Nothing,
}

/// Whether words said `at` a time tell of childhood, or of a year before last.
pub(super) fn is_long_ago(all: &[Word], at: Millis) -> bool {
    let this_year = 1970 + at / YEAR_MILLIS;
    let is_recent =
        |year: &Word| (this_year - 1..this_year + 10).any(|near| year.key == key(&near.to_string()));
    let is_old = |year: &Word| year.shape == Shape::Number && year.end - year.start == 4 && !is_recent(year);
    YOUTH.within(all)
        || YEARS_AGO.within(all)
        || (0..all.len()).any(|at| YEAR.at(all, at).is_some_and(|found| all[found.value].iter().any(is_old)))
}

fn is_a_place(value: &[Word]) -> bool {
    PLACES.within(value)
        || PLACE_ENDING.suffix(value).is_some()
        || lexicon::list("city").is_some_and(|cities| cities.within(value))
}

/// Judges a value of the user's `sentence`. `knows` says whether an attribute of theirs has a value now.
pub(super) fn certainty(
    entry: &Entry,
    attribute: Attribute,
    sentence: &str,
    knows: &dyn Fn(Attribute) -> bool,
) -> Certainty {
    use Attribute::*;
    let (all, value) = (words(sentence), words(&entry.value));
    // The words of the value's own clause, up to the value and from it on.
    let start = sentence.find(&entry.value).unwrap_or(0);
    let (before, after) = all.split_at(all.partition_point(|word| word.start < start));
    let is_break = |word: &Word| [",", ";", "but", "and"].iter().any(|mark| word.key == key(mark));
    let before = &before[before.iter().rposition(is_break).map_or(0, |at| at + 1)..];
    let rest = after.get(value.len()..).unwrap_or_default();
    let rest = &rest[..rest.iter().position(is_break).unwrap_or(rest.len())];
    let is_past = HAPPENED.within(before) && !STILL_SO.within(&all) && is_long_ago(&all, entry.at);
    match attribute {
        Home | Address | Employer | Job | School | Marriage | Diet if is_past => {
            if knows(attribute) || YOUTH.within(&all) { Certainty::Nothing } else { Certainty::Replaces }
        }
        Home | Employer | Job | School | Studies | Car | Nickname | Email | Phone
            if BESIDES.within(before) || BESIDES.within(rest) =>
        {
            Certainty::StandsBeside
        }
        Home | Employer | Job if FOR_A_WHILE.within(rest) && knows(attribute) => Certainty::Nothing,
        Pet | Family if NEWCOMER.within(before) || NEWCOMER.within(&value) => Certainty::StandsBeside,
        // People move to other firms, tools and branches too.
        Home if MOVED.within(before) && !is_a_place(&value) && !OF_HOUSE.within(&all) => match () {
            _ if NO_PLACE.within(&value) || NO_PLACE.starts(rest) => Certainty::Nothing,
            _ if knows(Employer) && !KIN.within(before) && entry.value.is_ascii() => Certainty::Guess,
            _ => Certainty::Replaces,
        },
        // They join gyms, shops and choirs.
        Employer if JOINED.within(before) && !OF_WORK.within(&all) => {
            if knows(Employer) {
                Certainty::Nothing
            } else {
                Certainty::Guess
            }
        }
        // "My name is misspelled on the ticket" has the form of an introduction typed without capitals.
        Name | Nickname if value.first().is_some_and(|first| first.shape == Shape::Lower) => {
            let goes_on =
                rest.first().is_some_and(|next| next.shape != Shape::Mark) && !CORRECTS_A_NAME.starts(rest);
            let has_one = knows(Name) && attribute == Name && !CORRECTS_A_NAME.within(&all);
            if goes_on || has_one { Certainty::Nothing } else { Certainty::Replaces }
        }
        _ => Certainty::Replaces,
    }
}
