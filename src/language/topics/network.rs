//! The classifier: a small mixture of experts.
//!
//! What counts as a new topic depends on the style of talk. Small talk moves on every few lines, while
//! a chat with an assistant keeps one subject for many turns. So a gate judges the style from the
//! chat's words and measures, and weighs one logistic expert for each style.
//!
//! `scripts/train/topics/fit_topics.py` writes the weights. The number of slots is a power of two.
//!
//! | Part | Content |
//! |---|---|
//! | fingerprints | a byte for each slot of the table of cues; 0 marks an empty one |
//! | cue weights | for each style, a signed byte for each slot |
//! | hidden layer | a row of little-endian `bfloat16` for the biases, then for each measure |
//! | output layer | likewise, then a row for each hidden unit: the experts, then the gate |

use wide::f32x4;

use super::features::{Features, GROUPS, Group, MEASURES};
use crate::base::{Code, Result};

const STYLES: usize = 4;
const HIDDEN: usize = 24;
const CUE_UNIT: f32 = 1.0 / 12.0;
const HIDDEN_BYTES: usize = 2 * (1 + MEASURES) * HIDDEN;
const LAYER_BYTES: usize = HIDDEN_BYTES + 2 * (1 + MEASURES + HIDDEN) * 2 * STYLES;

/// Weights that have passed [`Network::check`].
#[derive(Clone, Copy)]
pub struct Network<'a>(pub &'a [u8]);

impl Network<'_> {
    /// For features made without the embedding table. It has one expert, for chats with an assistant.
    pub const LEXICAL: Network<'static> = Network(include_bytes!("lexical.bin"));

    pub fn check(bytes: &[u8]) -> Result<()> {
        if (1..=16).any(|bits| bytes.len() == ((1 + STYLES) << bits) + LAYER_BYTES) {
            return Ok(());
        }
        Err(Code::Damaged.because("topics.bin is not this version's topic model, or is cut short"))
    }

    /// The chance that the message opens a new topic.
    pub fn chance(self, features: &Features) -> f32 {
        let (table, layers) = self.0.split_at(self.0.len() - LAYER_BYTES);
        let (first, second) = layers.split_at(HIDDEN_BYTES);
        let inputs = || [1.0].iter().chain(&features.measures).copied();
        let hidden: [f32x4; HIDDEN / 4] = layer(first, inputs());
        let hidden = hidden.iter().flat_map(|sums| sums.max(f32x4::ZERO).to_array());
        let [mut experts, mut gate] = layer(second, inputs().chain(hidden));
        for (group, pooled) in pool(table, &features.cues).into_iter().enumerate() {
            *if group == Group::Subject as usize { &mut gate } else { &mut experts } += pooled;
        }
        let top = gate.to_array().into_iter().fold(f32::MIN, f32::max);
        let shares = gate.to_array().map(|logit| (logit - top).exp());
        let votes =
            shares.iter().zip(experts.to_array()).map(|(share, logit)| share / (1.0 + (-logit).exp()));
        votes.sum::<f32>() / shares.iter().sum::<f32>()
    }
}

/// The weights of each group's cues, summed and divided by the square root of their number.
fn pool(table: &[u8], cues: &[u32]) -> [f32x4; GROUPS] {
    let slots = table.len() / (1 + STYLES);
    let (mut sums, mut counts) = ([f32x4::ZERO; GROUPS], [0.0_f32; GROUPS]);
    for &cue in cues {
        let (group, home, fingerprint) =
            (cue as usize & 7, (cue >> 16) as usize & (slots - 1), ((cue >> 8) as u8).max(1));
        counts[group] += 1.0;
        let slot = if table[home] == fingerprint { home } else { home ^ 1 };
        if table[slot] == fingerprint {
            let weight = |style: usize| f32::from(table[(1 + style) * slots + slot].cast_signed());
            sums[group] += f32x4::from_array([weight(0), weight(1), weight(2), weight(3)]);
        }
    }
    std::array::from_fn(|group| sums[group] * (CUE_UNIT / counts[group].max(1.0).sqrt()))
}

fn layer<const QUADS: usize>(weights: &[u8], inputs: impl Iterator<Item = f32>) -> [f32x4; QUADS] {
    let mut sums = [f32x4::ZERO; QUADS];
    for (row, input) in weights.as_chunks::<8>().0.chunks(QUADS).zip(inputs) {
        for (sum, &[a, b, c, d, e, f, g, h]) in sums.iter_mut().zip(row) {
            let quad: f32x4 = bytemuck::cast([0, 0, a, b, 0, 0, c, d, 0, 0, e, f, 0, 0, g, h]);
            *sum += quad * input;
        }
    }
    sums
}
