//! Keys and passwords that need no label: known by their issuer's prefix, their shape or their place in an address.

use std::ops::Range;

use super::secrets::in_token;
use super::values::{candidates, in_value, is_placeholder, is_variable, looks_random, strength, trimmed};
use super::{Span, run_end};
use crate::language::lists::lists;
use crate::language::text::{lead, tail};

lists!("secrets.txt" as Prefixes: KEY_PREFIXES);

struct Prefixes(Vec<&'static str>);

impl Prefixes {
    fn new(list: &'static str) -> Prefixes {
        Prefixes(list.split('|').collect())
    }
}

/// A key with a known prefix, a JSON Web Token or a PEM private key, at `token`.
pub fn by_prefix(text: &str, token: Range<usize>) -> Option<Span> {
    let word = &text[token.clone()];
    if (word.starts_with("KEY---") || lead(&text[token.start..], 12) == "KEY BLOCK---")
        && text[..token.start].ends_with("PRIVATE ")
    {
        let start = token.start - tail(&text[..token.start], 40).rsplit_once("-----BEGIN")?.1.len() - 10;
        let token = token.start..run_end(text, token.start + 4, in_token);
        let body =
            run_end(text, token.end, |byte| byte.is_ascii_alphanumeric() || b"+/=\r\n\\ :,".contains(&byte));
        let closed =
            text[body..].starts_with("-----END").then(|| lead(&text[body + 8..], 60).find("-----")).flatten();
        // A key cut short ends with its last full line of base64.
        let open =
            || run_end(text, token.end, |byte| byte.is_ascii_alphanumeric() || b"+/=\r\n\\".contains(&byte));
        let end = closed.map_or_else(open, |at| body + at + 13);
        return (end > token.end).then(|| Span::new("key", start..end));
    }
    if word.len() < 14 {
        return None;
    }
    if word.starts_with("eyJ") && text[token.end..].starts_with(".ey")
        || text[..token.start].ends_with("SG.") && word.len() == 22
        || ["ya29.", "hvs."].iter().any(|prefix| text[..token.start].ends_with(prefix))
    {
        let end = run_end(text, token.start, |byte| in_token(byte) || byte == b'.');
        return Some(Span::new("key", token.start..text[..end].trim_end_matches('.').len()));
    }
    let prefix = KEY_PREFIXES.0.iter().find(|prefix| word.starts_with(**prefix))?;
    let body = &word[prefix.len()..];
    // A name in code, such as `hf_hub_download_v2`, is short words throughout.
    let longest = body.split(['-', '_']).map(str::len).max()?;
    let likely = longest >= 16
        || body.starts_with("ant-")
        || body.starts_with("proj-")
        || longest >= 10 && looks_random(body) && !body.starts_with("learn");
    likely.then_some(Span::new("key", token))
}

/// The password in `scheme://user:password@host`, where `start` follows the slashes.
pub fn in_url(text: &str, start: usize) -> Option<Span> {
    let address = lead(&text[start..], 256).split(|c: char| !c.is_ascii_graphic() || c == '"').next()?;
    let (user, password) =
        address.rsplit_once('@')?.0.split_once(':').filter(|(user, _)| !user.contains('/'))?;
    // Digits and a slash are a port and a path.
    password.trim_start_matches(char::is_numeric).strip_prefix('/').is_none().then_some(())?;
    let start = start + user.len() + 1;
    let is_example = user.starts_with("user") && password == "password";
    (!is_placeholder(password) && !is_variable(password) && !is_example)
        .then_some(Span::new("password", start..start + password.len()))
}

/// The secret half of an AWS key, which has no prefix and is pasted after the half that ends at `from`.
pub fn after_aws_id(text: &str, from: usize) -> Option<Span> {
    let is_half = |value: &Range<usize>| value.len() == 40 && looks_random(&text[value.clone()]);
    candidates(text, from..lead(text, from + 80).len()).find(is_half).map(|value| Span::new("key", value))
}

/// A Telegram bot's token, or a value at `token` with the capitals, digits and symbols that only a password has.
pub fn by_shape(text: &str, token: Range<usize>) -> Option<Span> {
    if (8..=10).contains(&token.len()) && text[token.end..].starts_with(":AA") {
        let end = run_end(text, token.end + 1, in_token);
        return (end - token.end > 30).then(|| Span::new("key", token.start..end));
    }
    let has_symbol_at = |at: usize| text.as_bytes().get(at).is_some_and(|byte| b"!@#$%&*".contains(byte));
    (has_symbol_at(token.end) || has_symbol_at(token.start.wrapping_sub(1))).then_some(())?;
    let (before, after) = (tail(&text[..token.start], 40), lead(&text[token.end..], 40));
    let start = token.start - (before.len() - before.trim_end_matches(in_value).len());
    let range = trimmed(text, start..token.end + after.len() - after.trim_start_matches(in_value).len());
    let value = &text[range.clone()];
    let inner = value.trim_matches(|c: char| !c.is_alphanumeric());
    let has_inner_symbol = inner.contains(['!', '@', '#', '$', '%', '&']);
    // Formulas, spreadsheet cells and URL escapes have symbols too.
    let is_formula = value.contains(['.', '^', '"', '\'', ';', '|', '?', '-'])
        || value.split_once(['$', '!']).is_some_and(|(name, field)| {
            field.starts_with(char::is_uppercase)
                && !name.contains(['@', '#', '%', '&'])
                && !field.contains(['!', '@', '#', '$', '%', '&'])
        })
        || value.starts_with(['$', '#', '@', '&'])
        || value.contains("%2");
    let is_shaped = (8..=32).contains(&value.len())
        && !is_formula
        && (has_inner_symbol || value.len() == text.trim().len());
    (is_shaped
        && value.chars().filter(|c| c.is_lowercase()).count() >= 2
        && (strength(value) == 3 || strength(value) == 2 && inner.contains('!')))
    .then(|| Span::new("password", range))
}

/// The rest of a webhook's address, which is all that it takes to post to it.
pub fn in_webhook(text: &str, start: usize) -> Option<Span> {
    let end = run_end(text, start, |byte| in_token(byte) || b"/:@".contains(&byte));
    (end - start >= 16 && looks_random(&text[start..end])).then(|| Span::new("key", start..end))
}

/// The password in `user:password@host`, or after an e-mail address as in `ana@example.com / password`.
pub fn around_at(text: &str, at: usize) -> Option<Span> {
    let host = run_end(lead(text, at + 64), at + 1, |byte| in_token(byte) || byte == b'.');
    let word = (host > at + 1).then(|| tail(&text[..at], 64))?.rsplit(|c| !in_value(c)).next()?;
    if let Some((_, password)) =
        word.split_once(':').filter(|(user, _)| !user.ends_with("mailto") && !word.contains('/'))
    {
        let is_server = text[host..].starts_with([':', '(', '/']) || !text[at..host].contains('.');
        if is_server && strength(password) > 0 {
            return Some(Span::new("password", at - password.len()..at));
        }
    }
    let rest = lead(&text[host..], 8).trim_start_matches(' ');
    let value = rest.strip_prefix(['/', ':', '|', ',', '-']).map(|value| value.trim_start_matches(' '));
    let start = host + lead(&text[host..], 8).len() - value.unwrap_or(rest).len();
    let found = candidates(text, start..lead(text, start + 1).len())
        .next()
        .filter(|_| text[at..host].contains('.') && !word.is_empty())?;
    let least = if rest.starts_with(['/', ':']) { 1 } else { 2 };
    (strength(&text[found.clone()]) >= least && !word.contains('/') && word != "git")
        .then(|| Span::new("password", found))
}
