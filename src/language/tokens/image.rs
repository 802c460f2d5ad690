//! What an image costs, from the dimensions in its header.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;

use super::{Model, Tokenizer};

type Size = (f64, f64);

/// Stands for an image that cannot be measured. It is past the cap of every model that has one.
const LARGE: Size = (2_048.0, 2_048.0);

impl Model {
    /// The cost of an image, given as base64 or as a `data:` URL, or `None` when the request only
    /// refers to it. `detail` is OpenAI's option of that name.
    pub fn image(&self, base64: Option<&str>, detail: Option<&str>) -> u32 {
        let size = base64.map(payload).and_then(dimensions).unwrap_or(LARGE);
        let tokens = match (self.tokenizer, detail) {
            (Tokenizer::ClaudeOld, _) => patches(fit(size, 1_568.0), 28.0, 1_568.0),
            (Tokenizer::ClaudeNew | Tokenizer::Unknown, _) => patches(fit(size, 2_576.0), 28.0, 4_784.0),
            (_, Some("low")) if self.tiles => 85.0,
            _ if self.tiles => 85.0 + 170.0 * tiles(size),
            (_, Some("low")) => 1.2 * patches(fit(size, 512.0), 32.0, 256.0),
            (_, Some("original")) => 1.2 * patches(size, 32.0, 30_000.0),
            (_, None | Some("auto")) if self.version >= (5, 6) => 1.2 * patches(size, 32.0, 30_000.0),
            _ => 1.2 * patches(size, 32.0, 2_500.0),
        };
        tokens.ceil() as u32
    }
}

fn scale((width, height): Size, by: f64) -> Size {
    if by < 1.0 { ((width * by).round().max(1.0), (height * by).round().max(1.0)) } else { (width, height) }
}

fn fit(size: Size, longest: f64) -> Size {
    scale(size, longest / size.0.max(size.1))
}

fn patches((width, height): Size, side: f64, cap: f64) -> f64 {
    ((width / side).ceil() * (height / side).ceil()).min(cap)
}

fn tiles(size: Size) -> f64 {
    let size = fit(size, 2_048.0);
    patches(scale(size, 768.0 / size.0.min(size.1)), 512.0, f64::MAX)
}

/// The base64 of a `data:` URL, or the text itself when it is not one.
pub(super) fn payload(text: &str) -> &str {
    text.strip_prefix("data:").and_then(|url| url.split_once(',')).map_or(text, |(_, base64)| base64)
}

fn dimensions(base64: &str) -> Option<Size> {
    let reader = BufReader::with_capacity(48, Decoded { base64: base64.as_bytes(), at: 0 });
    let size = imagesize::reader_size(reader).ok().filter(|size| size.width > 0 && size.height > 0)?;
    Some((size.width as f64, size.height as f64))
}

/// The bytes of base64 text, decoded only where they are read: a JPEG's dimensions can lie behind
/// megabytes of metadata.
struct Decoded<'a> {
    base64: &'a [u8],
    at: u64,
}

impl Read for Decoded<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let start = usize::try_from((self.at / 3).saturating_mul(4)).unwrap_or(usize::MAX);
        let rest = self.base64.get(start..).unwrap_or_default();
        let bytes = BASE64.decode(&rest[..rest.len().min(64)]).map_err(|_| io::ErrorKind::InvalidData)?;
        let read = bytes.get((self.at % 3) as usize..).unwrap_or_default().read(into)?;
        self.at += read as u64;
        Ok(read)
    }
}

impl Seek for Decoded<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::Current(by) => self.at.checked_add_signed(by),
            SeekFrom::End(_) => None,
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn png(width: u32, height: u32) -> String {
        let header = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR";
        BASE64.encode([header, &width.to_be_bytes()[..], &height.to_be_bytes(), &[8; 9]].concat())
    }

    #[test]
    fn each_provider_has_its_formula() {
        for (model, size, detail, tokens) in [
            ("claude-haiku-4-5", (200, 200), None, 64),
            ("claude-haiku-4-5", (1_000, 1_000), None, 1_296),
            ("claude-haiku-4-5", (4_000, 3_000), None, 1_568),
            ("claude-haiku-4-5", (3_136, 56), None, 56),
            ("claude-opus-5", (1_920, 1_080), None, 2_691),
            ("claude-opus-5", (8_000, 8_000), None, 4_784),
            ("gpt-4o", (1_024, 1_024), None, 765),
            ("gpt-4o", (2_048, 4_096), Some("high"), 1_105),
            ("gpt-4o", (4_096, 8_192), Some("low"), 85),
            ("gpt-5.5", (1_024, 1_024), None, 1_229),
            ("gpt-5.6", (3_200, 3_200), Some("high"), 3_000),
            ("gpt-5.6", (3_200, 3_200), Some("auto"), 12_000),
        ] {
            assert_eq!(
                Model::named(model).image(Some(&png(size.0, size.1)), detail),
                tokens,
                "{model} {size:?}"
            );
        }
    }

    #[test]
    fn only_the_header_is_read() {
        let metadata = [&[0xff, 0xe1, 0xff, 0xff][..], &[0; 65_533]].concat().repeat(3);
        let jpeg = [&[0xff, 0xd8][..], &metadata, &[0xff, 0xc0, 0, 17, 8, 1, 224, 2, 128], &[0; 60]].concat();
        let mut base64 = BASE64.encode(jpeg);
        base64.replace_range(1_000..1_004, "!!!!");
        assert_eq!(dimensions(&base64), Some((640.0, 480.0)));
        assert_eq!(dimensions(&BASE64.encode(b"GIF89a\x40\x01\xf0\0\0\0\0")), Some((320.0, 240.0)));
        let webp = b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\x63\0\0\x31\0\0";
        assert_eq!(
            dimensions(payload(&format!("data:image/webp;base64,{}", BASE64.encode(webp)))),
            Some((100.0, 50.0))
        );
    }

    #[test]
    fn an_image_that_cannot_be_measured_costs_the_cap() {
        for image in [None, Some(""), Some("不是图片"), Some(&png(0, 0))] {
            assert_eq!(Model::named("claude-opus-5").image(image, None), 4_784);
        }
    }

    proptest! {
        #[test]
        fn any_header_gives_a_cost(
            magic in prop::sample::select(vec![&b"\xff\xd8\xff"[..], b"\x89PNG", b"GIF8", b"RIFF\0\0\0\0WEBPVP8"]),
            rest in prop::collection::vec(any::<u8>(), 0..60),
        ) {
            let tokens = Model::named("claude-opus-5").image(Some(&BASE64.encode([magic, &rest].concat())), None);
            prop_assert!((1..=4_784).contains(&tokens));
        }
    }
}
