//! `context`: the profile and the memory for a query, as text for any model or framework.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{Id, Result, Role};
use crate::engine::context::Context;
use crate::engine::profile;
use crate::engine::sources::{self, Ask, Question};
use crate::engine::turn::{Addition, additions};
use crate::formats::request::{BlockKind, Counter, Envelope, Format, Message};
use crate::storage::log::{Turn, Why};
use crate::storage::{Persistence, ThreadRef};
use crate::window::{self, Allowance, AnchorRule, Layout, Offer, Session, Step, Visible};

const DEFAULT_BUDGET: u32 = 4000;

#[derive(Deserialize, Tsify)]
pub struct AskContext {
    query: String,
    scope: Option<String>,
    budget: Option<u32>,
}

#[derive(Serialize, Tsify)]
pub struct MemoryContext {
    /// Ready to be put before the user's message. It is empty if memory holds nothing for the query.
    text: String,
    added: Vec<Addition>,
}

/// What the first message of a new chat would be given. With no query, that is the profile and the rules.
pub async fn context(
    cx: &mut Context,
    AskContext { query, scope, budget }: AskContext,
) -> Result<MemoryContext> {
    let thread =
        ThreadRef { name: String::new(), key: Id::default(), scope, persistence: Persistence::Preview };
    cx.vault.load(&[thread.key]).await?;
    let (envelope, counter) = (Envelope::default(), Counter::new("", None));
    let count = |text: &str| counter.text(text);

    let rules = cx.vault.catalog().rules_in(&thread).map(|ruled| &ruled.rule).map(|rule| {
        let why = if rule.source.is_some() { Why::Said } else { Why::Pinned };
        AnchorRule { id: rule.id, text: &rule.text, why, broken: false, hint: String::new() }
    });
    let (rules, _) = window::anchor(&rules.collect::<Vec<_>>(), &count);
    let mut turn = Turn {
        anchor: rules.finish(BlockKind::Rules, &cx.keys.markers),
        given: rules.given,
        ..Turn::default()
    };
    let mut left = budget.unwrap_or(DEFAULT_BUDGET).saturating_sub(turn.anchor.as_deref().map_or(0, count));

    let share = if query.trim().is_empty() { left } else { left / 5 * 2 };
    let profile = profile::compose(
        cx,
        thread.scope.as_deref(),
        cx.settings.profile.min(cx.settings.budget / 8).min(share),
        &Default::default(),
        &[],
        &count,
    );
    left = left.saturating_sub(profile.block.as_deref().map_or(0, count));
    turn.profile = Some(Rc::new(profile));

    if !query.trim().is_empty() {
        let step = Step::unstored(Id::default(), Rc::new(Message::plain(Role::User, &query)), cx.env.now);
        let history = Session::default().history(vec![step], Format::OpenaiChat, &envelope, &counter);
        let visible =
            Visible::of(&history, &Layout { profile: turn.profile.clone(), ..Layout::default() }, 0);
        let question = Question::of(cx, &history, 0);
        let ask = Ask::new(&thread, &history, 0, &question, &visible);
        let mut found = sources::gather(cx, &ask).await?;
        // Text cannot carry an image or a file.
        found.candidates.retain(|line| line.why != Why::Attached);
        let allowance = Allowance { text: left, total: left };
        Offer { candidates: &found.candidates, omit: &[] }.fill(
            &mut turn,
            &visible,
            allowance,
            &counter,
            &cx.keys.markers,
        );
    }
    let blocks = [
        turn.profile.as_ref().and_then(|profile| profile.block.as_deref()),
        turn.memory.as_deref(),
        turn.anchor.as_deref(),
    ];
    let (text, added) = (blocks.into_iter().flatten().collect::<Vec<_>>().join("\n\n"), additions(&turn));
    cx.vault.audit_read(cx.env.now, "context", added.iter().map(|addition| addition.id).collect());
    Ok(MemoryContext { text, added })
}
