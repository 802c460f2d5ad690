use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::base::{Code, Role};

const NETWORK: &[u8] = include_bytes!("../../../assets/topics.bin");

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    load(NETWORK.to_vec()).unwrap();
    Table::parse(include_bytes!("../../../assets/embeddings.bin").to_vec()).unwrap()
});

const BREAD: [&str; 4] = [
    "My sourdough starter smells like acetone. Is it dead?",
    "No, it is hungry. Feed the starter equal weights of flour and water twice a day.",
    "Does rye flour help?",
    "Yes, rye has more nutrients for the yeast, so the starter recovers sooner.",
];
const BIKE: [&str; 4] = [
    "自行车链条总是掉，是什么原因？",
    "多半是链条太松，或者变速器的限位螺丝没调好。",
    "限位螺丝在哪里？",
    "在后拨上，标着 H 和 L 的两颗就是。",
];

fn chat<'a>(texts: &[&'a str]) -> Vec<Said<'a>> {
    let roles = [Role::User, Role::Assistant].into_iter().cycle();
    roles.zip(texts).map(|(role, text)| Said::new(role, text)).collect()
}

/// The replies to `earlier` that get the other verdict, with the table or without it.
fn misjudged<'a>(earlier: &[Said], replies: &[&'a str], shift: bool) -> Vec<(&'a str, bool)> {
    let cases = replies.iter().flat_map(|&reply| [(reply, true), (reply, false)]);
    cases
        .filter(|&(reply, table)| {
            is_shift(earlier, &Said::new(Role::User, reply), table.then(|| &*TABLE)) != shift
        })
        .collect()
}

#[test]
fn follow_ups_and_short_replies_stay_on_topic() {
    let english =
        ["continue", "ok thanks", "Why?", "Shorter, please.", "How warm should I keep it?", "👍", ""];
    assert_eq!(misjudged(&chat(&BREAD), &english, false), []);
    let chinese = ["继续", "好的，谢谢", "为什么？", "往哪边拧？", "链条需要换新的吗？"];
    assert_eq!(misjudged(&chat(&BIKE), &chinese, false), []);
}

#[test]
fn a_plain_change_of_subject_is_a_shift() {
    let english = ["How do I configure nginx as a reverse proxy?", "Unrelated, but who painted Guernica?"];
    let chinese = ["帮我制定一个学习日语的计划。", "换个话题，故宫的门票怎么预约？"];
    for length in [2, 4] {
        assert_eq!(misjudged(&chat(&BREAD[..length]), &english, true), []);
        assert_eq!(misjudged(&chat(&BIKE[..length]), &chinese, true), []);
    }
}

#[test]
fn questions_about_a_document_stay_on_topic() {
    let filler = "The tenant shall keep the premises in good order and pay the rent when due. ".repeat(25);
    let lease = format!("{filler}Parrots and ferrets are forbidden. {filler}");
    let questions = ["Are ferrets allowed?", "What does clause 7 mean?", "Who has to sign it?"];
    assert_eq!(misjudged(&chat(&[&lease, "This is a residential lease."]), &questions, false), []);

    let names = ["lease.pdf".to_owned()];
    let mut attached = chat(&["Summarise this.", "It is a twelve-month residential lease."]);
    attached[0].attachments = &names;
    assert_eq!(misjudged(&attached, &questions, false), []);
}

#[test]
fn a_tool_round_is_no_shift() {
    let mut messages = chat(&BREAD[..3]);
    messages.extend([
        Said::new(Role::Assistant, ""),
        Said::new(Role::Tool, "How do I configure nginx as a reverse proxy?"),
        Said::new(Role::Assistant, "The search returned a page about web servers."),
        Said::new(Role::System, "You are a pirate."),
    ]);
    assert_eq!(shifts(&messages, Some(&TABLE)), [0; 0]);
}

#[test]
fn shifts_gives_the_index_of_each_new_topic() {
    assert_eq!(shifts(&chat(&[BREAD, BIKE].concat()), Some(&TABLE)), [4]);
    assert_eq!(shifts(&[], None), [0; 0]);
}

#[test]
fn weights_of_the_wrong_size_are_refused() {
    assert!(Network::check(Network::LEXICAL.0).is_ok());
    for bytes in [&[][..], &NETWORK[1..], &NETWORK[..NETWORK.len() / 2]] {
        assert_eq!(load(bytes.to_vec()).unwrap_err().code, Code::Damaged);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn any_text_gives_a_chance(texts in prop::collection::vec("(.|[ .?。\n的链条a-e]){0,300}", 2..9)) {
        let messages = chat(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        let (next, earlier) = messages.split_last().unwrap();
        for depth in [Depth::Skim, Depth::Close] {
            let chance = Features::of(earlier, next, Some(&TABLE), depth).map_or(0.0, |seen| Network(NETWORK).chance(&seen));
            prop_assert!((0.0..=1.001).contains(&chance));
        }
    }
}
