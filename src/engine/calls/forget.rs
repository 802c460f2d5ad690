//! `forget`: works out all that must be erased with a message, fact, rule or thread.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::{Code, Id, Result, Role, Said};
use crate::engine::context::Context;
use crate::language::text;
use crate::storage::log::{Action, Op, Strike, Tombstone};
use crate::storage::thread::{Node, cues};
use crate::storage::{private_key, thread_key};

/// Erases the message, fact, rule or thread with this id. Doing so twice is no error.
pub async fn forget(cx: &mut Context, target: String) -> Result<()> {
    let target = target.as_str();
    let (id, key) = (target.parse::<Id>().ok(), thread_key(target));
    let catalog = cx.vault.catalog();
    let is_private = catalog.threads.contains_key(&private_key(target));
    let mut tombstone = match id {
        Some(id) if catalog.standing.tombstones.has(id) => return Ok(()),
        Some(id) if catalog.origins.contains_key(&id) => fact_or_rule(cx, id).await?,
        Some(id) if cx.vault.record_of(id).is_some() => message_and_copies(cx, id).await?,
        Some(id) if let Some(thread) = cx.vault.log.private_thread_of(id) => {
            let (writer, tombstone) = (cx.writer(), Tombstone { ids: vec![id], ..Tombstone::default() });
            let entry =
                cx.vault.log.stamp(writer.now, writer.trace, Some(thread), Op::Forget(Rc::new(tombstone)));
            cx.vault.log.erase_private(entry);
            return Ok(());
        }
        _ if catalog.threads.contains_key(&key) => whole_thread(cx, key).await?,
        _ if is_private => {
            cx.vault.log.drop_private(private_key(target));
            return Ok(());
        }
        _ => return Err(Code::NotFound.because("no message, fact, rule or thread has this id")),
    };
    let (catalog, doomed) = (cx.vault.catalog(), tombstone.ids.iter().copied().collect::<FxHashSet<Id>>());
    let unused = |users: &[Id]| users.iter().all(|user| doomed.contains(user));
    tombstone.blobs =
        catalog.blob_users.iter().filter(|(_, users)| unused(users)).map(|(blob, _)| *blob).collect();

    let (writer, ids) = (cx.writer(), tombstone.thread.iter().chain(&tombstone.ids).copied().collect());
    cx.vault.erase(writer, tombstone).await?;
    if is_private {
        cx.vault.log.drop_private(private_key(target));
    }
    cx.vault.audit(writer, Action::Delete, "forget", ids);
    Ok(())
}

/// What forgetting a fact erases: every time that it was said, and each sentence that said it.
fn fact(cx: &Context, id: Id) -> Option<Tombstone> {
    let mut tombstone = Tombstone::default();
    for entry in cx.vault.catalog().facts.echoes(id) {
        tombstone.ids.push(entry.id);
        let taught = entry.taught.iter();
        tombstone
            .strikes
            .extend(taught.map(|taught| Strike { message: taught.message, range: taught.start..taught.end }));
    }
    (!tombstone.ids.is_empty()).then_some(tombstone)
}

/// A fact or rule that was taught goes with the sentence that taught it.
async fn fact_or_rule(cx: &mut Context, id: Id) -> Result<Tombstone> {
    if let Some(tombstone) = fact(cx, id) {
        return Ok(tombstone);
    }
    let rules = || cx.vault.catalog().all_rules().map(|ruled| (ruled.rule.clone(), ruled.thread));
    let mut tombstone = Tombstone::default();
    let Some((rule, _)) = rules().find(|(rule, _)| rule.id == id && rule.source.is_some()) else {
        return Ok(Tombstone { ids: vec![id], ..tombstone });
    };
    let echoes: Vec<_> =
        rules().filter(|(echo, _)| echo.text == rule.text && echo.reach == rule.reach).collect();
    let wanted = text::terms(&rule.text);
    for (echo, key) in echoes {
        let Some((source, key)) = echo.source.zip(key) else { continue };
        cx.vault.load(&[key]).await?;
        tombstone.ids.push(echo.id);
        let thread = cx.vault.thread(key);
        let Some(Said { text, .. }) = thread.node(source).and_then(Node::said) else { continue };
        let shared =
            |sentence: &&str| text::terms(sentence).iter().filter(|term| wanted.contains(term)).count();
        let sentences = text::sentences(text).into_iter().map(|range| &text[range]);
        let Some(sentence) = sentences.max_by_key(shared) else { continue };
        // Saying a rule again sets no second rule, so the sentence is looked for.
        for said in thread.nodes().iter().filter_map(Node::said).filter(|said| said.role == Role::User) {
            let strike = |(at, _)| Strike { message: said.id, range: at..at + sentence.len() };
            tombstone.strikes.extend(said.text.match_indices(sentence).map(strike));
        }
    }
    Ok(tombstone)
}

/// A branch that is out of view may hold the same message again, a draft of it, or a side request that quotes it.
async fn message_and_copies(cx: &mut Context, id: Id) -> Result<Tombstone> {
    let mut ids = vec![id];
    if let Some(thread) = cx.vault.thread_of(id).await?.map(|key| cx.vault.thread(key))
        && let Some((node, said)) = thread.node(id).and_then(|node| Some((node, node.said()?)))
    {
        let holds_it = |other: Said| {
            cues::is_distinctive(said.text)
                && (other.text.contains(said.text) || cues::is_edit(other.text, said.text))
        };
        let hidden =
            thread.nodes().iter().filter(|other| !cx.vault.catalog().standing.is_shown(other.stored.id));
        let copies = hidden
            .filter(|other| other.stored.digest == node.stored.digest || other.said().is_some_and(holds_it));
        ids.extend(copies.map(|copy| copy.stored.id).filter(|&copy| copy != id));
    }
    Ok(Tombstone { ids, ..Tombstone::default() })
}

async fn whole_thread(cx: &mut Context, key: Id) -> Result<Tombstone> {
    cx.vault.load(&[key]).await?;
    let messages = cx
        .vault
        .thread(key)
        .nodes()
        .iter()
        .filter(|node| node.stored.body.is_some())
        .map(|node| node.stored.id);
    let taught =
        cx.vault.catalog().origins.iter().filter(|(_, origin)| origin.thread == Some(key)).map(|(id, _)| *id);
    Ok(Tombstone { ids: messages.chain(taught).collect(), thread: Some(key), ..Tombstone::default() })
}
