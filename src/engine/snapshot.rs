//! What Kedge says about a thread in few words: its title, snapshot and summaries. They are made from masked
//! messages, and where the app's model has read a stretch, its notes take the place of extracted sentences.

use super::settings::Settings;
use crate::base::{Id, Role, Said};
use crate::language::embed::Table;
use crate::language::{rules, text, topics};
use crate::memory::summary::{self, Reading, Snapshot, Stretch, Summary};
use crate::storage::Vault;

const FIELD_CHARS: usize = 200;
const TITLE_CHARS: usize = 60;
/// A user's message longer than this is a paste.
const PASTE_BYTES: usize = 4000;
/// How much of a message is read: by the app's model, and for one line of a question or an answer.
pub const WHOLE_BYTES: usize = 4 * summary::MESSAGE_CHARS;
const QUESTION_BYTES: usize = 1500;
const ANSWER_BYTES: usize = 400;
/// This much more is masked and then dropped, since half a key no longer looks like one.
const MARGIN_BYTES: usize = 200;
/// The summary that opens a window reads this many of the latest messages, and the first few.
const SUMMARISED: usize = 200;
const FIRST_FEW: usize = 2;

/// Reads one loaded thread.
pub struct Summarizer<'a> {
    pub vault: &'a Vault,
    pub settings: &'a Settings,
    pub key: Id,
}

