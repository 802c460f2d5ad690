//! Time, and the hybrid logical clock that orders operations across devices.

use serde::{Deserialize, Serialize};

/// Milliseconds since the Unix epoch, in UTC.
#[tsify::declare]
pub type Millis = i64;

/// A point in the total order of operations: wall time, a counter, and the device that wrote it.
/// No two operations share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stamp(pub Millis, pub u32, pub u32);

impl Stamp {
    pub fn time(self) -> Millis {
        self.0
    }

    pub fn device(self) -> u32 {
        self.2
    }

    /// The stamp that `device` gives its next operation, having seen `self`. It is later than `self`
    /// even when the wall clock has gone back.
    pub fn next(self, now: Millis, device: u32) -> Stamp {
        match self.1.checked_add(1) {
            _ if now > self.0 => Stamp(now, 0, device),
            Some(count) => Stamp(self.0, count, device),
            None => Stamp(self.0.saturating_add(1), 0, device),
        }
    }
}

/// Values in the order of their stamps, whatever order they arrive in.
pub struct Timeline<T>(Vec<(Stamp, T)>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Timeline(vec![])
    }
}

impl<T> Timeline<T> {
    pub fn insert(&mut self, stamp: Stamp, value: T) {
        self.0.insert(self.0.partition_point(|(known, _)| *known < stamp), (stamp, value));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(Stamp, T)> {
        self.0.iter()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }
}
