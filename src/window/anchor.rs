//! The anchor: the rules in force, restated at the end of the newest user message.

use super::Block;
use crate::base::Id;
use crate::log::{LeftOut, Why};
use crate::rules;

/// The size that the block aims at, markers included. Only the system prompt's constraints give way to it,
/// since the model has those anyway.
const AIM_TOKENS: u32 = 120;
/// The markers and the heading.
const FRAME_TOKENS: u32 = 32;

pub struct AnchorRule<'a> {
    pub id: Id,
    pub text: &'a str,
    /// `Pinned`, `Said` or `Constraint`.
    pub why: Why,
    /// The last answer broke it.
    pub broken: bool,
}

/// The block for `all`, which lists the operator's rules before the user's, and what it leaves out.
pub fn anchor(all: &[AnchorRule], count: &dyn Fn(&str) -> u32) -> (Block, Vec<LeftOut>) {
    let (mut block, mut left_out, mut kept) = (Block::default(), vec![], Vec::<&AnchorRule>::new());
    let operators = || all.iter().filter(|rule| rule.why != Why::Said);
    for rule in all {
        if rule.why == Why::Said
            && operators()
                .any(|operator| operator.text != rule.text && rules::displaces(rule.text, operator.text))
        {
            left_out.push(LeftOut {
                kind: "rule".into(),
                id: Some(rule.id),
                why: "it conflicts with a rule of the operator's".into(),
            });
        } else if kept.iter().all(|known| known.text != rule.text) {
            kept.push(rule);
        }
    }

    let optional = |rule: &AnchorRule| rule.why == Why::Constraint && !rule.broken;
    let cost = |rule: &AnchorRule| count(rule.text) + 2;
    let (mut spent, before) = (None, kept.len());
    let required = kept.clone();
    kept.retain(|rule| {
        if !optional(rule) {
            return true;
        }
        let spent = spent.get_or_insert_with(|| {
            FRAME_TOKENS + required.iter().filter(|rule| !optional(rule)).map(|rule| cost(rule)).sum::<u32>()
        });
        let fits = *spent + cost(rule) <= AIM_TOKENS;
        *spent += if fits { cost(rule) } else { 0 };
        fits
    });
    if kept.len() < before {
        let why = format!(
            "{} constraints of the system prompt did not fit the anchor's {AIM_TOKENS} tokens",
            before - kept.len()
        );
        left_out.push(LeftOut { kind: "rule".into(), id: None, why });
    }

    let has_operator = kept.iter().any(|rule| rule.why != Why::Said);
    let mut section = |heading: &str, why: Option<Why>, belongs: &dyn Fn(&AnchorRule) -> bool| {
        for (nth, rule) in kept.iter().filter(|rule| belongs(rule)).enumerate() {
            if nth == 0 {
                block.line(heading);
            }
            block.give(why.unwrap_or(rule.why), rule.id, ["- ", rule.text, ""]);
        }
    };
    section("Your last answer broke this. You must follow it now:", Some(Why::Broken), &|rule| rule.broken);
    section("Follow these rules in your answer:", None, &|rule| {
        !rule.broken && (rule.why != Why::Said || !has_operator)
    });
    section("The user also asked, where the above allows:", None, &|rule| {
        !rule.broken && rule.why == Why::Said && has_operator
    });
    (block, left_out)
}
