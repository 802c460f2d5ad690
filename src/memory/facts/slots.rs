//! Which values compete. An entry *holds* some slots and *clears* some; it replaces every older entry of its
//! scope that holds a slot it clears. Slots are hashes of meaning, not spelling, and are never stored.

use std::hash::{Hash, Hasher};

use super::attributes::Attribute;
use super::change::{Effect, Entry, Kind, Origin, Relation};
use crate::base::Id;
use crate::language::phrases::Pattern;
use crate::language::phrases::lexicon::{ANIMAL, KIN};
use crate::language::text::{Key, Shape, Word, key, terms, words};

pub type Slot = u64;

static OWNER: Pattern = Pattern::new("my|our|the|user [s]|current|new|我们|我|用户|的");
static NAMED: Pattern = Pattern::new("called|named|叫");
static POSSESSIVE: Pattern = Pattern::new("s|的");
/// Words that do not change which thing a value names.
static FILLER: Pattern = Pattern::new(
    "a|the|any|all|some|my|to|of|and|or|over|than|rather|instead|eat|eating|drink|drinking|use|using|play|\
     playing|watch|watching|listening|going|having|food|inc|ltd|吃|喝|看|听|玩|用|的|了|市|公司|东西|食物",
);
/// Words for one relative, in either language.
static SAME_KIN: [Pattern; 10] = [
    Pattern::new("mother|mom|mum|妈妈|妈|母亲|老妈"),
    Pattern::new("father|dad|爸爸|爸|父亲|老爸"),
    Pattern::new("wife|老婆|妻子|太太|媳妇"),
    Pattern::new("husband|老公|丈夫|先生"),
    Pattern::new("boss|manager|老板|上司|领导"),
    Pattern::new("girlfriend|女朋友|女友"),
    Pattern::new("boyfriend|男朋友|男友"),
    Pattern::new("partner|spouse|爱人|对象"),
    Pattern::new("姐姐|姐"),
    Pattern::new("哥哥|哥"),
];
/// People of whom one has many, so that two statements need not be about the same one.
static ONE_OF_MANY: Pattern =
    Pattern::new("friend|colleague|coworker|cousin|neighbor|neighbour|朋友|同事|同学|邻居");
static WAY_OF_EATING: Pattern =
    Pattern::new("vegan|vegetarian|veggie|pescatarian|pescetarian|flexitarian|omnivore|carnivore|素");
/// Choices in which preferring one side gives up the other.
static EITHER_OR: [Pattern; 9] = [
    Pattern::new("dark|light|深色|浅色"),
    Pattern::new("window|aisle|靠窗|靠过道|靠走道"),
    Pattern::new("metric|imperial|公制|英制"),
    Pattern::new("celsius|fahrenheit|摄氏|华氏"),
    Pattern::new("morning|afternoon|evening|早上|上午|下午|晚上"),
    Pattern::new("tab|space"),
    Pattern::new("short|brief|concise|long|detailed|简短|简洁|详细"),
    Pattern::new("formal|casual|informal|正式|随意"),
    Pattern::new("tea|coffee|茶|咖啡"),
];

#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// What the entry is about. Its history is that of this slot.
    pub subject: Slot,
    /// The subject with its value. Two entries that agree in this say the same.
    pub claim: Slot,
    pub holds: Vec<Slot>,
    pub clears: Vec<Slot>,
    pub attribute: Option<Attribute>,
}

/// The standard hasher would be compiled again for each shape of slot.
struct Mixer(u64);

impl Hasher for Mixer {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte) ^ 0x100).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn slot(parts: impl Hash) -> Slot {
    let mut hasher = Mixer(0);
    parts.hash(&mut hasher);
    hasher.finish()
}

/// The words of a key, however it is written: `favoriteColor`, `favorite_color`, "Favourite colour".
pub fn key_words(key: &str) -> Vec<Word> {
    let mut spaced = String::with_capacity(key.len() + 4);
    let mut before = ' ';
    for c in key.chars() {
        if before.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c == '.' { ' ' } else { c });
        before = c;
    }
    let mut all = words(&spaced);
    // "C++" and "C#" differ from "C", and a key may be nothing but marks.
    let named =
        |word: &Word| word.shape != Shape::Mark || [self::key("+"), self::key("#")].contains(&word.key);
    if all.iter().any(named) {
        all.retain(named);
    }
    let own = OWNER.skip(&all, 0);
    if own < all.len() {
        all.drain(..own);
    }
    all
}

fn keys(words: &[Word]) -> Vec<Key> {
    words.iter().map(|word| word.key).collect()
}

/// Whether two words name one relative or pet, as "mum" and "mother" do.
pub fn same_kin(one: &[Word], other: &[Word]) -> bool {
    keys(one) == keys(other) || SAME_KIN.iter().any(|same| same.is(one) && same.is(other))
}

