//! Replacement, locks, lifetimes, review, scopes and convergence.

use proptest::prelude::*;

use super::*;

fn plain() -> Remember {
    Remember::default()
}

fn statuses(bench: &mut Bench) -> Vec<(String, Status)> {
    bench
        .read(|ledger, view| ledger.with_status(None, view))
        .into_iter()
        .map(|fact| (fact.value, fact.status))
        .collect()
}

#[test]
fn talk_replaces_what_the_app_set_and_keeps_its_key() {
    let mut bench = Bench::default();
    let city = bench.remember("user.city", "Leeds", plain());
    bench.remember("deliveryDay", "Monday", plain());
    bench.say("I've moved to York. Please change the delivery day to Friday.");
    assert_eq!(bench.facts(), ["user.city=York", "deliveryDay=Friday"]);
    let history = bench.read(|ledger, view| ledger.history(city, view));
    assert_eq!(
        history.iter().map(|fact| (&*fact.value, fact.confidence)).collect::<Vec<_>>(),
        [("Leeds", 0.95), ("York", 0.85)]
    );
}

#[test]
fn only_the_app_changes_a_locked_fact() {
    let mut bench = Bench::default();
    bench.remember("employer", "Northwind", Remember { locked: true, ..plain() });
    bench.say("I work at Contoso now. I no longer work at Northwind.");
    assert_eq!(bench.facts(), ["employer=Northwind"]);
    bench.remember("employer", "Fabrikam", plain());
    bench.say("I work at Contoso now.");
    assert_eq!(bench.facts(), ["employer=Contoso"]);
}

#[test]
fn talk_on_a_device_that_had_not_seen_the_lock_is_refused() {
    let mut other = Bench { now: 10, ..Bench::default() };
    other.say("I work at Contoso.");
    let mut bench = Bench::default();
    bench.remember("employer", "Northwind", Remember { locked: true, ..plain() });
    bench.apply(other.log.remove(0).2);
    assert_eq!(
        statuses(&mut bench),
        [("Northwind".into(), Status::Active), ("Contoso".into(), Status::Refused)]
    );
}

#[test]
fn withdrawing_a_message_brings_the_older_value_back() {
    let mut bench = Bench::default();
    let old = bench.say("I live in Leeds.");
    let new = bench.say("I live in York.");
    assert!(bench.read(|ledger, view| ledger.superseded(old, view) && !ledger.superseded(new, view)));
    bench.gone.insert(new);
    assert_eq!(bench.facts(), ["home=Leeds"]);
    assert!(!bench.read(|ledger, view| ledger.superseded(old, view)));
}

#[test]
fn saying_it_again_is_one_fact_and_no_news() {
    let mut bench = Bench::default();
    let message = bench.say("I'm vegan.");
    let fact = bench.log[0].2.fact().unwrap();
    bench.say("As I said, I am a vegan.");
    assert_eq!(bench.facts(), ["diet=vegan"]);
    assert!(bench.read(|ledger, view| ledger.holds(fact, view) && !ledger.superseded(message, view)));
}

#[test]
fn history_teaches_in_date_order() {
    let mut bench = Bench { now: 100, ..Bench::default() };
    bench.say_at("I live in York.", 50);
    bench.say_at("I live in Leeds.", 20);
    assert_eq!(bench.facts(), ["home=York"]);
}

#[test]
fn a_guess_waits_for_review_and_replaces_nothing() {
    let mut bench =
        Bench::told(&["I live in Leeds.", "I'm moving to York.", "I think I'm allergic to cats."]);
    let waiting = bench.read(|ledger, view| ledger.with_status(Some(Status::Review), view));
    assert_eq!(
        waiting.iter().map(|fact| (&*fact.value, fact.confidence)).collect::<Vec<_>>(),
        [("York", 0.6), ("cats", 0.6)]
    );
    assert_eq!(bench.sent("Where do I live, and am I allergic to cats?"), "home: Leeds");
    bench.apply(Change::Promote(waiting[0].id));
    let dismissal = bench.apply(Change::Dismiss(waiting[1].id));
    assert_eq!(bench.facts(), ["home=York"]);
    assert_eq!(statuses(&mut bench)[2].1, Status::Dismissed);
    bench.gone.insert(dismissal);
    assert_eq!(statuses(&mut bench)[2].1, Status::Review);
}

