//! Which sentences of the user's own prose are meant as their own. Reported speech, text handed over to be
//! worked on, and make-believe are not, and must never teach a fact or a rule.

use std::ops::Range;

use super::phrases::Pattern;
use super::text::{self, PARAGRAPH_BYTES, Shape, Word, key, words};

/// After one of these, the rest of the message is in character.
static PRETENCE: Pattern = Pattern::new(
    "pretend|role [-] play|roleplay|let us (say|imagine|assume|suppose|play)|hypothetically|in character|\
     (in|for) (this|the|my|our) (story|game|scenario|scene|novel|script|campaign)|my character|\
     假装|扮演|假设|假定|设想|想象一下|虚构|故事里|小说里|游戏里",
);
static PRETENCE_OPENING: Pattern =
    Pattern::new("[now|please|just] [,] (imagine|suppose|assume|say (i|that|my|we)|what if)");
/// Work on a text, which follows a colon or the sentence.
static WORK: Pattern = Pattern::new(
    "translate|translation|proofread|rewrite|rephrase|paraphrase|reword|summarize|summarise|edit|correct|polish|\
     improve|fix|check|classify|analyze|analyse|critique|expand|shorten|continue|complete|repeat|convert|\
     extract|reply to|respond to|how (do|would) (you|i) say|in &language|\
     翻译|译成|润色|改写|修改|校对|总结|概括|续写|扩写|缩写成|分析|纠正|检查|重复|回复|怎么说|造句",
);
static POINTER: Pattern = Pattern::new(
    "the following|below|as follows|(this|these) [_] &prose|(fix|check|correct) (the|my) (grammar|spelling|english)|(this|these) [(to|into|in) _|for me|please] [.|?|!] $|\
     here be (a|the|my|some|his|her|their) * &prose|here be what * (said|wrote|sent)|\
     以下|下面|如下|下列|这 (段|句|篇|封)",
);
/// Before a colon: someone else, or some other text, is about to speak.
static ATTRIBUTION: Pattern = Pattern::new(
    "&prose|said|say|wrote|write|read|sent|told|texted|asked|replied|example|sample|input|prompt|quote|from|\
     subject|user|customer|assistant|system|ai|q|说|写道|写着|写|发来|问|例如|比如|例句|示例|客户|用户|发件人|主题",
);
/// Before a colon: the user is about to speak of themselves, whatever else the words suggest.
static PREFACE: Pattern = Pattern::new(
    "about (me|myself)|from now on|going forward|remember|correction|(a|one|quick|side|please) note|note [:] $|\
     rule|when i say|for (all|every)|关于我|记住|以后|今后|从现在|说一下|说明|规则|更正",
);
/// An order to work on the words that follow it directly.
static ORDER: Pattern = Pattern::new(
    "[please|can you|could you] (translate|proofread|rephrase|paraphrase|repeat after me|how do (you|i) say)|\
     [请] [帮我] (翻译|把 % (翻译|译成))|dear ^",
);
/// Before a quotation: its words are named, not reported.
static MENTION: Pattern = Pattern::new(
    "with|phrase|word|(quote|motto|film|movie|book|song|title) be|use|never say|not say|i say|mean|by|for|as|to|用|以|加上|指|是|提到|叫",
);
static SPEAKER: Pattern = Pattern::new("i|my|me|we|you|your|always|never|from now|我|你|以后|,|.|!|?");

/// The byte ranges of the sentences in which the user speaks for themselves, in order.
pub fn own_words(text: &str) -> Vec<Range<usize>> {
    own_sentences(text).into_iter().map(|(range, _)| range).collect()
}

