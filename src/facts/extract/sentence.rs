//! Reads one sentence: tries the phrasings on each clause, and turns what matches into findings.

use std::ops::Range;

use super::Finding;
use super::clauses::{Clause, Subject, clauses, revises};
use super::definitions::{CUE, definition};
use super::possessions::{NEVER_KEPT, OF_OTHERS, OWNED, PERSONAL, ROLES, UNOWNED};
use super::rule::{Form, Rule, Strength, Tells};
use super::values::{phrase, things};
use super::{chinese, english};
use crate::facts::attributes::Attribute;
use crate::facts::change::{Effect, Kind, Relation};
use crate::facts::lexicon::{ADVERB, ANIMAL, DIET, KIN};
use crate::facts::pattern::Pattern;
use crate::facts::words::{Shape, Word, key, span, words};

/// The statement is about this once.
static PASSING: Pattern = Pattern::new(
    "today|tonight|tomorrow|right now|at the moment|for now|this (time|one|once|morning|evening|trip|task|case)|\
     (the|your|this) [entire|whole] (response|answer|reply|output)|今天|今晚|明天|这次|这回|暂时",
);
/// After a clause with one of these, a verb without a subject may be a wish, or somebody else's.
static DIGRESSION: Pattern = Pattern::new(
    "to|who|that|which|will|would|could|should|can|might|not|&kin|有|是|认识|想|打算|计划|希望|要|问|说|他|她|个",
);
static CONJUNCTION: Pattern = Pattern::new("and|but|so|yet");
static EXAMPLE: Pattern = Pattern::new("like");
static ONLY_IT: Pattern = Pattern::new("(it|them) &end");
static ANTECEDENT: Pattern = Pattern::new("(about|love|like|hate|enjoy|loved|liked|hated) {%} (,|:|;|—|but)");
static MIGHT: Pattern = Pattern::new("might|may");
static TAG: Pattern = Pattern::new(", (right|remember|ok|okay|you know) ?");
static ASKED: Pattern = Pattern::new("(吗|呢|么|对吧|是吧|对不对) [.|?] $|?");
static NEGATED: Pattern = Pattern::new("not|no longer|不|没");
static IS_A_TASK: Pattern = Pattern::new("to|you|your|要|不要|别|你|请");
/// A second fact that rides on the first: "a nurse at St Mary's", "at Contoso as a designer".
static RIDERS: [(Attribute, Attribute, Pattern); 7] = [
    (Attribute::Job, Attribute::Employer, Pattern::new("&job (at|for|of) {^ [+]}|是 {%} 的 * &job")),
    (Attribute::Job, Attribute::Home, Pattern::new("(based|living) in {+}")),
    (Attribute::Job, Attribute::Age, Pattern::new("{#} [-] year [-] old")),
    (Attribute::Employer, Attribute::Job, Pattern::new("(as (a|the)|做|当|担任) {+}")),
    (Attribute::Name, Attribute::Hometown, Pattern::new("from {+}")),
    (Attribute::Pet, Attribute::Pet, Pattern::new("(and|和) {(a|&count) * &animal [(named|called) _]}")),
    (
        Attribute::Family,
        Attribute::Family,
        Pattern::new("(and|和) {(a|&count) [个] &kin [(named|called) _]}"),
    ),
];

pub struct Sentence<'a> {
    text: &'a str,
    /// Where `text` starts in its message.
    offset: usize,
    words: &'a [Word],
    /// The sentence ends in a question or a request.
    asks: bool,
    /// It is typed without capitals.
    casual: bool,
}