#[test]
fn an_expired_value_does_not_revive_the_one_before() {
    let mut bench = Bench::default();
    bench.remember("room", "12", plain());
    bench.remember("room", "14", Remember { expires: Some(100), ..plain() });
    bench.now = 99;
    assert_eq!(bench.facts(), ["room=14"]);
    bench.now = 100;
    assert_eq!(statuses(&mut bench), [("12".into(), Status::Replaced), ("14".into(), Status::Expired)]);
}

#[test]
fn use_extends_a_sliding_expiry() {
    let mut bench = Bench::default();
    let id = bench.remember("cart", "3 items", Remember { sliding: Some(100), ..plain() });
    bench.now = 90;
    for change in bench.read(|ledger, view| ledger.touch(&[id], view)) {
        bench.apply(change);
    }
    bench.now = 189;
    assert_eq!(bench.facts().len(), 1);
    bench.now = 190;
    assert_eq!(bench.facts().len(), 0);
}

#[test]
fn a_signal_ends_only_earlier_facts_that_name_it() {
    let mut bench = Bench::default();
    let until = || Remember { invalidated_by: vec!["shipped".into()], ..plain() };
    bench.remember("order 1", "packing", until());
    bench.remember("tier", "gold", plain());
    bench.apply(Change::Signal("shipped".into(), Some("other".into())));
    assert_eq!(bench.facts().len(), 2);
    bench.apply(Change::Signal("shipped".into(), None));
    bench.remember("order 2", "packing", until());
    assert_eq!(bench.facts(), ["tier=gold", "order 2=packing"]);
}

#[test]
fn a_fact_crosses_scopes_only_while_shared_and_true() {
    let mut bench = Bench { scope: Some("health"), ..Bench::default() };
    bench.say("I live in Leeds and I have asthma.");
    let home = bench.log[0].2.fact().unwrap();
    let facts_in = |bench: &mut Bench, scope| {
        bench.scope = scope;
        bench.facts()
    };
    assert!(facts_in(&mut bench, None).is_empty());
    bench.apply(Change::Share(home, Some("travel".into()), true));
    assert_eq!(facts_in(&mut bench, Some("travel")), ["home=Leeds"]);
    bench.scope = Some("health");
    bench.say("I moved to York.");
    assert!(facts_in(&mut bench, Some("travel")).is_empty());
}

#[test]
fn a_shared_fact_does_not_carry_the_rest_of_its_sentence() {
    let mut bench = Bench { scope: Some("health"), ..Bench::default() };
    bench.say("I'm vegan and I have asthma.");
    bench.apply(Change::Share(bench.log[0].2.fact().unwrap(), None, true));
    bench.scope = None;
    assert_eq!(bench.sent("What should I cook?"), "diet: vegan");
}

#[test]
fn a_correction_replaces_one_value_of_a_list() {
    let mut bench = Bench::told(&["I'm allergic to nuts and eggs."]);
    let nuts = bench.log[0].2.fact().unwrap();
    let change = bench
        .read(|ledger, view| ledger.correct(nuts, Some("walnuts".into()), None, Id::of(&[b"new"]), view));
    bench.apply(change.unwrap());
    assert_eq!(bench.facts(), ["allergy=eggs", "allergy=walnuts"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), cases: 64, ..Default::default() })]

    #[test]
    fn any_order_and_repetition_give_the_same_ledger(order in Just((0..40).collect::<Vec<usize>>()).prop_shuffle()) {
        let mut bench = Bench::told(&["I live in Leeds.", "I love ramen and sushi.", "I'm moving to York.", "I hate ramen."]);
        bench.remember("city", "Bath", Remember { invalidated_by: vec!["left".into()], ..plain() });
        let york = bench.log[3].2.fact().unwrap();
        for change in [Change::Dismiss(york), Change::Promote(york), Change::Signal("left".into(), None), Change::Share(york, Some("a".into()), true)] {
            bench.apply(change);
        }
        let mut other = Bench::default();
        for (stamp, trace, change) in order.iter().map(|n| &bench.log[n % bench.log.len()]) {
            other.ledger.apply(*stamp, *trace, change);
        }
        let all = |ledger: &Ledger, view: &View| ledger.with_status(None, view);
        prop_assert_eq!(other.read(all), bench.read(all));
    }
}