impl Summarizer<'_> {
    /// Masked before it is clipped, since half a key no longer looks like one.
    fn excerpt(&self, words: &str, chars: usize) -> String {
        let read = &words[..words.floor_char_boundary(PASTE_BYTES)];
        text::clip(&self.settings.redactor.mask(read), chars).into_owned()
    }

    pub fn title(&self, messages: &[Said]) -> String {
        let asked = || messages.iter().filter(|said| !said.text.trim().is_empty());
        let first =
            asked().find(|said| said.role == Role::User && summary::line(said).is_some()).or(asked().next());
        first.map(|said| self.excerpt(said.text, TITLE_CHARS)).unwrap_or_default()
    }

    /// The snapshot of a thread after `messages`, without its constraints, and the messages that it quotes.
    pub fn snapshot(&self, messages: &[Said]) -> (Snapshot, Vec<Id>) {
        let asked = || messages.iter().filter(|said| said.role == Role::User);
        let set = self
            .vault
            .catalog()
            .threads
            .get(&self.key)
            .and_then(|info| info.setup.role.as_deref())
            .map(|role| self.excerpt(role, FIELD_CHARS));
        let told = asked()
            .next()
            .filter(|_| set.is_none())
            .and_then(|said| Some((said.id, rules::role(&self.excerpt(said.text, FIELD_CHARS * 2))?)));
        let document = asked().rfind(|said| !said.attachments.is_empty() || said.text.len() > PASTE_BYTES);
        let instruction = asked().rfind(|said| summary::line(said).is_some());
        let sources =
            [told.as_ref().map(|(id, _)| *id), document.map(|said| said.id), instruction.map(|said| said.id)];
        let mut snapshot = Snapshot {
            role: set.or(told.map(|(_, role)| role)),
            document: document.map(|said| {
                self.excerpt(said.attachments.last().map_or(said.text, String::as_str), TITLE_CHARS)
            }),
            constraints: vec![],
            last_instruction: instruction.map(|said| self.excerpt(said.text, FIELD_CHARS)),
        };
        let mut sources: Vec<Id> = sources.into_iter().flatten().collect();
        if let Some(reading) = self.last_reading(messages) {
            let is_current = instruction.is_some_and(|said| reading.messages.contains(&said.id));
            let noted = reading
                .instruction
                .as_deref()
                .filter(|_| is_current)
                .map(|text| self.excerpt(text, FIELD_CHARS));
            snapshot.last_instruction = noted.or(snapshot.last_instruction);
            snapshot.role = reading.role.clone().or(snapshot.role);
            sources.extend(&reading.messages);
        }
        (snapshot, sources)
    }

    /// The thread's own rules, then the hard constraints of its system prompt, with the rules' ids.
    pub fn constraints(&self) -> (Vec<String>, Vec<Id>) {
        const FROM_SYSTEM: usize = 5;
        let catalog = self.vault.catalog();
        let own: Vec<_> =
            catalog.rules().filter(|ruled| ruled.thread == Some(self.key)).map(|ruled| &ruled.rule).collect();
        let system = catalog
            .threads
            .get(&self.key)
            .into_iter()
            .flat_map(|info| &info.setup.constraints)
            .take(FROM_SYSTEM);
        let texts =
            own.iter().map(|rule| &rule.text).chain(system).map(|text| self.excerpt(text, FIELD_CHARS));
        (texts.collect(), own.iter().map(|rule| rule.id).collect())
    }

    /// Runs `read` on the messages, masked. It gets at least `least` bytes of each.
    pub fn masked<T>(&self, messages: &[Said], least: usize, read: impl FnOnce(&[Said]) -> T) -> T {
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
            let mut text = self.settings.redactor.mask(&said.text[..end]).into_owned();
            if end < said.text.len() {
                text.truncate(text.floor_char_boundary(text.len().saturating_sub(MARGIN_BYTES)));
            }
            text
        };
        let texts: Vec<String> = messages.iter().enumerate().map(mask).collect();
        let names: Vec<Vec<String>> = messages
            .iter()
            .map(|said| {
                said.attachments.iter().map(|name| self.settings.redactor.mask(name).into_owned()).collect()
            })
            .collect();
        let parts = messages.iter().zip(&texts).zip(&names);
        read(
            &parts.map(|((said, text), attachments)| Said { text, attachments, ..*said }).collect::<Vec<_>>(),
        )
    }

    /// The model's notes on a loaded thread, oldest first.
    pub fn readings(&self) -> Vec<&Reading> {
        self.vault.thread(self.key).readings.iter().map(|(_, reading)| &**reading).collect()
    }

    /// The model's notes that reach the end of `messages`, or else those nearest to it.
    pub fn last_reading(&self, messages: &[Said]) -> Option<&Reading> {
        let readings = self.readings();
        readings.first()?;
        summary::cover(messages, &readings).into_iter().rev().find_map(|(_, reading)| reading)
    }

    /// A summary of a thread's `messages` in at most `chars` characters.
    pub fn summarise(&self, messages: &[Said], chars: usize) -> Summary {
        let (mut noted, mut rest) = (Summary::default(), Vec::new());
        let mut room = chars;
        for (run, reading) in summary::cover(messages, &self.readings()).into_iter().rev() {
            let text =
                reading.map(|reading| self.settings.redactor.mask(&reading.summary)).unwrap_or_default();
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
        let extracted = self.masked(&rest, 0, |masked| self.settings.subjects.digest(masked, room));
        noted.text = format!("{}{}", noted.text, extracted.text).trim_end().to_owned();
        noted.sources.extend(extracted.sources);
        noted
    }

    pub fn stretches(&self, name: &str, table: Option<&Table>) -> Vec<Stretch> {
        let (messages, readings): (Vec<Said>, _) = (self.vault.quotable(self.key).collect(), self.readings());
        let mask = |text: &str| self.settings.redactor.mask(text).into_owned();
        self.masked(&messages, QUESTION_BYTES, |masked| {
            let mut all = Vec::new();
            for (run, reading) in summary::cover(masked, &readings) {
                let run = &masked[run];
                match reading {
                    Some(_) => {
                        all.extend(summary::noted(name, run, &readings, &self.settings.subjects, &mask))
                    }
                    None => all.extend(summary::stretches(
                        name,
                        run,
                        &topics::shifts(run, table),
                        &self.settings.subjects,
                    )),
                }
            }
            all
        })
    }
}
