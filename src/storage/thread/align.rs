//! Lines a history up with the thread: which messages are known, which are new, and which were edited away.
//!
//! Messages that a history leaves out before or between known ones were trimmed by the app, and stay in
//! view. Those that it replaces were edited or regenerated, and leave it until a history holds them again.

use super::cues::{asks_for_title, is_edit, is_greeting, may_ask_for_title};
use super::{Node, TRIES, Thread};
use crate::base::{Id, Millis, Role};

/// After a pause this long, a chat's opening is taken for a new visit, and not for an edit of the old one.
const VISIT: Millis = 60 * 60 * 1000;
/// A text this long is recognised by its place alone, with no neighbour to confirm it.
const TELLING_BYTES: usize = 40;

pub struct Incoming<'a> {
    pub digest: Id,
    pub role: Role,
    pub text: &'a str,
    pub at: Millis,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// The app's whole history, or as much of it as the app keeps.
    Whole,
    /// Messages that follow the thread's last. Those it already ends with are taken for a retry.
    Next,
    /// Messages that follow the thread's last, whatever they say.
    Append,
    /// A side request, kept apart from the thread's messages even if it repeats them.
    Aside,
    /// The answer to this message.
    Answer(Id),
}

/// Where a message stands in the thread.
pub struct Placement {
    pub id: Id,
    pub is_new: bool,
    pub parent: Option<Id>,
    pub restart: bool,
    pub inserted: bool,
}

#[derive(Default)]
pub struct Alignment {
    /// One for each incoming message.
    pub placements: Vec<Placement>,
    pub retired: Vec<Id>,
    pub revived: Vec<Id>,
    /// The history is a side request, such as for a title: a branch that never comes into view.
    pub aside: bool,
}

impl Alignment {
    fn hidden(self) -> Alignment {
        let retired = self.placements.iter().filter(|placed| placed.is_new).map(|placed| placed.id).collect();
        Alignment { retired, revived: vec![], aside: true, ..self }
    }
}

struct Aligner<'a> {
    thread: &'a Thread,
    key: Id,
    incoming: &'a [Incoming<'a>],
    shown: &'a dyn Fn(Id) -> bool,
    seen: &'a dyn Fn(&Node) -> bool,
}

impl Thread {
    /// `shown` says whether a message is in view. `seen` says whether this app has had the chance to see
    /// it: a message from another device that it has not is missing from its history, not edited away.
    pub fn align(
        &self,
        key: Id,
        incoming: &[Incoming],
        manner: Manner,
        shown: &dyn Fn(Id) -> bool,
        seen: &dyn Fn(&Node) -> bool,
    ) -> Alignment {
        let aligner = Aligner { thread: self, key, incoming, shown, seen };
        match manner {
            Manner::Whole => aligner.whole(),
            Manner::Next => aligner.set_aside(aligner.following(aligner.retried()), false),
            Manner::Aside => aligner.aside(),
            Manner::Append => aligner.following(vec![]),
            Manner::Answer(question) => aligner.answer(question),
        }
    }
}

