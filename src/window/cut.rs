//! The limits on a window, and where to cut it.

use super::{History, Window};
use crate::base::{Code, Error};
use crate::formats::request::MAX_BYTES;

/// A cut keeps about this share of the room, or anything in the range if a topic starts there.
const KEPT: f32 = 0.5;
const KEPT_AT_TOPIC: std::ops::RangeInclusive<f32> = 0.35..=0.62;
/// A window is cut at this size, which is what a provider may mean by 32 MB.
const CUT_BYTES: usize = 32_000_000;

#[derive(Clone, Copy)]
pub struct Limits {
    pub budget: u32,
    pub limit: Option<u32>,
    /// The part of the limit that is left for the answer, unless the request cannot fit without it.
    pub answer: u32,
    /// What counts are multiplied by before they are compared with either.
    pub ratio: f32,
}

impl Limits {
    pub fn corrected(&self, tokens: u32) -> u32 {
        (f64::from(tokens) * f64::from(self.ratio)).ceil() as u32
    }

    /// `tokens` as the counter would count them.
    pub fn uncorrected(&self, tokens: u32) -> u32 {
        (f64::from(tokens) / f64::from(self.ratio)) as u32
    }

    pub fn over_budget(&self, window: &Window) -> bool {
        self.corrected(window.tokens.saturating_sub(window.document_tokens)) > self.budget
    }

    pub fn over_limit(&self, window: &Window) -> bool {
        self.is_past_the_wall(window, self.answer)
    }

    /// Whether the window cannot be sent, even with no room left for the answer.
    pub fn is_refused(&self, window: &Window) -> bool {
        self.is_past_the_wall(window, 0)
    }

    fn is_past_the_wall(&self, window: &Window, answer: u32) -> bool {
        let tokens = self.corrected(window.tokens).saturating_add(answer);
        self.over_bytes(window) || self.limit.is_some_and(|limit| tokens > limit)
    }

    pub fn over_bytes(&self, window: &Window) -> bool {
        window.bytes > MAX_BYTES
    }

    /// What the limit leaves after the answer and `tokens`, as the counter would count it.
    pub fn room_after(&self, tokens: u32) -> u32 {
        self.uncorrected(self.limit.unwrap_or(u32::MAX).saturating_sub(self.answer)).saturating_sub(tokens)
    }

    pub fn is_exceeded(&self, window: &Window) -> bool {
        self.over_budget(window) || self.over_limit(window) || window.bytes > CUT_BYTES
    }

    pub fn refusal(&self, window: &Window, history: &History) -> Error {
        if self.over_bytes(window) {
            return Code::TooLarge
                .because("the request is larger than 32 MiB with everything optional left out");
        }
        let (tokens, limit) = (self.corrected(window.tokens), self.limit.unwrap_or_default());
        let remedy = match history.frozen() {
            Some(_) => {
                ". Its tool turn has signed thinking, which only the provider may clear: send it through \
                `thread.fetch`, or ask for `clear_tool_uses_20250919` in `context_management`"
            }
            None => "",
        };
        Code::TooLarge.because(format!(
            "the request needs {tokens} tokens with everything optional left out, and the limit is {limit}{remedy}"
        ))
    }
}

impl History<'_> {
    fn turn_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.path.iter().enumerate().filter(|(_, step)| step.starts_turn()).map(|(at, _)| at)
    }

    /// The latest start that keeps two turns whole.
    pub fn latest_start(&self, floor: usize) -> usize {
        self.turn_starts().nth_back(1).unwrap_or(0).max(floor)
    }

    /// The budget left by the system prompt and tools, uncorrected.
    pub fn room(&self, limits: &Limits) -> u32 {
        limits.uncorrected(limits.budget).saturating_sub(self.fixed)
    }

    /// The tokens of the messages from `start` on, without any addition.
    pub fn cost_from(&self, start: usize) -> u32 {
        let newest = self.turn();
        (start..self.path.len()).map(|at| self.bare_cost(at, newest)).fold(0, u32::saturating_add)
    }

    /// Whether the messages from `start` on exceed `room` without any addition. It counts no more of a long
    /// history than it must.
    pub fn overflows(&self, start: usize, room: u32) -> bool {
        let compaction = self.path.iter().rposition(|step| step.message.has_compaction).unwrap_or(0);
        let (mut total, newest) = (0u32, self.turn());
        (start.max(compaction)..self.path.len()).rev().any(|at| {
            total = total.saturating_add(self.bare_cost(at, newest));
            total > room
        })
    }

    /// The start of a window that leaves half of `room` free, `reserved` counted in, and half of the bytes. It is
    /// not before `floor`.
    pub fn deep_start(&self, floor: usize, room: u32, reserved: u32) -> usize {
        let (latest, newest) = (self.latest_start(floor), self.turn());
        let (mut best, mut topic, mut kept, mut bytes) = (latest, None, reserved, self.envelope.bytes);
        for at in (floor..self.path.len()).rev() {
            kept = kept.saturating_add(self.bare_cost(at, newest));
            bytes += self.path[at].message.bytes();
            let share = (kept as f32 / room.max(1) as f32).max(bytes as f32 / CUT_BYTES as f32);
            if share > *KEPT_AT_TOPIC.end() {
                break;
            }
            if at <= latest && self.path[at].starts_turn() {
                best = if share <= KEPT { at } else { best };
                let distance = (share - KEPT).abs();
                if self.path[at].opens_topic()
                    && KEPT_AT_TOPIC.contains(&share)
                    && topic.is_none_or(|(_, known)| distance < known)
                {
                    topic = Some((at, distance));
                }
            }
        }
        topic.map_or(best, |(at, _)| at)
    }
}