/// A clause's words, from its predicate, and whose they are (`None` for the user's).
#[derive(Clone, Copy)]
struct Statement<'a> {
    words: &'a [Word],
    who: Option<&'a str>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str, offset: usize, words: &'a [Word], asks: bool) -> Sentence<'a> {
        let casual = words.iter().skip(1).all(|word| word.shape != Shape::Capital || word.key == key("i"));
        Sentence { text, offset, words, asks, casual }
    }

    /// Adds the sentence's findings, and says whether it asks for anything. `mentioned` is the relative or
    /// pet whom "she" would mean.
    pub fn read(&self, mentioned: &mut Option<String>, found: &mut Vec<Finding>) -> bool {
        let clauses = clauses(self.words);
        let asks = self.asks || clauses.iter().any(|clause| clause.asks);
        let defines = CUE.within(self.words);
        // Who the clause before was about, if it told anything.
        let mut carried: Option<Option<String>> = None;
        let mut resume = 0;
        found.extend(self.first_of(&ROLES, Statement { words: self.words, who: None }));
        for (n, clause) in clauses.iter().enumerate() {
            if clause.start < resume {
                continue;
            }
            let later = &clauses[n + 1..];
            let mut new = Vec::new();
            if defines && let Some((finding, end)) = self.definition(clause, later) {
                resume = end;
                new.push(finding);
            }
            let end = self.end(later);
            let words = &self.words[clause.predicate.min(end)..end];
            let is_asked = ASKED.within(words) && !TAG.within(words);
            if new.is_empty() && !clause.asks | clause.standing && !is_asked {
                let who = match &clause.subject {
                    Subject::User => Some(None),
                    Subject::Other { who, name } => {
                        Some(Some(self.introduce(who, name, mentioned, &mut new)))
                    }
                    Subject::Mentioned => mentioned.clone().map(Some),
                    Subject::Unnamed => carried.clone().filter(|_| self.goes_on(clause, !found.is_empty())),
                };
                new.extend(self.statement(clause, words, who.as_ref().map(Option::as_deref)));
                if clause.firm || !new.is_empty() {
                    carried = who.filter(|_| !new.is_empty() || !DIGRESSION.within(words));
                }
            } else if clause.firm {
                carried = None;
            }
            if new.is_empty() && clause.remember && !is_asked {
                new.extend(self.note(&self.words[clause.start..]));
            }
            for mut finding in new {
                if let Some(newcomer) = newcomer(&finding) {
                    // 我养了一只猫，叫咪咪 goes on about the cat; "I have a cat and live in York" does not.
                    if self.words[0].shape == Shape::Han {
                        carried = Some(Some(newcomer.clone()));
                    }
                    *mentioned = Some(newcomer);
                }
                if clause.hedged {
                    finding.strength = Strength::Hint;
                }
                if asks && let Some(quote) = &mut finding.quote {
                    *quote = self.bytes(&self.words[clause.start..end]);
                }
                found.push(finding);
            }
        }
        asks
    }

    /// Whether a clause without a subject may have that of the one before. After a bare comma in English it is
    /// more often an example (", like chess"), unless the sentence is a list of facts.
    fn goes_on(&self, clause: &Clause, has_told: bool) -> bool {
        let link = &self.words[clause.boundary..clause.start];
        clause.firm
            || CONJUNCTION.within(link)
            || (has_told && EXAMPLE.at(self.words, clause.start).is_none())
    }

    fn bytes(&self, words: &[Word]) -> Range<usize> {
        let start = self.offset + words.first().map_or(0, |word| word.start);
        start..start + span(self.text, words).len()
    }

    /// Where a clause ends: at the next that has a subject or a predicate of its own.
    fn end(&self, later: &[Clause]) -> usize {
        let tells = |clause: &&Clause| {
            let verb = ADVERB.skip(self.words, clause.start);
            clause.firm || english::RULES.iter().any(|rule| rule.pattern.at(self.words, verb).is_some())
        };
        later.iter().find(tells).map_or(self.words.len(), |clause| clause.boundary)
    }

    fn finding(&self, kind: Kind, key: String, value: &str) -> Finding {
        Finding {
            key,
            value: value.to_owned(),
            kind,
            effect: Effect::States,
            relation: Relation::MapsTo,
            strength: Strength::Plain,
            updates_only: false,
            leaves: None,
            sentence: self.offset..self.offset + self.text.len(),
            quote: None,
        }
    }

    /// The definition that a clause opens, and the word at which it ends.
    fn definition(&self, clause: &Clause, later: &[Clause]) -> Option<(Finding, usize)> {
        let found = definition(&self.words[clause.start..], clause.standing)?;
        let from = self.words.partition_point(|word| word.start < found.meaning[0].start);
        let opens = |next: &&Clause| {
            next.boundary > from
                && (next.firm || definition(&self.words[next.start..], clause.standing).is_some())
        };
        let end = later.iter().find(opens).map_or(self.words.len(), |next| next.boundary);
        let meaning = &found.meaning[..found.meaning.len().min(end - from)];
        if ASKED.within(&self.words[clause.start..end]) && !TAG.within(self.words) {
            return None;
        }
        let meaning = &meaning[..TAG.find(meaning).map_or(meaning.len(), |tag| tag.start)];
        phrase(meaning).first()?;
        let term = span(self.text, found.term).to_owned();
        let finding = self.finding(Kind::Definition, term, span(self.text, phrase(meaning)));
        let is_code = finding.key.len() > 1
            && finding.key.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'-');
        let is_used = self.words.get(end).is_some_and(|next| self.text[next.start..].contains(&finding.key));
        let strength = if is_code || is_used { Strength::Plain } else { found.strength };
        Some((Finding { relation: found.relation, strength, ..finding }, end))
    }

    fn note(&self, words: &[Word]) -> Option<Finding> {
        let note = span(self.text, words).trim_end_matches(['.', '。', '!', '！']);
        let is_note = words.len() > 2 && !IS_A_TASK.starts(words) && !NEVER_KEPT.within(words);
        is_note.then(|| self.finding(Kind::Note, crate::text::clip(note, 60).into_owned(), note))
    }

    /// Notes that a relative or a pet was named, and gives what to call them in a key.
    fn introduce(
        &self,
        who: &Range<usize>,
        name: &Range<usize>,
        mentioned: &mut Option<String>,
        found: &mut Vec<Finding>,
    ) -> String {
        let who = span(self.text, &self.words[who.clone()]).to_lowercase();
        if !name.is_empty() {
            found.push(self.finding(
                Kind::Attribute,
                owned(Some(&who), "name"),
                span(self.text, &self.words[name.clone()]),
            ));
        }
        mentioned.insert(who).clone()
    }

    /// What a clause states. `who` is `None` when it has no subject that is known.
    fn statement(&self, clause: &Clause, words: &[Word], who: Option<Option<&str>>) -> Vec<Finding> {
        let Some(first) = words.first() else { return Vec::new() };
        let mut found = Vec::new();
        if let Some(who) = who {
            let might = MIGHT.at(words, 0).map_or(0, |might| might.end);
            let statement = Statement { words: &words[might..], who };
            let chinese = first.shape == Shape::Han;
            // 我生日是… leaves out 的, and 我最喜欢的颜色是… only looks like a verb.
            if clause.owns || chinese {
                found = self.first_of(&OWNED, statement);
                found.retain(|finding| clause.owns || !finding.updates_only);
            }
            if found.is_empty() && who.is_some() && !clause.owns {
                found = self.first_of(&OF_OTHERS, statement);
            }
            if found.is_empty() && (!clause.owns || (chinese && who.is_some())) {
                found = self.first_of(if chinese { &chinese::RULES } else { &english::RULES }, statement);
            }
            // What a relative wants or needs is the matter in hand, not something about the user.
            found.retain(|finding| {
                who.is_none() || finding.kind != Kind::Preference || finding.strength == Strength::Plain
            });
            found.iter_mut().filter(|_| might > 0).for_each(|finding| finding.strength = Strength::Hint);
        }
        if found.is_empty() && clause.subject == Subject::Unnamed {
            found = self.first_of(&UNOWNED, Statement { words, who: None });
            // Without "my", a key is the user's only if it is already known.
            let loose = |finding: &&mut Finding| {
                finding.strength == Strength::Weak && finding.kind == Kind::Attribute
            };
            found.iter_mut().filter(loose).for_each(|finding| finding.updates_only = true);
        }
        if revises(self.words) {
            found
                .iter_mut()
                .filter(|finding| finding.effect == Effect::States)
                .for_each(|finding| finding.effect = Effect::Revises);
        }
        found
    }

    /// The findings of the first rule that fits, tried before and after each leading adverb.
    fn first_of(&self, rules: &[Rule], statement: Statement) -> Vec<Finding> {
        let mut at = Some(0);
        while let Some(from) = at {
            let words = &statement.words[from..];
            for rule in rules {
                let Some(matched) = rule.pattern.at(words, 0) else { continue };
                let found = self.apply(
                    rule,
                    &words[matched.key],
                    &words[matched.value],
                    Statement { words, ..statement },
                );
                if !found.is_empty() {
                    return found;
                }
            }
            at = ADVERB.at(statement.words, from).map(|adverb| adverb.end);
        }
        Vec::new()
    }

    fn apply(&self, rule: &Rule, key: &[Word], value: &[Word], statement: Statement) -> Vec<Finding> {
        let chinese = statement.words.iter().any(|word| word.shape == Shape::Han);
        let mut found = match rule.tells {
            Tells::Stance(_) if PASSING.within(self.words) => Vec::new(),
            Tells::Stance(stance) => {
                let about = |thing| {
                    let thing = crate::text::clip(span(self.text, thing), 80);
                    let key =
                        statement.who.map_or_else(|| thing.to_string(), |who| format!("{who}: {thing}"));
                    let finding = self.finding(Kind::Preference, key, stance);
                    Finding { quote: Some(finding.sentence.clone()), ..finding }
                };
                let earlier = || (0..self.words.len()).find_map(|at| ANTECEDENT.at(self.words, at));
                let named =
                    ONLY_IT.starts(value).then(earlier).flatten().map(|found| &self.words[found.value]);
                things(named.unwrap_or(value)).into_iter().map(about).collect()
            }
            Tells::Is(attribute) if value.is_empty() => {
                vec![self.finding(Kind::Attribute, owned(statement.who, attribute.key(chinese)), "")]
            }
            Tells::Is(attribute) => {
                let mut found = self.attribute(attribute, value, statement, chinese);
                if let Some(first) = found.first_mut().filter(|_| !key.is_empty()) {
                    first.leaves = Some(span(self.text, key).to_owned());
                }
                for (_, rider, pattern) in
                    RIDERS.iter().filter(|(first, ..)| *first == attribute && rule.effect != Effect::Ends)
                {
                    let rides = (0..statement.words.len()).find_map(|at| pattern.at(statement.words, at));
                    if let Some(rides) = rides.filter(|_| !found.is_empty()) {
                        let studies = *rider == Attribute::Employer && STUDENT.within(value);
                        let rider = if studies { &Attribute::School } else { rider };
                        found.extend(self.attribute(
                            *rider,
                            &statement.words[rides.value],
                            statement,
                            chinese,
                        ));
                    }
                }
                found
            }
            Tells::Keyed(name, form) if key.is_empty() => {
                self.values(owned(statement.who, name), form, value)
            }
            Tells::Keyed(_, form) => {
                self.values(owned(Some(span(self.text, key)), Attribute::Name.key(chinese)), form, value)
            }
            Tells::Loss => {
                let pet = statement.who.filter(|who| ANIMAL.is(&words(who)));
                pet.map(|pet| self.finding(Kind::Attribute, Attribute::Pet.key(chinese).to_owned(), pet))
                    .into_iter()
                    .collect()
            }
            Tells::Captured => return self.captured(key, value, statement, chinese),
        };
        for finding in &mut found {
            (finding.effect, finding.strength) = (rule.effect, rule.strength);
        }
        found
    }

    fn values(&self, key: String, form: Form, words: &[Word]) -> Vec<Finding> {
        let values = form.cut(self.text, words, self.casual);
        values
            .into_iter()
            .map(|value| self.finding(Kind::Attribute, key.clone(), span(self.text, value)))
            .collect()
    }

    fn attribute(
        &self,
        attribute: Attribute,
        value: &[Word],
        statement: Statement,
        chinese: bool,
    ) -> Vec<Finding> {
        let key = owned(statement.who, attribute.key(chinese));
        let form = match attribute {
            Attribute::Job if NAMED_WORK.starts(statement.words) => Form::Work,
            _ => Form::of(attribute),
        };
        let mut found = self.values(key, form, value);
        if matches!(attribute, Attribute::Allergy | Attribute::Diet | Attribute::Health) {
            found.iter_mut().for_each(|finding| finding.quote = Some(finding.sentence.clone()));
        }
        found
    }

    /// "My KEY is VALUE".
    fn captured(&self, key: &[Word], value: &[Word], statement: Statement, chinese: bool) -> Vec<Finding> {
        let key = &key[NEW.skip(key, 0).min(key.len().saturating_sub(1))..];
        if key.last().is_some_and(|last| last.key == self::key("的") || last.shape == Shape::Mark)
            || NEVER_KEPT.within(key)
            || NEGATED.starts(value)
            || NEGATED.within(key)
            || key.len() > if chinese { 10 } else { 5 }
        {
            return Vec::new();
        }
        let is_mine = statement.who.is_some() || MINE.within(self.words);
        let is_proper = |word: &Word| matches!(word.shape, Shape::Capital | Shape::Number);
        match Attribute::named(key).filter(|_| is_mine) {
            Some(Attribute::Diet) if !DIET.within(value) => return Vec::new(),
            Some(Attribute::Car | Attribute::Pet) if !chinese && !value.iter().take(2).any(is_proper) => {
                return Vec::new();
            }
            Some(Attribute::Health | Attribute::Family) => return Vec::new(),
            // "My company is growing" names nothing, however it is typed.
            Some(Attribute::Home | Attribute::Hometown | Attribute::Employer | Attribute::School)
                if !chinese =>
            {
                let value = &value[IN.skip(value, 0)..];
                let attribute = Attribute::named(key).filter(|_| value.first().is_some_and(is_proper));
                return attribute
                    .map_or_else(Vec::new, |attribute| self.attribute(attribute, value, statement, chinese));
            }
            Some(attribute) => {
                return self.attribute(attribute, &value[IN.skip(value, 0)..], statement, chinese);
            }
            None => {}
        }
        let value = self.typed_value(value);
        let name = owned(statement.who, span(self.text, key));
        let mut finding = self.finding(Kind::Attribute, name, span(self.text, value));
        if !(is_mine && PERSONAL.is(key)) {
            let named = is_mine && value.iter().take(2).any(is_proper);
            (finding.strength, finding.updates_only) =
                (if named { Strength::Weak } else { Strength::Plain }, !named);
        }
        if value.is_empty() || NOT_A_VALUE.starts(value) { Vec::new() } else { vec![finding] }
    }

    /// A free value keeps its commas, quotes and marks; only an aside in words or the full stop ends it.
    fn typed_value<'w>(&self, words: &'w [Word]) -> &'w [Word] {
        let plain = phrase(words);
        let rest =
            &words[words.partition_point(|word| plain.last().is_some_and(|last| word.start <= last.start))..];
        let glued =
            rest.len() > 1 && rest.iter().any(|word| SYMBOL.contains(&&self.text[word.start..word.end]));
        if glued {
            &words[..words.len() - usize::from(words.last().is_some_and(|word| word.key == key(".")))]
        } else {
            plain
        }
    }
}

