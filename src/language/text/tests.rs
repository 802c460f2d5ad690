use proptest::prelude::*;

use super::*;

fn finds(stored: &str, query: &str) -> bool {
    let (stored, query) = (terms(stored), terms(query));
    !query.is_empty() && query.iter().all(|term| stored.contains(term))
}

fn keys(text: &str) -> Vec<Term> {
    let mut keys = Vec::new();
    each_key(text, |term| keys.push(term));
    keys
}

#[test]
fn stems_and_drops_stop_words() {
    assert_eq!(
        terms("I've bought Ana's running shoes, and they don't fit"),
        ["buy", "ana", "run", "shoe", "fit"]
    );
}

#[test]
fn folds_case_width_and_accents() {
    assert!(finds("Ｃａｆé Zürich Straße", "cafe zu\u{308}rich STRASSE"));
    assert!(finds("ｶﾞｲﾄﾞ", "ガイド"));
}

#[test]
fn any_part_of_a_chinese_phrase_finds_it_in_either_script() {
    for query in ["账单地址", "账单", "賬單地址", "客戶"] {
        assert!(finds("请核对客户账单地址", query), "{query}");
    }
}

#[test]
fn other_languages_match_across_endings() {
    assert!(finds("明日は東京タワーに行きます", "東京タワー"));
    assert!(finds("내일 서울에서 회의가 있어요", "서울 회의"));
    assert!(finds("Я читаю в библиотеке", "Библиотека"));
    assert!(finds("ฉันชอบกินข้าวผัด", "ข้าวผัด"));
    assert!(finds("मैं दिल्ली में रहता हूँ", "दिल्ली"));
    assert!(finds("près de l'hôtel", "hotel"));
}

#[test]
fn codes_match_whole_and_in_parts() {
    assert!(finds("Invoice INV-2041 is late", "inv2041"));
    assert!(finds("call getUserName()", "get_user_name"));
    assert!(finds("订单A-17已发货", "a17"));
    assert!(!finds("version 1.2.3", "1.3.2"));
}

#[test]
fn quantities_match_however_the_unit_is_spelled() {
    for text in ["2.5 kilograms", "2.5KG", "重2.5公斤", "a 2.5-kg bag"] {
        assert!(terms(text).contains(&"2.5kg".to_owned()), "{text}");
    }
    assert!(finds("it cost 1200 dollars", "$1,200"));
}

#[test]
fn splits_sentences_in_both_languages() {
    let text = "Dr. Lee paid $3.50. Really?! \"Yes.\"\n1. Mix it\n你好。吃了吗？好";
    let found: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
    assert_eq!(
        found,
        ["Dr. Lee paid $3.50.", "Really?!", "\"Yes.\"", "1. Mix it", "你好。", "吃了吗？", "好"]
    );
}

#[test]
fn clips_between_words() {
    assert_eq!(clip(" one\n two ", 7), "one two");
    assert_eq!(clip("plan the summer holiday", 19), "plan the summer…");
    assert_eq!(clip("请核对客户账单地址", 5), "请核对客…");
    assert_eq!(clip("x", 0), "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_is_read_the_same_with_and_without_the_cache(text in "(\\PC|[a-zA-Z0-9 .,:'’$_/。-]{1,4}){0,40}") {
        let first = keys(&text);
        prop_assert_eq!(&first, &keys(&text));
        prop_assert_eq!(first.iter().filter(|term| term.kind != Kind::Stop).count(), terms(&text).len());
        prop_assert!(sentences(&text).into_iter().all(|range| !text[range].trim().is_empty()));
        prop_assert!(clip(&text, 9).chars().count() <= 9);
    }
}
