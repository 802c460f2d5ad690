//! Word lists that several patterns share. A pattern names one as `&name`.

use super::pattern::Pattern;
use crate::language::lists::lists;

pub fn list(name: &str) -> Option<&'static Pattern> {
    Some(match name {
        "kin" => &KIN,
        "animal" => &ANIMAL,
        "job" => &JOB,
        "diet" => &DIET,
        "ailment" => &AILMENT,
        "language" => &LANGUAGE,
        "count" => &COUNT,
        "habit" => &HABIT,
        "prose" => &PROSE,
        "nationality" => &NATIONALITY,
        "city" => &CITY,
        "end" => &END,
        "not" => &NOT,
        _ => return None,
    })
}

lists!("lexicon.txt" as Pattern: pub ADVERB, pub KIN, pub ANIMAL, pub JOB, pub DIET, pub AILMENT,
    pub LANGUAGE, NATIONALITY, CITY, pub COUNT, pub HABIT, pub PROSE, END, NOT);