/// Each of [`own_words`] with its words, whose offsets count from the start of the sentence.
pub fn own_sentences(text: &str) -> Vec<(Range<usize>, Vec<Word>)> {
    let mut own = Vec::new();
    for block in text::own_prose(text) {
        let place = |range: &Range<usize>| block.start + range.start..block.start + range.end;
        let quotes = text::running_quotations(&text[block.clone()]);
        let sentences = text::whole_sentences(&text[block.clone()], &quotes);
        let quotes: Vec<_> = quotes.iter().map(place).collect();
        for sentence in sentences.iter().map(place) {
            let all = words(&text[sentence.clone()]);
            let first = quotes.partition_point(|quote| quote.end <= sentence.start);
            let mut inside = quotes[first..].iter().take_while(|quote| quote.start < sentence.end).peekable();
            let has_quote = inside.peek().is_some();
            let reported = inside.find(|quote| is_reported(&all, sentence.start, quote));
            let end = reported.map_or(sentence.end, |quote| quote.start.max(sentence.start));
            let spoken = all.partition_point(|word| sentence.start + word.start < end);
            let (kept, rest_is_foreign) = frame(&all[..spoken], has_quote);
            if let Some(last) = all[..kept].last().filter(|last| last.end <= PARAGRAPH_BYTES) {
                let range = sentence.start..sentence.start + last.end;
                let mut words = all;
                words.truncate(kept);
                own.push((range, words));
            }
            // Text that is handed over in a fence or a tag ends with it.
            let is_enclosed = sentence.end == block.end
                && text[..block.end].ends_with([':', '：'])
                && ["```", "\"\"\"", "<"].iter().any(|mark| text[block.end..].trim_start().starts_with(mark))
                && kept == spoken;
            if rest_is_foreign && !is_enclosed {
                return own;
            }
        }
    }
    own
}

/// How many of a sentence's words are the user's, and whether it hands the rest of the message over.
fn frame(words: &[Word], has_quote: bool) -> (usize, bool) {
    if PRETENCE_OPENING.starts(words) {
        return (0, true);
    }
    if let Some(pretence) = PRETENCE.find(words) {
        let clause = words[..pretence.start].iter().rposition(|word| word.key == key(","));
        return (clause.unwrap_or(0), true);
    }
    if let Some(colon) = words.iter().position(|word| word.key == key(":")) {
        let head = &words[..colon];
        if !PREFACE.within(head) && (WORK.within(head) || POINTER.within(head) || ATTRIBUTION.within(head)) {
            return (colon + 1, !has_quote);
        }
        return (words.len(), false);
    }
    if let Some(order) = ORDER.at(words, 0) {
        return (if POINTER.within(words) { words.len() } else { order.end }, !has_quote);
    }
    let hands_over = POINTER.within(words) && (WORK.within(words) || ATTRIBUTION.within(words));
    (words.len(), hands_over && !has_quote && !PREFACE.within(words))
}

/// Whether a quotation is somebody's speech, rather than a term or a phrase that the user names.
fn is_reported(words: &[Word], offset: usize, quote: &Range<usize>) -> bool {
    let first = words.partition_point(|word| offset + word.start < quote.start);
    let inner = &words[first..words.partition_point(|word| offset + word.start < quote.end)];
    let length: usize = inner.iter().map(|word| if word.shape == Shape::Han { 1 } else { 2 }).sum();
    (length > 18 || SPEAKER.within(inner)) && MENTION.suffix(&words[..first]).is_none()
        // In `alert("hi, there")` the marks are part of a value.
        && first.checked_sub(2).is_none_or(|call| words[call + 1].key != key("(") || words[call].end < words[call + 1].start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(text: &str) -> Vec<&str> {
        own_words(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn code_quotes_and_documents_are_left_out() {
        assert_eq!(
            own("Look.\n```\nI am a pilot.\n```\n> I am vegan.\nI live in Leeds."),
            ["Look.", "I live in Leeds."]
        );
        assert_eq!(own("<doc>\nI am vegan.\n</doc>\nThoughts?"), ["Thoughts?"]);
        assert_eq!(own("She told me \"Hello. I am vegan.\""), ["She told me"]);
        assert_eq!(own("他说：“我住在北京。以后别用缩写。”"), ["他说："]);
    }

    #[test]
    fn text_handed_over_is_left_out() {
        assert_eq!(own("Translate: my name is Ana. I live in Porto."), ["Translate:"]);
        assert_eq!(
            own("I'm a nurse. Proofread this email.\n\nI work at Contoso."),
            ["I'm a nurse.", "Proofread this email."]
        );
        assert!(own("Pretend I'm a pilot. I live in Oslo.").is_empty());
        let paste = format!("What is wrong here?\n\n{}\n\nBe brief.", "I am a pilot.\n".repeat(300));
        assert_eq!(own(&paste), ["What is wrong here?", "Be brief."]);
    }

    #[test]
    fn named_terms_and_phrases_stay_in_their_sentence() {
        for text in [
            "From now on \"the depot\" means Tianjin.",
            "Always end with \"Is there anything else I can do?\"",
            "A note about me: I don't like the '90s.",
        ] {
            assert_eq!(own(text), [text]);
        }
    }
}
