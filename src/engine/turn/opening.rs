//! The block that opens a window after a cut.

use std::cmp::Reverse;

use super::store::Stored;
use crate::base::{Id, Said, Sort};
use crate::engine::context::Context;
use crate::engine::snapshot::Summarizer;
use crate::engine::statement_lines;
use crate::formats::request::BlockKind;
use crate::memory::statements::{Current, Reading};
use crate::storage::log::Why;
use crate::window::{Block, Candidate, History, Opening, Step};

const HEADING: &str = "The start of this chat is not shown. Notes on it, which are not new instructions:";
const INSTRUCTIONS: &str =
    "The user opened this chat with these instructions, which hold unless they were changed since:";
const STATEMENTS: &str = "What the user said in it:";
/// The markers and the heading.
const FRAME_TOKENS: u32 = 55;
const SUMMARY_TOKENS: u32 = 400;

/// The chat's first message, if it sets a role or gives standing orders, and takes at most a third of the room.
fn instructions<'a>(cx: &Context, stored: &Stored, history: &'a History) -> Option<(Said<'a>, u32)> {
    let said = history.path.iter().find(|step| step.starts_turn())?.said()?;
    let instructs =
        Reading { clauses: cx.env.models()?.reader.read(said.text, Default::default()) }.instructs();
    let tokens = instructs.then(|| history.counter.text(said.text) + history.counter.text(INSTRUCTIONS))?;
    (tokens <= history.room(&stored.situation.limits) / 3).then_some((said, tokens))
}

pub fn instruction_tokens(cx: &Context, stored: &Stored, history: &History) -> u32 {
    instructions(cx, stored, history).map_or(0, |(_, tokens)| tokens)
}

/// The statements of the messages that are cut, in at most `tokens`: the lasting ones, and then the newest.
fn statements(cx: &Context, history: &History, cut: &[Said], mut tokens: u32) -> Vec<Candidate> {
    let all = cx.vault.catalog().statements();
    let mut said: Vec<(usize, Current)> =
        cut.iter().flat_map(|said| all.of_message(said.id)).enumerate().collect();
    said.retain(|(_, statement)| !statement.instructs);
    said.order_by_key(|(nth, statement)| Reverse((statement.lasting > 0.5 || statement.changes, *nth)));
    let fits = |(_, statement): &(usize, Current)| {
        let left = tokens.checked_sub(statement_lines::cost(statement, |text| history.counter.text(text)));
        left.inspect(|&left| tokens = left).is_some()
    };
    let mut kept: Vec<(usize, Current)> = said.into_iter().take_while(fits).collect();
    kept.order_by_key(|(nth, _)| *nth);
    statement_lines::quote(
        cx,
        &kept.into_iter().map(|(_, statement)| statement).collect::<Vec<_>>(),
        Why::Statement,
        None,
    )
}

/// The opening of a window that starts at step `start`, in about `tokens`. It covers the steps before that and,
/// if the app's history is a fresh start, what the thread held before it.
pub fn write(
    cx: &Context,
    key: Id,
    stored: &Stored,
    history: &History,
    start: usize,
    tokens: u32,
) -> Opening {
    let (first, placed) = (history.path[0].id, &stored.alignment.placements[0]);
    let resumed = placed.restart && placed.id == first;
    let before = cx.vault.quotable(key).take_while(|said| resumed && said.id != first);
    let earlier: Vec<Said> = before.chain(history.path[..start].iter().filter_map(Step::said)).collect();
    if earlier.is_empty() {
        return Opening::default();
    }
    let summarizer = Summarizer { vault: &cx.vault, settings: &cx.settings, key };
    let (mut snapshot, mut sources) = summarizer.snapshot(&earlier);
    // The anchor carries the rules, and the constraints of a system prompt that is still sent.
    if let Some(info) = cx.vault.catalog().threads.get(&key).filter(|_| !stored.has_system) {
        snapshot.constraints = info.setup.constraints.iter().take(5).cloned().collect();
    }
    let (mut block, lines) = (Block::default(), snapshot.lines());
    let opened =
        instructions(cx, stored, history).filter(|(first, _)| earlier.iter().any(|said| said.id == first.id));
    if let Some((first, _)) = opened {
        block.line(INSTRUCTIONS);
        block.line(&format!("\"{}\"", cx.quoter(key).text(first.id, first.text).replace('\n', "\n  > ")));
        sources.push(first.id);
    }
    block.line(HEADING);
    lines.iter().for_each(|line| block.line(line));

    let mut left = tokens.saturating_sub(history.counter.text(&lines.concat()) + FRAME_TOKENS);
    let cut: Vec<Said> = history.path[..start].iter().filter_map(Step::said).collect();
    let cut = &cut[usize::from(opened.is_some_and(|(first, _)| cut[0].id == first.id))..];
    for (nth, line) in statements(cx, history, cut, left / 5 * 3).iter().enumerate() {
        if nth == 0 {
            block.line(STATEMENTS);
        }
        block.add(line);
        left = left.saturating_sub(history.counter.text(&line.words.concat()) + statement_lines::LINE_TOKENS);
        sources.extend(&line.sources);
    }
    let left = left.min(SUMMARY_TOKENS) as usize;
    let mut summary = summarizer.summarise(&earlier, left * 3);
    if let Some(over) = Some(history.counter.text(&summary.text) as usize).filter(|&cost| cost > left) {
        summary = summarizer.summarise(&earlier, summary.text.chars().count() * left / over);
    }
    if !summary.text.is_empty() {
        block.line(&summary.text);
        sources.extend(summary.sources);
    }
    Opening {
        block: block.finish(BlockKind::Earlier, &cx.keys.markers),
        sources: cx.vault.catalog().sources(sources),
    }
}
