//! Statements as a model reads them: dated, in quotation marks, and with relative dates worked out.

use super::context::Context;
use crate::base::{Id, Millis};
use crate::language::dates::{self, Zone};
use crate::language::phrases::phrases;
use crate::language::text;
use crate::memory::statements::Current;
use crate::storage::log::Why;
use crate::window::Candidate;

const DAY: Millis = 86_400_000;

/// What a statement's line is taken to cost beyond its words.
pub const LINE_TOKENS: u32 = 6;

/// The days that "next Friday" or "last week" meant when it was said, as a note to put after it.
pub fn resolved_date(words: &str, at: Millis, zone: &dyn Zone) -> String {
    let resolve = || {
        let (start, end) = dates::time_range(words, at, zone)?;
        let is_relative = dates::time_range(words, at + 7 * DAY, zone) != Some((start, end));
        // A bare weekday or date is read as its latest occurrence, which is wrong for a plan.
        let is_certain = start > at || phrases!("yesterday|last|ago|昨|前|上").within(&text::fold(words));
        (is_relative && is_certain && end - start <= 8 * DAY)
            .then(|| [start, end - 1].map(|day| dates::day(day, zone)))
    };
    match resolve() {
        Some([first, last]) if first == last => format!(" [{first}]"),
        Some([first, last]) => format!(" [{first} to {last}]"),
        None => String::new(),
    }
}

/// A line for each chat and day of `statements`, which are oldest first. With `sent_to`, the thread that they are
/// for, each line also says where they were said.
pub fn quote(cx: &Context, statements: &[Current], why: Why, sent_to: Option<Id>) -> Vec<Candidate> {
    let (catalog, zone) = (cx.vault.catalog(), cx.env.zone());
    let line = |statement: &Current| {
        // A value may have been given away as a secret only after the statement was read.
        let quoter = cx.quoter(statement.thread);
        let own = quoter.mask(statement.text);
        // The question is part of the line's text, so that whoever shows a user what is sent shows that too.
        let (open, words, close) = match statement.question.as_ref().filter(|_| !statement.is_corrected) {
            Some(question) => ("", format!("(to \"{}\") \"{own}\"", quoter.mask(question)), ""),
            None if statement.by_model => ("(in a model's words: ", own.into_owned(), ")"),
            None => ("\"", own.into_owned(), "\""),
        };
        let day = statement.day.map(|day| format!(" [{day}]"));
        let day = day.unwrap_or_else(|| resolved_date(statement.text, statement.at, zone));
        let mut after = format!("{close}{day}");
        // Of a message with several statements, it is not known which one taught the fact that has changed.
        if catalog.is_outdated(statement.message, catalog.scope_of(statement.thread), cx.env.now)
            && catalog.statements().of_message(statement.message).count() == 1
        {
            after += " (no longer current)";
        } else if catalog.read_facts(cx.env.now, catalog.scope_of(statement.thread), |facts, view| {
            facts.is_doubted(statement.message, &statement.range, view)
        }) {
            // The later statement may be too sensitive to go with it.
            after += " (may have changed since)";
        }
        let speaker = match sent_to {
            Some(thread) if thread == statement.thread => ", earlier in this chat, the user said",
            Some(_) => ", in another chat, the user said",
            None => "",
        };
        Candidate {
            heading: Some((statement.thread, format!("- {}{speaker}:", dates::day(statement.at, zone)))),
            time: Some((statement.at, 0, 0)),
            shown_by: if statement.is_corrected {
                vec![statement.id]
            } else {
                vec![statement.id, statement.message]
            },
            ..Candidate::new(why, statement.id, [&format!(" {open}"), &words, &after])
                .derived_from(statement.sources())
                .derived_from(catalog.statements().drawn_on(statement.id))
        }
    };
    statements.iter().map(line).collect()
}

/// About what `quote` would make a statement cost.
pub fn cost(statement: &Current, count: impl Fn(&str) -> u32) -> u32 {
    count(statement.text)
        + statement.question.as_deref().map_or(0, |question| count(question) + 4)
        + if statement.by_model { 2 * LINE_TOKENS } else { LINE_TOKENS }
}
