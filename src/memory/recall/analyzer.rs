//! Counts the terms of one text, in buffers that are reused from text to text.

use crate::language::text::{self, Kind, Term, cue};

/// Set among a text's cues when it ends with a question mark.
pub(super) const ASKS: u8 = 64;

/// A distinct term of the text last read.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub term: Term,
    pub count: u32,
    /// A bit for each eighth of the text that holds the term. It stands in for both positions and counts.
    pub places: u8,
}

#[derive(Default)]
pub struct Analyzer {
    sequence: Vec<Term>,
    /// In order of first appearance.
    counted: Vec<Counted>,
    /// An open-addressed table of positions in `counted`, plus one.
    slots: Vec<u32>,
}

pub(super) struct Reading<'a> {
    pub terms: &'a [Counted],
    /// The number of terms, repeats included.
    pub length: usize,
    pub cues: u8,
}

impl Analyzer {
    pub(super) fn read(&mut self, text: &str) -> Reading<'_> {
        let mut cues = if text.trim_end().ends_with(['?', '？']) { ASKS } else { 0 };
        self.sequence.clear();
        self.sequence.shrink_to(1 << 14);
        text::each_key(text, |term| {
            cues |= term.cues & !cue::CAPITAL;
            if term.kind != Kind::Stop {
                self.sequence.push(term);
            }
        });
        let length = self.sequence.len();
        let mask = (length * 2).next_power_of_two() - 1;
        self.slots.clear();
        self.slots.shrink_to(1 << 15);
        self.slots.resize(mask + 1, 0);
        self.counted.clear();
        self.counted.shrink_to(1 << 14);
        let step = 8.0 / length.max(8) as f32;
        for (position, &term) in self.sequence.iter().enumerate() {
            let mut slot = term.key as usize & mask;
            while self.slots[slot] != 0 && self.counted[self.slots[slot] as usize - 1].term.key != term.key {
                slot = (slot + 1) & mask;
            }
            if self.slots[slot] == 0 {
                self.counted.push(Counted { term, count: 0, places: 0 });
                self.slots[slot] = self.counted.len() as u32;
            }
            let counted = &mut self.counted[self.slots[slot] as usize - 1];
            counted.count += 1;
            counted.places |= 1 << ((position as f32 * step) as u32).min(7);
        }
        Reading { terms: &self.counted, length, cues }
    }
}

/// The key under which a message that opens with "Name:" is filed, given the key of the name.
pub(super) fn speaker_key(name: u32) -> u32 {
    !name
}

/// The keys for the speaker that `text` opens with, as in a transcript or a group chat.
pub(super) fn speaker_keys(text: &str) -> Vec<u32> {
    let head = &text[..text.floor_char_boundary(28)];
    let label = head.split_once(": ").or_else(|| head.split_once('：')).map_or("", |(label, _)| label);
    let mut keys = Vec::new();
    if label.split(' ').count() <= 2 && label.chars().all(|c| c == ' ' || c.is_alphabetic()) {
        text::each_key(label, |term| {
            if (term.kind == Kind::Pair || term.cues & cue::CAPITAL != 0)
                && !keys.contains(&speaker_key(term.key))
            {
                keys.push(speaker_key(term.key));
            }
        });
    }
    keys
}
