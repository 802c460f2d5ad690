//! The values that a label such as "password", PIN or 密钥 gives away.
//!
//! The more a value looks like a secret by itself, the looser its tie to the label may be. A plain word must
//! follow "password is" directly; `Xk9#mP2v` need only be near.

use std::ops::Range;

use super::codes::is_year;
use super::secrets::in_token;
use super::values::{candidates, is_key, is_placeholder, is_remark, odd_candidates, strength};
use super::{Span, label, run_end};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{fold, is_han, is_spaced, is_unspaced, lead, tail};

lists!("secrets.txt" as Phrases: LOCKS, PUBLIC_KEYS, pub TIES, LOOSE_TIES, NOT_SECRET_BEFORE, BACK_TIES, ACCOUNTS);

/// How many bytes after a label are searched.
pub const REACH: usize = 200;

/// The kinds of label. `secrets.txt` lists each.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Password,
    Short,
    Answer,
    Login,
    Pin,
    Code,
    Lock,
    Habit,
    CardCode,
    Key,
}

/// The secrets around the label at `at`, which [`label_end`] has accepted. They are looked for within `room`.
pub fn values(text: &str, at: Range<usize>, kind: Label, room: Range<usize>) -> Vec<Span> {
    let near = Near {
        text,
        at: at.clone(),
        from: room.start.min(at.start),
        name: fold(&text[at.clone()]),
        before: label(text, at.start),
        after: fold(lead(&text[at.end..room.end.max(at.end)], REACH)),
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
                || phrases!("security question|secret question").within(lead(&near.after, 32))
                || !phrases!("answer|答案").opens(&near.name) =>
        {
            named("password", Vec::from_iter(near.answer()))
        }
        Label::Answer => Vec::new(),
        Label::Password => named(
            "password",
            [
                tied(true),
                near.digits(if near.name.starts_with(is_han) { 3 } else { 4 }, 20),
                near.strong(1),
                near.grouped(),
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
                    && (!near.is_prose() && lead(&near.after, 4).contains(['"', '\''])
                        || phrases!("user|username|login|email|usuario|wifi|@").within(&near.before)
                        || phrases!("my|mi").closes(&near.before)
                        || phrases!("wifi|wi-fi|router").within(lead(&near.after, 20)));
            if !keys.is_empty() {
                return named("key", keys);
            }
            let is_account = !is_secret && ACCOUNTS.within(tail(&near.before, 24));
            let loose =
                if is_account { [near.strong(1), near.digits(6, 12)].concat() } else { near.strong(3) };
            named("password", [tied(is_login || is_account), loose, near.earlier(false)].concat())
        }
        Label::Login => named("password", [near.login(), near.earlier(false)].concat()),
        Label::Lock => named("password", near.lock_code()),
        Label::Habit if ACCOUNTS.within(sentence(&near.after)) || ACCOUNTS.within(&near.before) => {
            let beside = at.start - tail(&text[..at.start], 32).len()..at.end + lead(&near.after, 16).len();
            let is_password = |value: &Range<usize>| {
                let word = &text[value.clone()];
                value.end + 4 >= at.start
                    && word.len() >= 8
                    && strength(word) > 0
                    && word.matches(char::is_lowercase).count() >= 4
            };
            named("password", odd_candidates(text, beside).filter(is_password).collect())
        }
        Label::Habit => Vec::new(),
        Label::Code if !has_lock() || NOT_SECRET_BEFORE.closes(&near.before) => Vec::new(),
        // In India a PIN code is a postcode.
        Label::Pin if near.name == "pin code" && phrases!("for|of").opens(&near.after) && !has_lock() => {
            Vec::new()
        }
        Label::Pin | Label::Code => {
            let listed = if kind == Label::Pin
                && phrases!("codes|backup code|recovery code|恢复码|备用码").closes(&near.name)
            {
                near.listed()
            } else {
                Vec::new()
            };
            let fewest = if near.before.contains("card")
                || near.name.len() > 12
                || phrases!("suitcase|luggage|briefcase|padlock").within(&near.before)
            {
                3
            } else {
                4
            };
            named(
                "password",
                [
                    near.digits(fewest, 12),
                    near.strong(if near.name == "pin" { 3 } else { 2 }),
                    near.keyed_in(),
                    tied(false),
                    near.earlier(false),
                    listed,
                ]
                .concat(),
            )
        }
        Label::CardCode => named("card", near.digits(3, 4)),
        Label::Key if PUBLIC_KEYS.closes(near.before.trim_end_matches(['_', '-'])) => Vec::new(),
        // A setting's name says more than the word alone.
        Label::Key
            if near.name.contains("secret")
                || phrases!("secret_|api_|api-|api|access_|auth_|wifi|wi-fi").closes(&near.before) =>
        {
            let keys = near.keys();
            named(
                "key",
                if keys.is_empty() {
                    tied(near.before.ends_with("secret_") && !near.is_prose())
                } else {
                    keys
                },
            )
        }
        Label::Key => named("key", near.keys()),
    }
}

/// Where the label ends, if it is a whole word or the end of a name in code, such as `dbPassword` or `PASSWORD_2`.
pub fn label_end(text: &str, at: &Range<usize>, kind: Label) -> Option<usize> {
    let (before, word, after) = (&text[..at.start], &text[at.clone()], &text[at.end..]);
    if word.starts_with(is_unspaced) {
        return Some(at.end);
    }
    let is_hump =
        kind != Label::Login && word.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
    let may_be_compound =
        word.len() >= 6 && matches!(kind, Label::Password | Label::Key) && !before.ends_with('1');
    if word.starts_with(is_spaced) && before.ends_with(is_spaced) && !is_hump && !may_be_compound {
        return None;
    }
    if !word.ends_with(is_spaced) || !after.starts_with(|c| is_spaced(c) && !is_unspaced(c) || c == '_') {
        return Some(at.end);
    }
    after.starts_with(|c: char| c == '_' || c.is_ascii_digit()).then_some(())?;
    let name = run_end(lead(text, at.end + 24), at.end, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_suffixed = lead(&text[name..], 32).trim_start_matches([' ', '"']).starts_with(['=', ':'])
        && !phrases!("length|len|min|max|file|path|url|hash|policy|field|expiry|id|name|type|count|reset")
            .within(&fold(&text[at.end..name]));
    if is_suffixed { Some(name) } else { (kind == Label::Pin && !after.starts_with('_')).then_some(at.end) }
}

/// `text` up to the end of its first sentence.
pub fn sentence(text: &str) -> &str {
    let is_stop = |at: usize| match text.as_bytes()[at] {
        b'.' | b'?' | b'!' => text[at + 1..].starts_with(' '),
        0xE3 | 0xEF => text[at..].starts_with(['。', '？', '！']),
        byte => byte == b'\n',
    };
    &text[..(0..text.len()).find(|&at| is_stop(at)).unwrap_or(text.len())]
}

/// A label, with the folded text on each side of it.
pub struct Near<'a> {
    pub text: &'a str,
    pub at: Range<usize>,
    /// Where the search for an earlier value starts.
    from: usize,
    pub name: String,
    pub before: String,
    pub after: String,
}

impl Near<'_> {
    fn is_prose(&self) -> bool {
        !self.after.trim_start_matches([' ', '"', '\'', '*']).starts_with([':', '=', '：'])
    }

    /// The folded text between the label and `value`, unless it says that the value is something else.
    pub(super) fn gap(&self, value: &Range<usize>) -> Option<&str> {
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

    pub(super) fn later(&self) -> impl Iterator<Item = Range<usize>> {
        odd_candidates(self.text, self.at.end..self.at.end + self.after.len())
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
        let from = self.at.start - tail(&self.text[self.from..self.at.start], 80).len();
        let from = from + self.text[from..self.at.start].rfind('\n').map_or(0, |at| at + 1);
        let fits = |value: &Range<usize>| {
            let has = strength(&self.text[value.clone()]);
            if has == 0
                && (value.len() < 4
                    || !allows_words && !self.text[value.start..].starts_with(char::is_numeric))
            {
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
                phrases!("i use|i used|try|tried|type|typed|typing|enter|entered|entering|put in|putting in|punch in|gave me|sent me|texted me|输入|输了|试了|填了|输的是|填的是|用")
                    .closes(before)
                    || phrases!("use|press|with").closes(before) && !is_year(word) && word.starts_with(char::is_numeric) && !word.ends_with("00")
                    || has > 0 && phrases!("one was|one is|it was|it's|it is|mine is").closes(before)
                    || gap.is_empty() && phrases!("opens|gets|unlocks").opens(&self.name) && !is_year(word)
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
        // A plain word needs "is my" or a quotation mark after it.
        if allows_words
            && (self.before.contains(['"', '\'', '”']) || phrases!("is my|is our").within(&self.before))
        {
            return candidates(self.text, from..self.at.start).filter(fits).collect();
        }
        odd_candidates(self.text, from..self.at.start).filter(fits).collect()
    }

    /// The password in "login: ana / X", `admin:X` or "the wifi is X".
    fn login(&self) -> Vec<Range<usize>> {
        if self.later().next().is_none() && !self.after.contains("/ ") {
            return Vec::new();
        }
        let is_account =
            phrases!("user|username|user name|ssid|benutzer|usuario|utente|identifiant|账号|帐号|用户名")
                .has(&self.name);
        let clause = sentence(lead(&self.after, 80));
        let pair = clause.match_indices(['/', ':', '|']).find_map(|(at, mark)| {
            let (left, right) = (clause[..at].trim_end(), clause[at + 1..].trim_start());
            let is_bare = left.is_empty() && phrases!("admin|root").has(&self.name);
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
        let is_role = phrases!("admin|root|auth|login|logon").has(&self.name);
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
        // Where labels crowd, as in `key=key=key=`, a value is judged by its first bytes.
        let is_crowded = self.after.len() + 4 <= REACH && self.at.end + self.after.len() < text.len();
        let room = lead(text, start + if is_crowded { 64 } else { 512 });
        let first = candidates(room, start..lead(text, start + 4).len()).next().map(|value| {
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
        let from = self.at.start - tail(&text[self.from..self.at.start], 120).len();
        let names = |value: &Range<usize>| {
            text.get(value.end..self.at.start).is_some_and(|gap| {
                gap.len() < 32 && phrases!("is my|is the|is our|as the|as my|是").opens(&fold(gap))
            })
        };
        let earlier =
            odd_candidates(text, from..self.at.start).filter(|value| value.len() >= 16).filter(names);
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
        for value in found.iter_mut().filter(|value| value.len() > 400 || value.end == room.len()) {
            value.end = run_end(text, value.end, |byte| in_token(byte) || b"+/=.".contains(&byte));
        }
        found
    }
}
