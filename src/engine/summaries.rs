//! The three levels of summary. They are made from masked messages when asked for, and where the app's model
//! has read a stretch, its notes take the place of the extracted sentences.

use super::history::ThreadName;
use super::{Engine, Host};
use crate::base::{Id, Role, Said};
use crate::language::embed::Table;
use crate::language::topics;
use crate::memory::summary::{self, Reading, Stretch, Summary, Theme};
use crate::storage::log::{Action, Progress};

/// How much of a message is read: by the app's model, and for one line of a question or an answer.
pub const WHOLE_BYTES: usize = 4 * summary::MESSAGE_CHARS;
const QUESTION_BYTES: usize = 1500;
const ANSWER_BYTES: usize = 400;
/// This much more is masked and then dropped, since half a key no longer looks like one.
const MARGIN_BYTES: usize = 200;
/// The summary that opens a window reads this many of the latest messages, and the first few.
const SUMMARISED: usize = 200;
const FIRST_FEW: usize = 2;

/// Themes are worked out when they are asked for, from this many threads.
const THEMED_THREADS: usize = 200;

impl Engine {
    /// Runs `read` on the messages, masked. It gets at least `least` bytes of each.
    pub(super) fn masked<T>(&self, messages: &[Said], least: usize, read: impl FnOnce(&[Said]) -> T) -> T {
        let mask = |(at, said): (usize, &Said<'_>)| {
            let wanted = match said.role {
                Role::User => QUESTION_BYTES,
                // A bare "yes" is summarised with the question that ends the answer before it.
                Role::Assistant if messages.get(at + 1).is_some_and(|next| next.text.len() < 20) => {
                    WHOLE_BYTES
                }
                _ => ANSWER_BYTES,
            };
            let end = said.text.floor_char_boundary(wanted.max(least) + MARGIN_BYTES);
            let mut text = self.redactor.mask(&said.text[..end]).into_owned();
            if end < said.text.len() {
                text.truncate(text.floor_char_boundary(text.len().saturating_sub(MARGIN_BYTES)));
            }
            text
        };
        let texts: Vec<String> = messages.iter().enumerate().map(mask).collect();
        let names: Vec<Vec<String>> = messages
            .iter()
            .map(|said| said.attachments.iter().map(|name| self.redactor.mask(name).into_owned()).collect())
            .collect();
        let parts = messages.iter().zip(&texts).zip(&names);
        read(
            &parts.map(|((said, text), attachments)| Said { text, attachments, ..*said }).collect::<Vec<_>>(),
        )
    }

    /// The model's notes on a loaded thread, oldest first.
    pub(super) fn readings(&self, key: Id) -> Vec<&Reading> {
        self.thread(key).readings.iter().map(|(_, reading)| &**reading).collect()
    }

    /// The model's notes that reach the end of `messages`, or else those nearest to it.
    pub(super) fn last_reading(&self, key: Id, messages: &[Said]) -> Option<&Reading> {
        let readings = self.readings(key);
        readings.first()?;
        summary::cover(messages, &readings).into_iter().rev().find_map(|(_, reading)| reading)
    }

    /// A summary of a thread's `messages` in at most `chars` characters.
    pub(super) fn summarise(&self, key: Id, messages: &[Said], chars: usize) -> Summary {
        let (mut noted, mut rest) = (Summary::default(), Vec::new());
        let mut room = chars;
        for (run, reading) in summary::cover(messages, &self.readings(key)).into_iter().rev() {
            let text = reading.map(|reading| self.redactor.mask(&reading.summary)).unwrap_or_default();
            match (reading, room.checked_sub(text.chars().count() + 1)) {
                (Some(reading), Some(left)) => {
                    room = left;
                    noted.text = format!("{text}\n{}", noted.text);
                    noted.sources.extend(&reading.messages);
                }
                _ => rest.extend(messages[run].iter().rev()),
            }
        }
        rest.reverse();
        if rest.len() > FIRST_FEW + SUMMARISED {
            rest.drain(FIRST_FEW..rest.len() - SUMMARISED);
        }
        let extracted = self.masked(&rest, 0, |masked| self.subjects.digest(masked, room));
        noted.text = format!("{}{}", noted.text, extracted.text).trim_end().to_owned();
        noted.sources.extend(extracted.sources);
        noted
    }

    fn stretches_of(&self, key: Id, name: &str, table: Option<&Table>) -> Vec<Stretch> {
        let (messages, readings): (Vec<Said>, _) = (self.quotable(key).collect(), self.readings(key));
        let mask = |text: &str| self.redactor.mask(text).into_owned();
        self.masked(&messages, QUESTION_BYTES, |masked| {
            let mut all = Vec::new();
            for (run, reading) in summary::cover(masked, &readings) {
                let run = &masked[run];
                match reading {
                    Some(_) => all.extend(summary::noted(name, run, &readings, &self.subjects, &mask)),
                    None => {
                        all.extend(summary::stretches(name, run, &topics::shifts(run, table), &self.subjects))
                    }
                }
            }
            all
        })
    }

    pub(super) fn summaries(&mut self, host: &Host, name: &ThreadName) -> Progress<Vec<Stretch>> {
        let (thread, table) = (self.context(name)?, host.table()?);
        self.load(&[thread.key])?;
        let pen = thread.pen(host, self.pen(host).trace);
        self.audit(pen, Action::Read, "summaries", vec![thread.key]);
        Ok(self.stretches_of(thread.key, thread.name, table))
    }

    /// The themes of one scope's latest threads. Like recall, it never reads across scopes.
    pub(super) fn themes(
        &mut self,
        host: &Host,
        (scope, limit): &(Option<String>, Option<usize>),
    ) -> Progress<Vec<Theme>> {
        let table = host.table()?;
        let threads = self.log.catalog.threads.iter();
        let threads = threads.filter(|(_, info)| info.setup.scope == *scope && !info.records.is_empty());
        let mut threads: Vec<_> = threads.collect();
        threads.sort_by_key(|(key, info)| (info.updated, **key));
        let (keys, names): (Vec<Id>, Vec<String>) = threads
            .into_iter()
            .rev()
            .take(THEMED_THREADS)
            .map(|(key, info)| (*key, info.setup.name.clone()))
            .unzip();
        self.load(&keys)?;
        let stretches = keys.iter().zip(&names).flat_map(|(key, name)| self.stretches_of(*key, name, table));
        let mut themes = summary::themes(stretches.collect(), table, &self.subjects);
        themes.truncate(limit.unwrap_or(usize::MAX));
        let pen = self.pen(host);
        self.audit(pen, Action::Read, "themes", keys);
        Ok(themes)
    }
}
