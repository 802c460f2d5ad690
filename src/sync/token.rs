//! What the app's `token` is, and which credentials a device may send in its place.

use super::identity::{claimed_by_jwt, claimed_by_ticket, wrong_user};
use super::keys::PAIRING_SECRET_LENGTH;
use super::state::State;
use crate::base::{Code, Id, Result};

pub enum Token<'a> {
    None,
    Jwt {
        text: &'a str,
        user: Id,
    },
    /// Only the ticket is ever sent.
    Pairing {
        ticket: &'a str,
        secret: &'a str,
        user: Id,
    },
    /// The enrolment token, or something that the Worker will refuse.
    Other(&'a str),
}

impl<'a> Token<'a> {
    pub fn read(text: &'a str) -> Result<Token<'a>> {
        let text = text.trim();
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Code::Unauthorized.because("the token holds spaces or characters outside ASCII"));
        }
        let halves = text.rsplit_once('.').filter(|(_, secret)| secret.len() == PAIRING_SECRET_LENGTH);
        let pairing = halves.and_then(|(ticket, secret)| Some((ticket, secret, claimed_by_ticket(ticket)?)));
        Ok(match (claimed_by_jwt(text), pairing) {
            (Some(user), _) => Token::Jwt { text, user },
            (None, Some((ticket, secret, user))) => Token::Pairing { ticket, secret, user },
            // A mistyped pairing code must not go out whole, as if it were the enrolment token.
            _ if text.contains('.') => {
                return Err(Code::Unauthorized
                    .because("the token is neither a JWT with `sub` nor a whole pairing code"));
            }
            _ if text.is_empty() => Token::None,
            _ => Token::Other(text),
        })
    }

    /// The credentials to try in turn. It refuses a token for another user than the vault's.
    pub fn credentials(&self, state: &State) -> Result<Vec<String>> {
        let (given, user) = match *self {
            Token::None => (None, None),
            Token::Jwt { text, user } => (Some(text), Some(user)),
            Token::Pairing { ticket, user, .. } => (Some(ticket), Some(user)),
            Token::Other(text) => (Some(text), None),
        };
        if user.zip(state.user).is_some_and(|(claimed, bound)| claimed != bound) {
            return Err(wrong_user());
        }
        let credentials: Vec<String> =
            state.renewal.as_deref().into_iter().chain(given).map(String::from).collect();
        if credentials.is_empty() {
            return Err(Code::Unauthorized
                .because("sync needs a `token`: a JWT, the enrolment token or a pairing code"));
        }
        Ok(credentials)
    }
}
