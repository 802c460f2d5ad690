//! What a PDF costs, from its number of pages.
//!
//! Pages are found by a scan, since a PDF parser would be larger than the rest of the core.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use memchr::memmem;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::image::payload;
use super::{Model, Tokenizer};

/// Assumed of a PDF that the request only refers to.
const UNSEEN_PAGES: usize = 10;
/// Assumed of a PDF whose pages cannot be found, such as an encrypted one.
const BYTES_PER_PAGE: usize = 50_000;
/// Inflating stops at this multiple of the file's size, which keeps the time linear.
const MAX_INFLATION: usize = 16;

impl Model {
    /// The cost of a PDF, given as base64 or as a `data:` URL, or `None` when the request only refers to it.
    pub fn pdf(&self, base64: Option<&str>) -> u32 {
        // Providers send the model each page's text and a picture of it.
        let per_page = match self.tokenizer {
            Tokenizer::ClaudeOld => 1_500 + 1_568,
            Tokenizer::ClaudeNew | Tokenizer::Unknown => 2_000 + 1_568,
            Tokenizer::O200k | Tokenizer::Cl100k => 1_000 + 1_105,
        };
        let pages = base64.map(payload).map_or(UNSEEN_PAGES, |base64| {
            let found = BASE64.decode(base64.trim_end()).map_or(0, |file| pages(&file));
            if found > 0 { found } else { 1 + base64.len() / 4 * 3 / BYTES_PER_PAGE }
        });
        u32::try_from(pages).unwrap_or(u32::MAX).saturating_mul(per_page)
    }
}

/// Page objects in the file and in its compressed object streams.
fn pages(file: &[u8]) -> usize {
    let mut pages = page_objects(file);
    let mut room = file.len().saturating_mul(MAX_INFLATION);
    let mut rest = file;
    while let Some(body) = after(rest, b"/ObjStm").and_then(|dictionary| after(dictionary, b"stream")) {
        let (stream, tail) = body.split_at(memmem::find(body, b"endstream").unwrap_or(body.len()));
        let objects = decompress_to_vec_zlib_with_limit(stream.trim_ascii_start(), room);
        let objects = objects.unwrap_or_else(|cut_short| cut_short.output);
        pages += page_objects(&objects);
        room = room.saturating_sub(objects.len());
        rest = tail;
    }
    pages
}

fn after<'a>(bytes: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    memmem::find(bytes, marker).map(|at| &bytes[at + marker.len()..])
}

fn page_objects(bytes: &[u8]) -> usize {
    memmem::find_iter(bytes, b"/Type")
        .filter_map(|at| bytes[at + b"/Type".len()..].trim_ascii_start().strip_prefix(b"/Page"))
        .filter(|rest| !rest.first().is_some_and(u8::is_ascii_alphanumeric))
        .count()
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec_zlib;

    use super::*;

    const TREE: &[u8] = b"%PDF-1.7\n1 0 obj <</Type /Pages /Count 3>> endobj\n";

    fn object_stream(objects: &[u8]) -> Vec<u8> {
        let head = b"9 0 obj <</Type/ObjStm/Filter/FlateDecode>>\nstream\r\n";
        [head, &compress_to_vec_zlib(objects, 6)[..], b"\nendstream endobj\n"].concat()
    }

    #[test]
    fn pages_are_found_in_plain_and_compressed_objects() {
        let packed = object_stream(b"<</Type/Page/Parent 1 0 R>> <</Type /Page>> <</Type/PageLabel>>");
        let file = [TREE, b"2 0 obj <</Type\n/Page /Parent 1 0 R>> endobj\n", &packed].concat();
        assert_eq!(pages(&file), 3);
        assert_eq!(Model::named("claude-haiku-4-5").pdf(Some(&BASE64.encode(file))), 3 * 3_068);
    }

    #[test]
    fn a_file_with_no_pages_in_sight_is_judged_by_its_size() {
        let model = Model::named("claude-haiku-4-5");
        assert_eq!(model.pdf(Some("not base64")), 3_068);
        assert_eq!(model.pdf(Some(&BASE64.encode([7; 120_000]))), 3 * 3_068);
        assert_eq!(model.pdf(None), 10 * 3_068);
    }

    #[test]
    fn inflation_is_bounded() {
        let file = [TREE, &object_stream(&b"<</Type/Page>>".repeat(100_000))].concat();
        assert!(pages(&file) <= file.len() * MAX_INFLATION / 14);
    }
}
