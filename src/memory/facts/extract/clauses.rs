//! Where the clauses of a sentence start, and who each is about. Only a subject that opens a clause counts,
//! which is what keeps "a story where I'm a pilot" and "she thinks I'm vegan" from teaching anything.

use std::ops::Range;

use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{ANIMAL, KIN};
use crate::language::text::{Shape, Word, key};

static BOUNDARY: Pattern = Pattern::new(
    ",|;|:|—|…|- -|and|but|so|because|since|as|although|though|while|yet|plus|given that|但是|而且|因为|所以",
);
/// Words before a subject that change nothing.
static OPENER: Pattern = Pattern::new(
    "-|•|,|:|oh|ok|okay|well|yes|yeah|no|hi|hello|hey|also|and|but|so|anyway|honestly|personally|frankly|sadly|unfortunately|\
     generally|usually|normally|in general|currently|by the way|btw|fyi|please|just|for (context|the record|reference)|\
     so you know|you (should|need to) know [that]|(i should|did i|i forgot to|forgot to|i want to|i wanted to|let me) (mention|tell you|add|let you know) [that]|good (morning|afternoon|evening)|as (you know|i said|i mentioned)|\
     to be (honest|clear)|(last|this) (week|month|year)|recently|yesterday|as of (today|now|this _|last _|^)|since (^|#|last _)|sorry|guess what|good news|here|\
     in (our|my|this) (team|company|office|project|codebase|chat)|\
     对了|顺便 [说|提] [一下|一句]|另外|还有|其实|嗯|哦|你好|您好|请|那|然后|但|不过|可是|而且|并且|平时|最近|目前|说实话|告诉你|跟你说|上个月|上周|去年|在我们 (公司|团队|这里)",
);
/// The user announces something that is meant to last.
static STANDING: Pattern = Pattern::new(
    "from (now|here|today) [on]|going forward|in [the] future|henceforth|for future reference|\
     [i want you to|can you] (remember|note|(keep|bear) in mind|do not forget) [that|this]|\
     (从 (现在|今天|今) (起|开始|往后|以后))|以后|今后|往后|之后|接下来|[你要|帮我] (记住|记一下|记得|记下)|别忘了|注意|约定",
);
static REMEMBER: Pattern =
    Pattern::new("(remember|(keep|bear) in mind|do not forget) (that|:|this :)|remember ,|记住|记一下|记下");
static REVISION: Pattern = Pattern::new(
    "actually|now|these days|nowadays|instead|any more|no longer|correction|update|on second thought|scratch that|\
     i [have] changed my mind|turn out [that]|it turn out [that]|现在|如今|改主意了|更正 [一下]|不对|不再",
);
static HEDGE: Pattern = Pattern::new(
    "i (think|guess|suspect|believe|suppose|feel like) [that]|i be not sure [,] [but|if]|maybe|perhaps|probably|possibly|apparently|it seem [like|that]|\
     [我] (觉得|感觉|怀疑|猜)|可能|好像|也许|大概|似乎|应该",
);
/// Nothing after this in the sentence is asserted.
static UNREAL: Pattern = Pattern::new(
    "[even|what|as] (if|unless|whether) (i|we|my|he|she|they|someone|a)|i wish|for (example|instance)|比如|例如|(yesterday|last night) i (dreamt|dreamed)|in my dream|\
     * (said|says|claim|think|thought|asked|told me) (,|:)|[我] (如果|假如|要是|假使|倘若|万一|就算|即使|梦见|梦到)|* (说|问|以为) (,|:)",
);
static CONSEQUENCE: Pattern = Pattern::new("so");
static JOINED: Pattern = Pattern::new("and|but|so");
static PLAIN_VERB: Pattern =
    Pattern::new("find (it|them|that|the|those|myself)|make (sure|it)|plan (to|on|my)");
static PAST: Pattern = Pattern::new("以前|从前|小时候|曾经|当时|那时|过去|back then");
/// A request or a question opens here.
pub static ASKING: Pattern = Pattern::new(
    "[please] (what|which|where|who|why|how|(can|could|would|will|should|do|be|did) (you|i|we|it|there)|any (_ $|_ ?|idea|tip|suggestion|advice|recommendation)|\
     write|give|tell|help|suggest|recommend|make|create|show|list|explain|find|plan|draft|compose|generate|provide|describe|include|answer|\
     i (need|want|would like) (you|help|a|some|to (write|know|make|create)))|please|\
     请问|请|帮我|给我|你|能不能|能否|可以|有没有|有什么|有哪些|推荐|怎么|如何|为什么|麻烦|写",
);
static SELF: Pattern = Pattern::new(
    "my &kin and i|i myself|i|we|我 (和|跟) [我] &kin|我们 [一家|全家|家]|我自己|我本人|我|本人|俺",
);
static OWNER: Pattern = Pattern::new("(my|our) [# - year - old|# year old|new|late]|我们家|我家|我的|我");
static THIRD: Pattern = Pattern::new("he|she|who|他|她|它");
static OWNED_BY_THIRD: Pattern = Pattern::new("his|her|its|whose|其");
static OWNS: Pattern = Pattern::new("s|的|他们|她们");

#[derive(Clone, PartialEq)]
pub enum Subject {
    /// None is named: the clause goes on from the one before, or is about something else.
    Unnamed,
    User,
    /// A relative or a pet, and the name given beside it.
    Other {
        who: Range<usize>,
        name: Range<usize>,
    },
    /// "She": whoever was named last.
    Mentioned,
}

