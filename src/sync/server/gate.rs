//! The checks made before any Durable Object is woken: the route, the body's size and the credential.

use serde::{Deserialize, Serialize};

use super::config::Config;
use super::jwt::Jwt;
use super::ticket::{Purpose, Salt, Ticket, is_secret};
use crate::base::{Code, Error, Id, Millis, Result};
use crate::sync::identity::{TICKET_PREFIX, device_of, enrolled_by, wrong_user};
use crate::sync::wire::Hello;

/// The limit of every body but the log's.
const SMALL_BODY: usize = 4096;
const LONGEST_NAME: usize = 80;
pub const SUBPROTOCOL: &str = "kedge.v1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Session,
    Metrics,
    User(Task),
}

/// What a signed-in device asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Log,
    Live,
    Devices,
    Revoke(Id),
    Pair,
    Delete,
}

/// How a device proved that it may have a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    Jwt(Id),
    Enrolment,
    Renewal { user: Id, device: Id },
    Pairing { user: Id, salt: Salt },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub user: Id,
    pub device: Id,
    pub generation: u32,
    pub enrolled: bool,
    pub expires: Millis,
}

/// A request that passed the gate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    Open { user: Id, grant: Grant, hello: Hello },
    Do { session: Session, task: Task },
}

pub enum Credential<'a> {
    Verified(Grant),
    /// Its signature and claims are still to be checked.
    Jwt(Jwt<'a>),
}

impl Route {
    pub fn of(method: &str, path: &str) -> Result<Route> {
        let unknown = || Code::NotFound.because("this Worker serves Kedge's sync protocol under /v1");
        Ok(match (method, path) {
            ("POST", "/v1/session") => Route::Session,
            ("GET", "/metrics") => Route::Metrics,
            ("POST", "/v1/log") => Route::User(Task::Log),
            ("GET", "/v1/live") => Route::User(Task::Live),
            ("GET", "/v1/devices") => Route::User(Task::Devices),
            ("POST", "/v1/pairings") => Route::User(Task::Pair),
            ("DELETE", "/v1/account") => Route::User(Task::Delete),
            ("DELETE", _) => {
                let device = path.strip_prefix("/v1/devices/").and_then(|id| id.parse().ok());
                Route::User(Task::Revoke(device.ok_or_else(unknown)?))
            }
            _ => return Err(unknown()),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Route::Session => "session",
            Route::Metrics => "metrics",
            Route::User(Task::Log) => "log",
            Route::User(Task::Live) => "live",
            Route::User(Task::Devices | Task::Revoke(_)) => "devices",
            Route::User(Task::Pair) => "pairings",
            Route::User(Task::Delete) => "account",
        }
    }

    pub fn has_body(self) -> bool {
        matches!(self, Route::Session | Route::User(Task::Log | Task::Pair))
    }

    /// Checks a body by its declared length, which the runtime holds it to, so that none is read in vain.
    pub fn check_length(self, length: Option<u64>, config: &Config) -> Result<()> {
        let limit = if self == Route::User(Task::Log) { config.body_limit } else { SMALL_BODY };
        match length {
            None if self.has_body() => {
                Err(Code::InvalidRequest.because("the request needs a Content-Length"))
            }
            Some(length) if length > limit as u64 => Err(Code::TooLarge
                .because(format!("the body is {length} bytes, and the Worker's limit is {limit}"))),
            _ => Ok(()),
        }
    }
}

/// Each device has its own cookie, so that two vaults in one browser do not share a session.
pub fn cookie_name(device: Id) -> String {
    format!("__Host-kedge-{device}")
}

/// The credential in a request's headers. A WebSocket cannot set any but its subprotocols.
pub fn presented(header: impl Fn(&str) -> Option<String>, device: Option<Id>) -> Result<String> {
    let item = |name: &str, separator: char, prefix: &str| {
        let items = header(name)?;
        items.split(separator).find_map(|item| item.trim().strip_prefix(prefix).map(String::from))
    };
    item("authorization", '\n', "Bearer ")
        .or_else(|| {
            item("sec-websocket-protocol", ',', TICKET_PREFIX).map(|id| format!("{TICKET_PREFIX}{id}"))
        })
        .or_else(|| item("cookie", ';', &format!("{}=", cookie_name(device?))))
        .ok_or_else(|| Code::Unauthorized.because("the request carries no token or session ID"))
}

pub fn credential<'a>(token: &'a str, config: &Config, now: Millis) -> Result<Credential<'a>> {
    if let Some(secret) = &config.enroll_token
        && is_secret(secret, token)?
    {
        return Ok(Credential::Verified(Grant::Enrolment));
    }
    if !token.starts_with(TICKET_PREFIX) {
        return Jwt::parse(token, config).map(Credential::Jwt);
    }
    let ticket = Ticket::verify(token, config, now)?;
    let user = Id(ticket.user);
    Ok(Credential::Verified(match ticket.purpose {
        Purpose::Renewal { device } => Grant::Renewal { user, device: Id(device) },
        Purpose::Pairing => Grant::Pairing { user, salt: ticket.salt },
        Purpose::Session { .. } => return Err(Code::Unauthorized.because("a session cannot renew itself")),
    }))
}

pub fn check_metrics_token(token: &str, config: &Config) -> Result<()> {
    match &config.metrics_token {
        Some(secret) if is_secret(secret, token)? => Ok(()),
        _ => Err(Code::Unauthorized.because("metrics need the Worker's METRICS_TOKEN as a bearer token")),
    }
}

impl Call {
    pub fn open(grant: Grant, body: &[u8]) -> Result<Call> {
        let mut hello: Hello = serde_json::from_slice(body)
            .map_err(|_| Code::InvalidRequest.because("the body must be JSON with `seed` and `name`"))?;
        hello.name = hello.name.chars().take(LONGEST_NAME).collect();
        let user = match grant {
            Grant::Enrolment => enrolled_by(hello.seed),
            Grant::Renewal { device, .. } if device != device_of(hello.seed) => {
                return Err(Code::Unauthorized.because("the credential is another device's"));
            }
            Grant::Jwt(user) | Grant::Renewal { user, .. } | Grant::Pairing { user, .. } => user,
        };
        if hello.user.is_some_and(|bound| bound != user) {
            return Err(wrong_user());
        }
        Ok(Call::Open { user, grant, hello })
    }

    pub fn with_session(token: &str, task: Task, config: &Config, now: Millis) -> Result<Call> {
        let Ticket { user, expires, purpose, .. } = Ticket::verify(token, config, now)?;
        let Purpose::Session { device, generation, enrolled } = purpose else {
            return Err(Code::Unauthorized.because("the request needs a session ID from /v1/session"));
        };
        let session = Session { user: Id(user), device: Id(device), generation, enrolled, expires };
        Ok(Call::Do { session, task })
    }

    pub fn user(&self) -> Id {
        match self {
            Call::Open { user, .. } | Call::Do { session: Session { user, .. }, .. } => *user,
        }
    }
}

pub fn status_of(error: &Error) -> u16 {
    match error.code {
        Code::Unauthorized | Code::TokenExpired => 401,
        Code::OriginRefused | Code::Revoked | Code::WrongUser => 403,
        Code::NotFound => 404,
        Code::AccountDeleted => 410,
        Code::TooLarge | Code::QuotaExceeded => 413,
        Code::RateLimited => 429,
        Code::NotConfigured | Code::Unavailable => 503,
        _ => 400,
    }
}
