//! Phrasings without a verb of the user's: "my shoe size is 9", "call me Sam", "jazz is not my thing".

use super::rule::Tells::{Captured, Is, Keyed, Loss, Stance};
use super::rule::{Form, Rule, rule};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::memory::facts::attributes::Attribute::*;

/// What follows "my" or "my sister's".
pub static OWNED: [Rule; 4] = [
    rule(Stance("prefers"), "[top|main] (preference|priority) be [for] {+}"),
    rule(Stance("喜欢"), "最 (喜欢|爱) [吃|喝|看|听] 的 ~ 是 {+}"),
    rule(
        Captured,
        "<%> ~ (be ~|s|[have] ~ changed to|:|是|为|叫|在|(改|换|变) (成|为|到) [了]) [called|named|在] {+}",
    ),
    rule(Captured, "<身高|体重|生日|邮箱|电话|手机号|预算|血型> {+}"),
];

/// What follows a relative or a pet, and nobody else.
pub static OF_OTHERS: [Rule; 3] = [
    rule(Keyed("breed", Form::Exact), "be a {[_] &animal} &end"),
    rule(Is(Name), "be ~ {^ [^]} &end"),
    rule(Loss, "[have] (died|passed away)|去世|死了|走了|没了").ends(),
];

/// Whole clauses.
pub static UNOWNED: [Rule; 14] = [
    rule(
        Is(Nickname),
        "([you can|you may|everyone|people|[my] friend] [just] call me|[你] [可以|就|大家都] (叫我|称呼我 [为])) {+}",
    ),
    rule(Is(Name), "[the] name (s|be|:) {^ [^]} &end|(this|it) be {^ [^]} (here|speaking|, by the way)"),
    rule(Is(Allergy), "(allergic to|allergy :) {+}"),
    rule(Is(Employer), "(working|employed) (at|for) {^ [^]} [.] $|(就职于|任职于) {+}").weak(),
    rule(
        Is(Home),
        "home be [now] [in] {^ +}|home be {^}|{^ [^]} be ([my] home|where i live)|(moved|relocated) to {^ [^]} (&end|last|for)|(based|living) in {^ [^]} [.] $|(坐标|现居|定居 [在]) {+}",
    ),
    rule(Is(Employer), "{^ [^]} (be (my [new] employer|where i work)|[just] hired me)"),
    rule(Keyed("", Form::Person), "{^ [^]} be my <&kin|&animal> &end|{_ _ [_]} 是我 [的] <&kin> &end"),
    rule(Captured, "{%} be my <favorite [_] [_]> &end"),
    rule(
        Is(Allergy),
        "{%} (give me (hives|anaphylaxis|a (rash|allergic reaction))|send me into anaphylactic)",
    ),
    rule(
        Stance("dislikes"),
        "{%} (be ~ not ~ (my (thing|cup of tea|style)|for me)|(make me|give me [a]) ~ (sick|ill|nauseous|anxious|uncomfortable|headache|migraine)|\
         (bore|annoy|scare|terrify|disgust) me|do not agree with me|be ~ (disgusting|gross|revolting) [to me] (now|these days))",
    ),
    rule(
        Stance("prefers"),
        "it be ~ (important|essential) (to|for) me [that|to] {+}|{%} (be ~ (important|essential)|matter ~) to me",
    ),
    rule(
        Stance("不喜欢"),
        "{_ *} 我 ~ (不 [太|再] (喜欢|爱吃|吃)|受不了|吃不了|(吃|喝|看|玩) 腻) &end|{_ *} 不是我的菜",
    ),
    rule(Stance("dislikes"), "not a [big|huge] fan of {+}"),
    rule(
        Captured,
        "((change|update|set) [the|my|our] <%> to|[the] <%> (be [now]|[have] [been] (changed|moved) to)|\
         [把|将] [我的] <%> ~ ((改|换|变更|更新|调整) (成|为|到) [了]|是)) {+}",
    ),
];

/// "As a nurse, …" at the start of a sentence, from the word after "as".
pub static ROLES: [Rule; 2] = [
    rule(Is(Diet), "(as|being) a [strict] {&diet} ,|作为 [一] [名|个|位] {&diet}"),
    rule(Is(Job), "(as|being) a {* &job} , (i|my)|作为 [一] [名|个|位] {* &job} , 我"),
];

lists!("phrases.txt" as Pattern: pub PERSONAL, pub NEVER_KEPT);
