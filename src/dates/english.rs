//! The grammar of dates in English and in digits. Each rule reads from the start of a token slice and
//! returns what it read with the tokens left.

use chrono::Datelike;

use super::calendar::{Bound, Now, Part, Period, Unit, When, iso_week, weekday};
use super::lexer::Token::{self, Digits, Holiday, Month, Num, Ord, Season, Span, Weekday, Word};
use super::lexer::tokens;
use super::yearly::Yearly;
use crate::phrases::{Phrases, phrases};

type Tokens<'a> = &'a [Token<'a>];
type Read<'a, T> = Option<(T, Tokens<'a>)>;

/// Words after which an ambiguous word or number is a date.
static PREPOSITIONS: Phrases = Phrases::new(
    "in|on|since|from|during|over|until|till|through|between|before|after|by|for|of|around|dated|starting|=|>|<",
);
/// Words that can follow a date, but not a quantity or an ordinal that counts something.
static FOLLOWERS: Phrases = Phrases::new(
    "and|or|but|to|at|in|on|for|with|when|i|we|you|it|is|was|were|about|please|the|that|so|if|through|till|until|onwards|then",
);
/// Rules nest ("the end of the first week of May") no deeper than this.
const DEPTH: u8 = 4;

pub fn find(text: &str, now: Now) -> Option<Period> {
    let tokens = tokens(text);
    let mut rest = tokens.as_slice();
    while !rest.is_empty() {
        let before = &tokens[..tokens.len() - rest.len()];
        let cued =
            matches!(before, [.., Word(word)] | [.., Word(word), Word("the")] if PREPOSITIONS.has(word));
        // "Time of the year" and "day of the week" name no period.
let cued = cued && !matches!(before, [.., Span(..) | Word("time" | "times" | "part"), Word("of")] if matches!(rest, [Word("the"), ..]));
let labelled = matches!(before.last(), Some(Word(word)) if
            phrases!("$|£|€|¥|#|:|port|room|number|no|id|order|version|v|page|line|code|error|pin|score|is|x|+|*").has(word));
        let reader = Reader { now, cued, labelled, depth: 0 };
        rest = match reader.range(rest) {
            Some((Some(period), _)) => return Some(period),
            // "31 February" was read and is no date; its "February" must not be read again.
            Some((None, after)) => after,
            None => &rest[1..],
        };
    }
    None
}

#[derive(Clone, Copy)]
struct Reader {
    now: Now,
    /// What came before calls for a date.
    cued: bool,
    /// What came before calls for some other number.
    labelled: bool,
    depth: u8,
}

fn skip<'a>(mut tokens: Tokens<'a>, words: &Phrases) -> Tokens<'a> {
    while let [Word(word), rest @ ..] = tokens
        && words.has(word)
    {
        tokens = rest;
    }
    tokens
}

fn filler(tokens: Tokens) -> Tokens {
    skip(tokens, phrases!("the|of|,|-|/"))
}

/// Whether a number just read stands alone, with no noun after it.
fn stands_alone(rest: Tokens) -> bool {
    match rest.first() {
        Some(Word(word)) => {
            FOLLOWERS.has(word) || !word.starts_with(|c: char| c.is_alphanumeric() || c == '%')
        }
        Some(Span(..)) => false,
        _ => true,
    }
}

/// -1 for "last", 0 for "this", 1 for "next".
fn relative(tokens: Tokens) -> Read<i64> {
    match tokens {
        [Word("this"), Word("past" | "last"), rest @ ..]
        | [Word("last" | "previous" | "prior" | "past"), rest @ ..] => Some((-1, rest)),
        [Word("this"), Word("coming"), rest @ ..]
        | [Word("next" | "coming" | "upcoming" | "following"), rest @ ..] => Some((1, rest)),
        [Word("this" | "current" | "same"), rest @ ..] => Some((0, rest)),
        _ => None,
    }
}

