//! Finds images and files by their name, what was said about them and, given an embedder for images, their
//! content; and sends one again when a message asks about it.

use std::rc::Rc;

use serde::Serialize;
use serde_json::{Value, json};

use super::additions::{InWindow, Line};
use super::history::thread_key;
use super::plan::Plan;
use super::{Engine, Host};
use crate::base::{Id, Millis, Role};
use crate::formats::request::{self, Media, Message, RESENT};
use crate::language::dates;
use crate::language::phrases::{Phrases, fold, phrases, tail};
use crate::language::text;
use crate::storage::log::{Action, Catalog, Progress, Stored, Why};
use crate::window::{Resent, Scene};

/// How many hits are read in search of attachments, and how many images are taken for their content.
const HITS_READ: usize = 24;
const LOOKALIKES: usize = 8;
/// An attachment is sent again when this share of the message's words was said about it, or its content is this
/// close to them. The likeness is on CLIP's scale.
const LEAST_SHARE: f32 = 0.5;
const LEAST_LIKENESS: f32 = 0.25;
/// The most attachments of one message that are sent again.
const MOST_RESENT: usize = 4;

static NOUNS: Phrases = Phrases::new(
    "image|images|picture|pictures|photo|photos|photograph|pic|screenshot|scan|file|files|attachment|document|pdf|receipt|invoice|\
     bill|ticket|contract|lease|letter|form|report|statement|menu|label|poster|flyer|card|certificate|resume|cv|chart|graph|diagram|\
     map|drawing|sketch|painting|logo|mockup|slide|slides|spreadsheet|图片|照片|截图|张图|图表|扫描件|文件|文档|附件|收据|发票|小票|账单|\
     合同|报告|简历|菜单|海报|名片|证书|图纸|地图",
);
static POINTERS: Phrases = Phrases::new("the|that|those|this|my|our|which|那|这|哪|的|之前|上次");
/// Words of asking, which say nothing about the attachment.
const ASKING: &str = "show send sent look see find again remember earlier before uploaded attached shared say says image picture photo file \
                      document attachment 图片 照片 文件 那张 那份 那个 之前 上次 看看 再看 一下 发给 多少 什么";

/// A query, the most attachments to give, and the thread and scope to keep to.
pub type Wanted = (String, usize, Option<String>, Option<String>);

#[derive(Serialize)]
pub struct Attachment {
    message: Id,
    thread: String,
    at: Millis,
    score: f32,
    #[serde(flatten)]
    media: Media,
}

/// A user's message that holds attachments.
struct Holder {
    stored: Stored,
    thread: Id,
    /// The query has the name of one of them.
    named: bool,
    /// The share of the query's terms that are in its words, their names or its answer.
    share: f32,
    /// Of its image that is most like the query.
    likeness: f32,
}

impl Holder {
    fn score(&self) -> f32 {
        f32::from(self.named) + self.share + self.likeness * (LEAST_SHARE / LEAST_LIKENESS)
    }
}

fn has_name(folded: &str, name: &str) -> bool {
    name.contains('.') && folded.contains(&fold(name))
}

/// Whether `folded` points at a thing that may have been attached, or has a file's name.
fn points_at_one(folded: &str) -> bool {
    let mut endings = phrases!("pdf|png|jpg|jpeg|txt|md|csv|docx|xlsx|pptx|json|html").find_all(folded);
    NOUNS.find_all(folded).any(|noun| POINTERS.within(tail(&folded[..noun.start], 30)))
        || endings.any(|ending| folded[..ending.start].ends_with('.'))
}

impl Engine {
    /// The messages with attachments that may be meant, best first.
    fn holders(
        &mut self,
        host: &Host,
        query: &str,
        allow: &dyn Fn(&Catalog, Id) -> bool,
    ) -> Progress<Vec<Holder>> {
        let question = self.question(host, query)?;
        let hits = self.search(&question.query(HITS_READ), &|catalog, doc| {
            doc.role != Role::Tool && allow(catalog, doc.thread)
        });
        let found = self.read_hits(&hits)?;
        let mut lookalikes = self.likenesses(host, &question.given)?;
        // What an answer says of an attachment counts for the message that it answers.
        let asked = found.iter().filter_map(|found| {
            if found.role == Role::User { Some(found.stored.id) } else { found.stored.parent }
        });
        let likeness = |id: Id| {
            lookalikes
                .iter()
                .filter(|(known, _)| *known == id)
                .fold(0.0, |most, (_, likeness)| likeness.max(most))
        };
        let mut candidates: Vec<(Id, f32)> = asked.map(|id| (id, likeness(id))).collect();
        let (folded, asking) = (fold(query), text::terms(ASKING));
        let mut terms = text::terms(&question.text);
        terms.retain(|term| !asking.contains(term));

        let mut holders: Vec<Holder> = vec![];
        loop {
            let best = (0..lookalikes.len())
                .filter(|_| holders.len() < LOOKALIKES)
                .max_by(|&a, &b| lookalikes[a].1.total_cmp(&lookalikes[b].1));
            let Some((id, likeness)) = best.map(|at| lookalikes.swap_remove(at)).or_else(|| candidates.pop())
            else {
                break;
            };
            let Some(record) =
                self.record_of(id).filter(|_| holders.iter().all(|known| known.stored.id != id))
            else {
                continue;
            };
            let Some((stored, thread)) = self.stored_in(id, record)? else { continue };
            let catalog = &self.log.catalog;
            let body =
                stored.body.as_ref().filter(|body| body.role == Role::User && !body.attachments.is_empty());
            let Some(body) = body.filter(|_| catalog.standing.stands(id) && allow(catalog, thread)) else {
                continue;
            };
            let answers =
                found.iter().filter(|found| found.role == Role::Assistant && found.stored.parent == Some(id));
            let said: Vec<String> = answers
                .map(|found| &found.stored)
                .chain([&stored])
                .flat_map(|stored| text::terms(&self.searchable(stored)))
                .collect();
            let share =
                terms.iter().filter(|term| said.contains(term)).count() as f32 / terms.len().max(1) as f32;
            let holder = Holder {
                named: body.attachments.iter().any(|name| has_name(&folded, name)),
                stored,
                thread,
                share,
                likeness,
            };
            // Of two that score the same, the newer comes first.
            let at = holders.partition_point(|known| {
                (known.score(), known.stored.at) > (holder.score(), holder.stored.at)
            });
            holders.insert(at, holder);
        }
        holders.retain(|holder| holder.score() > 0.0);
        Ok(holders)
    }

