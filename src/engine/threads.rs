//! The list of threads, and one thread carrying on from another.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::additions::{InWindow, Line};
use super::history::{Context, ThreadName, thread_key};
use super::plan::Plan;
use super::snapshot::Snapshot;
use super::{Engine, Host};
use crate::base::{Code, Id, Millis, Said, json};
use crate::formats::vault::{deflate, inflate};
use crate::language::text;
use crate::storage::log::{Action, OUTLINES, Op, Progress, ThreadInfo, Why};

/// Threads are read for their outlines this many at a time.
const BATCH: usize = 64;
/// Outlines are stored once this many have had to be derived.
const WORTH_STORING: usize = 16;
/// A thread that another device began or used this recently may be the one that a new thread continues.
const MERGE_WITHIN: Millis = 60 * 60 * 1000;
const MERGE_CANDIDATES: usize = 5;
const MERGE_READS: usize = 20;

#[derive(Serialize, Deserialize)]
struct Outline {
    /// The thread's last record when this was derived.
    record: u32,
    title: String,
    snapshot: Snapshot,
    messages: usize,
    updated: Option<Millis>,
}

/// A cache of what the list shows of each thread's messages.
#[derive(Default)]
pub struct Outlines {
    known: Option<FxHashMap<Id, Outline>>,
    derived: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    id: String,
    title: String,
    updated_at: Millis,
    snapshot: Snapshot,
    message_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    /// The latest of the threads that it carries on from.
    #[serde(skip_serializing_if = "Option::is_none")]
    merged_from: Option<String>,
}

#[derive(Deserialize)]
pub struct Merge {
    thread: ThreadName,
    from: String,
}

impl Engine {
    fn outline_threads(&mut self) -> Progress<()> {
        let masking = self.index.masking;
        if self.outlines.known.is_none() {
            let text =
                self.log.shelf.take(OUTLINES)?.and_then(|bytes| inflate(&bytes).ok()).unwrap_or_default();
            let stored = json::parse::<(Id, _)>(&text, Code::Damaged, "outlines").ok();
            self.outlines.known = Some(
                stored.filter(|(masked, _)| *masked == masking).map(|(_, known)| known).unwrap_or_default(),
            );
        }
        let known = |key: &Id| {
            self.outlines.known.as_ref().and_then(|known| known.get(key)).map(|outline| outline.record)
        };
        let threads =
            self.log.catalog.threads.iter().filter_map(|(key, info)| Some((*info.records.last()?, *key)));
        let mut stale: Vec<(u32, Id)> = threads.filter(|(record, key)| known(key) != Some(*record)).collect();
        stale.sort();
        for batch in stale.chunks(BATCH) {
            self.load(&batch.iter().map(|(_, key)| *key).collect::<Vec<_>>())?;
            for &(record, key) in batch {
                let messages: Vec<Said> = self.quotable(key).collect();
                let (title, snapshot) = (self.title_of(&messages), self.snapshot(key, &messages).0);
                let updated = self.shown(key).map(|node| node.stored.at).max();
                let outline = Outline { record, title, snapshot, messages: self.shown(key).count(), updated };
                self.outlines.known.get_or_insert_default().insert(key, outline);
            }
            self.outlines.derived += batch.len();
            self.trim();
        }
        if self.outlines.derived >= WORTH_STORING {
            self.outlines.derived = 0;
            self.log.shelf.put(OUTLINES, deflate(&json::write(&(masking, &self.outlines.known))));
        }
        Ok(())
    }

