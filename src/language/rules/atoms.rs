//! Splits a rule into parts that can each be kept or broken alone, and says when a rule is too vague for either.

use super::words::{ADVERBS, CONDITIONS, NEGATIONS, is_edge, is_negative, is_order, list_item, unquoted};
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{self, quotations};

/// The separate instructions in `rule`, in its own words. A part that depends on another, through a
/// condition, a pronoun or a shared "never", stays with it.
pub fn atoms(rule: &str) -> Vec<String> {
    let mut atoms: Vec<String> = Vec::new();
    for sentence in whole_sentences(rule) {
        let folded = unquoted(sentence);
        let continues = phrases!(
            "otherwise|instead|then|it|this|that|they|these|those|if so|if not|for example|e.g|否则|例如|\
             比如"
        );
        match atoms.last_mut() {
            Some(last) if continues.opens(&folded) => last.extend([" ", sentence]),
            _ => split(sentence, &folded, &mut atoms),
        }
    }
    atoms
}

/// The sentences of `text`, without list marks. A quotation is never split.
pub(super) fn whole_sentences(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| list_item(line).unwrap_or(line));
    lines
        .flat_map(|line| text::whole_sentences(line, &quotations(line)).into_iter().map(|range| &line[range]))
        .filter(|sentence| !sentence.trim_matches(is_edge).is_empty())
        .collect()
}

static JOINERS: Phrases =
    Phrases::new(", and also|, and|, but|and also|and|;|,|；|，并且|，而且|，同时|，并|，也|，且|并且|，");
static CHINESE_OPENERS: Phrases = Phrases::new(
    "必须|务必|一律|始终|总是|永远|只能|只用|请|用|使用|保持|回答|回复|每次|每条|结尾|开头|字数|控制在|\
     不超过",
);

fn split(sentence: &str, folded: &str, atoms: &mut Vec<String>) {
    let mut start = 0;
    // Past this length a sentence is prose, and its clauses are not rules of their own.
    if sentence.len() <= 600 && !CONDITIONS.within(folded) {
        for joiner in JOINERS.find_all(folded) {
            let (left, right) = (folded[start..joiner.start].trim(), folded[joiner.end..].trim_start());
            let order = |clause: &str| is_order(clause) || CHINESE_OPENERS.opens(clause);
            let own_force =
                NEGATIONS.opens(ADVERBS.skip(right)) || phrases!("always|必须|务必|始终|一律").opens(right);
            let next = &right[..JOINERS.find(right).map_or(right.len(), |next| next.start)];
            let whole = |clause: &str| clause.contains(' ') || !clause.is_ascii() && clause.len() > 9;
            let stands = order(left) || phrases!("must|should|必须|不要|不得|用").within(left);
            let leans = phrases!("not|without|instead").opens(right) || phrases!("it|them|它").within(next);
            let shared =
                is_negative(left) && !own_force && !phrases!(";|；|，").opens(&folded[joiner.start..]);
            if stands && order(right) && whole(left) && whole(next) && !leans && !shared {
                atoms.push(sentence[start..joiner.start].trim().to_owned());
                start = joiner.end;
            }
        }
    }
    atoms.push(sentence[start..].trim().to_owned());
}

static QUALITIES: Phrases = Phrases::new(
    "professional|professionally|helpful|nice|nicely|good|better|best|friendly|polite|politely|kind|\
     appropriate|appropriately|proper|properly|careful|carefully|smart|creative|engaging|interesting|\
     natural|naturally|clear|clearly|accurate|accurately|reasonable|sensible|respectful|thoughtful|useful|\
     quality|well|boring|annoying|rude|weird|mistakes|judgment|judgement|common sense|专业|友好|礼貌|认真|\
     得体|恰当|适当|合适|自然|高质量|好好|好一点|靠谱|准确|清晰|热情|有趣|用心|耐心|好",
);
static SIZES: Phrases = Phrases::new(
    "concise|concisely|brief|briefly|short|shorter|succinct|long|longer|detailed|thorough|verbose|wordy|\
     简洁|简短|简明|详细|啰嗦|太长",
);
static FRAME: Phrases = Phrases::new(
    "always|please|be|being|stay|keep|remain|act|sound|try|to|do|don't|not|never|make|use|give|write|\
     answer|answers|reply|replies|respond|response|responses|it|things|your|you|must|should|a|an|the|and|\
     very|more|too|as|possible|in|at|all|times|high|tone|manner|style|way|maintain|behave|are|请|你的|你|\
     要|不要|别|保持|回答|回复|语气|态度|风格|尽量|尽可能|一点|一些|点|些|更|的|地|得|和|且|始终|必须|表现|\
     说话|内容|输出|务必|太|有",
);

/// Why no answer could be said to keep or break `rule`, if it names only a quality.
pub fn vagueness(rule: &str) -> Option<String> {
    atoms(rule).iter().find_map(|atom| {
        let folded = unquoted(atom);
        let (mut rest, mut named) = (folded.as_str(), None);
        loop {
            rest = rest.trim_start_matches(is_edge);
            let start = folded.len() - rest.len();
            rest = match QUALITIES.strip(rest).or_else(|| SIZES.strip(rest)) {
                Some(after) => {
                    named.get_or_insert(start..folded.len() - after.len());
                    after
                }
                None if rest.is_empty() => break,
                None => FRAME.strip(rest)?,
            };
        }
        let named = named?;
        let word = atom[named.clone()].trim();
        Some(if SIZES.opens(&folded[named]) {
            format!(
                "\"{word}\" sets no length, so no answer can be said to break it. \
                 Give a limit, such as \"under 100 words\"."
            )
        } else {
            format!(
                "\"{word}\" names a quality and not an action, so no answer can be said to break it. \
                 Say what to do or avoid, such as \"no slang or emoji\"."
            )
        })
    })
}
