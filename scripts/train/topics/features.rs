//! Shows `fit_topics.py` what the network sees. Takes the embedding table's path or none, reads one chat a
//! line, and writes little-endian 32-bit records: the chat, the message, 1 for a close reading, the
//! numbers of measures and of cues, then those.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use kedge::base::{Role, Said};
use kedge::language::embed::Table;
use kedge::language::topics::features::{Depth, Features};
use serde::Deserialize;

#[derive(Deserialize)]
struct Chat {
    /// The role, text and attachments of each message.
    turns: Vec<(Role, String, Vec<String>)>,
    judged: Vec<usize>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let table = std::env::args().nth(1).map(std::fs::read).transpose()?.map(Table::parse).transpose()?;
    let mut out = BufWriter::new(io::stdout().lock());
    for (number, line) in io::stdin().lines().enumerate() {
        let chat: Chat = serde_json::from_str(&line?)?;
        let said: Vec<_> = chat
            .turns
            .iter()
            .map(|(role, text, attachments)| Said { attachments, ..Said::new(*role, text) })
            .collect();
        for at in chat.judged {
            for depth in [Depth::Skim, Depth::Close] {
                let Some(seen) = Features::of(&said[..at], &said[at], table.as_ref(), depth) else {
                    break;
                };
                let head =
                    [number, at, depth as usize, seen.measures.len(), seen.cues.len()].map(|n| n as u32);
                let words =
                    head.into_iter().chain(seen.measures.into_iter().map(f32::to_bits)).chain(seen.cues);
                out.write_all(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())?;
                if seen.complete {
                    break;
                }
            }
        }
    }
    Ok(out.flush()?)
}
