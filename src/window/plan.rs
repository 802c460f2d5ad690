//! Planning: whether and where a request's window is cut, and what its newest turn is given. It reads no store
//! and changes nothing but the history that it is handed.

use std::rc::Rc;

use super::additions::{Allowance, Offer, Visible};
use super::cut::Limits;
use super::path::Step;
use super::render::{History, Layout, Window};
use crate::base::{Id, Result};
use crate::formats::request::{BlockKind, Caching, Markers};
use crate::storage::log::{Cut, Profile, Turn};

/// Anthropic caches nothing shorter, so a shorter request without an anchor goes out unmarked.
const CACHEABLE_TOKENS: u32 = 512;
/// The most that the block of facts and passages takes, and what it may take of a small or spent budget.
const MEMORY_TOKENS: u32 = 2800;
const SMALL_MEMORY_TOKENS: u32 = 300;
const LEAST_MEMORY_TOKENS: u32 = 150;
/// The most that the opening of a window takes, apart from the chat's own opening instructions.
const OPENING_TOKENS: u32 = 1000;
const OMISSION: &str = "Some earlier tool calls and their results are not shown, to fit the context window.";

/// What is known of a request before anything is retrieved for it.
pub struct Situation {
    pub limits: Limits,
    /// The latest cut on the history, and the layout that it gives.
    pub cut: Option<Rc<Cut>>,
    pub layout: Layout,
    /// The place of the user's message whose turn has yet to be composed.
    pub fresh: Option<usize>,
    /// The app's history is a fresh start in a thread that holds more.
    pub resumed: bool,
    /// Something that the window was given has been forgotten.
    pub erased: bool,
    /// So many messages are new that it pays to look for overflow before counting them all.
    pub many_new: bool,
    pub cut_on_shift: bool,
    /// The most tokens for a profile.
    pub profile_tokens: u32,
    /// The provider clears old tool results by itself, or can be asked to.
    pub provider_can_clear: bool,
}

/// The block that opens a window, and every id whose forgetting must erase it.
#[derive(Default)]
pub struct Opening {
    pub block: Option<Rc<str>>,
    pub sources: Vec<Id>,
}

pub struct Planner<'a> {
    pub situation: &'a Situation,
    pub offer: Offer<'a>,
    /// The profile as it would be now, if the request may need one.
    pub profile: Option<Rc<Profile>>,
    /// The window takes that profile even without a cut, since it has none that is final.
    pub renews_profile: bool,
    /// The tokens of the chat's opening instructions, which an opening holds whole.
    pub instruction_tokens: &'a dyn Fn(&History) -> u32,
    /// Writes the opening of a window that starts at a step, in about so many tokens.
    pub opening: &'a dyn Fn(&History, usize, u32) -> Opening,
    pub markers: &'a Markers,
}

pub struct Plan {
    pub layout: Layout,
    pub window: Window,
    /// The cut that holds for the request.
    pub cut: Option<Rc<Cut>>,
    pub is_new_cut: bool,
    /// The window is over the limit, and only the provider may clear it.
    pub left_to_provider: bool,
}

impl Plan {
    /// Whether the request is the one at which its window was cut. An opening that drops nothing is no cut.
    pub fn cuts_here(&self, history: &History) -> bool {
        let is_resumed = self.layout.start == 0 && self.layout.opening.is_some();
        self.cut.as_ref().is_some_and(|cut| cut.at == history.last().id) && !is_resumed
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Budget,
    /// The window must be written anew, though it may keep all its messages.
    Forced,
    /// A new topic starts a clean window.
    Topic,
}

/// A layout, and the sources of its opening if it is a new cut.
struct Draft {
    layout: Layout,
    new_cut: Option<Vec<Id>>,
}

impl Situation {
    /// Why the window must be cut whatever the turn is given, if it must.
    fn reason(&self, history: &History) -> Option<Reason> {
        if !history.may_cut() {
            None
        } else if self.cut_on_shift && self.fresh.is_some_and(|at| history.path[at].opens_topic()) {
            Some(Reason::Topic)
        } else if self.erased || self.resumed || history.document.is_some_and(|at| !self.layout.holds(at)) {
            Some(Reason::Forced)
        } else {
            (self.many_new && history.overflows(self.layout.start, history.room(&self.limits)))
                .then_some(Reason::Budget)
        }
    }

