//! Why a rule is being broken, guessed from the circumstances of its violations.

use serde::Serialize;

use super::RuleTally;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, tsify::Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Conflict,
    NotRestated,
    NeverFollowed,
    Interruption,
    Imitation,
    Occasional,
}

impl Cause {
    /// `conflicts`: another rule in force asks for something else.
    pub fn of(tally: &RuleTally, conflicts: bool) -> Cause {
        let mostly = |violations: usize| violations * 2 >= tally.count.broken();
        match () {
            () if conflicts => Cause::Conflict,
            () if mostly(tally.unanchored) => Cause::NotRestated,
            () if tally.count.kept == 0 && tally.count.checked > 1 => Cause::NeverFollowed,
            () if mostly(tally.repeated) => Cause::Imitation,
            () if mostly(tally.interrupted) => Cause::Interruption,
            () => Cause::Occasional,
        }
    }

    /// The cause and its remedy.
    pub fn explain(self) -> &'static str {
        match self {
            Cause::Conflict => "Another rule in force asks for something else. Remove one of them.",
            Cause::NotRestated => {
                "It was broken when it did not fit in the anchor. Pin it, so that it is always restated."
            }
            Cause::NeverFollowed => {
                "No answer has kept it. Reword it with an example, or see whether its check is too strict."
            }
            Cause::Interruption => {
                "It is broken after cuts, documents, tool rounds or changes of topic. Turn on retry."
            }
            Cause::Imitation => {
                "The model repeats its own earlier slips. Turn on retry, which keeps slips out of the history."
            }
            Cause::Occasional => "The slips show no pattern. Turn on retry, or reword the rule.",
        }
    }
}