    pub(super) fn attachments(
        &mut self,
        host: &Host,
        (query, limit, thread, scope): &Wanted,
    ) -> Progress<Vec<Attachment>> {
        if query.trim().is_empty() {
            return Ok(vec![]);
        }
        let named = thread.as_deref().map(thread_key);
        let allow = |catalog: &Catalog, thread| {
            named.is_none_or(|key| key == thread)
                && (scope.is_none() || scope.as_deref() == catalog.scope_of(thread))
        };
        let mut holders = self.holders(host, query, &allow)?;
        holders.truncate(*limit);
        let whole =
            self.with_blobs(&holders.iter().map(|holder| holder.stored.clone()).collect::<Vec<_>>())?;
        let (mut found, folded) = (vec![], fold(query));
        for (holder, message) in holders.iter().zip(&whole) {
            let thread = self
                .log
                .catalog
                .threads
                .get(&holder.thread)
                .map(|info| info.setup.name.clone())
                .unwrap_or_default();
            let meant = request::media(message)
                .into_iter()
                .filter(|media| !holder.named || has_name(&folded, &media.name));
            found.extend(meant.map(|media| Attachment {
                message: holder.stored.id,
                thread: thread.clone(),
                at: holder.stored.at,
                score: holder.score(),
                media,
            }));
        }
        found.truncate(*limit);
        let pen = self.pen(host);
        self.audit(
            pen,
            Action::Read,
            "attachments",
            found.iter().map(|attachment| attachment.message).collect(),
        );
        Ok(found)
    }

    /// The blocks that send a stored message's attachments again.
    pub(super) fn resent_blocks(&mut self, scene: &mut Scene, message: Id) -> Progress<Rc<Vec<Value>>> {
        if let Some(blocks) = scene.resent(message) {
            return Ok(blocks);
        }
        let stored =
            self.record_of(message).map(|record| self.stored_in(message, record)).transpose()?.flatten();
        let whole = self.with_blobs(stored.map(|(stored, _)| stored).as_slice())?;
        let media = whole.iter().flat_map(|message| request::media(message));
        let mut blocks: Vec<Value> =
            media.filter_map(|media| media.block(scene.format)).take(MOST_RESENT).collect();
        blocks.iter_mut().for_each(request::escape_strings);
        let blocks = Rc::new(blocks);
        scene.resent.push(Resent { message, format: scene.format, blocks: blocks.clone() });
        Ok(blocks)
    }

    /// The attachments that `question` asks about, unless the model can see them.
    pub(super) fn asked_for(
        &mut self,
        plan: &Plan,
        scene: &mut Scene,
        question: &str,
        window: &InWindow,
    ) -> Progress<Option<Resending>> {
        if !points_at_one(&fold(question)) {
            return Ok(None);
        }
        let (key, scope) = (plan.thread.key, plan.thread.scope.as_deref());
        let holders = self.holders(plan.host, question, &|catalog, thread| {
            thread == key || catalog.scope_of(thread) == scope
        })?;
        let Some(Holder { stored, thread, named, share, likeness }) = holders.first() else {
            return Ok(None);
        };
        let is_meant = *named || *share >= LEAST_SHARE || *likeness >= LEAST_LIKENESS;
        if !is_meant || window.attached.contains(&stored.id) || window.ids.contains(&stored.digest) {
            return Ok(None);
        }
        let blocks = self.resent_blocks(scene, stored.id)?;
        let again = Message::new(vec![json!({ "role": "user", "content": *blocks })]);
        let before = format!("{RESENT}{} from {}: ", blocks.len(), dates::day(stored.at, plan.host.zone));
        let names = text::clip(&self.redactor.mask(&again.attachments.join(", ")), 200).into_owned();
        let line = Line { sources: vec![*thread], ..Line::new(Why::Attached, stored.id, &before, &names) };
        Ok((!blocks.is_empty()).then(|| Resending { line, tokens: scene.counter.message(&again) }))
    }
}

/// The line of the memory block that announces resent attachments, and what they cost.
pub struct Resending {
    pub line: Line,
    pub tokens: u32,
}
