//! The network. A token's vector is the sum of its features' rows. An LSTM reads those vectors in each
//! direction, one small head says where clauses start, and another judges each clause.
//!
//! `scripts/train/reader/fit.py` writes the file. All numbers are little-endian:
//!
//! | Part | Content |
//! |---|---|
//! | header | `KRD1`, then the number of rows as `u32` |
//! | keys | a `u32` feature key for each row, ascending |
//! | steps | a `u16` for each row: the size of one level, where 65,536 is 1 |
//! | rows | 96 dimensions for each row, [packed] |
//! | [layers](Layer::take) | forward, backward, the two of the cut head, the two of the clause head |

use std::ops::Range;

use wide::{f32x4, i16x8};

use super::layer::{Layer, quantise, sigmoid, tanh};
use super::tokens::{Tokens, stem};
use crate::language::embed::packed;

const WIDTH: usize = 96;
const MEMORY: usize = 80;
const STATE: usize = 2 * MEMORY;
const CUT_HIDDEN: usize = 32;
const CLAUSE_INPUTS: usize = 3 * STATE + WIDTH;
const CLAUSE_HIDDEN: usize = 128;
/// Each head has one block of outputs, not all of which are used.
pub const OUTPUTS: usize = 32;
const ROW: usize = packed::size(WIDTH);
/// Keys are hashes, so their high bits lead to a row or two.
const BUCKET_BITS: u32 = 16;

type Vector = [i16x8; WIDTH / 8];
type State = [i16x8; STATE / 8];

pub struct Network {
    keys: Vec<u32>,
    /// The first row of each bucket, and the end of the last.
    buckets: Vec<u32>,
    steps: Vec<u16>,
    rows: Vec<[u8; ROW]>,
    forward: Layer,
    backward: Layer,
    cut: [Layer; 2],
    clause: [Layer; 2],
}

/// What the network made of each token of a message. Tokens are counted from the message's first.
pub struct Reading<'a> {
    network: &'a Network,
    vectors: Vec<Vector>,
    states: Vec<State>,
    whole: State,
}

impl Network {
    pub fn parse(bytes: &[u8]) -> Option<Network> {
        let (count, mut rest) = bytes.strip_prefix(b"KRD1")?.split_first_chunk()?;
        let count = u32::from_le_bytes(*count) as usize;
        let mut column = |size: usize| rest.split_off(..count.checked_mul(size)?);
        let keys: Vec<_> = column(4)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let steps = column(2)?.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        let rows = column(ROW)?.as_chunks().0.to_vec();
        let mut layer = |inputs, outputs| Layer::take(&mut rest, inputs, outputs);
        let (forward, backward) = (layer(WIDTH + MEMORY, 4 * MEMORY)?, layer(WIDTH + MEMORY, 4 * MEMORY)?);
        let cut = [layer(2 * STATE, CUT_HIDDEN)?, layer(CUT_HIDDEN, OUTPUTS)?];
        let clause = [layer(CLAUSE_INPUTS, CLAUSE_HIDDEN)?, layer(CLAUSE_HIDDEN, OUTPUTS)?];
        let mut buckets = vec![0; (1 << BUCKET_BITS) + 1];
        keys.iter().for_each(|key| buckets[(key >> (32 - BUCKET_BITS)) as usize + 1] += 1);
        (1..buckets.len()).for_each(|i| buckets[i] += buckets[i - 1]);
        rest.is_empty().then_some(Network { keys, buckets, steps, rows, forward, backward, cut, clause })
    }

