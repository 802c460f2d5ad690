//! What a system prompt insists on, and whom it tells the model to be.

use super::atoms::{atoms, vagueness, whole_sentences};
use super::evident::evident_check;
use super::words::{CONDITIONS, is_edge, is_order, list_item, unquoted};
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{clip, lead};

/// A longer sentence would take most of an anchor by itself.
const LONGEST: usize = 320;

static EMPHASIS: Phrases = Phrases::new(
    "important|critical|under no circumstances|at all times|no matter|strictly|重要|绝对|严禁|务必|\
     任何情况",
);
static ABSOLUTE: Phrases = Phrases::new(
    "must|mustn't|never|always|under no circumstances|not allowed|not permitted|forbidden|prohibited|\
     required to|必须|务必|禁止|严禁|不得|绝不|永远|始终|一律|切勿|不许|不准",
);
static FIRM: Phrases = Phrases::new(
    "should not|shouldn't|should only|may not|may only|can only|you cannot|you can't|no more than|at most|\
     不要|不能|不可|只能|只用|请勿|仅限|不超过|避免",
);
static FIRM_OPENINGS: Phrases = Phrases::new("do not|don't|only|no|avoid|refuse|make sure|be sure|ensure|别");

/// The hard constraints of a system prompt, as atoms. Those stated most strongly, and those that bear on
/// every answer, come first; ties keep the prompt's order.
pub fn constraints(system: &str) -> Vec<String> {
    let mut found: Vec<(u8, String)> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    // The line that introduces the current list, such as "Never:" or "Rules:".
    let mut heading = "";
    for line in instructions(system) {
        let item = list_item(line);
        if item.is_none() {
            heading = line.trim_matches(|c| is_edge(c) || "#*<>".contains(c));
        }
        if line.starts_with('#') || line.trim_end_matches('*').ends_with([':', '：']) {
            continue;
        }
        let heading = if item.is_some() && heading.len() <= 80 { heading } else { "" };
        let above = unquoted(heading);
        let inherits = phrases!("never|always|must|not|don't|禁止|严禁|不得|不要|必须").closes(&above);
        let listed =
            phrases!("rules|constraints|requirements|restrictions|规则|要求|限制|约束").within(&above);
        let line = item.unwrap_or(line).replace("**", "");
        let line = if inherits {
            format!("{heading}{}{line}", if heading.is_ascii() { " " } else { "" })
        } else {
            line
        };
        for sentence in whole_sentences(&line).into_iter().filter(|sentence| sentence.len() <= 2 * LONGEST) {
            let Some(force) = force(sentence, listed) else { continue };
            for atom in atoms(sentence) {
                if atom.chars().count() <= LONGEST
                    && vagueness(&atom).is_none()
                    && seen.insert(atom.to_lowercase())
                {
                    let general = !CONDITIONS.within(&unquoted(&atom));
                    found.push((
                        force + 2 * u8::from(general) + 2 * u8::from(evident_check(&atom).is_some()),
                        atom,
                    ));
                }
            }
        }
    }
    (0..=u8::MAX >> 4)
        .rev()
        .flat_map(|rank| found.iter().filter(move |one| one.0 == rank))
        .map(|one| one.1.clone())
        .collect()
}

/// How strongly `sentence` is put, if it is a constraint at all.
fn force(sentence: &str, listed: bool) -> Option<u8> {
    let folded = unquoted(sentence);
    let body = phrases!("important|note|remember|critical|please|also|however|you|:|,").skip(&folded);
    let describes = phrases!(
        "is always|are always|was always|is never|are never|has never|have never|not always|will always be"
    )
    .within(&folded)
        && !phrases!("you|answer|answers|response|responses|output").within(&folded);
    if describes
        || folded.ends_with(['?', '？'])
        || phrases!("user:|assistant:|human:|q:|a:|example|用户：|助手：").opens(&folded)
    {
        return None;
    }
    let shouted = phrases!("must|never|always|not|only")
        .find_all(&folded)
        .any(|word| sentence[word].bytes().all(|byte| byte.is_ascii_uppercase()));
    let base = if ABSOLUTE.within(&folded) {
        3
    } else if FIRM.within(&folded)
        || FIRM_OPENINGS.opens(body)
        || is_order(body) && phrases!("only|do not|don't").within(body)
        || phrases!(", do not|, don't").within(body)
    {
        2
    } else if (is_order(body) || !folded.is_ascii() || phrases!("should").within(&folded))
        && (listed || is_about_answers(&folded, sentence))
    {
        1
    } else {
        return None;
    };
    Some(base + 2 * u8::from(shouted || EMPHASIS.within(&folded)))
}

/// A plain order counts when it fixes the form of every answer: "Answer in French."
fn is_about_answers(folded: &str, sentence: &str) -> bool {
    evident_check(sentence).is_some()
        || phrases!("answer in|reply in|respond in|回答|回复").within(folded)
            && folded.len() < 60
            && !phrases!("你是|负责").within(folded)
}

/// The lines of a prompt that instruct, without its code, quotations, examples and documents.
fn instructions(system: &str) -> impl Iterator<Item = &str> {
    let mut closer: Option<String> = None;
    system.lines().map(str::trim).filter(move |line| {
        if let Some(end) = &closer {
            closer = closer.clone().filter(|_| !line.contains(end.as_str()));
            return false;
        }
        let tag = line.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
        let tag = tag.filter(|tag| {
            phrases!("example|examples|document|documents|doc|context|article|transcript|data|source|sources")
                .has(tag)
        });
        let end = tag.map(|tag| format!("</{tag}>")).or_else(|| {
            ["```", "\"\"\""].into_iter().find(|fence| line.starts_with(fence)).map(String::from)
        });
        let opened = end.is_some();
        closer = end.filter(|end| !line[3..].contains(end.as_str()));
        !opened && !line.is_empty() && !line.starts_with(['>', '|'])
    })
}

/// The sentence that tells the model who it is, if the prompt has one near its start.
pub fn role(system: &str) -> Option<String> {
    instructions(lead(system, 4000)).flat_map(whole_sentences).find_map(|sentence| {
        let folded = unquoted(sentence);
        let opening = phrases!(
            "#|*|please|now|i want you to|you will|you should|you must|in this conversation|,|请|现在|，"
        )
        .skip(&folded);
        let named = match phrases!("you are|you're|你是|你现在是").strip(opening) {
            Some(rest) => !phrases!(
                "not|never|allowed|required|expected|to|given|provided|going|able|free|only|forbidden|否"
            )
            .opens(rest),
            None => phrases!(
                "act as|serve as|play the role|your role is|your name is|role:|as a|as an|你扮演|你将扮演|\
                 扮演|你的角色|你的身份|你叫|作为|角色："
            )
            .opens(opening),
        };
        named.then(|| clip(sentence.trim_start_matches(['#', '*', ' ']), 160).into_owned())
    })
}
