//! Values that `js/sdk/boundary.ts` treats specially on their way to and from JavaScript.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{Millis, json};

pub type Bytes = serde_bytes::ByteBuf;

#[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
const BYTES: &str = "export type Bytes = Uint8Array<ArrayBuffer>;";

/// A time that reaches JavaScript as a `Date`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Date {
    #[serde(rename = "$date")]
    pub millis: Millis,
}

impl From<Millis> for Date {
    fn from(millis: Millis) -> Date {
        Date { millis }
    }
}

/// JSON that crosses as text, such as a provider's body.
#[derive(Serialize, Deserialize, Tsify)]
pub struct JsonText {
    json: String,
}

impl JsonText {
    pub fn new(text: String) -> JsonText {
        JsonText { json: json::release(text) }
    }

    pub fn of(value: &impl Serialize) -> JsonText {
        JsonText::new(json::write(value))
    }

    pub fn text(&self) -> Cow<'_, str> {
        json::admit(&self.json)
    }
}
