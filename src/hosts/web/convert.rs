//! Values, errors and panics on their way to and from JavaScript.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::base::{Code, Error, Result};

pub fn to_js(value: &impl Serialize) -> JsValue {
    const PLAIN: Serializer =
        Serializer::new().serialize_missing_as_null(true).serialize_maps_as_objects(true);
    value.serialize(&PLAIN).unwrap_or_else(JsValue::from)
}

/// A failure names `what`, and never quotes the value, which may be a secret.
pub fn from_js<T: DeserializeOwned>(value: JsValue, what: &str) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|error| {
        let reason = String::from(JsValue::from(error).unchecked_into::<js_sys::Error>().message());
        let expected = reason.rsplit_once(", expected ").map(|(_, expected)| format!("expected {expected}"));
        Code::InvalidArgument.because(format!("{what}: {}", expected.unwrap_or(reason)))
    })
}

/// `{ code, message }`, from which the SDK makes a `KedgeError`.
pub fn thrown(error: Error) -> JsValue {
    to_js(&error)
}
