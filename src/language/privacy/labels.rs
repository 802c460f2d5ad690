//! The values that a label such as "password", PIN or 密钥 gives away.
//!
//! The more a value looks like a secret by itself, the looser its tie to the label may be. A plain word must
//! follow "password is" directly; `Xk9#mP2v` need only be near.

use std::ops::Range;

use super::secrets::in_token;
use super::values::{candidates, is_key, is_placeholder, is_remark, strength};
use super::{Span, label, run_end};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{fold, is_han, is_spaced, lead, tail};

lists!("secrets.txt" as Phrases: LOCKS, PUBLIC_KEYS, pub TIES, LOOSE_TIES, NOT_SECRET_BEFORE, BACK_TIES);

/// How many bytes after a label are searched.
const REACH: usize = 200;

/// The kinds of label. `secrets.txt` lists each.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Password,
    Short,
    Answer,
    Login,
    Pin,
    Code,
    CardCode,
    Key,
}

/// The secrets around the label at `at`.
pub fn values(text: &str, at: Range<usize>, kind: Label) -> Vec<Span> {
    let Some(end) = label_end(text, &at, kind) else { return Vec::new() };
    let near = Near {
        text,
        at: at.start..end,
        before: label(text, at.start),
        after: fold(lead(&text[end..], REACH)),
    };
    let named = |kind, ranges: Vec<Range<usize>>| {
        ranges.into_iter().map(|range| Span::new(kind, range)).collect::<Vec<_>>()
    };
    let has_lock = || {
        LOCKS.within(tail(&near.before, 28))
            || LOCKS.within(sentence(lead(&near.after, 40)))
            || text[at.clone()].starts_with(is_han)
    };
    let tied = |allows_words| Vec::from_iter(near.tied(allows_words));
    match kind {
        Label::Answer
            if phrases!("security question|secret question|recovery question|密保|安全问题")
                .within(&near.before)
                || !phrases!("answer|答案").opens(&near.name()) =>
        {
            named("password", Vec::from_iter(near.answer()))
        }
        Label::Answer => Vec::new(),
        Label::Password => named(
            "password",
            [
                tied(true),
                near.digits(if near.name().starts_with(is_han) { 3 } else { 4 }, 20),
                near.strong(1),
                near.earlier(true),
            ]
            .concat(),
        ),
        Label::Short => {
            let is_secret = text[at].eq_ignore_ascii_case("secret");
            let keys = if is_secret { near.keys() } else { Vec::new() };
            // "My secret is patience" and "the pass is closed" give nothing away.
            let is_login = near.before.ends_with('_') && !near.is_prose()
                || !is_secret
                    && (phrases!("user|username|login|email|usuario|wifi|@").within(&near.before)
                        || phrases!("my|mi").closes(&near.before)
                        || phrases!("wifi|wi-fi|router").within(lead(&near.after, 20)));
            if keys.is_empty() { named("password", tied(is_login)) } else { named("key", keys) }
        }
        Label::Login => named("password", [near.login(), near.earlier(false)].concat()),
        Label::Code if !has_lock() || NOT_SECRET_BEFORE.closes(&near.before) => Vec::new(),
        // In India a PIN code is a postcode.
        Label::Pin if near.name() == "pin code" && phrases!("for|of").opens(&near.after) && !has_lock() => {
            Vec::new()
        }
        Label::Pin | Label::Code => {
            let listed = if kind == Label::Pin
                && phrases!("codes|backup code|recovery code|恢复码|备用码").closes(&near.name())
            {
                near.listed()
            } else {
                Vec::new()
            };
            let fewest = if near.before.contains("card") || text[near.at.clone()].len() > 12 { 3 } else { 4 };
            named(
                "password",
                [
                    near.digits(fewest, 12),
                    near.strong(if near.name() == "pin" { 3 } else { 2 }),
                    tied(false),
                    near.earlier(false),
                    listed,
                ]
                .concat(),
            )
        }
        Label::CardCode => named("card", near.digits(3, 4)),
        Label::Key if PUBLIC_KEYS.closes(near.before.trim_end_matches(['_', '-'])) => Vec::new(),
        Label::Key => named("key", near.keys()),
    }
}

