//! What the network knows of a message and those before it. `scripts/train/topics` fits the network to
//! what this file yields, so any change here, in `text` or in the embedding table calls for a new fit.

use super::CONTEXT;
use super::reading::{Reading, dot, normalise};
use crate::base::{Role, Said};
use crate::language::embed::Table;
use crate::language::embed::packed::Probe;
use crate::language::text::{self, Kind, Term, cue};

/// The earlier messages whose words are read.
const READ: usize = 6;
/// A user's message of this many bytes is taken for a pasted document.
const PASTE: usize = 2_000;
/// Takes the product of a unit vector and a row's levels to about four times their cosine.
const ROW_SCALE: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Skim,
    Close,
}

impl Depth {
    /// How much is read of the message that lies `back` before the one being judged.
    fn bytes(self, back: usize) -> usize {
        match (self, back) {
            (Depth::Skim, 0) => 480,
            (Depth::Skim, 1) => 360,
            (Depth::Skim, _) => 210,
            (Depth::Close, 0) => 960,
            (Depth::Close, _) => 6_000,
        }
    }
}

/// The groups of cues, each of which the network pools by itself.
#[derive(Clone, Copy)]
pub enum Group {
    Opening,
    Wording,
    Previous,
    BeforePrevious,
    /// The words that show the style of talk.
    Subject,
}

pub const GROUPS: usize = 5;
pub const MEASURES: usize = 99;

#[derive(Default)]
pub struct Features {
    /// Lengths, marks, overlaps and cosines, each of the order of 1.
    pub measures: Vec<f32>,
    /// Hashes of words and short phrases. The low three bits are the group.
    pub cues: Vec<u32>,
    /// Whether every message that was read was read whole.
    pub complete: bool,
}

impl Features {
    /// `None` where there can be no shift: at the start, on a message with no words, and in a tool round.
    pub fn of(earlier: &[Said], next: &Said, table: Option<&Table>, depth: Depth) -> Option<Features> {
        let earlier = &earlier[earlier.len().saturating_sub(CONTEXT)..];
        let speaks =
            |said: &&Said| matches!(said.role, Role::User | Role::Assistant) && !said.text.is_empty();
        if !speaks(&next) || (next.role == Role::Assistant && earlier.last()?.role == Role::Tool) {
            return None;
        }
        let spoken: Vec<_> = [next].into_iter().chain(earlier.iter().rev().filter(speaks)).collect();
        let previous = spoken.get(1)?;
        let read: [Reading; READ + 1] = std::array::from_fn(|back| {
            spoken.get(back).map(|said| Reading::of(said, depth.bytes(back), table)).unwrap_or_default()
        });
        if read[0].terms.is_empty() {
            return None;
        }

        let complete = read.iter().enumerate().all(|(back, reading)| reading.text.len() <= depth.bytes(back));
        let mut features =
            Features { measures: Vec::with_capacity(MEASURES), cues: Vec::with_capacity(256), complete };
        let from_user = || earlier.iter().filter(|said| said.role == Role::User);
        features.flags(&[
            depth == Depth::Close,
            next.role == Role::User,
            next.role == previous.role,
            from_user().any(|said| !said.attachments.is_empty() || said.text.len() >= PASTE),
            from_user().any(|said| !said.attachments.is_empty()),
            read[0].text.chars().take(40).any(text::is_unspaced),
            spoken.len() == 2,
            spoken.len() == 3,
        ]);
        features.measures.push(log(spoken.len() as f32));
        read[..4].iter().for_each(|reading| features.form(reading));
        for (later, before) in
            [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (0, 6), (1, 2), (1, 3), (2, 3), (2, 4)]
        {
            features.likeness(&read[later], &read[before]);
        }
        let is_old: Vec<bool> = read[0]
            .words
            .iter()
            .map(|word| read[1..].iter().any(|other| other.word(word.key).is_some()))
            .collect();
        features.novelty(&read, &is_old);
        features.phrases(&read, &is_old);
        debug_assert_eq!(features.measures.len(), MEASURES);
        Some(features)
    }

    fn flags(&mut self, flags: &[bool]) {
        self.measures.extend(flags.iter().map(|&flag| f32::from(flag)));
    }

    fn form(&mut self, reading: &Reading) {
        self.measures.extend([
            log(reading.text.len() as f32) - 2.0,
            log(reading.words.len() as f32),
            log(reading.strength / 20.0),
        ]);
        self.flags(&[
            reading.asks,
            reading.exclaims,
            reading.text.ends_with(['?', '？']),
            reading.text.starts_with(|c: char| c.is_ascii_lowercase()),
            reading.last_sentence > 0,
        ]);
    }

