//! Keys and passwords: known by their issuer's prefix, or by the label before them.

use std::ops::Range;

use super::secrets::in_token;
use super::{Span, label, run_end};
use crate::language::phrases::phrases;
use crate::language::text::{first_word, fold, is_han, lead};

/// A value is judged by at most this many bytes, which keeps the scan linear.
const LONGEST: usize = 256;

const PREFIXES: &str = "sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- \
    xoxp- xoxa- xoxs- xapp- AKIA ASIA AIza GOCSPX- hf_ npm_ pypi- gsk_ xai- pplx- r8_ LTAI AKID shpat_ \
    dop_v1_ lin_api_ sbp_ nvapi- AGE-SECRET-KEY-";

/// Whether `value` is unlike a word or a name in code: it has a digit among letters, or many capitals among them.
fn looks_random(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    digits > 0 && upper + lower > 0 || 3 * upper > lower && lower > 0
}

/// A key with a known prefix, a JSON Web Token or a PEM private key, at `token`.
pub fn by_prefix(text: &str, token: Range<usize>) -> Option<Span> {
    let word = &text[token.clone()];
    if word.starts_with("KEY---") && text[..token.start].ends_with("PRIVATE ") {
        let start = token.start
            - crate::language::text::tail(&text[..token.start], 40).rsplit_once("-----BEGIN")?.1.len()
            - 10;
        let body =
            run_end(text, token.end, |byte| byte.is_ascii_alphanumeric() || b"+/=\r\n\\ :,".contains(&byte));
        let closed =
            text[body..].starts_with("-----END").then(|| lead(&text[body..], 60).find("KEY-----")).flatten();
        // A key cut short ends with its last full line of base64.
        let open =
            || run_end(text, token.end, |byte| byte.is_ascii_alphanumeric() || b"+/=\r\n\\".contains(&byte));
        return Some(Span::new("key", start..closed.map_or_else(open, |at| body + at + 8)));
    }
    if word.len() < 14 {
        return None;
    }
    if word.starts_with("eyJ") && text[token.end..].starts_with(".ey")
        || text[..token.start].ends_with("SG.") && word.len() == 22
    {
        let end = run_end(text, token.start, |byte| in_token(byte) || byte == b'.');
        return Some(Span::new("key", token.start..text[..end].trim_end_matches('.').len()));
    }
    let prefix = PREFIXES.split(' ').find(|prefix| word.starts_with(prefix))?;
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
    let authority = lead(&text[start..], 256).split(|c: char| c == '/' || !c.is_ascii_graphic()).next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    (!password.is_empty() && !is_placeholder(password))
        .then_some(Span::new("password", start..start + password.len()))
}

/// The value after "password is", "API_KEY=" or "Bearer", where `token` is the label's last word.
pub fn after_label(text: &str, token: Range<usize>) -> Option<Span> {
    let word = text[token.clone()].as_bytes();
    let ends = |end: &str| {
        word.len().checked_sub(end.len()).is_some_and(|at| word[at..].eq_ignore_ascii_case(end.as_bytes()))
    };
    let is = |whole: &str| word.len() == whole.len() && ends(whole);
    if ["password", "passwd", "passphrase", "passcode", "_pass", "_pwd"].into_iter().any(ends)
        || is("pwd")
        || is("pw")
    {
        return value(text, token.end, "password", is_password);
    }
    if is("pin") {
        return value(text, token.end, "password", |value, _| {
            (4..=8).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_digit())
        });
    }
    if is("bearer") || ends("secret") || ends("token") {
        return value(text, token.end, "key", is_key);
    }
    // A bare "key" is as often a cache's or a table's, and its value a hash.
    let owners = phrases!(
        "api|secret|private|access|license|licence|encryption|signing|auth|app|master|account|subscription|\
         recovery|openai|anthropic|stripe|aws|my|our|apikey|secretkey|accesskey|privatekey|accountkey"
    );
    let named = ends("key") && {
        let before = label(text, token.end);
        owners.closes(&before) || owners.closes(before[..before.len() - 3].trim_end_matches(['_', '-']))
    };
    named.then(|| value(text, token.end, "key", is_key))?
}

/// The value after 密码, 密钥, 口令 or 令牌, where `start` is that of 密 or 令.
pub fn after_chinese_label(text: &str, start: usize) -> Option<Span> {
    if text[start..].starts_with('令') && text[..start].ends_with('口') {
        return value(text, start + 3, "password", is_password);
    }
    match text[start..].chars().nth(1)? {
        '码' | '碼' => value(text, start + 6, "password", is_password),
        '钥' | '鑰' | '匙' | '牌' => value(text, start + 6, "key", is_key),
        _ => None,
    }
}

/// How a value is tied to its label.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Quoted,
    /// By a colon or an equals sign, or by "is" with nothing after the value.
    Firm,
    Loose,
}

