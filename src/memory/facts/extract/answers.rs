//! Short answers to the assistant's question: "What's your name?" "Odile".

use super::Finding;
use super::sentence::{Sentence, Statement};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::text::{self, Shape, key, words};
use crate::memory::facts::attributes::Attribute::{self, *};

/// An answer of more bytes than this is a sentence, which the phrasings read.
const LONGEST: usize = 60;

static QUESTIONS: [(Attribute, Pattern); 12] = [
    (
        Nickname,
        Pattern::new(
            "(i|to) (call|address) you|you (like|prefer) to be called|怎么称呼|如何称呼|怎么叫 (你|您)",
        ),
    ),
    (
        Name,
        Pattern::new(
            "your [first|full] name|who be i (speaking|talking|chatting)|(你|您) [的] (名字|姓名)|(你|您) 叫 (什么|啥)|贵姓",
        ),
    ),
    (Age, Pattern::new("how old be you|your age|(你|您) [今年] (多大|几岁)|(你|您) 的年龄")),
    (
        Hometown,
        Pattern::new(
            "where be you [originally] from|where did you grow up|your hometown|(你|您) 是哪里人|老家 (是|在)",
        ),
    ),
    (
        Home,
        Pattern::new(
            "(where|city|town|country) (do you ~ live|be you ~ (based|located|living))|(city|town) be you in|your (city|location)|\
             (你|您) ~ 住 [在] (哪|什么)|(你|您) ~ 在哪 (个|座) 城市",
        ),
    ),
    (
        Employer,
        Pattern::new("(where|who|company) do you ~ work|your employer|(你|您) ~ 在哪 * (工作|上班|高就)"),
    ),
    (
        Job,
        Pattern::new(
            "what do you do (for (work|a living)|?)|your (job|occupation|profession)|line of work|做什么工作|(你|您) 的职业|什么职业",
        ),
    ),
    (
        Allergy,
        Pattern::new(
            "(any|your|what|which|have) [food|known] allergy|you allergic to|(你|您) ~ 对 % 过敏|(什么|哪些|有没有|有) [食物] 过敏",
        ),
    ),
    (
        Diet,
        Pattern::new(
            "dietary (restriction|requirement|preference|need)|(your|any|which|what) [special] diet|饮食 (习惯|限制|偏好)",
        ),
    ),
    (Birthday, Pattern::new("your (birthday|date of birth)|(你|您) [的] 生日")),
    (Car, Pattern::new("what [car] do you drive|(你|您) 开 [的] [是] 什么车")),
    (Language, Pattern::new("language do you speak|(你|您) 会 [说] (什么|哪些) 语言")),
];

lists!("phrases.txt" as Pattern: BEFORE_ANSWER, NO_ANSWER, ANOTHERS);

/// What `answer` tells, if the assistant's message ends by asking for one of the user's attributes.
pub fn answered(assistant: &str, answer: &str) -> Vec<Finding> {
    let end = text::tail(assistant, 400);
    let mut questions = text::sentences(end).into_iter().map(|sentence| &end[sentence]);
    let Some(question) = questions.rfind(|sentence| sentence.ends_with(['?', '？'])) else {
        return Vec::new();
    };
    if answer.len() > LONGEST {
        return Vec::new();
    }
    let (question, all) = (words(question), words(answer));
    let mut asked = QUESTIONS.iter().filter(|(_, wording)| wording.within(&question));
    let (Some((attribute, _)), None) = (asked.next(), asked.next()) else { return Vec::new() };
    let value = &all[BEFORE_ANSWER.skip(&all, 0)..];
    if ANOTHERS.within(&question) || NO_ANSWER.starts(value) || value.iter().any(|word| word.key == key("?"))
    {
        return Vec::new();
    }
    let mut sentence = Sentence::new(answer, 0, &all, false);
    sentence.casual = true;
    let chinese = question.iter().any(|word| word.shape == Shape::Han);
    sentence.attribute(*attribute, value, Statement { words: &all, who: None }, chinese)
}
