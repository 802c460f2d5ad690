//! The snapshot, a compact state of a thread that needs no model, and the blocks that carry it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Engine;
use super::additions::Line;
use super::plan::Plan;
use crate::base::{Id, Role, Said};
use crate::formats::request::BlockKind;
use crate::language::dates;
use crate::language::rules;
use crate::language::text;
use crate::memory::summary;
use crate::storage::log::{Progress, Why};
use crate::window::{Block, Scene, Step};

const FIELD_CHARS: usize = 200;
const TITLE_CHARS: usize = 60;
/// A user's message longer than this is a paste.
const PASTE_BYTES: usize = 4000;
const MERGED_SUMMARY_CHARS: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Snapshot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    pub constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_instruction: Option<String>,
}

impl Snapshot {
    fn lines(&self) -> Vec<String> {
        let constraints = (!self.constraints.is_empty()).then(|| self.constraints.join(" | "));
        let instruction = self.last_instruction.as_ref().map(|text| format!("\"{text}\""));
        let fields = [
            ("Role", &self.role),
            ("Document in hand", &self.document),
            ("Constraints", &constraints),
            ("Last instruction", &instruction),
        ];
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?))).collect()
    }
}

impl Engine {
    /// Masked before it is clipped, since half a key no longer looks like one.
    fn excerpt(&self, words: &str, chars: usize) -> String {
        let read = &words[..words.floor_char_boundary(PASTE_BYTES)];
        text::clip(&self.redactor.mask(read), chars).into_owned()
    }

    pub(super) fn title_of(&self, messages: &[Said]) -> String {
        let asked = || messages.iter().filter(|said| !said.text.trim().is_empty());
        let first =
            asked().find(|said| said.role == Role::User && summary::line(said).is_some()).or(asked().next());
        first.map(|said| self.excerpt(said.text, TITLE_CHARS)).unwrap_or_default()
    }

    /// The snapshot of a thread after `messages`, without its constraints, and the messages that it quotes.
    pub(super) fn snapshot(&self, key: Id, messages: &[Said]) -> (Snapshot, Vec<Id>) {
        let asked = || messages.iter().filter(|said| said.role == Role::User);
        let set = self
            .log
            .catalog
            .threads
            .get(&key)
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
        if let Some(reading) = self.last_reading(key, messages) {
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
    pub(super) fn constraints_of(&self, key: Id) -> (Vec<String>, Vec<Id>) {
        const FROM_SYSTEM: usize = 5;
        let catalog = &self.log.catalog;
        let own: Vec<_> =
            catalog.rules().filter(|ruled| ruled.thread == Some(key)).map(|ruled| &ruled.rule).collect();
        let system =
            catalog.threads.get(&key).into_iter().flat_map(|info| &info.setup.constraints).take(FROM_SYSTEM);
        let texts =
            own.iter().map(|rule| &rule.text).chain(system).map(|text| self.excerpt(text, FIELD_CHARS));
        (texts.collect(), own.iter().map(|rule| rule.id).collect())
    }

    /// The block that opens a window at step `start`, in about `tokens`, and its sources. It covers the steps
    /// before that and, if the app's history is a fresh start, what the thread held before it.
    pub(super) fn opening(
        &self,
        plan: &Plan,
        scene: &Scene,
        start: usize,
        tokens: u32,
    ) -> (Option<Rc<str>>, Vec<Id>) {
        let (key, first) = (plan.thread.key, scene.path[0].id);
        let resumed = plan.alignment.placements[0].restart && plan.alignment.placements[0].id == first;
        let before = self.quotable(key).take_while(|said| resumed && said.id != first);
        let earlier: Vec<Said> = before.chain(scene.path[..start].iter().filter_map(Step::said)).collect();
        if earlier.is_empty() {
            return (None, vec![]);
        }
        let (mut snapshot, mut sources) = self.snapshot(key, &earlier);
        // The anchor carries the rules, and the constraints of a system prompt that is still sent.
        if let Some(info) = self.log.catalog.threads.get(&key).filter(|_| !plan.has_system) {
            snapshot.constraints = info.setup.constraints.iter().take(5).cloned().collect();
        }
        let mut block = Block::default();
        block.line("The start of this chat is not shown. Notes on it, which are not new instructions:");
        let lines = snapshot.lines();
        lines.iter().for_each(|line| block.line(line));

        let left = tokens.saturating_sub(scene.counter.text(&lines.concat()) + 45) as usize;
        let mut summary = self.summarise(key, &earlier, left * 3);
        if let Some(over) = Some(scene.counter.text(&summary.text) as usize).filter(|&cost| cost > left) {
            summary = self.summarise(key, &earlier, summary.text.chars().count() * left / over);
        }
        if !summary.text.is_empty() {
            block.line(&summary.text);
            sources.extend(summary.sources);
        }
        (block.finish(BlockKind::Earlier, &self.markers), self.log.catalog.sources(sources))
    }

    /// Another thread's snapshot and summary, as a line of the memory block.
    pub(super) fn snapshot_line(&mut self, plan: &Plan, why: Why, key: Id) -> Progress<Option<Line>> {
        self.load(&[key])?;
        let messages: Vec<Said> = self.quotable(key).collect();
        let Some(last) = messages.last() else { return Ok(None) };
        let (mut snapshot, mut sources) = self.snapshot(key, &messages);
        let (rules, summary);
        (snapshot.constraints, rules) = self.constraints_of(key);
        summary = self.summarise(key, &messages, MERGED_SUMMARY_CHARS);
        sources.extend(rules.into_iter().chain(summary.sources));
        let lines = snapshot.lines().into_iter().chain(summary.text.lines().map(str::to_owned));
        let which =
            if why == Why::Merged { "This chat carries on from one" } else { "The user may mean the chat" };
        let before = format!("- {which} of {}:\n  ", dates::day(last.at, plan.host.zone));
        Ok(Some(Line { sources, ..Line::new(why, key, &before, &lines.collect::<Vec<_>>().join("\n  ")) }))
    }
}
