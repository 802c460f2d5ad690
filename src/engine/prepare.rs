//! `prepare`: reads a request, stores what is new in it, has the window planned, and writes the result.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::history::{Arrival, Context, ThreadName, counterpart};
use super::output::{self, Piece};
use super::plan::{Marks, Plan, Planned};
use super::trace::{Trace, additions};
use super::{Engine, Event, Host, Ink, Pen};
use crate::base::{Code, Id, Millis, Role, json};
use crate::log::{Action, Cut, Halt, LeftOut, Module, Op, Progress, Sent, Stored, Turn};
use crate::request::{Body, Counter, Envelope, Format, Message, Reader, Slot};
use crate::rules;
use crate::thread::{Alignment, Manner, Placement};
use crate::window::{self, Edits, Limits, Resent, Scene, Step};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prepare {
    thread: ThreadName,
    format: Format,
    budget: Option<u32>,
    limit: Option<u32>,
    record: bool,
    /// `history: "stored"`.
    stored_history: bool,
    cut_on_shift: bool,
    /// The rules, facts and passages that this turn is not to be given.
    omit: Vec<Id>,
    /// The caller sends the request itself, and so can add a header.
    sets_headers: bool,
    /// The answer to this same request that is being rejected.
    retry_of: Option<Id>,
    /// Without it, the request is given and returned whole.
    difference: Option<Difference>,
}

/// The request leaves out the first `reused` messages, which are those of the call `base`.
#[derive(Clone, Copy, Deserialize)]
struct Difference {
    call: u32,
    base: u32,
    reused: usize,
}

/// The system prompt and tools, read and counted once for as long as they stay the same.
#[derive(Default)]
struct Frame {
    envelope: Rc<Envelope>,
    lead: Vec<Rc<Message>>,
    counter: Id,
    tokens: u32,
    system: String,
    role: Option<String>,
    constraints: Vec<String>,
}

/// What is kept in memory from one request of a thread to the next.
#[derive(Default)]
pub struct Session {
    reader: Reader,
    /// The call that `reader` last read for, and the one that `pieces` answered.
    read_for: Option<u32>,
    answered: Option<u32>,
    pieces: Vec<Piece>,
    frame: Frame,
    edits: Edits,
    /// Stored messages with their attachments, for `history: "stored"`, by the body that the vault holds.
    hydrated: FxHashMap<Id, (Rc<Message>, Rc<Message>)>,
    /// What an open tool round was sent with. It must be sent again even if the vault has since erased or lost it.
    held_turns: Vec<Rc<Turn>>,
    held_cut: Option<Rc<Cut>>,
    resent: Vec<Resent>,
    marks: Marks,
    /// The message that the latest stored request ended on.
    pub latest: Option<Id>,
}

impl Engine {
    pub(super) fn prepare(&mut self, host: &Host, args: &Prepare, request: &str) -> Progress<String> {
        let mut thread = self.context(&args.thread)?;
        thread.ink = if args.record { thread.ink } else { Ink::Dry };
        let mut session = self.sessions.shift_remove(&thread.key).unwrap_or_default();
        let reply = self.prepare_in(host, args, &thread, &mut session, request);
        if matches!(reply, Ok(_) | Err(Halt::Error(_))) {
            session.marks = Marks::default();
        }
        self.sessions.insert(thread.key, session);
        reply
    }

