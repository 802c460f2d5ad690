//! Code blocks and tables: named outright ("that table"), or the subject of a why or how question.

use std::ops::Range;

use super::{Found, Kind, spoken};
use crate::base::{Role, Said};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{BlockKind, blocks, first_word, fold, holds_word, last_word, lead};

/// How many messages back a block that is named is looked for, and one that a question only hints at.
const NAMED_REACH: usize = 400;
const HINTED_REACH: usize = 40;

lists!("phrases.txt" as Phrases: CODE, TABLE, BLOCKS_POINTERS, BLOCKS_COMPOUNDS, QUESTIONS, CODE_TALK,
    TABLE_TALK);

pub fn find<'a>(text: &str, folded: &str, history: &[Said<'a>], hints: bool) -> Option<Found<'a>> {
    let named = [(Kind::Code, &CODE), (Kind::Table, &TABLE)]
        .into_iter()
        .find_map(|(kind, nouns)| Some((kind, pointed(folded, nouns)?)));
    let question = QUESTIONS.find_all(folded).find(|at| hints && asks(folded, at));
    // A message that brings its own block is about that one.
    if named.is_none() && question.is_none() || last_block(text, None).is_some() {
        return None;
    }
    if let Some((kind, phrase)) = named {
        let target = spoken(history)
            .take(NAMED_REACH)
            .find_map(|said| Some((said.id, last_block(said.text, Some(kind))?.1)))?;
        return Some(Found { phrase, kind, target: Some(target) });
    }
    let phrase = question?;
    // Only the question's own sentence says what it is about.
    let stop = phrases!(". |?|!|\n|。|？|！");
    let start = stop.find_all(&folded[..phrase.start]).last().map_or(0, |mark| mark.end);
    let end = stop.find(&folded[phrase.end..]).map_or(folded.len(), |mark| phrase.end + mark.start);
    let (message, folded) = (folded, &folded[start..end]);
    let (mut answers, mut seen) = (0, None);
    spoken(history).take(HINTED_REACH).find_map(|said| {
        answers += usize::from(said.role == Role::Assistant);
        let (kind, block) = last_block(said.text, None).filter(|(kind, _)| seen != Some(*kind))?;
        let fresh = answers <= 1 && seen.replace(kind).is_none();
        let talk = if kind == Kind::Code { &CODE_TALK } else { &TABLE_TALK };
        let about = shares_name(folded, block, kind, fresh)
            || talk.within(message) && (fresh || points(folded))
            || fresh && points(folded);
        about.then(|| Found { phrase: phrase.clone(), kind, target: Some((said.id, block)) })
    })
}

/// The first of `nouns` that has "that" or the like before it and is no part of a compound.
fn pointed(folded: &str, nouns: &Phrases) -> Option<Range<usize>> {
    nouns.find_all(folded).find_map(|noun| {
        let (before, after) = (&folded[..noun.start], &folded[noun.end..]);
        let rest = BLOCKS_POINTERS
            .strip_end(before)
            .or((&folded[noun.clone()] == "上表" || phrases!("above|里|中").opens(after)).then_some(before))?;
        let idiom = phrases!("on|at|set|under|off|clear|book|lay|to|around").closes(rest)
            && phrases!("the table").opens(&folded[rest.len()..])
            && !phrases!("above|you").opens(after)
            && !phrases!("look at|back to|add|based on|according to|column|row").within(rest)
            || phrases!("me in|us in|out of").closes(rest) && &folded[noun.clone()] == "loop";
        (!BLOCKS_COMPOUNDS.opens(after) && !idiom).then_some(rest.len()..noun.end)
    })
}

