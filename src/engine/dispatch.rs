//! Calls by name, with JSON in and out.

use serde::{Deserialize, Serialize};

use super::{Engine, Event, Host};
use crate::base::{Code, Result, json};
use crate::storage::log::{Halt, Progress};

/// When the host should call `upkeep`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Upkeep {
    Now,
    WhenIdle,
}

#[derive(Serialize)]
struct Status {
    halt: Option<Halt>,
    events: Vec<Event>,
    changed: bool,
    upkeep: Option<Upkeep>,
}

fn reply<T: Serialize>(result: Progress<T>) -> Progress<String> {
    result.map(|value| json::write(&value))
}

struct Arguments<'a> {
    method: &'a str,
    json: &'a str,
}

impl<'a> Arguments<'a> {
    fn get<T: Deserialize<'a>>(&self) -> Result<T> {
        json::parse(self.json, Code::InvalidArgument, self.method)
    }
}

impl Engine {
    /// Makes a call. `payload` is a provider's body, for the calls that take one. The reply is a JSON array:
    /// the call's value, and an object with `halt` (if it did not finish), `events`, `changed` and `upkeep`.
    pub fn call(&mut self, host: &Host, method: &str, arguments: &str, payload: &str) -> String {
        let result =
            self.dispatch(host, &Arguments { method, json: &json::admit(arguments) }, &json::admit(payload));
        let (value, halt) = result.map_or_else(|halt| ("null".to_owned(), Some(halt)), |value| (value, None));
        let mut status = Status { halt, events: vec![], changed: false, upkeep: None };
        if !matches!(status.halt, Some(Halt::Read(_))) {
            status.events =
                self.log.shelf.damage.drain(..).map(Event::Error).chain(self.events.drain(..)).collect();
            status.changed = std::mem::take(&mut self.changed);
            status.upkeep = self.upkeep_due();
        }
        json::release(["[", &value, ",", &json::write(&status), "]"].concat())
    }

    fn dispatch(&mut self, host: &Host, args: &Arguments, payload: &str) -> Progress<String> {
        self.ready()?;
        match args.method {
            "ready" => reply(Ok(())),
            "upkeep" => reply(self.upkeep(host, args.get()?)),
            "recoveryCode" => reply(Ok(self.key.recovery_code())),

            "prepare" => self.prepare(host, &args.get()?, payload),
            "record" => reply(self.record(host, &args.get()?, payload)),
            "add" => {
                reply(self.index.await_table(host, &self.log).and_then(|()| self.add(host, args.get()?)))
            }
            "addMany" => reply(self.add_many(host, args.get()?)),
            "messages" => self.messages(host, &args.get()?),
            "entries" => self.entries(host, &args.get()?),
            "threads" => reply(self.threads(host)),
            "merge" => reply(self.merge_threads(host, &args.get()?)),
            "recall" => reply(self.recall(host, &args.get()?)),

            "pin" => reply(self.pin(host, args.get()?)),
            "rules" => reply(Ok(self.rules(host))),
            "stages" => reply(self.declare_stages(host, args.get()?)),
            "move" => reply(self.move_stage(host, &args.get()?)),
            "stage" => reply(self.stage(&args.get()?)),

            "remember" => reply(self.remember(host, args.get()?)),
            "facts" => reply(Ok(self.facts(host, &args.get()?))),
            "editFact" => reply(self.correct_fact(host, args.get()?)),
            "markFact" => reply(self.mark_fact(host, args.get()?)),
            "factHistory" => reply(self.fact_history(host, args.get()?)),
            "graph" => reply(Ok(self.graph(host, &args.get()?))),
            "summaries" => reply(self.summaries(host, &args.get()?)),
            "themes" => reply(self.themes(host, &args.get()?)),
            "llmTask" => reply(self.llm_task(host, args.get()?)),
            "llmAnswer" => reply(self.llm_answer(host, args.get()?)),

            "health" => reply(self.health(host, args.get()?)),
            "attachments" => reply(self.attachments(host, &args.get()?)),
            "note" => reply(self.note(host, &args.get()?)),

            "forget" => reply(self.forget(host, &args.get::<String>()?)),
            "rollback" => reply(self.rollback(host, args.get()?)),
            "audit" => reply(self.log.audit_trail()),
            "export" => reply(self.export(host, &args.get()?)),
            "import" => reply(self.import(host, &args.get()?)),

            "syncHello" => reply(self.sync_hello(host, &args.get()?)),
            "syncWelcome" => reply(self.sync_welcome(&args.get()?)),
            "syncStep" => reply(self.sync_step(host, &args.get()?)),
            "syncOffer" => reply(self.sync_offer(args.get()?)),
            "syncPair" => reply(self.sync_pair()),
            "syncReset" => reply(self.sync_reset()),
            "changePassphrase" => reply(self.change_passphrase(host.now, args.get()?)),
            unknown => Err(Code::InvalidArgument.because(format!("there is no call named {unknown}")).into()),
        }
    }

    fn upkeep_due(&mut self) -> Option<Upkeep> {
        let idle = self.log.has_unsaved_summaries() || self.log.has_unstored_audit();
        self.index.upkeep_due(&self.log).or(idle.then_some(Upkeep::WhenIdle))
    }

    /// Stores the caches that make the next opening fast. With `closing`, however little they lag.
    fn upkeep(&mut self, host: &Host, closing: bool) -> Progress<()> {
        self.log.save_summaries(closing);
        if self.log.has_unstored_audit() {
            self.log.touch();
        }
        self.save_indexes(host, closing)
    }
}
