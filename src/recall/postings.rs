//! A segment's inverted index: for each term key, the messages that hold it and where in them.
//!
//! A list is a run of (varint gap to the previous message, byte of places). Stored, the lists are spread
//! over buckets by the high bits of their keys, so that they are searched where they lie: a byte for the
//! number of bucket bits, a `u32` start for each bucket, then (`u32` key, varint size, list) in key order.

use rustc_hash::FxHashMap;

use super::bytes::{Reader, write_varint};

#[derive(Default)]
pub(super) struct List {
    last: u32,
    bytes: Vec<u8>,
}

pub(super) enum Postings {
    Open(FxHashMap<u32, List>),
    Stored(Vec<u8>),
}

impl Default for Postings {
    fn default() -> Postings {
        Postings::Open(FxHashMap::default())
    }
}

/// The messages of one list, each with its places.
#[derive(Clone, Copy, Default)]
pub(super) struct Entries<'a> {
    reader: Reader<'a>,
    doc: u32,
}

impl Entries<'_> {
    /// At least the number of messages left, and at most one and a half times it.
    pub fn bound(&self) -> usize {
        self.reader.0.len() / 2
    }
}

impl Iterator for Entries<'_> {
    type Item = (u32, u8);

    #[inline(always)]
    fn next(&mut self) -> Option<(u32, u8)> {
        self.doc = self.doc.wrapping_add(self.reader.varint()?);
        Some((self.doc, self.reader.byte()?))
    }
}

fn bucket(key: u32, bits: u8) -> usize {
    (u64::from(key) << bits >> 32) as usize
}

/// The stored lists from the bucket of `key` on.
fn stored_from(bytes: &[u8], key: u32) -> Option<impl Iterator<Item = (u32, &[u8])>> {
    let (&bits, rest) = bytes.split_first().filter(|(bits, _)| **bits <= 24)?;
    let (starts, lists) = rest.split_at_checked(4 << bits)?;
    let start = u32::from_le_bytes(starts.as_chunks().0[bucket(key, bits)]);
    let mut reader = Reader(lists.get(start as usize..)?);
    Some(std::iter::from_fn(move || {
        let (key, size) = (u32::from_le_bytes(reader.array()?), reader.varint()?);
        Some((key, reader.take(size as usize)?))
    }))
}

impl Postings {
    pub fn list(&self, key: u32) -> Entries<'_> {
        let bytes = match self {
            Postings::Open(lists) => lists.get(&key).map(|list| &list.bytes[..]),
            Postings::Stored(bytes) => stored_from(bytes, key)
                .and_then(|mut lists| lists.find(|(stored, _)| *stored >= key))
                .and_then(|(stored, list)| (stored == key).then_some(list)),
        };
        Entries { reader: Reader(bytes.unwrap_or_default()), doc: 0 }
    }

    /// Files `doc`, which comes after every earlier one, under each key.
    pub fn add(&mut self, doc: u32, terms: impl Iterator<Item = (u32, u8)>) {
        if let Postings::Stored(bytes) = self {
            let lists = stored_from(bytes, 0).into_iter().flatten().map(|(key, list)| {
                let last = Entries { reader: Reader(list), doc: 0 }.last().map_or(0, |(doc, _)| doc);
                (key, List { last, bytes: list.to_vec() })
            });
            *self = Postings::Open(lists.collect());
        }
        let Postings::Open(lists) = self else { return };
        for (key, places) in terms {
            let list = lists.entry(key).or_default();
            write_varint(&mut list.bytes, doc.wrapping_sub(list.last));
            list.bytes.push(places);
            list.last = doc;
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let lists = match self {
            Postings::Stored(bytes) => return out.extend_from_slice(bytes),
            Postings::Open(lists) => lists,
        };
        let mut keys: Vec<u64> = lists.keys().map(|key| u64::from(*key)).collect();
        keys.sort_unstable();
        let bits = (keys.len() / 8).max(1).ilog2().min(24) as u8;
        out.push(bits);
        let starts = out.len();
        out.resize(starts + (4 << bits), 0);
        let (first_list, mut keys) = (out.len(), keys.into_iter().map(|key| key as u32).peekable());
        for index in 0..1 << bits {
            let start = (out.len() - first_list) as u32;
            out[starts + 4 * index..][..4].copy_from_slice(&start.to_le_bytes());
            while let Some(key) = keys.next_if(|key| bucket(*key, bits) == index) {
                let list = &lists[&key].bytes;
                out.extend_from_slice(&key.to_le_bytes());
                write_varint(out, list.len() as u32);
                out.extend_from_slice(list);
            }
        }
    }
}