    /// The threads that hold a message, newest first.
    pub(super) fn threads(&mut self, host: &Host) -> Progress<Vec<Listed>> {
        self.outline_threads()?;
        let threads = &self.log.catalog.threads;
        let mut listed: Vec<(u32, Listed)> = vec![];
        for (key, outline) in self.outlines.known.iter().flatten() {
            let (Some(info), Some(updated_at)) = (threads.get(key), outline.updated) else { continue };
            let merged = self.merges(*key).next_back().and_then(|from| threads.get(&from));
            let thread = Listed {
                id: info.setup.name.clone(),
                title: info.setup.title.clone().unwrap_or_else(|| outline.title.clone()),
                updated_at,
                snapshot: Snapshot { constraints: self.constraints_of(*key).0, ..outline.snapshot.clone() },
                message_count: outline.messages,
                scope: info.setup.scope.clone(),
                merged_from: merged.map(|from| from.setup.name.clone()),
            };
            listed.push((outline.record, thread));
        }
        listed.sort_by(|(i, a), (j, b)| (b.updated_at, j, &b.id).cmp(&(a.updated_at, i, &a.id)));
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "threads", vec![]);
        Ok(listed.into_iter().map(|(_, thread)| thread).collect())
    }

    fn merges(&self, key: Id) -> impl DoubleEndedIterator<Item = Id> {
        let merges = self.log.catalog.threads.get(&key).into_iter().flat_map(|info| info.merges.values());
        merges.filter(|(trace, _)| self.log.catalog.standing.stands(*trace)).map(|(_, from)| *from)
    }

    /// The other stored threads of the same scope that hold a message.
    pub(super) fn other_threads(&self, thread: &Context) -> impl Iterator<Item = (Id, &ThreadInfo)> {
        let all = self.log.catalog.threads.iter().map(|(key, info)| (*key, info));
        all.filter(|(key, info)| {
            *key != thread.key && info.updated.is_some() && info.setup.scope == thread.scope
        })
    }

    pub(super) fn merge_threads(&mut self, host: &Host, merge: &Merge) -> Progress<()> {
        let (thread, from) = (self.context(&merge.thread)?, thread_key(&merge.from));
        if !self.other_threads(&thread).any(|(key, _)| key == from) {
            return Err(Code::NotFound
                .because("there is no other thread of that id, with messages, in this thread's scope")
                .into());
        }
        let pen = thread.pen(host, self.pen(host).trace);
        self.set_up(&thread, pen, &|_| {});
        self.write(pen, Op::Merge { from });
        self.audit(pen, Action::Write, "merge", vec![thread.key, from]);
        Ok(())
    }

    /// The thread that another device was on within the hour, if a new thread's first message shares its subject.
    fn continued(&mut self, plan: &Plan, question: &str) -> Progress<Option<Id>> {
        let is_recent = |info: &ThreadInfo| {
            let elsewhere = info.opened.is_some_and(|opened| opened.device() != self.log.device());
            elsewhere
                && info.updated.is_some_and(|updated| plan.pen.now.abs_diff(updated) <= MERGE_WITHIN as u64)
        };
        let mut recent: Vec<_> = self
            .other_threads(plan.thread)
            .filter(|(_, info)| is_recent(info))
            .map(|(key, info)| (info.updated, key))
            .collect();
        recent.sort();
        let recent: Vec<Id> = recent.into_iter().rev().take(MERGE_CANDIDATES).map(|(_, key)| key).collect();
        self.load(&recent)?;
        let mut asked = text::terms(question);
        asked.sort();
        asked.dedup();
        let shared = |key: Id| {
            let theirs: Vec<String> = self
                .quotable(key)
                .rev()
                .take(MERGE_READS)
                .flat_map(|said| text::terms(&said.text[..said.text.floor_char_boundary(2000)]))
                .collect();
            asked.iter().filter(|term| theirs.contains(term)).count()
        };
        let best = recent.into_iter().rev().map(|key| (shared(key), key)).max_by_key(|(shared, _)| *shared);
        Ok(best.filter(|(shared, _)| *shared >= 2 && shared * 3 >= asked.len()).map(|(_, key)| key))
    }

    /// The snapshots of the threads that this one carries on from, unless the model can see them.
    pub(super) fn merged_lines(
        &mut self,
        plan: &Plan,
        question: &str,
        window: &InWindow,
    ) -> Progress<Vec<Line>> {
        let mut merges: Vec<Id> = self.merges(plan.thread.key).collect();
        if merges.is_empty()
            && self.shown(plan.thread.key).nth(1).is_none()
            && let Some(from) = self.continued(plan, question)?
        {
            self.write(plan.pen, Op::Merge { from });
            merges.push(from);
        }
        merges.dedup();
        let lines = merges
            .into_iter()
            .filter(|from| !window.ids.contains(from))
            .map(|from| self.snapshot_line(plan, Why::Merged, from));
        lines.filter_map(Result::transpose).collect()
    }
}
