//! What a window gives up when even a cut does not meet the limit, as in an agent's long tool turn.
//!
//! Each change to an earlier message costs the provider's cache, so tool rounds are cleared deeply and rarely.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::Limits;
use super::{History, Layout, Window};
use crate::base::Role;

/// Gives something up from a layout, which now renders as the window.
type Sacrifice<'a> = &'a dyn Fn(&mut Layout, &Window);

impl History<'_> {
    /// Gives up one thing after another, until the window meets the limit or nothing is left to give up.
    pub fn squeeze(&self, layout: &mut Layout, limits: &Limits) -> Window {
        let newest = self.turn().unwrap_or(layout.start);
        // The last call has results that the model has not read yet.
        let last_call = self.path.iter().rposition(|step| step.message.role == Role::Assistant).unwrap_or(0);
        let sacrifices: [Sacrifice; 8] = [
            &|layout, _| layout.start = self.latest_start(layout.start),
            &|layout, window| self.clear(layout.start..newest, layout, window, limits),
            &|layout, _| layout.start = layout.start.max(newest),
            &|layout, window| self.clear(newest..last_call, layout, window, limits),
            &|layout, _| layout.profile = None,
            &|layout, _| layout.opening = None,
            &|layout, _| layout.document = None,
            &|layout, window| self.clip_unread(last_call, layout, window, limits),
        ];
        let mut window = self.render(layout);
        for sacrifice in sacrifices {
            if !limits.over_limit(&window) {
                break;
            }
            sacrifice(layout, &window);
            window = self.render(layout);
        }
        window
    }

    /// The tool rounds among some steps: each is a message that calls tools, and the results that follow it.
    fn rounds(&self, steps: Range<usize>) -> Vec<Range<usize>> {
        let calls = steps.filter(|&at| self.path[at].message.calls_tools());
        let results =
            |at: usize| self.path[at + 1..].iter().take_while(|step| step.message.role == Role::Tool);
        calls.map(|at| at..at + 1 + results(at).count()).collect()
    }

    /// Whether every call of a round has its result there. A tool that the provider runs may answer a round later.
    fn is_closed(&self, round: &Range<usize>) -> bool {
        let answered: FxHashSet<&String> =
            self.path[round.start + 1..round.end].iter().flat_map(|step| &step.message.calls).collect();
        answered == self.path[round.start].message.calls.iter().collect()
    }

    /// Fits the tool rounds among `steps` in half of the room that the rest of the window leaves. The newest stay
    /// whole, those before them are shortened, and the oldest are left out.
    fn clear(&self, steps: Range<usize>, layout: &mut Layout, window: &Window, limits: &Limits) {
        let costs: FxHashMap<usize, u32> = window.messages.iter().map(|out| (out.step, out.tokens)).collect();
        let cost = |round: &Range<usize>| round.clone().filter_map(|at| costs.get(&at)).sum::<u32>();
        let mut rounds = self.rounds(steps);
        let closed = rounds.iter().take_while(|round| self.is_closed(round)).count();
        let rest = window.tokens.saturating_sub(rounds.iter().map(cost).sum());
        let allowed = if limits.over_bytes(window) { 0 } else { limits.room_after(rest) / 2 };

        let (mut used, mut is_whole) = (0, true);
        while let Some(round) = rounds.pop() {
            let steps = &self.path[round.clone()];
            is_whole &= used + cost(&round) <= allowed / 5 * 3;
            if is_whole {
                used += cost(&round);
                continue;
            }
            layout.shortened.extend(steps.iter().map(|step| step.id));
            if used <= allowed {
                used += steps.iter().map(|step| self.shortened_cost(step)).sum::<u32>();
            }
            if used > allowed
                && rounds.len() < closed
                && steps.iter().all(|step| step.message.is_only_tool_use())
            {
                layout.omitted.extend(steps.iter().map(|step| step.id));
            }
        }
        layout.shortened.retain(|id| !layout.omitted.contains(id));
    }

    /// Keeps as much of the start of each result after step `last_call` as leaves the model room to go on.
    fn clip_unread(&self, last_call: usize, layout: &mut Layout, window: &Window, limits: &Limits) {
        let is_unread = |at: usize| at > last_call && self.path[at].message.role == Role::Tool;
        let unread = |window: &Window| -> u32 {
            window.messages.iter().filter(|out| is_unread(out.step)).map(|out| out.tokens).sum()
        };
        let allowed = limits.room_after(window.tokens.saturating_sub(unread(window))) / 4 * 3;
        let steps = || (last_call..self.path.len()).filter(|&at| is_unread(at)).map(|at| &self.path[at]);
        let longest = steps().map(|step| step.message.text.chars().count()).max().unwrap_or(0);
        let (mut chars, mut tokens) = (longest, unread(window));
        while tokens > allowed && chars > 0 {
            chars = (chars as u64 * u64::from(allowed) / u64::from(tokens) * 9 / 10) as usize;
            layout.clipped.extend(steps().map(|step| (step.id, chars)));
            tokens = unread(&self.render(layout));
        }
    }
}
