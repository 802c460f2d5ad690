//! Where the clauses of a sentence start, and who each is about. Only a subject that opens a clause counts,
//! which is what keeps "a story where I'm a pilot" and "she thinks I'm vegan" from teaching anything.

use std::ops::Range;

use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{ANIMAL, KIN};
use crate::language::text::{Shape, Word, key};

lists!("phrases.txt" as Pattern: BOUNDARY, OPENER, STANDING, REMEMBER, REVISION, HEDGE, UNREAL, CONSEQUENCE,
    JOINED, PLAIN_VERB, PAST, pub ASKING, SELF, OWNER, THIRD, OWNED_BY_THIRD, OWNS);

#[derive(Clone, PartialEq)]
pub enum Subject {
    /// None is named: the clause goes on from the one before, or is about something else.
    Unnamed,
    User,
    /// A relative or a pet, and the name given beside it.
    Other {
        who: Range<usize>,
        name: Range<usize>,
    },
    /// "She": whoever was named last.
    Mentioned,
}

#[derive(Clone)]
pub struct Clause {
    /// Where the clause before ends.
    pub boundary: usize,
    /// Where the subject starts, after any openers.
    pub start: usize,
    /// Where the words after the subject start.
    pub predicate: usize,
    pub subject: Subject,
    /// The subject owns what follows: "my …", "my sister's …".
    pub owns: bool,
    pub standing: bool,
    pub remember: bool,
    pub hedged: bool,
    pub asks: bool,
    /// Whatever it says, the clause before does not run on into it.
    pub firm: bool,
}

pub fn revises(words: &[Word]) -> bool {
    REVISION.within(words)
}

pub fn clauses(words: &[Word]) -> Vec<Clause> {
    let mut out: Vec<Clause> = Vec::new();
    let (mut at, mut quoted, mut standing, mut past) = (0, false, false, false);
    while at < words.len() {
        let after = if at == 0 { Some(0) } else { boundary(words, at).filter(|_| !quoted) };
        let Some(after) = after.filter(|&after| out.last().is_none_or(|last| after > last.start)) else {
            quoted ^= words[at].key == key("\"");
            at += 1;
            continue;
        };
        let mut clause = clause(words, at, after);
        standing |= clause.standing;
        clause.standing = standing;
        past = (past || PAST.at(words, clause.start).is_some()) && !revises(&words[after..clause.predicate]);
        let unreal = UNREAL.at(words, clause.start).is_some() && !standing;
        if unreal || past {
            (clause.subject, clause.firm, clause.asks) = (Subject::Unnamed, true, true);
        }
        at = clause.start + 1;
        quoted = words.get(clause.start).is_some_and(|word| word.key == key("\""));
        out.push(clause);
        if unreal {
            break;
        }
    }
    out
}

fn boundary(words: &[Word], at: usize) -> Option<usize> {
    let (before, word) = (words[at - 1], words[at]);
    let spaced = before.end < word.start;
    match word.key {
        _ if spaced && word.shape == Shape::Han && before.shape == Shape::Han => Some(at),
        mark if spaced && (mark == key("(") || mark == key("-")) => Some(at + 1),
        _ => BOUNDARY.at(words, at).map(|found| found.end),
    }
}

fn clause(words: &[Word], boundary: usize, after: usize) -> Clause {
    let (mut start, mut standing, mut hedged) = (after, false, false);
    while let Some((opener, found)) = [&STANDING, &HEDGE, &REVISION, &OPENER]
        .into_iter()
        .find_map(|opener| Some((opener, opener.at(words, start)?)))
    {
        standing |= std::ptr::eq(opener, &STANDING);
        hedged |= std::ptr::eq(opener, &HEDGE);
        start = found.end;
    }
    let (subject, owns, mut predicate) = subject(words, start);
    if let Some(hedge) = HEDGE.at(words, predicate).filter(|_| subject != Subject::Unnamed) {
        (hedged, predicate) = (true, hedge.end);
    }
    // In "I travel a lot, so I need a quiet hotel" the need follows from the person, and is no request.
    let follows = CONSEQUENCE.within(&words[boundary..start]) && subject == Subject::User;
    // "I dislike tests and find them dull" has no imperative in it.
    let goes_on = JOINED.within(&words[boundary..start]) && PLAIN_VERB.at(words, start).is_some();
    let asks = ASKING.at(words, start).is_some() && !follows && !goes_on;
    let chinese = words.get(start).is_some_and(|word| word.shape == Shape::Han);
    let stop = words.get(boundary).is_some_and(|word| word.key == key(";"));
    let firm = asks || chinese || stop || subject != Subject::Unnamed;
    let remember = standing && REMEMBER.within(&words[after..start]);
    Clause { boundary, start, predicate, subject, owns, standing, remember, hedged, asks, firm }
}

/// The subject at `at`, whether it owns what follows, and where that starts.
fn subject(words: &[Word], at: usize) -> (Subject, bool, usize) {
    let user = SELF.at(words, at).map(|found| found.end);
    let owner = OWNER.at(words, at).map(|found| found.end);
    let other =
        owner.and_then(|from| Some(from..KIN.at(words, from).or_else(|| ANIMAL.at(words, from))?.end));
    if let Some(who) = other.filter(|who| user.is_none_or(|end| end < who.end)) {
        let is_comma = |at: usize| usize::from(words.get(at).is_some_and(|word| word.key == key(",")));
        let from = who.end + is_comma(who.end);
        let named = words[from..]
            .iter()
            .take(2)
            .take_while(|word| word.shape == Shape::Capital && word.key != key("i"));
        let name = from..from + named.count();
        let end = if name.is_empty() { who.end } else { name.end + is_comma(name.end) };
        let owns = OWNS.at(words, end).map(|found| found.end);
        return (Subject::Other { who, name }, owns.is_some(), owns.unwrap_or(end));
    }
    match (user, owner) {
        (Some(end), owner) if owner.is_none_or(|owner| owner <= end || words[end].key == key("家")) => {
            (Subject::User, false, end)
        }
        (_, Some(end)) => (Subject::User, true, end),
        _ => match (THIRD.at(words, at), OWNED_BY_THIRD.at(words, at)) {
            (Some(found), _) => (Subject::Mentioned, false, OWNS.skip(words, found.end)),
            (_, Some(found)) => (Subject::Mentioned, true, found.end),
            _ => (Subject::Unnamed, false, at),
        },
    }
}
