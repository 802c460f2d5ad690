//! Shows `fit_tokens.py` what the estimator sees. Reads a JSON list of `[weight, text]`, and writes
//! every distinct run with its weighted frequency, keys and weights, and the estimates of each text.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;

use kedge::language::tokens::piece::{FIRST_SINGLE, PreToken, WEIGHTS, each_piece, each_weight, keys};
use kedge::language::tokens::{Tokenizer, estimate};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let texts: Vec<(f64, String)> = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let mut frequencies = BTreeMap::<(&str, bool), f64>::new();
    for (weight, text) in &texts {
        let mut counts = BTreeMap::new();
        each_piece(text, |piece| {
            if let PreToken::Run(run) | PreToken::Hump(run) = piece {
                *counts.entry((run, piece == PreToken::Hump(run))).or_insert(0.0) += 1.0;
            }
        });
        // A word that one text repeats says little about other texts.
        for (run, count) in counts {
            *frequencies.entry(run).or_default() += weight * f64::powf(count, 0.6);
        }
    }
    let runs = frequencies.into_iter().map(|((run, hump), frequency)| {
        let mut weights = Vec::new();
        each_weight(run, hump, |index| weights.push(index));
        json!([run, frequency, keys(run, hump), weights, hump])
    });
    let estimates =
        texts.iter().map(|(_, text)| [Tokenizer::ClaudeOld, Tokenizer::ClaudeNew].map(|t| estimate(text, t)));
    let (runs, estimates): (Vec<_>, Vec<_>) = (runs.collect(), estimates.collect());
    let dump =
        json!({ "weights": WEIGHTS, "firstSingle": FIRST_SINGLE, "runs": runs, "estimates": estimates });
    println!("{dump}");
    Ok(())
}
