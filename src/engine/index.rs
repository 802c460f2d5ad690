//! Keeps a search index for each part of the log. An index is a cache: it is built from the records when a
//! search first needs it, and again whenever the part, the masking or the embedder has changed.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::dispatch::Upkeep;
use super::{Engine, Host};
use crate::base::{Id, Role};
use crate::memory::recall::{Analyzer, Doc, Segment, Vector};
use crate::storage::log::{Halt, Log, Module, Progress, Stored};

/// The open part's index is stored once this many messages would have to be indexed without it.
const UNSAVED_MESSAGES: usize = 64;
/// Indexes are read this many at a time, so that a page stays responsive while a large vault opens.
const READ_AT_ONCE: usize = 16;
/// How many texts the app's embedder is given at once, and how much of each.
const EMBED_BATCH: usize = 128;
const EMBED_CHARS: usize = 2000;

/// What an index was made from. It is stored after the segment.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    /// The part's revision and the masking.
    text: Id,
    /// The table or embedder. `None` if some messages have no vector, and then it is never stored.
    vectors: Option<Id>,
}

struct Indexed {
    recipe: Recipe,
    segment: Segment,
    saved: usize,
}

pub struct Index {
    pub analyzer: Analyzer,
    pub masking: Id,
    embedder: Option<Id>,
    /// The embedder takes images too.
    sees: bool,
    parts: Vec<Option<Indexed>>,
    /// What the app's embedder has made of texts, by their hash, until it is used.
    embedded: FxHashMap<Id, Vec<f32>>,
    /// The number of parts, and of messages in the last, at the latest upkeep.
    kept_up: Option<(usize, usize)>,
    /// Whether bulk history has waited for the table, which it does once.
    awaited_table: bool,
    /// Until a search needs them all, the indexes of closed parts are stored and let go, as during an import.
    searched: bool,
}

/// Where vectors come from in this call.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Nowhere,
    Table(&'a crate::language::embed::Table),
    Embedder(Id),
}

fn text_key(text: &str) -> Id {
    Id::of(&[text.as_bytes()])
}

fn for_embedder(text: &str) -> &str {
    text.char_indices().nth(EMBED_CHARS).map_or(text, |(end, _)| &text[..end])
}

impl Index {
    pub fn new(masking: Id, embedder: Option<&str>, sees: bool) -> Index {
        let embedder = embedder.map(|name| Id::of(&[b"embedder", name.as_bytes()]));
        Index {
            analyzer: Analyzer::default(),
            masking,
            embedder,
            sees,
            parts: vec![],
            embedded: Default::default(),
            kept_up: None,
            awaited_table: false,
            searched: false,
        }
    }

    pub fn clear(&mut self) {
        self.parts.clear();
    }

    pub fn source<'a>(&self, host: &'a Host) -> Progress<Source<'a>> {
        Ok(match self.embedder {
            Some(id) if host.waits_for(Module::Embedder) => Source::Embedder(id),
            Some(_) => Source::Nowhere,
            None => host.table()?.map_or(Source::Nowhere, Source::Table),
        })
    }

    pub fn image_embedder(&self) -> Option<Id> {
        self.embedder.filter(|_| self.sees)
    }

    /// The embedder's answer to `Halt::Look` for an image.
    pub fn supplied(&self, url: &str) -> Option<&[f32]> {
        self.embedded.get(&text_key(url)).map(Vec::as_slice)
    }

    /// The embedder's vector for a query, or a halt that asks for it.
    pub fn embedding(&self, text: &str) -> Progress<Vec<f32>> {
        let text = for_embedder(text);
        self.embedded.get(&text_key(text)).cloned().ok_or_else(|| Halt::Embed(vec![text.to_owned()]))
    }

    /// The segments, one for each part of the log, after `Engine::update_indexes`.
    pub fn segments(&mut self) -> (Vec<&Segment>, &mut Analyzer) {
        (self.parts.iter().flatten().map(|indexed| &indexed.segment).collect(), &mut self.analyzer)
    }

    fn extent(log: &Log) -> (usize, usize) {
        (log.parts().count(), log.parts().next_back().map_or(0, |part| part.messages.len()))
    }

    /// Halts bulk history for the table once a part has closed. A loop of adds may never leave the table time
    /// to load, and every record would be read again to index it.
    pub fn await_table(&mut self, host: &Host, log: &Log) -> Progress<()> {
        if self.embedder.is_none()
            && log.parts().nth(1).is_some()
            && !std::mem::replace(&mut self.awaited_table, true)
        {
            host.table()?;
        }
        Ok(())
    }

    /// A part that has just closed is indexed while its records are still in memory.
    pub fn upkeep_due(&mut self, log: &Log) -> Option<Upkeep> {
        let (parts, messages) = Index::extent(log);
        let (parts_then, messages_then) = *self.kept_up.get_or_insert((parts, messages));
        if parts > parts_then.max(1) {
            Some(Upkeep::Now)
        } else {
            (messages >= messages_then + UNSAVED_MESSAGES).then_some(Upkeep::WhenIdle)
        }
    }
}

