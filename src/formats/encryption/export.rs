//! The encrypted export file: a line that names it, then frames, each with its length in four bytes,
//! little-endian. The first frame is a keyring. The others are sealed under their position, and the last
//! is empty, so that a file that was reordered or cut short does not open.

use super::{Keyring, Sealer, Secret, VERSION, VaultKey, check_version};
use crate::base::{Code, Random, Result};

const MAGIC: &[u8] = b"KEDGE EXPORT ";

pub struct ExportWriter {
    sealer: Sealer,
    file: Vec<u8>,
    frames: usize,
}

fn label(frame: usize) -> String {
    format!("part {frame} of the export")
}

impl ExportWriter {
    /// The export has a key of its own, so its passphrase reveals nothing about the vault's.
    pub fn new(passphrase: &Secret, random: &mut Random) -> Result<ExportWriter> {
        let key = VaultKey::generate(random);
        let keyring = Keyring::for_secret(&key, passphrase, random)?;
        let file = [MAGIC, format!("{VERSION}\n").as_bytes()].concat();
        let mut writer = ExportWriter { sealer: Sealer::new(&key, "export", random.fork()), file, frames: 0 };
        writer.frame(&keyring.encode());
        Ok(writer)
    }

    fn frame(&mut self, bytes: &[u8]) {
        self.file.extend((bytes.len() as u32).to_le_bytes());
        self.file.extend(bytes);
        self.frames += 1;
    }

    pub fn push(&mut self, bytes: Vec<u8>) {
        let sealed = self.sealer.seal(&label(self.frames), bytes);
        self.frame(&sealed);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.push(vec![]);
        self.file
    }
}

/// The frames of `file`, all authenticated, or `None` if it is no encrypted export.
pub fn open_export(file: &[u8], passphrase: Option<&Secret>) -> Result<Option<Vec<Vec<u8>>>> {
    let Some(rest) = file.strip_prefix(MAGIC) else { return Ok(None) };
    let short = || Code::Damaged.because("the export is cut short");
    let line = memchr::memchr(b'\n', rest).ok_or_else(short)?;
    let version = str::from_utf8(&rest[..line]).ok().and_then(|digits| digits.parse().ok());
    check_version(
        version.ok_or_else(|| Code::Damaged.because("the export's first line is damaged"))?,
        "the export",
    )?;

    let mut rest = &rest[line + 1..];
    let mut next = || -> Result<&[u8]> {
        let (size, after) = rest.split_first_chunk().ok_or_else(short)?;
        let frame;
        (frame, rest) = after.split_at_checked(u32::from_le_bytes(*size) as usize).ok_or_else(short)?;
        Ok(frame)
    };
    let keyring = Keyring::decode(next()?)?;
    let passphrase = passphrase
        .ok_or_else(|| Code::KeyRequired.because("the export is encrypted: give its passphrase"))?;
    let sealer =
        Sealer::new(&keyring.unlock(std::slice::from_ref(passphrase))?, "export", Random::new([0; 32]));
    let mut frames = vec![];
    loop {
        match sealer.open(&label(frames.len() + 1), next()?.to_vec())? {
            end if end.is_empty() => return Ok(Some(frames)),
            frame => frames.push(frame),
        }
    }
}
