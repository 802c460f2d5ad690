//! Picks the messages that the ranker will look at: the best by a fixed mix of the channels, and those
//! around the very best, since an answer often shares no word with its question.

use super::corpus::Located;
use super::features::Channels;
use super::{DocInfo, rule, top};
use crate::base::Role;

/// The fewest messages taken on their own score.
const POOL: usize = 48;
/// How many of the best bring their neighbours in the thread, and how many those stored beside them.
const WITH_NEIGHBOURS: usize = 12;
const WITH_SURROUNDINGS: usize = 3;
const SURROUNDINGS: usize = 6;
/// Below this cosine a message that shares no term with the query is not a match.
const MIN_COSINE: f32 = 0.15;

impl Channels<'_> {
    /// A rough score from the message's own words.
    #[inline(always)]
    pub fn rough(&self, number: usize) -> f32 {
        self.lexical.docs[number] + self.semantic.docs[number]
    }
}

/// The allowed messages worth ranking. Those that match on their own come first, best first.
pub(super) fn shortlist<'a>(channels: &Channels<'a>, allow: &dyn Fn(&DocInfo) -> bool) -> Vec<Located<'a>> {
    let corpus = channels.corpus;
    let mut list: Vec<Located> =
        best(channels, allow).into_iter().map(|number| corpus.locate(number)).collect();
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

fn best(channels: &Channels, allow: &dyn Fn(&DocInfo) -> bool) -> Vec<usize> {
    let Channels { corpus, question, lexical, semantic } = *channels;
    let (count, range) = (question.query.limit.max(POOL).min(corpus.docs), question.range);
    let mut bonus = vec![0_u8; corpus.docs];
    for term in question.terms.iter().filter(|term| rule::is_exact(term)) {
        term.postings.iter().for_each(|posting| bonus[posting.doc as usize] = 1);
    }
    let dated = if rule::asks_only_when(question) { 2.0 } else { 0.2 };
    let mut kept: Vec<(f32, usize)> = Vec::new();
    let mut bar = 0.0;
    let trim = |kept: &mut Vec<(f32, usize)>| {
        *kept = top(kept.iter().map(|(score, _)| *score), count).into_iter().map(|i| kept[i]).collect();
    };
    // Newest first, so that among equals the newest stay.
    for part in corpus.parts.iter().rev() {
        for (doc, brief) in part.segment.briefs.iter().enumerate().rev() {
            let number = part.first_doc + doc;
            let nearness =
                if range.is_some() { rule::nearness(range, part.segment.details[doc].at) } else { 0.0 };
            let own = channels.rough(number) + f32::from(bonus[number]) + dated * nearness;
            let score = if brief.role == Role::User { own * 1.15 } else { own };
            if score > bar
                && (nearness == 1.0 || lexical.docs[number] > 0.0 || semantic.docs[number] >= MIN_COSINE)
                && allow(&part.segment.doc(doc))
            {
                kept.push((score, number));
                if kept.len() >= 2 * count {
                    trim(&mut kept);
                    bar = kept.last().map_or(0.0, |(score, _)| *score);
                }
            }
        }
    }
    trim(&mut kept);
    kept.into_iter().map(|(_, number)| number).collect()
}
