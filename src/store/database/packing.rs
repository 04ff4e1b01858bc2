//! A function for SQLite that puts all the rows of an answer into one cell.
//!
//! The driver runs SQLite on a thread of its own. It allocates a copy of every cell there, and hands the rows over one by
//! one, which took more of a page's time than finding them.
//!
//! A row is as a record of PostgreSQL's: the number of its cells, then for each its type, which nothing reads, its length or
//! -1 for null, and its bytes. Those three numbers have four bytes, and all numbers are big-endian.

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::ValueRef;

pub const PACK: &str = "dengon_pack";

struct Pack;

impl Aggregate<Vec<u8>, Vec<u8>> for Pack {
    fn init(&self, _: &mut Context) -> rusqlite::Result<Vec<u8>> {
        Ok(Vec::with_capacity(1_024))
    }

    fn step(&self, row: &mut Context, packed: &mut Vec<u8>) -> rusqlite::Result<()> {
        packed.extend_from_slice(&(row.len() as u32).to_be_bytes());
        for place in 0..row.len() {
            match row.get_raw(place) {
                ValueRef::Null => put_cell(packed, None),
                ValueRef::Integer(number) => put_cell(packed, Some(&number.to_be_bytes())),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => put_cell(packed, Some(bytes)),
                ValueRef::Real(_) => return Err(rusqlite::Error::UserFunctionError("no column holds a float".into())),
            }
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context, packed: Option<Vec<u8>>) -> rusqlite::Result<Vec<u8>> {
        Ok(packed.unwrap_or_default())
    }
}

fn put_cell(packed: &mut Vec<u8>, cell: Option<&[u8]>) {
    packed.extend_from_slice(&cell.map_or(-1, |bytes| bytes.len() as i64).to_be_bytes());
    packed.extend_from_slice(cell.unwrap_or_default());
}

/// `None` if `rest` does not begin with a whole cell.
pub fn take_cell<'a>(rest: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let length = i32::from_be_bytes(*rest.split_off(..8)?.last_chunk()?);
    usize::try_from(length).map_or(Some(None), |length| rest.split_off(..length).map(Some))
}

/// The cells of the first row. `None` if `rest` does not begin with a whole one.
pub fn take_row<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let count = u32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?);
    let cells = *rest;
    (0..count).try_for_each(|_| take_cell(rest).map(drop))?;
    cells.get(..cells.len() - rest.len())
}

pub fn add_to(connection: &rusqlite::Connection) -> rusqlite::Result<()> {
    connection.create_aggregate_function(PACK, -1, FunctionFlags::SQLITE_UTF8, Pack)
}
