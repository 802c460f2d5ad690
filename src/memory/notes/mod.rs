//! The files of Anthropic's memory tool, in which the model keeps notes of its own.
//!
//! The log holds edits rather than whole texts, and the files are their replay in stamp order. So it grows
//! only by what the model writes, and edits that two devices make to one file both survive.

mod command;
mod path;

pub use command::Outcome;
use serde::{Deserialize, Serialize};

use crate::base::Id;

/// An edit to the file with this id, which stays the same through renames. Forgetting the id erases its edits.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change(pub Id, pub Edit);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Edit {
    /// The scope, the path and the text.
    Create(Option<String>, String, String),
    /// The old text and the new.
    Replace(String, String),
    /// The line after which the text goes, and the text.
    Insert(usize, String),
    Rename(String),
}

pub struct File {
    pub id: Id,
    pub path: String,
    pub text: String,
}

/// The files of one scope, in order of path. A directory exists while it holds a file.
#[derive(Default)]
pub struct Notes {
    pub files: Vec<File>,
}

impl Notes {
    /// `changes` must be in stamp order.
    pub fn replay<'a>(changes: impl Iterator<Item = &'a Change>, within: Option<&str>) -> Notes {
        let mut notes = Notes::default();
        for Change(file, edit) in changes {
            match (edit, notes.files.iter().position(|known| known.id == *file)) {
                (Edit::Create(scope, path, text), None) if scope.as_deref() == within => {
                    notes.place(File { id: *file, path: path.clone(), text: text.clone() });
                }
                (Edit::Rename(path), Some(at)) => {
                    let moved = notes.files.remove(at);
                    notes.place(File { path: path.clone(), ..moved });
                }
                (edit, Some(at)) => notes.files[at].text = edit.applied_to(&notes.files[at].text),
                _ => {}
            }
        }
        notes
    }

    /// If another device took the path first, the file goes beside it, under its id.
    fn place(&mut self, mut file: File) {
        if let Some(taken) = self.obstacle(&file.path) {
            file.path = format!("{taken}.{}{}", file.id, &file.path[taken.len()..]);
        }
        self.files.insert(self.files.partition_point(|known| known.path < file.path), file);
    }

    /// The start of `path` at which a file or directory keeps a new file from going there.
    fn obstacle<'a>(&self, path: &'a str) -> Option<&'a str> {
        let parent = self.files.iter().find(|file| path::holds(&file.path, path));
        parent.map(|file| &path[..file.path.len()]).or(self.under(path).next().map(|_| path))
    }

    /// The file at `path`, or the files of the directory there.
    fn under(&self, path: &str) -> impl Iterator<Item = &File> {
        self.files.iter().filter(move |file| path::holds(path, &file.path))
    }
}

impl Edit {
    fn applied_to(&self, text: &str) -> String {
        match self {
            Edit::Replace(old, new) if text.contains(old) => text.replacen(old, new, 1),
            // Another device changed the same words, so both versions stay for the model to settle.
            Edit::Replace(_, new) if !text.contains(new) => [text.trim_end_matches('\n'), new].join("\n"),
            Edit::Insert(line, added) => {
                let mut lines: Vec<&str> = text.split('\n').collect();
                lines.insert(lines.len().min(*line), added.strip_suffix('\n').unwrap_or(added));
                lines.join("\n")
            }
            _ => text.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests;
