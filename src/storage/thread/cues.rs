//! What a message's wording says about how it relates to a thread.

/// Whether `new` is `old` with one place changed: most of both is a shared beginning and end.
pub fn is_edit(old: &str, new: &str) -> bool {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    start + end >= 10 && (start + end) * 10 >= old.len().max(new.len()) * 6
}

/// Whether a text is long enough that meeting it twice is no accident.
pub fn is_distinctive(text: &str) -> bool {
    text.len() >= 12
}

pub fn is_greeting(text: &str) -> bool {
    const GREETINGS: &str = "hi|hello|hey|hi there|hello there|hey there|good morning|good afternoon|good evening|\
        start|你好|您好|嗨|在吗|早上好";
    let words = text.trim_matches(|c: char| !c.is_alphanumeric());
    GREETINGS.split('|').any(|greeting| greeting.eq_ignore_ascii_case(words))
}

/// Whether the opening of `text` holds one of the alternatives of each list.
fn opens_with(text: &str, lists: &[&str]) -> bool {
    let opening = text[..text.floor_char_boundary(400)].to_lowercase();
    lists.iter().all(|list| list.split('|').any(|words| opening.contains(words)))
}

/// Whether a text reads like a request for a chat's title. It takes another sign to be sure.
pub fn may_ask_for_title(text: &str) -> bool {
    let making =
        "generat|write|creat|give|suggest|summar|provide|return|title this|生成|起|取|写|寫|拟|总结|概括";
    opens_with(text, &["title|标题|標題", "chat|conversation|thread|对话|對話|聊天", making])
}

/// Whether a text can hardly be anything else.
pub fn asks_for_title(text: &str) -> bool {
    let english = "title this chat|title this conversation|title for this chat|title for this conversation|\
        title for the conversation|title for our conversation|this chat a title|this conversation a title";
    let chat = "这段对话|这个对话|这次对话|本次对话|此对话|以上对话|这段聊天|本次聊天|這段對話";
    opens_with(text, &[english]) || opens_with(text, &[chat, "个标题|生成标题|短的标题|短标题|個標題"])
}

/// Whether a system prompt is for nothing but making a title: it says so in its first sentence.
pub fn is_title_prompt(system: &str) -> bool {
    may_ask_for_title(system.split_inclusive(['.', '。']).next().unwrap_or_default())
}