impl Engine {
    /// Takes the embedder's answer to `Halt::Embed`.
    pub fn supply_vector(&mut self, text: &str, vector: Vec<f32>) {
        if self.index.embedded.len() >= EMBED_BATCH * 4 {
            self.index.embedded.clear();
        }
        self.index.embedded.insert(text_key(text), vector);
    }

    /// What is indexed of a message: its words and the names of its attachments, masked.
    pub(super) fn searchable<'a>(&self, stored: &'a Stored) -> Cow<'a, str> {
        match &stored.body {
            Some(body) if body.role == Role::System => "".into(),
            Some(body) if body.attachments.is_empty() => self.redactor.mask(&body.text),
            Some(body) => self
                .redactor
                .mask(format!("{}\n({})", body.text, body.attachments.join(", ")).trim_start())
                .into_owned()
                .into(),
            None => "".into(),
        }
    }

    /// Brings every part's index level with the log.
    pub(super) fn update_indexes(&mut self, source: Source) -> Progress<()> {
        self.index.searched = true;
        self.update_indexes_from(0, source)
    }

    fn update_indexes_from(&mut self, first: usize, source: Source) -> Progress<()> {
        let vectors = match source {
            Source::Nowhere => None,
            Source::Table(table) => Some(text_key(table.id())),
            Source::Embedder(id) => Some(id),
        };
        let recipe = |revision: u32| Recipe { text: text_recipe(self.index.masking, revision), vectors };
        let wanted: Vec<Recipe> = self.log.parts().map(|part| recipe(part.revision)).collect();
        let serves = |made: Recipe, wanted: Recipe| {
            made.text == wanted.text && (wanted.vectors.is_none() || made.vectors == wanted.vectors)
        };
        self.index.parts.resize_with(wanted.len(), || None);
        for (indexed, wanted) in self.index.parts.iter_mut().zip(&wanted) {
            indexed.take_if(|indexed| !serves(indexed.recipe, *wanted));
        }
        let unread: Vec<usize> = (first..wanted.len()).filter(|&at| self.index.parts[at].is_none()).collect();
        for (nth, &at) in unread.iter().enumerate() {
            if nth % READ_AT_ONCE == 0 {
                self.log.shelf.need_large(
                    unread[nth..].iter().take(READ_AT_ONCE).map(|&at| Log::index_label(at)).collect(),
                )?;
            }
            let size = self.log.parts().nth(at).map_or(0, |part| part.messages.len());
            let stored = self.log.shelf.take(&Log::index_label(at))?.and_then(decode);
            let fresh = || Indexed { recipe: wanted[at], segment: Segment::default(), saved: 0 };
            self.index.parts[at] = Some(
                stored
                    .filter(|stored| serves(stored.recipe, wanted[at]) && stored.saved <= size)
                    .unwrap_or_else(fresh),
            );
        }
        let sizes: Vec<usize> = self.log.parts().map(|part| part.messages.len()).collect();
        for (at, size) in sizes.into_iter().enumerate().skip(first) {
            while let Some(done) =
                self.index.parts[at].as_ref().map(|indexed| indexed.segment.len()).filter(|&done| done < size)
            {
                let end =
                    if matches!(source, Source::Embedder(_)) { size.min(done + EMBED_BATCH) } else { size };
                self.index_messages(at, done..end, source)?;
            }
        }
        Ok(())
    }

    fn index_messages(&mut self, part: usize, range: std::ops::Range<usize>, source: Source) -> Progress<()> {
        let listed = self.log.parts().nth(part).map(|part| part.messages[range].to_vec()).unwrap_or_default();
        let mut records: Vec<u32> = listed.iter().map(|(_, record)| *record).collect();
        records.dedup();
        self.log.need(records)?;
        let found =
            listed.iter().map(|&(id, record)| self.stored_in(id, record)).collect::<Progress<Vec<_>>>()?;
        let texts: Vec<Cow<str>> = found
            .iter()
            .map(|found| found.as_ref().map_or("".into(), |(stored, _)| self.searchable(stored)))
            .collect();
        let Index { analyzer, parts, embedded, .. } = &mut self.index;
        if let Source::Embedder(_) = source {
            let wanted = texts
                .iter()
                .map(|text| for_embedder(text))
                .filter(|text| !text.is_empty() && !embedded.contains_key(&text_key(text)));
            let wanted: Vec<String> = wanted.map(str::to_owned).collect();
            if !wanted.is_empty() {
                return Err(Halt::Embed(wanted));
            }
        }
        let Some(indexed) = &mut parts[part] else { return Ok(()) };
        for ((&(id, _), found), text) in listed.iter().zip(&found).zip(&texts) {
            let vector = match source {
                Source::Nowhere => Vector::None,
                Source::Table(table) => Vector::Table(table),
                Source::Embedder(_) => embedded
                    .get(&text_key(for_embedder(text)))
                    .map_or(Vector::None, |vector| Vector::Given(vector)),
            };
            // A message in a damaged record keeps its number, with nothing to be found by.
            let (role, at, thread, parent) =
                found.as_ref().map_or((Role::System, 0, Id::default(), None), |(stored, thread)| {
                    (
                        stored.body.as_ref().map_or(Role::System, |body| body.role),
                        stored.at,
                        *thread,
                        stored.parent,
                    )
                });
            indexed.segment.add(analyzer, Doc { text, role, at, thread, id, parent }, vector);
        }
        if matches!(source, Source::Nowhere) {
            indexed.recipe.vectors = None;
        }
        embedded.clear();
        self.log.trim();
        Ok(())
    }

    /// Indexes what is new, if the vectors can be had, and stores the indexes that have fallen behind.
    pub(super) fn save_indexes(&mut self, host: &Host, closing: bool) -> Progress<()> {
        let extent = Index::extent(&self.log);
        let is_due =
            self.index.upkeep_due(&self.log).is_some() || (closing && self.index.kept_up != Some(extent));
        if is_due {
            let source = self.index.source(host)?;
            if !matches!(source, Source::Nowhere) {
                let open_then = self.index.kept_up.map_or(0, |(parts, _)| parts.saturating_sub(1));
                self.update_indexes_from(open_then, source)?;
            }
            self.index.kept_up = Some(extent);
        }
        let revisions: Vec<u32> = self.log.parts().map(|part| part.revision).collect();
        for (at, (indexed, revision)) in self.index.parts.iter_mut().zip(revisions).enumerate() {
            let slack = if closing || at + 1 < extent.0 { 1 } else { UNSAVED_MESSAGES };
            // One made before a `forget` must not be stored after it.
            let current = text_recipe(self.index.masking, revision);
            let Some(indexed) = indexed.as_mut().filter(|indexed| indexed.recipe.text == current) else {
                continue;
            };
            if let Some(vectors) =
                indexed.recipe.vectors.filter(|_| indexed.segment.len() >= indexed.saved + slack)
            {
                if at + 1 < extent.0 {
                    indexed.segment.seal();
                }
                let mut bytes = indexed.segment.encode();
                bytes.extend(current.0.into_iter().chain(vectors.0));
                self.log.shelf.put(&Log::index_label(at), bytes);
                indexed.saved = indexed.segment.len();
            }
        }
        if !self.index.searched {
            self.index.parts.iter_mut().take(extent.0.saturating_sub(1)).for_each(|closed| *closed = None);
        }
        Ok(())
    }
}

fn text_recipe(masking: Id, revision: u32) -> Id {
    Id(std::array::from_fn(|at| masking.0[at] ^ revision.to_le_bytes()[at % 4]))
}

fn decode(mut bytes: Vec<u8>) -> Option<Indexed> {
    let (rest, vectors) = bytes.split_last_chunk()?;
    let (rest, text) = rest.split_last_chunk()?;
    let recipe = Recipe { text: Id(*text), vectors: Some(Id(*vectors)) };
    bytes.truncate(rest.len());
    let segment = Segment::decode(bytes).ok()?;
    Some(Indexed { recipe, saved: segment.len(), segment })
}
