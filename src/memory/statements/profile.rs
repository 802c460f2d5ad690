//! Chooses the statements of a profile.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{Digest, Edit};
use super::search::Selection;
use super::view::{Current, Statements};
use crate::base::{Id, Millis, Sort};
use crate::language::embed::Table;
use crate::language::text;

/// A statement that is not lasting loses half of its claim to be recent in this time.
const HALF_LIFE: f32 = 45.0 * 86_400_000.0;
/// Once this many statements in a row have not fitted, the profile is taken to be full.
const MISSES: usize = 12;

impl<'a> Statements<'a> {
    /// The lasting, the recent, the repeated and the needed come first, and of equals the shorter.
    fn priority(self, current: &Current, repeats: usize, now: Millis) -> f32 {
        let recency = 0.5_f32.powf(now.saturating_sub(current.at).max(0) as f32 / HALF_LIFE);
        let needed = self.edits_of(current.id).filter(|edit| **edit == Edit::Needed).count();
        let kind = if current.instructs || current.is_corrected { 1.8 } else { 1.5 * current.lasting };
        let length = current.text.len() as f32 / 400.0;
        kind + current.worth + recency + 0.3 * repeats.min(3) as f32 + 0.5 * needed.min(3) as f32 - length
    }

    /// The profile of a scope, oldest first. `skips` accepts the statements that need not be sent, and `cost` gives
    /// the tokens of one.
    pub fn profile(
        self,
        scope: Option<&str>,
        now: Millis,
        table: Option<&Table>,
        tokens: u32,
        skips: &dyn Fn(&Current) -> bool,
        cost: &dyn Fn(&Current) -> u32,
    ) -> Vec<Current<'a>> {
        let all = self.in_scope(scope);
        // Of the same words said several times, the latest stands for all.
        let mut latest: FxHashMap<(String, Option<&str>), (usize, usize)> = FxHashMap::default();
        for (at, current) in
            all.iter().enumerate().filter(|(_, current)| current.worth > 0.0 || current.instructs)
        {
            let (place, times) =
                latest.entry((text::fold(current.text), current.question.as_deref())).or_default();
            (*place, *times) = (at, *times + 1);
        }
        let ranked = latest.into_values().map(|(at, times)| (self.priority(&all[at], times - 1, now), at));
        let mut ranked: Vec<(f32, usize)> = ranked.collect();
        ranked.order_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        let may_send = |current: &Current| current.areas.is_empty();
        let (mut chosen, mut misses) = (Selection::new(&all, table, tokens, &may_send, skips, cost), 0);
        // Those that are much like one already chosen wait for the second round.
        for takes_alike in [false, true] {
            for &(_, at) in ranked.iter().filter(|&&(_, at)| may_send(&all[at])) {
                if misses < MISSES && (takes_alike || !chosen.has_one_like(at)) {
                    misses = if chosen.offer(at) { 0 } else { misses + 1 };
                }
            }
        }
        chosen.into_statements()
    }

    /// A digest with the statements that it stands for, if each of them is still as it was and may be sent.
    pub fn digest(self, id: Id) -> Option<(&'a Digest, Vec<Current<'a>>)> {
        let (.., digest) = self.edits.digests.get(&id).filter(|(_, trace, _)| self.vault.stands(*trace))?;
        let is_unchanged = |now: &Current| {
            !(now.is_withdrawn || now.is_retracted || now.is_corrected) && now.areas.is_empty()
        };
        let of = digest.of.iter().map(|&id| self.get(id).filter(is_unchanged));
        Some((digest, of.collect::<Option<_>>()?))
    }

    pub fn digests(self, scope: Option<&str>) -> Vec<(Id, &'a Digest, Vec<Current<'a>>)> {
        let all =
            self.edits.digests.keys().filter_map(|&id| self.digest(id).map(|(digest, of)| (id, digest, of)));
        all.filter(|(.., of)| of.iter().all(|statement| self.vault.scope_of(statement.thread) == scope))
            .collect()
    }

    /// The statements that a profile of `tokens` has no room for, oldest first. None are given once digests fill
    /// their half of it.
    pub fn overflow(
        self,
        scope: Option<&str>,
        now: Millis,
        table: &Table,
        tokens: u32,
        cost: &dyn Fn(&Current) -> u32,
    ) -> Vec<Current<'a>> {
        let digests = self.digests(scope);
        let used: u32 = digests.iter().map(|(_, digest, _)| digest.text.len() as u32 / 3).sum();
        if used >= tokens / 2 {
            return vec![];
        }
        let mut held: FxHashSet<Id> =
            digests.iter().flat_map(|(_, digest, _)| digest.of.iter().copied()).collect();
        let chosen =
            self.profile(scope, now, Some(table), tokens - used, &|said| held.contains(&said.id), cost);
        held.extend(chosen.iter().map(|statement| statement.id));
        let words: FxHashSet<String> = chosen.iter().map(|statement| text::fold(statement.text)).collect();
        let mut all = self.in_scope(scope);
        all.retain(|said| said.worth > 0.0 && said.areas.is_empty() && !held.contains(&said.id));
        all.retain(|said| !said.is_corrected && !words.contains(&text::fold(said.text)));
        all
    }
}
