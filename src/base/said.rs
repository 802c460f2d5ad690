//! A message as the language modules see it, whatever provider's format it came in.

use serde::{Deserialize, Serialize};

use super::{Id, Millis};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    /// Tool results, whichever role the provider files them under.
    Tool,
    System,
}

#[derive(Clone, Copy, Debug)]
pub struct Said<'a> {
    pub id: Id,
    pub role: Role,
    /// The words alone: no thinking, tool arguments, attached documents or additions of Kedge's.
    pub text: &'a str,
    pub at: Millis,
    /// A name for each attached file or image: its title or file name, else "image" or "document".
    pub attachments: &'a [String],
}

impl<'a> Said<'a> {
    /// A message of which only the speaker and the words are known.
    pub fn new(role: Role, text: &'a str) -> Said<'a> {
        Said { id: Id::default(), role, text, at: 0, attachments: &[] }
    }
}
