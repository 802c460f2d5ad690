//! The lexical channel: BM25 over messages, and over whole threads. Scores are shares of the query's weight.

use super::corpus::Corpus;
use super::question::{Question, rarity};

/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.0;
const LENGTH_BIAS: f32 = 0.5;

#[derive(Clone, Copy, Default)]
pub(super) struct ThreadScore {
    /// BM25 of all its text, and of the user's.
    pub bm25: [f32; 2],
    pub coverage: f32,
    /// The score of its best message.
    pub best: f32,
}

pub(super) struct Lexical {
    pub docs: Vec<f32>,
    pub threads: Vec<ThreadScore>,
}

#[inline(always)]
fn saturate(count: f32, relative_length: f32) -> f32 {
    count * (SATURATION + 1.0) / (count + SATURATION * (1.0 - LENGTH_BIAS + LENGTH_BIAS * relative_length))
}

impl Lexical {
    #[inline(never)]
    pub fn run(question: &Question, corpus: &Corpus) -> Lexical {
        let mut docs = vec![0.0_f32; corpus.docs];
        let mut threads = vec![ThreadScore::default(); corpus.threads];
        let per_doc = corpus.docs as f32 / corpus.length[0].max(1.0);
        let per_thread = corpus.length.map(|length| corpus.threads as f32 / length.max(1.0));
        let all = corpus.parts.iter().flat_map(|part| &part.segment.threads);
        let lengths: Vec<[f32; 2]> =
            all.map(|t| [t.length[0] * per_thread[0], t.length[1] * per_thread[1]]).collect();
        let mut counts = vec![[0.0_f32; 2]; corpus.threads];
        let mut holders = Vec::new();
        let mut thread_weight = 1e-6;
        for term in &question.terms {
            let weight = term.weight / question.total_weight;
            let mut user_holders = 0;
            for posting in &term.postings {
                let (count, thread) = (posting.places.count_ones() as f32, posting.thread as usize);
                let score = &mut docs[posting.doc as usize];
                *score += weight * saturate(count, f32::from(posting.length) * per_doc);
                if *score > threads[thread].best {
                    threads[thread].best = *score;
                }
                let counts = &mut counts[thread];
                if counts[0] == 0.0 {
                    holders.push(thread);
                }
                counts[0] += count;
                if posting.by_user {
                    user_holders += usize::from(counts[1] == 0.0);
                    counts[1] += count;
                }
            }
            let weights =
                [holders.len(), user_holders].map(|holders| term.prior * rarity(holders, corpus.threads));
            thread_weight += weights[0];
            for thread in holders.drain(..) {
                let (counts, score) = (std::mem::take(&mut counts[thread]), &mut threads[thread]);
                score.coverage += weights[0];
                score.bm25[0] += weights[0] * saturate(counts[0], lengths[thread][0]);
                score.bm25[1] += weights[1] * saturate(counts[1], lengths[thread][1]);
            }
        }
        threads.iter_mut().for_each(|thread| thread.coverage /= thread_weight);
        Lexical { docs, threads }
    }
}
