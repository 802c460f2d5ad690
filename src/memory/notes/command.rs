//! The tool's six commands. Replies and errors use the wording of Anthropic's own handlers, which the model knows.

use std::fmt::Write;

use serde_json::Value;

use super::path::{self, ROOT};
use super::{Change, Edit, File, Notes};
use crate::base::{Code, Error, Id, Result};

const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Outcome {
    pub reply: String,
    pub changes: Vec<Change>,
    /// The files to erase.
    pub deleted: Vec<Id>,
}

fn invalid(message: String) -> Error {
    Code::InvalidArgument.because(message)
}

fn missing(path: &str) -> Error {
    Code::NotFound.because(format!("The path {path} does not exist. Please provide a valid path."))
}

fn required<'a>(command: &'a Value, name: &str) -> Result<&'a str> {
    command[name].as_str().ok_or_else(|| invalid(format!("The parameter `{name}` must be a string")))
}

fn changed(file: Id, edit: Edit, text: &str, reply: String) -> Result<Outcome> {
    if text.len() > MAX_FILE_BYTES {
        return Err(Code::TooLarge.because("A memory file may hold at most 1 MiB"));
    }
    Ok(Outcome { reply, changes: vec![Change(file, edit)], deleted: vec![] })
}

/// The lines from `first`, counted from 0, up to `end`, each after a line break and its number.
fn numbered(text: &str, first: usize, end: usize) -> String {
    text.split('\n').enumerate().take(end).skip(first).fold(String::new(), |mut lines, (at, line)| {
        let _ = write!(lines, "\n{:>6}\t{line}", at + 1);
        lines
    })
}

fn size(bytes: usize) -> String {
    let (unit, letter) =
        [(1 << 20, 'M'), (1 << 10, 'K')].into_iter().find(|(unit, _)| bytes >= *unit).unwrap_or((1, 'B'));
    let tenths = (bytes as u64 * 10 + unit as u64 / 2) / unit as u64;
    if bytes.is_multiple_of(unit) {
        format!("{}{letter}", bytes / unit)
    } else {
        format!("{}.{}{letter}", tenths / 10, tenths % 10)
    }
}

impl Notes {
    /// Carries out a call of `memory_20250818`, as the model wrote it. `fresh` is the id for a new file.
    pub fn run(&self, command: &Value, scope: Option<&str>, fresh: Id) -> Result<Outcome> {
        let path = || path::clean(required(command, "path")?);
        match required(command, "command")? {
            "view" => {
                Ok(Outcome { reply: self.view(&path()?, &command["view_range"])?, ..Outcome::default() })
            }
            "create" => {
                let (path, text) = (path()?, required(command, "file_text")?);
                self.vacant(&path, "File")?;
                let reply = format!("File created successfully at: {path}");
                changed(fresh, Edit::Create(scope.map(Into::into), path, text.into()), text, reply)
            }
            "str_replace" => {
                let new = if command["new_str"].is_null() { "" } else { required(command, "new_str")? };
                replace(self.file(&path()?)?, required(command, "old_str")?, new)
            }
            "insert" => insert(
                self.file(&path()?)?,
                command["insert_line"].as_i64(),
                required(command, "insert_text")?,
            ),
            "delete" => {
                let path = path()?;
                let deleted = self.movable(&path)?.iter().map(|file| file.id).collect();
                Ok(Outcome { reply: format!("Successfully deleted {path}"), changes: vec![], deleted })
            }
            "rename" => {
                let from = path::clean(required(command, "old_path")?)?;
                self.rename(&from, &path::clean(required(command, "new_path")?)?)
            }
            other => Err(invalid(format!("There is no command `{other}`"))),
        }
    }

    fn file(&self, path: &str) -> Result<&File> {
        self.files.iter().find(|file| file.path == path).ok_or_else(|| missing(path))
    }

    fn vacant(&self, path: &str, what: &str) -> Result<()> {
        match self.obstacle(path).or((path == ROOT).then_some(ROOT)) {
            Some(taken) if taken == path => Err(invalid(format!("{what} {path} already exists"))),
            Some(taken) => Err(invalid(format!("{taken} is a file, not a directory"))),
            None => Ok(()),
        }
    }

