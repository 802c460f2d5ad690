//! Writes a window out, and counts it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::path::{Step, rest_of_turn, signed_round, turn_of};
use super::resent::Resent;
use crate::base::{Id, Role};
use crate::formats::request::{Caching, Counter, Edit, Envelope, Format, Mark, Message, restate_settings};
use crate::storage::log::{Cut, Profile, Turn};

/// The most cache marks that either provider writes for one request.
const MAX_MARKS: usize = 4;
/// How many characters of a shortened result or argument stay.
const SHORT_CHARS: usize = 240;

/// A cut, placed on a path.
#[derive(Clone, Default)]
pub struct Layout {
    pub start: usize,
    /// Steps before this one have lost their additions and thinking.
    pub settled: usize,
    pub profile: Option<Rc<Profile>>,
    pub opening: Option<Rc<str>>,
    pub document: Option<usize>,
    /// Tool calls and results that keep only their start, and those that are left out.
    pub shortened: FxHashSet<Id>,
    pub omitted: FxHashSet<Id>,
    /// Results that were too long even when they were new, and how many characters of each stay.
    pub clipped: FxHashMap<Id, usize>,
}

impl Layout {
    /// `at` is the place of `cut.at`. If the app has trimmed the cut's start away, the window is all of the path.
    pub fn of(cut: &Cut, at: usize, path: &[Step]) -> Layout {
        let find = |id: Id| path[..=at].iter().rposition(|step| step.id == id);
        Layout {
            start: find(cut.start).unwrap_or(0),
            settled: turn_of(path, at).unwrap_or(0),
            profile: None,
            opening: cut.opening.clone(),
            document: cut.document.and_then(find),
            shortened: cut.shortened.iter().copied().collect(),
            omitted: cut.omitted.iter().copied().collect(),
            clipped: cut.clipped.iter().copied().collect(),
        }
    }

    /// The cut that gives this layout to `path`, which is not empty, and to whatever follows it.
    pub fn cut(&self, path: &[Step], sources: Vec<Id>) -> Cut {
        Cut {
            at: path[path.len() - 1].id,
            start: path[self.start].id,
            opening: self.opening.clone(),
            document: self.document.map(|at| path[at].id),
            shortened: self.shortened.iter().copied().collect(),
            omitted: self.omitted.iter().copied().collect(),
            clipped: self.clipped.clone().into_iter().collect(),
            sources,
            erased: false,
        }
    }

    /// Whether some or all of a message is left out to meet the limit.
    pub fn has_cleared(&self, id: Id) -> bool {
        self.shortened.contains(&id) || self.omitted.contains(&id) || self.clipped.contains_key(&id)
    }

    pub fn holds(&self, at: usize) -> bool {
        at >= self.start || self.document == Some(at)
    }
}

pub struct Out {
    pub step: usize,
    /// `None` if it goes out as it is.
    pub edited: Option<Rc<Message>>,
    pub tokens: u32,
}

pub struct Window {
    pub messages: Vec<Out>,
    /// Before correction, as is `document_tokens`.
    pub tokens: u32,
    /// The share of the document in hand.
    pub document_tokens: u32,
    /// The size of the whole request as JSON.
    pub bytes: usize,
    pub prefix: Id,
    /// It holds thinking that could not be stripped, behind a prefix that may not be the signed one.
    pub doubtful: bool,
}

/// The latest edit of each message, since all but the newest are the same from turn to turn.
#[derive(Default)]
pub struct Edits(RefCell<FxHashMap<Id, Edited>>);

struct Edited {
    source: Rc<Message>,
    format: Format,
    edit: Edit,
    result: Option<Rc<Message>>,
}

impl Edits {
    /// Drops the edits of all messages but these.
    pub fn keep(&self, steps: &[Step]) {
        let mut edits = self.0.borrow_mut();
        *edits = steps.iter().filter_map(|step| edits.remove_entry(&step.id)).collect();
    }
}

