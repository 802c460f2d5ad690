//! The ordered log of ciphertext.
//!
//! Cloudflare counts rows written, deletions included. So a row holds a run of slots, under the number of
//! its first: a push rewrites one row, and compacting a hundred pushes rewrites a few. A compacted slot
//! keeps its mark, which is how old cursors stay checkable.

use serde::{Deserialize, Serialize};

use super::rows::{self, Rows};
use crate::base::{Code, Error, Result};
use crate::sync::wire::{self, Cursor, Page, Replace, Slot};

const ROW_BYTES: usize = 32 << 10;
/// What an empty slot takes.
const CELL_BYTES: usize = 5;
/// The greatest key: numbers reach SQLite through JavaScript doubles, with room for a row's parts.
const LAST: u64 = 1 << 40;

#[derive(Serialize, Deserialize)]
struct Cell {
    mark: [u8; 4],
    #[serde(with = "serde_bytes")]
    batch: Vec<u8>,
}

struct Row {
    first: u64,
    cells: Vec<Cell>,
}

impl Row {
    fn last(&self) -> u64 {
        self.first + self.cells.len() as u64 - 1
    }

    fn cursor(&self, seq: u64) -> Option<Cursor> {
        let cell = self.cells.get(usize::try_from(seq.checked_sub(self.first)?).ok()?)?;
        Some(Cursor { seq, mark: u32::from_le_bytes(cell.mark) })
    }
}

pub struct Ledger<'a> {
    rows: &'a mut dyn Rows,
    /// The last row; before the first push, an empty one.
    tail: Row,
}

fn row_at(rows: &dyn Rows, seq: u64) -> Result<Option<Row>> {
    Ok(rows::load(rows, seq.min(LAST), 1)?.map(|(first, cells)| Row { first, cells }))
}

fn gap() -> Error {
    Code::Damaged.because("a row of the Worker's storage is missing: restore it")
}

impl<'a> Ledger<'a> {
    pub fn open(rows: &'a mut dyn Rows) -> Result<Ledger<'a>> {
        let tail = row_at(rows, LAST)?.unwrap_or(Row { first: 1, cells: Vec::new() });
        Ok(Ledger { rows, tail })
    }

    pub fn head(&self) -> Cursor {
        self.tail.cursor(self.tail.last()).unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.rows.size()
    }

    pub fn holds(&self, cursor: Cursor) -> Result<bool> {
        Ok(match cursor.seq {
            0 => true,
            seq if seq >= self.tail.first => self.tail.cursor(seq) == Some(cursor),
            seq => row_at(self.rows, seq)?.and_then(|row| row.cursor(seq)) == Some(cursor),
        })
    }

    fn row_with(&self, seq: u64) -> Result<Row> {
        row_at(self.rows, seq)?.filter(|row| row.last() >= seq).ok_or_else(gap)
    }

    /// The slots after `after`, up to `through` or about `budget` bytes, but at least one.
    pub fn read(&self, after: u64, through: u64, budget: usize) -> Result<Page> {
        let head = self.head();
        let mut page = Page { after, slots: Vec::new(), end: head, head: head.seq };
        let (mut seq, mut spent) = (after, 0);
        while seq < through.min(head.seq) {
            let row = self.row_with(seq + 1)?;
            for Cell { mark, batch } in row.cells.into_iter().skip((seq + 1 - row.first) as usize) {
                spent += CELL_BYTES + batch.len();
                if seq == through || (spent > budget && seq > after) {
                    return Ok(page);
                }
                seq += 1;
                page.end = Cursor { seq, mark: u32::from_le_bytes(mark) };
                if !batch.is_empty() {
                    page.slots.push(Slot { seq, batch });
                }
            }
        }
        Ok(page)
    }

    pub fn append(&mut self, batch: Vec<u8>, mark: [u8; 4]) -> Result<Cursor> {
        let held: usize = self.tail.cells.iter().map(|cell| CELL_BYTES + cell.batch.len()).sum();
        if held + batch.len() > ROW_BYTES {
            self.tail = Row { first: self.tail.last() + 1, cells: Vec::new() };
        }
        self.tail.cells.push(Cell { mark, batch });
        rows::save(self.rows, self.tail.first, &self.tail.cells)?;
        Ok(self.head())
    }

    /// The bytes that the edits would add, or `None` if the range is not as the device read it.
    pub fn growth(&self, replace: &Replace, budget: usize) -> Result<Option<usize>> {
        let Replace { after, through, edits, .. } = replace;
        let inside = |edit: &Slot| *after < edit.seq && edit.seq <= *through;
        if after >= through || !edits.iter().all(inside) || !edits.is_sorted_by(|a, b| a.seq < b.seq) {
            return Err(Code::InvalidRequest.because("the edits must ascend and lie inside the range"));
        }
        let page = self.read(*after, *through, budget)?;
        if page.end.seq != *through || wire::digest_slots(&page.slots) != replace.expected {
            return Ok(None);
        }
        let edited = |slot: &&Slot| edits.binary_search_by_key(&slot.seq, |edit| edit.seq).is_ok();
        let removed: usize = page.slots.iter().filter(edited).map(|slot| slot.batch.len()).sum();
        let added: usize = edits.iter().map(|edit| edit.batch.len()).sum();
        Ok(Some((added + replace.note.len()).saturating_sub(removed)))
    }

    /// Applies edits that `growth` has accepted. Compaction moves entries forward, so going backward
    /// writes each one's new place before it leaves the old.
    pub fn edit(&mut self, mut edits: Vec<Slot>) -> Result<()> {
        while let Some(last) = edits.last() {
            let mut row = self.row_with(last.seq)?;
            while let Some(Slot { seq, batch }) = edits.pop_if(|edit| edit.seq >= row.first) {
                row.cells.get_mut((seq - row.first) as usize).ok_or_else(gap)?.batch = batch;
            }
            rows::save(self.rows, row.first, &row.cells)?;
            if row.first == self.tail.first {
                self.tail = row;
            }
        }
        Ok(())
    }
}
