use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::testing::{Contents, Tab, json_text, to_add, to_prepare};
use crate::base::{Code, Millis, Random};

const NOW: Millis = 1_800_000_000_000;

fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

/// One of the calls that write, with words of its own so that it has something new to store.
fn some_call(random: &mut Random, nth: usize, export: &Value) -> (&'static str, Value) {
    let thread = ["trip", "工作"][random.number() as usize % 2];
    let said = user(&format!("I live in Town{nth}. From now on never say word{nth}."));
    match random.number() % 8 {
        0 => ("add", to_add(thread, &[said])),
        1 => ("remember", json!({ "key": "plan", "value": format!("tier {nth}") })),
        2 => ("pin", json!({ "text": format!("Mention {nth}."), "check": json_text(&Value::Null) })),
        3 => ("forget", json!(thread)),
        4 => ("import", json!({ "file": export })),
        5 => ("upkeep", json!(true)),
        _ => (
            "prepare",
            to_prepare(thread, "anthropic", 400, &json!({ "model": "m", "messages": [said] }).to_string()),
        ),
    }
}

fn everything(tab: &mut Tab) -> Value {
    tab.call(NOW, "export", json!({ "plaintext": true })).unwrap()
}

fn tab_on_a_copy(contents: &Contents, random: &mut Random) -> Tab {
    Tab::new(Rc::new(RefCell::new(contents.borrow().clone())), random.fork())
}

#[test]
fn a_call_that_fails_at_any_read_or_write_leaves_the_store_as_it_was() {
    let mut failures = 0;
    for seed in 0..6 {
        let mut random = Random::new([seed; 32]);
        let mut other = Tab::new(Contents::default(), random.fork());
        other.call(NOW, "add", to_add("elsewhere", &[user("I work at Initech.")])).unwrap();
        let export = everything(&mut other);
        let mut tab = Tab::new(Contents::default(), random.fork());
        tab.call(NOW, "open", Value::Null).unwrap();
        for nth in 0..16 {
            let (name, argument) = some_call(&mut random, nth, &export);
            let held = everything(&mut tab_on_a_copy(&tab.host.contents, &mut random));
            for accesses in 0.. {
                // A vault that was just opened has the most to read, and one in use the most to spoil.
                if random.number().is_multiple_of(2) {
                    tab.engine.close();
                    tab.call(NOW, "open", Value::Null).unwrap();
                }
                let before = tab.host.contents.borrow().clone();
                tab.host.fails_after.set(Some(accesses));
                let result = tab.call(NOW + nth as Millis, name, argument.clone());
                tab.host.fails_after.set(None);
                if result.err().is_none_or(|error| error.code != Code::StoreFailed) {
                    break;
                }
                failures += 1;
                assert!(*tab.host.contents.borrow() == before, "seed {seed}: {name} wrote before it failed");
                assert_eq!(everything(&mut tab), held, "seed {seed}: {name} left something in memory");
            }
        }
        assert_eq!(tab.reported, []);
    }
    assert!(failures > 200, "only {failures} calls failed");
}

#[test]
fn a_request_that_is_refused_stores_nothing() {
    let mut tab = Tab::new(Contents::default(), Random::new([1; 32]));
    tab.call(NOW, "open", Value::Null).unwrap();
    let before = tab.host.contents.borrow().clone();
    let body = json!({ "model": "m", "messages": [user(&"I live in Oslo. ".repeat(200))] });
    let mut prepare = to_prepare("t", "anthropic", 50, &body.to_string());
    prepare["limit"] = json!(50);
    assert_eq!(tab.call(NOW, "prepare", prepare).unwrap_err().code, Code::TooLarge);
    assert!(*tab.host.contents.borrow() == before);
    assert_eq!(tab.call(NOW, "threads", Value::Null).unwrap(), json!([]));
}