    fn prepare_in(
        &mut self,
        host: &Host,
        args: &Prepare,
        thread: &Context,
        session: &mut Session,
        request: &str,
    ) -> Progress<String> {
        let body = Body::parse(request, args.format)?;
        let reused = args.difference.map_or(0, |difference| difference.reused);
        let read_for = session.read_for.take();
        if reused > 0
            && !args
                .difference
                .is_some_and(|difference| [Some(difference.base), Some(difference.call)].contains(&read_for))
        {
            return Err(Halt::Resend(()));
        }
        session.reader.read(&body, reused, &self.markers)?;
        session.read_for = args.difference.map(|difference| difference.call);

        let envelope = session.reader.envelope.clone();
        let counter = Counter::new(&envelope.model, host.exact);
        let lead = session.reader.slots.iter().take_while(|slot| slot.message.role == Role::System).count();
        let (lead, slots) = session.reader.slots.split_at(lead);
        if counter.model.tokenizer.is_exact() && !counter.is_exact() && host.waits_for(Module::Openai) {
            return Err(Halt::Load(Module::Openai));
        }
        self.update_frame(&mut session.frame, &envelope, lead, &counter);
        let limit = args.limit.or(counter.model.window);
        let budget = args.budget.unwrap_or(self.budget).min(limit.unwrap_or(u32::MAX));
        let mut trace = Trace {
            tokens: session.frame.tokens,
            exact: counter.is_exact(),
            budget,
            limit,
            ..Trace::default()
        };
        if slots.is_empty() {
            trace.id = self.pen(host).trace;
            return Ok(format!(r#"{{"trace":{}}}"#, json::write(&trace)));
        }

        host.table()?;
        self.load(&[thread.key])?;
        let rejected = args.retry_of.map(|answer| self.reject(host, thread, answer)).unwrap_or_default();
        let manner = if args.stored_history || envelope.continues { Manner::Next } else { Manner::Whole };
        let (alignment, pen) = self.take_in(host, thread, slots, manner, args.format, &session.frame);
        let mut path = self.steps(host, thread.key, slots, &alignment);
        if args.stored_history && !envelope.continues {
            path = self.with_stored_history(thread.key, path, args.format, &mut session.hydrated)?;
        }
        let Some(last) = path.last().map(|step| step.id) else {
            return Err(Code::InvalidRequest
                .because("the stored history holds no call for these tool results")
                .into());
        };
        let lead_messages = session.frame.lead.clone();
        let mut scene = Scene {
            path,
            format: args.format,
            envelope: &envelope,
            lead: lead_messages,
            counter: &counter,
            fixed: session.frame.tokens,
            document: None,
            edits: &session.edits,
            resent: session.resent.clone(),
        };
        let cut = self.standing_cut(thread.key, &mut scene, &session.held_turns, session.held_cut.as_ref());
        let known =
            self.thread(thread.key).sent.get(last).filter(|sent| sent.model == envelope.model).cloned();
        let learned = self.log.catalog.ratios.get(&envelope.model).map(|(_, ratio)| *ratio);
        let ratio = if counter.is_exact() {
            1.0
        } else {
            known.as_ref().map(|sent| sent.ratio).or(learned).unwrap_or(counter.model.margin())
        };
        let limits = Limits { budget, limit, ratio };
        let plan = Plan {
            host,
            thread,
            pen,
            limits,
            alignment: &alignment,
            cut_on_shift: args.cut_on_shift,
            omit: &args.omit,
            rejected: &rejected,
            marks: &session.marks,
            constraints: &session.frame.constraints,
            has_system: !session.frame.system.is_empty(),
        };
        let Planned { layout, window, cut, is_new_cut, references } = self.plan(&plan, &mut scene, cut)?;

        let turn = scene.turn().and_then(|at| scene.path[at].turn.clone());
        let sent = Sent {
            last,
            turn: turn.as_ref().map(|turn| turn.message),
            format: args.format,
            model: envelope.model.clone(),
            prefix: window.prefix,
            estimate: if counter.is_exact() || envelope.continues { 0 } else { window.tokens },
            ratio,
            aside: alignment.aside,
        };
        self.keep_request(thread, pen, turn.as_ref(), cut.as_ref().filter(|_| is_new_cut), sent);

        let resumed = layout.start == 0 && layout.opening.is_some();
        trace = Trace {
            id: pen.trace,
            recorded: args.record,
            tokens: limits.corrected(window.tokens),
            document_tokens: limits.corrected(window.document_tokens),
            cut: cut.as_ref().is_some_and(|cut| cut.at == last) && !resumed,
            over_budget: limits.over_budget(&window),
            topic_shift: scene.path.last().is_some_and(Step::opens_topic),
            kept: window.messages.len(),
            dropped: scene.path.len() - window.messages.len(),
            opening: layout.opening.as_deref(),
            added: turn.as_deref().map(additions).unwrap_or_default(),
            left_out: turn.iter().flat_map(|turn| turn.left_out.clone()).collect(),
            references,
            drops_blocks: window.doubtful && args.sets_headers,
            ..trace
        };
        let mut leave_out =
            |kind: &str, id, why: String| trace.left_out.push(LeftOut { kind: kind.into(), id, why });
        if layout.start > 0 {
            leave_out(
                "history",
                None,
                format!("the first {} messages were cut; they can still be recalled", layout.start),
            );
        }
        layout
            .shortened
            .iter()
            .for_each(|&id| leave_out("toolResult", Some(id), "it was shortened to meet the limit".into()));
        if is_new_cut && trace.cut && args.record {
            self.events.push(Event::Cut { thread: thread.name.to_owned(), trace: pen.trace });
        }

        let pieces = output::pieces(lead.len(), &scene.path, &window);
        let list = match args.difference {
            Some(difference) => output::difference(
                if session.answered == Some(difference.base) { &session.pieces } else { &[] },
                &pieces,
            ),
            None => output::whole(&body, &session.reader, &pieces, trace.drops_blocks),
        };
        let reply =
            format!(r#"{{{list},"trace":{},"marks":{}}}"#, json::write(&trace), json::write(&session.marks));
        session.resent = std::mem::take(&mut scene.resent);
        let replayed =
            || scene.path[layout.settled..].iter().filter_map(|step| step.turn.as_ref()?.resends());
        session.resent.retain(|resent| replayed().any(|message| message == resent.message));
        if args.record {
            session.latest = Some(last);
            session.held_turns =
                scene.path[layout.settled..].iter().filter_map(|step| step.turn.clone()).collect();
            session.held_cut = cut;
        }
        if is_new_cut {
            session.edits.keep(&scene.path[layout.start..]);
        }
        (session.pieces, session.answered) = (pieces, args.difference.map(|difference| difference.call));
        Ok(reply)
    }

    fn update_frame(&self, frame: &mut Frame, envelope: &Rc<Envelope>, lead: &[Slot], counter: &Counter) {
        let same_lead = frame.lead.len() == lead.len()
            && frame.lead.iter().zip(lead).all(|(old, new)| Rc::ptr_eq(old, &new.message));
        if same_lead && Rc::ptr_eq(&frame.envelope, envelope) && frame.counter == counter.key {
            return;
        }
        frame.lead = lead.iter().map(|slot| slot.message.clone()).collect();
        frame.tokens = counter.envelope(envelope)
            + frame.lead.iter().map(|message| counter.message(message)).sum::<u32>();
        (frame.envelope, frame.counter) = (envelope.clone(), counter.key);
        let texts = [&envelope.system].into_iter().chain(frame.lead.iter().map(|message| &message.text));
        let system = texts.filter(|text| !text.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n");
        if system != frame.system {
            (frame.role, frame.constraints, frame.system) =
                (rules::role(&system), rules::constraints(&system), system);
        }
    }

    /// Lines the request up with the thread, and stores what is new. It never halts, so it happens once.
    fn take_in(
        &mut self,
        host: &Host,
        thread: &Context,
        slots: &[Slot],
        manner: Manner,
        format: Format,
        frame: &Frame,
    ) -> (Alignment, Pen) {
        let known = self.thread(thread.key);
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

    fn step(&self, now: Millis, key: Id, id: Id, message: Rc<Message>) -> Step {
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

    fn steps(&self, host: &Host, key: Id, slots: &[Slot], alignment: &Alignment) -> Vec<Step> {
        let step = |(slot, placed): (&Slot, &Placement)| Step {
            items: slot.verbatim.then(|| slot.items.clone()),
            ..self.step(host.now, key, placed.id, slot.message.clone())
        };
        slots.iter().zip(&alignment.placements).map(step).collect()
    }

    /// Puts the stored messages before the app's. Those of another format go as text, without their tools.
    fn with_stored_history(
        &mut self,
        key: Id,
        newest: Vec<Step>,
        format: Format,
        hydrated: &mut FxHashMap<Id, (Rc<Message>, Rc<Message>)>,
    ) -> Progress<Vec<Step>> {
        let earlier = self.shown(key).map(|node| &node.stored).take_while(|stored| stored.id != newest[0].id);
        let earlier: Vec<(&Stored, &Rc<Message>)> =
            earlier.filter_map(|stored| Some((stored, stored.body.as_ref()?))).collect();
        let fits = |stored: &Stored, body: &Message| match stored.format {
            Some(known) => known == format,
            None => {
                format == Format::OpenaiChat
                    || matches!(body.role, Role::User | Role::Assistant)
                    || !body.items[0]["content"].is_string()
            }
        };
        let is_stale = |(stored, body): &&(&Stored, &Rc<Message>)| {
            !stored.blobs.is_empty()
                && fits(stored, body)
                && hydrated.get(&stored.id).is_none_or(|(source, _)| !Rc::ptr_eq(source, body))
        };
        let stale: Vec<Stored> =
            earlier.iter().filter(is_stale).map(|(stored, _)| Stored::clone(stored)).collect();
        if !stale.is_empty() {
            let whole = self.with_blobs(&stale)?;
            hydrated.extend(
                stale
                    .into_iter()
                    .zip(whole)
                    .filter_map(|(stored, whole)| Some((stored.id, (stored.body?, whole)))),
            );
            return self.with_stored_history(key, newest, format, hydrated);
        }
        let steps = earlier.into_iter().filter_map(|(stored, body)| {
            let has_words = !body.text.trim().is_empty();
            let message = match hydrated.get(&stored.id) {
                _ if !fits(stored, body) => (has_words && matches!(body.role, Role::User | Role::Assistant))
                    .then(|| Rc::new(Message::plain(body.role, &body.text)))?,
                Some((_, whole)) => whole.clone(),
                None if !has_words
                    && body.role != Role::Tool
                    && body.calls.is_empty()
                    && body.items.iter().all(|item| item["content"].is_string()) =>
                {
                    return None;
                }
                None => body.clone(),
            };
            Some(self.step(stored.at, key, stored.id, message))
        });
        Ok(window::repair(steps.chain(newest).collect()))
    }

    /// The latest cut on the path, with its place. In a frozen round, what was sent last time stands in for
    /// whatever the vault no longer has.
    fn standing_cut(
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

    fn keep_request(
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