/// Where the label ends, if it is a whole word or the end of a name in code, such as `dbPassword` or `PASSWORD_2`.
fn label_end(text: &str, at: &Range<usize>, kind: Label) -> Option<usize> {
    let (before, word, after) = (&text[..at.start], &text[at.clone()], &text[at.end..]);
    let is_hump =
        kind != Label::Login && word.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
    let may_be_compound =
        word.len() >= 6 && matches!(kind, Label::Password | Label::Key) && !before.ends_with('1');
    if word.starts_with(is_spaced) && before.ends_with(is_spaced) && !is_hump && !may_be_compound {
        return None;
    }
    let name = run_end(lead(text, at.end + 24), at.end, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_suffixed = after.starts_with(|c: char| c == '_' || c.is_ascii_digit())
        && text[name..].trim_start_matches([' ', '"']).starts_with(['=', ':'])
        && !phrases!("length|len|min|max|file|path|url|hash|policy|field|expiry|id|name|type|count|reset")
            .within(&fold(&text[at.end..name]));
    match word.ends_with(is_spaced) && after.starts_with(|c| is_spaced(c) || c == '_') {
        true if is_suffixed => Some(name),
        true if kind == Label::Pin && after.starts_with(|c: char| c.is_ascii_digit()) => Some(at.end),
        true => None,
        false => Some(at.end),
    }
}

/// `text` up to the end of its first sentence.
pub fn sentence(text: &str) -> &str {
    let stops = [". ", "? ", "! ", "\n", "。", "？", "！"];
    &text[..stops.iter().filter_map(|stop| text.find(stop)).min().unwrap_or(text.len())]
}

/// A label, with the folded text on each side of it.
pub struct Near<'a> {
    pub text: &'a str,
    pub at: Range<usize>,
    pub before: String,
    pub after: String,
}

