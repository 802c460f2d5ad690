//! Tells files apart by their first bytes, and reads an archive's entries as files in turn.

use super::conversation::{Item, Skip};
use super::json_file::JsonFile;
use super::zip::{END_OF_DIRECTORY, ENTRY, Event, STEP, Zip};
use crate::base::{Code, Result};

/// OpenAI's privacy portal sends the export's zip inside another.
const DEEPEST_ARCHIVE: usize = 2;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const MAGIC_BYTES: usize = 4;
const OTHER_KINDS: &[(&[u8], &str)] = &[
    (b"\xff\xfe", "it is UTF-16 text; save it as UTF-8"),
    (b"\xfe\xff", "it is UTF-16 text; save it as UTF-8"),
    (b"\x1f\x8b", "it is a gzip file; unpack it first"),
    (b"7z\xbc\xaf", "it is a 7-Zip archive; unpack it first"),
    (b"Rar!", "it is a RAR archive; unpack it first"),
    (b"%PDF", "it is a PDF"),
    (b"\x89PNG", "it is an image"),
    (b"\xff\xd8\xff", "it is an image"),
    (b"<", "it is a web page; import the zip file or the conversations.json that came with it"),
];

/// Give it bytes with `feed`, call `step` until that returns false, and repeat; then call `finish`.
#[derive(Default)]
pub struct ExportParser {
    file: File,
    found: Found,
}

#[derive(Default)]
struct Found {
    items: Vec<Item>,
    /// Whether any file so far held conversations.
    is_export: bool,
    /// Files that should have held conversations and could not be read to the end.
    faults: Vec<Skip>,
}

#[derive(Default)]
struct File {
    /// Empty for the outermost file.
    name: String,
    depth: usize,
    input: Vec<u8>,
    used: usize,
    kind: Kind,
}

#[derive(Default)]
enum Kind {
    #[default]
    Unknown,
    Json(JsonFile),
    Archive(Zip, Option<Box<File>>),
    /// Nothing more will be read, for this reason or because the archive is over.
    Done(Option<&'static str>),
}

impl ExportParser {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.file.feed(bytes);
    }

    /// Does a bounded amount of work. False when that needs more input.
    pub fn step(&mut self) -> bool {
        self.file.step(&mut self.found, false)
    }

    /// Takes the conversations and skips found so far.
    pub fn take(&mut self) -> Vec<Item> {
        std::mem::take(&mut self.found.items)
    }

    /// Whether further input can change nothing.
    pub fn is_done(&self) -> bool {
        self.file.is_done()
    }

    /// The last items, with a skip for each file that was cut short; an error if this was no export.
    pub fn finish(mut self) -> Result<Vec<Item>> {
        self.file.finish(&mut self.found, None);
        let Found { mut items, is_export, faults } = self.found;
        if is_export {
            items.extend(faults.into_iter().map(Item::Skip));
            return Ok(items);
        }
        let why = match faults.first() {
            Some(Skip { title, reason }) if title.is_empty() => reason.clone(),
            Some(Skip { title, reason }) => format!("{title}: {reason}"),
            None => "the archive holds no conversations. Of Claude's zip files, import those named \
                conversations"
                .into(),
        };
        Err(Code::UnsupportedImport.because(format!("Not a readable ChatGPT, Claude or Kedge export: {why}")))
    }
}

impl File {
    fn feed(&mut self, bytes: &[u8]) {
        if !self.is_done() {
            self.input.drain(..std::mem::take(&mut self.used));
            self.input.extend_from_slice(bytes);
        }
    }

    fn is_done(&self) -> bool {
        match &self.kind {
            Kind::Json(json) => json.has_given_up(),
            kind => matches!(kind, Kind::Done(_)),
        }
    }

    fn step(&mut self, found: &mut Found, at_end: bool) -> bool {
        let input = &self.input[self.used..];
        match &mut self.kind {
            Kind::Unknown => return self.identify(at_end),
            Kind::Json(json) if !input.is_empty() => {
                let piece = &input[..input.len().min(STEP)];
                json.push(piece, &mut found.items);
                self.used += piece.len();
            }
            Kind::Json(_) | Kind::Done(_) => return false,
            Kind::Archive(zip, entry) => {
                if entry.as_mut().is_some_and(|file| file.step(found, false)) {
                    return true;
                }
                if entry.as_ref().is_some_and(|file| file.is_done()) {
                    zip.skip_entry();
                }
                let (used, event) = match zip.next(input) {
                    Ok(next) => next,
                    Err(fault) => {
                        let reported = entry.take().is_some_and(|file| file.finish(found, Some(fault)));
                        self.kind = Kind::Done((!reported).then_some(fault));
                        return true;
                    }
                };
                self.used += used;
                match event {
                    Event::NeedsInput => return false,
                    Event::Start { name } => {
                        *entry = Some(Box::new(File { name, depth: self.depth + 1, ..File::default() }));
                    }
                    Event::Data(bytes) => entry.iter_mut().for_each(|file| file.feed(&bytes)),
                    Event::End(fault) => _ = entry.take().map(|file| file.finish(found, fault)),
                    Event::Finished => self.kind = Kind::Done(None),
                }
            }
        }
        true
    }

    fn identify(&mut self, at_end: bool) -> bool {
        let input = &self.input[self.used..];
        let content = input.strip_prefix(BYTE_ORDER_MARK).unwrap_or(input).trim_ascii_start();
        self.used += input.len() - content.len();
        self.kind = match content {
            _ if content.len() < MAGIC_BYTES && !at_end => return false,
            [] => Kind::Done(Some("it is empty")),
            [b'[' | b'{', second, ..] if *second != 0 => Kind::Json(JsonFile::default()),
            _ if content.starts_with(ENTRY) || content.starts_with(END_OF_DIRECTORY) => match self.depth {
                DEEPEST_ARCHIVE.. => Kind::Done(Some("it is an archive inside two others; unzip it first")),
                _ => Kind::Archive(Zip::default(), None),
            },
            _ => {
                let kind = OTHER_KINDS.iter().find(|(start, _)| content.starts_with(start));
                Kind::Done(Some(kind.map_or("it is neither a zip file nor JSON in UTF-8", |(_, why)| why)))
            }
        };
        true
    }

    /// Ends the file. `fault` is what the archive around it found wrong. Returns whether a fault was
    /// reported.
    fn finish(mut self, found: &mut Found, fault: Option<&'static str>) -> bool {
        while self.step(found, true) {}
        let mut matters = self.depth == 0 || is_named_for_conversations(&self.name);
        let own_fault = match self.kind {
            Kind::Json(json) => {
                let recognised = json.is_recognised();
                let outcome = json.finish();
                found.is_export |= recognised || (matters && outcome.is_ok() && fault.is_none());
                matters |= recognised;
                outcome.err()
            }
            Kind::Archive(_, entry) => {
                let cut_short = "the archive breaks off; download it again";
                let reported = entry.is_some_and(|file| file.finish(found, Some(cut_short)));
                (!reported).then(|| cut_short.into())
            }
            Kind::Done(why) => why.map(String::from),
            Kind::Unknown => None,
        };
        let Some(reason) = fault.map(String::from).or(own_fault).filter(|_| matters) else { return false };
        found.faults.push(Skip { title: self.name, reason });
        true
    }
}

/// The name decides only whether a file that cannot be read is worth reporting.
fn is_named_for_conversations(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    name.starts_with("conversations") && [".json", ".jsonl", ".zip"].iter().any(|end| name.ends_with(end))
}