/// "3 days", "a week", "a couple of months".
fn duration(tokens: Tokens) -> Read<(Unit, i64)> {
    let (count, rest) = match tokens {
        [Word("half"), Word("a"), Span(Unit::Year, _), rest @ ..] => return Some(((Unit::Month, 6), rest)),
        [Word("a"), Word("couple"), rest @ ..] | [Word("couple"), rest @ ..] => (2, filler(rest)),
        [Word("a"), Word("few"), rest @ ..] | [Word("few" | "several"), rest @ ..] => (3, rest),
        [Word("a" | "an"), rest @ ..] => (1, rest),
        [Num(count, _), rest @ ..] => (i64::from(*count), rest),
        _ => return None,
    };
    match rest {
        [Span(unit, _), rest @ ..] => Some(((*unit, count), rest)),
        _ => None,
    }
}

impl Reader {
    fn inner(self) -> Option<Reader> {
        (self.depth < DEPTH).then_some(Reader { cued: true, labelled: false, depth: self.depth + 1, ..self })
    }

    /// The period that a nested phrase names.
    fn period(self, tokens: Tokens) -> Read<Period> {
        let (when, rest) = match filler(tokens) {
            [Span(unit, false), rest @ ..]
                if !matches!(rest, [Word("of" | "before"), ..] | [Num(..), ..]) =>
            {
                (When::Fixed(unit.around(self.now.today, 0)?), rest)
            }
            tokens => self.inner()?.date(tokens)?,
        };
        Some((when.settle(self.now)?, rest))
    }

    /// A date, two joined, or one that bounds an open range. The period is `None` for an impossible date.
    fn range(self, tokens: Tokens) -> Read<Option<Period>> {
        let (bound, rest) = match tokens {
            [Word("since" | "starting"), rest @ ..] | [Word(">"), Word("="), rest @ ..] => {
                (Some(Bound::Since), rest)
            }
            [Word("after" | ">"), rest @ ..] | [Word("later" | "greater"), Word("than"), rest @ ..] => {
                (Some(Bound::After), rest)
            }
            [Word("until" | "till"), rest @ ..] | [Word("<"), Word("="), rest @ ..] => {
                (Some(Bound::Until), rest)
            }
            [Word("before" | "<"), rest @ ..] | [Word("prior"), Word("to"), rest @ ..] => {
                (Some(Bound::Before), rest)
            }
            _ => (None, tokens),
        };
        if let Some(bound) = bound {
            let (when, rest) = self.inner()?.date(skip(rest, phrases!("the|from|on|in")))?;
            return Some((when.settle(self.now).and_then(|period| self.now.bounded(bound, period)), rest));
        }
        let (between, tokens) = match tokens {
            [Word("between"), rest @ ..] => (true, skip(rest, phrases!("the"))),
            _ => (false, tokens),
        };
        if let Some(joined) = self.joined(tokens, between) {
            return Some(joined);
        }
        let (when, rest) = self.date(tokens).filter(|_| !between)?;
        let period = when.settle(self.now);
        Some(match rest {
            [Word("and" | "or"), Word("later" | "after"), ..] | [Word("onwards" | "onward"), ..] => {
                (period.and_then(|period| self.now.bounded(Bound::Since, period)), rest)
            }
            _ => (period, rest),
        })
    }

    fn joined(self, tokens: Tokens, between: bool) -> Read<Option<Period>> {
        let lenient = self.inner()?;
        let (first, rest) = lenient.date(tokens).or_else(|| lenient.endpoint(tokens))?;
        let rest = match rest {
            [Word("to" | "till" | "til" | "until" | "through" | "thru" | "-"), rest @ ..] => rest,
            [Word("and"), rest @ ..] if between => rest,
            _ => return None,
        };
        let rest = skip(rest, phrases!("the"));
        let (last, rest) = lenient.date(rest).or_else(|| lenient.endpoint(rest))?;
        let last = match (first, last) {
            // "3 to 12" needs a month on one side, and "2000 to 2020 words" is a quantity.
            (When::Monthly(_), When::Monthly(_))
                if !matches!(tokens, [Ord(_), ..]) || !stands_alone(rest) =>
            {
                return None;
            }
            (When::Monthly(_), When::Fixed(last)) if last.days() > 1 => return None,
            (_, When::Monthly(_)) if !stands_alone(rest) => return None,
            (When::Yearly(Yearly::Day(month, _)), When::Monthly(day)) => {
                self.with_year(Yearly::Day(month, day), rest)?.0
            }
            _ if matches!(tokens, [Num(_, 4), ..]) && !stands_alone(rest) && !self.cued => return None,
            _ => last,
        };
        Some((Some(first.through(last, self.now)?), rest))
    }

