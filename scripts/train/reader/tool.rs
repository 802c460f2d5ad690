//! Lets the training scripts read text as Kedge does. Each line of standard input is a JSON array: a message,
//! the assistant's message before it or null, and whether it is a system prompt.
//!
//! Given the path of a reader, it prints the clauses of each message as a line of JSON. Given none, it writes
//! four tables of little-endian `u32`, each after its length:
//!
//! | Table | A row |
//! |---|---|
//! | messages | its number of tokens, how many of them are the context's, its stem if it is a single word |
//! | tokens | its type, its first byte, whether it opens a sentence, whether a clause may start there |
//! | types | the word's key, the stem's key, the number of other features |
//! | features | the key, the weight as `f32` |

use std::error::Error;
use std::io::{self, BufWriter, Write};

use kedge::language::reader::tokens::{Tokens, stem};
use kedge::language::reader::{Context, Reader};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Tables {
    messages: Vec<u32>,
    tokens: Vec<u32>,
    types: Vec<u32>,
    features: Vec<u32>,
    /// The number of each type, by its word and features.
    seen: FxHashMap<(u32, Vec<u32>), u32>,
}

impl Tables {
    fn add(&mut self, text: &str, tokens: &Tokens) {
        let own_stem = if tokens.list.len() <= 2 { stem(text) } else { 0 };
        self.messages.extend([tokens.list.len() as u32, tokens.context as u32, own_stem]);
        for token in &tokens.list {
            let features = tokens.features(token).iter().flat_map(|(key, weight)| [*key, weight.to_bits()]);
            let next = self.seen.len() as u32;
            let number =
                self.seen.entry((token.word, features.collect())).or_insert_with_key(|(_, features)| {
                    self.types.extend([token.word, stem(token.written), features.len() as u32 / 2]);
                    self.features.extend(features);
                    next
                });
            // The second half of "dont" is empty, and belongs with the byte before it.
            let byte = token.range.start.min(token.range.end - 1) as u32;
            self.tokens.extend([*number, byte, token.opens_sentence.into(), token.may_cut.into()]);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).map(std::fs::read).transpose()?;
    let reader = file.as_deref().map(Reader::parse).transpose()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut tables = Tables::default();
    for line in io::stdin().lines() {
        let (text, previous, system): (String, Option<String>, bool) = serde_json::from_str(&line?)?;
        let context =
            if system { Context::System } else { previous.as_deref().map_or(Context::None, Context::After) };
        match &reader {
            Some(reader) => writeln!(out, "{}", serde_json::to_string(&reader.read(&text, context))?)?,
            None => tables.add(&text, &Tokens::of(&text, context)),
        }
    }
    if reader.is_none() {
        for table in [tables.messages, tables.tokens, tables.types, tables.features] {
            for number in [table.len() as u32].iter().chain(&table) {
                out.write_all(&number.to_le_bytes())?;
            }
        }
    }
    Ok(out.flush()?)
}
