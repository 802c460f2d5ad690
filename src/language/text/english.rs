//! English word lists, and the Snowball stemmer. Every function takes a word in small ASCII letters.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::cue;

pub(super) const STOP: &str = "about above after again against all also am an and any are as at be because been before \
    being below between both but by can cannot could did do does doing down during each either else etc ever \
    few for from further had has have having he her here hers herself him himself his how however if in into \
    is it its itself just let me might more most much must my myself no nor not of off oh ok okay on once \
    only onto or other our ours ourselves out over own please quite rather really same shall she should so \
    some such than that the their theirs them themselves then there these they this those through to too \
    under until up upon us very was we were what when where whether which while who whom whose why will with \
    would yeah yes yet you your yours yourself yourselves many hi hey hello thanks thank";

const ME: &str = "i me my mine myself we our ours";
const YOU: &str = "you your yours yourself";
const PAST: &str = "was were did had been";
const COUNT: &str = "two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty \
    hundred thousand million dozen twice half";
const TIME: &str = "yesterday today tonight tomorrow ago last next recently lately since week weeks weekend \
    month months year years monday tuesday wednesday thursday friday saturday sunday january february march \
    april june july august september october november december";

/// A verb, then the past forms that the stemmer cannot trace back to it.
const VERBS: &str = "become became,begin began begun,break broke broken,bring brought,build built,buy bought,\
    catch caught,choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,\
    eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,\
    forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone,grow grew grown,\
    hang hung,hear heard,hide hid hidden,hold held,keep kept,know knew known,lead led,learn learnt,lend lent,\
    lose lost,make made,mean meant,meet met,pay paid,ride rode ridden,run ran,say said,see saw seen,\
    seek sought,sell sold,send sent,shoot shot,show shown,sing sang sung,sit sat,sleep slept,\
    speak spoke spoken,spend spent,stand stood,steal stole stolen,swim swam swum,take took taken,teach taught,\
    tell told,think thought,throw threw thrown,understand understood,wake woke woken,wear wore worn,win won,\
    write wrote written";

/// A word, then its irregular plural or other spellings.
const VARIANTS: &str = "child children,man men,woman women,foot feet,tooth teeth,mouse mice,knife knives,\
    wife wives,shelf shelves,go goes,color colour colours,favorite favourite favourites fave,\
    flavor flavour flavours,neighbor neighbour neighbours,center centre,theater theatre,gray grey,\
    organize organise organised,mother mom mum moms,father dad dads,photo pic pics photos";

#[derive(Clone, Copy, Default)]
struct KnownWord {
    stop: bool,
    cues: u8,
    base: Option<&'static str>,
}

static WORDS: LazyLock<FxHashMap<&str, KnownWord>> = LazyLock::new(|| {
    let mut words = FxHashMap::<&str, KnownWord>::default();
    STOP.split(' ').for_each(|word| words.entry(word).or_default().stop = true);
    for (list, cues) in
        [(ME, cue::ME), (YOU, cue::YOU), (PAST, cue::PAST), (COUNT, cue::COUNT), (TIME, cue::TIME)]
    {
        list.split(' ').for_each(|word| words.entry(word).or_default().cues |= cues);
    }
    for (list, cues) in [(VERBS, cue::PAST), (VARIANTS, 0)] {
        for (base, forms) in list.split(',').filter_map(|family| family.split_once(' ')) {
            words.extend(
                forms.split(' ').map(|form| (form, KnownWord { stop: false, cues, base: Some(base) })),
            );
        }
    }
    words
});

/// A stem without its text: the word's hash, how many of its letters stay, and a letter to add, or 0.
type Recipe = (u64, u8, u8);
const RECIPE_BITS: u32 = 13;

thread_local! {
    static RECIPES: Box<[Cell<Recipe>]> = vec![Cell::default(); 1 << RECIPE_BITS].into();
}

fn stem(word: &str) -> Cow<'_, str> {
    let tag = super::keys::hash(word);
    RECIPES.with(|recipes| {
        let slot = &recipes[(tag >> (64 - RECIPE_BITS)) as usize];
        let (cached, kept, added) = slot.get();
        match word.get(..kept.into()).filter(|_| cached == tag) {
            Some(start) if added == 0 => return Cow::Borrowed(start),
            Some(start) => return Cow::Owned([start, char::from(added).encode_utf8(&mut [0; 4])].concat()),
            None => {}
        }
        let stem = Stemmer::create(Algorithm::English).stem(word);
        let kept = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
        if let (Ok(kept), added @ ([] | [_])) = (u8::try_from(kept), &stem.as_bytes()[kept..]) {
            slot.set((tag, kept, added.first().copied().unwrap_or(0)));
        }
        stem
    })
}

/// The stem of `word`, or `None` for a stop word, and its cues.
pub(super) fn read(word: &str) -> (Option<Cow<'_, str>>, u8) {
    let entry = WORDS.get(word).copied().unwrap_or_default();
    if entry.stop || matches!(word, "" | "a" | "i" | "s" | "e" | "g") {
        return (None, entry.cues);
    }
    let tense = if word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed") { cue::PAST } else { 0 };
    (Some(stem(entry.base.unwrap_or(word))), entry.cues | tense)
}
