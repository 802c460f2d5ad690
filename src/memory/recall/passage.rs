//! Decides which hits are worth adding to a request, and which part of a long message to quote.

use std::ops::Range;

use super::analyzer::Analyzer;
use super::question::{ends, prior, rarity};
use super::ranker::log_odds;
use super::{Hit, Query, Vector};
use crate::language::text;

/// How many hits [`choose`] looks at. Some may turn out to repeat each other.
pub const CANDIDATES: usize = 8;
const PASSAGES: usize = 3;
/// One of this many best hits must pass the threshold, or nothing is added.
const JUDGED: usize = 3;
/// The longest passage in bytes: about 150 English words, or 300 Chinese characters.
const LONGEST: usize = 900;
/// How much of a message is searched for its best passage.
const SEARCHED: usize = 200_000;
/// Once one hit has passed the threshold, the others may fall this far short of it.
const LENIENCE: f32 = 1.0;
/// A hit this far behind the best, in log-odds, is left out.
const MARGIN: f32 = 4.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// A position among the candidates given to [`choose`].
    pub candidate: usize,
    /// Part of the message as it was written, with "…" where words are left out.
    pub text: String,
}

fn is_wanted(hit: &Hit, best: &Hit) -> bool {
    hit.relevance > -LENIENCE && log_odds(hit) > log_odds(best) - MARGIN
}

/// The first hits, whose text [`choose`] needs. It is empty when nothing is relevant.
pub fn worth_reading(hits: &[Hit]) -> &[Hit] {
    let hits = &hits[..hits.len().min(CANDIDATES)];
    let Some(best) = hits.iter().take(JUDGED).find(|hit| hit.relevance > 0.0) else { return &[] };
    &hits[..hits.iter().rposition(|hit| is_wanted(hit, best)).map_or(0, |last| last + 1)]
}

/// The passages worth adding to a request, best first: three at most, and none when nothing is relevant.
pub fn choose(analyzer: &mut Analyzer, query: &Query, candidates: &[(Hit, &str)]) -> Vec<Passage> {
    let Some((best, _)) = candidates.iter().find(|(hit, _)| hit.relevance > 0.0) else { return Vec::new() };
    let mut passages: Vec<Passage> = Vec::new();
    for (candidate, (hit, message)) in candidates.iter().enumerate() {
        // The same question, asked before, tells the model nothing.
        if passages.len() < PASSAGES && is_wanted(hit, best) && message.trim() != query.text.trim() {
            let text = excerpt(analyzer, query, message.trim());
            if !text.is_empty() && passages.iter().all(|passage| passage.text != text) {
                passages.push(Passage { candidate, text });
            }
        }
    }
    passages
}

/// The run of sentences that best matches the query, among those that fit.
fn excerpt(analyzer: &mut Analyzer, query: &Query, message: &str) -> String {
    if message.len() <= LONGEST {
        return message.to_owned();
    }
    let pieces = pieces(&message[..message.floor_char_boundary(SEARCHED)]);
    let scores = scores(analyzer, query, message, &pieces);
    let Some(&peak) = super::top(scores.iter().rev().copied(), 1).first() else { return String::new() };
    let (mut first, mut last) = (scores.len() - 1 - peak, scores.len() - 1 - peak);
    // What follows a match often holds the answer, so the passage grows forwards unless the text behind is better.
    loop {
        let fits = |first: usize, last: usize| pieces[last].end - pieces[first].start <= LONGEST;
        let ahead = (last + 1 < pieces.len() && fits(first, last + 1)).then(|| scores[last + 1]);
        let behind = (first > 0 && fits(first - 1, last)).then(|| scores[first - 1]);
        match (ahead, behind) {
            (Some(ahead), Some(behind)) if behind > 1.5 * ahead => first -= 1,
            (Some(_), _) => last += 1,
            (None, Some(_)) => first -= 1,
            (None, None) => break,
        }
    }
    let (start, end) = (pieces[first].start, pieces[last].end);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    [ellipsis(start > 0), &message[start..end], ellipsis(end < message.len())].concat()
}

/// The sentences of `text`, with long ones cut at spaces so that each fits in a passage with some context.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    for Range { mut start, end } in text::sentences(text) {
        while end - start > LONGEST / 2 {
            let most = &text[start..text.floor_char_boundary(start + LONGEST / 2)];
            let cut = start + most.rfind(' ').filter(|space| *space > 0).unwrap_or(most.len());
            pieces.push(start..cut);
            start = cut;
        }
        pieces.push(start..end);
    }
    pieces
}

/// How well each piece matches. A term that runs through the whole message does not tell its parts apart.
fn scores(analyzer: &mut Analyzer, query: &Query, message: &str, pieces: &[Range<usize>]) -> Vec<f32> {
    let question = ends(query.text);
    let mut sought: Vec<(u32, f32, Vec<usize>)> = analyzer
        .read(&question)
        .terms
        .iter()
        .take(128)
        .map(|c| (c.term.key, prior(c, query), Vec::new()))
        .collect();
    for (i, piece) in pieces.iter().enumerate() {
        for counted in analyzer.read(&message[piece.clone()]).terms {
            if let Some((_, _, holders)) = sought.iter_mut().find(|(key, ..)| *key == counted.term.key) {
                holders.push(i);
            }
        }
    }
    let mut scores = vec![0.0; pieces.len()];
    for (_, prior, holders) in &sought {
        let weight = prior * rarity(holders.len(), pieces.len());
        holders.iter().for_each(|&i| scores[i] += weight);
    }
    if let Vector::Table(table) = query.vector {
        let meaning = table.embed(&question);
        for i in super::top(scores.iter().rev().copied(), 32).into_iter().map(|i| pieces.len() - 1 - i) {
            let piece = table.embed(&message[pieces[i].clone()]);
            scores[i] += 2.0 * piece.iter().zip(&meaning).map(|(a, b)| a * b).sum::<f32>().max(0.0);
        }
    }
    scores
}
