//! What a message does to the rules already in force.

use super::compare::{displaces, lifts, subject, without};
use super::directives::{Directive, Heard, directives};
use super::words::{is_edge, is_negative, permits, unquoted};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, number, phrases};
use crate::language::text::{fold, own_prose};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewRule {
    pub text: String,
    /// The user said that it is for all chats.
    pub everywhere: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub set: Vec<NewRule>,
    /// Positions of the active rules that no longer hold.
    pub lifted: Vec<usize>,
    /// The user ends a game or a role, and so the rules that began it.
    pub ends_role: bool,
}

lists!("phrases.txt" as Phrases: LIFTING);

/// What the user's message does to `active`, the rules said in chat that hold now, oldest first.
pub fn changes(heard: Heard, active: &[&str]) -> Changes {
    let revised = revision(heard.text, active).filter(|_| !(heard.is_pretence)());
    let is_revised = revised.is_some();
    let mut changes = revised.unwrap_or_default();
    let matching =
        |test: &dyn Fn(&str) -> bool| (0..active.len()).filter(|&at| test(active[at])).collect::<Vec<_>>();
    for directive in directives(heard) {
        let lifted = match directive {
            Directive::Lift { .. } | Directive::EndRole if is_revised => continue,
            Directive::Lift { words } => lifted_by(&words, active),
            Directive::EndRole => {
                changes.ends_role = true;
                continue;
            }
            Directive::Set { text, everywhere } => {
                let old = matching(&|rule| displaces(&text, rule));
                let repeats =
                    !everywhere && old.iter().any(|&at| active[at] == text && !changes.lifted.contains(&at));
                let revised = phrases!("make that|make it|change|switch back|go back").opens(&fold(&text))
                    && is_revised;
                if repeats || revised {
                    continue;
                }
                // "Stop using tables" only ends a rule that asked for them; with no such rule it is a ban.
                let stops = phrases!("stop|quit|别再|不要再|停止").opens(&fold(&text))
                    || phrases!("anymore|any more").closes(&fold(&text));
                let ends_one = stops && old.iter().any(|&at| !is_negative(&fold(active[at])));
                changes.set.retain(|earlier| !displaces(&text, &earlier.text));
                changes.set.extend((!ends_one).then_some(NewRule { text, everywhere }));
                old
            }
        };
        for at in lifted {
            if !changes.lifted.contains(&at) {
                changes.lifted.push(at);
            }
        }
    }
    changes
}

/// The rules that a clause which lifts something means.
fn lifted_by(words: &str, active: &[&str]) -> Vec<usize> {
    let every = phrases!("all|every|everything|所有|全部");
    let about = without(words, &LIFTING);
    if subject(&without(&about, every)).is_empty() && !phrases!("limit|字数").within(&about) {
        let from = if every.within(&about) { 0 } else { active.len().saturating_sub(1) };
        return (from..active.len()).collect();
    }
    // "You can use tables again" lifts a ban on tables, and never an order to use them.
    let only_bans = permits(words) || phrases!("back to|恢复|改回").within(words);
    let bans = |rule: &str| {
        is_negative(rule) || phrases!("enough|hate|too|less|fewer|cut|ditch|lose|少|别").within(rule)
    };
    (0..active.len())
        .filter(|&at| lifts(about.trim(), active[at]) && (!only_bans || bans(&fold(active[at]))))
        .collect()
}

/// A short message that has a meaning only against a rule in force: "go back to English", "no more French",
/// "change the word limit to 100".
fn revision(text: &str, active: &[&str]) -> Option<Changes> {
    let folded = (!active.is_empty() && text.len() <= 120).then(|| unquoted(text))?;
    let order = phrases!("actually|ok|okay|please|now|let's|you can|,|请|还是|把|现在|，").skip(&folded);
    let order = order.split([',', '.', '，', '。']).next()?.trim_end_matches(is_edge);
    let order = phrases!("from now on|please|now|吧").strip_end(order).unwrap_or(order);
    let latest = |test: &dyn Fn(&str) -> bool| active.iter().rposition(|rule| test(rule));
    let (old, set) = if let Some(former) =
        phrases!("go back to|switch back to|back to|return to|恢复|改回|换回").strip(order)
    {
        (latest(&|rule| displaces(former, rule) && !lifts(former, rule))?, None)
    } else if let Some(unwanted) = phrases!("no more|enough").strip(order) {
        (latest(&|rule| !is_negative(&fold(rule)) && lifts(unwanted, rule))?, None)
    } else {
        let joint = phrases!("make that|make it|to|改成|改为|改到|放宽到").find(order)?;
        let about = phrases!("change|raise|lower|increase|reduce|set")
            .strip(&order[..joint.start])
            .or((joint.start == 0 || !order.is_ascii()).then_some(&order[..joint.start]))?;
        let (value, unit) = number(&order[joint.end..])?;
        // "Make it 100 words" may be about one piece of writing.
        let about = if about.is_empty() && phrases!("from now on").within(&folded) { unit } else { about };
        let old = latest(&|rule| lifts(about, rule) && rule.contains(|c: char| c.is_ascii_digit()))?;
        let (before, figure) = active[old].split_at(active[old].find(|c: char| c.is_ascii_digit())?);
        let after = figure.trim_start_matches(|c: char| c.is_ascii_digit());
        (old, Some(NewRule { text: format!("{before}{}{after}", value.value), everywhere: false }))
    };
    (!own_prose(text).is_empty()).then(|| Changes {
        set: set.into_iter().collect(),
        lifted: vec![old],
        ends_role: false,
    })
}