    /// What is a date only at one end of a range.
    fn endpoint(self, tokens: Tokens) -> Read<When> {
        match tokens {
            [Word("now" | "present" | "date"), rest @ ..] | [Word("current"), Word("date"), rest @ ..] => {
                Some((When::day(self.now.today)?, rest))
            }
            [Num(day @ 1..=31, _) | Ord(day @ 1..=31), rest @ ..] => Some((When::Monthly(*day), rest)),
            _ => None,
        }
    }

    fn date(self, tokens: Tokens) -> Read<When> {
        let fixed = |(period, rest)| (When::Fixed(period), rest);
        self.counted(tokens)
            .or_else(|| self.portion(tokens))
            .map(fixed)
            .or_else(|| days_of_month(self, tokens))
            .or_else(|| self.named_day(tokens))
            .or_else(|| self.in_year(tokens))
            .or_else(|| self.relative_date(tokens))
            .or_else(|| self.year_first(tokens))
            .or_else(|| self.in_digits(tokens))
            .or_else(|| self.era(tokens).map(fixed))
    }

    /// "3 days ago", "two weeks before May 13", "the last 5 years", "in a month".
    fn counted(self, tokens: Tokens) -> Read<Period> {
        let now = self.now;
        match tokens {
            [Word("within"), rest @ ..] => {
                let ((unit, count), rest) = duration(rest).filter(|((unit, _), _)| !matches!(unit, Unit::Minute | Unit::Hour))?;
                return Some((now.stretch(unit, count)?, rest));
            }
            [Word("the"), Span(unit @ (Unit::Weekend | Unit::Week | Unit::Month | Unit::Year), false), rest @ ..]
                if self.cued && self.depth == 0 && stands_alone(rest) && !matches!(rest, [Num(..) | Word("#" | "to"), ..]) =>
            {
                let current = unit.around(now.today, 0)?;
                return Some((if current.start > now.today { unit.around(now.today, -1)? } else { current }, rest));
            }
            [Word("in"), rest @ ..] => {
                let ((unit, count), rest) = duration(rest)
                    .filter(|((unit, count), _)| *count > 1 && !matches!(unit, Unit::Minute | Unit::Hour))?;
                return Some((Period::day(now.moved(unit, count)?)?, rest));
            }
            [Num(count, _), Word("past" | "last" | "previous"), Span(unit, _), rest @ ..] => {
                return Some((now.stretch(*unit, -i64::from(*count))?, rest));
            }
            [Word("past"), Span(unit, false), rest @ ..] if *unit != Unit::Weekend => {
                return Some((now.stretch(*unit, -1)?, rest));
            }
            [Word("recent"), Span(unit, true), rest @ ..] => return Some((now.stretch(*unit, -3)?, rest)),
            [Span(unit, false), Word("before"), Word("last"), rest @ ..]
                if !matches!(rest, [Span(..) | Weekday(..), ..]) =>
            {
                return Some((unit.around(now.today, -2)?, rest));
            }
            _ => {}
        }
        if let Some((direction @ (-1 | 1), rest)) = relative(tokens) {
            let ((unit, count), rest) = duration(rest)?;
            let within = matches!(rest, [Word("of" | "in"), ..]).then(|| self.period(&rest[1..])).flatten();
            return match within {
                Some((period, rest)) => Some((period.edge(unit, -count)?, rest)),
                None => Some((now.stretch(unit, direction * count)?, rest)),
            };
        }
        let ((unit, count), rest) = match tokens {
            [Span(Unit::Day, false), rest @ ..] => ((Unit::Day, 1), rest),
            _ => duration(tokens)?,
        };
        // "Two years and three months ago" is counted one part after the other.
        if let Some(further) = self.inner().filter(|_| duration(skip(rest, phrases!("and|,"))).is_some()) {
            let (period, rest) = further.counted(skip(rest, phrases!("and|,")))?;
            return Some((Period::day(unit.shift(period.start, if period.start > now.today { count } else { -count })?)?, rest));
        }
        let (from, count, rest) = match rest {
            [Word("ago" | "back" | "earlier"), rest @ ..] if !matches!(tokens, [Span(..), ..]) => {
                (now, -count, rest)
            }
            [Word("from"), Word("now"), rest @ ..] => (now, count, rest),
            [Word(side @ ("before" | "after" | "from")), rest @ ..] => {
                let (period, rest) = self.period(rest).filter(|(period, _)| period.days() == 1)?;
                (Now { today: period.start, ..now }, if *side == "before" { -count } else { count }, rest)
            }
            _ => return None,
        };
        Some((Period::day(from.moved(unit, count)?)?, rest))
    }

