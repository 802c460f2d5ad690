//! A second look at what version 1 hid. It withdrew everything that left the history, for whatever reason, so
//! each of its decisions is made again by today's rules.

use super::Thread;
use super::align::Incoming;
use super::cues;
use super::fate::{Departure, Fate};
use super::tree::{Evidence, Sight, Tree};
use crate::base::{Id, Role, Sort, Stamp};
use crate::storage::log::{Absence, Hiding};

impl Thread {
    /// The messages of `hiding` that should count after all, each with why it is out of the history, if it is.
    pub fn review(&self, hiding: &Hiding, evidence: &dyn Evidence) -> Vec<(Id, Option<Absence>)> {
        let tree = Tree::new(self, evidence);
        let mut hidden: Vec<usize> = hiding.messages.iter().filter_map(|&id| tree.place_of(id)).collect();
        hidden.order();
        let Some(&head) = hidden.first() else { return vec![] };
        // The call that hid them wrote its own messages next.
        let is_with_it = |&at: &usize| {
            let (stamp, Stamp(time, _, device)) = (tree.node(at).stamp, hiding.stamp);
            tree.node(at).trace == hiding.trace
                && stamp > hiding.stamp
                && (stamp.0, stamp.2) == (time, device)
        };
        if is_with_it(&head) {
            return tree.review_side_request(&hidden);
        }
        let is_other = |at: &usize| hidden.binary_search(at).is_err();
        let written: Vec<usize> = (0..tree.len()).filter(is_with_it).filter(is_other).collect();
        let is_reworded = |old: usize, new: usize| {
            tree.node(old).said().is_some_and(|said| tree.is_from(new, said.role))
                && (tree.node(new).stored.inserted || written.last() != Some(&new))
                && cues::is_wrapped(tree.text(old), tree.text(new))
        };
        let mut verdicts = vec![];
        let mut pairs = hidden.iter().zip(&written).take_while(|(old, new)| is_reworded(**old, **new));
        verdicts
            .extend(pairs.by_ref().map(|(&old, &new)| (tree.id(old), Some(Absence::Reworded(tree.id(new))))));
        let (rest, new) = (&hidden[verdicts.len()..], written.get(verdicts.len()).copied());
        for (nth, branch) in rest.chunk_by(|_, &next| !tree.is_restart(next)).enumerate() {
            let fate = match nth {
                0 => tree.review_branch(branch, new, hiding.stamp),
                _ => tree.review_chat(branch),
            };
            let withdrawn = if fate == Fate::Withdrawn { tree.first_exchange(branch) } else { 0 };
            let absence = (fate != Fate::Stays).then_some(Absence::Kept);
            verdicts.extend(branch[withdrawn..].iter().map(|&at| (tree.id(at), absence)));
        }
        verdicts
    }
}

impl Tree<'_> {
    /// Messages that were hidden as they came: a turn that read like a request for a title, or a late answer.
    fn review_side_request(&self, hidden: &[usize]) -> Vec<(Id, Option<Absence>)> {
        let head = hidden[0];
        let absence = match self.parent(head).filter(|_| self.is_from(head, Role::Assistant)) {
            Some(question) if self.is_shown(question) && self.after(question).next().is_none() => None,
            Some(question) if self.is_shown(question) || !self.evidence.stands(self.id(question)) => {
                return vec![];
            }
            Some(_) => Some(Absence::Kept),
            None if self.node(head).stored.format.is_none()
                || self.in_view(0..self.len()).next().is_none() =>
            {
                None
            }
            None => Some(Absence::Kept),
        };
        hidden.iter().map(|&at| (self.id(at), absence)).collect()
    }

    /// Another chat on the thread, which was hidden only because it came later in reading order.
    fn review_chat(&self, chat: &[usize]) -> Fate {
        if self.first_exchange(chat) < chat.len() { Fate::Stays } else { Fate::Kept }
    }

    /// Whether a message is a chat's first question, or the answer to it.
    fn is_in_first_turn(&self, at: usize) -> bool {
        let above = std::iter::successors(Some(at), |&at| self.parent(at).filter(|_| !self.is_restart(at)));
        above.filter(|&at| self.was_asked(at)).take(2).count() == 1
    }

    /// The fate of a branch that was hidden at `stamp`, when `new` was written or an old branch returned to.
    fn review_branch(&self, branch: &[usize], new: Option<usize>, stamp: Stamp) -> Fate {
        let head = branch[0];
        let is_sibling = |&at: &usize| at != head && self.evidence.stands(self.id(at));
        let returned_to = || self.children(self.parent(head)?).filter(is_sibling).last();
        let Some((at, said)) = new.or_else(returned_to).and_then(|at| Some((at, self.node(at).said()?)))
        else {
            // An answer that the app rejected, or a message whose replacement was forgotten.
            return if self.is_restart(head) { self.review_chat(branch) } else { Fate::Withdrawn };
        };
        let stored = &self.node(at).stored;
        let is_late_answer = new.is_some() && said.role == Role::Assistant && self.is_from(head, Role::User);
        let is_longer = self.first_exchange(branch) < branch.len();
        if is_late_answer || (is_longer && self.is_in_first_turn(head)) {
            return Fate::Stays;
        }
        if self.is_restart(head) && !cues::resembles(self.text(head), said.text) {
            return Fate::Kept;
        }
        let departure = match stored.format {
            _ if new.is_none() => Departure::Return,
            // Only an import brings messages with their own dates.
            None if said.at < self.node(head).stored.at => Departure::Import,
            None => Departure::Bulk,
            Some(_) => Departure::Request,
        };
        let new =
            Incoming { digest: stored.digest, role: said.role, text: said.text, calls: &[], at: said.at };
        let sight =
            if self.node(head).stamp.device() == stamp.device() { Sight::Here } else { Sight::Unseen };
        match self.fate(branch, &new, departure, sight) {
            Fate::Withdrawn if self.is_from(head, Role::User) && self.is_in_first_turn(head) => {
                self.fate_of_chat(branch, &new, sight)
            }
            fate => fate,
        }
    }
}
