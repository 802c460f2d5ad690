//! English phrasings. Each is what follows a subject ("I", "we", "my sister"); the first whose value has
//! the right form wins. `be` and `have` stand for all their present forms.

use super::rule::Tells::{Is, Keyed, Stance};
use super::rule::{Form, Rule, rule};
use crate::memory::facts::attributes::Attribute::*;

pub static RULES: [Rule; 88] = [
    // Things that have stopped being true.
    rule(Is(Home), "(&not live in|used to live in|be &not (living|based) in|[have] moved (out of|away from)) {+}").ends(),
    rule(Is(Employer), "(&not work|used to work|be &not (working|employed)|be no longer) (at|for|with|by) {+}").ends(),
    rule(Is(Employer), "[have] ~ (left|quit) [my job at] _ * (for|to join) {+}").weak(),
    rule(
        Is(Employer),
        "[have] ~ (left|quit|resigned from|retired from|(got|was|been) (fired|laid off|let go) (from|by)) \
         [my job at|working (at|for)] {^ [+]}|[have] ~ (left|quit my job at) {+}",
    )
    .ends(),
    rule(Is(Employer), "[have] ~ ((left|quit|lost) my job|(got|was|been) (fired|laid off)|be ~ (unemployed|between jobs)) {}").ends(),
    rule(Is(Allergy), "(be &not allergic to|[have] ~ (outgrown|outgrew|grown out of) my allergy to) {+}").ends(),
    rule(Is(Allergy), "(&not have [a]|[have] ~ (outgrown|outgrew|grew out of) my) {_ *} allergy").ends(),
    rule(Is(Diet), "(be &not|[have] ~ (stopped|quit|gave up|given up) [being|eating]|used to be) [a|on] {&diet}").ends(),
    rule(Is(Diet), "(eat|be ~ eating|[have] ~ (started|(gone|went) back to) eating) (meat|chicken|beef) (again|now) {}").ends(),
    rule(Is(Health), "(&not have|[have] ~ recovered from|be &not) [a] {&ailment|pregnant|diabetic}").ends(),
    rule(Is(Pet), "&not (have|own) {[a|any] &animal} any more|no longer (have|own) {[a|any] &animal}").ends(),
    rule(Is(Job), "(be &not|used to be|&not work as|used to work as) a {+}").ends(),
    rule(Is(Car), "[have] ~ sold my car {}").ends(),
    // Who and where.
    rule(Is(Name), "(be ~ (called|named)|[have] ~ changed my name to) {+}"),
    rule(Is(Nickname), "(go by|[would] (prefer|like) to be called|be ~ known as) {+}"),
    rule(Is(Age), "(be ~|[have] ~ turned) {&count} (year old|yo|y / o|year of age|&end)"),
    rule(Keyed("height", Form::Exact), "be {# * } tall"),
    rule(Keyed("nationality", Form::Exact), "be {&nationality|&language} &end"),
    rule(Is(Birthday), "was born on {+}"),
    rule(Keyed("year of birth", Form::Exact), "was born in {#}"),
    rule(Is(Employer), "[have] ~ (moved|switched|gone|went) [over] [from _ *] to {% , * (where i work|work there|employer|my [new] (company|firm|job|workplace))}"),
    rule(Keyed("street", Form::Exact), "live (on|in) {^ [^] (street|road|avenue|lane|drive|boulevard)}"),
    rule(Keyed("lives near", Form::Place), "live ~ (near|close to|next to) {+}"),
    rule(Is(Employer), "[have] ~ switched to {^ *} for work"),
    rule(Is(Employer), "[have] ~ (changed|switched|moved) (job|company|employer) [from _ *] to {+}"),
    rule(
        Is(Home),
        "((live|reside|be ~ (living|based|located|settled|residing)|have ~ (lived|been living|been based)) ~ \
         [here|out|up|down|over|alone|with _ _ [_]] (in|outside [of]|out of|on)|\
         [have] ~ ((moved|relocated|emigrated|immigrated) [back|house|here] [from <_ *>] to|settled [down] in|\
         (bought|rented) a (house|flat|home|place|apartment) in)|be ~ a resident of) {+}",
    ),
    rule(Is(Home), "call {^ [^]} home"),
    rule(Is(Home), "be ~ in {^ [^]} (now|these days)").hint(),
    rule(Is(Address), "(live at|[have] ~ moved to) {# +}"),
    rule(Keyed("housing", Form::Exact), "(live|be ~ living) (in|on) {a * (apartment|flat|house|studio|condo|dorm|farm|van|area|town|city)}"),
    rule(Is(Home), "(be ~ (moving|relocating)|will (move|be moving)) to {+}").hint(),
    rule(Is(Hometown), "((be|come) ~ [originally] from|originally come from|grew up in|was (born|raised) [and raised] in|hail from) {+}"),
    rule(Keyed("time zone", Form::Exact), "be ~ (in|on) [the] {_ [_]} (time zone|timezone)"),
    // Work and study.
    rule(
        Is(Employer),
        "((work|teach|be ~ (working|employed|interning)|have ~ (worked|been working)) ~ [remotely|(full|part) [-] time] (at|for|by)|\
         [have] ~ (started (working|work|a [new] job|my [new] job)|(got|took|taken|landed|accepted|have) a [new] (job|position|role|offer)) \
         (at|with|for)|(got|was|have been) hired (at|by)|be ~ a employee (of|at)) {+}",
    ),
    rule(Is(Employer), "[have] ~ (started at {+}|joined {% as a +})"),
    rule(Is(Employer), "work (in|on) [the] _ [_] [team] (at|for) {+}"),
    rule(Is(Employer), "[have] ~ joined {+}").weak(),
    rule(Is(Employer), "be ~ (at|with) {^ *} (now|these days)|be now (at|with) {^ *} &end").weak(),
    rule(
        Is(Job),
        "((work|be ~ (working|employed)|have ~ (worked|been working)|[have] ~ (started [working]|(got|have) a [new] job)) ~ as|\
         [have] ~ (got|was|been) promoted to) [a|the] {+}",
    ),
    rule(Keyed("works in", Form::Phrase), "(work|be ~ working) in {+}"),
    rule(Keyed("way of working", Form::Exact), "work ~ {remotely|from home|night shift|night|(full|part) [-] time}"),
    rule(Keyed("runs", Form::Exact), "(run|own|founded) {(a|my own) * (business|company|startup|agency|shop|store|bakery|cafe|restaurant|studio|farm|practice)}"),
    rule(Keyed("teaches", Form::Exact), "teach {_ [_]} (at|in|to|&end)"),
    rule(Is(Job), "be a {_ [_]} by (trade|profession)"),
    rule(Is(Job), "be ~ {retired|self [-] employed}"),
    rule(Is(School), "(study|be ~ (studying|enrolled)) at {+}"),
    rule(Is(Studies), "(major in|be ~ majoring in|be ~ (doing|pursuing|getting) (a|my) * (phd|degree|master [s]) in) {+}"),
    rule(Is(Studies), "(study|be ~ studying) {+}").weak(),
    rule(Keyed("degree", Form::Phrase), "(have|hold) a {* (phd|degree|mba|doctorate) in +}"),
    rule(Is(Language), "([can] ~ speak ~ [fluent|native]|be ~ fluent in|be a native) {&language [(,|and|, and) &language] [(,|and|, and) &language]}"),
    rule(Keyed("handedness", Form::Exact), "be {(left|right) [-] handed}"),
    // Health and food.
    rule(Is(Allergy), "(be ~ allergic to|(have|have got|[have] developed|suffer from) [a] * (allergy|allergic reaction) to|have allergy :) {+}"),
    rule(Is(Allergy), "(have [got]|[have] developed|suffer from) [a] [severe|serious|mild|bad|life - threatening|deadly] {%} allergy"),
    rule(Is(Health), "be ~ {_ [-] intolerant|intolerant (to|of) _|diabetic|asthmatic|pregnant|celiac|coeliac|dyslexic|autistic|color [-] blind|colorblind|deaf|blind &end|hard of hearing|(visually|hearing) impaired|(in a|a) wheelchair|claustrophobic}"),
    rule(Is(Health), "(have [got]|suffer from|live with|struggle with|(was|have been|got) ~ diagnosed with) [had] [a|some] {* (&ailment|intolerance|sensitivity) [disease]}"),
    rule(Is(Health), "(suffer from|(was|have been|got) ~ diagnosed with|be ~ (prone|sensitive) to|be ~ recovering from) {+}"),
    rule(Is(Health), "(get ~ [easily]|easily get) {seasick|carsick|airsick|(motion|sea|car|air) (sick|sickness)|migraine}|{use a wheelchair}"),
    rule(Is(Diet), "(be ~ [on]|have ~ been|[have] ~ (gone|went|become|became|turned)|eat) ~ [a] [strict|committed|lifelong] {&diet}"),
    rule(Is(Diet), "(be ~|eat ~|keep) {(gluten|dairy|sugar|nut|lactose) [-] free|kosher|halal|teetotal|sober}"),
    rule(Is(Diet), "(follow|be ~ (on|following)|eat|keep [to]|stick to|adhere to|maintain|[have] ~ (switched to|started)) (a|the) [strict] {%} (diet|lifestyle)"),
    // Household.
    rule(Keyed("spouse's name", Form::Person), "be ~ married to {+}"),
    rule(Is(Marriage), "(be ~|[have] ~ (got|gotten|been)) {married|divorced|engaged|widowed|single} (&end|to|for|with|last|in #)"),
    rule(Is(Pet), "(have [got]|own|[have] ~ (adopted|rescued|got)) {(a|&count) [_ -] [_ -] [_] [_] &animal [(named|called) (^ and ^|_)]} (&end|who|that|at|from|last|named|called|:)"),
    rule(Is(Family), "(have [got]|be ~ (a|the) [single] (mother|mom|mum|father|dad|parent) (of|to)) {(a|&count) [_ - year - old|_ year old|young|little|teenage|small|grown|adult|newborn] &kin [(named|called) _ [and ^]|, ^ [, ^] and ^]}"),
    rule(Is(Family), "be ~ (a|the) [single] {(mother|mom|mum|father|dad|parent) of &count}"),
    rule(Is(Hobby), "play [the] {piano|guitar|violin|cello|drum|bass|flute|saxophone|ukulele|chess|tennis|golf|football|soccer|basketball|volleyball|badminton}"),
    rule(Keyed("learning", Form::Exact), "(be|have been) ~ learning {&language}"),
    rule(Is(Car), "drive a {[#] ^ *} &end"),
    rule(Is(Hobby), "(be ~ a (avid|keen|amateur)|[have] ~ (taken|took) up) {+}"),
    rule(Is(Job), "(be ~|have ~ been|[have] ~ (became|become)) (a|the) {+}"),
    // Tastes.
    rule(Stance("likes"), "used to (hate|dislike) {%} [,] but"),
    rule(
        Stance("dislikes"),
        "(hate|dislike|despise|detest|loathe|abhor|can ~ not ~ (stand|bear|stomach|abide)|used to (love|like|enjoy)|\
         &not (like|love|enjoy|feel ~ (safe|comfortable)|care (for|about)|fancy|appreciate|believe in|trust|get on with|do well (with|in|on))|\
         have never (liked|enjoyed|been (into|a fan of))|[have] ~ (gone off|lost interest in)|\
         be &not (a * fan of|into|keen on|fond of|interested in|comfortable [with|in]|big on|crazy about|willing to|open to|good with)|\
         (be|[have] grown|get|feel) ~ (sick of|tired of|done with|over|fed up with|bored (by|of|with)|averse to|opposed to|against|uninterested in|\
         uncomfortable [with|in|around]|put off by|turned off by|terrified of|scared of|afraid of|wary of|skeptical (of|about)|\
         disgusted by|annoyed by|overwhelmed (by|in)|anxious (in|around)|unwilling to)|\
         (have|[have] developed) * (aversion|dislike|distaste|disdain|hatred|fear|phobia|objection|opposition|\
         disinterest|distrust|intolerance) (to|for|of|towards|toward|in|against)|\
         have (no|zero|little) (interest in|patience for|desire (to|for)|tolerance for)|object to|oppose) {+}",
    ),
    rule(
        Stance("dislikes"),
        "(find|consider) [it] {%} (boring|unethical|predictable|cliché|cheesy|tacky|ugly|silly|childish|creepy|depressing|disturbing|offensive|\
         wasteful|overrated|impractical|inconvenient|confusing|restrictive|a waste|dull|tedious|annoying|stressful|overwhelming|distracting|ineffective|unengaging|unappealing|\
         uninteresting|unpleasant|uncomfortable|unenjoyable|frustrating|exhausting|disgusting|gross|repetitive|pointless|\
         unhelpful|intimidating|off - putting|irritating|draining|monotonous|too _)",
    ),
    rule(Stance("dislikes"), "(find it ~ (hard|difficult|tedious|boring|stressful|challenging|impossible) to|struggle (with|to)|have (trouble|difficulty|a hard time)) {+}").weak(),
    rule(
        Stance("avoids"),
        "([try to|must|have to|need to|like to|want to|make (it a point|a point|a effort) to] ~ (avoid|stay away from|steer clear of|abstain from|refrain from|boycott|shun)|\
         refuse to|(prefer|choose|try) (not to|to not|to avoid)|be ~ (not allowed|unable) to &habit|\
         [have] ~ (quit|given up|gave up|cut out|sworn off|stopped (eating|drinking|using|buying|wearing|watching|playing))|(never|rarely|seldom|(will|must) (not|never)) ~ &habit|\
         (&not|can ~ not) (eat|drink|consume|tolerate|digest|wear)|can not have) {+}",
    ),
    rule(Stance("avoids"), "(&not|never|can ~ not|[have] ~ (quit|stopped)) {smoke|smoking|drink|drinking|drive|swim|fly|gamble} &end"),
    rule(Stance("avoids"), "((&not|can ~ not) (&habit|do|want|wish to|afford|accommodate|keep|deal with|relocate|(live|work) (with|without|in|for)|have (space|room) for)|\
         have ~ had * (bad|negative|terrible|poor) experience with|never want|would (never|rather not|prefer not to)|be ~ (avoiding|cutting (out|back on|down on)|trying to (avoid|cut|reduce|limit))) {+}").weak(),
    rule(
        Stance("prefers"),
        "([do] prefer|favor|favour|have a * preference (for|to|towards)|(learn|work|study|focus) (best|better)|\
         (only|exclusively|solely|always|can only|will only) ~ (&habit|like|enjoy|work (with|in|for)|go (for|to))|\
         insist on|prioritize|prioritise|gravitate (to|towards|toward)|lean (towards|toward)|swear by|thrive (in|on)) {+}",
    ),
    rule(Stance("prefers"), "(would ~ (rather|prefer)|value|believe in|be a * believer in|rely on|require|must have|only want|care ~ about|stick (to|with)|be ~ (committed|loyal|dedicated) to|be only interested in) {+}").weak(),
    rule(Stance("prefers"), "(need|want) [my] {% (that|with|to be|without) +}|need {a _ _ [_]} &end").weak(),
    rule(Stance("prefers"), "be ~ [more of] {on a * budget|a * (person|learner|owl|bird|eater|sleeper|minimalist|introvert|extrovert|traveler|traveller)}"),
    rule(
        Stance("likes"),
        "([do] (love|like|enjoy|adore)|have ~ (loved|liked|enjoyed|come to (love|like))|can not get enough of|\
         (be|have ~ been) ~ (a * (fan|lover) of|into|fond of|keen on|passionate about|crazy about|obsessed with|hooked on|fascinated by|partial to)|\
         have a * (passion|love|fondness|soft spot|weakness) for) {+}",
    ),
    rule(Stance("likes"), "be ~ a [big|huge|massive|lifelong|die - hard] {_ *} (fan|lover|enthusiast|buff|supporter) &end"),
    rule(Stance("likes"), "(be ~ interested in|have a * interest in|support) {+}").weak(),
    rule(Stance("believes"), "(firmly|strongly) (believe|feel) [that] {+}").weak(),
    rule(Stance("uses"), "(use|[have] ~ switched to|(code|program|develop) in) {^ *} (&end|for|at|as|on|every)").weak(),
    rule(Stance("usually"), "{(eat|drink|wear|play|practice|run|cycle|swim|commute|travel|fly|wake up|get up|go to|take|work out) * (every|each|twice a|once a|times a|on) (day|morning|night|evening|week|weekend|month)}"),
    rule(Is(Name), "be {^ [^]} (&end|from)"),
];