    /// A part of a longer period: "mid-November", "the last week of July", "the week of the 18th".
    fn portion(self, tokens: Tokens) -> Read<Period> {
        let today = self.now.today;
        match tokens {
            [
                Word(word @ ("early" | "beginning" | "start" | "mid" | "middle" | "late" | "end")),
                rest @ ..,
            ] => {
                let (period, rest) = self.period(skip(rest, phrases!("in")))?;
                let part = match *word {
                    "mid" | "middle" => Part::Middle,
                    "late" | "end" => Part::Late,
                    _ => Part::Early,
                };
                Some((period.part(part)?, rest))
            }
            [Word(word @ ("earlier" | "later" | "rest" | "remainder")), rest @ ..] => {
                let (period, rest) = self.period(skip(rest, phrases!("in")))?;
                let part = match (*word, (period.start..period.end).contains(&today)) {
                    ("earlier", true) => Period::new(period.start, today.succ_opt()?),
                    (_, true) => Period::new(today, period.end),
                    (word, false) => period.part(if word == "earlier" { Part::Early } else { Part::Late }),
                };
                Some((part?, rest))
            }
            [Span(unit, false), Word("to"), Word("date"), rest @ ..] => {
                Some((Period::new(unit.around(today, 0)?.start, today.succ_opt()?)?, rest))
            }
            [Word("ytd"), rest @ ..] => Some((Period::new(today.with_ordinal(1)?, today.succ_opt()?)?, rest)),
            [Span(Unit::Week, false), Num(week @ 1..=53, _), rest @ ..] | [Span(Unit::Week, false), Word("#" | "number"), Num(week @ 1..=53, _), rest @ ..]
                if stands_alone(rest) || matches!(rest, [Word("of"), ..]) =>
            {
                let (year, rest) = self.year(filler(rest)).unwrap_or((today.year(), rest));
                Some((iso_week(year, *week)?, rest))
            }
            [
                Span(unit @ (Unit::Week | Unit::Weekend), false),
                Word("of" | "starting" | "commencing" | "beginning" | "ending"),
                rest @ ..,
            ] => {
                let (period, rest) =
                    self.period(skip(rest, phrases!("on"))).filter(|(period, _)| period.days() == 1)?;
                Some((unit.around(period.start, 0)?, rest))
            }
            [first @ (Ord(_) | Word("last" | "final")), rest @ ..] => {
                let n = if let Ord(n) = first { i64::from(*n) } else { -1 };
                let (piece, rest) = match duration(rest) {
                    Some(((unit, count), rest)) if n == 1 => ((Span(unit, true), count), rest),
                    _ => ((*rest.first()?, n), &rest[1..]),
                };
                let rest = match (piece.0, rest) {
                    (Span(..) | Weekday(..) | Word("half"), [Word("of" | "in"), rest @ ..]) => rest,
                    _ => return None,
                };
                let (period, rest) = self.period(rest)?;
                let part = match piece {
                    (Span(unit, true), count) => period.edge(unit, count),
                    (Span(unit, false), n) => period.nth(unit, n),
                    (Weekday(day, _), n) => Period::day(period.nth_weekday(day, n)?),
                    (_, n) if period.days() > 360 => period.nth(Unit::Half, n),
                    (_, n) => period.part(if n == 1 { Part::Early } else { Part::Late }),
                };
                Some((part?, rest))
            }
            _ => None,
        }
    }

