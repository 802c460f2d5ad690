//! The standard stable sort, compiled once. Each use of `sort_by` would add its own copy to the download.

use std::cmp::Ordering;

pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

fn sorted_places(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..length).collect();
    places.sort_by(|&a, &b| compare(a, b));
    places
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = sorted_places(self.len(), &|a, b| compare(&self[a], &self[b]));
        // Each cycle of the permutation is followed once, and its places are marked as done on the way.
        for start in 0..sources.len() {
            let mut at = start;
            while sources[at] != start && sources[at] != at {
                let source = std::mem::replace(&mut sources[at], at);
                self.swap(at, source);
                at = source;
            }
            sources[at] = at;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn it_gives_what_the_standard_sort_gives() {
        let mut random = Random::new([7; 32]);
        for length in 0..60 {
            let mut ours: Vec<_> = (0..length).map(|at| (random.number() % 9, at)).collect();
            let mut standard = ours.clone();
            ours.order_by_key(|(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
