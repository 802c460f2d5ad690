//! Commands on the vault as a whole: its caches, its audit trail and its secrets.

use serde::Serialize;
use tsify::Tsify;
use zeroize::Zeroizing;

use crate::base::{Date, Id, Result};
use crate::engine::context::Context;
use crate::storage::log::Action;

#[derive(Serialize, Tsify)]
pub struct AuditEvent {
    at: Date,
    trace: Id,
    action: Action,
    call: String,
    /// How many things it touched. `ids` has the first eight.
    count: usize,
    ids: Vec<Id>,
}

/// Every transaction opens the vault, so this has nothing more to do.
pub async fn open(_: &mut Context, (): ()) -> Result<()> {
    Ok(())
}

/// Stores the caches that make the next opening fast. With `closing`, however little they lag.
pub async fn upkeep(cx: &mut Context, closing: bool) -> Result<()> {
    cx.vault.log.save_summaries(closing);
    if cx.vault.log.has_unstored_audit() {
        cx.vault.log.touch();
    }
    cx.search.save(&mut cx.vault, &cx.env, closing).await
}

pub async fn audit(cx: &mut Context, (): ()) -> Result<Vec<AuditEvent>> {
    let trail = cx.vault.log.audit_trail().await?.into_iter();
    let listed = trail.map(|event| AuditEvent {
        at: event.at.into(),
        trace: event.trace,
        action: event.action,
        call: event.call,
        count: event.count,
        ids: event.ids,
    });
    Ok(listed.collect())
}

pub async fn recovery_code(cx: &mut Context, (): ()) -> Result<String> {
    Ok(cx.keys.key.recovery_code())
}

pub async fn change_passphrase(cx: &mut Context, passphrase: String) -> Result<()> {
    cx.vault.changed = true;
    cx.keys.change_passphrase(&mut cx.vault.log, cx.env.now, Zeroizing::new(passphrase)).await
}