    /// "yesterday", "Tuesday", "Friday the 13th", "on the 18th".
    fn named_day(self, tokens: Tokens) -> Read<When> {
        let (days, rest) = match tokens {
            [Word("today" | "tonight"), rest @ ..]
            | [Word("this"), Word("morning" | "afternoon" | "evening"), rest @ ..] => (0, rest),
            [Word("yesterday"), rest @ ..] | [Word("last"), Word("night" | "evening"), rest @ ..] => {
                (-1, rest)
            }
            [Word("previous" | "prior"), Span(Unit::Day, false), rest @ ..] => (-1, rest),
[Word("same" | "current"), Span(Unit::Day, false) | Word("date"), rest @ ..] => (0, rest),
[Word("tomorrow"), rest @ ..] => (1, rest),
            [Weekday(day, sure), rest @ ..] => {
                return self
                    .after_weekday(*day, rest)
                    .or((*sure || self.cued && *day != 6).then_some((When::Weekly(*day), rest)));
            }
            [Ord(day @ 1..=31), rest @ ..] if (self.cued || *day > 12) && stands_alone(rest) && self.yearly(tokens).is_none() && relative(skip(rest, phrases!("in"))).is_none() =>
            {
                return Some((When::Monthly(*day), rest));
            }
            [Ord(day @ 1..=31), rest @ ..] | [Num(day @ 1..=31, _), rest @ ..] if self.depth > 0 || matches!(tokens, [Ord(_), ..]) => { let (count, rest) = relative(skip(rest, phrases!("of|in|the")))?;
                let [Span(Unit::Month, _), rest @ ..] = rest else { return None };
                return Some((
                    When::day(Unit::Month.around(self.now.today, count)?.start.with_day(*day)?)?,
                    rest,
                ));
            }
            _ => return None,
        };
        Some((When::day(self.now.moved(Unit::Day, days)?)?, rest))
    }

    /// What says which Tuesday is meant: a date, a week, or a day of the month.
    fn after_weekday(self, day: i64, tokens: Tokens) -> Read<When> {
        let tokens = skip(tokens, phrases!("the|of|,|("));
        if let [Digits([(month, _), (date, _), (_, 0)], b'.' | b'-'), rest @ ..] = tokens {
            return Some((When::Yearly(Yearly::Day(*month, *date)), rest));
        }
        let named = self.inner()?.date(tokens);
        match (named, tokens) {
            (Some((When::Fixed(week), rest)), _) if week.days() == 7 => {
                Some((When::day(week.nth_weekday(day, 1)?)?, rest))
            }
            (Some((When::Fixed(one), _)), _) if one.days() == 1 => named,
            (Some((When::Yearly(Yearly::Day(..)), _)), _) => named,
            (_, [Num(date @ 1..=31, _) | Ord(date @ 1..=31), rest @ ..]) if stands_alone(rest) => {
                let soon = self.now.moved(Unit::Week, 1)?;
let dates = (-1..28)
                    .filter_map(|back| Unit::Month.around(self.now.today, -back)?.start.with_day(*date));
                let found =
                    dates.into_iter().find(|found| *found <= soon && weekday(*found) == day)?;
                Some((When::day(found)?, rest))
            }
            _ => None,
        }
    }

