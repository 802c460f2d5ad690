//! Tabs and processes that have the vault open carry on when one of them changes its key.
//!
//! They may not know the new passphrase, and nothing stored under the old key may lead to the new one. So each makes
//! a key pair that it keeps in memory, and a new key is wrapped for those.

use super::ring::{Contents, Keys, markers, stored_keyring};
use crate::base::{Code, Result, json};
use crate::formats::encryption::{Recipient, Sealer};
use crate::storage::log::Log;
use crate::storage::store::Writes;

/// A tab that has seen more openings than this has to open the vault again after a change of key.
const MOST_TABS: usize = 32;

pub(super) async fn list(log: &mut Log) -> Result<Vec<Recipient>> {
    let text = log.sealed.take(Log::TABS).await?.and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(text.and_then(|text| json::parse(&text, Code::Damaged, "the tabs").ok()).unwrap_or_default())
}

impl Keys {
    /// The list of tabs with this one in it, as it is stored.
    pub(super) async fn list_tab(&self, log: &mut Log) -> Result<Writes> {
        let mut tabs = list(log).await?;
        tabs.insert(0, self.tab.recipient.clone());
        tabs.truncate(MOST_TABS);
        let sealer = &mut log.sealed.sealer;
        Ok(Writes::from([(
            sealer.name(Log::TABS),
            Some(sealer.seal(Log::TABS, json::write(&tabs).into_bytes())),
        )]))
    }

    /// Brings the log level with the store's head, under whichever key that is now. Says whether it could.
    pub async fn follow(&mut self, log: &mut Log, head: &[u8]) -> bool {
        if log.follow(head) {
            return true;
        }
        let Ok(Some(keyring)) = stored_keyring(log).await else { return false };
        // The store is under a former key if this tab's own rotation failed to commit.
        let former = self.access().roster.former.get(&keyring.vault).cloned();
        let Some(key) = former.or_else(|| keyring.unlock_with(&self.tab)) else { return false };
        let Ok(Some(contents)) = keyring.contents::<Contents>(&key) else { return false };
        log.sealed.sealer = Sealer::new(&key, "records", log.random.fork());
        let follows = log.follow(head);
        self.markers = markers(&key, &contents.access, log);
        (self.key, self.keyring, self.contents, self.seen) = (key, keyring, contents, None);
        follows
    }
}