    fn movable(&self, path: &str) -> Result<Vec<&File>> {
        if path == ROOT {
            return Err(invalid(format!("Cannot delete or rename the {ROOT} directory itself")));
        }
        Some(self.under(path).collect::<Vec<_>>())
            .filter(|files| !files.is_empty())
            .ok_or_else(|| missing(path))
    }

    fn rename(&self, from: &str, to: &str) -> Result<Outcome> {
        let files = self.movable(from)?;
        self.vacant(to, "The destination")?;
        if path::holds(from, to) {
            return Err(invalid(format!("Cannot move {from} into itself")));
        }
        let moved = |file: &&File| Change(file.id, Edit::Rename([to, &file.path[from.len()..]].concat()));
        Ok(Outcome {
            reply: format!("Successfully renamed {from} to {to}"),
            changes: files.iter().map(moved).collect(),
            deleted: vec![],
        })
    }

    fn view(&self, path: &str, range: &Value) -> Result<String> {
        let file = match self.file(path) {
            Ok(file) => file,
            Err(_) if path == ROOT || self.under(path).next().is_some() => return Ok(self.listing(path)),
            Err(error) => return Err(error),
        };
        let line = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
        let (first, end) = match range[0].as_i64().zip(range[1].as_i64()) {
            Some((first, last)) => (line(first.max(1) - 1), line(last)),
            _ => (0, usize::MAX),
        };
        Ok(format!("Here's the content of {path} with line numbers:{}", numbered(&file.text, first, end)))
    }

    fn listing(&self, directory: &str) -> String {
        let bytes = |path: &str| size(self.under(path).map(|file| file.text.len()).sum());
        let mut listing = format!(
            "Here're the files and directories up to 2 levels deep in {directory}, excluding hidden items and node_modules:\n{}\t{directory}",
            bytes(directory)
        );
        let mut previous = "";
        for file in self.under(directory) {
            let mut end = directory.len();
            let names = file.path[end + 1..].split('/').take(2);
            for name in names.take_while(|name| !name.starts_with('.') && *name != "node_modules") {
                end += 1 + name.len();
                let entry = &file.path[..end];
                if !path::holds(entry, previous) {
                    let _ = write!(
                        listing,
                        "\n{}\t{entry}{}",
                        bytes(entry),
                        if entry == file.path { "" } else { "/" }
                    );
                }
            }
            previous = &file.path;
        }
        listing
    }
}

fn replace(file: &File, old: &str, new: &str) -> Result<Outcome> {
    let (mut lines, mut line, mut counted) = (vec![], 1, 0);
    for (at, _) in file.text.match_indices(old).take(20) {
        line += file.text[counted..at].matches('\n').count();
        lines.push(line);
        counted = at;
    }
    match lines[..] {
        [] => Err(invalid(format!(
            "No replacement was performed, old_str `{old}` did not appear verbatim in {}.",
            file.path
        ))),
        [line] => {
            let edit = Edit::Replace(old.into(), new.into());
            let text = edit.applied_to(&file.text);
            let snippet = numbered(&text, line.saturating_sub(3), line + 2);
            let reply = format!(
                "The memory file has been edited. Here is the snippet showing the change (with line numbers):{snippet}"
            );
            changed(file.id, edit, &text, reply)
        }
        _ => {
            lines.dedup();
            let lines = lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            Err(invalid(format!(
                "No replacement was performed. Multiple occurrences of old_str `{old}` in lines: {lines}. Please ensure it is unique"
            )))
        }
    }
}

fn insert(file: &File, line: Option<i64>, text: &str) -> Result<Outcome> {
    let given = line.ok_or_else(|| invalid("The parameter `insert_line` must be a whole number".into()))?;
    let lines = file.text.split('\n').count();
    let line = usize::try_from(given).ok().filter(|line| *line <= lines).ok_or_else(|| {
        invalid(format!("Invalid `insert_line` parameter: {given}. It should be within the range of lines of the file: [0, {lines}]"))
    })?;
    let edit = Edit::Insert(line, text.into());
    let text = edit.applied_to(&file.text);
    changed(file.id, edit, &text, format!("The file {} has been edited.", file.path))
}
