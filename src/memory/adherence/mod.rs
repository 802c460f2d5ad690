//! How well answers keep to the rules: the tally behind `health()`, and when to raise an alert.

mod cause;

pub use cause::Cause;
use rustc_hash::FxHashMap;

use crate::base::Id;

/// A turn counts against the alert when it keeps less than this share of its checked rules, in percent.
const ALERT_BELOW: usize = 95;
pub const ALERT_TURNS: usize = 3;

/// A turn of a thread with the verdicts on its last answer.
pub struct Judged<'a> {
    /// From 1.
    pub turn: usize,
    /// A cut, a change of topic, a document or a tool round came since the last checked answer.
    pub interrupted: bool,
    pub rulings: Vec<Ruling<'a>>,
}

pub struct Ruling<'a> {
    pub rule: Id,
    /// Why the answer broke the rule, if it did.
    pub broken: Option<&'a str>,
    /// The request's anchor held the rule.
    pub restated: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub checked: usize,
    pub kept: usize,
}

impl Count {
    fn add(&mut self, kept: bool) {
        self.checked += 1;
        self.kept += usize::from(kept);
    }

    pub fn broken(self) -> usize {
        self.checked - self.kept
    }

    pub fn share(self) -> Option<f64> {
        (self.checked > 0).then(|| self.kept as f64 / self.checked as f64)
    }
}

#[derive(Clone, Default)]
pub struct RuleTally {
    pub count: Count,
    /// The number of the first checked answer that kept it.
    pub turns_to_follow: Option<usize>,
    pub kept_last: bool,
    /// Of the latest violation.
    pub reason: String,
    /// Its violations by circumstance. Each counts under the first that applies.
    unanchored: usize,
    repeated: usize,
    interrupted: usize,
}

#[derive(Default)]
pub struct Tally {
    pub answers: usize,
    pub all: Count,
    pub rules: FxHashMap<Id, RuleTally>,
    /// By turn, from turn 1.
    pub decay: Vec<Count>,
    /// The first answers after interruptions, and those that kept every rule.
    pub recovery: Count,
}

impl Tally {
    /// Adds the turns of one thread. Give older threads first.
    pub fn add(&mut self, turns: &[Judged]) {
        for (at, judged) in turns.iter().enumerate() {
            self.answers += 1;
            self.decay.resize(self.decay.len().max(judged.turn), Count::default());
            if judged.interrupted {
                self.recovery.add(judged.rulings.iter().all(|ruling| ruling.broken.is_none()));
            }
            for ruling in &judged.rulings {
                let (rule, kept) = (self.rules.entry(ruling.rule).or_default(), ruling.broken.is_none());
                self.all.add(kept);
                self.decay[judged.turn - 1].add(kept);
                rule.count.add(kept);
                rule.turns_to_follow = rule.turns_to_follow.or(kept.then_some(rule.count.checked));
                if let Some(reason) = ruling.broken {
                    let follows_a_slip = at > 0 && rule.count.checked > 1 && !rule.kept_last;
                    match () {
                        () if !ruling.restated => rule.unanchored += 1,
                        () if follows_a_slip => rule.repeated += 1,
                        () => rule.interrupted += usize::from(judged.interrupted),
                    }
                    reason.clone_into(&mut rule.reason);
                }
                rule.kept_last = kept;
            }
        }
    }
}

impl Judged<'_> {
    fn is_low(&self) -> bool {
        self.rulings.iter().filter(|ruling| ruling.broken.is_none()).count() * 100
            < self.rulings.len() * ALERT_BELOW
    }
}

/// Whether the last of `turns` is the third low one running. A longer run raises no second alert.
pub fn raises_alert(turns: &[Judged]) -> bool {
    turns.iter().rev().take_while(|judged| judged.is_low()).count() == ALERT_TURNS
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One rule over a thread: `.` kept, `x` broken, `!` broken after an interruption, `?` broken and not restated.
    fn turns(script: &str) -> Vec<Judged<'static>> {
        let ruling =
            |c| Ruling { rule: Id::default(), broken: (c != '.').then_some("why"), restated: c != '?' };
        script
            .chars()
            .zip(1..)
            .map(|(c, turn)| Judged { turn, interrupted: c == '!', rulings: vec![ruling(c)] })
            .collect()
    }

    fn tally(script: &str) -> RuleTally {
        let mut tally = Tally::default();
        tally.add(&turns(script));
        tally.rules[&Id::default()].clone()
    }

    #[test]
    fn the_likely_cause_is_the_commonest_circumstance() {
        let causes = [
            ("xxx", Cause::NeverFollowed),
            (".?.?.x", Cause::NotRestated),
            (".!..!.", Cause::Interruption),
            ("..xxxx", Cause::Imitation),
            (".x..x.!.", Cause::Occasional),
        ];
        for (script, cause) in causes {
            assert_eq!(Cause::of(&tally(script), false), cause, "{script}");
        }
        assert_eq!(Cause::of(&tally("xxx"), true), Cause::Conflict);
    }

    #[test]
    fn a_rule_is_followed_from_the_first_answer_that_keeps_it() {
        assert_eq!(
            ["..", "xx.x.", "xx"].map(|script| tally(script).turns_to_follow),
            [Some(1), Some(3), None]
        );
    }

    #[test]
    fn a_run_of_low_turns_raises_one_alert() {
        let script = turns("xx.xxxx.xxx");
        let raised: Vec<usize> = (1..=script.len()).filter(|&end| raises_alert(&script[..end])).collect();
        assert_eq!(raised, [6, 11]);
    }
}
