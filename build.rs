//! Packs OpenAI's vocabularies and the character classes of their patterns for `src/language/tokens/openai`.
//!
//! tiktoken-rs embeds each vocabulary as base64 text and builds a decoder and a regular expression
//! beside it. Counting needs neither, and packed it is half the download and starts several times faster.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "openai")]
    openai::pack()?;
    Ok(())
}

#[cfg(feature = "openai")]
mod openai {
    use std::error::Error;
    use std::path::PathBuf;
    use std::{env, fs};

    use regex_syntax::hir::{Class, HirKind};
    use tiktoken_rs::CoreBPE;

    /// The bits of `src/language/tokens/openai/split.rs`, lowest first.
    const CLASSES: [&str; 6] = [
        r"\p{L}",
        r"\p{N}",
        r"\s",
        r"[\r\n]",
        r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]",
        r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]",
    ];

    pub fn pack() -> Result<(), Box<dyn Error>> {
        let out = PathBuf::from(env::var("OUT_DIR")?);
        fs::write(out.join("o200k.bin"), vocabulary(&tiktoken_rs::o200k_base()?)?)?;
        fs::write(out.join("cl100k.bin"), vocabulary(&tiktoken_rs::cl100k_base()?)?)?;
        Ok(fs::write(out.join("classes.bin"), classes()?)?)
    }

    /// The length of each token in order of rank, a zero, then the tokens. Special tokens follow a
    /// gap in the ranks, so they are left out.
    fn vocabulary(encoding: &CoreBPE) -> Result<Vec<u8>, Box<dyn Error>> {
        let tokens: Vec<_> = (0..).map_while(|rank| encoding.decode_bytes(&[rank]).ok()).collect();
        let lengths: Result<Vec<u8>, _> = tokens.iter().map(|token| token.len().try_into()).collect();
        Ok([lengths?, vec![0], tokens.concat()].concat())
    }

    /// Runs of code points of one class: its bits, then the run's length in three little-endian bytes.
    fn classes() -> Result<Vec<u8>, Box<dyn Error>> {
        let mut classes = vec![0_u8; char::MAX as usize + 1];
        for (bit, pattern) in CLASSES.iter().enumerate() {
            let HirKind::Class(Class::Unicode(class)) = regex_syntax::parse(pattern)?.into_kind() else {
                return Err(format!("{pattern} is not a class").into());
            };
            for c in class.iter().flat_map(|range| range.start()..=range.end()) {
                classes[c as usize] |= 1 << bit;
            }
        }
        let runs = classes.chunk_by(|a, b| a == b);
        Ok(runs.flat_map(|run| ((run.len() as u32) << 8 | u32::from(run[0])).to_le_bytes()).collect())
    }
}
