//! Token counts for text whose tokenizer is not at hand.

use super::Tokenizer;

pub fn estimate(text: &str, tokenizer: Tokenizer) -> u32 {
    let per_ascii = if tokenizer == Tokenizer::ClaudeOld { 0.24 } else { 0.34 };
    let ascii = text.bytes().filter(u8::is_ascii).count();
    (ascii as f64 * per_ascii + (text.len() - ascii) as f64 * 0.4).ceil() as u32
}
