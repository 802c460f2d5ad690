use proptest::prelude::*;

use super::*;

const HOUR: Millis = 3_600_000;

fn at(year: i32, month: u32, day: u32, hour: Millis) -> Millis {
    Millis::from(NaiveDate::from_ymd_opt(year, month, day).unwrap().to_epoch_days()) * DAY + hour * HOUR
}

/// Checks lines of `text => first day [last day]`, asked on Wednesday 17 June 2026.
fn check(table: &str) {
    let wrong: Vec<_> = table
        .lines()
        .filter_map(|line| {
            let (text, wanted) = line.trim().split_once(" => ")?;
            let found = match time_range(text, at(2026, 6, 17, 10), &Utc) {
                Some((start, end)) if end - start == DAY => day(start, &Utc),
                Some((start, end)) => format!("{} {}", day(start, &Utc), day(end - 1, &Utc)),
                None => "none".into(),
            };
            (found != wanted).then(|| format!("{text}: {found}, not {wanted}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn english() {
    check(
        "What did I say yesterday? => 2026-06-16
        the day before yesterday => 2026-06-15
        three weeks ago => 2026-05-27
        12 hours ago => 2026-06-16
        notes from last week => 2026-06-08 2026-06-14
        last weekend => 2026-06-13 2026-06-14
        over the past 10 days => 2026-06-07 2026-06-17
        last Friday => 2026-06-12
        Tuesday last week => 2026-06-09
        on Friday the 13th => 2026-03-13
        on the 20th => 2026-05-20
        on 3 August => 2025-08-03
        March 5th, 2024 => 2024-03-05
        in May => 2026-05-01 2026-05-31
        last June => 2025-06-01 2025-06-30
        last summer => 2025-06-01 2025-08-31
        May 3-5, 2021 => 2021-05-03 2021-05-05
        from 28 December to 2 January => 2025-12-28 2026-01-02
        between 4 and 9 March 2020 => 2020-03-04 2020-03-09
        since April => 2026-04-01 2026-06-17
        before 2020 => 0001-01-01 2019-12-31
        Q3 2025 => 2025-07-01 2025-09-30
        the second Monday of March => 2026-03-09
        the first half of 2024 => 2024-01-01 2024-06-30
        earlier this month => 2026-06-01 2026-06-17
        at Easter 2024 => 2024-03-31
        2025-11-30T10:00:00Z => 2025-11-30
        25/12/2023 => 2023-12-25
        music of the 80s => 1980-01-01 1989-12-31",
    );
}

#[test]
fn chinese() {
    check(
        "我昨天说了什么 => 2026-06-16
        大前天 => 2026-06-14
        上周三的会议 => 2026-06-10
        上個月 => 2026-05-01 2026-05-31
        上个月15号 => 2026-05-15
        两个月前 => 2026-04-17
        最近七天 => 2026-06-10 2026-06-17
        去年十二月 => 2025-12-01 2025-12-31
        二零二四年三月五日 => 2024-03-05
        2024 年 3 月 5 日 => 2024-03-05
        3到5月的账单 => 2026-03-01 2026-05-31
        从4月28日到5月2日 => 2026-04-28 2026-05-02
        去年第三季度 => 2025-07-01 2025-09-30
        五月下旬 => 2026-05-21 2026-05-31
        去年年底 => 2025-09-01 2025-12-31
        三月以来 => 2026-03-01 2026-06-17
        今年春节 => 2026-02-17
        去年中秋节 => 2025-10-06
        2024年除夕 => 2024-02-09
        上世纪八十年代 => 1980-01-01 1989-12-31",
    );
}

#[test]
fn look_alikes_and_impossible_dates_are_no_range() {
    check(
        "八十万年前 => none
        a billion years ago => none
        99999999999 days ago => none
        on 31 February => none
        February 30, 2024 => none
        2月30日 => none
        2025-02-30 => none
        May I ask something? => none
        this may help => none
        we march at dawn => none
        he sat in the sun => none
        add 1/2 cup of sugar => none
        open 24/7 => none
        explain it in 2000 words => none
        listen on port 2019 => none
        upgrade to 3.11.2 => none
        on the 3rd floor => none
        Spring Boot in 10 minutes => none
        from 3 to 12 => none
        坐3号线 => none
        我有30年经验 => none
        目前天气不错 => none
        每周三开会 => none",
    );
}

/// A zone whose offset changes once, at an instant, from one count of hours to another.
struct Change(Millis, Millis, Millis);

impl Zone for Change {
    fn offset(&self, at: Millis) -> Millis {
        HOUR * if at < self.0 { self.1 } else { self.2 }
    }
}

#[test]
fn a_day_on_which_the_clocks_change_has_23_or_25_hours() {
    let spring = Change(at(2026, 3, 29, 1), 1, 2);
    let half_past_midnight = |day| at(2026, 3, day, 22) + HOUR / 2;
    assert_eq!(
        time_range("yesterday", half_past_midnight(29), &spring),
        Some((at(2026, 3, 28, 23), at(2026, 3, 29, 22)))
    );
    assert_eq!(
        time_range("yesterday", half_past_midnight(28) + HOUR, &spring),
        Some((at(2026, 3, 27, 23), at(2026, 3, 28, 23)))
    );
    let autumn = Change(at(2026, 10, 25, 1), 2, 1);
    assert_eq!(
        time_range("昨天", at(2026, 10, 25, 23) + HOUR / 2, &autumn),
        Some((at(2026, 10, 24, 22), at(2026, 10, 25, 23)))
    );
}

#[test]
fn a_day_whose_midnight_is_skipped_starts_at_one() {
    let santiago = Change(at(2026, 9, 6, 4), -4, -3);
    assert_eq!(
        time_range("today", at(2026, 9, 6, 15), &santiago),
        Some((at(2026, 9, 6, 4), at(2026, 9, 7, 3)))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn any_mix_of_date_words_is_a_forward_range_or_none(
        text in "((last|of|the|week|may|end|to|ago|friday|q|years|since|first|between|and) |[0-9]{1,11}[ /.-]?|[年月日前上周第到十万初个农历]|世纪){1,9}",
        now in prop_oneof![Just(1_780_000_000_000), any::<i64>(), -70_000_000_000_000i64..260_000_000_000_000],
    ) {
        prop_assert!(time_range(&text, now, &Utc).is_none_or(|(start, end)| start < end));
    }
}