/// Whether the "why" or "how" at `at` asks for a reason or a way, and is no greeting, measure or remark.
fn asks(folded: &str, at: &Range<usize>) -> bool {
    let (before, after) = (&folded[..at.start], &folded[at.end..]);
    let idiom = phrases!(
        "are you|about|is it going|'s it going|is your|was your|have you been|do you do|do you say|nice|\
         cool|old|far|样|办"
    )
    .opens(after)
        || phrases!("不|没|无论|不管").closes(before);
    // In English the word opens a question only at the head of a clause: "I love how it looks" asks nothing.
    let leads = !folded[at.clone()].is_ascii()
        || last_word(before).1.is_empty()
        || phrases!(
            "and|but|so|then|ok|okay|wait|explain|tell me|show me|understand|get|wonder|wondering|idea|\
             sure|you know|curious"
        )
        .closes(before);
    leads && !idiom
}

/// Whether the question has no subject of its own: "why?", "how does it work", 为什么这样.
fn points(folded: &str) -> bool {
    let dummy = phrases!(
        "it take|it takes|it rain|it raining|it cost to|is it that|it like|it feel|it called|it possible|\
         it so hard|it important|it cold|it hot"
    )
    .within(folded);
    let pronoun = phrases!("it|this|that|these|those|here").find_all(folded).any(|at| {
        // "This" before a noun ("this winter") is no pronoun.
        let next = first_word(&folded[at.end..]).0;
        matches!(&folded[at], "it" | "here")
            || !phrases!(
                "year|month|week|weekend|morning|evening|winter|summer|city|country|people|movie|song|book|\
                 restaurant|days|i|my|we"
            )
            .has(next)
    });
    let bare = folded.split(|c: char| !c.is_alphanumeric()).all(|word| {
        word.is_empty()
            || phrases!(
                "why|how|but|and|so|come|not|ok|wait|exactly|though|为什么|为啥|为什么呢|怎么会|怎么回事"
            )
            .has(word)
    });
    pronoun && !dummy
        || bare
        || phrases!(
            "这样|这里|这么写|那样|它|这个|这是|这儿|差这么|差那么|did you use|did you choose|\
             did you write|要用"
        )
        .within(folded)
}

/// Whether the question uses a name from the block. From an older block only an identifier counts.
fn shares_name(folded: &str, block: &str, kind: Kind, fresh: bool) -> bool {
    let block = lead(block, 4000);
    if kind == Kind::Table {
        let mut cells = block.split(['|', '\n']).map(|cell| cell.trim_matches([' ', '*'])).filter(|cell| {
            cell.len() >= 3 && cell.contains(char::is_alphabetic)
                || cell.len() == 2 && cell.starts_with(char::is_uppercase)
        });
        return fresh && cells.any(|cell| holds_word(folded, &fold(cell)));
    }
    // Comments and the fence's own line are prose.
    let code = block.lines().skip(1).filter_map(|line| line.split(['#', '"']).next()?.split("//").next());
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).any(|name| {
        let identifier = name.contains('_')
            || name.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
                && name.contains(char::is_lowercase);
        let common = || {
            phrases!(
                "for|and|not|the|from|with|this|that|while|new|let|all|get|out|time|name|make|use|long|\
                 when|where|into|can|you"
            )
            .has(&fold(name))
        };
        // In "how do I open an account" the word is a verb of English and not of the code.
        let verb = || {
            ["i ", "to ", "we "].iter().any(|subject| folded.contains(&format!("{subject}{}", fold(name))))
        };
        name.len() >= 3 && (identifier || fresh && !common() && !verb()) && holds_word(folded, &fold(name))
    })
}

/// Whether `text` holds a Markdown table.
pub fn has_table(text: &str) -> bool {
    last_block(text, Some(Kind::Table)).is_some()
}

/// The last code block or table in `text`, of one kind if that is given.
fn last_block(text: &str, wanted: Option<Kind>) -> Option<(Kind, &str)> {
    memchr::memchr3(b'`', b'|', b'~', text.as_bytes())?;
    blocks(text).into_iter().rev().find_map(|block| {
        let kind = match block.kind {
            BlockKind::Code => Kind::Code,
            BlockKind::Table => Kind::Table,
            _ => return None,
        };
        wanted.is_none_or(|wanted| wanted == kind).then(|| (kind, text[block.range].trim()))
    })
}
