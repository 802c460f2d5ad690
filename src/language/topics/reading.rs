//! One message as the topic model reads it: its terms, its meaning and its punctuation.

use wide::f32x4;

use crate::base::Said;
use crate::language::embed::{Row, Table};
use crate::language::text::{self, Kind, Term};

const SENTENCE_ENDS: [char; 7] = ['.', '?', '!', '\n', '。', '？', '！'];

/// A distinct content term.
pub struct Word<'a> {
    pub key: u32,
    /// How much it says about the subject; about 1 for most.
    pub weight: f32,
    pub row: Option<Row<'a>>,
}

#[derive(Default)]
pub struct Reading<'a> {
    pub text: &'a str,
    /// Every term that was read, in order.
    pub terms: Vec<Term>,
    /// Where in `terms` the last sentence starts.
    pub last_sentence: usize,
    /// In order of key.
    pub words: Vec<Word<'a>>,
    /// The meaning at unit length; empty without a table.
    pub vector: Vec<f32>,
    /// The length that `vector` had.
    pub strength: f32,
    pub asks: bool,
    pub exclaims: bool,
}

impl<'a> Reading<'a> {
    /// Reads at most `bytes` of a message: its start and its end.
    pub fn of(said: &Said<'a>, bytes: usize, table: Option<&'a Table>) -> Reading<'a> {
        let text = said.text.trim();
        let (head, tail) = text::ends(text, bytes * 2 / 3, bytes / 3);
        let closing = tail.trim_end_matches(|c| SENTENCE_ENDS.contains(&c) || c == ' ');
        let (body, last) = tail.split_at(closing.rfind(SENTENCE_ENDS).unwrap_or(0));
        let mut terms = Vec::with_capacity((head.len() + tail.len()) / 3);
        let mut last_sentence = 0;
        for part in [head, body, last] {
            last_sentence = terms.len();
            text::each_key(part, |term| terms.push(term));
        }
        let words = words(&terms, table);
        let mut vector = Vec::new();
        if table.is_some() {
            vector.extend(Table::sum(words.iter().filter_map(|word| Some((word.row?, 1.0)))));
        }
        let strength = normalise(&mut vector);
        let has = |marks: [&str; 2]| marks.iter().any(|mark| head.contains(mark) || tail.contains(mark));
        let (asks, exclaims) = (has(["?", "？"]), has(["!", "！"]));
        Reading { text, terms, last_sentence, words, vector, strength, asks, exclaims }
    }

    pub fn word(&self, key: u32) -> Option<usize> {
        self.words.binary_search_by_key(&key, |word| word.key).ok()
    }
}

fn words<'a>(terms: &[Term], table: Option<&'a Table>) -> Vec<Word<'a>> {
    // The low bit marks a term that says little when the table does not know it.
    let slight = |term: &Term| u64::from(matches!(term.kind, Kind::Char | Kind::Number));
    let content = terms.iter().filter(|term| term.kind != Kind::Stop);
    let mut keys: Vec<u64> = content.map(|term| u64::from(term.key) << 1 | slight(term)).collect();
    keys.sort_unstable();
    keys.dedup();
    let word = |marked: u64| {
        let key = (marked >> 1) as u32;
        let row = table.and_then(|table| table.row(key));
        Word { key, weight: row.map_or(if marked & 1 == 1 { 0.3 } else { 1.0 }, Row::weight), row }
    };
    keys.into_iter().map(word).collect()
}

/// Zero if either vector is empty.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let quads = a.as_chunks().0.iter().zip(b.as_chunks().0);
    quads.fold(f32x4::ZERO, |sum, (&a, &b)| sum + f32x4::from_array(a) * f32x4::from_array(b)).reduce_add()
}

/// Scales `vector` to unit length, and returns the length that it had.
pub fn normalise(vector: &mut [f32]) -> f32 {
    let length = dot(vector, vector).sqrt();
    let scale = f32x4::splat(1.0 / length.max(1e-6));
    for quad in vector.as_chunks_mut().0 {
        *quad = (f32x4::from_array(*quad) * scale).to_array();
    }
    length
}
