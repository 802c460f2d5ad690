//! A system prompt as paragraphs, each with the headings, tags and lead-ins that say when it applies.
//!
//! A heading limits what is under it unless all its words are known to limit nothing ("General rules",
//! "Tone and style"). Quoting a heading needlessly costs a few tokens; dropping one changes the rule.

use super::atoms::whole_sentences;
use super::words::{CONDITIONS, is_edge, list_item, unquoted};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{BlockKind, blocks, fold, is_han, lead};

lists!("phrases.txt" as Phrases: GENERAL_HEADING, VOID_HEADING, MATERIAL_HEADING, RULES_HEADING, ROLE_OPENING, CONDITION_OPENING, CONDITION_INSIDE, NO_CONDITION);

/// Deeper nesting than this is data, not instructions.
const DEEPEST: usize = 12;
/// The level of a heading that is only a bold or short line: below all of Markdown's.
const INFORMAL: u8 = 7;

/// A paragraph or list item, on one line.
pub struct Paragraph {
    pub text: String,
    /// What limits it, outermost first, as in "Refunds > If the item is damaged". Empty if nothing does.
    pub scope: String,
    /// It stands under a heading such as "Rules".
    pub among_rules: bool,
    /// Paragraphs under one heading or tag have the same number.
    pub section: usize,
    /// Lines of prose with no blank line between them have the same number. Each list item has its own.
    pub run: usize,
}

/// What ends a scope.
#[derive(Clone, PartialEq)]
enum Until {
    Heading(u8),
    Tag(String),
    /// The end of the list whose items are indented by at least this much, or of the paragraph, that follows.
    ListEnd(usize),
}

struct Scope {
    title: String,
    until: Until,
    limits: bool,
    /// What is under it is not in force: an example, a document or an old policy.
    is_void: bool,
}

impl Scope {
    fn new(title: &str, until: Until) -> Scope {
        let title = title.trim_matches(|c| is_edge(c) || "#*_=[]【】".contains(c)).replace("**", "");
        let folded = fold(&title);
        let is_role = ROLE_OPENING.opens(&folded) && !CONDITIONS.within(&folded);
        let is_void = VOID_HEADING.within(&folded)
            || MATERIAL_HEADING.within(&folded)
                && !RULES_HEADING.within(&folded)
                && is_made_of(&folded, &MATERIAL_HEADING);
        Scope { limits: !is_role && !is_made_of(&folded, &GENERAL_HEADING), is_void, title, until }
    }
}

/// Whether `folded` has only general words, and those of `also`.
fn is_made_of(mut folded: &str, also: &Phrases) -> bool {
    loop {
        folded = folded.trim_start_matches(|c: char| !c.is_alphabetic());
        match also.strip(folded).or_else(|| GENERAL_HEADING.strip(folded)) {
            Some(rest) => folded = rest,
            None => return folded.is_empty(),
        }
    }
}

/// Whether folded `sentence` sets up a case that the sentences after it may be about.
pub fn sets_condition(sentence: &str) -> bool {
    let opening = phrases!("also|and|but|however|only|,|另外|此外|，").skip(sentence);
    // Not knowing the answer is dealt with in one sentence, and what follows is about something else.
    let is_stock = phrases!("don't know|do not know|unsure|not sure|不知道|不确定").within(lead(opening, 40));
    let is_labelled = opening
        .split_once([':', '：'])
        .is_some_and(|(label, _)| label.len() <= 48 && Scope::new(label, Until::ListEnd(0)).limits);
    let is_cued = CONDITION_OPENING.opens(opening) || CONDITION_INSIDE.within(opening);
    (is_labelled || is_cued) && !is_stock && !NO_CONDITION.opens(opening) && !ROLE_OPENING.opens(opening)
}

/// A line that is not blank, with the lines that were wrapped from it.
struct Line {
    text: String,
    indent: usize,
    heading: Option<u8>,
    is_item: bool,
    after_blank: bool,
}