    /// "3 May", "May 3rd", "May", "Q3", "Easter": all of a date but its year.
    fn yearly(self, tokens: Tokens) -> Read<Yearly> {
        let dated = |rest| self.year(filler(rest)).is_some();
        match tokens {
            [Holiday(holiday), rest @ ..] => {
                (self.cued || dated(rest) || stands_alone(rest)).then_some((*holiday, rest))
            }
            [Season(season), rest @ ..] => {
                (self.cued && stands_alone(rest) || dated(rest)).then_some((Yearly::season(*season), rest))
            }
            [Word("q"), Num(n @ 1..=4, 1), rest @ ..]
            | [Num(n @ 1..=4, 1), Word("q"), rest @ ..] | [Ord(n @ 1..=4), Span(Unit::Quarter, false), rest @ ..] => {
                Some((Yearly::Months(n * 3 - 2, 3), rest))
            }
            [Word("h"), Num(n @ 1..=2, 1), rest @ ..] if dated(rest) => {
                Some((Yearly::Months(n * 6 - 5, 6), rest))
            }
            [first @ (Num(day, 0..=2) | Ord(day)), rest @ ..] if *day < 100 && !(self.labelled && matches!(rest, [Month(..), Num(_, 1..=2), ..])) => { let rest = if let [Span(Unit::Day, _), rest @ ..] = rest { rest } else { rest };
                let [Month(month, _), rest @ ..] = skip(rest, phrases!("of|-|/|.")) else { return None };
                let verb = *month == 5 && matches!(first, Num(..)) && !self.cued && !stands_alone(rest);
                (!verb).then_some((Yearly::Day(*month, *day), rest))
            }
            [Month(month, sure), rest @ ..] => match skip(rest, phrases!("the|-|/|.")) {
                [Num(day, 0..=2) | Ord(day), after @ ..]
                    if *day < 100
                        && !matches!(after, [Span(_, true), ..])
                        && (*sure || *month != 5 || self.cued || stands_alone(after)) =>
                {
                    Some((Yearly::Day(*month, *day), after))
                }
                _ => (*sure || self.cued || dated(rest)).then_some((Yearly::Months(*month, 1), rest)),
            },
            _ => None,
        }
    }

    /// A yearly date with its year, if it has one. "Labor Day weekend" runs from the Saturday.
    fn in_year(self, tokens: Tokens) -> Read<When> {
        let (yearly, rest) = self.yearly(tokens)?;
        match self.with_year(yearly, rest)? {
            (when, [Span(Unit::Weekend, false), rest @ ..]) => {
                let day = when.settle(self.now)?;
                let weekend = Unit::Weekend.around(day.start.pred_opt()?, 0)?;
                Some((When::Fixed(Period::new(day.start.min(weekend.start), day.end.max(weekend.end))?), rest))
            }
            read => Some(read),
        }
    }

    fn with_year(self, yearly: Yearly, rest: Tokens) -> Read<When> {
        let short = match rest {
            [Word("of" | "'" | "’" | "-" | "/"), Num(year, 2), after @ ..]
            | [Word(","), Word("'"), Num(year, 2), after @ ..]
                if matches!(yearly, Yearly::Day(_, day) if *year > 31 || *year <= day || rest[0] != Word("-"))
                    && stands_alone(after)
                    && !matches!(after, [Month(..), ..]) =>
            {
                Some((self.now.full_year(*year), after))
            }
            _ => None,
        };
        let Some((year, rest)) = self.year(skip(rest, phrases!("the|of|,|-|/|.|in"))).or(short) else {
            return Some((When::Yearly(yearly), rest));
        };
        // Day 0 of no month: an impossible date that was nonetheless read to its end.
        Some((yearly.in_year(year).map_or(When::Monthly(0), When::Fixed), rest))
    }

    /// "2019", "nineteen ninety", "last year".
    fn year(self, tokens: Tokens) -> Read<i32> {
        match tokens {
            [Num(year @ 1000..=2199, 0 | 4), rest @ ..] => Some((*year as i32, rest)),
            [Num(high @ (19 | 20), 0), Num(low @ 10..=99, 0), rest @ ..] => {
                Some(((high * 100 + low) as i32, rest))
            }
            _ => match relative(tokens)? {
                (count, [Span(Unit::Year, false), rest @ ..]) => {
                    Some((self.now.today.year() + count as i32, rest))
                }
                _ => None,
            },
        }
    }

