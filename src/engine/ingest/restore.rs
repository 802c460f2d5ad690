//! Brings back what version 1 hid by a guess, whether its entries came with the vault, an export or sync.

use crate::base::{Id, Result, Role, Sort};
use crate::engine::context::Context;
use crate::engine::learn;
use crate::storage::log::{Absence, Hiding, Op, Shown};
use crate::storage::{ThreadName, ThreadRef};
use crate::window::Step;

/// Does nothing unless the log holds such entries that this device has not yet looked at.
pub async fn hidden_by_version_1(cx: &mut Context) -> Result<()> {
    let mut hidings = cx.vault.log.take_unreviewed();
    hidings.order_by_key(|hiding| (hiding.thread, hiding.stamp));
    for hidings in hidings.chunk_by(|a, b| a.thread == b.thread) {
        let Some(id) = cx.vault.catalog().name_of(hidings[0].thread) else { continue };
        let thread = cx.vault.resolve(&ThreadName { id, scope: None, private: false })?;
        cx.vault.load(&[thread.key]).await?;
        // The rules that were missed are found by the reader.
        cx.env.load_table(true).await;
        for hiding in hidings {
            restore(cx, &thread, hiding);
        }
        learn_missed(cx, &thread, hidings);
        cx.vault.unload();
        cx.vault.log.pause().await?;
    }
    Ok(())
}

fn restore(cx: &mut Context, thread: &ThreadRef, hiding: &Hiding) {
    let mut verdicts: Vec<(Id, Option<Absence>)> = cx.vault.thread(thread.key).review(hiding, cx);
    verdicts.retain(|(id, _)| cx.vault.catalog().standing.presence.is_decided_by(*id, hiding.stamp));
    for alike in verdicts.chunk_by(|a, b| a.1 == b.1) {
        let shown = Shown::new(alike.iter().map(|(id, _)| *id).collect(), alike[0].1);
        let writer = thread.writer(cx.env.now, hiding.trace);
        cx.vault.write(writer, Op::Shown(Shown { corrects: Some(hiding.stamp), ..shown }));
    }
}

/// Version 1 learned nothing from a turn that it took for a side request, even once the turn had come back.
fn learn_missed(cx: &mut Context, thread: &ThreadRef, hidings: &[Hiding]) {
    for (hiding, &id) in hidings.iter().flat_map(|hiding| hiding.messages.iter().map(move |id| (hiding, id)))
    {
        let (known, catalog) = (cx.vault.thread(thread.key), cx.vault.catalog());
        let Some(node) =
            known.node(id).filter(|node| node.trace == hiding.trace && node.stamp > hiding.stamp)
        else {
            continue;
        };
        let Some(body) = node.stored.body.clone().filter(|body| body.role == Role::User) else { continue };
        if !catalog.standing.stands(id) || catalog.origins.values().any(|origin| origin.message == Some(id)) {
            continue;
        }
        // A rule that is learned now would outrank any that the user has set since.
        let sets_rules = known.sent.get(id).is_some()
            && catalog.standing.is_shown(id)
            && !catalog.all_rules().any(|ruled| ruled.rule.source.is_some() && ruled.stamp > node.stamp);
        let (said, writer) = (body.said(id, node.stored.at), thread.writer(cx.env.now, node.trace));
        learn::facts(cx, thread, writer, &said);
        if sets_rules {
            learn::rules(cx, thread, writer, &[Step::unstored(id, body.clone(), said.at)]);
        }
    }
}
