//! The semantic channel: the cosine between the query and every message, by one scan of the packed vectors.

use super::corpus::{Corpus, Located};
use super::lexical::Lexical;
use super::question::Question;
use super::{Mode, Vector};
use crate::base::Role;
use crate::embed::Table;
use crate::embed::packed::Probe;

/// A message without a vector, stored before the table had loaded, gets this share of its lexical score.
const STAND_IN: f32 = 0.6;

#[derive(Clone, Copy, Default)]
pub(super) struct ThreadScore {
    /// The cosine of its best message, and of the user's best.
    pub best: [f32; 2],
    /// The mean cosine of its messages, and of the user's.
    pub mean: [f32; 2],
}

pub(super) struct Semantic {
    pub mode: Mode,
    /// All zero in the lexical mode.
    pub docs: Vec<f32>,
    pub threads: Vec<ThreadScore>,
    /// The cosine of unrelated texts. It is 0 for the table, but up to 0.8 for some embedders.
    floor: f32,
}

impl Semantic {
    pub fn run(question: &Question, corpus: &Corpus, lexical: &Lexical) -> Semantic {
        let (mode, probe) = match (question.query.vector, question.table) {
            (Vector::Given(vector), _) => (Mode::Given, Probe::new(vector)),
            // Terms that are everywhere in this vault, such as its owner's name, count for less.
            (_, Some(_)) => {
                let rows = question.terms.iter().filter_map(|term| Some((term.row?, term.weight.sqrt())));
                (Mode::Table, Probe::new(&Table::sum(rows)))
            }
            _ => (Mode::Lexical, None),
        };
        let threads = vec![ThreadScore::default(); corpus.threads];
        let mut semantic =
            Semantic { mode: Mode::Lexical, docs: vec![0.0; corpus.docs], threads, floor: 0.0 };
        if let Some(probe) =
            probe.filter(|probe| corpus.parts.iter().any(|p| p.segment.vector_size == probe.size()))
        {
            semantic.mode = mode;
            semantic.scan(&probe, corpus);
            if mode == Mode::Given {
                semantic.floor = floor(&semantic.docs);
            }
            semantic.gather(corpus, lexical);
        }
        semantic
    }

    /// Leaves NaN for a message without a comparable vector.
    fn scan(&mut self, probe: &Probe, corpus: &Corpus) {
        for part in &corpus.parts {
            let cosines = &mut self.docs[part.first_doc..][..part.segment.len()];
            let comparable = part.segment.vector_size == probe.size();
            for (doc, cosine) in cosines.iter_mut().enumerate() {
                *cosine = match part.segment.vector(doc) {
                    Some((scale, row)) if comparable => probe.dot(row) * scale,
                    _ => f32::NAN,
                };
            }
        }
    }

    fn gather(&mut self, corpus: &Corpus, lexical: &Lexical) {
        let (floor, stretch) = (self.floor, 1.0 / (1.0 - self.floor));
        for part in &corpus.parts {
            let threads = &mut self.threads[part.first_thread..];
            for (number, brief) in (part.first_doc..).zip(&part.segment.briefs) {
                let cosine = &mut self.docs[number];
                *cosine = if cosine.is_nan() {
                    STAND_IN * lexical.docs[number]
                } else {
                    (*cosine - floor) * stretch
                };
                let thread = &mut threads[brief.thread as usize];
                thread.mean[0] += *cosine;
                if *cosine > thread.best[0] {
                    thread.best[0] = *cosine;
                }
                if brief.role == Role::User {
                    thread.mean[1] += *cosine;
                    if *cosine > thread.best[1] {
                        thread.best[1] = *cosine;
                    }
                }
            }
            for (score, thread) in threads.iter_mut().zip(&part.segment.threads) {
                score.mean = [0, 1].map(|i| score.mean[i] / thread.docs[i].max(1) as f32);
            }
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
