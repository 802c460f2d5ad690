//! The classifier: cues are looked up and pooled by group, and join the measures in one hidden layer.
//!
//! `scripts/train/topics/fit_topics.py` writes `network.bin`. All weights are signed bytes:
//!
//! | Part | Content |
//! |---|---|
//! | fingerprints | a byte for each slot of the table of cues; 0 marks an empty one |
//! | vectors | four weights for each slot |
//! | layers | rows of hidden weights: the output's, the biases, then one for each input |

use super::features::{Features, GROUPS};

const NETWORK: &[u8] = include_bytes!("network.bin");
const SLOTS: usize = 8_192;
const CUE_WIDTH: usize = 4;
const HIDDEN: usize = 32;
const CUE_UNIT: f32 = 1.0 / 16.0;
const LAYER_UNIT: f32 = 1.0 / 96.0;

/// Above zero for a shift.
pub fn score(features: &Features) -> f32 {
    let (fingerprints, rest) = NETWORK.split_at(SLOTS);
    let (vectors, layers) = rest.split_at(SLOTS * CUE_WIDTH);
    let (vectors, rows) = (vectors.as_chunks::<CUE_WIDTH>().0, layers.as_chunks::<HIDDEN>().0);
    debug_assert_eq!(rows.len(), 2 + GROUPS * CUE_WIDTH + features.measures.len());

    let (mut sums, mut counts) = ([[0; CUE_WIDTH]; GROUPS], [0.0_f32; GROUPS]);
    for &cue in &features.cues {
        let (group, home, fingerprint) = (cue as usize & 7, (cue >> 19) as usize, ((cue >> 11) as u8).max(1));
        counts[group] += 1.0;
        if let Some(slot) = [home, home ^ 1].into_iter().find(|&slot| fingerprints[slot] == fingerprint) {
            sums[group]
                .iter_mut()
                .zip(vectors[slot])
                .for_each(|(sum, step)| *sum += i32::from(step.cast_signed()));
        }
    }
    let pooled = (sums.iter().zip(counts))
        .flat_map(|(sums, count)| sums.map(|sum| sum as f32 * CUE_UNIT / count.max(1.0).sqrt()));

    let weight = |byte: &u8| f32::from(byte.cast_signed());
    let mut hidden = [0.0; HIDDEN];
    for (input, row) in
        [1.0].into_iter().chain(pooled).chain(features.measures.iter().copied()).zip(&rows[1..])
    {
        hidden.iter_mut().zip(row).for_each(|(unit, byte)| *unit += input * weight(byte));
    }
    hidden.iter().zip(&rows[0]).map(|(unit, byte)| unit.max(0.0) * weight(byte)).sum::<f32>()
        * LAYER_UNIT.powi(2)
}