    fn likeness(&mut self, later: &Reading, before: &Reading) {
        let (mut shared, mut all) = (0.0, 0.5);
        let mut others = before.words.iter().peekable();
        for word in &later.words {
            while others.next_if(|other| other.key < word.key).is_some() {}
            shared +=
                if others.peek().is_some_and(|other| other.key == word.key) { word.weight } else { 0.0 };
            all += word.weight;
        }
        self.measures.extend([
            4.0 * dot(&later.vector, &before.vector),
            3.0 * shared / all,
            2.0 * log(shared),
        ]);
    }

    /// How much of the message is new to the chat, by its words and by their meaning.
    fn novelty(&mut self, read: &[Reading], is_old: &[bool]) {
        let next = &read[0];
        let mut context = vec![0.0; next.vector.len()];
        for (reading, share) in read[1..].iter().zip([1.0, 0.9, 0.6, 0.6, 0.4, 0.4]) {
            context.iter_mut().zip(&reading.vector).for_each(|(sum, value)| *sum += share * value);
        }
        normalise(&mut context);
        self.measures.push(4.0 * dot(&next.vector, &context));

        for around in [&context, &read[1].vector] {
            let probe = Probe::new(around);
            let nearness: Vec<f32> = (next.words.iter())
                .map(|word| {
                    probe.as_ref().zip(word.row).map_or(0.0, |(to, row)| to.dot(row.direction()) * ROW_SCALE)
                })
                .collect();
            for terms in [&next.terms[..], &next.terms[next.last_sentence..]] {
                let (mut new, mut near, mut nearest, mut farthest) = (0.3, 0.0, 0.0_f32, 0.0_f32);
                for i in terms.iter().filter_map(|term| next.word(term.key)).filter(|&i| !is_old[i]) {
                    let weight = next.words[i].weight;
                    (new, near) = (new + weight, near + weight * nearness[i]);
                    nearest = nearest.max(nearness[i]);
                    farthest = farthest.max(weight.min(2.0) * (1.0 - nearness[i]));
                }
                self.measures.extend([2.0 * near / new, nearest, farthest]);
            }
        }

        let all: &dyn Fn(usize, &Term) -> bool = &|_, _| true;
        for picks in
            [all, &|at, _| at >= next.last_sentence, &|at, term| at > 0 && term.cues & cue::CAPITAL != 0]
        {
            let (mut sums, mut most) = ([0.0; 2], [0.0_f32; 2]);
            let picked = next.terms.iter().enumerate().filter(|(at, term)| picks(*at, term));
            for i in picked.filter_map(|(_, term)| next.word(term.key)) {
                let (side, weight) = (usize::from(is_old[i]), next.words[i].weight);
                sums[side] += weight;
                most[side] = most[side].max(weight.min(3.0));
            }
            let [new, old] = sums;
            self.measures.extend([
                2.0 * log(new),
                2.0 * log(old),
                3.0 * old / (old + new + 0.5),
                most[0],
                most[1],
            ]);
        }
    }

    fn phrases(&mut self, read: &[Reading], is_old: &[bool]) {
        let next = &read[0];
        let words = sequence(&next.terms);
        self.opening(Group::Opening, 0, &words);
        self.opening(Group::Opening, 1, &sequence(&next.terms[next.last_sentence..]));
        self.cue(Group::Opening, 2, &words[words.len().saturating_sub(1)..]);
        self.wording(Group::Wording, &words[..words.len().min(32)]);
        for (word, _) in next.words.iter().zip(is_old).filter(|(_, old)| **old).take(16) {
            self.cue(Group::Wording, 1, &[word.key]);
        }
        for (group, reading, length) in
            [(Group::Previous, &read[1], 20), (Group::BeforePrevious, &read[2], 12)]
        {
            let words = sequence(&reading.terms);
            self.opening(group, 1, &words);
            self.wording(group, &words[words.len().saturating_sub(length)..]);
        }
        for word in read.iter().flat_map(|reading| reading.words.iter().take(12)) {
            self.cue(Group::Subject, 0, &[word.key]);
        }
    }

    fn opening(&mut self, group: Group, tag: u32, words: &[u32]) {
        (1..=words.len().min(3)).for_each(|length| self.cue(group, tag, &words[..length]));
    }

    fn wording(&mut self, group: Group, words: &[u32]) {
        words.windows(1).chain(words.windows(2)).for_each(|phrase| self.cue(group, 0, phrase));
    }

    fn cue(&mut self, group: Group, tag: u32, words: &[u32]) {
        let mix = |hash: u32, word: &u32| (hash.rotate_left(13) ^ word).wrapping_mul(0x9E37_79B1);
        self.cues.push(words.iter().fold(tag << 3 | group as u32, mix) & !7 | group as u32);
    }
}

/// The words as they were said: each Chinese character once, and every number alike.
fn sequence(terms: &[Term]) -> Vec<u32> {
    let said = terms.iter().filter(|term| !matches!(term.kind, Kind::Pair | Kind::Quantity));
    said.map(|term| if term.kind == Kind::Number { 0 } else { term.key }).collect()
}

fn log(value: f32) -> f32 {
    0.5 * (1.0 + value).ln()
}
