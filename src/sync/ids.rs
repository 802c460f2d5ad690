//! Lifts ids out of a batch's JSON before it is compressed. In hex and among words, the two new ids of a
//! short message cost more than its text; lifting them makes a batch of such messages a quarter smaller.
//!
//! Each `"` + 24 hex digits + `"` becomes a control character, which JSON never holds unescaped: `NEW`,
//! with the bytes in a list apart, or `AGAIN` and the id's place among those used last.

const NEW: char = '\u{1}';
const AGAIN: char = '\u{2}';
/// Places are written from this character on, so that they stay ASCII.
const FIRST_PLACE: u8 = 64;
const PLACES: usize = 64;
const QUOTED: usize = 26;

type Bytes = [u8; 12];

/// The ids used last, the latest first. A list of like entries then gives the same places over and over.
#[derive(Default)]
struct Recent(Vec<Bytes>);

impl Recent {
    /// Puts `id` first, and says where it was.
    fn touch(&mut self, id: Bytes) -> Option<usize> {
        let place = self.0.iter().position(|recent| *recent == id);
        if let Some(place) = place {
            self.0.remove(place);
        }
        self.0.insert(0, id);
        self.0.truncate(PLACES);
        place
    }
}

fn quoted_id(text: &[u8]) -> Option<Bytes> {
    let [b'"', digits @ .., b'"'] = text.first_chunk::<QUOTED>()? else { return None };
    let mut id = Bytes::default();
    hex::decode_to_slice(digits, &mut id)
        .ok()
        .filter(|()| !digits.iter().any(u8::is_ascii_uppercase))
        .map(|()| id)
}

/// The text without its ids, and their bytes.
pub fn lift(json: &str) -> (String, Vec<u8>) {
    let (mut text, mut ids, mut recent, mut copied) = (String::new(), vec![], Recent::default(), 0);
    for at in memchr::memchr_iter(b'"', json.as_bytes()) {
        let Some(id) = quoted_id(&json.as_bytes()[at..]).filter(|_| at >= copied) else { continue };
        text.push_str(&json[copied..at]);
        match recent.touch(id) {
            Some(place) => text.extend([AGAIN, char::from(FIRST_PLACE + place as u8)]),
            None => {
                text.push(NEW);
                ids.extend(id);
            }
        }
        copied = at + QUOTED;
    }
    (text + &json[copied..], ids)
}

/// The JSON that `lift` was given; `None` if the two parts do not fit.
pub fn restore(text: &str, ids: &[u8]) -> Option<String> {
    let (mut json, mut recent, mut copied) = (String::new(), Recent::default(), 0);
    let mut new = ids.as_chunks::<12>().0.iter();
    for at in memchr::memchr2_iter(NEW as u8, AGAIN as u8, text.as_bytes()) {
        json.push_str(text.get(copied..at)?);
        let (id, width) = match text.as_bytes()[at..] {
            [mark, place, ..] if mark == AGAIN as u8 => {
                (*recent.0.get(usize::from(place.checked_sub(FIRST_PLACE)?))?, 2)
            }
            _ => (*new.next()?, 1),
        };
        recent.touch(id);
        json.extend(["\"", &hex::encode(id), "\""]);
        copied = at + width;
    }
    Some(json + text.get(copied..)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), cases: 64, ..Default::default() })]

        #[test]
        fn any_text_comes_back(pieces in prop::collection::vec("\"?0{22}[0-9a-fA]{2}\"?|\"|账|x", 0..400)) {
            let json = pieces.concat();
            let (text, ids) = lift(&json);
            prop_assert_eq!(restore(&text, &ids), Some(json));
        }

        #[test]
        fn parts_that_do_not_fit_cause_no_panic(text in "[\u{1}\u{2}@A账]{0,9}", ids: Vec<u8>) {
            restore(&text, &ids);
        }
    }

    #[test]
    fn an_id_is_stored_once() {
        let id = format!("\"{}\"", "ab".repeat(12));
        assert_eq!(lift(&format!("[{id},{id}]")), ("[\u{1},\u{2}@]".into(), vec![0xab; 12]));
    }
}
