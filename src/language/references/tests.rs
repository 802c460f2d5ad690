//! Cases are lines of `history | message | expected` in `cases/`, written and labelled by a model.

use super::*;

const CODE: &str = "Try this:\n```python\ndef parse_rows(path):\n    with open(path) as handle:\n        return [line.split(',') for line in sorted(handle)]\n```\nIt reads the whole file.";
const TABLE: &str =
    "Here they are:\n\n| Plan | Price |\n|---|---|\n| Basic | 5 |\n| Premium | 20 |\n\nBoth renew monthly.";
const STEPS: &str = "Do this:\n1. Unplug the router.\n2. Hold reset for ten seconds.\n   The light blinks.\n3. Plug it back in.\n\nGood luck!";
const CHINESE_STEPS: &str = "第一步：和面。\n第二步：醒发三十分钟。\n第三步：擀皮。";
const CHINESE_TABLE: &str = "| 城市 | 房租 |\n| --- | --- |\n| 上海 | 6000 |\n| 成都 | 2500 |";

/// A history from words that each stand for an exchange. A word with a dot, or `image`, is an attachment.
fn history<'a>(words: &'a [String]) -> Vec<Said<'a>> {
    let exchange = |word: &'a String| {
        let (answer, attachments) = match word.as_str() {
            "code" => (CODE, &[][..]),
            "table" => (TABLE, &[][..]),
            "steps" => (STEPS, &[][..]),
            "步骤" => (CHINESE_STEPS, &[][..]),
            "表" => (CHINESE_TABLE, &[][..]),
            "talk" => ("Lisbon is lovely in spring.", &[][..]),
            _ => ("I have read it.", std::slice::from_ref(word)),
        };
        [Said { attachments, ..Said::new(Role::User, "Please help.") }, Said::new(Role::Assistant, answer)]
    };
    words.iter().flat_map(exchange).collect()
}

/// The cases that come out wrong, and how many there are in all. What is expected is `none`, or a kind
/// and then some text of the excerpt.
fn score(cases: &str) -> (Vec<String>, usize) {
    let wrong = cases.lines().filter_map(|line| {
        let [words, text, wanted] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("malformed: {line}")
        };
        let words: Vec<String> = words.split(' ').map(String::from).collect();
        let found = resolve(text, &history(&words));
        let (kind, excerpt) = wanted.split_once(' ').unwrap_or((wanted, ""));
        let right = match found.as_slice() {
            [] => kind == "none",
            [one] => {
                serde_json::json!(one.kind) == kind && one.excerpt.as_deref().unwrap_or("").contains(excerpt)
            }
            _ => false,
        };
        (!right).then(|| {
            format!("{line} => {:?}", found.iter().map(|one| (one.kind, &one.phrase)).collect::<Vec<_>>())
        })
    });
    (wrong.collect(), cases.lines().count())
}

#[test]
fn labelled_cases_resolve() {
    for cases in [
        include_str!("cases/first.txt"),
        include_str!("cases/second.txt"),
        include_str!("cases/third.txt"),
        include_str!("cases/fourth.txt"),
    ] {
        let (wrong, count) = score(cases);
        println!("{} of {count} right", count - wrong.len());
        assert!(wrong.len() * 50 <= count, "{wrong:#?}");
    }
}

#[test]
fn a_step_keeps_its_own_lines_and_no_others() {
    assert_eq!(step(STEPS, 2), Some("2. Hold reset for ten seconds.\n   The light blinks."));
    assert_eq!(step(STEPS, 3), Some("3. Plug it back in."));
    assert_eq!(step(STEPS, 4), None);
    assert_eq!(
        step("First: 1. Boil water. 2. Add 1.5 cups of rice. 3. Wait.", 2),
        Some("2. Add 1.5 cups of rice.")
    );
    assert_eq!(
        step("### Step 1: Mix\n1. flour\n2. salt\n### Step 2: Bake\nForty minutes.", 2),
        Some("### Step 2: Bake\nForty minutes.")
    );
    assert_eq!(step("1. Pack\n   1. socks\n   2. boots\n2. Leave", 2), Some("2. Leave"));
    assert_eq!(step("第一步，和面。第二步，醒发。第三步，擀皮。", 2), Some("第二步，醒发。"));
    assert_eq!(step("```\n1. a\n2. b\n```", 2), None);
}

#[test]
fn two_steps_and_a_file_resolve_together() {
    let words = ["manual.pdf".to_owned(), "steps".to_owned()];
    let found = resolve("Do steps 1 and 3 agree with that PDF?", &history(&words));
    assert_eq!(
        found.iter().map(|one| one.kind).collect::<Vec<_>>(),
        [Kind::Step, Kind::Step, Kind::Attachment]
    );
    assert_eq!(found[2].phrase, "that PDF");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_phrase_is_always_a_part_of_the_message(
        text in "(the |that |last |time |step |file |table |loop |why |2|é|’|\"|第|那个|文件|上次|步|表|\n|```|\\|-|1\\. ){0,12}",
        earlier in "(1\\. |2\\. |第|一|步|é|。|\n|```|\\||-| ){0,16}",
    ) {
        let names = ["é.pdf".to_owned(), "租房合同.doc".to_owned()];
        for found in resolve(&text, &[Said { attachments: &names, ..Said::new(Role::User, &earlier) }]) {
            assert!(text.contains(&found.phrase));
        }
    }
}
