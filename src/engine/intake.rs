//! Between a request and its thread: storing what is new, finding what is known of each message, and keeping
//! what was sent.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::history::{Arrival, Context, counterpart};
use super::session::Frame;
use super::{Engine, Event, Host, Ink, Pen};
use crate::base::{Id, Millis, Role};
use crate::formats::request::{Format, Message, Slot};
use crate::storage::log::{Action, Cut, Op, Sent, Turn};
use crate::storage::thread::cues::is_title_prompt;
use crate::storage::thread::{Alignment, Manner, Placement};
use crate::window::{Scene, Step};

impl Engine {
    /// Lines the request up with the thread, and stores what is new. It never halts, so it happens once.
    pub(super) fn take_in(
        &mut self,
        host: &Host,
        thread: &Context,
        slots: &[Slot],
        manner: Manner,
        format: Format,
        frame: &Frame,
    ) -> (Alignment, Pen) {
        // An app may ask for a title in the system prompt, and send the chat's first message alone.
        let titles = manner == Manner::Whole && slots.len() == 1 && is_title_prompt(&frame.system);
        let (known, manner) = (self.thread(thread.key), if titles { Manner::Aside } else { manner });
        let arrive = |slot: &Slot| {
            let named = slot.message.reference.as_deref().and_then(|item| known.answer_with_item(item));
            let digest = named.map_or_else(|| slot.message.digest(), |node| node.stored.digest);
            Arrival { message: slot.message.clone(), digest, at: host.now }
        };
        let arrivals: Vec<Arrival> = slots.iter().map(arrive).collect();
        let alignment = self.align(thread.key, &arrivals, manner);
        let pen = thread
            .pen(host, counterpart(alignment.placements.last().map(|last| last.id).unwrap_or_default()));
        self.set_up(thread, pen, &|setup| {
            if !frame.system.is_empty() && !alignment.aside {
                (setup.role, setup.constraints) = (frame.role.clone(), frame.constraints.clone());
            }
        });
        self.store(thread, pen, &arrivals, &alignment, Some(format));
        // An app need not call `record`: an answer that first shows in its history is taken as one.
        for (pair, arrival) in alignment.placements.windows(2).zip(&arrivals[1..]) {
            let known = self.thread(thread.key);
            let unbound =
                arrival.message.signature.is_some_and(|signature| known.bindings.get(signature).is_none());
            if arrival.message.role == Role::Assistant
                && (pair[1].is_new || unbound)
                && let Some(sent) = known.sent.get(pair[0].id).cloned()
            {
                self.judge(
                    host,
                    thread,
                    Pen { trace: counterpart(sent.last), ..pen },
                    &sent,
                    pair[1].id,
                    &arrival.message,
                );
            }
        }
        (alignment, pen)
    }

    pub(super) fn step(&self, now: Millis, key: Id, id: Id, message: Rc<Message>) -> Step {
        let thread = self.thread(key);
        let (at, kept) = match thread.node(id) {
            Some(node) => (node.stored.at, node.stored.body.clone()),
            None => (now, Some(message.clone())),
        };
        let verdicts = (message.role == Role::Assistant)
            .then(|| thread.answers.get(id))
            .flatten()
            .map_or(&[][..], |answer| &answer.verdicts);
        Step {
            id,
            at,
            kept: kept.filter(|_| self.log.catalog.standing.may_quote(id)),
            items: None,
            turn: (message.role == Role::User).then(|| thread.turns.get(id).cloned()).flatten(),
            binding: message.signature.and_then(|signature| thread.bindings.get(signature).copied()),
            broke: verdicts
                .iter()
                .filter(|verdict| verdict.broken.is_some())
                .map(|verdict| verdict.rule)
                .collect(),
            message,
        }
    }

    pub(super) fn steps(&self, host: &Host, key: Id, slots: &[Slot], alignment: &Alignment) -> Vec<Step> {
        let step = |(slot, placed): (&Slot, &Placement)| Step {
            items: slot.verbatim.then(|| slot.items.clone()),
            ..self.step(host.now, key, placed.id, slot.message.clone())
        };
        slots.iter().zip(&alignment.placements).map(step).collect()
    }

    /// The latest cut on the path, with its place. In a frozen round, what was sent last time stands in for
    /// whatever the vault no longer has.
    pub(super) fn standing_cut(
        &self,
        key: Id,
        scene: &mut Scene,
        held_turns: &[Rc<Turn>],
        held_cut: Option<&Rc<Cut>>,
    ) -> Option<(Rc<Cut>, usize)> {
        let frozen = scene.frozen().is_some();
        if frozen {
            let held: FxHashMap<Id, &Rc<Turn>> = held_turns.iter().map(|turn| (turn.message, turn)).collect();
            for step in scene.path.iter_mut().filter(|step| step.turn.as_ref().is_none_or(|turn| turn.erased))
            {
                step.turn = held.get(&step.id).map(|&turn| turn.clone()).or(step.turn.take());
            }
        }
        let (cuts, held_cut) = (&self.thread(key).cuts, held_cut.filter(|_| frozen));
        let cut_at = |step: &Step| held_cut.filter(|cut| cut.at == step.id).or(cuts.get(step.id)).cloned();
        scene.path.iter().enumerate().rev().find_map(|(at, step)| Some((cut_at(step)?, at)))
    }

    pub(super) fn keep_request(
        &mut self,
        thread: &Context,
        pen: Pen,
        turn: Option<&Rc<Turn>>,
        cut: Option<&Rc<Cut>>,
        sent: Sent,
    ) {
        let known = self.thread(thread.key);
        let is_sent = known.sent.get(sent.last).is_some_and(|known| **known == sent);
        if let Some(turn) = turn.filter(|&turn| known.turns.get(turn.message) != Some(turn)) {
            if turn.shift && known.turns.get(turn.message).is_none() && pen.ink != Ink::Dry {
                self.events.push(Event::TopicShift { thread: thread.name.to_owned(), message: turn.message });
            }
            self.write(pen, Op::Turn(turn.clone()));
            self.audit(pen, Action::Read, "prepare", turn.given.iter().map(|given| given.id).collect());
        }
        if let Some(cut) = cut {
            self.write(pen, Op::Cut(cut.clone()));
        }
        if !is_sent {
            self.write(pen, Op::Sent(Rc::new(sent)));
        }
    }
}
