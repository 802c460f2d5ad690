//! Searching the vault: for the app, and for the passages that a turn is given.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::additions::InWindow;
use super::history::thread_key;
use super::index::Source;
use super::plan::Plan;
use super::{Engine, Host};
use crate::base::{Id, Millis, Role};
use crate::language::dates;
use crate::language::references;
use crate::memory::recall::{self, DocInfo, Hit, Query, Vector};
use crate::storage::log::{Action, Catalog, Progress, Stored};

const DEFAULT_LIMIT: usize = 10;
/// How many hits are read in search of those that have the step asked for.
const STEP_CANDIDATES: usize = 200;

#[derive(Deserialize)]
pub struct Recall {
    query: String,
    limit: Option<usize>,
    thread: Option<String>,
    scope: Option<String>,
    role: Option<Role>,
    step: Option<u32>,
}

#[derive(Serialize)]
pub struct Recalled {
    id: Id,
    thread: String,
    role: Role,
    text: String,
    at: Millis,
    score: f32,
    /// It taught a fact that has since been replaced.
    #[serde(skip_serializing_if = "crate::base::json::is_default")]
    outdated: bool,
}

/// A passage of a stored message, masked.
pub struct Quoted {
    pub id: Id,
    pub thread: Id,
    pub role: Role,
    pub at: Millis,
    /// Orders messages of the same time.
    pub place: (usize, usize),
    pub text: String,
}

pub struct Found {
    hit: Hit,
    pub stored: Stored,
    thread: Id,
    pub role: Role,
}

/// A masked query with what the ranker needs to know of it.
pub struct Question<'a> {
    pub text: String,
    source: Source<'a>,
    pub given: Vec<f32>,
    now: Millis,
    range: Option<(Millis, Millis)>,
}

impl Question<'_> {
    pub fn query(&self, limit: usize) -> Query<'_> {
        let vector = match self.source {
            Source::Nowhere => Vector::None,
            Source::Table(table) => Vector::Table(table),
            Source::Embedder(_) => Vector::Given(&self.given),
        };
        Query { text: &self.text, vector, now: self.now, range: self.range, limit }
    }
}

impl Engine {
    /// Brings the indexes up to date and reads a query.
    pub(super) fn question<'a>(&mut self, host: &'a Host, text: &str) -> Progress<Question<'a>> {
        let (source, text) = (self.index.source(host)?, self.redactor.mask(text).into_owned());
        self.update_indexes(source)?;
        let given = if matches!(source, Source::Embedder(_)) { self.index.embedding(&text)? } else { vec![] };
        Ok(Question {
            range: dates::time_range(&text, host.now, host.zone),
            text,
            source,
            given,
            now: host.now,
        })
    }

    pub(super) fn search(&mut self, query: &Query, allow: &dyn Fn(&Catalog, &DocInfo) -> bool) -> Vec<Hit> {
        let (catalog, (segments, analyzer)) = (&self.log.catalog, self.index.segments());
        recall::search(&segments, analyzer, query, &|doc| {
            doc.role != Role::System && allow(catalog, doc) && catalog.standing.stands(doc.id)
        })
    }

    /// The messages behind hits, each once.
    pub(super) fn read_hits(&mut self, hits: &[Hit]) -> Progress<Vec<Found>> {
        let parts: Vec<_> = self.log.parts().collect();
        let places: Vec<(Id, u32)> = hits.iter().map(|hit| parts[hit.segment].messages[hit.doc]).collect();
        self.log.need(places.iter().map(|(_, record)| *record))?;
        let (mut found, mut seen) = (vec![], FxHashSet::default());
        for (hit, (id, record)) in hits.iter().zip(places).filter(|(_, (id, _))| seen.insert(*id)) {
            if let Some((stored, thread)) = self.stored_in(id, record)? {
                found.push(Found {
                    hit: *hit,
                    role: stored.body.as_ref().map_or(Role::System, |body| body.role),
                    stored,
                    thread,
                });
            }
        }
        Ok(found)
    }

    pub(super) fn recall(&mut self, host: &Host, args: &Recall) -> Progress<Vec<Recalled>> {
        let (limit, thread) = (args.limit.unwrap_or(DEFAULT_LIMIT), args.thread.as_deref().map(thread_key));
        if args.query.trim().is_empty() || limit == 0 {
            return Ok(vec![]);
        }
        let question = self.question(host, &args.query)?;
        let hits = self.search(
            &question.query(if args.step.is_some() { limit.max(STEP_CANDIDATES) } else { limit }),
            &|catalog, doc| {
                thread.is_none_or(|thread| thread == doc.thread)
                    && args.role.is_none_or(|role| role == doc.role)
                    && (args.scope.is_none() || args.scope.as_deref() == catalog.scope_of(doc.thread))
            },
        );
        let found = self.read_hits(&hits)?;
        let catalog = &self.log.catalog;
        let recalled = found.iter().filter_map(|Found { hit, stored, thread, role }| {
            let whole = self.redactor.mask(&stored.body.as_ref()?.text);
            let text = args.step.map_or(Some(&*whole), |step| references::step(&whole, step))?.to_owned();
            let outdated =
                *role == Role::User && self.is_outdated(catalog.scope_of(*thread), host.now, stored.id);
            let thread = catalog.threads.get(thread)?.setup.name.clone();
            Some(Recalled {
                id: stored.id,
                thread,
                role: *role,
                text,
                at: stored.at,
                score: hit.score,
                outdated,
            })
        });
        let recalled: Vec<Recalled> = recalled.take(limit).collect();
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "recall", recalled.iter().map(|hit| hit.id).collect());
        Ok(recalled)
    }

    /// The passages worth adding to a turn, best first. They come from its own scope, and a tool's words
    /// only from its own thread.
    pub(super) fn passages(&mut self, plan: &Plan, text: &str, window: &InWindow) -> Progress<Vec<Quoted>> {
        let mut messages = self.log.parts().flat_map(|part| &part.messages);
        let nothing_else = messages.all(|(id, _)| window.ids.contains(id));
        drop(messages);
        if nothing_else || text.trim().is_empty() {
            return Ok(vec![]);
        }
        let question = self.question(plan.host, text)?;
        let (query, thread) = (question.query(recall::CANDIDATES), plan.thread);
        let hits = self.search(&query, &|catalog, doc| {
            let in_reach = doc.thread == thread.key
                || (doc.role != Role::Tool && catalog.scope_of(doc.thread) == thread.scope.as_deref());
            in_reach
                && !window.ids.contains(&doc.id)
                && !(thread.ink == super::Ink::Dry && plan.alignment.retired.contains(&doc.id))
        });
        let mut found = self.read_hits(recall::worth_reading(&hits))?;
        let mut seen = FxHashSet::default();
        found.retain(|found| !window.ids.contains(&found.stored.digest) && seen.insert(found.stored.digest));
        let texts: Vec<_> = found.iter().map(|found| self.searchable(&found.stored)).collect();
        let candidates: Vec<(Hit, &str)> =
            found.iter().zip(&texts).map(|(found, text)| (found.hit, &**text)).collect();
        let chosen = recall::choose(&mut self.index.analyzer, &query, &candidates);
        let quote = |passage: recall::Passage| {
            let Found { hit, stored, thread, role } = &found[passage.candidate];
            Quoted {
                id: stored.id,
                thread: *thread,
                role: *role,
                at: stored.at,
                place: (hit.segment, hit.doc),
                text: passage.text,
            }
        };
        Ok(chosen.into_iter().map(quote).collect())
    }
}