/// The lines of a prompt without its code, quotations and tables, with each tag on a line of its own.
fn lines(system: &str) -> Vec<Line> {
    // Prompts are often indented with the code that holds them, which Markdown would take for code.
    let spaced = system.replace("><", ">\n<").replace("</", "\n</");
    let flat: String = spaced.lines().flat_map(|line| [line.trim(), "\n"]).collect();
    let (blocks, mut at) = (blocks(&flat), 0);
    let (mut lines, mut after_blank) = (Vec::<Line>::new(), true);
    for source in spaced.lines() {
        let (mut text, start) = (source.trim(), at);
        at += text.len() + 1;
        let block = blocks.get(blocks.partition_point(|block| block.range.end <= start));
        let heading = match block.filter(|block| block.range.start < at).map(|block| block.kind) {
            Some(BlockKind::Heading(level)) if !text.ends_with(['.', '。']) && !text.starts_with('<') => {
                Some(level)
            }
            Some(BlockKind::Code | BlockKind::Quote | BlockKind::Table) => continue,
            _ => None,
        };
        if !text.contains(char::is_alphanumeric) {
            after_blank = true;
            continue;
        }
        let indent = source.len() - source.trim_start().len();
        while let Some((tag, rest)) = text.split_once('>').filter(|_| text.starts_with('<')) {
            lines.push(Line { text: format!("{tag}>"), indent, heading: None, is_item: false, after_blank });
            text = rest.trim_start();
        }
        let item = list_item(text).filter(|_| heading.is_none());
        let is_wrapped = |last: &Line| {
            let is_open = !last.text.ends_with(['.', '!', '?', ':', '>', '。', '：', '！', '？']);
            last.heading.or(heading).is_none()
                && (is_open && (text.starts_with(char::is_lowercase) || last.text.ends_with([',', '，']))
                    || last.is_item && indent > last.indent && !last.text.ends_with([':', '：']))
        };
        match lines.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if !after_blank && item.is_none() && is_wrapped(last) => last.text.extend([" ", text]),
            _ => {
                // 一、 numbers a section, where 1. numbers an item.
                let is_section = text.starts_with(is_han) && item.is_some_and(|title| is_title(title, true));
                let heading = heading.or(is_section.then_some(INFORMAL));
                let text = item.unwrap_or(text).trim().to_owned();
                lines.push(Line {
                    text,
                    indent,
                    heading,
                    is_item: item.is_some() && !is_section,
                    after_blank,
                });
            }
        }
        after_blank = false;
    }
    lines
}

/// Whether a line that Markdown does not call a heading is one: bold, bracketed, in capitals, or short and unfinished.
fn is_title(line: &str, stands_apart: bool) -> bool {
    let is_marked = [("**", "**"), ("[", "]"), ("【", "】"), ("==", "==")]
        .iter()
        .any(|(open, close)| line.starts_with(open) && line.trim_end_matches([':', '：']).ends_with(close));
    let bare = line.trim_matches('*');
    let is_short =
        if bare.contains(is_han) { bare.chars().count() <= 12 } else { bare.split(' ').count() <= 5 };
    let is_order = || {
        let folded = fold(bare);
        super::words::is_order(&folded) && folded.contains(' ')
            || phrases!("must|必须|不要|不得|请|回答用").within(&folded)
    };
    !bare.ends_with(['.', '!', '。', '！'])
        && (is_marked || is_short && stands_apart && !bare.ends_with([':', '：']))
        && !is_order()
}

