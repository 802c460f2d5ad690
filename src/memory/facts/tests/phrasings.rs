//! Runs `phrasings.txt` and `changes.txt`, and checks that no text can stall or break the extractor.

use proptest::prelude::*;

use super::Bench;

const CASES: &str = include_str!("phrasings.txt");

fn check(cases: &str, run: fn(&[&str]) -> Bench) {
    let mut wrong = Vec::new();
    for (said, expected) in
        cases.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" =>"))
    {
        let learned = run(&said.split(" // ").collect::<Vec<_>>()).facts().join(" | ");
        if learned != expected.trim() {
            wrong.push(format!("{said}\n    expected{expected}\n    learned  {learned}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn each_phrasing_teaches_what_it_says_and_nothing_else() {
    check(CASES, Bench::told);
}

#[test]
fn what_later_words_may_have_changed_is_not_asserted() {
    check(include_str!("changes.txt"), Bench::read_chat);
}

#[test]
fn long_repetitive_text_teaches_nothing() {
    for unit in ["a", "I ", "my , ", "\"", "<a ", "我", "really ", "and ", "`", "\n", "s"] {
        assert_eq!(Bench::told(&[&unit.repeat(100_000 / unit.len())]).facts(), [""; 0], "{unit}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), cases: 1500, ..Default::default() })]

    #[test]
    fn spliced_sentences_give_sources_within_the_message(cuts in prop::collection::vec((0..CASES.len(), 1..30_usize), 1..6)) {
        let piece = |&(at, length): &(usize, usize)| &CASES[CASES.floor_char_boundary(at)..CASES.floor_char_boundary(at + length)];
        let text = cuts.iter().map(piece).collect::<String>().replace(" >> ", " ");
        let mut bench = Bench::told(&[&text]);
        bench.sent(&text);
        for (_, _, change) in &bench.log {
            prop_assert!(text.get(change.source().unwrap().1).is_some_and(|sentence| !sentence.is_empty()));
        }
    }
}
