//! Standing rules that a user sets, changes or lifts in chat.
//!
//! A sentence is a rule when it is the user's own, says that it outlasts this turn, and tells the assistant
//! how to behave. "Summarise this with no commas" lacks the second and "from now on I'll walk" the third.

use std::ops::Range;

use super::atoms::atoms;
use super::words::{ADVERBS, CONDITIONS, NEGATIONS, VERBS, is_edge, is_order, list_item, tidy, unquoted};
use crate::language::lists::lists;
use crate::language::own_words::own_words;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{fold, request_parts};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Directive {
    Set { text: String, everywhere: bool },
    Lift { about: String },
}

/// Longer sentences are prose, and a message that sets more rules than this is a pasted prompt.
const LONGEST: usize = 400;
const MOST: usize = 12;

lists!("phrases.txt" as Phrases: CUES, EVERYWHERE, LASTING, LASTING_AT_START, EVERY_ANSWER, COURTESIES,
    TASKS, THIS_TURN);

/// The rules that the user's message sets or lifts, in order.
pub fn directives(text: &str) -> Vec<Directive> {
    if !request_parts(text).any(|part| CUES.within(&fold(part))) {
        return Vec::new();
    }
    let own: Vec<_> = own_words(text)
        .into_iter()
        .filter(|range| range.len() <= LONGEST)
        .map(|range| Sentence::new(text, range))
        .collect();
    // A maxim that the user asks about, or has from someone else, is no more a rule than a one-off order is.
    let hearsay = phrases!(
        "is that true|is this true|is that right|is that good|is that a|is this good|says|对吗|对不对|\
         对自己说"
    );
    let has_task = own.iter().any(|one| one.is_task() || hearsay.within(&one.folded));
    let all_chats = own.iter().any(|one| {
        EVERYWHERE.within(&one.folded)
            && phrases!("this|that|these|apply|这").opens(COURTESIES.skip(&one.folded))
    });
    let mut found = Vec::new();
    // Set while the sentences go on from a standing one: "From now on: be brief. No emoji."
    let mut running: Option<bool> = None;
    for sentence in &own {
        if let Some(about) = sentence.lifted() {
            found.push(Directive::Lift { about });
            continue;
        }
        let everywhere = all_chats || EVERYWHERE.within(&sentence.folded) || running == Some(true);
        let (body, lasting) = sentence.body();
        let folded = unquoted(&body);
        let continues = running.is_some() && !sentence.is_task() && (sentence.listed || is_habit(&folded));
        let is_rule =
            (lasting || continues || stands_by_itself(&folded, has_task)) && is_instruction(&folded);
        let announces = lasting
            && (folded.is_empty()
                || phrases!("rules|following|these|以下|如下").within(&folded) && sentence.introduces);
        if is_rule && !announces {
            let rules = atoms(&body).into_iter().filter(|atom| !THIS_TURN.within(&unquoted(atom)));
            found.extend(rules.map(|atom| Directive::Set { text: tidy(COURTESIES.skip(&atom)), everywhere }));
        }
        running = (is_rule || announces).then_some(everywhere);
    }
    if found.len() > MOST { Vec::new() } else { found }
}

struct Sentence<'a> {
    text: &'a str,
    folded: String,
    /// It is an item of a list.
    listed: bool,
    /// It ends in a colon.
    introduces: bool,
}

