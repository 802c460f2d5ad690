//! The prepared list of messages, as a whole body or as a difference from the thread's last one.

use std::rc::Rc;

use crate::base::json;
use crate::formats::request::{Body, Message, Reader};
use crate::window::{Step, Window};

/// An entry of the prepared list.
pub enum Piece {
    /// This entry of the app's list.
    Given(usize),
    /// This item of a message that Kedge edited or supplied.
    Made(Rc<Message>, usize),
}

impl PartialEq for Piece {
    fn eq(&self, other: &Piece) -> bool {
        match (self, other) {
            (Piece::Given(a), Piece::Given(b)) => a == b,
            (Piece::Made(a, i), Piece::Made(b, j)) => Rc::ptr_eq(a, b) && i == j,
            _ => false,
        }
    }
}

/// `lead` is the number of system messages at the head of the app's list.
pub fn pieces(lead: usize, path: &[Step], window: &Window) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = (0..lead).map(Piece::Given).collect();
    for out in &window.messages {
        let step = &path[out.step];
        match (&out.edited, &step.items) {
            (None, Some(items)) => pieces.extend(items.clone().map(Piece::Given)),
            (edited, _) => {
                let message = edited.as_ref().unwrap_or(&step.message);
                pieces.extend((0..message.items.len()).map(|item| Piece::Made(message.clone(), item)));
            }
        }
    }
    pieces
}

fn list(pieces: &[Piece], given: &dyn Fn(usize, &mut String)) -> String {
    let mut out = String::from("[");
    for (nth, piece) in pieces.iter().enumerate() {
        out.push_str(if nth > 0 { "," } else { "" });
        match piece {
            Piece::Given(at) => given(*at, &mut out),
            Piece::Made(message, item) => out.push_str(&json::write(&message.items[*item])),
        }
    }
    out + "]"
}

/// `"keep": N, "pieces": [...]`: the first N of `before`, then a number for each entry of the app's list
/// and the JSON of each other.
pub fn difference(before: &[Piece], pieces: &[Piece]) -> String {
    let keep = before.iter().zip(pieces).take_while(|(old, new)| old == new).count();
    format!(r#""keep":{keep},"pieces":{}"#, list(&pieces[keep..], &|at, out| out.push_str(&at.to_string())))
}

/// `"body": "..."`: the whole request as text. An `input` that was one string stays one if it can.
pub fn whole(body: &Body, reader: &Reader, pieces: &[Piece], drop_blocks: bool) -> String {
    let list = match (body.lone_text(), pieces) {
        (Some(text), [Piece::Given(_)]) => text.to_owned(),
        (Some(_), [Piece::Made(only, _)]) if only.items[0]["content"].is_string() => {
            json::write(&only.items[0]["content"])
        }
        _ => list(pieces, &|at, out| out.push_str(&reader.items[at])),
    };
    format!(r#""body":{}"#, json::write(&json::release(body.write(Some(&list), drop_blocks))))
}