/// The words that say which thing a value names, with the sides of `choices` made one.
fn content(text: &str, choices: &[Pattern]) -> Vec<Key> {
    let all = words(text);
    let (mut out, mut at) = (Vec::new(), 0);
    while let Some(word) = all.get(at) {
        if let Some((n, side)) =
            choices.iter().zip(0..).find_map(|(choice, n)| Some((n, choice.at(&all, at)?)))
        {
            out.push(n);
            at = side.end;
        } else if let Some(filler) = FILLER.at(&all, at) {
            at = filler.end;
        } else {
            match word.shape {
                Shape::Mark if word.key != key("+") && word.key != key("#") => {}
                Shape::Lower | Shape::Capital => {
                    out.push(terms(&text[word.start..word.end]).first().map_or(word.key, |stem| key(stem)));
                }
                _ => out.push(word.key),
            }
            at += 1;
        }
    }
    if out.is_empty() { keys(&all) } else { out }
}

/// The same for any order of the words, so that "tea over coffee" meets "coffee over tea".
fn unordered(keys: &[Key]) -> Slot {
    keys.iter().fold(0, |sum, key| sum.wrapping_add(slot(key)))
}

impl Slots {
    pub fn of(entry: &Entry) -> Slots {
        let scope = slot(&entry.scope);
        let mut slots = match entry.kind {
            Kind::Preference => Slots::of_preference(entry, scope),
            _ => Slots::of_value(entry, scope),
        };
        let own = |id: Id| slot(id);
        slots.holds.push(own(entry.id));
        slots.clears.push(own(entry.id));
        slots.clears.extend(entry.corrects.map(own));
        slots
    }

    fn of_preference(entry: &Entry, scope: Slot) -> Slots {
        let thing = content(&entry.key, &[]);
        let subject = slot((scope, "taste", unordered(&thing)));
        let is_against = matches!(entry.value.as_str(), "dislikes" | "avoids" | "不喜欢" | "避免");
        let claim = slot((subject, slot(&thing), is_against));
        let mut slots =
            Slots { subject, claim, holds: vec![subject], clears: vec![subject], attribute: None };
        if matches!(entry.value.as_str(), "prefers" | "偏好") {
            let choice = slot((scope, "choice", unordered(&content(&entry.key, &EITHER_OR))));
            let sort = slot((scope, "sort", thing.last()));
            slots.holds.extend([choice, sort]);
            slots.clears.push(choice);
            slots.clears.extend((entry.effect == Effect::Revises).then_some(sort));
        }
        slots
    }

    fn of_value(entry: &Entry, scope: Slot) -> Slots {
        let all = key_words(&entry.key);
        let is_term = entry.kind != Kind::Attribute;
        let owner = KIN.at(&all, 0).or_else(|| ANIMAL.at(&all, 0)).map_or(0, |found| found.end);
        let (who, what) = all.split_at(if is_term || owner == all.len() { 0 } else { owner });
        let what = &what[POSSESSIVE.skip(what, 0).min(what.len().saturating_sub(1))..];
        let attribute = Attribute::named(what).filter(|_| !is_term);
        let kin = SAME_KIN.iter().position(|same| same.is(who));
        let subject = slot((
            scope,
            kin.map_or_else(|| slot(keys(who)), slot),
            attribute.map_or_else(|| slot(keys(what)), |attribute| slot(attribute as usize)),
            entry.relation == Relation::Cites,
        ));

        let value = words(&entry.value);
        let claim = slot((subject, slot(content(&entry.value, &[]))));
        // One has a single way of eating, such as vegan, beside any number of restrictions, such as low salt.
        let restriction = attribute == Some(Attribute::Diet) && !WAY_OF_EATING.within(&value);
        let namesake = attribute == Some(Attribute::Name) && !who.is_empty() && kin.is_none();
        let is_list = attribute.is_some_and(Attribute::is_list)
            || entry.adds
            || restriction
            || (namesake && entry.effect != Effect::Revises)
            || ONE_OF_MANY.is(who)
            || entry.relation == Relation::Cites;

        let mut slots = Slots { subject, claim, holds: vec![claim], clears: vec![claim], attribute };
        let everything = slot((subject, "all"));
        slots.holds.push(everything);
        if !restriction || !entry.is_talk() {
            slots.holds.push(subject);
        }
        match entry.effect {
            Effect::Ends if value.is_empty() => slots.clears.push(everything),
            Effect::States | Effect::Revises if !is_list => slots.clears.push(subject),
            _ => {}
        }
        // "Two cats" replaces "a cat", and leaves the dog alone.
        let counted = match attribute {
            Some(Attribute::Pet) => ANIMAL.find(&value),
            Some(Attribute::Family) => KIN.find(&value),
            _ => None,
        };
        let mut also = counted.map(|sort| slot((subject, "sort", slot(keys(&value[sort])))));
        // A cat with a name is not the next cat.
        if entry.is_talk() && NAMED.within(&value) {
            slots.clears.extend(also.take().filter(|_| !entry.adds));
        }
        // Whatever the key, `remember` replaces what `remember` set.
        if entry.origin == Origin::Entered && entry.corrects.is_none() && entry.relation != Relation::Cites {
            slots.holds.extend(also);
            also = Some(slot((subject, "entered")));
        }
        slots.holds.extend(also);
        slots.clears.extend(also.filter(|_| !entry.adds));
        slots
    }
}