impl<'a> Sentence<'a> {
    fn new(message: &'a str, range: Range<usize>) -> Sentence<'a> {
        let line = crate::language::text::tail(&message[..range.start], 8).rsplit('\n').next().unwrap_or("");
        let introduces =
            message[range.end..].starts_with([':', '：']) || message[..range.end].ends_with([':', '：']);
        let whole = &message[range];
        let text = list_item(whole).unwrap_or(whole);
        Sentence {
            text,
            folded: unquoted(text),
            listed: text.len() < whole.len() || list_item(line) == Some(""),
            introduces,
        }
    }

    fn is_task(&self) -> bool {
        let opening = COURTESIES.skip(&self.folded);
        TASKS.opens(opening)
            && !phrases!("write in|write all|write every|write your").opens(opening)
            && !self.body().1
    }

    /// The sentence without its courtesies and its words on how long it lasts, and whether it had such words.
    fn body(&self) -> (String, bool) {
        let (mut text, mut folded) = (self.text.to_owned(), self.folded.clone());
        let mut lasting = false;
        while let Some(cue) =
            EVERYWHERE.find(&folded).or_else(|| LASTING.find(&folded)).or_else(|| clause_opening(&folded))
        {
            let before = &folded[..cue.start];
            // "In the future" and "going forward" also occur inside ordinary clauses.
            let loose = phrases!(
                "in this|for this|in the future|in future|going forward|moving forward|as a rule|one rule|\
                 new rule|rule|rules"
            )
            .opens(&folded[cue.start..]);
            let opens_clause = COURTESIES.skip(before).is_empty()
                || before.trim_end().ends_with(is_edge)
                || phrases!("so|but|and").closes(before);
            let closes = folded[cue.end..].trim_matches(is_edge).is_empty();
            if loose && !opens_clause && !(closes && is_habit(COURTESIES.skip(before))) {
                break;
            }
            // What comes before a cue that opens a clause is the reason for the rule, unless it is the rule.
            let from = if opens_clause && !closes && !is_habit(COURTESIES.skip(before)) {
                0
            } else {
                before.trim_end_matches(is_edge).len()
            };
            text.replace_range(from..cue.end, "");
            folded.replace_range(from..cue.end, "");
            lasting = true;
        }
        let rest = COURTESIES.skip(phrases!("的").skip(&folded));
        let rest =
            rest.strip_prefix('都').filter(|rest| phrases!("用|不|别|要|以|按").opens(rest)).unwrap_or(rest);
        let rest = rest
            .strip_prefix('你')
            .filter(|rest| !rest.starts_with(['的', '是']))
            .map_or(rest, |rest| COURTESIES.skip(rest));
        let (start, rest) = (folded.len() - rest.len(), rest.trim_end_matches(is_edge));
        let rest = phrases!("please|ok|okay|thanks|thank you|好吗|好不好|可以吗|谢谢|吧|哦|啊")
            .strip_end(rest)
            .unwrap_or(rest);
        (text[start..start + rest.trim_end_matches(is_edge).len()].to_owned(), lasting)
    }

    /// The subject of "you can use emoji again", "forget the rule about tables" or 不用再用英文回答了.
    fn lifted(&self) -> Option<String> {
        let opening = phrases!("from now on|,|现在|以后|你|把|，").skip(COURTESIES.skip(&self.folded));
        let whole = opening.trim_end_matches(is_edge);
        let clause = whole.split([',', '，', ';']).next()?;
        let names_rule =
            phrases!("rule|rules|instruction|instructions|restriction|requirement|规则|规定|要求|限制");
        let over = phrases!("again|now|anymore|any more|from now on|after all|了|吧");
        let about = if let Some(rest) = phrases!(
            "stop avoiding|you can stop|you may stop|no need to|there's no need to|you don't need to|\
             you don't have to|you do not need to|you do not have to|you no longer need to|\
             you no longer have to|i no longer need|i no longer want|i don't need|不用再|不必再|不需要再|\
             不用|不必|不需要"
        )
        .strip(clause)
        {
            let lasting = phrases!("anymore|any more|from now on|了").closes(rest)
                || phrases!("stop|no longer|再").within(clause)
                || self.folded.starts_with("以后");
            (lasting && !THIS_TURN.within(rest)).then(|| over.strip_end(rest).unwrap_or(rest))?
        } else if let Some(rest) = phrases!(
            "i take back|you can forget|you can drop|you can ignore|forget about|forget|drop|cancel|remove|\
             lift|ignore|disregard|scrap|clear|never mind|nevermind|取消|撤销|忘掉|忘了|忘记|去掉|删除|\
             删掉|解除"
        )
        .strip(clause)
        {
            match (
                phrases!(
                    "what i said about|what i told you about|rule about|rule on|rule that|rule against|\
                     instruction about|instruction to|我说的|之前说的"
                )
                .find(rest),
                names_rule.find(rest),
            ) {
                _ if THIS_TURN.within(whole) => return None,
                (Some(lead), _) => &rest[lead.end..],
                (None, Some(name)) => rest[..name.start].trim_end(),
                (None, None) => (phrases!("limit|ban").closes(rest)
                    || phrases!("never mind|nevermind").opens(clause))
                .then_some(rest)?,
            }
        } else if let Some(rest) = phrases!(
            "you can|you may|go ahead and|feel free to|it's ok to|it's okay to|it's fine to|\
             you're allowed to|可以"
        )
        .strip(clause)
        {
            over.strip_end(rest).or_else(|| phrases!("go back to|now").strip(rest)).or(phrases!(
                "from now on|以后"
            )
            .within(&self.folded)
            .then_some(rest))?
        } else {
            let name = phrases!(
                "are fine|is fine|are ok|is ok|are okay|is okay|are allowed|is allowed|no longer applies|\
                 doesn't apply|作废|取消|去掉|删掉|不用了"
            )
            .find(clause)?;
            let about = clause[..name.start].trim_end();
            names_rule.strip_end(about).or(about.is_ascii().then_some(about))?
        };
        let start = about.as_ptr() as usize - self.folded.as_ptr() as usize;
        Some(self.text[start..start + about.len()].to_owned()).filter(|about| !about.is_empty())
    }
}

/// 以后 and its like, where they open a clause.
fn clause_opening(folded: &str) -> Option<Range<usize>> {
    LASTING_AT_START.find_all(folded).find(|cue| {
        let before = &folded[..cue.start];
        let opens = before.ends_with(is_edge) || matches!(COURTESIES.skip(before), "" | "你");
        // 接下来 and 之后 more often lead to the next task, so they need a word such as 都.
        let firm = phrases!("以后|今后|往后").opens(&folded[cue.start..])
            || phrases!("都|一律|每次|每条|所有|始终|的回答|的回复").within(&folded[cue.end..]);
        opens && firm
    })
}

/// An order on the manner of answers, as opposed to a request for one.
fn is_habit(folded: &str) -> bool {
    let order = ADVERBS.skip(folded);
    NEGATIONS.opens(order)
        || phrases!("always|only|也不|也别|还要").opens(folded)
        || phrases!(
            "keep|use|be|answer in|reply|respond|speak|call me|address me|stick to|end|write in|format|\
             回答|回复"
        )
        .opens(order)
}

/// Whether `folded` lasts without a phrase such as "from now on".
fn stands_by_itself(folded: &str, has_task: bool) -> bool {
    let answering = phrases!("answer|reply|respond|speak|talk|address me|call me|回答|回复|叫我");
    if let Some(rest) =
        phrases!("always|never ever|never|don't ever|do not ever|永远|始终|总是|一律|每次都").strip(folded)
    {
        let proverb =
            phrases!("mind|say never|give up|again|be yourself|forget|look|thought|been|heard").opens(rest);
        let directed = VERBS.opens(ADVERBS.skip(rest))
            || !rest.is_ascii()
                && phrases!(
                    "用|使用|不要用|不要使用|不要说|不要提|不要叫|不要加|不要道歉|别用|别说|别叫|以|要用|\
                     保持|先|给"
                )
                .opens(rest);
        return !proverb && directed && (!has_task || answering.opens(rest));
    }
    if has_task {
        return false;
    }
    let habits = phrases!(
        "using|saying|adding|calling|answering|replying|responding|speaking|writing|apologising|\
         apologizing|asking|ending|starting|including|putting|giving|repeating|mentioning|explaining|\
         suggesting|recommending|being|formatting|abbreviating"
    );
    let stops = phrases!("stop|quit").strip(folded).is_some_and(|rest| habits.opens(rest));
    let no_more = phrases!("i don't want you to|don't|do not|never")
        .strip(folded)
        .is_some_and(|rest| VERBS.opens(rest))
        && phrases!("again|anymore|any more").closes(folded)
        || phrases!("no more").strip(folded).is_some_and(|rest| {
            phrases!(
                "emoji|emojis|bullet|bullets|lists|tables|apologies|disclaimers|abbreviations|jargon|\
                 markdown|jokes|em|exclamation"
            )
            .opens(rest)
        });
    let chinese = phrases!("别再|不要再")
        .strip(folded)
        .is_some_and(|rest| phrases!("用|使用|说|叫|加|道歉|提|问|给|写|重复|推荐").opens(rest))
        || phrases!("回答|回复").within(folded) && phrases!("一律|始终|永远").within(folded);
    let always = phrases!("your answers|your replies|your responses").opens(folded)
        && phrases!("always|never").within(folded);
    stops
        || no_more
        || chinese
        || always
        || EVERY_ANSWER.find(folded).is_some_and(|at| {
            !phrases!("in the|to the|of the|from|get|can|have|want|like|are").opens(&folded[at.end..])
        })
}

/// Whether `folded` tells the assistant how to behave, and is no plan, question or definition.
fn is_instruction(folded: &str) -> bool {
    let defines = phrases!(
        "means|i mean|stands for|refers to|is short for|都指|是指|指的是|就是指|代表|意思是|均指|就指"
    )
    .within(folded)
        || phrases!("提到|说到|我说").opens(folded) && folded.contains('指');
    if defines || folded.len() < 4 {
        return false;
    }
    // Under a condition, the order is the clause that follows it.
    let main = match folded.split_once([',', '，']) {
        Some((condition, main))
            if CONDITIONS.within(condition)
                || phrases!("for|in|at|before|after|every|each|any|anytime|每次|每当|我问|我让")
                    .opens(condition) =>
        {
            phrases!("then|就|你").skip(COURTESIES.skip(main))
        }
        _ => folded,
    };
    if phrases!("什么|怎么|吗|呢|哪|会不会|是否|为何").within(main) && !NEGATIONS.within(main)
        || phrases!("对自己说").within(main)
    {
        return false;
    }
    let about_answers =
        phrases!("answers|answer|replies|reply|responses|response|code|output|dates|prices|numbers|examples")
            .within(main)
            && phrases!("should|must|need to|have to|has to|i want|i'd like|i prefer|only").within(main)
            && !phrases!("i should|i must|i need to|i have to|i want to|we|what|how|why").within(main);
    let persona = phrases!(
        "you are|you're|your name is|i don't want you to|i'd appreciate it if you|every answer|every reply|\
         every response|each answer|each reply|你是"
    )
    .opens(main);
    // A few words with no verb: "metric only", "all prices in euros".
    let fragment = main.split(' ').count() <= 5
        && !phrases!("i|we|my|our|he|she|they|will|is|are|was|what|how").within(main)
        && (phrases!("only|spelling|units|answers|replies|tone|format").closes(main)
            || phrases!("only|in").opens(main)
            || phrases!("all").opens(main) && phrases!("in").within(main));
    let idiom = phrases!(
        "no one|no idea|not sure|no way|no matter|don't know|don't think|can't|cannot|not|never mind"
    )
    .opens(main);
    is_order(main) && !idiom || about_answers || persona || fragment || is_chinese_order(main)
}

/// Chinese has no imperative form, so an order is a clause with no other subject that speaks of answers or
/// opens as orders do.
fn is_chinese_order(clause: &str) -> bool {
    let other_subject = phrases!("我|他|她|咱|大家|再说|再聊|有空|有机会|可能|也许|会|想|打算|就不|再也")
        .opens(clause)
        && !phrases!("我问|我让|我发|我的问题").opens(clause);
    let forbids = NEGATIONS.opens(phrases!("都|就|也|永远|千万").skip(clause));
    let of_answers = phrases!(
        "回答|回复|输出|叫我|称呼|提醒我|告诉我|给我|跟我|帮我|结尾|开头|语气|格式|一律|统一|必须|都用|\
         都要|只用|改用|请用|都加|都以|都按|都不要|不要用|注释|保留|简短|简洁|详细|正式"
    )
    .within(clause);
    let orders = phrases!("用|使用|要|以|按|只|每次|先|保持|尽量|始终|永远|总是|别|少").opens(clause);
    !clause.is_ascii() && !other_subject && (forbids || of_answers || orders)
}
