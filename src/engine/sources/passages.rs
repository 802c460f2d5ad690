//! Passages of stored messages that match the message. They come from its own scope, and a tool's words only
//! from its own thread.

use rustc_hash::FxHashSet;

use super::ask::{Ask, Findings, Quotation};
use crate::base::{Result, Role};
use crate::engine::context::Context;
use crate::memory::facts::QUOTING;
use crate::memory::recall::{self, Hit};
use crate::storage::log::Why;
use crate::window::Candidate;

/// A turn that is given this many of the user's preferences asks for advice. Old answers on the subject are
/// then mostly noise, and go only while the block stays under this size.
const ADVICE_TASTES: usize = 4;
const ADVICE_TOKENS: u32 = 700;

pub async fn gather(cx: &mut Context, ask: &Ask<'_>, found: &mut Findings) -> Result<()> {
    let is_all_visible = cx
        .vault
        .log
        .partitions()
        .flat_map(|partition| &partition.messages)
        .all(|(id, _)| ask.visible.ids.contains(id));
    if is_all_visible || ask.question.trim().is_empty() {
        return Ok(());
    }
    let question = cx.search.question(&mut cx.vault, &cx.env, ask.question).await?;
    let (query, thread, catalog) = (question.query(recall::CANDIDATES), ask.thread, cx.vault.catalog());
    let hits = cx.search.run(catalog, &query, &|doc| {
        let in_reach = doc.thread == thread.key
            || (doc.role != Role::Tool && catalog.scope_of(doc.thread) == thread.scope.as_deref());
        in_reach && !ask.visible.ids.contains(&doc.id) && !ask.replaced.contains(&doc.id)
    });
    let (mut read, mut seen) =
        (cx.search.read(&mut cx.vault, recall::worth_reading(&hits)).await?, FxHashSet::default());
    read.retain(|(_, message)| ask.may_offer(cx, message.stored.id));
    read.retain(|(_, message)| {
        let is_spent = !message.body.text.is_empty()
            && cx.quoter(message.thread).standing(message.stored.id, &message.body.text).is_empty();
        !is_spent && !ask.visible.ids.contains(&message.stored.digest) && seen.insert(message.stored.digest)
    });
    let texts: Vec<_> =
        read.iter().map(|(_, message)| cx.search.searchable(cx.vault.catalog(), message)).collect();
    let choices: Vec<(Hit, &str)> = read.iter().zip(&texts).map(|((hit, _), text)| (*hit, &**text)).collect();

    let facts = || found.candidates.iter().filter(|line| line.why == Why::Fact && !ask.visible.shows(line));
    let is_advice = facts().filter(|fact| fact.text().starts_with(QUOTING)).count() >= ADVICE_TASTES;
    let mut passages = vec![];
    for passage in recall::choose(&mut cx.search.analyzer, &query, &choices) {
        let (hit, message) = &read[passage.candidate];
        found.related_threads.extend((message.thread != thread.key).then_some(message.thread));
        if facts().any(|fact| fact.text().contains(&passage.text)) {
            continue;
        }
        let (role, at) = (message.body.role, message.stored.at);
        let quotation =
            Quotation { message: message.stored.id, thread: message.thread, role, at, text: &passage.text };
        passages.push(Candidate {
            shown_by: vec![message.stored.id, message.stored.digest],
            time: Some((at, hit.segment, hit.doc)),
            block_limit: (is_advice && role != Role::User).then_some(ADVICE_TOKENS),
            ..ask.quote(cx, Why::Related, &quotation)
        });
    }
    found.candidates.extend(passages);
    Ok(())
}
