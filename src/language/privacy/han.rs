//! Chinese names. With no capitals or spaces, a name is found by splitting the text in the likeliest way
//! into dictionary words and names, where a name is a surname and one or two characters of given names.

use super::Span;
use super::lexicon::Lexicon;
use crate::language::lists::lists;
use crate::language::phrases::Phrases;
use crate::language::text::{is_han, tail};

// Costs are improbabilities in half nats, as in the lexicon.
const NAME: i32 = 9;
const ONE_CHARACTER_NAME: i32 = 3;
const UNKNOWN_WORD: i32 = 32;
const UNKNOWN_GIVEN: i32 = 26;
const CUE: i32 = 7;
/// Names often open or close a run of characters.
const EDGE: i32 = 1;

lists!("phrases.txt" as Phrases: BEFORE, TITLES);

/// `folded` is the text in Simplified characters, at the same offsets.
pub fn find(folded: &str, lexicon: &Lexicon) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(start) = folded[from..].find(is_han).map(|at| from + at) {
        from = folded[start..].find(|c| !is_han(c)).map_or(folded.len(), |at| start + at);
        let first = spans.len();
        names(folded, start, (from - start) / 3, lexicon, &mut spans);
        spans[first..].reverse();
    }
    spans
}

/// Adds the names among the `count` characters from `start`, last first. Each character is three bytes.
fn names(text: &str, start: usize, count: usize, lexicon: &Lexicon, spans: &mut Vec<Span>) {
    let byte = |index: usize| start + 3 * index;
    let cost = |mark: &str, from: usize, to: usize| {
        let word = &text[byte(from)..byte(to)];
        if mark.is_empty() { lexicon.get(word) } else { lexicon.get(&[mark, word].concat()) }.map(i32::from)
    };
    // For each position: the least cost of reaching it, where the last piece starts, and whether it is a name.
    let mut best = vec![(i32::MAX, 0, false); count + 1];
    best[0].0 = 0;
    for from in 0..count {
        let so_far = best[from].0;
        let mut offer = |to: usize, cost: i32, is_name| {
            if so_far.saturating_add(cost) < best[to].0 {
                best[to] = (so_far + cost, from, is_name);
            }
        };
        for to in from + 1..=count.min(from + 4) {
            if let Some(cost) = cost("", from, to).or((to == from + 1).then_some(UNKNOWN_WORD)) {
                offer(to, cost, false);
            }
        }
        for given in from + 1..=count.min(from + 2) {
            let Some(surname) = cost("^", from, given) else { continue };
            let mut total = NAME + surname
                - CUE * i32::from(BEFORE.closes(tail(&text[..byte(from)], 15)))
                - EDGE * i32::from(from == 0);
            for to in given..=count.min(given + 2) {
                let titled = TITLES.opens(&text[byte(to)..byte(count)]);
                if to > given {
                    total += cost("+", to - 1, to).unwrap_or(UNKNOWN_GIVEN);
                }
                // A surname is a name by itself only before a title: 王先生.
                if to > given || titled {
                    offer(
                        to,
                        total + ONE_CHARACTER_NAME * i32::from(to == given + 1)
                            - CUE * i32::from(titled)
                            - EDGE * i32::from(to == count),
                        true,
                    );
                }
            }
        }
    }
    let mut to = count;
    while to > 0 {
        let (_, from, is_name) = best[to];
        spans.extend(is_name.then(|| Span::new("name", byte(from)..byte(to))));
        to = from;
    }
}
