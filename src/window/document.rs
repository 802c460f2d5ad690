//! The document in hand: the newest attachment or long paste, for as long as the talk is about it.

use super::Step;
use crate::formats::request::Counter;
use crate::language::references::{self, Kind};
use crate::language::text;

/// Under a tiny budget every message is a quarter of it, and none of them is a document.
const MIN_PASTE_TOKENS: u32 = 200;
/// A paste is let go after this many turns that neither name it nor use its words.
const PATIENCE: usize = 8;
/// How much of a message is read for its subject.
const READ_BYTES: usize = 1000;

/// The step that holds the document in hand. `in_window` says whether a step would go out anyway:
/// bringing one back costs a cut, so it takes stronger evidence than keeping it.
pub fn in_hand(
    path: &[Step],
    counter: &Counter,
    budget: u32,
    in_window: &dyn Fn(usize) -> bool,
) -> Option<usize> {
    let least = (budget / 4).max(MIN_PASTE_TOKENS);
    let is_paste =
        |step: &Step| step.message.text.len() > least as usize && counter.message(&step.message) > least;
    let at = path
        .iter()
        .rposition(|step| step.starts_turn() && (!step.message.attachments.is_empty() || is_paste(step)))?;
    let document = &path[at];
    let pasted = document.message.attachments.is_empty();
    let mut later = path[at + 1..].iter().rev().filter(|step| step.starts_turn()).peekable();
    if later.peek().is_none() {
        return Some(at);
    }

    let content = document.message.text.to_lowercase();
    let (least_terms, least_share) = if in_window(at) { (1, 0.5) } else { (3, 0.75) };
    let names = ["document".to_owned()];
    let named = [crate::base::Said {
        attachments: if pasted { &names } else { &document.message.attachments },
        ..document.message.said(document.id, document.at)
    }];
    let is_about = |step: &Step| {
        let words = &step.message.text[..step.message.text.floor_char_boundary(READ_BYTES)];
        let terms = text::terms(words);
        let shared = terms.iter().filter(|term| content.contains(term.as_str())).count();
        (shared >= least_terms && shared as f32 >= terms.len() as f32 * least_share)
            || references::resolve(words, &named).iter().any(|found| found.kind == Kind::Attachment)
    };
    // One stray turn is an aside. Two, with a change of topic among them, are a new subject.
    let mut shifted = false;
    for (strays, step) in later.enumerate() {
        if strays < PATIENCE && is_about(step) {
            return (in_window(at) || strays == 0).then_some(at);
        }
        shifted |= step.opens_topic();
        if (shifted && strays >= 1) || (pasted && strays + 1 >= PATIENCE) {
            return None;
        }
    }
    in_window(at).then_some(at)
}
