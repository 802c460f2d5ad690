//! The part of a random history that changes keys: rotations, new passphrases, and removed devices that try to get
//! back in.

use serde_json::{Value, json};

use super::keys::Thief;
use super::{Fate, Run, export};
use crate::formats::encryption::Secret;
use crate::sync::keys::Published;

pub struct Removal {
    pub peer: usize,
    device: Value,
    by: usize,
    thief: Thief,
    /// What the device that removed it wrote afterwards.
    later: Vec<String>,
    /// What any device wrote once the Worker had the new key. A restore takes that key away from those that lag.
    later_unless_restored: Vec<String>,
}

impl Run {
    pub(super) fn is_removed(&self, peer: usize) -> bool {
        self.removals.iter().any(|removal| removal.peer == peer)
    }

    pub(super) fn note_write(&mut self, peer: usize, word: &str) {
        for removal in &mut self.removals {
            if removal.by == peer {
                removal.later.push(word.into());
            } else if self.world.removed_on_worker.iter().any(|id| json!(id) == removal.device) {
                removal.later_unless_restored.push(word.into());
            }
        }
    }

    pub(super) fn change_keys(&mut self, peer: usize) {
        if let Some(removal) = self.removals.iter_mut().find(|removal| removal.peer == peer) {
            removal.thief.search(&self.world.peers[peer].tab.host.contents, &self.world.passphrases);
            let offer = match self.world.below(2) {
                0 => json!({ "key": hex::encode(removal.thief.passphrases.last().unwrap()) }),
                _ => json!({ "recoveryCode": removal.thief.codes.last() }),
            };
            if self.world.call(peer, "syncReset", Value::Null).is_ok() {
                self.world.call(peer, "syncOffer", offer).ok();
                self.world.advance(peer, json!("pull"));
            }
            return;
        }
        // The first device stays, and so does any that has removed another: of two that remove each other, either
        // may win.
        let target = self.world.below(self.founders * 2);
        let stays =
            |one: usize| one == 0 || one == peer || self.removals.iter().any(|removal| removal.by == one);
        let removes =
            peer < self.founders && target < self.founders && !stays(target) && !self.is_removed(target);
        let device = if removes { self.world.device(target) } else { Value::Null };
        let with_passphrase = self.world.below(2) == 0;
        let Ok(code) = self.world.rotate(peer, with_passphrase, &device) else { return };
        self.codes.push(code);
        if !device.is_null() {
            let mut thief = Thief::default();
            thief.search(&self.world.peers[target].tab.host.contents, &self.world.passphrases);
            let (later, later_unless_restored) = Default::default();
            self.removals.push(Removal {
                peer: target,
                device,
                by: peer,
                thief,
                later,
                later_unless_restored,
            });
            // What it had not sent may never arrive.
            let touched = self.items.iter_mut().filter(|item| item.peers.contains(&target));
            touched.for_each(|item| item.fate = Fate::Either);
        }
    }

    /// Lets in a device that is not in the roster, with the code that a device which is shows.
    pub(super) fn unlock(&mut self, peer: usize) -> Vec<String> {
        assert!(peer >= self.founders, "peer {peer} was in the roster, and did not carry on by itself");
        for other in 0..self.world.peers.len() {
            if other != peer && !self.is_removed(other) {
                let code = self.world.call(other, "recoveryCode", Value::Null).unwrap();
                self.world.call(peer, "syncOffer", json!({ "recoveryCode": code })).unwrap();
                let failures = self.world.sync(peer);
                if !failures.contains(&"wrong_key".into()) {
                    return failures;
                }
            }
        }
        vec![]
    }

    pub(super) fn check_keys(&mut self) {
        let world = &mut self.world;
        let held = world.worker_keyring();
        let keyring = Published::read(&held).unwrap().keyring;
        let works = |code: &String| keyring.unlock(&[Secret::recovery(code).unwrap()]).is_ok();
        if !self.restored && !self.codes.is_empty() {
            // A removal ends a code that reached the Worker while it was on its way, and returns its own.
            let candidates = if self.removals.is_empty() { self.codes.len() - 1 } else { 0 };
            assert!(self.codes[candidates..].iter().any(works), "no code that was returned works");
        }
        for Removal { peer, thief, later, later_unless_restored, .. } in &mut self.removals {
            world.peers[*peer].tab.host.write_fails.set(false);
            thief.search(&world.peers[*peer].tab.host.contents, &world.passphrases);
            world.call(*peer, "syncReset", Value::Null).unwrap();
            for passphrase in thief.passphrases.clone() {
                world.call(*peer, "syncOffer", json!({ "key": hex::encode(passphrase) })).unwrap();
                assert_eq!(
                    world.sync(*peer),
                    ["wrong_key"],
                    "peer {peer} got back in; restored: {}",
                    self.restored
                );
            }
            let text = thief.read(&world.keyrings, &world.batches) + &export(world, *peer);
            let more = if self.restored { &[][..] } else { later_unless_restored };
            for word in later.iter().chain(more) {
                assert!(!text.contains(word), "peer {peer} was removed, and can read {word}");
            }
        }
    }
}
