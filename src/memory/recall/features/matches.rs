//! Which of the query's terms each shortlisted message and its neighbours hold, and where.

use crate::language::embed::packed::Probe;
use crate::language::text::Kind;
use crate::memory::recall::corpus::{Corpus, Located};
use crate::memory::recall::question::{Question, Sought, rarity};
use crate::memory::recall::rule;
use crate::memory::recall::semantic::Semantic;

/// Terms whose own vectors are compared with each message.
const PROBED_TERMS: usize = 8;

pub(super) struct Matches<'a> {
    question: &'a Question<'a>,
    /// For each message of the corpus, its row below. Row 0 is empty, and stands for all the others.
    rows: Vec<u32>,
    /// For each row and term: the term's places, and the similarity of the nearest term that is there.
    places: Vec<u8>,
    similar: Vec<f32>,
    spoken: Vec<bool>,
    /// For each row, a bit for each term that its speaker had not used before in the thread.
    firsts: Vec<u64>,
    /// For each term: its share of the weight, that share by the table's measure too, and its vector.
    shares: Vec<(f32, f32, Option<Probe>)>,
}

/// How one message matches by itself. All but the last three are shares of the query's weight.
#[derive(Default)]
pub(super) struct Own {
    pub coverage: f32,
    /// Coverage that favours terms which say much about a subject in any vault.
    pub salient: f32,
    /// Coverage within the best quarter of the message.
    pub close: f32,
    /// Terms that stand next to each other as they do in the query.
    pub phrases: f32,
    /// Missing terms for which it has a near word.
    pub similar: f32,
    /// Missing terms that its meaning as a whole is close to.
    pub implied: f32,
    pub exact: f32,
    pub names: f32,
    pub rarest: f32,
    pub weight: f32,
    /// The weight of the terms it holds, by the table's measure too.
    pub substance: f32,
}

