use super::*;

/// The echoes in a chat that follows `said`. Its messages alternate, starting with the answer to `said`.
fn echoes<'a>(said: &str, chat: &[&'a str]) -> Vec<&'a str> {
    let mut wording = Wording::default();
    wording.add(Role::User, said);
    let (mut reader, mut found) = (wording.reader(), vec![]);
    let mut prompt = Prompt { has_words: true, ..Prompt::default() };
    for (at, text) in chat.iter().enumerate() {
        let ranges;
        (ranges, prompt) =
            if at % 2 == 0 { (reader.answer(text, &prompt), prompt) } else { reader.question(text) };
        found.extend(ranges.into_iter().map(|range| &text[range]));
    }
    found
}

#[test]
fn the_answer_loses_only_what_repeats_the_words() {
    let answer =
        "Sorry to hear that. Given your asthma, warm up slowly. Asthmatic runners do well. Drink water.";
    assert_eq!(
        echoes("I have asthma.", &[answer]),
        ["Given your asthma, warm up slowly.", "Asthmatic runners do well."]
    );
    assert_eq!(
        echoes("我有哮喘。", &["好的。既然你有哮喘，请先热身。多喝水。"]),
        ["既然你有哮喘，请先热身。"]
    );
    assert_eq!(echoes("我對芒果過敏。", &["明白了，芒果要避开。今天天气不错。"]), ["明白了，芒果要避开。"]);
}

#[test]
fn later_turns_echo_what_they_say_of_the_user() {
    let chat = [
        "Noted.",
        "Suggest a sport.",
        "Swimming suits asthma. It is cheap.",
        "Is my asthma a problem there?",
    ];
    assert_eq!(echoes("I have asthma.", &chat), ["Swimming suits asthma.", "Is my asthma a problem there?"]);
    let chat = ["Nice.", "Any weekend ideas?", "Take your dog to the coast. Buy a hot dog there."];
    assert_eq!(echoes("I have a dog.", &chat), ["Take your dog to the coast."]);
    assert_eq!(
        echoes("我住在成都。", &["好的。", "吃什么？", "在成都就吃火锅。面也行。"]),
        ["在成都就吃火锅。"]
    );
    let chat = ["好的。", "周末做什么？", "你喜欢茶，可以去茶园。茶几也该擦了。"];
    assert_eq!(echoes("我喜欢茶。", &chat), ["你喜欢茶，可以去茶园。"]);
}

#[test]
fn a_shared_word_is_no_echo() {
    for (said, question, answer) in [
        ("I like tea.", "How long should leaves steep?", "You should steep green tea for two minutes."),
        ("I like tea.", "What about breakfast?", "If you have tea, add milk."),
        ("I walk to work.", "How can one unwind?", "A walk after work helps."),
        ("I live in Ghent.", "My brother lives in Ghent. What is there to see?", "Ghent has a castle."),
        ("My aunt Ines lives in Ghent.", "My cousin Rui lives in Ghent.", "That is a fine town."),
        ("How do I install Postgres?", "How do I back up a database?", "Postgres comes with a tool for it."),
        ("Note 1 on my herb garden.", "Note 2 on my herb garden.", "Herb garden note 2 is saved."),
        ("I live in York.", "Where is the best pizza?", "Many would say New York."),
        (
            "The parser sends each token to the cache before the server logs the query.",
            "Should the query skip the server cache, or the logs show which token the parser sends?",
            "Neither.",
        ),
        ("我在银行工作。", "怎么提高工作效率？", "工作时关掉通知。"),
    ] {
        assert_eq!(echoes(said, &["Okay.", question, answer]), [""; 0], "{said}");
    }
}

#[test]
fn a_side_request_that_quotes_the_words_is_an_echo_with_its_answer() {
    let chat = ["Noted.", "Name this chat: I'm allergic to kiwi.", "Kiwi allergy"];
    assert_eq!(echoes("I'm allergic to kiwi.", &chat), chat[1..]);
}

#[test]
fn spared_words_are_not_looked_for() {
    let mut wording = Wording::default();
    wording.spare("Ghent");
    wording.add(Role::User, "I live in Ghent and I have asthma.");
    let (text, prompt) =
        ("Ghent is flat. Asthma is no bar.", Prompt { has_words: true, ..Prompt::default() });
    let found = wording.reader().answer(text, &prompt);
    assert_eq!(found.into_iter().map(|range| &text[range]).collect::<Vec<_>>(), ["Asthma is no bar."]);
}
