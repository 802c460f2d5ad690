//! Spells a rule's check out, for a model whose own recent answers set the wrong example.
//!
//! The English wording was chosen on a real model with `npm run eval`. Saying how the answer starts or ends is
//! what works; reproaching the model makes it repeat the slip.

use crate::language::rules::{Check, Format};
use crate::language::text::is_han;

/// Up to this limit a model is asked for the bare answer, since a small one cannot count its words.
const TERSE_WORDS: u32 = 20;

/// Whether to speak Chinese around `rule`, so that Kedge's wording does not pull the answer into English.
pub fn is_chinese(rule: &str) -> bool {
    rule.contains(is_han) && !rule.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// What to put after `rule`. Forbidden words are not repeated, since naming them invites them.
pub fn hint(rule: &str, check: &Check) -> String {
    let pick =
        |english: &'static str, chinese: &'static str| if is_chinese(rule) { chinese } else { english };
    let is_list = ["array", "list", "Array", "数组", "列表"].iter().any(|word| rule.contains(word));
    let format = check.format.map(|format| match format {
        Format::Json if is_list => pick("Reply with valid JSON only.", "只输出合法的 JSON。"),
        Format::Json => pick(
            "Reply with a JSON object only. Start your answer with {",
            "只输出一个 JSON 对象，以 { 开头。",
        ),
        Format::Table => pick(
            "Reply with a Markdown table. Start your answer with \"|\"",
            "用 Markdown 表格回答，以“|”开头。",
        ),
        Format::Bullets => pick(
            "Reply with a bulleted list only. Start your answer with \"- \"",
            "只用项目符号列表回答，以“- ”开头。",
        ),
        Format::Numbered => pick(
            "Reply with a numbered list only. Start your answer with \"1. \"",
            "只用编号列表回答，以“1. ”开头。",
        ),
    });
    // The other fields may ask for words outside the list or table, so the start is left open.
    let format = format.filter(|_| check.pattern.is_none() && check.ends_with.is_none()).map(str::to_owned);
    let fill = |wording: &str, value: &str| wording.replace('_', value);
    let length = check.max_words.map(|most| match most {
        ..=TERSE_WORDS => {
            pick("Give only the answer itself, in as few words as possible.", "只给出答案本身，越短越好。")
                .to_owned()
        }
        _ => fill(pick("Use at most _ words.", "最多 _ 个字。"), &most.to_string()),
    });
    let required = check.require.iter().map(|text| fill(pick("Include \"_\".", "必须包含“_”。"), text));
    let ending =
        pick("Your reply must have two parts: first the answer, then \"_\"", "先回答，最后写上“_”。");
    let ending = check.ends_with.iter().map(|end| fill(ending, end));
    let hint: String = length
        .into_iter()
        .chain(required)
        .chain(ending)
        .chain(format)
        .flat_map(|sentence| [" ".into(), sentence])
        .collect();
    let is_open = !hint.is_empty() && rule.ends_with(char::is_alphanumeric);
    [if is_open { pick(".", "。") } else { "" }, &hint].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::rules::evident_check;

    fn of(rule: &str) -> String {
        hint(rule, &evident_check(rule).unwrap())
    }

    #[test]
    fn a_check_is_spelled_out_in_the_language_of_its_rule() {
        assert_eq!(of("Answer in JSON"), ". Reply with a JSON object only. Start your answer with {");
        assert_eq!(of("回答不超过五十字。"), " 最多 50 个字。");
        assert_eq!(of("Never say 尽快."), "");
    }

    #[test]
    fn a_rule_that_asks_for_an_array_is_not_told_to_open_an_object() {
        assert!(
            !hint("Return a JSON array.", &Check { format: Some(Format::Json), ..Check::default() })
                .contains('{')
        );
    }
}
