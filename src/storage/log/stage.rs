//! The stage that a thread is in, derived from its moves.

use serde::Serialize;
use tsify::Tsify;

use super::catalog::Catalog;
use crate::base::{Date, Id};

#[derive(Serialize, Tsify)]
struct Moved {
    from: String,
    to: String,
    at: Date,
    trace: Id,
}

#[derive(Serialize, Tsify)]
pub struct Stage {
    pub stage: String,
    pub next: Vec<String>,
    moves: Vec<Moved>,
}

impl Catalog {
    pub fn stage_of(&self, key: Id) -> Option<Stage> {
        let info = self.threads.get(&key)?;
        let (_, process) = info.process.as_ref()?;
        let (mut stage, mut moves) = (process.start.clone(), vec![]);
        for (stamp, (trace, to)) in info.moves.iter().filter(|(_, (trace, _))| self.standing.stands(*trace)) {
            let from = std::mem::replace(&mut stage, to.clone());
            moves.push(Moved { from, to: to.clone(), at: stamp.time().into(), trace: *trace });
        }
        Some(Stage { next: process.moves.get(&stage).cloned().unwrap_or_default(), stage, moves })
    }
}
