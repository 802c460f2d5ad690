//! What a system prompt insists on, and whom it tells the model to be.

use super::atoms::{atoms, vagueness, whole_sentences};
use super::compare::{facet, subject};
use super::evident::evident_check;
use super::outline::{Paragraph, paragraphs, sets_condition};
use super::words::{CONDITIONS, is_negative, is_order, permits, unquoted};
use crate::base::Sort;
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{clip, fold, is_han, lead};

/// A longer sentence would take most of an anchor by itself.
const LONGEST: usize = 320;

lists!("phrases.txt" as Phrases: EMPHASIS, ABSOLUTE, FIRM, FIRM_OPENINGS, UNCONDITIONAL, BACK_OPENING,
    BACK_INSIDE, EXCEPTION_OPENING, EXCEPTION_INSIDE);

/// How many of a prompt's exceptions and conditional sentences each rule is compared with.
const MOST_QUALIFIERS: usize = 64;

struct Sentence<'a> {
    text: &'a str,
    folded: String,
    paragraph: &'a Paragraph,
    /// The position of the sentence that says which case this one is about, which may be its own.
    condition: Option<usize>,
}

impl<'a> Sentence<'a> {
    fn new(text: &'a str, paragraph: &'a Paragraph, earlier: &[Sentence]) -> Sentence<'a> {
        let folded = unquoted(text);
        let previous = earlier.last().filter(|previous| previous.paragraph.run == paragraph.run);
        // A later paragraph that opens with a plain statement, such as "Summaries go to Slack", is about that.
        let is_topic = previous.is_none()
            && !earlier.is_empty()
            && !is_order(&folded)
            && force(text, true)
                .is_none_or(|force| force == 1 && !phrases!("回答|回复|保持|使用|语气").within(&folded))
            && !phrases!("you|your|we|our|today|important|note|remember|current|你|请|我们|今天|当前")
                .opens(&folded);
        let inherited =
            previous.and_then(|previous| previous.condition).filter(|_| !UNCONDITIONAL.within(&folded));
        let condition = if is_topic || sets_condition(&folded) { Some(earlier.len()) } else { inherited };
        Sentence { text, folded, paragraph, condition }
    }

    fn is_limited(&self) -> bool {
        self.condition.is_some() || !self.paragraph.scope.is_empty()
    }

    fn is_exception(&self) -> bool {
        EXCEPTION_OPENING.opens(&self.folded) || self.names_exception()
    }

    fn names_exception(&self) -> bool {
        let named =
            EXCEPTION_INSIDE.within(&self.folded) || EXCEPTION_INSIDE.within(&fold(&self.paragraph.scope));
        named
            && !phrases!("no exception|no exceptions|without exception|没有例外|无例外|无一例外|不得例外")
                .within(&self.folded)
    }

    fn with_scope(&self, text: &str) -> String {
        match &self.paragraph.scope {
            scope if scope.is_empty() => text.to_owned(),
            scope => format!("{scope}{}{text}", if scope.contains(is_han) { "：" } else { ": " }),
        }
    }
}

/// The hard constraints of a system prompt. Each is quoted with its heading, condition and exception, or is
/// left out if that is too long. Those stated most strongly, and those that bear on every answer, come first;
/// ties keep the prompt's order.
pub fn constraints(system: &str) -> Vec<String> {
    let paragraphs = paragraphs(system);
    let mut sentences: Vec<Sentence> = Vec::new();
    for paragraph in &paragraphs {
        for text in whole_sentences(&paragraph.text) {
            sentences.push(Sentence::new(text, paragraph, &sentences));
        }
    }
    let qualifiers = qualifiers(&sentences);
    let mut found: Vec<(u8, String)> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for (at, sentence) in sentences.iter().enumerate() {
        let force = force(sentence.text, sentence.paragraph.among_rules);
        let Some(force) = force.filter(|_| sentence.text.len() <= 2 * LONGEST) else { continue };
        let Some(text) = in_context(&sentences, at, &qualifiers) else { continue };
        let is_limited = sentence.condition.is_some() || text != sentence.text;
        // The check that a limited rule implies would be run on answers that the rule is not about.
        if is_limited && (evident_check(&text).is_some() || vagueness(sentence.text).is_some()) {
            continue;
        }
        found.pop_if(|(_, earlier)| is_limited && text.starts_with(earlier.as_str()) && text != *earlier);
        for rule in if is_limited { vec![text] } else { separate(&text) } {
            if rule.chars().count() <= LONGEST
                && vagueness(&rule).is_none()
                && seen.insert(rule.to_lowercase())
            {
                let general = !is_limited && !CONDITIONS.within(&unquoted(&rule));
                // One that bears on every answer goes before any that may never apply.
                found.push((
                    force + 4 * u8::from(general) + 2 * u8::from(evident_check(&rule).is_some()),
                    rule,
                ));
            }
        }
    }
    found.order_by_key(|(rank, _)| std::cmp::Reverse(*rank));
    found.into_iter().map(|(_, rule)| rule).collect()
}

