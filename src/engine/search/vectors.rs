//! The vectors that the app's embedder has made of texts, kept until an index or a query has used them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::base::{Id, Result};
use crate::engine::host::Environment;

/// How many texts the app's embedder is given at once, and how much of each.
pub const EMBED_BATCH: usize = 128;
const EMBED_CHARS: usize = 2000;

#[derive(Default)]
pub struct Vectors(RefCell<FxHashMap<Id, Vec<f32>>>);

fn clipped(text: &str) -> &str {
    text.char_indices().nth(EMBED_CHARS).map_or(text, |(end, _)| &text[..end])
}

fn key(text: &str) -> Id {
    Id::of(&[clipped(text).as_bytes()])
}

impl Vectors {
    pub fn get(&self, text: &str) -> Option<Vec<f32>> {
        self.0.borrow().get(&key(text)).cloned()
    }

    /// Those of `texts` that the embedder has yet to be asked for.
    pub fn missing<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Vec<String> {
        let known = self.0.borrow();
        let wanted = texts.filter(|text| !text.is_empty() && !known.contains_key(&key(text)));
        wanted.map(|text| clipped(text).to_owned()).collect()
    }

    pub async fn embed(&self, env: &Environment, texts: Vec<String>) -> Result<()> {
        let vectors = env.embed(texts.clone(), false).await?;
        let mut known = self.0.borrow_mut();
        if known.len() >= EMBED_BATCH * 4 {
            known.clear();
        }
        known.extend(texts.iter().map(|text| key(text)).zip(vectors));
        Ok(())
    }
}
