//! The app's proof of who the user is. HS256 is verified here. For RS256 and ES256 this says which key
//! of the provider's to use, and the runtime's WebCrypto checks the signature.
//!
//! No JWT crate is used, because of the free plan's 10 ms of CPU a request. `jsonwebtoken` 12 builds for the
//! Worker, but checks RSA and ECDSA in WebAssembly, and an isolate's first check spends most of that limit
//! (`docs/figures.md`). Its providers are synchronous, so none can call WebCrypto. `jwt-simple` and
//! `jwt-compact` also bring their own RSA and ECDSA, and were not tried.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::Mac;
use serde_json::Value;

use super::config::Config;
use super::ticket::hmac;
use crate::base::{Code, Error, Id, Millis, Result};
use crate::sync::identity::{account_of, jwt_part};

/// How far ahead of the Worker's clock the issuer's may be.
const LEEWAY: Millis = 60_000;
const KEYS_KEPT: Millis = 10 * 60_000;
/// The least time between fetches of the keys, so that made-up key ids cannot flood the provider.
const KEYS_REFETCHED: Millis = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Hs256,
    Rs256,
    Es256,
}

pub struct Jwt<'a> {
    pub algorithm: Algorithm,
    pub signed: &'a [u8],
    pub signature: Vec<u8>,
    header: Value,
    claims: Value,
}

fn refuse(reason: &str) -> Error {
    Code::Unauthorized.because(format!("the token is refused: {reason}"))
}

impl<'a> Jwt<'a> {
    /// Reads a token whose algorithm this Worker has a key for.
    pub fn parse(token: &'a str, config: &Config) -> Result<Jwt<'a>> {
        let parts = token.rsplit_once('.').and_then(|(signed, signature)| {
            let (header, claims) = signed.split_once('.')?;
            Some((signed, BASE64.decode(signature).ok()?, jwt_part(header)?, jwt_part(claims)?))
        });
        let (signed, signature, header, claims) = parts
            .ok_or_else(|| refuse("it is not a JWT, a pairing code or this Worker's enrolment token"))?;
        let algorithm = match header["alg"].as_str() {
            Some("HS256") if config.jwt_secret.is_some() => Algorithm::Hs256,
            Some("RS256") if config.jwks_url.is_some() => Algorithm::Rs256,
            Some("ES256") if config.jwks_url.is_some() => Algorithm::Es256,
            _ => {
                return Err(refuse(
                    "its `alg` must be HS256 with JWT_SECRET, or RS256 or ES256 with JWKS_URL",
                ));
            }
        };
        if header.get("crit").is_some() {
            return Err(refuse("it has critical extensions"));
        }
        Ok(Jwt { algorithm, signed: signed.as_bytes(), signature, header, claims })
    }

    pub fn is_signed_with_secret(&self, config: &Config) -> bool {
        let mac = config.jwt_secret.as_deref().and_then(|secret| hmac(secret, self.signed).ok());
        self.algorithm == Algorithm::Hs256 && mac.is_some_and(|mac| mac.verify_slice(&self.signature).is_ok())
    }

    /// The account, given whether the signature held.
    pub fn account(&self, is_signed: bool, config: &Config, now: Millis) -> Result<Id> {
        let claims = &self.claims;
        let time = |name: &str| claims[name].as_f64().map(|seconds| (seconds * 1000.0) as Millis);
        if !is_signed {
            return Err(refuse("its signature is wrong"));
        }
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty());
        let (subject, expires) =
            subject.zip(time("exp")).ok_or_else(|| refuse("it needs `sub` and `exp`"))?;
        if expires <= now {
            return Err(Code::TokenExpired.because("the token has expired"));
        }
        if time("nbf").is_some_and(|start| start > now + LEEWAY) {
            return Err(refuse("its `nbf` is in the future"));
        }
        if config.issuer.as_ref().is_some_and(|issuer| claims["iss"] != *issuer) {
            return Err(refuse("its `iss` is not the Worker's JWT_ISSUER"));
        }
        let audiences = claims["aud"].as_array().map_or(std::slice::from_ref(&claims["aud"]), Vec::as_slice);
        if config.audience.as_ref().is_some_and(|wanted| audiences.iter().all(|given| given != wanted)) {
            return Err(refuse("its `aud` is not the Worker's JWT_AUDIENCE"));
        }
        if !config.authorized_parties.is_empty() {
            if config.authorized_parties.iter().all(|party| claims["azp"] != *party) {
                return Err(refuse("its `azp` is not one of the Worker's JWT_AUTHORIZED_PARTIES"));
            }
            // The same page may get tokens that are meant for other services, which name them in `aud`.
            if config.audience.is_none() && !claims["aud"].is_null() {
                return Err(refuse("it has an `aud`, and the Worker has no JWT_AUDIENCE to match it"));
            }
        }
        Ok(account_of(subject))
    }
}

/// The provider's public keys, as last fetched.
#[derive(Default)]
pub struct KeySet {
    keys: Vec<Value>,
    fetched: Option<Millis>,
}

impl KeySet {
    pub fn is_stale_for(&self, jwt: &Jwt, now: Millis) -> bool {
        let kept = if self.key_for(jwt).is_ok() { KEYS_KEPT } else { KEYS_REFETCHED };
        self.fetched.is_none_or(|fetched| now - fetched >= kept)
    }

    /// Takes the provider's answer. If there was none, the keys held stay in use.
    pub fn update(&mut self, document: Option<Value>, now: Millis) {
        if let Some(keys) = document.as_ref().and_then(|document| document["keys"].as_array()) {
            self.keys.clone_from(keys);
        }
        self.fetched = Some(now);
    }

    pub fn key_for(&self, jwt: &Jwt) -> Result<&Value> {
        if self.keys.is_empty() {
            return Err(Code::Unavailable.because("the Worker could not get keys from its JWKS_URL"));
        }
        let kind = if jwt.algorithm == Algorithm::Rs256 { "RSA" } else { "EC" };
        let agrees = |key: &Value, name: &str| key.get(name).is_none_or(|value| *value == jwt.header[name]);
        let named = |key: &Value| jwt.header.get("kid").is_none() || agrees(key, "kid");
        let fits =
            |key: &&Value| key["kty"] == kind && key["use"] != "enc" && agrees(key, "alg") && named(key);
        self.keys.iter().find(fits).ok_or_else(|| refuse("the provider has no key with its `kid`"))
    }
}
