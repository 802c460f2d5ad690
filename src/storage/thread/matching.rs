//! Finds the stored message behind each message of a history.

use super::align::{Aligner, Manner};
use super::{TRIES, cues};
use crate::base::Role;

/// A text this long is recognised by its place alone, with no neighbour to confirm it.
const TELLING_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub at: usize,
    /// The app has added something to the stored words, or taken its addition off.
    pub reworded: bool,
}

impl Match {
    pub fn exact(at: usize) -> Match {
        Match { at, reworded: false }
    }
}

impl Aligner<'_> {
    /// The stored message with the content of incoming message `index` that comes after the one `at`.
    pub(super) fn follow(&self, at: usize, index: usize) -> Option<usize> {
        let tree = &self.tree;
        let is_same = |&next: &usize| tree.node(next).stored.digest == self.incoming[index].digest;
        let is_child = |&next: &usize| next < tree.len() && tree.parent(next) == Some(at);
        let usual = Some(at + 1).filter(is_child).filter(|&next| tree.original(next) == next);
        usual.filter(is_same).or_else(|| {
            let forms = tree.children(at).flat_map(|child| tree.forms(child));
            forms.filter(is_same).max_by_key(|&next| tree.is_shown(next)).or_else(|| {
                tree.in_view(at + 1..tree.len()).next().filter(|next| is_same(next) && tree.is_shown(at))
            })
        })
    }

    /// Whether incoming message `index` is the one `at` with or without a wrapping. The last message of a
    /// history never is: there, other words are an edit.
    fn rewords(&self, at: usize, index: usize) -> bool {
        let (tree, new) = (&self.tree, &self.incoming[index]);
        if index + 1 == self.incoming.len() {
            return false;
        }
        // Words that were forgotten cannot be compared, so their answer vouches for them.
        if tree.evidence.is_erased(tree.node(at)) {
            return new.role == Role::User && tree.was_asked(at) && self.follow(at, index + 1).is_some();
        }
        tree.is_from(at, new.role)
            && (self.manner == Manner::Whole || tree.was_asked(at))
            && cues::is_wrapped(tree.text(at), new.text)
    }

    /// The matches of the messages from `from` on, for as long as each follows the last.
    fn run(&self, from: usize, start: Match) -> Vec<Match> {
        let (tree, mut rest) = (&self.tree, from + 1..self.incoming.len());
        let next = |last: &Match| {
            let index = rest.next()?;
            self.follow(last.at, index).map(Match::exact).or_else(|| {
                let children = tree.children(last.at).filter(|&child| !tree.is_restart(child));
                let forms = children.map(|child| tree.current_form(child));
                let at = forms.filter(|&at| self.rewords(at, index)).max_by_key(|&at| tree.is_shown(at))?;
                Some(Match { at, reworded: true })
            })
        };
        std::iter::successors(Some(start), next).collect()
    }

    /// One message in common may be chance ("yes"), so it counts only where a history would begin.
    fn may_begin(&self, start: Match) -> bool {
        let (tree, at) = (&self.tree, start.at);
        let began_one = tree.begins_chat(tree.original(at)) || tree.node(at).stored.inserted;
        (began_one && !start.reworded) || (tree.is_shown(at) && tree.is_last_turn(at))
    }

    /// Whether a message whose neighbours were both changed still stands where it stood: `gap` messages
    /// after `floor`, in the same chat.
    fn is_in_place(&self, at: usize, index: usize, floor: usize, gap: usize) -> bool {
        let (tree, new) = (&self.tree, &self.incoming[index]);
        let passed = || tree.in_view(floor..at + 1).take(gap + 1);
        (1..TRIES).contains(&gap)
            && (index + 1 < self.incoming.len() || new.role == Role::User)
            && (floor > 0 || (new.text.len() >= TELLING_BYTES && self.manner == Manner::Whole))
            && passed().nth(gap) == Some(at)
            && !passed().any(|at| tree.is_restart(at))
    }

    /// Whether a stretch of a scrolled chat ends on the message with which a stored stretch begins.
    fn joins_stretch(&self, at: usize, index: usize) -> bool {
        let (tree, new) = (&self.tree, &self.incoming[index]);
        self.manner == Manner::Bulk
            && index + 1 == self.incoming.len()
            && (new.role == Role::Assistant || cues::is_distinctive(new.text))
            && (tree.begins_chat(at) || tree.node(at).stored.inserted)
            && !tree.was_asked(at)
    }

    /// The best run from incoming message `from`, among the stored messages from `floor` on.
    fn best_run(&self, from: usize, floor: usize, gap: usize) -> Option<Vec<Match>> {
        let tree = &self.tree;
        let mut starts: Vec<Match> =
            tree.thread.alike(self.incoming[from].digest, floor).map(Match::exact).collect();
        if from == 0 {
            let latest = tree.in_view(0..tree.len()).rev().filter(|&at| tree.was_asked(at)).take(TRIES);
            let firsts = tree.chats().into_iter().map(|chat| tree.current_form(chat));
            let is_reworded =
                |&at: &usize| tree.node(at).stored.digest != self.incoming[0].digest && self.rewords(at, 0);
            starts.extend(latest.chain(firsts).filter(is_reworded).map(|at| Match { at, reworded: true }));
        }
        let is_convincing = |run: &Vec<Match>| {
            run.len() > 1
                || (from == 0 && self.may_begin(run[0]))
                || self.joins_stretch(run[0].at, from)
                || self.is_in_place(run[0].at, from, floor, gap)
        };
        let mut runs: Vec<Vec<Match>> =
            starts.into_iter().map(|start| self.run(from, start)).filter(is_convincing).collect();
        if runs.len() < 2 {
            return runs.pop();
        }
        // Of chats that open alike, the likeliest is one that the history simply carries on.
        runs.into_iter().max_by_key(|run| {
            let (first, left) = (run[0].at, self.incoming.len() - from - run.len());
            let carries_on = left > 0 && tree.after(run[run.len() - 1].at).next().is_none();
            let length = run.len() + usize::from(carries_on && left == 1);
            let is_shown = tree.is_shown(run[run.len() - 1].at);
            (length, is_shown, carries_on, !run[0].reworded, tree.node(tree.original(first)).stamp)
        })
    }

    /// The stored message for each incoming one that has one. They come in reading order.
    pub(super) fn matches(&self) -> Vec<Option<Match>> {
        let (mut matches, mut floor, mut gap) = (Vec::with_capacity(self.incoming.len()), 0, 0);
        while matches.len() < self.incoming.len() {
            match self.best_run(matches.len(), floor, gap) {
                Some(run) => {
                    (floor, gap) = (run[run.len() - 1].at + 1, 0);
                    matches.extend(run.into_iter().map(Some));
                }
                None => {
                    gap += 1;
                    matches.push(None);
                }
            }
        }
        matches
    }
}