/// The atoms of `sentence`, unless its first part names a subject that the others would lose.
fn separate(sentence: &str) -> Vec<String> {
    let parts = atoms(sentence);
    let is_plain = |part: &String| {
        let folded = unquoted(part);
        let order = phrases!("you must|you should|你|请").skip(&folded);
        evident_check(part).is_some()
            || is_order(order) && !phrases!("for|during|about|with|to|in|on").within(order)
    };
    let keeps_meaning = parts.split_last().is_some_and(|(last, rest)| {
        rest.iter().all(is_plain) && !phrases!("for|during").within(&unquoted(last))
    });
    if keeps_meaning { parts } else { vec![sentence.to_owned()] }
}

/// The sentences that may limit a rule elsewhere in the prompt, with their terms.
fn qualifiers(sentences: &[Sentence]) -> Vec<(usize, Vec<String>)> {
    let qualifies = |one: &Sentence| {
        one.names_exception()
            || (one.is_limited() || CONDITIONS.within(&one.folded))
                && (facet(&one.folded).is_some() || permits(&one.folded))
    };
    let found = sentences.iter().enumerate().filter(|(_, one)| qualifies(one));
    found.map(|(at, one)| (at, subject(&one.folded))).take(MOST_QUALIFIERS).collect()
}

/// The sentence at `at` with all that it needs to keep its meaning, or none if that is too long to restate.
fn in_context(sentences: &[Sentence], at: usize, qualifiers: &[(usize, Vec<String>)]) -> Option<String> {
    let own = &sentences[at];
    let mut quoted = vec![at];
    let leans = |one: &Sentence| {
        let opening = BACK_OPENING.opens(&one.folded) && !phrases!("it is|it's|also").opens(&one.folded);
        // Further into a sentence, "it" has a noun of that sentence to stand for.
        let early = BACK_INSIDE.find(&one.folded).is_some_and(|word| word.start <= 24 || word.len() > 6)
            || phrases!("one|one.").closes(&one.folded);
        opening || early || one.is_exception()
    };
    let mut from = at;
    while from > 0 && leans(&sentences[from]) && sentences[from - 1].paragraph.run == own.paragraph.run {
        from -= 1;
        quoted.push(from);
        (at - from <= 4).then_some(())?;
    }
    quoted.extend(own.condition);
    // An exception that opens a later item or paragraph is still about this rule.
    let same_section = |next: &usize| sentences[*next].paragraph.section == own.paragraph.section;
    quoted.extend(
        (at + 1..sentences.len())
            .take_while(same_section)
            .take_while(|next| sentences[*next].is_exception())
            .take(4),
    );
    quoted.order();
    quoted.dedup();

    let (about, kind) = (subject(&own.folded), facet(&own.folded));
    for (other, terms) in qualifiers {
        let one = &sentences[*other];
        let shared = terms.iter().filter(|term| about.contains(term) && term.chars().count() > 1).count();
        let covers_section = one.paragraph.section == own.paragraph.section
            && *other > at
            && phrases!("above|these|none of|以上|上述|这些").within(&one.folded);
        let limits = if one.names_exception() {
            shared > 0 || covers_section
        } else {
            // "Answer in English", and elsewhere "if they write in French, answer in French".
            let conflicts = kind.is_some()
                && kind == facet(&one.folded)
                && (shared > 0 || !is_negative(&own.folded))
                && !is_negative(&one.folded);
            !own.is_limited()
                && (conflicts || permits(&one.folded) && shared > 0 && 2 * shared >= about.len())
        };
        for needed in one.condition.into_iter().chain([*other]).filter(|_| limits) {
            if !quoted.contains(&needed) {
                quoted.push(needed);
            }
        }
    }
    let mut text = String::new();
    let mut scope = "";
    for one in quoted.into_iter().map(|at| &sentences[at]) {
        let is_new = std::mem::replace(&mut scope, &one.paragraph.scope) != one.paragraph.scope;
        let joint = match text.chars().next_back() {
            None | Some('。' | '！' | '；') => "",
            Some('.' | '!' | '?' | ';' | '"') => " ",
            Some(_) => "; ",
        };
        text.extend([joint, &if is_new { one.with_scope(one.text) } else { one.text.to_owned() }]);
    }
    (text == own.text || text.chars().count() <= LONGEST).then_some(text)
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

/// The sentence that tells the model who it is, if the prompt has one near its start.
pub fn role(system: &str) -> Option<String> {
    let paragraphs = paragraphs(lead(system, 4000));
    let titles = system.lines().take(3).filter(|line| line.starts_with('#'));
    let lines = titles.chain(paragraphs.iter().map(|paragraph| paragraph.text.as_str()));
    lines.flat_map(whole_sentences).find_map(|sentence| {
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
