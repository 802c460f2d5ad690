//! Facts from sentence to request line, through the ledger's public methods.

mod ledger;
mod phrasings;
mod relevance;

use std::collections::HashSet;

use super::*;
use crate::base::{Id, Millis, Role, Said, Stamp};

/// A ledger with the clock, the log and the withdrawn ids that the engine keeps around it.
#[derive(Default)]
struct Bench {
    ledger: Ledger,
    log: Vec<(Stamp, Id, Change)>,
    gone: HashSet<Id>,
    now: Millis,
    scope: Option<&'static str>,
}

impl Bench {
    fn told(texts: &[&str]) -> Bench {
        let mut bench = Bench::default();
        texts.iter().for_each(|text| _ = bench.say(text));
        bench
    }

    fn read<T>(&mut self, read: impl FnOnce(&mut Ledger, &View) -> T) -> T {
        read(
            &mut self.ledger,
            &View { now: self.now, scope: self.scope, stands: &|id| !self.gone.contains(&id) },
        )
    }

    /// Logs a change under a trace of its own, and returns the trace.
    fn apply(&mut self, change: Change) -> Id {
        let stamp = Stamp(self.now, self.log.len() as u32, 1);
        let trace = Id::of(&[b"trace", &self.log.len().to_le_bytes()]);
        let change = serde_json::from_str(&serde_json::to_string(&change).unwrap()).unwrap();
        self.ledger.apply(stamp, trace, &change);
        self.log.push((stamp, trace, change));
        trace
    }

    fn say(&mut self, text: &str) -> Id {
        self.say_at(text, self.now)
    }

    fn say_at(&mut self, text: &str, at: Millis) -> Id {
        let id = Id::of(&[text.as_bytes(), &self.log.len().to_le_bytes()]);
        let said = Said { id, at, ..Said::new(Role::User, text) };
        for change in self.read(|ledger, view| ledger.learn(&said, "thread", view)) {
            self.apply(change);
        }
        id
    }

    fn remember(&mut self, key: &str, value: &str, options: Remember) -> Id {
        let id = Id::of(&[b"entered", &self.log.len().to_le_bytes()]);
        let fact = Remember { key: key.into(), value: value.into(), ..options };
        let change = self.read(|ledger, view| ledger.remember(fact, id, view)).unwrap();
        self.apply(change);
        id
    }

    /// The active facts as `key=value`, and preferences as `stance thing`.
    fn facts(&mut self) -> Vec<String> {
        self.read(|ledger, view| {
            let show = |fact: Fact| match fact.kind {
                Kind::Preference => {
                    format!("{} {}", ledger.known(fact.id, view).unwrap().entry.value, fact.key)
                }
                _ => format!("{}={}", fact.key, fact.value),
            };
            ledger.active(view).into_iter().map(show).collect()
        })
    }

    fn sent(&mut self, question: &str) -> String {
        let lines = self.read(|ledger, view| ledger.relevant(question, None, view));
        lines.into_iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
    }
}
