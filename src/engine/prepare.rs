//! `prepare`: reads a request, stores what is new in it, has the window planned, and writes the result.

use serde::Deserialize;

use super::history::{Context, ThreadName};
use super::output;
use super::plan::{Marks, Plan, Planned};
use super::session::Session;
use super::trace::{Trace, additions};
use super::{Engine, Event, Host, Ink};
use crate::base::{Code, Id, Role, json};
use crate::formats::request::{Body, Counter, Format};
use crate::storage::log::{Halt, LeftOut, Module, Op, Progress, Sent};
use crate::storage::thread::Manner;
use crate::window::{Limits, Scene, Step};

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
        session.frame.update(&envelope, lead, &counter);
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
                .because("with `history: \"stored\"`, the history needs a message of the user's")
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
        let planned = self.plan(&plan, &mut scene, cut);
        // A message that was refused must not go out later as stored history.
        let is_unsent = manner == Manner::Next && self.thread(thread.key).sent.get(last).is_none();
        if is_unsent && matches!(planned, Err(Halt::Error(_))) {
            self.write(pen, Op::Shown { messages: vec![last], shown: false });
        }
        let Planned { layout, window, cut, is_new_cut, references } = planned?;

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
}