    /// Where a cut would start the window, given `added` tokens of blocks.
    fn start(&self, history: &History, reason: Reason, added: u32) -> usize {
        let (old, room) = (self.layout.start, history.room(&self.limits));
        match reason {
            Reason::Topic => history.turn().unwrap_or(self.layout.settled),
            Reason::Forced if !history.overflows(old, room.saturating_sub(added) / 4 * 3) => old,
            Reason::Forced | Reason::Budget => history.deep_start(old, room, added),
        }
    }

    /// The least that will go out, if the request may end in a cut. Retrieval looks at all the rest.
    pub fn after_a_cut(&self, history: &History) -> Option<Layout> {
        let room = history.room(&self.limits);
        let most_added = (room / 2).min(MEMORY_TOKENS);
        let reason = self.reason(history).or_else(|| {
            let mut window = history.render(&self.layout);
            window.tokens = window.tokens.saturating_add(most_added);
            (history.may_cut() && self.limits.is_exceeded(&window)).then_some(Reason::Budget)
        })?;
        let start =
            self.start(history, reason, most_added + (room / 8).min(OPENING_TOKENS) + self.profile_tokens);
        let document = history.document.filter(|_| reason != Reason::Topic);
        Some(Layout { start, settled: history.turn()?, document, ..Layout::default() })
    }
}

impl Planner<'_> {
    pub fn plan(&self, history: &mut History) -> Result<Plan> {
        let Situation { limits, fresh, .. } = self.situation;
        let bare = fresh.and_then(|at| Some((at, history.path[at].turn.clone()?)));
        let strip = |history: &mut History| {
            bare.iter().for_each(|(at, bare)| history.path[*at].turn = Some(bare.clone()))
        };

        let mut draft = Draft { layout: self.situation.layout.clone(), new_cut: None };
        if self.renews_profile {
            draft.layout.profile.clone_from(&self.profile);
        }
        if let Some(reason) = self.situation.reason(history) {
            self.cut(history, &mut draft, reason);
        }
        let mut window = self.give(history, &draft);
        if limits.is_exceeded(&window) && history.may_cut() && draft.new_cut.is_none() {
            strip(history);
            self.cut(history, &mut draft, Reason::Budget);
            window = self.give(history, &draft);
        }
        // The profile and the opening give way if they alone take a new window over the budget.
        for keeps_opening in [true, false] {
            if (draft.new_cut.is_some() || (self.renews_profile && keeps_opening))
                && limits.over_budget(&window)
            {
                let opening = draft.layout.opening.clone().filter(|_| keeps_opening);
                let plain = Layout { profile: None, opening, ..draft.layout.clone() };
                let smaller = history.render(&plain);
                if !limits.over_budget(&smaller) {
                    (draft.layout, window) = (plain, smaller);
                }
            }
        }
        if limits.over_limit(&window) && history.may_cut() {
            strip(history);
            draft.layout.settled = history.turn().unwrap_or(draft.layout.settled);
            draft.new_cut.get_or_insert_with(|| {
                self.situation.cut.iter().flat_map(|cut| cut.sources.clone()).collect()
            });
            window = history.squeeze(&mut draft.layout, limits);
            if !draft.layout.omitted.is_empty() && draft.layout.opening.is_none() {
                let opening = Some(self.markers.wrap(BlockKind::Earlier, OMISSION).into());
                let noted = Layout { opening, ..draft.layout.clone() };
                let larger = history.render(&noted);
                if !limits.over_limit(&larger) {
                    (draft.layout, window) = (noted, larger);
                }
            }
        }
        let left_to_provider = self.situation.provider_can_clear
            && history.frozen().is_some()
            && limits.over_limit(&window)
            && !limits.over_bytes(&window);
        if limits.is_refused(&window) && !left_to_provider {
            return Err(limits.refusal(&window, history));
        }
        if let Some(at) = fresh
            .filter(|_| history.envelope.caching == Caching::LastMessage && window.tokens >= CACHEABLE_TOKENS)
            && let Some(turn) = history.path[at].turn.as_mut().filter(|turn| !turn.blocks)
        {
            Rc::make_mut(turn).blocks = true;
            window = history.render(&draft.layout);
        }

        let Draft { layout, new_cut } = draft;
        let is_new_cut = new_cut.is_some();
        if let Some(at) = history
            .turn()
            .filter(|_| self.situation.profile_tokens > 0 && (is_new_cut || self.renews_profile))
            && let Some(turn) = history.path[at].turn.as_mut().map(Rc::make_mut)
        {
            let profile = Rc::unwrap_or_clone(layout.profile.clone().unwrap_or_default());
            turn.sources.extend(&profile.sources);
            turn.profile = Some(Rc::new(Profile { sources: vec![], ..profile }));
        }
        let cut =
            new_cut.map(|sources| Rc::new(layout.cut(&history.path, sources))).or(self.situation.cut.clone());
        Ok(Plan { layout, window, cut, is_new_cut, left_to_provider })
    }