fn value(text: &str, from: usize, kind: &'static str, accepts: fn(&str, Tie) -> bool) -> Option<Span> {
    let folded = fold(lead(&text[from..], 72));
    let rest = folded.trim_start_matches(['"', '\'', '*', '`']);
    let joiners =
        phrases!(":=|=>|:|：|=|is now|is still|is|was|to|就是|是|为|改成了|改成|改为|设为|设置为|设成|换成");
    // "The password for the office wifi is …"
    let aside = phrases!("for|to|on|of|at|code|number")
        .opens(rest)
        .then(|| phrases!("is|:").find(rest.split(['.', ',', '?', '\n']).next()?))
        .flatten();
    let rest = aside.map_or(rest, |at| &rest[at.start..]);
    let joiner = joiners.pick(rest);
    let rest = joiner.map_or(rest, |(_, rest)| phrases!(":|：|**").skip(rest));
    let gap = &folded[..folded.len() - rest.trim_start().len()];
    let start = from + gap.len();
    let source = lead(&text[start..], LONGEST);
    let close = match source.chars().next().filter(|_| !gap.contains("\n\n"))? {
        '“' => Some(('“', '”')),
        '「' => Some(('「', '」')),
        mark @ ('"' | '\'' | '`') => Some((mark, mark)),
        _ => None,
    };
    let (start, value, tie) =
        match close.and_then(|(open, close)| Some((open, source[open.len_utf8()..].split_once(close)?.0))) {
            Some((open, inner)) if joiner.is_some() && !inner.contains('\n') => {
                (start + open.len_utf8(), inner, Tie::Quoted)
            }
            _ if joiner.is_some()
                && kind == "password"
                && is_passphrase(source.lines().next()?)
                && (gap.contains(':') || text[..from].ends_with("phrase")) =>
            {
                (start, source.lines().next()?.trim_end_matches(['.', ' ']), Tie::Quoted)
            }
            _ => {
                let whole = source.split(|c: char| !c.is_ascii_graphic()).next()?;
                // In a query string the next parameter ends the value.
                let whole = if gap == "=" { whole.split(['&', ';']).next()? } else { whole };
                let value = whole.trim_end_matches(['.', ',', ';', '?', ')', '"', '\'', '`']);
                let after = source[value.len()..].trim_start_matches(' ');
                let last = first_word(after).0.is_empty() && !after.starts_with(is_han)
                    || after.starts_with("and ")
                    || gap == "=";
                let firm = last
                    && joiner.is_some_and(|(index, _)| index != 9)
                    && !gap.contains('\n')
                    && !after.starts_with('?');
                (start, value, if firm { Tie::Firm } else { Tie::Loose })
            }
        };
    let end = start + value.len();
    let end =
        || if value.len() + 4 < LONGEST { end } else { run_end(text, end, |byte| byte.is_ascii_graphic()) };
    (!is_placeholder(value) && accepts(value, tie)).then(|| Span::new(kind, start..end()))
}

/// A few lower-case words that make no sentence: "purple otter staple moon".
fn is_passphrase(line: &str) -> bool {
    let line = line.trim_end_matches(['.', ' ']);
    let grammar = phrases!(
        "a|an|the|is|are|be|to|of|at|in|on|for|and|or|not|no|too|very|must|should|it|you|your|my|as|with|\
         by|here|will|can"
    );
    (3..=8).contains(&line.split(' ').count())
        && line.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
        && !grammar.within(line)
}

/// Code that fetches a secret, or a stand-in for one.
fn is_placeholder(value: &str) -> bool {
    let call = value.split_once(['(', '[']).is_some_and(|(name, _)| {
        name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"._".contains(&byte))
    });
    let path = value.contains(['.', '_'])
        && value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"._".contains(&byte))
        && phrases!("env|self|this|req|request|config|settings|args|user|password|your").within(&fold(value));
    call || path
        || value.starts_with(['<', '{', '%'])
        || value.starts_with("${")
        || value.starts_with("http")
        || value.bytes().all(|byte| b"*x.-=".contains(&byte))
        || value
            .strip_prefix('$')
            .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
}

fn is_password(value: &str, tie: Tie) -> bool {
    let wordlike = value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || b"-'/".contains(&byte))
        || value.trim_end_matches(['!', ':']).bytes().all(|byte| byte.is_ascii_alphabetic())
            && !looks_random(value);
    let word = fold(value.trim_end_matches('!'));
    let remark = word.ends_with("ed")
        || word.ends_with("ing")
        || phrases!(
            "wrong|incorrect|correct|invalid|valid|weak|strong|secure|insecure|safe|unsafe|long|short|\
             empty|blank|null|none|true|false|string|str|text|password|fine|good|bad|right|okay|lost|\
             stolen|forgotten|reset|same|different|optional|mandatory|important|simple|easy|hard|\
             case-sensitive|unknown|hidden|visible|gone|there|here|what|this|that|private|unique|necessary|\
             enough|broken|public|known"
        )
        .has(&word);
    match tie {
        Tie::Quoted => !value.is_empty() && value.len() <= 200 && word != "password",
        _ if value.len() < 4 || value.len() > 200 => false,
        Tie::Firm => !wordlike || !remark,
        Tie::Loose => {
            value.bytes().any(|byte| byte.is_ascii_digit()) && value.len() >= 6 && !word.contains("-char")
                || !wordlike && value.contains(['@', '#', '$', '!'])
        }
    }
}

fn is_key(value: &str, _: Tie) -> bool {
    value.len() >= 12 && !value.contains(' ') && !value.starts_with(['/', '~', '.']) && looks_random(value)
}
