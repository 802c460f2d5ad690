//! Reads a zip archive from the front, by the header before each entry.
//!
//! The usual crates start from the directory at the end, which a stream has not delivered yet and a
//! broken download lacks. The layout is that of PKWARE's APPNOTE, sections 4.3 and 4.5.3.

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

pub(super) const ENTRY: &[u8] = b"PK\x03\x04";
pub(super) const END_OF_DIRECTORY: &[u8] = b"PK\x05\x06";
const DIRECTORY: &[u8] = b"PK\x01\x02";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const HEADER_BYTES: usize = 30;
/// The longest descriptor and the signature after it.
const DESCRIPTOR_BYTES: usize = 28;
const DAMAGED: &str = "the archive is damaged; download it again";

/// The most bytes that one event gives, however well they were compressed.
pub(super) const STEP: usize = 256 << 10;

pub(super) enum Event {
    NeedsInput,
    Start {
        name: String,
    },
    Data(Vec<u8>),
    /// The entry is over, with what was wrong with it.
    End(Option<&'static str>),
    Finished,
}

enum Body {
    Stored,
    Deflated(Box<InflateState>),
    Skipped,
    Over,
}

struct ZippedFile {
    body: Body,
    /// The compressed size and the checksum. A streaming writer puts them after the data instead.
    declared: Option<(u64, u32)>,
    consumed: u64,
    /// The checksum of the data so far, while all of it is being read.
    checksum: Option<crc32fast::Hasher>,
    fault: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct Zip {
    entry: Option<ZippedFile>,
}

/// The little-endian number of `size` bytes at `at`, or zero if they are not all there.
fn number(bytes: &[u8], at: usize, size: usize) -> u64 {
    bytes.get(at..at + size).unwrap_or_default().iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

fn zip64_size(mut extra: &[u8]) -> Option<u64> {
    while number(extra, 0, 2) != 1 {
        extra = extra.get(4 + number(extra, 2, 2) as usize..)?;
    }
    Some(number(extra, 12, 8))
}

impl Zip {
    /// The next event, and how much of `input` it used. After an error nothing more can be read.
    pub fn next(&mut self, input: &[u8]) -> Result<(usize, Event), &'static str> {
        let Some(entry) = &mut self.entry else { return self.start(input) };
        let (used, event) = entry.next(input)?;
        if matches!(event, Event::End(_)) {
            self.entry = None;
        }
        Ok((used, event))
    }

    /// Passes over the rest of this entry as cheaply as its header allows.
    pub fn skip_entry(&mut self) {
        if let Some(entry) = self.entry.as_mut().filter(|entry| entry.declared.is_some()) {
            (entry.body, entry.checksum) = (Body::Skipped, None);
        }
    }

    fn start(&mut self, input: &[u8]) -> Result<(usize, Event), &'static str> {
        match input.get(..4) {
            Some(DIRECTORY | END_OF_DIRECTORY) => return Ok((0, Event::Finished)),
            Some(ENTRY) | None => {}
            Some(_) => return Err(DAMAGED),
        }
        let name_end = HEADER_BYTES + number(input, 26, 2) as usize;
        let end = name_end + number(input, 28, 2) as usize;
        if input.len() < end {
            return Ok((0, Event::NeedsInput));
        }
        let flags = number(input, 6, 2);
        let (body, fault) = match number(input, 8, 2) {
            _ if flags & 1 != 0 => (Body::Skipped, Some("it is protected by a password; unzip it first")),
            0 => (Body::Stored, None),
            8 => (Body::Deflated(InflateState::new_boxed(DataFormat::Raw)), None),
            _ => (Body::Skipped, Some("it is not compressed with Deflate; unzip it first")),
        };
        let size = match number(input, 18, 4) {
            0xffff_ffff => zip64_size(&input[name_end..end]),
            size => Some(size),
        };
        let declared = size.filter(|_| flags & 8 == 0).map(|size| (size, number(input, 14, 4) as u32));
        let checksum = fault.is_none().then(crc32fast::Hasher::new);
        self.entry = Some(ZippedFile { body, declared, consumed: 0, checksum, fault });
        Ok((end, Event::Start { name: String::from_utf8_lossy(&input[HEADER_BYTES..name_end]).into() }))
    }
}

impl ZippedFile {
    fn next(&mut self, input: &[u8]) -> Result<(usize, Event), &'static str> {
        let (available, is_last) = self.extent(input);
        let (used, data) = match &mut self.body {
            Body::Over if self.declared.is_none() => return self.end(input),
            Body::Deflated(state) => {
                let mut data = vec![0; STEP.min(available.max(64).saturating_mul(16))];
                let result = inflate(state, &input[..available], &mut data, MZFlush::None);
                data.truncate(result.bytes_written);
                let stalled = result.bytes_consumed == 0 && data.is_empty();
                match result.status {
                    Ok(MZStatus::StreamEnd) => self.body = Body::Over,
                    Ok(_) | Err(MZError::Buf) if stalled && !is_last => return Ok((0, Event::NeedsInput)),
                    Ok(_) | Err(MZError::Buf) if !stalled => {}
                    _ if self.declared.is_none() => return Err(DAMAGED),
                    _ => (self.body, self.fault) = (Body::Skipped, Some(DAMAGED)),
                }
                (result.bytes_consumed, data)
            }
            _ if available == 0 && is_last => return self.end(input),
            _ if available == 0 => return Ok((0, Event::NeedsInput)),
            Body::Stored => (available.min(STEP), input[..available.min(STEP)].to_vec()),
            Body::Skipped | Body::Over => (available, Vec::new()),
        };
        self.consumed += used as u64;
        if let Some(checksum) = &mut self.checksum {
            checksum.update(&data);
        }
        Ok((used, Event::Data(data)))
    }

    /// How much of `input` may be this entry's data, and whether its data surely ends there.
    fn extent(&self, input: &[u8]) -> (usize, bool) {
        if let Some((size, _)) = self.declared {
            let left = usize::try_from(size - self.consumed).unwrap_or(usize::MAX);
            return (left.min(input.len()), left <= input.len());
        }
        if matches!(self.body, Body::Deflated(_) | Body::Over) {
            return (input.len(), false);
        }
        // Such data does not mark its own end, so look for a descriptor that states the right size.
        let known = input.len().saturating_sub(DESCRIPTOR_BYTES).min(STEP);
        let window = input.get(..known + DESCRIPTOR.len() - 1).unwrap_or_default();
        memchr::memmem::find_iter(window, DESCRIPTOR)
            .find(|&at| number(input, at + 8, 4) == (self.consumed + at as u64) & 0xffff_ffff)
            .map_or((known, false), |at| (at, true))
    }

    fn end(&mut self, input: &[u8]) -> Result<(usize, Event), &'static str> {
        let (used, expected) = match self.declared {
            Some((_, checksum)) => (0, checksum),
            None if input.len() < DESCRIPTOR_BYTES => return Ok((0, Event::NeedsInput)),
            None => {
                // The signature is optional, and the two sizes take four bytes each or eight.
                let start = if input.starts_with(DESCRIPTOR) { 4 } else { 0 };
                let precedes_header = |&end: &usize| matches!(&input[end..end + 4], ENTRY | DIRECTORY);
                let end = [start + 12, start + 20].into_iter().find(precedes_header).ok_or(DAMAGED)?;
                (end, number(input, start, 4) as u32)
            }
        };
        let differs = self.checksum.take().is_some_and(|checksum| checksum.finalize() != expected);
        Ok((used, Event::End(self.fault.or(differs.then_some(DAMAGED)))))
    }
}
