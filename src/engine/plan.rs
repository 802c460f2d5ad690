//! Decides a request's window: what its newest turn is given, and whether and where to cut.

use std::cell::Cell;
use std::rc::Rc;

use super::additions::Allowance;
use super::history::Context;
use super::trace::Reference;
use super::{Engine, Host, Pen};
use crate::base::{Id, Role, Said};
use crate::formats::request::{BlockKind, Format};
use crate::language::topics;
use crate::storage::log::{Cut, LeftOut, Progress, Turn};
use crate::storage::thread::Alignment;
use crate::window::{self, AnchorRule, Layout, Limits, Scene, Step, Window};

/// Anthropic caches nothing shorter, so a shorter request without an anchor goes out unmarked.
const CACHEABLE_TOKENS: u32 = 512;
/// The most that the block of facts and passages takes, and what it may take of a small or spent budget.
const MEMORY_TOKENS: u32 = 1800;
const SMALL_MEMORY_TOKENS: u32 = 300;
const LEAST_MEMORY_TOKENS: u32 = 150;
/// The most that the opening of a window takes.
const OPENING_TOKENS: u32 = 500;
/// With more new messages than this, the window is checked for overflow before all of it is counted.
const MANY_NEW: usize = 16;

pub const OMITTED: &str = "the app asked to omit it";

pub struct Plan<'a> {
    pub host: &'a Host<'a>,
    pub thread: &'a Context<'a>,
    pub pen: Pen,
    pub limits: Limits,
    pub alignment: &'a Alignment,
    pub cut_on_shift: bool,
    pub omit: &'a [Id],
    /// The hard constraints of the request's system prompt.
    pub constraints: &'a [String],
    pub has_system: bool,
    /// The rules broken by the answer that this request replaces.
    pub rejected: &'a [Id],
    pub marks: &'a Marks,
}

/// When a request's phases ended, on the host's stopwatch. They last across halts, so that the wait for an index
/// or an embedder counts as search.
#[derive(Default, serde::Serialize)]
pub struct Marks {
    intent: Cell<Option<f64>>,
    search: Cell<Option<f64>>,
}