static STUDENT: Pattern = Pattern::new("student|undergraduate|学生|研究生|博士生|本科生");
static NAMED_WORK: Pattern =
    Pattern::new("是做|从事|be ~ (retired|self|working as|a * by (trade|profession))|work as");
static NEW: Pattern = Pattern::new("new|current|all - time|absolute|现在的|目前的|新的|新|的");
static MINE: Pattern = Pattern::new("my|our|我");
static IN: Pattern = Pattern::new("in|on");
static NOT_A_VALUE: Pattern = Pattern::new(
    "that|it|this|what|when|how|too|getting|going|being|wrong|missing|because|什么|多少|哪|谁|啥|几|怎",
);
const SYMBOL: [&str; 4] = ["<", ">", "$", "&"];

/// The key of something that belongs to the user (`None`) or to a relative or pet.
fn owned(who: Option<&str>, what: &str) -> String {
    match who {
        None => what.to_owned(),
        Some(who) if who.ends_with('s') && !who.ends_with("ss") => format!("{who}' {what}"),
        Some(who) if who.is_ascii() || what.is_ascii() => format!("{who}'s {what}"),
        Some(who) => format!("{who}的{what}"),
    }
}

/// The relative or pet that a finding brings into the talk.
fn newcomer(finding: &Finding) -> Option<String> {
    let named = finding.key.strip_suffix("'s name").or_else(|| finding.key.strip_suffix("的姓名"));
    let list = match finding.key.as_str() {
        "pet" | "宠物" => &ANIMAL,
        "family" | "家人" => &KIN,
        _ => return named.map(str::to_owned),
    };
    let words = words(&finding.value);
    Some(span(&finding.value, &words[list.find(&words)?]).to_owned())
}
