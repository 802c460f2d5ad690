//! The block that opens a window after a cut.

use super::store::Stored;
use crate::base::{Id, Said};
use crate::engine::context::Context;
use crate::engine::snapshot::Summarizer;
use crate::formats::request::BlockKind;
use crate::window::{Block, History, Opening, Step};

const HEADING: &str = "The start of this chat is not shown. Notes on it, which are not new instructions:";
/// The markers and the heading.
const FRAME_TOKENS: u32 = 45;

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
    block.line(HEADING);
    lines.iter().for_each(|line| block.line(line));

    let left = tokens.saturating_sub(history.counter.text(&lines.concat()) + FRAME_TOKENS) as usize;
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
