//! `summaries` and `themes`, which are made when they are asked for.

use serde::Deserialize;
use tsify::Tsify;

use crate::base::{Id, Result, Sort};
use crate::engine::context::Context;
use crate::engine::snapshot::Summarizer;
use crate::memory::summary::{self, Stretch, Theme};
use crate::storage::ThreadName;
use crate::storage::log::Action;

/// Themes are worked out from this many of the latest threads.
const THEMED_THREADS: usize = 200;

#[derive(Deserialize, Tsify)]
pub struct Themes {
    scope: Option<String>,
    limit: Option<usize>,
}

pub async fn stretches(cx: &mut Context, name: ThreadName) -> Result<Vec<Stretch>> {
    let thread = cx.vault.open_thread(&name).await?;
    let writer = thread.writer(cx.env.now, cx.vault.new_id());
    cx.vault.audit(writer, Action::Read, "summaries", vec![thread.key]);
    Ok(Summarizer { vault: &cx.vault, settings: &cx.settings, key: thread.key }
        .stretches(&thread.name, cx.env.table()))
}

/// The themes of one scope's latest threads.
pub async fn themes(cx: &mut Context, Themes { scope, limit }: Themes) -> Result<Vec<Theme>> {
    let threads = cx.vault.catalog().threads.iter();
    let mut threads: Vec<_> =
        threads.filter(|(_, info)| info.setup.scope == scope && !info.records.is_empty()).collect();
    threads.order_by_key(|(key, info)| (info.updated, **key));
    let latest = threads.into_iter().rev().take(THEMED_THREADS);
    let (keys, names): (Vec<Id>, Vec<String>) =
        latest.map(|(key, info)| (*key, info.setup.name.clone())).unzip();
    cx.vault.load(&keys).await?;
    let mut stretches = vec![];
    for (&key, name) in keys.iter().zip(&names) {
        stretches.extend(
            Summarizer { vault: &cx.vault, settings: &cx.settings, key }.stretches(name, cx.env.table()),
        );
        cx.vault.log.pause().await?;
    }
    let mut themes = summary::themes(stretches, cx.env.table(), &cx.settings.subjects);
    themes.truncate(limit.unwrap_or(usize::MAX));
    cx.vault.audit_read(cx.env.now, "themes", keys);
    Ok(themes)
}
