//! The areas of life that a text touches. "Where should I eat in Bangkok?" shares no word with "I have a
//! peanut allergy", and an embedding table may be absent or weak in a language; both are about food.

use std::sync::LazyLock;

use crate::language::lists;
use crate::language::phrases::Pattern;
use crate::language::text::Word;

/// One bit for each of [`AREAS`].
pub type Domains = u32;

pub const FOOD: Domains = 1;
pub const HEALTH: Domains = 1 << 1;
pub const EXERCISE: Domains = 1 << 2;
pub const TRAVEL: Domains = 1 << 3;
pub const WORK: Domains = 1 << 4;
pub const LEARNING: Domains = 1 << 5;
pub const PETS: Domains = 1 << 6;
pub const FAMILY: Domains = 1 << 7;
pub const VEHICLES: Domains = 1 << 8;
pub const NEARBY: Domains = 1 << 9;
pub const IDENTITY: Domains = 1 << 10;
pub const LEISURE: Domains = 1 << 11;
pub const BODY_CARE: Domains = 1 << 12;
/// Games, music, books and film.
const MEDIA: Domains = 0b1111 << 13;
/// Clothes, the home and technology.
const GOODS: Domains = 0b111 << 17;
const MONEY: Domains = 1 << 20;
const SHOPPING: Domains = 1 << 21;

/// The lists of `domains.txt`, in the order of their bits.
static AREAS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let names = "FOOD HEALTH EXERCISE TRAVEL WORK LEARNING PETS FAMILY VEHICLES NEARBY IDENTITY LEISURE \
        BODY_CARE GAMES MUSIC BOOKS FILM CLOTHES HOUSEHOLD TECHNOLOGY MONEY SHOPPING";
    names.split(' ').map(|name| Pattern::new(lists::read(include_str!("domains.txt"), name).leak())).collect()
});

/// Areas whose tastes often bear on a question in another: a bad knee on a workout, a disliked brand on a sofa.
const NEIGHBOURS: [(Domains, Domains); 5] = [
    (FOOD | EXERCISE | BODY_CARE | PETS, HEALTH),
    (HEALTH, FOOD | EXERCISE | BODY_CARE),
    (TRAVEL, FOOD | EXERCISE | LEISURE | VEHICLES | MONEY),
    (LEISURE, EXERCISE | TRAVEL | MEDIA),
    (BODY_CARE | VEHICLES | GOODS, SHOPPING | MONEY),
];

pub fn neighbours(areas: Domains) -> Domains {
    NEIGHBOURS.iter().filter(|(from, _)| areas & from != 0).fold(0, |all, (_, to)| all | to)
}

pub fn domains(words: &[Word]) -> Domains {
    AREAS.iter().zip(0..).filter(|(area, _)| area.within(words)).fold(0, |all, (_, bit)| all | 1 << bit)
}
