//! The form of an entry in the tables of phrasings.

use crate::language::phrases::Pattern;
use crate::memory::facts::attributes::Attribute;
use crate::memory::facts::change::Effect;

/// What a phrasing tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Tells {
    Is(Attribute),
    /// A value under this key.
    Keyed(&'static str, Form),
    /// A stance towards the value.
    Stance(&'static str),
    /// A value under the key that the pattern captures, as in "my shoe size is 9".
    Captured,
    /// The pet that is the subject is gone.
    Loss,
}

/// What a value has to look like, which also says where it ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Just what the pattern captured.
    Exact,
    Person,
    Place,
    Organisation,
    /// Ends in a known job title.
    Job,
    /// Said to be a job, whatever the words.
    Work,
    /// Short items, each a value of its own.
    List,
    /// Holds a number, a month or an address.
    Figure,
    Phrase,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Suggests the fact, which goes to the review list.
    Hint,
    /// States it in a message that only tells. Beside a request the same words are about the task in hand.
    Weak,
    Plain,
}

pub struct Rule {
    pub pattern: Pattern,
    pub tells: Tells,
    pub strength: Strength,
    pub effect: Effect,
}

pub const fn rule(tells: Tells, pattern: &'static str) -> Rule {
    Rule { pattern: Pattern::new(pattern), tells, strength: Strength::Plain, effect: Effect::States }
}

impl Rule {
    pub const fn weak(mut self) -> Rule {
        self.strength = Strength::Weak;
        self
    }

    pub const fn hint(mut self) -> Rule {
        self.strength = Strength::Hint;
        self
    }

    pub const fn ends(mut self) -> Rule {
        self.effect = Effect::Ends;
        self
    }
}