pub struct Planned {
    pub layout: Layout,
    pub window: Window,
    /// The cut that holds for the request.
    pub cut: Option<Rc<Cut>>,
    pub is_new_cut: bool,
    pub references: Vec<Reference>,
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

impl Engine {
    pub(super) fn plan(
        &mut self,
        plan: &Plan,
        scene: &mut Scene,
        standing: Option<(Rc<Cut>, usize)>,
    ) -> Progress<Planned> {
        let layout = standing.as_ref().map(|(cut, at)| Layout::of(cut, *at, &scene.path)).unwrap_or_default();
        let (frozen, newest) = (scene.frozen(), scene.turn());
        let may_cut = frozen.is_none() && !scene.envelope.continues;
        let is_erased = |step: &Step| step.turn.as_ref().is_some_and(|turn| turn.erased);
        let erased = standing.as_ref().is_some_and(|(cut, _)| cut.erased)
            || scene.path[layout.settled..].iter().any(is_erased);
        let resumed = standing.is_none() && plan.alignment.placements[0].restart && !plan.alignment.aside;

        // A turn is composed once. Until it is answered, its anchor still follows the rules.
        let open = newest.filter(|&at| frozen.is_none_or(|round| round < at));
        let unset = open.filter(|&at| scene.path[at].turn.as_ref().is_none_or(|turn| turn.erased));
        if let Some(at) = unset
            .or(open.filter(|&at| scene.path[at + 1..].iter().all(|step| step.message.role == Role::System)))
        {
            scene.path[at].turn = Some(Rc::new(self.anchored(plan, scene, at, unset.is_some())));
        }
        scene.document =
            window::in_hand(&scene.path, scene.counter, plan.limits.budget, &|at| layout.holds(at));

        plan.marks.intent.set(plan.marks.intent.get().or_else(|| Some((plan.host.stopwatch)())));
        let replayed = scene.path[layout.settled..].iter().filter_map(|step| step.turn.as_ref()?.resends());
        for message in replayed.collect::<Vec<_>>() {
            self.resent_blocks(scene, message)?;
        }

        let many_new = plan.alignment.placements.iter().filter(|placed| placed.is_new).count() > MANY_NEW;
        let reason = if plan.cut_on_shift && unset.is_some_and(|at| scene.path[at].opens_topic()) {
            Some(Reason::Topic)
        } else if erased || resumed || scene.document.is_some_and(|at| !layout.holds(at)) {
            Some(Reason::Forced)
        } else {
            (many_new && scene.overflows(layout.start, scene.room(&plan.limits))).then_some(Reason::Budget)
        };
        let mut draft = Draft { layout, new_cut: None };
        if let Some(reason) = reason.filter(|_| may_cut) {
            self.cut(plan, scene, &mut draft, reason);
        }
        let bare = unset.and_then(|at| Some((at, scene.path[at].turn.clone()?)));
        let mut references = self.give(plan, scene, &draft, bare.as_ref())?;
        plan.marks.search.set(Some((plan.host.stopwatch)()));
        let mut window = scene.render(&draft.layout);
        let over = plan.limits.over_budget(&window) || plan.limits.over_limit(&window);
        if over && may_cut && draft.new_cut.is_none() {
            if let Some((at, bare)) = &bare {
                scene.path[*at].turn = Some(bare.clone());
            }
            self.cut(plan, scene, &mut draft, Reason::Budget);
            references = self.give(plan, scene, &draft, bare.as_ref())?;
            window = scene.render(&draft.layout);
        }
        if draft.new_cut.is_some() && plan.limits.over_budget(&window) {
            let unopened = Layout { opening: None, ..draft.layout.clone() };
            let smaller = scene.render(&unopened);
            if !plan.limits.over_budget(&smaller) {
                (draft.layout, window) = (unopened, smaller);
            }
        }
        if plan.limits.over_limit(&window) && may_cut {
            if let Some((at, bare)) = bare {
                scene.path[at].turn = Some(bare);
            }
            draft.layout.settled = newest.unwrap_or(draft.layout.settled);
            draft
                .new_cut
                .get_or_insert_with(|| standing.iter().flat_map(|(cut, _)| cut.sources.clone()).collect());
            window = scene.squeeze(&mut draft.layout, &plan.limits);
        }
        if plan.limits.over_limit(&window) {
            return Err(plan.limits.refusal(&window).into());
        }
        if let Some(at) =
            unset.filter(|_| scene.format == Format::Anthropic && window.tokens >= CACHEABLE_TOKENS)
            && let Some(turn) = scene.path[at].turn.as_mut().filter(|turn| !turn.blocks)
        {
            Rc::make_mut(turn).blocks = true;
            window = scene.render(&draft.layout);
        }

        let Draft { layout, new_cut } = draft;
        let is_new_cut = new_cut.is_some();
        let cut =
            new_cut.map(|sources| Rc::new(layout.cut(&scene.path, sources))).or(standing.map(|(cut, _)| cut));
        Ok(Planned { layout, window, cut, is_new_cut, references })
    }

    /// The turn that starts `at`, with the anchor that it should have now.
    fn anchored(&mut self, plan: &Plan, scene: &Scene, at: usize, is_new: bool) -> Turn {
        let (earlier, step) = (&scene.path[..at], &scene.path[at]);
        let mut turn = step.turn.as_deref().filter(|_| !is_new).cloned().unwrap_or_else(|| {
            let spoken = |said: &Said| {
                matches!(said.role, Role::User | Role::Assistant)
                    && !(said.text.is_empty() && said.attachments.is_empty())
            };
            let all = earlier.iter().rev().map(|step| step.message.said(step.id, step.at));
            let mut context: Vec<Said> = all.filter(spoken).take(topics::CONTEXT).collect();
            context.reverse();
            let shift = !context.is_empty()
                && topics::is_shift(&context, &step.message.said(step.id, step.at), plan.host.table);
            // A long chat is cached, so saying so now spares writing the window twice.
            let blocks = scene.format == Format::Anthropic
                && earlier.iter().rev().find_map(|step| step.turn.as_ref()).is_some_and(|last| last.blocks);
            Turn { message: step.id, shift: shift && !plan.alignment.aside, blocks, ..Turn::default() }
        });

        let said = step.said().filter(|_| is_new && !plan.alignment.aside);
        let rules = self.rules_for_turn(plan.thread, plan.pen, said.as_ref(), plan.constraints);
        let (omitted, rules): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(|(id, ..)| plan.omit.contains(id));
        let answers = earlier.iter().rev().take_while(|step| !step.starts_turn());
        let broken: Vec<Id> =
            answers.flat_map(|answer| &answer.broke).chain(plan.rejected).copied().collect();
        let listed: Vec<AnchorRule> = rules
            .iter()
            .map(|rule @ (id, text, why)| {
                let broken = broken.contains(id);
                AnchorRule { id: *id, text, why: *why, broken, hint: self.hint_for(rule, broken, earlier) }
            })
            .collect();
        let (block, left_out) =
            window::anchor(&listed, &|text| plan.limits.corrected(scene.counter.text(text)));
        let anchor = block.finish(BlockKind::Rules, &self.markers);
        if anchor != turn.anchor || is_new {
            turn.given.retain(|given| !given.why.is_rule());
            turn.left_out.retain(|left| left.kind != "rule");
            let own = block.given.iter().filter(|given| self.log.catalog.origins.contains_key(&given.id));
            turn.sources.extend(self.log.catalog.sources(own.map(|given| given.id)));
            turn.given.extend(block.given);
            turn.left_out.extend(left_out);
            turn.left_out.extend(omitted.iter().map(|(id, _, why)| LeftOut::new(*why, *id, OMITTED)));
            turn.blocks |= anchor.is_some()
                && (scene.format == Format::Anthropic || scene.counter.model.explicit_breakpoints);
            turn.anchor = anchor;
        }
        turn
    }

