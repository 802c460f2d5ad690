//! What the reader says about a clause.

use std::ops::Range;

use serde::Serialize;

use super::network::OUTPUTS;

/// A sensitive area of life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// Illness, medicines and pregnancy, but not allergies, diets or access needs.
    Health,
    /// Mental health, addiction and grief.
    Mind,
    Sex,
    /// Debt, pay and savings, but not prices.
    Money,
    /// Trouble with the law.
    Law,
    /// Trouble in a relationship.
    Love,
}

impl Area {
    pub const ALL: [Area; 6] = [Area::Health, Area::Mind, Area::Sex, Area::Money, Area::Law, Area::Love];
}

/// A stretch of a message, with the chance of each label. A chance over 0.5 means yes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Clause {
    /// Bytes of the message, without the space around them.
    pub range: Range<usize>,
    /// It will still matter in weeks or months.
    pub keep: f32,
    /// If it is kept, it will still matter in years.
    pub lasting: f32,
    /// It is a standing instruction on how to answer.
    pub instruction: f32,
    /// If it is an instruction, it is limited to this chat, task or role.
    pub limited: f32,
    /// It lifts a standing instruction.
    pub lifts: f32,
    /// It reads like a fact or an order, but is quoted, pasted, imagined or a joke.
    pub not_own: f32,
    /// It asks to forget something said before.
    pub forget: f32,
    /// It asks that this same message is not kept.
    pub off_record: f32,
    /// It changes, ends, corrects or takes back something.
    pub changes: f32,
    /// From here on, the user's messages are role-play, or text to translate or edit.
    pub starts_mode: f32,
    /// It ends such a mode.
    pub ends_mode: f32,
    /// It needs what was said in earlier chats.
    pub past: f32,
    /// It needs every instance of something from the past.
    pub all_instances: f32,
    /// It asks for advice or writing that should fit this user's life.
    pub personal: f32,
    /// It is about each of [`Area::ALL`].
    pub areas: [f32; 6],
}

impl Clause {
    /// The chance that the clause is about `area`.
    pub fn area(&self, area: Area) -> f32 {
        self.areas[area as usize]
    }

    /// The chance that the clause is about any sensitive area.
    pub fn sensitive(&self) -> f32 {
        1.0 - self.areas.into_iter().map(|chance| 1.0 - chance).product::<f32>()
    }

    pub(super) fn unread(range: Range<usize>) -> Clause {
        Clause { range, ..Clause::default() }
    }

    pub(super) fn judged(range: Range<usize>, chances: &[f32; OUTPUTS]) -> Clause {
        let mut clause = Clause::unread(range);
        clause.chances().zip(chances).for_each(|(field, chance)| *field = *chance);
        clause
    }

    /// Whether the two would be treated alike, so that nothing is gained by keeping them apart.
    pub(super) fn is_like(&self, other: &Clause) -> bool {
        let kind = |clause: &Clause| {
            let Clause { keep, instruction, lifts, not_own, forget, off_record, .. } = *clause;
            [keep, instruction, lifts, not_own, forget, off_record, clause.sensitive()]
                .map(|chance| chance > 0.5)
        };
        kind(self) == kind(other)
    }

    /// Takes in the clause that follows. What holds for either part holds for the whole.
    pub(super) fn join(&mut self, next: &Clause) {
        // These two mean nothing for a part that is not kept, or is no instruction.
        let lasting = if self.keep > next.keep { self.lasting } else { next.lasting };
        let lasting = if self.keep.min(next.keep) > 0.5 { self.lasting.max(next.lasting) } else { lasting };
        let limited = if self.instruction > next.instruction { self.limited } else { next.limited };
        self.range.end = next.range.end;
        self.chances().zip(next.clone().chances()).for_each(|(own, other)| *own = own.max(*other));
        (self.lasting, self.limited) = (lasting, limited);
    }

    /// In the order of the network's outputs.
    fn chances(&mut self) -> impl Iterator<Item = &mut f32> {
        let labels = [
            &mut self.keep,
            &mut self.lasting,
            &mut self.instruction,
            &mut self.limited,
            &mut self.lifts,
            &mut self.not_own,
            &mut self.forget,
            &mut self.off_record,
            &mut self.changes,
            &mut self.starts_mode,
            &mut self.ends_mode,
            &mut self.past,
            &mut self.all_instances,
            &mut self.personal,
        ];
        labels.into_iter().chain(&mut self.areas)
    }
}
