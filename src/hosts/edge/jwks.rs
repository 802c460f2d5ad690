//! Checks a JWT's signature, with WebCrypto and the identity provider's keys where it is not HS256.

use std::cell::RefCell;

use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortSignal, WorkerGlobalScope};
use worker::js_sys::{self, JSON, Object};
use worker::wasm_bindgen_futures::JsFuture;
use worker::{Fetch, Url};

use super::http;
use crate::base::Result;
use crate::sync::server::config::Config;
use crate::sync::server::jwt::{Algorithm, Jwt, KeySet};

const FETCH_TIMEOUT_MS: u32 = 5000;

thread_local! {
    static KEYS: RefCell<KeySet> = RefCell::default();
}

pub async fn is_signed(jwt: &Jwt<'_>, config: &Config) -> Result<bool> {
    let algorithm = match jwt.algorithm {
        Algorithm::Hs256 => return Ok(jwt.is_signed_with_secret(config)),
        Algorithm::Rs256 => r#"{"name":"RSASSA-PKCS1-v1_5","hash":"SHA-256"}"#,
        Algorithm::Es256 => r#"{"name":"ECDSA","namedCurve":"P-256","hash":"SHA-256"}"#,
    };
    if KEYS.with_borrow(|keys| keys.is_stale_for(jwt, http::now())) {
        let document = download(config).await;
        KEYS.with_borrow_mut(|keys| keys.update(document, http::now()));
    }
    let key = KEYS.with_borrow(|keys| keys.key_for(jwt).map(Value::to_string))?;
    Ok(verify(jwt, algorithm, &key).await.is_ok_and(|verdict| verdict == JsValue::TRUE))
}

async fn download(config: &Config) -> Option<Value> {
    let url = Url::parse(config.jwks_url.as_deref()?).ok()?;
    let signal = AbortSignal::timeout_with_u32(FETCH_TIMEOUT_MS).into();
    let mut response = Fetch::Url(url).send_with_signal(&signal).await.ok()?;
    serde_json::from_slice(&response.bytes().await.ok()?).ok()
}

async fn verify(jwt: &Jwt<'_>, algorithm: &str, key: &str) -> Result<JsValue, JsValue> {
    let object = |json: &str| JSON::parse(json).map(Object::unchecked_from_js);
    let subtle = js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto()?.subtle();
    let (algorithm, usages) = (object(algorithm)?, object(r#"["verify"]"#)?);
    let key =
        JsFuture::from(subtle.import_key_with_object("jwk", &object(key)?, &algorithm, false, &usages)?);
    let key = key.await?.unchecked_into();
    JsFuture::from(subtle.verify_with_object_and_u8_array_and_u8_array(
        &algorithm,
        &key,
        &jwt.signature,
        jwt.signed,
    )?)
    .await
}
