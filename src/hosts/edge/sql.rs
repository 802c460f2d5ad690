//! `Rows` in a Durable Object's SQLite. A row there holds at most 2 MB, so a value is stored in parts.

use wasm_bindgen::JsValue;
use worker::js_sys::Uint8Array;
use worker::{SqlStorage, SqlStorageValue};

use crate::base::{Code, Result};
use crate::sync::server::rows::Rows;

const PART_BYTES: usize = 1 << 20;
/// A part's id is its value's key times this, plus its number. No index is needed, and none is written.
const PARTS: u64 = 64;

pub struct SqlRows {
    sql: SqlStorage,
    pub written: usize,
}

fn id(key: u64, part: u64) -> JsValue {
    JsValue::from_f64((key * PARTS + part) as f64)
}

impl SqlRows {
    pub fn open(sql: SqlStorage) -> Result<SqlRows> {
        let mut rows = SqlRows { sql, written: 0 };
        rows.write("CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL)", vec![])?;
        Ok(rows)
    }

    fn write(&mut self, statement: &str, values: Vec<JsValue>) -> Result<()> {
        self.written += self.sql.exec_raw(statement, values)?.rows_written();
        Ok(())
    }
}

impl Rows for SqlRows {
    fn floor(&self, key: u64) -> Result<Option<(u64, Vec<u8>)>> {
        let query = format!(
            "SELECT id, bytes FROM parts WHERE id <= ?1 \
             AND id >= (SELECT max(id) FROM parts WHERE id <= ?1) / {PARTS} * {PARTS} ORDER BY id"
        );
        let mut found: Option<(u64, Vec<u8>)> = None;
        for row in self.sql.exec_raw(&query, vec![id(key, PARTS - 1)])?.raw() {
            let Ok([SqlStorageValue::Integer(id), SqlStorageValue::Blob(part)]) = <[_; 2]>::try_from(row?)
            else {
                return Err(Code::Damaged.because("a row of the Worker's storage holds no bytes: restore it"));
            };
            match &mut found {
                Some((_, bytes)) => bytes.extend(part),
                None => found = Some((id as u64 / PARTS, part)),
            }
        }
        Ok(found)
    }

    fn put(&mut self, key: u64, bytes: &[u8]) -> Result<()> {
        for (number, part) in (0..).zip(bytes.chunks(PART_BYTES)) {
            let values = vec![id(key, number), Uint8Array::from(part).into()];
            self.write("INSERT OR REPLACE INTO parts VALUES (?, ?)", values)?;
        }
        let unused = vec![id(key, bytes.len().div_ceil(PART_BYTES) as u64), id(key + 1, 0)];
        self.write("DELETE FROM parts WHERE id >= ? AND id < ?", unused)
    }

    fn clear(&mut self) -> Result<()> {
        self.write("DELETE FROM parts", vec![])
    }

    fn size(&self) -> usize {
        self.sql.database_size()
    }
}
