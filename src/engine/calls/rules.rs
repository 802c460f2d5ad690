//! Rules as the app pins and lists them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{Code, Date, Id, JsonText, Result, json};
use crate::engine::context::Context;
use crate::engine::events::Event;
use crate::language::rules::{self, Check};
use crate::storage::log::{Action, Op, Reach, Rule, Ruled};
use crate::storage::{ScopeFilter, ThreadName};

const MAX_RULE_CHARS: usize = 2000;

#[derive(Deserialize, Tsify)]
pub struct Pin {
    #[tsify(optional)]
    thread: Option<ThreadName>,
    /// For a rule of no thread: the scopes that it holds in.
    #[serde(default)]
    scope: ScopeFilter,
    /// The rule that it takes the place of.
    #[tsify(optional)]
    replaces: Option<Id>,
    text: String,
    /// A `Check`, or `null`.
    check: JsonText,
}

#[derive(Serialize, Tsify)]
pub struct Pinned {
    id: Id,
    /// Why the rule is too vague to follow, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

#[derive(Serialize, Tsify)]
pub struct ListedRule {
    id: Id,
    text: String,
    at: Date,
    trace: Id,
    /// Absent for a rule of every thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<JsonText>,
    /// `check` follows from the wording, and was not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "true")]
    evident: Option<bool>,
    /// Where the user said it. Absent for a pinned rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<RuleSource>,
}

#[derive(Serialize, Tsify)]
struct RuleSource {
    message: Id,
    thread: String,
}

pub async fn pin(cx: &mut Context, Pin { thread, scope, replaces, text, check }: Pin) -> Result<Pinned> {
    if text.trim().is_empty() {
        return Err(Code::InvalidArgument.because("a rule needs some text"));
    }
    if text.chars().nth(MAX_RULE_CHARS).is_some() {
        return Err(Code::TooLarge
            .because("a rule is at most 2,000 characters; longer instructions belong in the system prompt"));
    }
    let check: Option<Check> = json::parse(&check.text(), Code::InvalidArgument, "check")?;
    check.as_ref().map(Check::validate).transpose()?;
    let thread = thread.map(|name| cx.vault.resolve(&name)).transpose()?;
    let reach = match (&thread, scope) {
        (Some(thread), _) => Reach::Thread(thread.key),
        (None, ScopeFilter::All) => Reach::All,
        (None, ScopeFilter::Only(scope)) => Reach::Scope(scope),
    };
    let warning = rules::vagueness(&text).filter(|_| check.is_none());
    if let Some(message) = warning.clone() {
        cx.env.emit(Event::Warning { code: "vague_rule", message });
    }

    // An app pins its rules each time it starts.
    let same = |rule: &&Rule| {
        rule.source.is_none() && rule.text == text && rule.reach == reach && rule.check == check
    };
    let catalog = cx.vault.catalog();
    let known = catalog.rules().map(|ruled| &*ruled.rule).find(same).map(|known| known.id);
    if replaces.is_some_and(|old| catalog.all_rules().all(|ruled| ruled.rule.id != old)) {
        return Err(Code::NotFound.because("no rule has the id in `replaces`"));
    }
    let lifted =
        replaces.filter(|&old| Some(old) != known && catalog.rules().any(|ruled| ruled.rule.id == old));
    if let (Some(id), None) = (known, lifted) {
        return Ok(Pinned { id, warning });
    }
    let (id, mut writer) = (known.unwrap_or_else(|| cx.vault.new_id()), cx.writer());
    if let Some(thread) = &thread {
        writer = thread.writer(writer.now, writer.trace);
        cx.vault.set_up(thread, writer, |_| {});
    }
    if known.is_none() {
        cx.vault.write(writer, Op::Rule(Rc::new(Rule { id, text, reach, check, source: None })));
    }
    if let Some(old) = lifted {
        // With the trace as its source, the lift stands until that is rolled back, even if the new rule is forgotten.
        cx.vault.write(writer, Op::Lift { rules: vec![old], source: writer.trace });
    }
    cx.vault.audit(writer, Action::Write, "pin", vec![id]);
    Ok(Pinned { id, warning })
}

pub async fn list(cx: &mut Context, (): ()) -> Result<Vec<ListedRule>> {
    let catalog = cx.vault.catalog();
    let info = |ruled: &Ruled| ruled.thread.and_then(|key| catalog.threads.get(&key));
    let mut listed: Vec<ListedRule> = vec![];
    for ruled in catalog.rules().filter(|ruled| info(ruled).is_none_or(|info| !info.records.is_empty())) {
        let (rule, name) = (&ruled.rule, info(ruled).map(|info| info.setup.name.clone()));
        let (thread, scope) = match &rule.reach {
            Reach::Thread(key) => (name.clone(), catalog.scope_of(*key).map(str::to_owned)),
            Reach::Scope(scope) => (None, scope.clone()),
            Reach::All => (None, None),
        };
        if listed.iter().all(|known| known.id != rule.id) {
            let check = rule.check.clone().or_else(|| rules::evident_check(&rule.text));
            listed.push(ListedRule {
                id: rule.id,
                text: rule.text.clone(),
                at: ruled.stamp.time().into(),
                trace: ruled.trace,
                thread,
                scope,
                evident: (check.is_some() && rule.check.is_none()).then_some(true),
                check: check.as_ref().map(JsonText::of),
                source: rule.source.zip(name).map(|(message, thread)| RuleSource { message, thread }),
            });
        }
    }
    cx.vault.audit_read(cx.env.now, "rules", listed.iter().map(|rule| rule.id).collect());
    Ok(listed)
}
