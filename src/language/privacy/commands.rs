//! Passwords on command lines and in calls, where a flag or a position gives them away.

use std::ops::Range;

use super::Span;
use super::values::{in_value, is_placeholder, is_variable, strength};
use crate::language::phrases::phrases;
use crate::language::text::{fold, lead, quotations, tail};

/// The password among the arguments of the program named at `at`, which end by `end`.
pub fn password(text: &str, at: Range<usize>, end: usize) -> Option<Span> {
    let text = &text[..end];
    if text[..at.end].ends_with('(') {
        return in_call(text, at);
    }
    let program = fold(&text[at.clone()]);
    if matches!(&*program, "chpasswd" | "sudo -s") {
        let piped =
            tail(&text[..at.start], 120).rsplit_once("echo ").filter(|(_, piped)| piped.contains('|'))?.1;
        let value = arguments(text, at.start - piped.len())
            .into_iter()
            .find(|one| !text[one.clone()].starts_with('-'))?;
        return secret(text, after(text, &value, ':').unwrap_or(value));
    }
    let flags: &[&str] = match &*program {
        "redis-cli" => &["-a"],
        "ssh-keygen" => &["-N", "-P"],
        "ldapsearch" | "ldapadd" | "ldapmodify" => &["-w"],
        "openssl" => &["-k"],
        "zip" | "unzip" | "sqlcmd" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => &["-P"],
        "curl" | "wget" | "lftp" | "rabbitmqctl" | "wpa_passphrase" | "http -a" | "smbclient" | "sqlplus"
        | "htpasswd" | "net use" | "net user" => &[],
        _ => &["-p"],
    };
    let arguments = arguments(text, at.end);
    let value = arguments.iter().enumerate().find_map(|(n, argument)| {
        let (word, previous) =
            (&text[argument.clone()], n.checked_sub(1).map_or("", |n| &text[arguments[n].clone()]));
        // MySQL's -p takes its password with no space, and a word after it is the database.
        let takes_next = flags.contains(&previous)
            && (!program.starts_with('m') || !program.contains("sql") || strength(word) > 1);
        match &*program {
            _ if takes_next && !word.starts_with('-') => Some(argument.clone()),
            _ if word.len() > 4
                && flags.iter().any(|flag| word.starts_with(flag))
                && !word.starts_with("-pass") =>
            {
                Some(unquoted(text, argument.start + 2..argument.end))
            }
            _ if matches!(previous, "-u" | "--user" | "-U" | "--proxy-user")
                || word.starts_with("--user=")
                || word.starts_with("pass:") =>
            {
                after(text, argument, ':')
                    .or_else(|| after(text, argument, '%'))
                    .or_else(|| after(text, argument, ','))
            }
            "http -a" if n == 0 => after(text, argument, ':'),
            "sqlplus" if n == 0 => after(text, argument, '/')
                .map(|rest| rest.start..text[rest.clone()].rfind('@').map_or(rest.end, |at| rest.start + at)),
            "htpasswd" | "net use" | "net user" | "rabbitmqctl" | "wpa_passphrase"
                if n > 0 && !word.starts_with('/') && strength(word) > 0 =>
            {
                Some(argument.clone())
            }
            _ => None,
        }
    })?;
    secret(text, value)
}

/// The password in `login("ana", "X")`, or in a call that takes a host first.
fn in_call(text: &str, at: Range<usize>) -> Option<Span> {
    let place = if phrases!("mysqli_connect|mysqli|getconnection|pdo").opens(&fold(&text[at.clone()])) {
        2
    } else {
        1
    };
    let list = lead(&text[at.end..], 300).split(['\n', ')']).next()?;
    let start = list.match_indices(',').nth(place - 1)?.0 + 1;
    let quote = quotations(&list[start..]).into_iter().next().filter(|quote| quote.start <= 1)?;
    let value = unquoted(text, at.end + start + quote.start..at.end + start + quote.end);
    secret(text, value.clone())
        .filter(|_| !fold(&text[value.clone()]).contains("password") && !text[value].contains(' '))
}

fn secret(text: &str, value: Range<usize>) -> Option<Span> {
    let word = &text[value.clone()];
    (!is_placeholder(word) && !is_variable(word)).then(|| Span::new("password", value))
}

/// What follows the first `mark` in `argument`.
fn after(text: &str, argument: &Range<usize>, mark: char) -> Option<Range<usize>> {
    Some(unquoted(text, argument.start + text[argument.clone()].find(mark)? + 1..argument.end))
}

fn unquoted(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(['"', '\'']);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(['"', '\'', '`']).len()
}

/// The arguments from `from` to the end of the command, without their quotation marks.
fn arguments(text: &str, from: usize) -> Vec<Range<usize>> {
    let (mut found, mut start, mut quote) = (Vec::new(), from, None);
    let line = lead(&text[from..], 400);
    for (at, c) in line.char_indices().chain([(line.len(), '\n')]).map(|(at, c)| (from + at, c)) {
        match (quote, c) {
            (Some(open), _) if c != '\n' => quote = quote.filter(|_| c != open),
            (None, '"' | '\'') => quote = Some(c),
            _ if in_value(c) => {}
            _ => {
                found
                    .extend(Some(start..at).filter(|word| !word.is_empty()).map(|word| unquoted(text, word)));
                start = at + c.len_utf8();
                if c == '\n' && !text[..at].ends_with('\\') {
                    break;
                }
            }
        }
    }
    found
}
