//! Picks the messages that the ranker will look at: the best by a fixed mix of the channels, and those
//! around the very best, since an answer often shares no word with its question.

use super::corpus::{Corpus, Located};
use super::question::Question;
use super::semantic::MIN_COSINE;
use super::{DocInfo, rule, top};
use crate::base::Role;

/// The fewest messages taken on their own score.
const POOL: usize = 32;
/// How many of the best bring their neighbours in the thread, and how many those stored beside them.
const WITH_NEIGHBOURS: usize = 8;
const WITH_SURROUNDINGS: usize = 3;
const SURROUNDINGS: usize = 9;
/// What people say of themselves is asked for more often than the longer answers to it.
const USER_FACTOR: f32 = 1.15;

/// The allowed messages worth ranking. Those that match on their own come first, best first. `scores` are
/// the lexical and the semantic channel's.
pub(super) fn shortlist<'a>(
    corpus: &Corpus<'a>,
    question: &Question,
    scores: [&[f32]; 2],
    allow: &dyn Fn(&DocInfo) -> bool,
) -> Vec<Located<'a>> {
    let mut list: Vec<Located> =
        best(corpus, question, scores, allow).into_iter().map(|number| corpus.locate(number)).collect();
    let mut listed = vec![false; corpus.docs];
    list.iter().for_each(|doc| listed[doc.number] = true);
    let mut others = Vec::new();
    for (rank, &doc) in list.iter().take(WITH_NEIGHBOURS).enumerate() {
        others
            .extend([doc.before(), doc.after(), doc.after().and_then(Located::after)].into_iter().flatten());
        if rank < WITH_SURROUNDINGS {
            let around =
                doc.number.saturating_sub(SURROUNDINGS)..corpus.docs.min(doc.number + SURROUNDINGS + 1);
            others.extend(around.map(|number| corpus.locate(number)));
        }
    }
    others
        .retain(|doc| !std::mem::replace(&mut listed[doc.number], true) && allow(&doc.segment.doc(doc.doc)));
    list.append(&mut others);
    list
}

#[inline(never)]
fn best(
    corpus: &Corpus,
    question: &Question,
    scores: [&[f32]; 2],
    allow: &dyn Fn(&DocInfo) -> bool,
) -> Vec<usize> {
    let (count, range) = (question.query.limit.max(POOL).min(corpus.docs), question.range);
    let dated = if rule::asks_only_when(question) { 2.0 } else { 0.2 };
    let mut exact = vec![false; corpus.docs];
    let mut most_bonus = if range.is_some() { dated } else { 0.0 };
    for posting in question.terms.iter().filter(|term| rule::is_exact(term)).flat_map(|term| &term.postings) {
        exact[posting.doc as usize] = true;
        most_bonus = dated + 1.0;
    }
    let mut kept: Vec<(f32, usize)> = Vec::new();
    let trim = |kept: &mut Vec<(f32, usize)>| {
        *kept = top(kept.iter().map(|(score, _)| *score), count).into_iter().map(|i| kept[i]).collect();
    };
    let (mut bar, mut least) = (0.0, -most_bonus);
    // Newest first, so that among equals the newest stay.
    for part in corpus.parts.iter().rev() {
        let [words, cosines] = scores.map(|scores| &scores[part.first_doc..][..part.segment.len()]);
        for doc in (0..words.len()).rev() {
            let own = words[doc] + cosines[doc];
            if own <= least {
                continue;
            }
            let (number, info) = (part.first_doc + doc, part.segment.doc(doc));
            let bonus = f32::from(u8::from(exact[number])) + dated * rule::nearness(range, info.at);
            let score = (own + bonus) * if info.role == Role::User { USER_FACTOR } else { 1.0 };
            let matches = words[doc] > 0.0 || cosines[doc] >= MIN_COSINE || rule::is_within(range, info.at);
            if score > bar && matches && allow(&info) {
                kept.push((score, number));
                if kept.len() >= 2 * count {
                    trim(&mut kept);
                    bar = kept.last().map_or(0.0, |(score, _)| *score);
                    least = bar / USER_FACTOR - most_bonus;
                }
            }
        }
    }
    trim(&mut kept);
    kept.into_iter().map(|(_, number)| number).collect()
}