    /// "last week", "this Monday", "next May".
    fn relative_date(self, tokens: Tokens) -> Read<When> {
        let now = self.now;
        let (count, rest) = relative(tokens)?;
        let (period, rest) = match skip(rest, phrases!("calendar|fiscal|work|working")) {
            [Span(Unit::Week, false), Weekday(day, _), rest @ ..]
            | [Span(Unit::Week, false), Word("on" | "," | "-"), Weekday(day, _), rest @ ..] => {
                (Period::day(now.in_week(count, *day)?), rest)
            }
            [Span(Unit::Day, _), ..] => return None,
            [Span(unit, false), rest @ ..] => (unit.around(now.today, count), rest),
            [Weekday(day, _), rest @ ..] => {
                if let Some(dated) = self.after_weekday(*day, rest) {
                    return Some(dated);
                }
                let found = if count < 0 { now.latest(*day) } else { now.in_week(count, *day) };
                (Period::day(found?), rest)
            }
            [Month(5, _), after @ ..] if count == 0 && !self.cued && matches!(after, [Word(word), ..] if word.len() > 1) => return None,
            rest => {
                let (yearly, rest) = match rest {
                    [Season(season), rest @ ..] => (Yearly::season(*season), rest),
                    _ => self.inner()?.yearly(rest)?,
                };
                let current = When::Yearly(yearly).earliest(now.today)?;
                let period = match count {
                    -1 => When::Yearly(yearly).latest(current.start.pred_opt()?),
                    0 if current.start > now.today => yearly.in_year(now.today.year()),
                    1 if current.start <= now.today => When::Yearly(yearly).earliest(current.end),
                    _ => Some(current),
                };
                (period, rest)
            }
        };
        Some((When::Fixed(period?), rest))
    }

    /// "2017", "2017 April", "2017-Q1".
    fn year_first(self, tokens: Tokens) -> Read<When> {
        let (named, tokens) = match tokens {
            [Word("cy" | "fy"), Num(short, 2), rest @ ..] => return Some((When::Fixed(Period::years(self.now.full_year(*short), 1)?), rest)),
[Span(Unit::Year, false) | Word("cy" | "fy"), rest @ ..] => (true, filler(rest)),
            _ => (false, tokens),
        };
        let (year, rest) = self.year(tokens).filter(|_| !self.labelled)?;
        if let [Num(month, 1..=2), rest @ ..] = filler(rest) && let [Num(day, 1..=2), rest @ ..] = filler(rest) {
            return Some((When::Fixed(Yearly::Day(*month, *day).in_year(year)?), rest));
        }
        if let [Word("h"), Num(half @ 1..=2, 1), rest @ ..] = filler(rest) {
            return Some((When::Fixed(Yearly::Months(half * 6 - 5, 6).in_year(year)?), rest));
        }
        if let Some((yearly, rest)) = self.inner()?.yearly(filler(rest)) {
            return Some((When::Fixed(yearly.in_year(year)?), rest));
        }
        // Round numbers are mostly quantities: "in 2000 words".
        let counts = matches!(rest, [Span(..), ..]) || year % 50 == 0 && !stands_alone(rest);
        let near = (1900..=self.now.today.year() + 20).contains(&year);
        let likely = if self.cued { year >= 1500 } else { near && (stands_alone(rest) || year > 2000) };
        let decade = matches!(skip(rest, phrases!("'|’")), [Word("s"), ..]) && year % 10 == 0;
        ((named || likely && !counts) && !decade).then_some((When::Fixed(Period::years(year, 1)?), rest))
    }

