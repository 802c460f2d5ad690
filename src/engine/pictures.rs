//! The vectors that the app's embedder makes of stored images. They are a cache, made when a search first
//! needs them and dropped when an attachment is forgotten.

use rustc_hash::FxHashSet;

use super::{Engine, Host};
use crate::base::{Id, Role};
use crate::formats::request;
use crate::storage::log::{Halt, Module, PICTURES, Progress};

/// How many messages' images the embedder is given at once.
const BATCH: usize = 8;

/// The embedder's id, then for each image its message's id, a `u16` width and that many signed bytes. A message
/// without an image has one entry, of width 0.
struct Pictures(Vec<u8>);

impl Pictures {
    fn entries(&self) -> impl Iterator<Item = (Id, &[u8])> {
        let mut rest = self.0.get(size_of::<Id>()..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (id, after) = rest.split_first_chunk()?;
            let (width, after) = after.split_first_chunk()?;
            let vector;
            (vector, rest) = after.split_at_checked(u16::from_le_bytes(*width).into())?;
            Some((Id(*id), vector))
        })
    }

    fn push(&mut self, message: Id, vector: &[f32]) {
        let vector = &vector[..vector.len().min(u16::MAX.into())];
        let scale = 127.0 / vector.iter().fold(f32::EPSILON, |most, value| value.abs().max(most));
        self.0.extend(message.0.into_iter().chain((vector.len() as u16).to_le_bytes()));
        self.0.extend(vector.iter().map(|value| (value * scale).round() as i8 as u8));
    }
}

impl Engine {
    /// The cosine of each stored image with `query`, by its message. Empty unless the embedder takes images.
    pub(super) fn likenesses(&mut self, host: &Host, query: &[f32]) -> Progress<Vec<(Id, f32)>> {
        let Some(embedder) = self.index.image_embedder().filter(|_| host.waits_for(Module::Embedder)) else {
            return Ok(vec![]);
        };
        let stored = self.log.shelf.take(PICTURES)?.filter(|bytes| bytes.starts_with(&embedder.0));
        let mut pictures = Pictures(stored.unwrap_or_else(|| embedder.0.to_vec()));
        let mut known: FxHashSet<Id> = pictures.entries().map(|(id, _)| id).collect();
        let users = self.log.catalog.blob_users.values().flatten().copied();
        let missing: Vec<Id> = users.filter(|&id| known.insert(id)).collect();

        for batch in missing.chunks(BATCH) {
            let mut holders = vec![];
            for (id, record) in
                batch.iter().filter_map(|&id| Some((id, self.record_of(id)?))).collect::<Vec<_>>()
            {
                holders.extend(self.stored_in(id, record)?.map(|(stored, _)| stored));
            }
            let whole = self.with_blobs(&holders)?;
            let of_users = holders.iter().zip(&whole).filter(|(_, message)| message.role == Role::User);
            let media = of_users.flat_map(|(stored, message)| {
                request::media(message).into_iter().map(|media| (stored.id, media))
            });
            let images = media
                .filter(|(_, media)| media.kind == "image")
                .filter_map(|(id, media)| Some((id, media.url?)));
            let images: Vec<(Id, String)> = images.filter(|(_, url)| url.starts_with("data:")).collect();
            let vectors: Option<Vec<_>> =
                images.iter().map(|(id, url)| Some((*id, self.index.supplied(url)?))).collect();
            let Some(vectors) = vectors else {
                return Err(Halt::Look(images.into_iter().map(|(_, url)| url).collect()));
            };
            vectors.iter().for_each(|(id, vector)| pictures.push(*id, vector));
            batch
                .iter()
                .filter(|id| images.iter().all(|(has, _)| has != *id))
                .for_each(|&id| pictures.push(id, &[]));
            self.log.shelf.put(PICTURES, pictures.0.clone());
        }

        let length = query.iter().map(|value| value * value).sum::<f32>().sqrt();
        let cosine = |vector: &[u8]| {
            let values = || vector.iter().map(|&byte| f32::from(byte as i8));
            let dot: f32 = values().zip(query).map(|(a, b)| a * b).sum();
            dot / (length * values().map(|value| value * value).sum::<f32>().sqrt()).max(f32::EPSILON)
        };
        Ok(pictures
            .entries()
            .filter(|(_, vector)| vector.len() == query.len())
            .map(|(id, vector)| (id, cosine(vector).max(0.0)))
            .collect())
    }
}
