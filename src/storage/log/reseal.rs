//! Putting the whole log under another key, when the key is rotated or this vault joins another.

use zeroize::Zeroizing;

use super::journal::record_label;
use super::{Log, OUTLINES, PICTURES, audit};
use crate::base::Result;
use crate::formats::encryption::Sealer;

impl Log {
    /// The label of the list of open tabs.
    pub const TABS: &str = "tabs";

    /// Everything that is sealed in the store. What is missing here would stay behind, under the old key.
    fn labels(&self) -> Vec<String> {
        let caches = (0..self.parts.len()).flat_map(Log::cache_labels);
        let kept = (0..self.head.records).map(record_label).chain(self.audit_pages().map(audit::label));
        kept.chain(caches).chain([Log::TABS, OUTLINES, PICTURES].map(str::to_owned)).collect()
    }

    /// Everything moves in one commit, so a crash leaves the vault whole under one key or the other.
    /// `tag_key` is what the old key tagged Kedge's blocks with, which apps may still send back.
    pub async fn reseal(&mut self, sealer: Sealer, tag_key: &[u8; 32]) -> Result<()> {
        self.close_record();
        self.sealed.fetch(self.labels()).await?;
        let mut moved = vec![];
        for label in self.labels() {
            moved.extend(self.sealed.take(&label).await?.map(|plaintext| (label.clone(), plaintext)));
            self.sealed.delete(&label);
            self.pause().await?;
        }
        self.sealed.sealer = sealer;
        moved.into_iter().for_each(|(label, plaintext)| self.sealed.put(&label, plaintext));
        self.head.former_tag_keys.push(*tag_key);
        self.touch();
        Ok(())
    }

    pub fn former_tag_keys(&self) -> impl Iterator<Item = Zeroizing<[u8; 32]>> {
        self.head.former_tag_keys.iter().map(|key| Zeroizing::new(*key))
    }
}
