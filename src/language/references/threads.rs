//! "Last time" and 上回那个方案: words for an earlier chat, as opposed to an earlier event in the user's life.

use super::{Found, Kind};
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{lead, tail};

static CHATS: Phrases = Phrases::new(
    "last conversation|last chat|last discussion|previous conversation|previous chat|previous discussion|\
     previous thread|earlier conversation|earlier chat|earlier thread|other chat|other conversation|\
     other thread|another chat|another conversation|our last session|our previous session|yesterday's chat|\
     yesterday's conversation|where we left off|where did we leave off|上一个对话|上个对话|之前的对话|\
     之前的聊天|另一个对话|上一次对话|之前那个对话",
);
static OCCASIONS: Phrases =
    Phrases::new("last time|the other day|last session|上一次|上一回|上次|上回|前几天|那天");
static TALK: Phrases = Phrases::new(
    "we|you|our|your|i asked|i told you|i mentioned|i said|i showed|i sent|i shared|i gave you|i described|\
     i was here|i was asking",
);
static CHINESE_TALK: Phrases = Phrases::new(
    "说的|说过|说到|聊|讨论|提到|提的|提过|谈|讲的|讲到|问你|问的|问过|跟你|和你|给你|你|您|咱们|定的|\
     推荐的|写的|给的|给我的|对话",
);

pub fn find(folded: &str) -> Option<Found<'static>> {
    let with_others =
        |after: &str| phrases!("with|i had with").strip(after).is_some_and(|who| !phrases!("you").opens(who));
    let chat = CHATS.find_all(folded).find(|at| !with_others(&folded[at.end..]));
    let phrase = chat.or_else(|| {
        OCCASIONS.find_all(folded).find(|at| {
            let before =
                tail(&folded[..at.start], 80).rsplit(['.', '?', '!', '。', '？', '！']).next().unwrap_or("");
            let after = lead(&folded[at.end..], 80);
            if folded[at.clone()].is_ascii() {
                english(before, after)
            } else {
                chinese(before, &folded[at.clone()], after)
            }
        })
    })?;
    Some(Found { phrase, kind: Kind::EarlierThread, target: None })
}

fn english(before: &str, after: &str) -> bool {
    let paused = after.starts_with(',') && !before.trim().is_empty();
    let after = phrases!(",|that|when").skip(after);
    if phrases!("for the|one|is the|was the|be the|its|their").closes(before)
        && !phrases!("we talked|we spoke|we discussed").opens(after)
    {
        return false;
    }
    if let Some(rest) = TALK.strip(after).filter(|_| !paused) {
        return !phrases!(
            "went|visited|ate|stayed|flew|drove|moved|travelled|traveled|had|were in|were there|played|\
             bought"
        )
        .opens(rest);
    }
    let closes = paused
        || !after.starts_with(char::is_alphanumeric)
        || phrases!("about|for|and|but|please|again|to|on|with|so|'s").opens(after);
    let talked = phrases!(
        "you|your|we talked|we spoke|we decide|we decided|we agreed|we said|we did|we do|we made|we wrote|\
         we used|we covered|we were|were we|we left|we came up|we settled|we worked|we talk|we discuss|\
         we agree|i asked|i told you|i mentioned|i said|i sent|i shared|discussed"
    )
    .within(before)
        && !phrases!("went|visited|ate|stayed|flew|won|lost").within(before);
    closes
        && (talked
            || phrases!("from|same as|like|as").closes(before)
            || before.trim().is_empty() && after.starts_with(['\'', '’']))
}

fn chinese(before: &str, word: &str, after: &str) -> bool {
    let inside_other_word = word.starts_with('上')
        && phrases!("马|晚|早|网|以|线|路|加|身|会|信|件").closes(before)
        || phrases!("数|复|来|去|答|应|家").opens(after) && word != "那天";
    let after = phrases!("我们|，|,|的时候|我").skip(after);
    let thing = phrases!("那个|那份|那套|那段|那篇|那些|那版|的").strip(after).is_some_and(|rest| {
        phrases!(
            "方案|计划|问题|话题|代码|建议|内容|结论|思路|想法|文档|清单|脚本|回答|设计|项目|版本|草稿|\
             文案|提纲|大纲|菜谱|办法|方法|事"
        )
        .within(lead(rest, 18))
    });
    let continued =
        phrases!("你|您|咱们|接着|继续|按照|按|跟|和|像").closes(before) && word.starts_with('上');
    !inside_other_word && (CHINESE_TALK.opens(after) || thing && word.starts_with('上') || continued)
}
