//! Reads one sentence: works out who each clause is about, and which phrasings to try on it.

use std::ops::Range;

use super::Finding;
use super::clauses::{Clause, Subject, clauses, revises};
use super::definitions::{CUE, definition};
use super::possessions::{NEVER_KEPT, OF_OTHERS, OWNED, ROLES, UNOWNED};
use super::rule::{Rule, Strength};
use super::values::phrase;
use super::{chinese, english};
use crate::language::lists::lists;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{ADVERB, ANIMAL, KIN};
use crate::language::text::{Shape, Word, key, span, words};
use crate::memory::facts::attributes::Attribute;
use crate::memory::facts::change::{Effect, Kind, Relation};

lists!("phrases.txt" as Pattern: DIGRESSION, CONJUNCTION, EXAMPLE, MIGHT, TAG, ASKED, IS_A_TASK, pub KEEP);

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Where `text` starts in its message.
    offset: usize,
    pub words: &'a [Word],
    /// The sentence ends in a question or a request.
    asks: bool,
    /// It is typed without capitals.
    pub casual: bool,
}

/// A clause's words, from its predicate, and whose they are (`None` for the user's).
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub words: &'a [Word],
    pub who: Option<&'a str>,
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
        let is_to_be_kept = KEEP.within(self.words);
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
            let is_asked = ASKED.within(words) && !TAG.within(words) && !clause.remember;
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
                finding.wanted = is_to_be_kept;
                finding.updates_only &= !clause.remember;
                if clause.hedged {
                    finding.strength = Strength::Hint;
                }
                // "She loves gardening" does not say who.
                if clause.subject == Subject::Mentioned {
                    finding.quote = None;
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

    pub fn finding(&self, kind: Kind, key: String, value: &str) -> Finding {
        Finding {
            key,
            value: value.to_owned(),
            kind,
            effect: Effect::States,
            relation: Relation::MapsTo,
            strength: Strength::Plain,
            updates_only: false,
            wanted: false,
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
        let note = span(self.text, words).trim_end_matches(['.', '。', '!', '！', '?', '？']);
        let is_note = words.len() > 2 && !IS_A_TASK.starts(words) && !NEVER_KEPT.within(words);
        is_note.then(|| self.finding(Kind::Note, crate::language::text::clip(note, 60).into_owned(), note))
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
            let verbs: &[Rule] = if chinese { &chinese::RULES } else { &english::RULES };
            // Chinese may leave out 的, as in 我生日是…, or put it where nothing is owned.
            let tables: [&[Rule]; 3] = match (clause.owns, chinese) {
                (true, _) => [&OWNED, if chinese && who.is_some() { verbs } else { &[] }, &[]],
                (false, _) => {
                    [if who.is_some() { &OF_OTHERS } else { &[] }, verbs, if chinese { &OWNED } else { &[] }]
                }
            };
            found = tables
                .iter()
                .map(|rules| self.first_of(rules, statement))
                .find(|found| !found.is_empty())
                .unwrap_or_default();
            found.retain(|finding| clause.owns || !finding.updates_only);
            // In 我租了一条船，叫金盏花号 the name is the boat's.
            if clause.subject == Subject::Unnamed && who.is_none() {
                found.retain(|finding| finding.key != Attribute::Name.key(true));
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
}

/// The key of something that belongs to the user (`None`) or to a relative or pet.
pub fn owned(who: Option<&str>, what: &str) -> String {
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