/// The paragraphs of `system` that instruct, without its examples, documents and rules that it has retired.
pub fn paragraphs(system: &str) -> Vec<Paragraph> {
    let lines = lines(system);
    let has_title = lines.iter().filter(|line| line.heading == Some(1)).count() == 1;
    let (mut scopes, mut found, mut section) = (Vec::<Scope>::new(), Vec::new(), 0);
    // Whether the line before opened a scope, and whether it was a list item.
    let (mut just_opened, mut in_list, mut run) = (false, false, 0);
    for (n, line) in lines.iter().enumerate() {
        let next = lines.get(n + 1);
        let has_ended = |scope: &mut Scope| match scope.until {
            Until::ListEnd(indent) if line.is_item => line.indent < indent,
            Until::ListEnd(_) => !just_opened && (line.after_blank || in_list),
            _ => false,
        };
        while scopes.pop_if(has_ended).is_some() {}
        run += usize::from(line.after_blank || line.is_item || in_list || just_opened);
        (just_opened, in_list) = (true, line.is_item);
        let opened = if let Some(tag) = line.text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            section += 1;
            let name = tag.trim_start_matches('/').split(' ').next().unwrap_or(tag);
            let until = Until::Tag(name.to_owned());
            if tag.starts_with('/') || tag.ends_with('/') {
                let open =
                    scopes.iter().rposition(|scope| scope.until == until).filter(|_| tag.starts_with('/'));
                scopes.truncate(open.unwrap_or(scopes.len()));
                continue;
            }
            let mut scope = Scope::new(&tag.replace(['_', '-'], " "), until);
            scope.is_void |= Scope::new(&name.replace(['_', '-'], " "), Until::ListEnd(0)).is_void;
            scope
        } else if let Some(level) = line.heading.or_else(|| {
            (!line.is_item && next.is_some() && is_title(&line.text, line.after_blank)).then_some(INFORMAL)
        }) {
            section += 1;
            let is_closed = |scope: &mut Scope| match scope.until {
                Until::Heading(open) => open >= level,
                Until::Tag(_) => false,
                Until::ListEnd(_) => true,
            };
            while scopes.pop_if(is_closed).is_some() {}
            let mut scope = Scope::new(&line.text, Until::Heading(level));
            // The title of the whole prompt covers all of it.
            let is_first = n == 0
                && (has_title && level == 1
                    || next.is_some_and(|next| ROLE_OPENING.opens(&fold(&next.text))));
            scope.limits &= !is_first || CONDITIONS.within(&fold(&line.text));
            scope
        } else {
            let text = line.text.replace("**", "");
            let lead_in = lead_in(&text, line, next);
            let is_label = text.ends_with([':', '：']);
            let body = lead_in.as_ref().filter(|_| is_label).map_or(&*text, |(start, _)| &text[..*start]);
            if !body.is_empty() && !scopes.iter().any(|scope| scope.is_void) {
                found.push(paragraph(body, line.is_item, &scopes, section, run));
            }
            let Some((start, until)) = lead_in else {
                just_opened = false;
                continue;
            };
            let mut scope = Scope::new(&text[start..], until);
            // A plain sentence before a list introduces it only if it says so.
            scope.limits &= is_label || line.is_item || is_introduction(&unquoted(&text[start..]));
            scope.is_void &= is_label || scope.limits;
            scope
        };
        if scopes.len() == DEEPEST {
            break;
        }
        scopes.push(opened);
    }
    found
}

fn is_introduction(folded: &str) -> bool {
    sets_condition(folded) || points_down(folded)
}

fn points_down(folded: &str) -> bool {
    phrases!(
        "the following|as follows|rules below|instructions below|these rules|this section|以下|如下|下列|本节"
    )
    .within(folded)
}

/// Where the sentence of `text` that introduces the next lines starts, and how far it reaches.
fn lead_in(text: &str, line: &Line, next: Option<&Line>) -> Option<(usize, Until)> {
    let (next, last) = (next?, whole_sentences(text).pop()?);
    let has_items = next.is_item && (!line.is_item || next.indent > line.indent);
    // In a list item, a label or condition before the last sentence covers the sub-items too.
    let start = if line.is_item { 0 } else { text.rfind(last)? };
    if has_items {
        Some((start, Until::ListEnd(next.indent)))
    } else if text.ends_with([':', '：']) {
        Some((start, Until::ListEnd(line.indent)))
    } else {
        let folded = unquoted(last);
        let announces = points_down(&folded) && phrases!("apply|applies|only|for|适用|仅|只").within(&folded);
        announces.then_some((start, Until::Heading(INFORMAL)))
    }
}

fn paragraph(text: &str, is_item: bool, scopes: &[Scope], section: usize, run: usize) -> Paragraph {
    // The items under "Never:" complete its sentence.
    let unfinished = phrases!("never|always|must|not|don't|禁止|严禁|不得|不要|必须");
    let opening = scopes.last().filter(|scope| is_item && unfinished.closes(&fold(&scope.title)));
    let outer = &scopes[..scopes.len() - usize::from(opening.is_some())];
    let limiting = outer.iter().filter(|scope| scope.limits && !unfinished.has(&fold(&scope.title)));
    Paragraph {
        text: opening.map_or(text.to_owned(), |Scope { title, .. }| {
            format!("{title}{}{text}", if title.is_ascii() { " " } else { "" })
        }),
        scope: limiting.map(|scope| lead(&scope.title, 1000)).collect::<Vec<_>>().join(" > "),
        among_rules: is_item && scopes.last().is_some_and(|scope| RULES_HEADING.within(&fold(&scope.title))),
        section,
        run,
    }
}
