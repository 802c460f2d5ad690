//! The vocabulary of instructions, shared by the readers of rules. All of it is matched against folded text.

use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::quotations;

lists!("phrases.txt" as Phrases: pub VERBS, pub NEGATIONS, pub ADVERBS, pub CONDITIONS);
/// Marks and spaces around a clause that are no part of it.
pub fn is_edge(c: char) -> bool {
    c.is_whitespace() || ",.;:!?，。；：！？、—–-".contains(c)
}

/// Folded `text` with the inside of each quotation blanked, so that nothing quoted acts as a cue.
pub fn unquoted(text: &str) -> String {
    let mut folded = crate::language::text::fold(text);
    for quote in quotations(text) {
        folded.replace_range(quote.clone(), &"_".repeat(quote.len()));
    }
    folded
}

/// Whether folded `clause` opens as an order does.
pub fn is_order(clause: &str) -> bool {
    let rest = ADVERBS.skip(clause);
    VERBS.opens(rest) || NEGATIONS.opens(rest)
}

/// Whether folded `rule` forbids something. "No more than 50 words" sets a limit instead.
pub fn is_negative(rule: &str) -> bool {
    NEGATIONS.find(rule).is_some_and(|found| {
        let (before, after) = (&rule[..found.start], &rule[found.end..]);
        let limit = phrases!("more than|longer than|exceed|go over|forget|超过|多于|忘").opens(after);
        // "Answer in French, not English" is an order with a contrast.
        let contrast = before.trim_end().ends_with([',', '，']) && !CONDITIONS.within(before);
        !limit && !contrast
    })
}

/// Whether `folded` allows something.
pub fn permits(folded: &str) -> bool {
    phrases!("you can|you may|feel free|go ahead|fine|are ok|is ok|are okay|is okay|allowed|可以")
        .within(folded)
        && !phrases!("stop|forget|drop|ignore|remove|不").within(folded)
}

/// `text` without the marks around it, opening with a capital.
pub fn tidy(text: &str) -> String {
    let mut letters = text.trim_matches(is_edge).chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `line` without its bullet or number, if it has one.
pub fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let bullet = line
        .strip_prefix(['-', '*', '+'])
        .filter(|rest| rest.starts_with(' '))
        .or(line.strip_prefix(['•', '·']));
    bullet.or_else(|| numbered_item(line)).map(str::trim)
}

/// `line` without its number, if it has one.
pub fn numbered_item(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '#', '*', '(', '（']);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c));
    let item = rest.strip_prefix(['.', ')', '、', '）', '．'])?;
    ((1..=6).contains(&(line.len() - rest.len())) && !item.starts_with(|c: char| c.is_ascii_digit()))
        .then_some(item)
}
