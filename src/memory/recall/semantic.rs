//! The semantic channel: the cosine between the query and every message. In a large vault it is guessed
//! from sketches, and worked out only where the guess is promising.

use super::corpus::{Corpus, Located, Part};
use super::lexical::Lexical;
use super::question::Question;
use super::{Mode, Vector};
use crate::base::Role;
use crate::language::embed::packed::Probe;
use crate::language::embed::{Guesser, Table};

/// Below this cosine a message that shares no term with the query is not a match.
pub(super) const MIN_COSINE: f32 = 0.15;
/// A message without a vector, stored before the table had loaded, gets this share of its lexical score.
const STAND_IN: f32 = 0.6;
/// Up to this many messages, every cosine is worked out.
const SMALL_VAULT: usize = 2_000;
/// In a larger vault, the guess from which a cosine is worked out.
const PROMISING: f32 = 0.2;
/// The cosines of a shortlisted thread are all worked out if it has up to this many messages.
const SMALL_THREAD: u32 = 48;

/// Each pair is for all of a thread's messages, and for the user's.
#[derive(Clone, Copy, Default)]
pub(super) struct ThreadScore {
    pub best: [f32; 2],
    pub mean: [f32; 2],
    known: bool,
}

pub(super) struct Semantic {
    pub mode: Mode,
    /// All zero in the lexical mode.
    pub docs: Vec<f32>,
    /// Only the threads given to `gather` have a score.
    pub threads: Vec<ThreadScore>,
    probe: Option<Probe>,
    guesser: Option<Guesser>,
    /// The cosine of unrelated texts. It is 0 for the table, but up to 0.8 for some embedders.
    floor: f32,
}

impl Semantic {
    pub fn run(question: &Question, corpus: &Corpus, lexical: &Lexical) -> Semantic {
        let (mode, probe, guesser) = match (question.query.vector, question.table) {
            (Vector::Given(vector), _) => (Mode::Given, Probe::new(vector), None),
            // Terms that are everywhere in this vault, such as its owner's name, count for less.
            (_, Some(_)) => {
                let vector = Table::sum(
                    question.terms.iter().filter_map(|term| Some((term.row?, term.weight.sqrt()))),
                );
                (Mode::Table, Probe::new(&vector), (corpus.docs > SMALL_VAULT).then(|| Guesser::new(&vector)))
            }
            _ => (Mode::Lexical, None, None),
        };
        let probe =
            probe.filter(|probe| corpus.parts.iter().any(|part| part.segment.vector_size == probe.size()));
        let (docs, threads) = (vec![0.0; corpus.docs], vec![ThreadScore::default(); corpus.threads]);
        let mode = if probe.is_some() { mode } else { Mode::Lexical };
        let mut semantic = Semantic { mode, docs, threads, probe, guesser, floor: 0.0 };
        corpus.parts.iter().for_each(|part| semantic.scan(part, lexical));
        if mode == Mode::Given {
            let floor = floor(&semantic.docs);
            semantic.docs.iter_mut().for_each(|cosine| *cosine = (*cosine - floor) / (1.0 - floor));
            semantic.floor = floor;
        }
        semantic
    }

    #[inline(never)]
    fn scan(&mut self, part: &Part, lexical: &Lexical) {
        let (Some(probe), segment) = (&self.probe, part.segment) else { return };
        let (cosines, words) =
            (&mut self.docs[part.first_doc..][..segment.len()], &lexical.docs[part.first_doc..]);
        let exact = |doc: usize| match segment.vector(doc) {
            Some((scale, row)) if row.len() == probe.size() => probe.dot(row) * scale,
            _ => STAND_IN * words[doc],
        };
        let Some(guesser) = self.guesser.as_ref().filter(|_| segment.sketches.len() == cosines.len()) else {
            return cosines.iter_mut().enumerate().for_each(|(doc, cosine)| *cosine = exact(doc));
        };
        for (doc, (cosine, sketch)) in cosines.iter_mut().zip(&segment.sketches).enumerate() {
            let guess = guesser.cosine(sketch);
            *cosine =
                if guess + 0.5 * words[doc] >= PROMISING { exact(doc) } else { guess.min(0.9 * MIN_COSINE) };
        }
    }

    /// Scores the threads of the shortlisted messages.
    #[inline(never)]
    pub fn gather(&mut self, shortlist: &[Located]) {
        for &listed in shortlist.iter().filter(|_| self.mode != Mode::Lexical) {
            if self.threads[listed.thread].known {
                continue;
            }
            let (local, first_doc) = (listed.brief().thread, listed.number - listed.doc);
            let thread = listed.segment.threads[local as usize];
            let mut score = ThreadScore { known: true, ..ThreadScore::default() };
            for (doc, brief) in (thread.first..).zip(&listed.segment.briefs[thread.first..=thread.last]) {
                if brief.thread != local {
                    continue;
                }
                let member = Located { number: first_doc + doc, doc, ..listed };
                if self.guesser.is_some() && thread.docs[0] <= SMALL_THREAD && member.vector().is_some() {
                    self.docs[member.number] = self.compare(self.probe.as_ref(), member);
                }
                let cosine = self.docs[member.number];
                for i in 0..1 + usize::from(brief.role == Role::User) {
                    score.mean[i] += cosine / thread.docs[i] as f32;
                    score.best[i] = if cosine > score.best[i] { cosine } else { score.best[i] };
                }
            }
            self.threads[listed.thread] = score;
        }
    }

    /// The cosine of `probe` and `doc` on the scale of `docs`, or 0 if either has no vector.
    pub fn compare(&self, probe: Option<&Probe>, doc: Located) -> f32 {
        match (probe, doc.vector()) {
            (Some(probe), Some((scale, row))) if row.len() == probe.size() => {
                (probe.dot(row) * scale - self.floor) / (1.0 - self.floor)
            }
            _ => 0.0,
        }
    }
}

/// The mean of the cosines that are below the mean.
fn floor(cosines: &[f32]) -> f32 {
    let mean_below = |limit: f32| {
        let (sum, count) =
            cosines.iter().filter(|c| **c < limit).fold((0.0, 0.0), |(sum, n), c| (sum + c, n + 1.0));
        sum / f32::max(count, 1.0)
    };
    mean_below(mean_below(2.0) - 1e-4).clamp(0.0, 0.9)
}
