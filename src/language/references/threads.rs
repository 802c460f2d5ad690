//! "Last time" and 上回那个方案: words for an earlier chat, as opposed to an earlier event in the user's life.

use super::{Found, Kind};
use crate::language::lists::lists;
use crate::language::phrases::{Phrases, phrases};
use crate::language::text::{lead, tail};

lists!("phrases.txt" as Phrases: CHATS, OCCASIONS, TALK, CHINESE_TALK);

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