/// A request, ready to be laid out.
pub struct History<'a> {
    pub path: Vec<Step>,
    pub format: Format,
    pub envelope: &'a Envelope,
    /// The system messages at the head of an OpenAI list.
    pub lead: Vec<Rc<Message>>,
    pub counter: &'a Counter<'a>,
    /// The tokens of the system prompt, tools and frame.
    pub fixed: u32,
    /// The step that holds the document in hand.
    pub document: Option<usize>,
    pub edits: Rc<Edits>,
    /// The attachments that the window's turns send again.
    pub resent: Vec<Resent>,
    /// The messages and additions that a provider which keeps the history has already seen.
    pub held_by_provider: Vec<Id>,
}

impl History<'_> {
    /// The start of the newest turn.
    pub fn turn(&self) -> Option<usize> {
        self.path.iter().rposition(Step::starts_turn)
    }

    /// The start of an open tool round with signed thinking. Nothing before its end may change.
    pub fn frozen(&self) -> Option<usize> {
        signed_round(&self.path)
    }

    /// A history is never empty.
    pub fn last(&self) -> &Step {
        &self.path[self.path.len() - 1]
    }

    pub fn newest_turn(&self) -> Option<&Rc<Turn>> {
        self.path[self.turn()?].turn.as_ref()
    }

    pub fn may_cut(&self) -> bool {
        self.frozen().is_none() && !self.envelope.continues
    }

    /// The messages whose attachments the turns from step `from` on send again.
    pub fn resending(&self, from: usize) -> Vec<Id> {
        self.path[from..].iter().filter_map(|step| step.turn.as_ref()?.resends()).collect()
    }

    pub fn resent(&self, message: Id) -> Option<Rc<Vec<Value>>> {
        let found = self.resent.iter().find(|known| known.message == message && known.format == self.format);
        found.map(|known| known.blocks.clone())
    }

    fn edit(&self, step: &Step, edit: Edit) -> Option<Rc<Message>> {
        let mut edits = self.edits.0.borrow_mut();
        let same = |old: &&Edited| {
            Rc::ptr_eq(&old.source, &step.message) && old.format == self.format && old.edit == edit
        };
        if let Some(old) = edits.get(&step.id).filter(same) {
            return old.result.clone();
        }
        let result = edit.apply(&step.message, self.format).map(Rc::new);
        edits.insert(
            step.id,
            Edited { source: step.message.clone(), format: self.format, edit, result: result.clone() },
        );
        result
    }

    fn cost(&self, step: &Step, message: &Message) -> u32 {
        let named = step.kept.as_ref().filter(|_| message.reference.is_some());
        self.counter.message(message).max(named.map_or(0, |kept| self.counter.message(kept)))
    }

    pub(super) fn shortened_cost(&self, step: &Step) -> u32 {
        let edit = Edit { shorten: Some(SHORT_CHARS), ..Edit::default() };
        self.cost(step, self.edit(step, edit).as_deref().unwrap_or(&step.message))
    }

    /// What step `at` costs once a cut has taken its additions and thinking. The document in hand is free.
    /// `newest` is `self.turn()`.
    pub(super) fn bare_cost(&self, at: usize, newest: Option<usize>) -> u32 {
        let step = &self.path[at];
        let thinking = if step.message.signature.is_some() && Some(at) <= newest {
            self.counter.thinking(&step.message)
        } else {
            0
        };
        if self.document == Some(at) { 0 } else { self.cost(step, &step.message).saturating_sub(thinking) }
    }

    /// The steps from before the window's start that still go out: the provider's latest compaction, the
    /// operator's latest mid-chat instruction, and the document in hand with its first answer. Changes of tools
    /// or configuration from before the start are restated at one place in the order.
    fn order(&self, layout: &Layout) -> (Vec<usize>, Option<(usize, Vec<Value>)>) {
        let (before, window) = self.path.split_at(layout.start);
        let compacted = window.iter().any(|step| step.message.has_compaction);
        let mut order: Vec<usize> = before
            .iter()
            .rposition(|step| step.message.has_compaction)
            .filter(|_| !compacted)
            .into_iter()
            .collect();
        let lasting = |step: &Step| {
            step.message.role == Role::System
                && !step.message.text.is_empty()
                && step.message.items.iter().all(|item| item["clear_at"].is_null())
        };
        // A compaction stands for the settings before it.
        let since = self.path.iter().rposition(|step| step.message.has_compaction).map_or(0, |at| at + 1);
        let mut settings: Vec<usize> =
            (since..layout.start).filter(|&at| before[at].message.has_settings).collect();
        let mut system = before.iter().rposition(lasting);
        let mut carrier = system.or(settings.last().copied());
        let mut place = order.len();
        if let Some(document) = layout.document.filter(|&at| at < layout.start) {
            let answer = &self.path[document + 1].message;
            let stands_alone =
                answer.role == Role::Assistant && !answer.calls_tools() && !answer.has_compaction;
            order.extend(document..=document + usize::from(stands_alone && document + 1 < layout.start));
        }
        let first = order.len();
        order.extend(layout.start..self.path.len());
        if self.format.syntax().system_follows_user {
            let asked = window.iter().skip(1).take_while(|step| step.starts_turn()).count() + 1;
            place = first + asked;
            // Two system messages may not follow each other, so one that is there already takes the settings.
            if let Some(next) = window.get(asked).filter(|next| next.message.role != Role::Assistant) {
                system = (next.message.role == Role::System && !settings.is_empty())
                    .then_some(layout.start + asked);
                let Some(own) = system else { return (order, None) };
                settings.push(order.remove(place));
                carrier = Some(own);
            }
        }
        order.splice(place..place, carrier);
        let message = |at: usize| &*self.path[at].message;
        let settings: Vec<&Message> = settings.into_iter().map(message).collect();
        let restated =
            (!settings.is_empty()).then(|| restate_settings(&settings, system.map(message), self.format));
        (order, restated.map(|items| (place, items)))
    }

    /// The steps that get a cache mark, and its lifetime.
    fn marks(&self, order: &[usize]) -> (Vec<usize>, Mark) {
        let messages = || order.iter().map(|&at| &self.path[at].message);
        let own: usize = self.lead.iter().chain(messages()).map(|message| message.marks.0).sum();
        let automatic = self.envelope.automatic_mark.as_ref();
        let turn = self.turn().and_then(|at| self.path[at].turn.as_ref());
        if self.envelope.caching != Caching::LastMessage {
            // OpenAI reads only at a breakpoint, so the last turn's stays. Its implicit one takes a place.
            let room = (MAX_MARKS - 1).saturating_sub(own + self.envelope.marks).min(2);
            let turns = order.iter().rev().filter(|&&at| self.path[at].starts_turn()).take(room);
            let marked = turns.filter(|&&at| self.path[at].turn.as_ref().is_some_and(|turn| turn.blocks));
            return (
                marked.filter(|_| self.envelope.caching == Caching::Breakpoints).copied().collect(),
                Mark::FiveMinutes,
            );
        }
        let last = self.path.iter().rposition(|step| matches!(step.message.role, Role::User | Role::Tool));
        let before_anchor = last == self.turn() && turn.is_some_and(|turn| turn.anchor.is_some());
        let wanted = (last != self.turn() || turn.is_some_and(|turn| turn.blocks))
            && (before_anchor || automatic.is_none());
        let room = own + self.envelope.marks + usize::from(automatic.is_some()) < MAX_MARKS;
        let target = last.filter(|&at| wanted && room && self.path[at].message.marks.0 == 0);
        let later_hour = target.is_some_and(|at| self.path[at..].iter().any(|step| step.message.marks.1));
        let hour = later_hour || automatic.is_some_and(|mark| mark["ttl"] == "1h");
        (target.into_iter().collect(), if hour { Mark::Hour } else { Mark::FiveMinutes })
    }

    /// Whether the turn that starts `at`, which is not the newest, still has its anchor.
    pub fn keeps_anchor(&self, at: usize) -> bool {
        let costly = |step: &Step| step.message.calls_tools() || step.message.signature.is_some();
        rest_of_turn(&self.path, at).any(costly)
            && rest_of_turn(&self.path, at).all(|step| step.broke.is_empty())
    }

    pub fn render(&self, layout: &Layout) -> Window {
        let (order, mut restated) = self.order(layout);
        let (marked, mark) = self.marks(&order);
        let (newest, frozen) = (self.turn(), self.frozen());
        let mut opening = layout.opening.clone();
        let mut profile = layout.profile.as_ref().and_then(|profile| profile.block.clone());
        let mut prefix = Prefix::default().then(self.envelope.fingerprint);
        prefix = self.lead.iter().fold(prefix, |prefix, message| prefix.then(message.fingerprint()));
        let mut window = Window {
            messages: vec![],
            tokens: 0,
            document_tokens: 0,
            bytes: self.envelope.bytes + self.lead.iter().map(|message| message.bytes()).sum::<usize>(),
            prefix: Id::default(),
            doubtful: false,
        };

        for (place, at) in order.into_iter().enumerate() {
            let step = &self.path[at];
            if layout.omitted.contains(&step.id) {
                continue;
            }
            let mut edit = Edit { mark: marked.contains(&at).then_some(mark), ..Edit::default() };
            edit.replacement = restated.take_if(|(wanted, _)| *wanted == place).map(|(_, items)| items);
            let short = layout.shortened.contains(&step.id).then_some(SHORT_CHARS);
            edit.shorten = short.or(layout.clipped.get(&step.id).copied());
            edit.compaction_only = at < layout.start && step.message.has_compaction;
            if step.starts_turn() && at >= layout.start {
                (edit.profile, edit.opening) = (profile.take(), opening.take());
            }
            if let Some(turn) = step.turn.as_ref().filter(|_| at >= layout.settled) {
                edit.memory = turn.memory.clone();
                edit.resent = turn.resends().and_then(|message| self.resent(message));
                edit.anchor = turn.anchor.clone().filter(|_| Some(at) == newest || self.keeps_anchor(at));
                edit.blocks = turn.blocks;
            }
            if step.message.signature.is_some() {
                let holds = at >= layout.settled && step.binding == Some(prefix.id());
                // In a frozen round, thinking that Kedge never saw signed is most likely bound to the history as it is.
                let must_stay = frozen
                    .is_some_and(|round| at >= round || (step.binding.is_none() && at >= layout.settled));
                edit.drop_thinking = !holds && !must_stay;
                window.doubtful |= !holds && must_stay;
            }
            let edited = self.edit(step, edit);
            let message = edited.as_deref().unwrap_or(&step.message);
            if message.items.is_empty() {
                continue;
            }
            if message.has_compaction {
                (window.tokens, window.document_tokens) = (0, 0);
            }
            let tokens = self.cost(step, message);
            window.tokens = window.tokens.saturating_add(tokens);
            window.bytes += message.bytes();
            if self.document == Some(at) {
                window.document_tokens = self.counter.message(&step.message);
            }
            prefix = prefix.then(message.fingerprint());
            window.messages.push(Out { step: at, edited, tokens });
        }
        Window { tokens: window.tokens.saturating_add(self.fixed), prefix: prefix.id(), ..window }
    }
}

/// A running hash of fingerprints. They are hashes already, so a multiplication mixes them well enough.
#[derive(Clone, Copy, Default)]
struct Prefix(u128);

impl Prefix {
    fn then(self, next: Id) -> Prefix {
        let mut bytes = [0; 16];
        bytes[..12].copy_from_slice(&next.0);
        Prefix(
            (self.0.rotate_left(37) ^ u128::from_le_bytes(bytes))
                .wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645),
        )
    }

    fn id(self) -> Id {
        Id(std::array::from_fn(|at| self.0.to_be_bytes()[at]))
    }
}
