//! What a turn is given, without an embedding table.

use super::*;

#[test]
fn a_question_gets_what_bears_on_it() {
    let mut bench = Bench::told(&[
        "I have a peanut allergy.",
        "I live in Leeds.",
        "I work at Contoso.",
        "我讨厌恐怖片。",
    ]);
    assert_eq!(bench.sent("Suggest a snack."), "The user said: \"I have a peanut allergy.\"");
    assert_eq!(bench.sent("Where do I live?"), "home: Leeds");
    assert_eq!(bench.sent("我在哪家公司上班？"), "employer: Contoso");
    assert_eq!(bench.sent("推荐一部电影"), "The user said: \"我讨厌恐怖片。\"");
    assert_eq!(bench.sent("Prove that there are infinitely many primes."), "");
    assert_eq!(bench.sent("What do you know about me?").lines().count(), 4);
}

#[test]
fn two_terms_lead_two_hops_through_a_cycle() {
    let terms = [
        "Alpha means Bravo",
        "Bravo means Charlie",
        "Charlie means Delta",
        "Xray means Yankee",
        "Yankee means Xray",
    ];
    let mut bench = Bench::default();
    terms.iter().for_each(|term| _ = bench.say(&format!("From now on {term}.")));
    let mut sent: Vec<String> = bench.sent("Compare alpha with xray.").lines().map(str::to_owned).collect();
    sent.sort();
    assert_eq!(
        sent,
        [
            "\"Alpha\" means Bravo",
            "\"Bravo\" means Charlie",
            "\"Xray\" means Yankee",
            "\"Yankee\" means Xray"
        ]
    );
}

#[test]
fn a_sentence_is_not_quoted_once_part_of_it_is_false() {
    let mut bench = Bench::told(&["I love ramen and sushi.", "I can't stand ramen any more."]);
    let sent = bench.sent("Where should I eat?");
    assert!(
        sent.contains("The user likes sushi") && sent.contains("can't stand ramen") && !sent.contains("love"),
        "{sent}"
    );
}

#[test]
fn entered_facts_all_go_while_few_and_by_name_when_many() {
    let mut bench = Bench::default();
    bench.remember("plan", "gold", Remember::default());
    assert_eq!(bench.sent("Tell a joke."), "plan: gold");
    for n in 0..3000 {
        bench.remember(&format!("bin {n}"), &format!("aisle {}", n % 7), Remember::default());
    }
    assert_eq!(bench.sent("Tell a joke."), "");
    let sent = bench.sent("Where is bin 1234?");
    assert!(sent.starts_with("bin 1234: aisle 2") && sent.len() < 200, "{sent}");
}