    /// Gives a turn that has only its anchor its facts and passages, within what the budget leaves.
    fn give(
        &mut self,
        plan: &Plan,
        scene: &mut Scene,
        Draft { layout, new_cut }: &Draft,
        bare: Option<&(usize, Rc<Turn>)>,
    ) -> Progress<Vec<Reference>> {
        let Some((at, bare)) = bare.filter(|_| !plan.alignment.aside) else { return Ok(vec![]) };
        let room = scene.room(&plan.limits);
        let blocks =
            [&bare.anchor, &layout.opening].into_iter().flatten().map(|block| scene.counter.text(block));
        // Before a cut, only the two turns that any cut would keep are certain to go out.
        let certain = if new_cut.is_some() { layout.start } else { scene.latest_start(layout.start) };
        let needed = scene.cost_from(certain).saturating_add(blocks.sum());
        // Once a window's additions have taken a quarter of it, more of them would only hasten the next cut.
        let earlier = scene.path[layout.settled.min(*at)..*at]
            .iter()
            .filter_map(|step| step.turn.as_ref()?.memory.as_ref());
        let spent = earlier.map(|block| block.len() as u32 / 3).sum();
        let quota = (room / 4).max((room / 2).min(SMALL_MEMORY_TOKENS));
        let share = quota.saturating_sub(spent).max((room / 16).max(LEAST_MEMORY_TOKENS)).min(MEMORY_TOKENS);
        let allowance = room.checked_sub(needed).map_or(SMALL_MEMORY_TOKENS, |free| free.min(share));

        // A cut frees half of the room, so that is the most that attachments and the block may take together.
        let allowance = Allowance { text: allowance, total: room.saturating_sub(needed).min(room / 2) };

        let mut turn = Turn::clone(bare);
        let references = self.add_memory(plan, scene, layout, *at, allowance, &mut turn)?;
        turn.blocks |= turn.memory.is_some() && scene.format == Format::Anthropic;
        scene.path[*at].turn = Some(Rc::new(turn));
        Ok(references)
    }

    /// Cuts, unless only the budget asks for it and nothing can be dropped.
    fn cut(&self, plan: &Plan, scene: &Scene, draft: &mut Draft, reason: Reason) {
        let (old, room) = (&draft.layout, scene.room(&plan.limits));
        let settled = scene.turn().unwrap_or(old.settled);
        let reserved = (room / 8).min(OPENING_TOKENS);
        let turn = scene.path[settled].turn.iter();
        let blocks = turn.flat_map(|turn| [&turn.memory, &turn.anchor]).flatten();
        let added = reserved + blocks.map(|block| scene.counter.text(block)).sum::<u32>();
        let start = match reason {
            Reason::Topic => settled,
            Reason::Forced if !scene.overflows(old.start, room.saturating_sub(added) / 4 * 3) => old.start,
            Reason::Forced | Reason::Budget => scene.deep_start(old.start, room, added),
        };
        let document = scene.document.filter(|&at| at < start && reason != Reason::Topic);
        let sheds = |step: &Step| {
            step.message.signature.is_some() || step.turn.as_ref().is_some_and(|turn| turn.memory.is_some())
        };
        let sheds = scene.path[old.settled.min(settled)..settled].iter().any(sheds);
        if reason == Reason::Budget && start == old.start && document == old.document && !sheds {
            return;
        }
        let (opening, sources) = if reason == Reason::Topic {
            Default::default()
        } else {
            self.opening(plan, scene, start, reserved)
        };
        let shortened =
            scene.path[start..].iter().map(|step| step.id).filter(|id| old.shortened.contains(id)).collect();
        *draft =
            Draft { layout: Layout { start, settled, opening, document, shortened }, new_cut: Some(sources) };
    }
}
