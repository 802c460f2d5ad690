//! Definitions: "from now on X means Y", "when I say X, I mean Y", 以后提到X都指Y.

use super::rule::Strength::{self, Plain, Weak};
use super::values::phrase;
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::text::{Shape, Word, key};
use crate::memory::facts::change::Relation::{self, Cites, Defines, MapsTo};

/// How sure a phrasing is alone. `None` needs "from now on" or the like, or the term in quotation marks.
static PHRASINGS: [(Option<Strength>, Relation, Pattern); 9] = [
    (
        Some(Plain),
        Defines,
        Pattern::new(
            "((when|whenever|if|any time|every time) (i|we) (say|write|mention|type|refer to|talk about|use [the (term|word)])|by) <%> [,] \
             ((i|we) ~ (mean|be (referring to|talking about))|(it|that) (mean|refer to|be)|(assume|understand) [that] i mean|read it as) {+}|\
             [let us|i|we|i will|we will] (define <%> (as|to mean)|use <%> (to mean|to refer to|as (shorthand|short) for)) {+}|\
             (let us|i will|we will) refer to {%} as <+>|(let us|i will|we will) call {%} <\" % \"|^ [^]> [.] $|\
             (i|we) (call|refer to) {%} [as] <\" % \">|we call {(the|our) %} <^ [^]> [.] $|\
             <%> be what (i|we) call {+}|let <%> (mean|stand for|denote) {+}",
        ),
    ),
    (
        Some(Plain),
        Defines,
        Pattern::new(
            "[the (term|word|phrase|acronym|abbreviation|name|codename)] <%> ~ (stand for|be (short|shorthand) for|\
             be (a|our|my|the) [internal] (abbreviation|acronym|alias|name|nickname|codename|code name|term|word|shorthand) for|be defined as) {+}",
        ),
    ),
    (
        Some(Plain),
        MapsTo,
        Pattern::new(
            "[当|如果|只要|凡是] [我们|我] [再] (提到|提及|说到|说起|所说的|说的|说|讲) [的] <%> [的时候|时|的话] [,] [我] \
             [都|就|一律|均] (指的 [就|都] 是|是指|指代|指|[的] 意思 [就] 是|代表|表示) {+}|\
             [以下|下文|下面|后文|本文|这里] [我们|我] [统一] (把|将) {%} (叫做|叫作|称为|称作|简称为|简称|叫) <+>|<%> 是 {%} 的 (简称|缩写|别名|代号|别称)|{%} [,] [以下] 简称 [为] <+>",
        ),
    ),
    (Some(Plain), MapsTo, Pattern::new("<%> ~ (map to|be mapped to|(映射到|映射为)) {+}")),
    (
        Some(Weak),
        Defines,
        Pattern::new(
            "[the (term|word|phrase|acronym|abbreviation)] <%> ~ [will|should] (mean|refer to|denote|指的 [就] 是|是指|的意思 [就] 是|定义为|的全称是|(改成|改为) 指) {+}",
        ),
    ),
    (
        Some(Weak),
        MapsTo,
        Pattern::new(
            "<^ [^] [^]> = {(the|our|my) +}|<%> ~ (correspond to|对应 [的是]|(都|一律|统一) 指) {+}",
        ),
    ),
    (
        Some(Weak),
        Cites,
        Pattern::new("<%> (cite|be (documented|specified|defined) in|引用了|引用|的依据是) {+}"),
    ),
    (
        None,
        MapsTo,
        Pattern::new(
            "(treat|read|interpret) <%> as {+}|call {%} <\" % \">|<%> (=|equal) {+}|<the %> be {(the|my|our) +}|\
             [我们|我] (提到|提及|说到|说的|说) <%> [的时候|时] [,] (就是|都是|即|就 (理解为|当作|当成)) {+}|\
             把 <%> (理解为|当作|当成|视为) {+}|用 <%> [来] (表示|代表|指代) {+}|<%> ~ (代表|表示|指代|指|等于|就是) {+}",
        ),
    ),
    (None, Defines, Pattern::new("<\" % \"> ~ (be|是) {+}")),
];

lists!("phrases.txt" as Pattern: pub CUE, NO_TERM, NEVER_A_TERM, NO_MEANING);

pub struct Definition<'a> {
    pub term: &'a [Word],
    pub meaning: &'a [Word],
    pub relation: Relation,
    pub strength: Strength,
}

/// The definition that opens `words`. `standing` says that the user announced something lasting.
pub fn definition(words: &[Word], standing: bool) -> Option<Definition<'_>> {
    PHRASINGS.iter().find_map(|(alone, relation, pattern)| {
        let found = pattern.at(words, 0)?;
        let found_at = found.key.start;
        let quoted = words[found_at].key == key("\"");
        let term = phrase(&words[found.key]);
        let meaning = &words[found.value];
        let length: usize = term.iter().map(|word| if word.shape == Shape::Han { 1 } else { 3 }).sum();
        // After "when I say" or 提到 anything can be a term. At the head of a clause most words cannot.
        let introduced = found_at > 0 && (standing || *alone == Some(Plain)) && !NEVER_A_TERM.within(term);
        let is_letter =
            term.len() == 1 && term[0].shape == Shape::Capital && standing && term[0].key == key("a");
        let is_term =
            length > 0 && (quoted || (length <= 15 && (introduced || is_letter || !NO_TERM.within(term))));
        let strength = match alone {
            _ if standing => Plain,
            Some(Weak) if quoted => Plain,
            None if quoted => Weak,
            _ => (*alone)?,
        };
        let is_meaning = !phrase(meaning).is_empty() && !NO_MEANING.starts(meaning);
        (is_term && is_meaning).then_some(Definition { term, meaning, relation: *relation, strength })
    })
}