impl Aligner<'_> {
    fn node(&self, at: usize) -> &Node {
        &self.thread.nodes[at]
    }

    fn is_shown(&self, at: usize) -> bool {
        (self.shown)(self.node(at).stored.id)
    }

    fn shown_in(&self, range: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        range.filter(|&at| self.is_shown(at))
    }

    fn all_shown(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.shown_in(0..self.thread.nodes.len())
    }

    fn id_under(&self, parent: Option<Id>, digest: Id) -> Id {
        Id::of(&[&self.key.0, &parent.unwrap_or_default().0, &digest.0])
    }

    /// The message with `digest` that comes after the one `at`: its child, or the next in view.
    fn follow(&self, at: usize, digest: Id) -> Option<usize> {
        let parent = Some(self.node(at).stored.id);
        let is_child = |next: &Node| next.stored.digest == digest && next.stored.parent == parent;
        if self.thread.nodes.get(at + 1).is_some_and(is_child) {
            return Some(at + 1);
        }
        let child = self.thread.by_id.get(&self.id_under(parent, digest)).copied();
        child.or_else(|| {
            let next = self.shown_in(at + 1..self.thread.nodes.len()).next()?;
            (self.node(next).stored.digest == digest && self.is_shown(at)).then_some(next)
        })
    }

    fn run(&self, from: usize, start: usize) -> Vec<usize> {
        let mut rest = self.incoming[from + 1..].iter();
        std::iter::successors(Some(start), |&at| self.follow(at, rest.next()?.digest)).collect()
    }

    /// Where the history now in view began.
    fn latest_start(&self) -> Option<usize> {
        let restart =
            (0..self.thread.nodes.len()).rfind(|&at| self.node(at).stored.restart && self.is_shown(at));
        restart.or_else(|| self.all_shown().next())
    }

    /// One message in common may be chance ("yes"), so it counts only where a history would begin.
    fn may_begin(&self, at: usize) -> bool {
        let stored = &self.node(at).stored;
        let is_last_turn = || {
            self.is_shown(at)
                && !self
                    .shown_in(at + 1..self.thread.nodes.len())
                    .any(|later| self.node(later).is_from(Role::User))
        };
        let began_one = stored.parent.is_none() || stored.restart || stored.inserted;
        (began_one && (self.incoming.len() > 1 || !self.is_shown(at)))
            || Some(at) == self.latest_start()
            || is_last_turn()
    }

    /// Whether the history only opens a chat, as an app does that has lost its history, and should not be read as
    /// an edit of the thread's first turn, which would put all the rest out of view.
    fn starts_afresh(&self) -> bool {
        let Some((new, welcome)) = self.incoming.split_last() else { return false };
        if new.role != Role::User
            || welcome.len() > 1
            || welcome.iter().any(|said| said.role != Role::Assistant)
        {
            return false;
        }
        let Some(start) = self.latest_start() else { return false };
        let mut asked = self.shown_in(start..self.thread.nodes.len()).filter_map(|at| self.node(at).said());
        let Some(first) = asked.find(|said| said.role == Role::User) else { return false };
        if welcome.iter().any(|said| said.digest != self.node(start).stored.digest) {
            return false;
        }
        if first.text != new.text && !is_edit(first.text, new.text) {
            return !welcome.is_empty() && self.follow(start, new.digest).is_none();
        }
        let last = self.all_shown().next_back().map_or(new.at, |at| self.node(at).stored.at);
        (first.text != new.text || asked.any(|said| said.role == Role::User))
            && (is_greeting(new.text) || new.at.saturating_sub(last) > VISIT)
    }

    /// The stored message for each incoming one that has one. They come in reading order.
    fn matches(&self) -> Vec<Option<usize>> {
        let (mut matches, mut floor, mut gap) = (Vec::with_capacity(self.incoming.len()), 0, 0);
        let start = self.latest_start();
        while let Some(message) = self.incoming.get(matches.len()) {
            let from = matches.len();
            let runs = self.thread.alike(message.digest, floor).map(|start| self.run(from, start));
            // A message whose neighbours were both changed still stands where it stood.
            let in_place = |at| {
                (1..TRIES).contains(&gap)
                    && (from + 1 < self.incoming.len() || message.role == Role::User)
                    && (floor > 0 || message.text.len() >= TELLING_BYTES)
                    && self.shown_in(floor..at + 1).nth(gap) == Some(at)
            };
            let convincing =
                runs.filter(|run| run.len() > 1 || (from == 0 && self.may_begin(run[0])) || in_place(run[0]));
            match convincing
                .max_by_key(|run| (run.len(), self.is_shown(run[0]), Some(run[0]) == start, run[0]))
            {
                Some(run) => {
                    (floor, gap) = (run.last().map_or(floor, |last| last + 1), 0);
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

    fn whole(&self) -> Alignment {
        let afresh = self.starts_afresh();
        let matches = if afresh { vec![] } else { self.matches() };
        let mut alignment = Alignment::default();
        let Some(first) = matches.iter().flatten().next() else {
            self.unmatched(afresh, &mut alignment);
            return self.set_aside(alignment, true);
        };
        let leading = matches.iter().take_while(|found| found.is_none()).count();
        let before =
            self.shown_in(0..*first).next_back().filter(|_| self.shown_in(0..*first).count() != leading);
        let mut parent = before.map(|at| self.node(at).stored.id);
        let (mut gap_start, mut unmatched) = (0, 0);
        for (index, found) in matches.iter().enumerate() {
            let Some(at) = *found else {
                unmatched += 1;
                continue;
            };
            self.place_new(index - unmatched..index, parent, true, &mut alignment);
            let revived = !self.is_shown(at);
            let replaced = unmatched > 0 && self.shown_in(gap_start..at).count() == unmatched;
            if replaced || (revived && index > 0) {
                self.retire(gap_start..at, &mut alignment);
            }
            self.place_known(at, &mut alignment);
            (parent, gap_start, unmatched) = (Some(self.node(at).stored.id), at + 1, 0);
        }
        if unmatched > 0 || !alignment.revived.is_empty() {
            self.retire(gap_start..self.thread.nodes.len(), &mut alignment);
        }
        self.place_new(matches.len() - unmatched..matches.len(), parent, false, &mut alignment);
        let departs = !alignment.retired.is_empty() || !alignment.revived.is_empty();
        self.set_aside(alignment, departs)
    }

    /// A history with no overlap carries on from the last message, unless it is the first one, edited.
    fn unmatched(&self, afresh: bool, alignment: &mut Alignment) {
        let edited = self.latest_start().filter(|&start| {
            let old = self.node(start).said();
            old.zip(self.incoming.first())
                .is_some_and(|(old, new)| !afresh && old.role == new.role && is_edit(old.text, new.text))
        });
        let parent = match edited {
            Some(start) => {
                alignment.retired =
                    self.shown_in(start..self.thread.nodes.len()).map(|at| self.node(at).stored.id).collect();
                self.node(start).stored.parent
            }
            None => self.all_shown().next_back().map(|at| self.node(at).stored.id),
        };
        self.place_new(0..self.incoming.len(), parent, false, alignment);
        alignment.placements.iter_mut().take(1).for_each(|first| first.restart = parent.is_some());
    }

    /// Puts a request for a title out of view. `departs` says that it does not simply carry the thread on.
    fn set_aside(&self, alignment: Alignment, departs: bool) -> Alignment {
        let last = self.incoming.last().filter(|last| last.role == Role::User);
        let asks =
            last.is_some_and(|last| asks_for_title(last.text) || (departs && may_ask_for_title(last.text)));
        if asks { alignment.hidden() } else { alignment }
    }

    fn aside(&self) -> Alignment {
        let mut alignment = Alignment::default();
        self.place_new(0..self.incoming.len(), Some(self.key), false, &mut alignment);
        alignment.hidden()
    }

    /// The longest end of the thread that the incoming messages begin with.
    fn retried(&self) -> Vec<usize> {
        let mut end: Vec<usize> = self.all_shown().rev().take(self.incoming.len()).collect();
        end.reverse();
        let repeats = |tail: &&[usize]| {
            tail.iter().zip(self.incoming).all(|(&at, new)| self.node(at).stored.digest == new.digest)
        };
        let starts =
            (0..end.len()).filter(|&from| self.node(end[from]).stored.digest == self.incoming[0].digest);
        starts.take(TRIES).map(|from| &end[from..]).find(repeats).unwrap_or_default().to_vec()
    }

    fn following(&self, known: Vec<usize>) -> Alignment {
        let mut alignment = Alignment::default();
        known.iter().for_each(|&at| self.place_known(at, &mut alignment));
        let last = self.all_shown().next_back().map(|at| self.node(at).stored.id);
        self.place_new(known.len()..self.incoming.len(), last, false, &mut alignment);
        alignment
    }

    fn answer(&self, question: Id) -> Alignment {
        let mut alignment = Alignment::default();
        self.place_new(0..self.incoming.len(), Some(question), false, &mut alignment);
        let changes =
            alignment.placements.iter().any(|placed| placed.is_new) || !alignment.revived.is_empty();
        if let Some(&at) = self.thread.by_id.get(&question).filter(|&&at| changes && self.is_shown(at)) {
            self.retire(at + 1..self.thread.nodes.len(), &mut alignment);
        }
        alignment
    }

    fn retire(&self, range: std::ops::Range<usize>, alignment: &mut Alignment) {
        let mut left = self.shown_in(range).map(|at| self.node(at)).peekable();
        // Whoever regenerates an answer, or edits a message a little, has seen it.
        let edited = |node: &&Node| {
            let new = self.incoming.get(alignment.placements.len());
            node.said().zip(new).is_some_and(|(old, new)| {
                old.role == new.role && (old.role != Role::User || is_edit(old.text, new.text))
            })
        };
        let evident = left.peek().is_some_and(edited);
        alignment.retired.extend(left.filter(|node| evident || (self.seen)(node)).map(|node| node.stored.id));
    }

    fn place_known(&self, at: usize, alignment: &mut Alignment) {
        let stored = &self.node(at).stored;
        alignment.revived.extend((!self.is_shown(at)).then_some(stored.id));
        alignment.placements.push(Placement {
            id: stored.id,
            is_new: false,
            parent: stored.parent,
            restart: stored.restart,
            inserted: stored.inserted,
        });
    }

    fn place_new(
        &self,
        range: std::ops::Range<usize>,
        mut parent: Option<Id>,
        before_known: bool,
        alignment: &mut Alignment,
    ) {
        for (nth, message) in self.incoming[range].iter().enumerate() {
            let id = self.id_under(parent, message.digest);
            match self.thread.by_id.get(&id) {
                Some(&at) => {
                    alignment.retired.retain(|retired| *retired != id);
                    self.place_known(at, alignment);
                }
                None => alignment.placements.push(Placement {
                    id,
                    is_new: true,
                    parent,
                    restart: false,
                    inserted: before_known && nth == 0,
                }),
            }
            parent = Some(id);
        }
    }
}
