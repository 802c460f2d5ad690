use std::rc::Rc;

use zeroize::Zeroizing;

use super::*;
use crate::base::{Code, Id, Result, Role};
use crate::formats::request::{Counter, Envelope, Format, Markers, Message};
use crate::storage::log::{Turn, Why};

fn id(number: usize) -> Id {
    Id::of(&[&number.to_le_bytes()])
}

/// A chat of `turns` questions of about 50 tokens each, all but the last answered at the same length.
fn chat(turns: usize) -> Vec<Step> {
    let step = |at: usize| {
        let text = format!("Message {at}. {}", "The tide is coming in. ".repeat(8));
        let message = Rc::new(Message::plain([Role::User, Role::Assistant][at % 2], &text));
        let turn = at.is_multiple_of(2).then(|| Rc::new(Turn { message: id(at), ..Turn::default() }));
        Step {
            id: id(at),
            at: 0,
            kept: Some(message.clone()),
            message,
            items: None,
            turn,
            binding: None,
            broke: vec![],
        }
    };
    (0..turns * 2 - 1).map(step).collect()
}

fn passage(of: usize, text: &str) -> Candidate {
    Candidate::new(Why::Related, id(of), ["- ", text, ""])
}

/// The plan for a new turn, and the turn as it then stands.
fn plan(path: Vec<Step>, budget: u32, limit: Option<u32>, offer: Offer) -> Result<(Plan, Rc<Turn>)> {
    let (envelope, counter) =
        (Envelope::parse("{}", Format::Anthropic, None)?, Counter::new("claude-sonnet-5-6", None));
    let mut history = Session::default().history(path, Format::Anthropic, &envelope, &counter);
    let situation = Situation {
        limits: Limits { budget, limit, answer: 0, ratio: 1.0 },
        provider_can_clear: false,
        cut: None,
        layout: Layout::default(),
        fresh: history.turn(),
        resumed: false,
        erased: false,
        many_new: false,
        cut_on_shift: false,
        profile_tokens: 0,
    };
    let opening = &|_: &History, _, _| Opening { block: Some("Earlier.".into()), sources: vec![id(0)] };
    let markers = &Markers::new(Zeroizing::new([0; 32]));
    let plan = Planner {
        situation: &situation,
        offer,
        profile: None,
        renews_profile: false,
        instruction_tokens: &|_| 0,
        opening,
        markers,
    }
    .plan(&mut history)?;
    Ok((plan, history.newest_turn().unwrap().clone()))
}

fn offering(candidates: &[Candidate]) -> Offer<'_> {
    Offer { candidates, omit: &[] }
}

fn given(turn: &Turn) -> Vec<&str> {
    turn.given.iter().map(|given| turn.text_of(given)).collect()
}

#[test]
fn a_history_within_the_budget_goes_out_whole() {
    let (plan, _) = plan(chat(5), 2000, None, offering(&[])).unwrap();
    assert_eq!((plan.window.messages.len(), plan.is_new_cut), (9, false));
}

#[test]
fn a_cut_is_deep_and_starts_at_a_turn() {
    let (plan, _) = plan(chat(40), 2000, None, offering(&[])).unwrap();
    assert!(plan.is_new_cut && plan.layout.start.is_multiple_of(2));
    assert!((600..=1100).contains(&plan.window.tokens), "{}", plan.window.tokens);
    assert_eq!(plan.cut.unwrap().sources, [id(0)]);
}

#[test]
fn a_passage_is_added_only_once_its_message_has_left_the_window() {
    let candidates = [passage(0, "the first message")];
    assert!(given(&plan(chat(5), 2000, None, offering(&candidates)).unwrap().1).is_empty());
    assert_eq!(given(&plan(chat(40), 2000, None, offering(&candidates)).unwrap().1), ["the first message"]);
}

#[test]
fn what_is_omitted_or_too_large_is_listed_as_left_out() {
    let candidates = [passage(100, &"long ".repeat(2000)), passage(101, "omitted"), passage(102, "short")];
    let (_, turn) = plan(chat(2), 2000, None, Offer { omit: &[id(101)], ..offering(&candidates) }).unwrap();
    assert_eq!(given(&turn), ["short"]);
    assert_eq!(turn.left_out.iter().map(|left| left.id).collect::<Vec<_>>(), [Some(id(100)), Some(id(101))]);
    assert_eq!(turn.sources, [id(102)]);
}

#[test]
fn the_limit_takes_everything_optional_and_then_refuses() {
    let candidates = [passage(100, "a passage")];
    let (squeezed, turn) = plan(chat(5), 100, Some(100), offering(&candidates)).unwrap();
    assert_eq!((squeezed.window.messages.len(), given(&turn).len()), (1, 0));
    assert_eq!(plan(chat(5), 20, Some(20), offering(&[])).err().unwrap().code, Code::TooLarge);
}