impl Near<'_> {
    fn is_prose(&self) -> bool {
        !self.after.trim_start_matches([' ', '"', '\'', '*']).starts_with([':', '=', '：'])
    }

    /// The label itself, folded.
    pub fn name(&self) -> String {
        fold(&self.text[self.at.clone()])
    }

    /// The folded text between the label and `value`, unless it says that the value is something else.
    fn gap(&self, value: &Range<usize>) -> Option<&str> {
        let gap = self
            .after
            .get(..value.start - self.at.end)?
            .trim_end_matches([' ', '"', '\'', '`', '*', '(', '“', '「']);
        let named = TIES
            .strip_end(gap)
            .filter(|rest| !rest.is_empty() && !phrases!("for|to|on|of").opens(rest))
            .unwrap_or(gap);
        (!NOT_SECRET_BEFORE.closes(named)).then_some(gap)
    }

    fn later(&self) -> impl Iterator<Item = Range<usize>> {
        candidates(self.text, self.at.end..self.at.end + self.after.len())
    }

    /// The values after the label that have at least the strength `least`, or more where they are further off.
    fn strong(&self, least: u8) -> Vec<Range<usize>> {
        let fits = |value: &Range<usize>| {
            let has = strength(&self.text[value.clone()]);
            has >= least
                && self.gap(value).is_some_and(|gap| {
                    let is_tied = TIES.closes(gap)
                        || LOOSE_TIES.closes(gap)
                        || gap.ends_with(['?', '？', '\n', '|', ',', '，']);
                    let doubts = u8::from(!is_tied && (gap.len() > 32 || sentence(gap).len() < gap.len()))
                        + u8::from(sentence(gap).len() < gap.len() && gap.len() > 60);
                    has >= least + doubts
                })
        };
        self.later().filter(fits).collect()
    }

    /// The value in "X is my password" or "I tried X as the PIN".
    fn earlier(&self, allows_words: bool) -> Vec<Range<usize>> {
        let from = self.at.start - tail(&self.text[..self.at.start], 80).len();
        let from = from + self.text[from..self.at.start].rfind('\n').map_or(0, |at| at + 1);
        let fits = |value: &Range<usize>| {
            let has = strength(&self.text[value.clone()]);
            if has == 0 && !allows_words && !self.text[value.start..].starts_with(char::is_numeric) {
                return false;
            }
            let Some(gap) = self.text.get(value.end..self.at.start).map(fold) else { return false };
            let (word, before) = (&self.text[value.clone()], label(self.text, value.start));
            let is_quoted = gap.starts_with(['"', '\'', '”']) && before.ends_with(['"', '\'', '“']);
            let gap = gap.trim_start_matches([' ', '"', '\'', '`', '*', '”', '」']);
            let before = before.trim_end_matches([' ', '"', '\'', '`', '*', '“', '「']);
            let names = BACK_TIES
                .strip(gap.trim_start_matches([',', '，', '.', '-', '—', ' ']))
                .is_some_and(|rest| rest.len() <= 24 && !rest.contains([',', '.', '，']));
            let was_typed =
                phrases!("i use|try|tried|typed|typing|entered|entering|put in|输入|输了|试了|用")
                    .closes(before)
                    || phrases!("set|changed").within(before)
                        && phrases!("to").closes(before)
                        && !is_year(word)
                        && sentence(gap) == gap
                    || phrases!("is").has(before) && gap.is_empty();
            let opens_clause =
                !before.ends_with(is_spaced) || phrases!("think|btw|fyi|and|so|ok").closes(before);
            let is_number = (4..=12).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit());
            let is_plain = allows_words
                && word.len() >= 5
                && (opens_clause && phrases!("is my|is our").opens(gap) || is_quoted)
                && !is_remark(word);
            ((names || was_typed) && (has > 0 || is_number) || names && is_plain || has == 3 && allows_words)
                && !NOT_SECRET_BEFORE.closes(before)
        };
        candidates(self.text, from..self.at.start).filter(fits).collect()
    }

    /// The first number after the label that has `fewest` to `most` digits, in groups or spelled out.
    fn digits(&self, fewest: usize, most: usize) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut from = 0;
        while let Some((start, (length, count))) = (from..self.after.len().min(72)).find_map(|at| {
            let is_start = self.after.is_char_boundary(at) && !self.after[..at].ends_with(is_spaced);
            Some((at, digit_run(is_start.then(|| &self.after[at..])?)?))
        }) {
            from = start + length;
            let range = self.at.end + start..self.at.end + from;
            let Some(gap) = self.gap(&range).map(|gap| gap.trim_end_matches(['#', '*'])) else { continue };
            // A long number needs no tie of its own in a sentence that has one: "it is my birthday 14031979".
            let is_tied = !gap.contains(char::is_alphanumeric)
                || TIES.closes(gap)
                || gap.len() <= 18 && gap.ends_with(is_han) && !phrases!("第|共|了|于|在|到").closes(gap)
                || phrases!("to|from|with|,|auf|a|en|para").closes(gap)
                    && !self.after[start..from].contains(['-', '.'])
                    && !is_year(&self.after[start..from])
                || count >= 6 && TIES.within(gap) && !phrases!("like|such as").within(gap) && length == count;
            let is_near = sentence(gap).len() == gap.len() || gap.len() < 24;
            let is_amount =
                phrases!("times|characters|digits|dollars|euros|years|bits|bit|iterations|%|年|次|元|位")
                    .opens(&self.after[from..]);
            if (fewest..=most).contains(&count) && is_tied && is_near && !is_amount {
                found.push(range);
            }
        }
        found
    }

    /// Each of a list of recovery codes.
    fn listed(&self) -> Vec<Range<usize>> {
        let is_code = |value: &Range<usize>| {
            let code = &self.text[value.clone()];
            code.len() >= 5
                && code.contains(|c: char| c.is_ascii_digit())
                && !code.contains("digit")
                && !code.contains("char")
        };
        let all = candidates(self.text, self.at.end..lead(self.text, self.at.end + 2 * REACH).len());
        let mut rest =
            all.enumerate().skip_while(|(n, value)| *n < 8 && !is_code(value)).map(|(_, value)| value);
        rest.by_ref().filter(|value| value.len() > 3).take_while(is_code).collect()
    }

    /// The password in "login: ana / X", `admin:X` or "the wifi is X".
    fn login(&self) -> Vec<Range<usize>> {
        let is_account =
            phrases!("user|username|user name|ssid|benutzer|usuario|utente|identifiant|账号|帐号|用户名")
                .has(&self.name());
        let clause = sentence(lead(&self.after, 80));
        let pair = clause.match_indices(['/', ':', '|']).find_map(|(at, mark)| {
            let (left, right) = (clause[..at].trim_end(), clause[at + 1..].trim_start());
            let is_bare = left.is_empty() && phrases!("admin|root").has(&self.name());
            let is_spaced_colon = mark == ":" && right.len() + at + 1 < clause.len();
            let is_path = left.contains('/')
                || self.before.ends_with(['/', '.', '-', '_'])
                || clause.starts_with(['.', '-']);
            let start = self.at.end + clause.len() - right.len();
            let value = candidates(
                self.text,
                start..start + usize::from(right.starts_with(|c: char| c.is_ascii_graphic())),
            )
            .next()?;
            let word = &self.text[value.clone()];
            let is_given = TIES.within(left)
                && left.split(' ').count() <= 8
                && clause[at..].starts_with("/ ")
                && word.len() >= 5
                && !is_remark(word)
                && right.trim_end_matches('.').len() == word.len()
                && TIES.closes(left.rsplit_once(' ')?.0);
            let fits = strength(word) > 0
                || is_given
                || word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_digit());
            (fits && (is_bare || !left.is_empty()) && !is_spaced_colon && !is_path).then_some(value)
        });
        // What comes straight after "username" is the name.
        let is_name = |value: &Range<usize>| is_account && value.start <= self.tie().0 + 1;
        let in_clause = |value: &Range<usize>| value.start < self.at.end + clause.len();
        let is_role = phrases!("admin|root|auth|login|logon").has(&self.name());
        let mut found = self.strong(if is_account || is_role { 2 } else { 1 });
        found.retain(|value| {
            !is_name(value)
                && in_clause(value)
                && (strength(&self.text[value.clone()]) == 3 || !is_account && pair.is_none())
        });
        found.extend(pair);
        found
    }

    fn keys(&self) -> Vec<Range<usize>> {
        let (text, (start, tie)) = (self.text, self.tie());
        let scheme = phrases!("basic|token|bearer")
            .find(&self.after[start - self.at.end..])
            .filter(|word| word.start == 0);
        let start = scheme.map_or(start, |word| start + word.end);
        let first = candidates(text, start..lead(text, start + 4).len()).next().map(|value| {
            // A cookie's value follows its name.
            let named = text[value.clone()].trim_end_matches('=').find('=').filter(|at| *at < 24);
            let value = named.map_or(value.start, |at| value.start + at + 1)..value.end;
            let end = text[value.clone()].find(['&', ';', '<']).map_or(value.end, |at| value.start + at);
            value.start..end
        });
        let is_secret = |value: &Range<usize>| {
            !text[value.clone()].starts_with('-')
                && is_key(&text[value.clone()])
                && !is_placeholder(&text[value.clone()])
        };
        // A key read out in groups, as in "JBSW Y3DP EHPK 3PXP".
        let is_group = |group: &&str| {
            (4..=6).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let groups: Vec<&str> =
            lead(&text[start..], 100).split([' ', '.', ',', '\n']).take_while(is_group).collect();
        if TIES.within(tie)
            && groups.len() >= 4
            && 2 * groups.iter().filter(|group| group.contains(char::is_numeric)).count() >= groups.len()
        {
            return Vec::from_iter(Some(
                start..start + groups.iter().map(|group| group.len() + 1).sum::<usize>() - 1,
            ));
        }
        let is_long = |value: &Range<usize>| {
            let longest =
                text[value.clone()].split(['-', '_', '.', '/', ':']).map(str::len).max().unwrap_or(0);
            longest >= 16
                && text.as_bytes()[value.clone()]
                    .windows(2)
                    .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
                    .count()
                    >= 3
                && !text[value.clone()].contains("://")
        };
        let from = self.at.start - tail(&text[..self.at.start], 120).len();
        let names = |value: &Range<usize>| {
            text.get(value.end..self.at.start).is_some_and(|gap| {
                gap.len() < 32 && phrases!("is my|is the|is our|as the|as my|是").opens(&fold(gap))
            })
        };
        let earlier = candidates(text, from..self.at.start).filter(|value| value.len() >= 16).filter(names);
        let later = self.later().filter(|value| {
            value.len() >= 16
                && self.gap(value).is_some_and(|gap| gap.len() < 80 && !gap.trim_end().contains('\n'))
                && !text[value.clone()].trim_end_matches('=').contains('=')
        });
        let mut found = Vec::from_iter(first.filter(|value| {
            is_secret(value) && (TIES.within(tie) || tie.is_empty() && value.start <= start + 1)
        }));
        found.extend(earlier.chain(later).filter(|value| is_secret(value) && is_long(value)));
        // Only the start of a very long key has been read.
        for value in found.iter_mut().filter(|value| value.len() > 400) {
            value.end = run_end(text, value.end, |byte| in_token(byte) || b"+/=.".contains(&byte));
        }
        found
    }
}

fn is_year(digits: &str) -> bool {
    digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"))
}

/// The length and the count of the digits that open folded `text`: "4821", "48-21", "four eight two one", 四八二一.
fn digit_run(text: &str) -> Option<(usize, usize)> {
    let spelled =
        phrases!("zero|oh|one|two|three|four|five|six|seven|eight|nine|零|〇|幺|一|二|三|四|五|六|七|八|九");
    let (mut rest, mut end, mut count) = (text, 0, 0);
    while let Some(length) = rest.starts_with(|c: char| c.is_ascii_digit()).then_some(1).or_else(|| {
        spelled
            .find(lead(rest, 6))
            .filter(|word| word.start == 0 && (count == 0 || !text.starts_with(|c: char| c.is_ascii_digit())))
            .map(|word| word.end)
    }) {
        (end, count) = (text.len() - rest.len() + length, count + 1);
        rest = text[end..].strip_prefix([' ', '-']).unwrap_or(&text[end..]);
    }
    (count > 0 && !text[end..].starts_with(is_spaced)).then_some((end, count))
}
