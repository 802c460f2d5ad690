//! Tries a table of phrasings on a clause, and turns what matches into findings.

use super::Finding;
use super::possessions::{NEVER_KEPT, PERSONAL};
use super::rule::{Form, Rule, Strength, Tells};
use super::sentence::{Sentence, Statement, owned};
use super::values::{is_definite, phrase, things};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{ADVERB, ANIMAL, DIET};
use crate::language::text::{Shape, Word, key, span, words};
use crate::memory::facts::attributes::Attribute;
use crate::memory::facts::change::{Effect, Kind};

lists!("phrases.txt" as Pattern: PASSING, ONLY_IT, ANTECEDENT, NEGATED, STUDENT, NAMED_WORK, NEW, MINE, IN,
    NOT_A_VALUE);
/// A second fact that rides on the first: "a nurse at St Mary's", "at Contoso as a designer".
static RIDERS: [(Attribute, Attribute, Pattern); 9] = [
    (Attribute::Diet, Attribute::Home, Pattern::new("(who live|living|based) in {+}")),
    (Attribute::Name, Attribute::Age, Pattern::new(", {#} &end")),
    (Attribute::Job, Attribute::Employer, Pattern::new("&job (at|for|of) {^ [+]}|是 {%} 的 * &job")),
    (Attribute::Job, Attribute::Home, Pattern::new("(who live|based|living) in {+}")),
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
const SYMBOL: [&str; 4] = ["<", ">", "$", "&"];

impl Sentence<'_> {
    /// The findings of the first rule that fits, tried before and after each leading adverb.
    pub fn first_of(&self, rules: &[Rule], statement: Statement) -> Vec<Finding> {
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
            Tells::Stance("likes") if is_definite(value) => Vec::new(),
            Tells::Stance(stance) => {
                let about = |thing| {
                    let thing = crate::language::text::clip(span(self.text, thing), 80);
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
        let unsure = matches!(rule.tells, Tells::Stance(_)) && is_definite(value);
        for finding in &mut found {
            (finding.effect, finding.strength) =
                (rule.effect, if unsure { Strength::Weak } else { rule.strength });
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

    pub fn attribute(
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