    /// Gives the fresh turn, which has only its anchor, its memory block, and renders the window.
    fn give(&self, history: &mut History, draft: &Draft) -> Window {
        if let Some(at) = self.situation.fresh.filter(|_| !self.offer.candidates.is_empty())
            && let Some(mut turn) = history.path[at].turn.as_deref().cloned()
        {
            let (visible, allowance) =
                (Visible::of(history, &draft.layout, at), self.allowance(history, draft, at, &turn));
            self.offer.fill(&mut turn, &visible, allowance, history.counter, self.markers);
            turn.blocks |= turn.memory.is_some() && history.envelope.caching == Caching::LastMessage;
            history.path[at].turn = Some(Rc::new(turn));
        }
        history.render(&draft.layout)
    }

    /// What the budget leaves for the memory block of the turn that starts `at`.
    fn allowance(
        &self,
        history: &History,
        Draft { layout, new_cut }: &Draft,
        at: usize,
        bare: &Turn,
    ) -> Allowance {
        let room = history.room(&self.situation.limits);
        let blocks = [&bare.anchor, &layout.opening]
            .into_iter()
            .chain(layout.profile.iter().map(|profile| &profile.block))
            .flatten()
            .map(|block| history.counter.text(block));
        // Before a cut, only the two turns that any cut would keep are certain to go out.
        let certain = if new_cut.is_some() { layout.start } else { history.latest_start(layout.start) };
        let needed = history.cost_from(certain).saturating_add(blocks.sum());
        // Once a window's additions have taken a quarter of it, more of them would only hasten the next cut.
        let earlier = history.path[layout.settled.min(at)..at]
            .iter()
            .filter_map(|step| step.turn.as_ref()?.memory.as_ref());
        let spent = earlier.map(|block| block.len() as u32 / 3).sum();
        let quota = (room / 4).max((room / 2).min(SMALL_MEMORY_TOKENS));
        let share = quota.saturating_sub(spent).max((room / 16).max(LEAST_MEMORY_TOKENS)).min(MEMORY_TOKENS);
        Allowance {
            text: room.checked_sub(needed).map_or(SMALL_MEMORY_TOKENS, |free| free.min(share)),
            // A cut frees half of the room, so that is the most that attachments and the block may take together.
            total: room.saturating_sub(needed).min(room / 2),
        }
    }

    /// Cuts, unless only the budget asks for it and nothing can be dropped.
    fn cut(&self, history: &History, draft: &mut Draft, reason: Reason) {
        let old = &draft.layout;
        let settled = history.turn().unwrap_or(old.settled);
        let reserved = (history.room(&self.situation.limits) / 8).min(OPENING_TOKENS);
        let blocks =
            history.path[settled].turn.iter().flat_map(|turn| [&turn.memory, &turn.anchor]).flatten();
        let blocks = blocks.chain(self.profile.iter().flat_map(|profile| &profile.block));
        let added = reserved
            + (self.instruction_tokens)(history)
            + blocks.map(|block| history.counter.text(block)).sum::<u32>();
        let start = self.situation.start(history, reason, added);
        let document = history.document.filter(|&at| at < start && reason != Reason::Topic);
        let sheds = |step: &Step| {
            step.message.signature.is_some() || step.turn.as_ref().is_some_and(|turn| turn.memory.is_some())
        };
        let sheds = history.path[old.settled.min(settled)..settled].iter().any(sheds);
        if reason == Reason::Budget && start == old.start && document == old.document && !sheds {
            return;
        }
        let opening = if reason == Reason::Topic {
            Opening::default()
        } else {
            (self.opening)(history, start, reserved)
        };
        let kept = || history.path[start..].iter().map(|step| step.id);
        let layout = Layout {
            start,
            settled,
            profile: self.profile.clone(),
            opening: opening.block,
            document,
            shortened: kept().filter(|id| old.shortened.contains(id)).collect(),
            omitted: kept().filter(|id| old.omitted.contains(id)).collect(),
            clipped: kept().filter_map(|id| Some((id, *old.clipped.get(&id)?))).collect(),
        };
        *draft = Draft { layout, new_cut: Some(opening.sources) };
    }
}
