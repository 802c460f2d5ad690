//! "Step 2" and 第二步: an item of the latest list that has one.

use std::ops::Range;

use super::{Found, Kind, offset, spoken};
use crate::base::Said;
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, number, phrases};
use crate::language::text::{code_blocks, first_word, fold, last_word, lead, tail};

/// Lists further back than this many messages are not searched.
const REACH: usize = 400;
/// Stands for the number of a list's last item.
const LAST: u32 = u32::MAX;

lists!("phrases.txt" as Phrases: NOUNS);

pub fn find<'a>(text: &str, folded: &str, history: &[Said<'a>]) -> Vec<Found<'a>> {
    // "step2" is one word to `NOUNS`.
    let joined = folded
        .match_indices("step")
        .map(|(at, _)| at..at + 4)
        .filter(|noun| folded[noun.end..].starts_with(|c: char| c.is_ascii_digit()));
    let mut wanted: Vec<_> =
        NOUNS.find_all(folded).chain(joined).flat_map(|noun| mentions(folded, noun)).take(4).collect();
    // A message that lays out its own steps means those.
    if !wanted.is_empty() && items(lead(text, 4000)).len() > 1 {
        wanted.clear();
    }
    let target = |n| spoken(history).take(REACH).find_map(|said| Some((said.id, item(said.text, n, 2)?)));
    wanted
        .into_iter()
        .filter_map(|(phrase, n)| Some(Found { phrase, kind: Kind::Step, target: Some(target(n)?) }))
        .collect()
}

/// The numbers given with the noun at `noun`, each with its phrase.
fn mentions(folded: &str, noun: Range<usize>) -> Vec<(Range<usize>, u32)> {
    let (before, word, after) = (tail(&folded[..noun.start], 60), &folded[noun.clone()], &folded[noun.end..]);
    if word == "第" || word == "最后一" {
        let Some((n, rest)) = (if word == "第" {
            number(after).map(|(n, rest)| (n.value, rest))
        } else {
            Some((LAST, after))
        }) else {
            return Vec::new();
        };
        let other = phrases!("步兵|步枪|条街|条路|条腿|条鱼|点钟|项目").opens(rest)
            || phrases!("迈出|踏出|走出|跨出|法》|法|合同|条例|人生的|成功的").closes(before);
        let rest = phrases!("个步骤|步骤|步|点|条建议|条|项|个方案|个选项|个建议|种方法")
            .strip(rest)
            .filter(|_| !other);
        // 学吉他的第一步是什么 asks for a list, and does not point into one.
        let asks = |rest| {
            n == 1
                && phrases!("是|该|应该|要").opens(rest)
                && before.ends_with('的')
                && !phrases!("说的|刚才|上面|你").within(before)
        };
        return rest
            .filter(|rest| !asks(rest))
            .map(|rest| (noun.start..offset(folded, rest), n))
            .into_iter()
            .collect();
    }
    if let Some((n, rest)) = number(phrases!("#|number|no.").skip(after)).filter(|(n, _)| !n.ordinal) {
        let measures = phrases!(
            "feet|foot|meters|metres|inches|paces|steps|times|more|percent|%|by|at a time|exam|ck|\
             of the usmle|个|下|些|样|直|定|起|般"
        )
        .opens(rest)
            || rest
                .strip_prefix(['.', ',', ':'])
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        // "Point", "item" and "number" take a figure in many compounds: boiling point, room number.
        let compound = matches!(word, "point" | "item" | "number" | "#")
            && !last_word(before).1.is_empty()
            && !phrases!(
                "on|about|in|for|with|of|to|and|but|like|what is|how is|why is|does|explain|expand|clarify|\
                 do|try|use|take|skip|remove|drop|change|your|at|by|why|from|prefer|choose|pick"
            )
            .closes(before)
            || word == "number"
                && phrases!("priority|fan|rule|reason|hit|song|in the|cause|spot|seed|pencil|bus")
                    .opens(rest);
        if measures || compound || phrases!("usmle").closes(before) || number(last_word(before).1).is_some() {
            return Vec::new();
        }
        let second = phrases!("and|or|&|to|和")
            .strip(rest)
            .and_then(number)
            .filter(|_| word.ends_with('s') || !word.is_ascii());
        return [Some((n, rest)), second]
            .into_iter()
            .flatten()
            .map(|(n, rest)| (noun.start..offset(folded, rest), n.value))
            .collect();
    }
    let (earlier, ordinal) = last_word(before);
    let n = if matches!(ordinal, "last" | "final") {
        Some(LAST)
    } else {
        number(ordinal).filter(|(n, _)| n.ordinal).map(|(n, _)| n.value)
    };
    // "The first step to learning piano" belongs to no list of ours.
    let elsewhere = phrases!("to|toward|towards|in|of|for|on|when|is to|is always|is admitting")
        .strip(after)
        .is_some_and(|rest| {
            !phrases!(
                "your|that|this|those|these|the list|the above|the plan|the guide|the recipe|\
                 the instructions|more|detail|me|plain|simple"
            )
            .opens(rest)
        });
    let pointed = phrases!("the|that|your").closes(earlier)
        && !phrases!("take the|took the|taking the|taken the|took that").closes(earlier);
    let start = noun.start - (before.len() - earlier.len());
    n.filter(|_| pointed && !elsewhere && !word.ends_with('s') && word != "number" && word != "#")
        .map(|n| (start..noun.end, n))
        .into_iter()
        .collect()
}

