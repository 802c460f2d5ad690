//! What the front and the Durable Objects share: settings, errors, and how a call travels between them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use serde_json::json;
use wasm_bindgen::JsValue;
use worker::js_sys::{JSON, Reflect};
use worker::{Env, Headers, Request, Response, console_error};

use crate::base::{Code, Error, Millis, Result};
use crate::sync::server::config::Config;
use crate::sync::server::gate::{Call, status_of};
use crate::sync::wire;

/// Only the front can reach a Durable Object, and it sends none of the caller's headers on.
const CALL: &str = "kedge-call";
pub const ROWS_WRITTEN: &str = "kedge-rows-written";

impl From<worker::Error> for Error {
    fn from(error: worker::Error) -> Error {
        console_error!("{error}");
        Code::Unavailable.because("the Worker's runtime or storage failed: see its log")
    }
}

pub fn now() -> Millis {
    worker::Date::now().as_millis() as Millis
}

pub fn config(env: &Env) -> Result<Config> {
    Config::read(|name| {
        let value = Reflect::get(env, &JsValue::from_str(name)).ok()?;
        // wrangler's configuration may hold a number where a secret holds text.
        value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string())
    })
}

pub fn header(request: &Request, name: &str) -> Option<String> {
    request.headers().get(name).ok().flatten()
}

pub fn refusal(error: &Error) -> worker::Result<Response> {
    let response = Response::from_json(&json!({ "error": error }))?.with_status(status_of(error));
    match status_of(error) {
        401 => response.headers().set("www-authenticate", "Bearer")?,
        429 => response.headers().set("retry-after", "5")?,
        _ => {}
    }
    Ok(response)
}

pub fn headers_for(call: &Call) -> Result<Headers> {
    let headers = Headers::new();
    headers.set(CALL, &BASE64.encode(wire::encode(call)?))?;
    Ok(headers)
}

pub fn call_of(request: &Request) -> Result<Call> {
    wire::decode(&header(request, CALL).and_then(|text| BASE64.decode(text).ok()).unwrap_or_default())
}