    /// "2019-05-03", "5/3/19", "12-2015", "20190503". The month comes before the day unless it cannot.
    fn in_digits(self, tokens: Tokens) -> Read<When> {
        let (first, rest) = tokens.split_first()?;
        let order = |a: u32, b: u32| if a > 12 { Yearly::Day(b, a) } else { Yearly::Day(a, b) };
        let (yearly, year) = match *first {
            Digits([(year, 4), (month, 1..=2), (day, 1..=2)], _) => (Yearly::Day(month, day), year),
            Digits([(day, 1..=2), (month @ 1..=12, 1..=2), (year, 4)], b'.') => {
                (Yearly::Day(month, day), year)
            }
            Digits([(a, 1..=2), (b, 1..=2), (year, 4)], _) => (order(a, b), year),
            Digits([(a, 1..=2), (b, 1..=2), (year, 2)], mark)
                if mark == b'/' || mark == b'-' && !self.labelled && stands_alone(rest) =>
            {
                (order(a, b), self.now.full_year(year) as u32)
            }
            Digits([(first, 4), (last @ ..2200, 4), (_, 0)], b'-')
                if first >= 1500 && !self.labelled && stands_alone(rest) =>
            {
                (Yearly::Months(1, (last + 1).checked_sub(first)? * 12), first)
            }
            Digits([(first @ 1900.., 4), (last @ 13.., 2), (_, 0)], b'-') if (1..20).contains(&last.wrapping_sub(first % 100)) => {
                (Yearly::Months(1, (last + 1 - first % 100) * 12), first)
            }
            Digits([(year @ 1900.., 4), (month, 1..=2), (_, 0)] | [(month, 1..=2), (year @ 1900.., 4), (_, 0)],
                b'-' | b'/',
            ) => (Yearly::Months(month, 1), year),
            Digits([(a, 1..=2), (b, 1..=2), (_, 0)], b'/') => {
                let fraction = a < b && b <= 10 || (a, b) == (24, 7) || a == b;
                let likely =
                    stands_alone(rest) && (self.cued || !fraction && !self.labelled) && (a, b) != (24, 7);
                return likely.then_some((When::Yearly(order(a, b)), rest));
            }
            Digits([(first @ 1..=31, 1..=2), (last, 1..=2), (_, 0)], b'-') => {
                let (last, rest) = match skip(rest, phrases!("of|in")) {
 [Month(month, _), rest @ ..] => self.with_year(Yearly::Day(*month, last), rest)?,
 rest => { let (count, rest) = relative(rest)?; let [Span(Unit::Month, _), rest @ ..] = rest else { return None };
  (When::day(Unit::Month.around(self.now.today, count)?.start.with_day(last)?)?, rest) } };
                return Some((When::Fixed(When::Monthly(first).through(last, self.now)?), rest));
            }
            Num(all @ 19_000_101..21_000_101, 8) if !self.labelled => {
                (Yearly::Day(all / 100 % 100, all % 100), all / 10_000)
            }
            _ => return None,
        };
        Some((When::Fixed(yearly.in_year(year as i32).filter(|_| (1000..2200).contains(&year))?), rest))
    }

    /// "the 1990s", "the eighties", "the 15th century".
    fn era(self, tokens: Tokens) -> Read<Period> {
        let decade = |short| {
            let year = self.now.full_year(short);
            Period::years(if year > self.now.today.year() { year - 100 } else { year }, 10)
        };
        match tokens {
            [Ord(n @ 1..=30), Span(Unit::Century, _), rest @ ..] => {
                Some((Period::years((*n as i32 - 1) * 100, 100)?, rest))
            }
            [Word("the"), Word(word), rest @ ..] => {
                let (index, _) =
                    phrases!("twenties|thirties|forties|fifties|sixties|seventies|eighties|nineties")
                        .pick(word)?;
                Some((decade(20 + index as u32 * 10)?, rest))
            }
            [Word("the" | "'" | "’"), Num(short, 2), rest @ ..] if short % 10 == 0 => {
                let [Word("s"), rest @ ..] = skip(rest, phrases!("'|’")) else { return None };
                Some((decade(*short)?, rest))
            }
            [Num(year @ 1500..2100, 4), rest @ ..] if year % 10 == 0 => {
                let [Word("s"), rest @ ..] = skip(rest, phrases!("'|’")) else { return None };
                Some((
                    Period::years(*year as i32, if year % 100 == 0 && *year < 2000 { 100 } else { 10 })?,
                    rest,
                ))
            }
            _ => None,
        }
    }
}

/// "May 3-5" and "May-3-2019", whose numbers the lexer joined.
fn days_of_month(reader: Reader, tokens: Tokens) -> Read<When> {
    if let [Month(month, _), rest @ ..] = tokens && let [Digits([(day, 1..=2), (year, 4), (_, 0)], _), rest @ ..] = skip(rest, phrases!("-|/|.")) {
        return Some((When::Fixed(Yearly::Day(*month, *day).in_year(*year as i32)?), rest));
    }
    let [Month(month, _), Digits([(first, 1..=2), (last, 1..=2), (_, 0)], b'-'), rest @ ..] = tokens else {
        return None;
    };
    let (last, rest) = reader.with_year(Yearly::Day(*month, *last), rest)?;
    Some((When::Fixed(When::Monthly(*first).through(last, reader.now)?), rest))
}