/// The text of step `n` of the list in `text`, with its number and any lines that belong to it.
pub fn step(text: &str, n: u32) -> Option<&str> {
    item(text, n, 1)
}

/// Item `n` of a list that has at least `fewest`.
fn item(text: &str, n: u32, fewest: usize) -> Option<&str> {
    let items = items(text);
    let index =
        if n == LAST { items.len().checked_sub(1)? } else { items.iter().position(|item| item.n == n)? };
    let start = items.get(index).filter(|item| item.named || items.len() >= fewest)?.start;
    let body = match items.get(index + 1) {
        Some(next) => &text[start..next.start],
        // The last item ends where unindented prose resumes after a blank line.
        None => {
            let rest = lead(&text[start..], 8000);
            let code = code_blocks(rest);
            let prose = rest.match_indices("\n\n").skip(usize::from(items[index].named)).find(|(at, _)| {
                rest[at + 2..].starts_with(char::is_alphabetic)
                    && !code.iter().any(|block| block.contains(at))
            });
            &rest[..prose.map_or(rest.len(), |(at, _)| at)]
        }
    };
    Some(body.trim())
}

#[derive(Clone, Copy)]
struct Item {
    n: u32,
    start: usize,
    /// Written as "Step 2" and not as "2.".
    named: bool,
}

/// The items of the list in `text` that is most like steps: one that says "Step", else the last of the
/// outermost lists (a recipe's method follows its ingredients).
fn items(text: &str) -> Vec<Item> {
    let (mut named, mut plain): (Vec<Item>, Vec<Item>) = Default::default();
    let (mut start, mut depth, code) = (0, usize::MAX, code_blocks(text));
    for line in text.split_inclusive('\n') {
        let fenced = code
            .get(code.partition_point(|block| block.end <= start))
            .is_some_and(|block| block.start <= start);
        let indent = offset(line, line.trim_start());
        // Items may also follow each other on one line: "1. Boil water. 2. Add pasta."
        let inline =
            line.match_indices(['.', ':', ';', '。', '：', '；', '，']).map(|(at, mark)| at + mark.len());
        for at in std::iter::once(0).chain(inline).filter(|_| !fenced) {
            let spaced = at == 0
                || line[at..].starts_with(' ')
                || !line[at..].starts_with(|c: char| c.is_ascii())
                || !line[..at].ends_with(['.', ':']);
            let Some((n, is_named)) = spaced.then(|| marker(&line[at..])).flatten() else { continue };
            let list = if is_named { &mut named } else { &mut plain };
            let follows = list.last().map_or(n == 1 || at == 0, |last| last.n + 1 == n);
            if !is_named && indent > depth.saturating_add(1) || !follows && (n != 1 || at > 0) {
                continue;
            }
            if !follows {
                list.clear();
            }
            depth = if is_named { depth } else { indent };
            list.push(Item { n, start: start + at, named: is_named });
        }
        start += line.len();
    }
    if named.is_empty() { plain } else { named }
}

/// The number of the list marker that opens `text`, and whether it names itself a step.
fn marker(text: &str) -> Option<(u32, bool)> {
    let text = text.trim_start_matches([' ', '\t', '#', '*', '-', '(', '（']);
    if !text.starts_with(|c: char| c.is_ascii_digit() || "SsOo第步方一二三四五六七八九十".contains(c))
    {
        return None;
    }
    let folded = fold(lead(text, 24));
    let (n, named) = match phrases!("step|option|步骤|方案|第").pick(&folded) {
        Some((index, rest)) => {
            let (n, rest) = number(rest)?;
            let rest = if index == 4 { rest.strip_prefix('步')? } else { rest };
            (first_word(rest).0.is_empty() || index == 4).then_some((n, true))?
        }
        None => {
            let (n, rest) =
                number(&folded).filter(|_| !folded.starts_with(|c: char| c.is_ascii_alphabetic()))?;
            let rest = rest.strip_prefix(['.', ')', '、', '）', '．'])?;
            (!rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.trim().is_empty())
                .then_some((n, false))?
        }
    };
    (n.value < 1000).then_some((n.value, named))
}
