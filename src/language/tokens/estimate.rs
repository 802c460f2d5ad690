//! Token counts for text whose tokenizer is not at hand.
//!
//! Common words and symbols are looked up by fingerprint. Any other run costs the sum of weights for
//! its shape and its sequences of three characters. `scripts/train/tokens/fit_tokens.py` writes the three tables.

use super::Tokenizer;
use super::piece::{FIRST_SINGLE, PreToken, WEIGHTS, each_piece, each_weight, keys};

/// Buckets of four little-endian entries: ten bits of fingerprint, then three bits of cost less one for
/// the newer tokenizer and three for the older.
const COMMON: &[[u8; 8]] = include_bytes!("common.bin").as_chunks().0;
/// Signed weights for the older tokenizer and the newer, in [`UNIT`]s. The last two pairs are what a
/// capital adds to a common word: at the start, and as a hump.
const RARE: &[[u8; 2]] = include_bytes!("rare.bin").as_chunks().0;
/// The cost of each character from [`FIRST_SINGLE`] to U+FFFF: the older tokenizer's in the low four bits.
const SINGLES: &[u8] = include_bytes!("singles.bin");

/// Weights count in fractions of a token.
const UNIT: i64 = 32;
const LONGEST_COMMON: usize = 32;

/// The tokens of `text`. Unbiased for Claude. For other models it is a tenth more than the count of
/// Claude's older tokenizer, which is itself above OpenAI's.
pub fn estimate(text: &str, tokenizer: Tokenizer) -> u32 {
    let generation = usize::from(tokenizer == Tokenizer::ClaudeNew);
    let mut units = 0;
    each_piece(text, |piece| {
        units += match piece {
            PreToken::Tokens(tokens) => i64::from(tokens) * UNIT,
            PreToken::Single(c) => single(c, generation),
            PreToken::Run(run) | PreToken::Hump(run) => {
                let hump = matches!(piece, PreToken::Hump(_));
                common(run, hump, generation).unwrap_or_else(|| rare(run, hump, generation))
            }
        }
    });
    if !matches!(tokenizer, Tokenizer::ClaudeOld | Tokenizer::ClaudeNew) {
        units += units / 10;
    }
    u32::try_from((units + UNIT / 2) / UNIT).unwrap_or(u32::MAX)
}

fn single(c: char, generation: usize) -> i64 {
    let costs = SINGLES.get(c as usize - FIRST_SINGLE as usize);
    costs.map_or(3, |costs| i64::from(costs >> (4 * generation) & 15)) * UNIT
}

#[inline(always)]
fn common(run: &str, hump: bool, generation: usize) -> Option<i64> {
    if run.len() > LONGEST_COMMON {
        return None;
    }
    let (key, without_capital) = keys(run, hump);
    look_up(key, generation).or_else(|| {
        Some(look_up(without_capital?, generation)? + weight(WEIGHTS + usize::from(hump), generation))
    })
}

#[inline(always)]
fn look_up(key: u32, generation: usize) -> Option<i64> {
    let mut bucket = u64::from_le_bytes(COMMON[(key >> 16) as usize % COMMON.len()]);
    // Zero marks an empty entry.
    let fingerprint = u64::from(key >> 6 & 1023).max(1);
    while bucket != 0 {
        if bucket >> 6 & 1023 == fingerprint {
            return Some(((bucket >> (3 * generation) & 7) as i64 + 1) * UNIT);
        }
        bucket >>= 16;
    }
    None
}

fn rare(run: &str, hump: bool, generation: usize) -> i64 {
    let mut units = 0;
    each_weight(run, hump, |index| units += weight(index, generation));
    // No token is longer than this, whatever the weights of a repeated sequence add up to.
    units.max(run.len().div_ceil(LONGEST_COMMON) as i64 * UNIT)
}

#[inline(always)]
fn weight(index: usize, generation: usize) -> i64 {
    RARE[index][generation].cast_signed().into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_tables_fit_the_features() {
        assert_eq!((RARE.len(), SINGLES.len()), (WEIGHTS + 2, 0x1_0000 - FIRST_SINGLE as usize));
    }

    proptest! {
        #[test]
        fn any_text_costs_something_and_other_models_cost_more(text in "(.|[ \n'a-zA-Z0-9]){1,60}") {
            let old = estimate(&text, Tokenizer::ClaudeOld);
            prop_assert!(old > 0 && estimate(&text, Tokenizer::ClaudeNew) > 0);
            prop_assert!(estimate(&text, Tokenizer::Unknown) >= old);
        }
    }
}