#[derive(Clone)]
pub struct Clause {
    /// Where the clause before ends.
    pub boundary: usize,
    /// Where the subject starts, after any openers.
    pub start: usize,
    /// Where the words after the subject start.
    pub predicate: usize,
    pub subject: Subject,
    /// The subject owns what follows: "my …", "my sister's …".
    pub owns: bool,
    pub standing: bool,
    pub remember: bool,
    pub hedged: bool,
    pub asks: bool,
    /// Whatever it says, the clause before does not run on into it.
    pub firm: bool,
}

pub fn revises(words: &[Word]) -> bool {
    REVISION.within(words)
}

pub fn clauses(words: &[Word]) -> Vec<Clause> {
    let mut out: Vec<Clause> = Vec::new();
    let (mut at, mut quoted, mut standing, mut past) = (0, false, false, false);
    while at < words.len() {
        let after = if at == 0 { Some(0) } else { boundary(words, at).filter(|_| !quoted) };
        let Some(after) = after.filter(|&after| out.last().is_none_or(|last| after > last.start)) else {
            quoted ^= words[at].key == key("\"");
            at += 1;
            continue;
        };
        let mut clause = clause(words, at, after);
        standing |= clause.standing;
        clause.standing = standing;
        past = (past || PAST.at(words, clause.start).is_some()) && !revises(&words[after..clause.predicate]);
        let unreal = UNREAL.at(words, clause.start).is_some() && !standing;
        if unreal || past {
            (clause.subject, clause.firm, clause.asks) = (Subject::Unnamed, true, true);
        }
        at = clause.start + 1;
        quoted = words.get(clause.start).is_some_and(|word| word.key == key("\""));
        out.push(clause);
        if unreal {
            break;
        }
    }
    out
}

fn boundary(words: &[Word], at: usize) -> Option<usize> {
    let (before, word) = (words[at - 1], words[at]);
    let spaced = before.end < word.start;
    match word.key {
        _ if spaced && word.shape == Shape::Han && before.shape == Shape::Han => Some(at),
        mark if spaced && (mark == key("(") || mark == key("-")) => Some(at + 1),
        _ => BOUNDARY.at(words, at).map(|found| found.end),
    }
}

fn clause(words: &[Word], boundary: usize, after: usize) -> Clause {
    let (mut start, mut standing, mut hedged) = (after, false, false);
    while let Some((opener, found)) = [&STANDING, &HEDGE, &REVISION, &OPENER]
        .into_iter()
        .find_map(|opener| Some((opener, opener.at(words, start)?)))
    {
        standing |= std::ptr::eq(opener, &STANDING);
        hedged |= std::ptr::eq(opener, &HEDGE);
        start = found.end;
    }
    let (subject, owns, mut predicate) = subject(words, start);
    if let Some(hedge) = HEDGE.at(words, predicate).filter(|_| subject != Subject::Unnamed) {
        (hedged, predicate) = (true, hedge.end);
    }
    // In "I travel a lot, so I need a quiet hotel" the need follows from the person, and is no request.
    let follows = CONSEQUENCE.within(&words[boundary..start]) && subject == Subject::User;
    // "I dislike tests and find them dull" has no imperative in it.
    let goes_on = JOINED.within(&words[boundary..start]) && PLAIN_VERB.at(words, start).is_some();
    let asks = ASKING.at(words, start).is_some() && !follows && !goes_on;
    let chinese = words.get(start).is_some_and(|word| word.shape == Shape::Han);
    let stop = words.get(boundary).is_some_and(|word| word.key == key(";"));
    let firm = asks || chinese || stop || subject != Subject::Unnamed;
    let remember = standing && REMEMBER.within(&words[after..start]);
    Clause { boundary, start, predicate, subject, owns, standing, remember, hedged, asks, firm }
}

/// The subject at `at`, whether it owns what follows, and where that starts.
fn subject(words: &[Word], at: usize) -> (Subject, bool, usize) {
    let user = SELF.at(words, at).map(|found| found.end);
    let owner = OWNER.at(words, at).map(|found| found.end);
    let other =
        owner.and_then(|from| Some(from..KIN.at(words, from).or_else(|| ANIMAL.at(words, from))?.end));
    if let Some(who) = other.filter(|who| user.is_none_or(|end| end < who.end)) {
        let is_comma = |at: usize| usize::from(words.get(at).is_some_and(|word| word.key == key(",")));
        let from = who.end + is_comma(who.end);
        let named = words[from..]
            .iter()
            .take(2)
            .take_while(|word| word.shape == Shape::Capital && word.key != key("i"));
        let name = from..from + named.count();
        let end = if name.is_empty() { who.end } else { name.end + is_comma(name.end) };
        let owns = OWNS.at(words, end).map(|found| found.end);
        return (Subject::Other { who, name }, owns.is_some(), owns.unwrap_or(end));
    }
    match (user, owner) {
        (Some(end), owner) if owner.is_none_or(|owner| owner <= end || words[end].key == key("家")) => {
            (Subject::User, false, end)
        }
        (_, Some(end)) => (Subject::User, true, end),
        _ => match (THIRD.at(words, at), OWNED_BY_THIRD.at(words, at)) {
            (Some(found), _) => (Subject::Mentioned, false, OWNS.skip(words, found.end)),
            (_, Some(found)) => (Subject::Mentioned, true, found.end),
            _ => (Subject::Unnamed, false, at),
        },
    }
}