    pub fn read(&self, tokens: &Tokens) -> Reading<'_> {
        let mut vectors = self.vectors(tokens);
        let mut forward = Memory::default();
        // Nothing is asked about the context, so the backward pass has no need of it.
        for vector in vectors.drain(..tokens.context) {
            forward.step(&self.forward, &vector);
        }
        let mut states = vec![State::default(); vectors.len()];
        for (vector, state) in vectors.iter().zip(&mut states) {
            state[..MEMORY / 8].copy_from_slice(forward.step(&self.forward, vector));
        }
        let mut backward = Memory::default();
        for (vector, state) in vectors.iter().zip(&mut states).rev() {
            state[MEMORY / 8..].copy_from_slice(backward.step(&self.backward, vector));
        }
        Reading { network: self, whole: highest(&states), vectors, states }
    }

    fn row(&self, key: u32, weight: f32) -> Option<(f32, &[u8])> {
        let bucket = (key >> (32 - BUCKET_BITS)) as usize;
        let mut rows = self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize;
        let at = rows.find(|at| self.keys[*at] == key)?;
        Some((weight * f32::from(self.steps[at]) / 65_536.0, &self.rows[at]))
    }

    fn vectors(&self, tokens: &Tokens) -> Vec<Vector> {
        let mut rows = Vec::new();
        let vectors = tokens.list.iter().map(|token| {
            rows.clear();
            rows.extend(self.row(token.word, 1.0).or_else(|| self.row(stem(token.written), 1.0)));
            rows.extend(tokens.features(token).iter().filter_map(|&(key, weight)| self.row(key, weight)));
            let mut sum = [f32x4::ZERO; WIDTH / 4];
            packed::add_rows(&rows, bytemuck::cast_slice_mut(&mut sum));
            let mut vector = Vector::default();
            quantise(&sum.map(tanh), &mut vector);
            vector
        });
        vectors.collect()
    }
}

impl Reading<'_> {
    /// The chance that a new clause starts at token `at`, which is not the first.
    pub fn cut(&self, at: usize) -> f32 {
        let [hidden, last] = &self.network.cut;
        let sums: [_; CUT_HIDDEN / 4] = hidden.apply(self.states[at - 1..=at].as_flattened());
        let mut inputs = [i16x8::ZERO; CUT_HIDDEN / 8];
        quantise(&sums.map(tanh), &mut inputs);
        sigmoid(last.apply::<{ OUTPUTS / 4 }>(&inputs)[0]).to_array()[0]
    }

    /// The chance of each label for the clause made of `tokens`, of which there is at least one.
    pub fn judge(&self, tokens: Range<usize>) -> [f32; OUTPUTS] {
        let states = &self.states[tokens.clone()];
        let pooled = [&highest(states)[..], &mean(states), &self.whole, &highest(&self.vectors[tokens])];
        let [hidden, last] = &self.network.clause;
        let sums: [_; CLAUSE_HIDDEN / 4] = hidden.apply(&pooled.concat());
        let mut inputs = [i16x8::ZERO; CLAUSE_HIDDEN / 8];
        quantise(&sums.map(tanh), &mut inputs);
        bytemuck::cast(last.apply::<{ OUTPUTS / 4 }>(&inputs).map(sigmoid))
    }
}

/// What an LSTM carries from one token to the next.
#[derive(Default)]
struct Memory {
    /// The token's vector, then the last output.
    input: [i16x8; (WIDTH + MEMORY) / 8],
    cells: [f32x4; MEMORY / 4],
}

impl Memory {
    fn step(&mut self, layer: &Layer, vector: &Vector) -> &[i16x8] {
        const QUADS: usize = MEMORY / 4;
        self.input[..WIDTH / 8].copy_from_slice(vector);
        let gates: [_; 4 * QUADS] = layer.apply(&self.input);
        let mut output = [f32x4::ZERO; QUADS];
        for (at, (cell, output)) in self.cells.iter_mut().zip(&mut output).enumerate() {
            *cell = sigmoid(gates[QUADS + at]) * *cell + sigmoid(gates[at]) * tanh(gates[2 * QUADS + at]);
            *output = sigmoid(gates[3 * QUADS + at]) * tanh(*cell);
        }
        quantise(&output, &mut self.input[WIDTH / 8..]);
        &self.input[WIDTH / 8..]
    }
}

fn highest<const N: usize>(rows: &[[i16x8; N]]) -> [i16x8; N] {
    let mut most = [i16x8::MIN; N];
    for row in rows {
        most.iter_mut().zip(row).for_each(|(most, value)| *most = (*most).max(*value));
    }
    most
}

fn mean(states: &[State]) -> State {
    let mut sums = [0_i32; STATE];
    for state in states {
        let values: &[i16] = bytemuck::cast_slice(state);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += i32::from(*value));
    }
    let share = 1.0 / states.len() as f32;
    let means = sums.map(|sum| (sum as f32 * share) as i16);
    std::array::from_fn(|at| i16x8::from(means.as_chunks::<8>().0[at]))
}