impl<'a> Matches<'a> {
    #[inline(never)]
    pub fn collect(question: &'a Question<'a>, corpus: &Corpus, shortlist: &[Located]) -> Matches<'a> {
        let mut rows = vec![0_u32; corpus.docs];
        let mut count = 1;
        for &doc in shortlist {
            let (before, after) = (doc.before(), doc.after());
            let around =
                [Some(doc), before, after, before.and_then(Located::before), after.and_then(Located::after)];
            for doc in around.iter().flatten() {
                if rows[doc.number] == 0 {
                    rows[doc.number] = count as u32;
                    count += 1;
                }
            }
        }
        let width = question.terms.len();
        let (mut places, mut similar) = (vec![0; count * width], vec![0.0_f32; count * width]);
        let (mut firsts, mut used) = (vec![0; count], vec![[0_u64; 2]; corpus.threads]);
        for (column, term) in question.terms.iter().enumerate() {
            for posting in &term.postings {
                let used = &mut used[posting.thread as usize][usize::from(posting.by_user)];
                if let row @ 1.. = rows[posting.doc as usize] as usize {
                    places[row * width + column] = posting.places;
                    firsts[row] |= !*used & 1 << column;
                }
                *used |= 1 << column;
            }
            for &(key, similarity) in &term.similar {
                let (holders, listed) = holders(corpus, &rows, key);
                // A near word that is far more common than the term is weaker evidence.
                let similarity = similarity * (rarity(holders, corpus.docs) / term.rarity).min(1.0);
                for cell in listed.into_iter().map(|row| row * width + column) {
                    similar[cell] = similar[cell].max(similarity);
                }
            }
        }
        let mut spoken = vec![false; count];
        question
            .speakers
            .iter()
            .flat_map(|key| holders(corpus, &rows, *key).1)
            .for_each(|row| spoken[row] = true);
        Matches { question, rows, places, similar, spoken, firsts, shares: shares(question) }
    }

    fn cells(&self, doc: Option<Located>) -> std::ops::Range<usize> {
        let (row, width) = (doc.map_or(0, |doc| self.rows[doc.number] as usize), self.shares.len());
        row * width..(row + 1) * width
    }

    pub fn places(&self, doc: Option<Located>) -> &[u8] {
        &self.places[self.cells(doc)]
    }

    pub fn is_spoken(&self, doc: Located) -> bool {
        self.spoken[self.rows[doc.number] as usize]
    }

    /// A bit for each term of the query that `doc` holds.
    pub fn held(&self, doc: Option<Located>) -> u64 {
        self.places(doc).iter().rev().fold(0, |held, places| held << 1 | u64::from(*places != 0))
    }

    pub fn held_by(&self, docs: &[Option<Located>]) -> u64 {
        docs.iter().fold(0, |all, doc| all | self.held(*doc))
    }

    /// The share of the query's weight in the terms whose bits are set.
    pub fn share(&self, mut terms: u64) -> f32 {
        let mut share = 0.0;
        while terms != 0 {
            share += self.shares[terms.trailing_zeros() as usize].0;
            terms &= terms - 1;
        }
        share
    }

    /// The share of the query that `others` hold and `doc` does not.
    pub fn gain(&self, doc: Located, others: &[Option<Located>]) -> f32 {
        self.share(self.held_by(others) & !self.held(Some(doc)))
    }

    /// The share of the query that `doc` is the first to hold, of its speaker's messages in its thread.
    pub fn first_said(&self, doc: Located) -> f32 {
        self.share(self.firsts[self.rows[doc.number] as usize])
    }

    pub fn own(&self, doc: Located, semantic: &Semantic) -> Own {
        let cells = self.cells(Some(doc));
        let mut own = Own::default();
        let mut quarters = [0.0_f32; 8];
        let mut previous = 0_u8;
        for (i, (&places, &similar)) in
            self.places[cells.clone()].iter().zip(&self.similar[cells]).enumerate()
        {
            let (term, (share, salient, probe)) = (&self.question.terms[i], &self.shares[i]);
            if places == 0 {
                own.similar += share * similar;
                own.implied += salient * semantic.compare(probe.as_ref(), doc).max(0.0);
            } else {
                own.coverage += share;
                own.salient += salient;
                own.weight += term.weight;
                own.substance += salience(term);
                own.rarest = own.rarest.max(term.weight);
                own.exact += if rule::is_exact(term) { *share } else { 0.0 };
                own.names += if term.is_name { *share } else { 0.0 };
                own.phrases += if places & (previous | previous << 1) != 0 { *share } else { 0.0 };
                let mut starts = places | places >> 1;
                while starts != 0 {
                    quarters[starts.trailing_zeros() as usize] += share;
                    starts &= starts - 1;
                }
            }
            previous = places;
        }
        own.close = quarters.into_iter().fold(0.0, f32::max);
        own
    }
}

/// How many messages hold `key`, and the rows of those that have one.
fn holders(corpus: &Corpus, rows: &[u32], key: u32) -> (usize, Vec<usize>) {
    let (mut count, mut listed) = (0, Vec::new());
    for part in &corpus.parts {
        let rows = &rows[part.first_doc..][..part.segment.len()];
        for (doc, _) in part.segment.postings.list(key) {
            count += 1;
            if let Some(&row @ 1..) = rows.get(doc as usize) {
                listed.push(row as usize);
            }
        }
    }
    (count, listed)
}

fn salience(term: &Sought) -> f32 {
    term.weight * term.row.map_or(if term.kind == Kind::Pair { 0.4 } else { 1.0 }, |row| row.weight())
}

fn shares(question: &Question) -> Vec<(f32, f32, Option<Probe>)> {
    let salience: Vec<f32> = question.terms.iter().map(salience).collect();
    let total = salience.iter().sum::<f32>().max(1e-6);
    let mut shares: Vec<_> = question
        .terms
        .iter()
        .zip(&salience)
        .map(|(t, s)| (t.weight / question.total_weight, s / total, None))
        .collect();
    for i in crate::memory::recall::top(salience.into_iter(), PROBED_TERMS) {
        shares[i].2 = question.terms[i].row.and_then(|row| Probe::of_packed(row.direction()));
    }
    shares
}
