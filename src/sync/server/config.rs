//! The Worker's settings, from its variables and secrets. `docs/worker.md` lists them.

use std::ops::RangeInclusive;

use crate::base::{Code, Millis, Result};

const SHORTEST_SECRET: usize = 32;
const MIB: u64 = 1 << 20;

pub struct Config {
    /// The first signs; the rest are earlier ones, still accepted.
    pub session_secrets: Vec<String>,
    pub session_lifetime: Millis,
    pub jwt_secret: Option<String>,
    pub jwks_url: Option<String>,
    pub issuer: Option<String>,
    pub audience: Option<String>,
    /// What a token's `azp` may be. Clerk names the app there, by its origin, and sends no `aud`.
    pub authorized_parties: Vec<String>,
    pub enroll_token: Option<String>,
    pub metrics_token: Option<String>,
    origins: Vec<String>,
    /// Requests a minute for one user.
    pub rate_limit: u64,
    pub quota: usize,
    pub body_limit: usize,
}

fn list(text: Option<String>) -> Vec<String> {
    let text = text.unwrap_or_default();
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

impl Config {
    pub fn read(setting: impl Fn(&str) -> Option<String>) -> Result<Config> {
        let refuse = |message: String| Code::NotConfigured.because(message);
        let text = |name: &str| setting(name).filter(|value| !value.is_empty());
        let secret = |name: &str| match text(name) {
            Some(value) if value.len() < SHORTEST_SECRET => {
                Err(refuse(format!("the Worker's {name} must be at least {SHORTEST_SECRET} characters")))
            }
            value => Ok(value),
        };
        let number = |name: &str, default: u64, allowed: RangeInclusive<u64>| match text(name)
            .map(|value| value.parse())
        {
            None => Ok(default),
            Some(Ok(number)) if allowed.contains(&number) => Ok(number),
            _ => Err(refuse(format!(
                "the Worker's {name} must be a whole number from {} to {}",
                allowed.start(),
                allowed.end()
            ))),
        };

        let (jwt_secret, jwks_url) = (secret("JWT_SECRET")?, text("JWKS_URL"));
        let enroll_token = secret("ENROLL_TOKEN")?;
        if enroll_token.as_ref().is_some_and(|token| token.contains(['.', ' '])) {
            return Err(refuse("the Worker's ENROLL_TOKEN must hold no dot or space".into()));
        }
        let has_identity = jwt_secret.is_some() || jwks_url.is_some() || enroll_token.is_some();
        let Some(session_secret) = secret("SESSION_SECRET")?.filter(|_| has_identity) else {
            return Err(refuse(String::from(
                "the Worker needs SESSION_SECRET and at least one of JWT_SECRET, JWKS_URL and ENROLL_TOKEN: \
                 set each with `wrangler secret put NAME`",
            )));
        };
        let (issuer, audience) = (text("JWT_ISSUER"), text("JWT_AUDIENCE"));
        let authorized_parties = list(text("JWT_AUTHORIZED_PARTIES"));
        let names_app = audience.is_some() || !authorized_parties.is_empty();
        // A provider signs every one of its customers' tokens, or every app's, with the same keys.
        if jwks_url.is_some() && (issuer.is_none() || !names_app) {
            return Err(refuse(String::from(
                "with JWKS_URL, the Worker also needs JWT_ISSUER, and JWT_AUDIENCE or JWT_AUTHORIZED_PARTIES",
            )));
        }
        Ok(Config {
            session_secrets: [vec![session_secret], list(secret("SESSION_SECRET_PREVIOUS")?)].concat(),
            session_lifetime: number("SESSION_SECONDS", 3600, 1..=30 * 86_400)? as Millis * 1000,
            jwt_secret,
            jwks_url,
            issuer,
            audience,
            authorized_parties,
            enroll_token,
            metrics_token: secret("METRICS_TOKEN")?,
            origins: list(text("ALLOWED_ORIGINS")),
            rate_limit: number("RATE_LIMIT", 1200, 1..=1_000_000)?,
            quota: number("QUOTA_BYTES", 256 * MIB, 1..=2048 * MIB)? as usize,
            // A body is held about four times over in an isolate of 128 MB.
            body_limit: number("BODY_LIMIT_BYTES", 16 * MIB, MIB / 16..=24 * MIB)? as usize,
        })
    }

    /// Whether pages of `origin` may call. One `*` in a pattern stands for a port, subdomain or extension id.
    pub fn allows(&self, origin: &str) -> bool {
        self.origins.iter().any(|pattern| match pattern.trim_end_matches('/').split_once('*') {
            None => pattern.trim_end_matches('/') == origin,
            Some((start, end)) => origin.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        })
    }
}
