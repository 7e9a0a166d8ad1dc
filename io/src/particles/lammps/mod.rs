//! The data files and dumps of LAMMPS and LIGGGHTS.
//!
//! Both are read twice. The first pass only counts rows, so a file that disagrees with its own counts is refused
//! before any body is made.

mod data;
mod dump;
mod frames;
mod header;
mod sections;
mod styles;
#[cfg(test)]
mod tests;
mod velocities;

pub(super) use self::data::Data;
pub(super) use self::dump::Dump;
pub(super) use self::frames::marks_dump;
pub(super) use self::sections::marks_data;
use super::Column;
use super::preview::Preview;
use crate::csv::{Cells, Separator};
use crate::error::Result;
use crate::text::require_unicode;

const CUT_SHORT: &str =
    "the file stops within this line, so its last number may be cut short; if it is whole, end the line";

/// Whether the atoms of a data file, or of a dump's first frame, have clump numbers.
pub(super) fn numbers_clumps(mut source: Preview) -> Result<bool> {
    let mut text = String::new();
    while source.next_content(&mut text)? {
        if let Some(names) = frames::column_names(&text) {
            return Ok(names.split_whitespace().filter_map(dump::column).any(Column::groups));
        } else if without_comment(&text).eq_ignore_ascii_case("atoms") {
            return Ok(styles::has_molecules(&sections::hint(&text)));
        }
    }
    Ok(false)
}

/// A run of rows whose length the first pass found.
struct Rows {
    source: Preview,
    left: u64,
    text: String,
    cells: Cells,
    /// Whether the last cell of a row is read, so that it must be known to be whole.
    needs_end: bool,
}

impl Rows {
    /// The `count` rows of `file` that follow its line `title`.
    fn after(file: &Preview, title: u64, count: u64, needs_end: bool) -> Result<Self> {
        Ok(Self {
            source: file.reopen_after(title)?,
            left: count,
            text: String::new(),
            cells: Cells::default(),
            needs_end,
        })
    }

    /// Moves to the next row, and gives its line.
    fn advance(&mut self) -> Result<Option<u64>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        if !self.source.next_content(&mut self.text)? {
            return Err(self.source.refuse(self.source.number(), "the file changed while it was read"));
        }
        let (line, code) = (self.source.number(), without_comment(&self.text));
        require_unicode(code).map_err(|cause| self.source.refuse(line, cause))?;
        if self.needs_end && self.source.stops_short() && self.text.ends_with(code) && !ends_in_exponent(code) {
            return Err(self.source.refuse(line, CUT_SHORT));
        }
        let whole = self.cells.split(code, Separator::Spaces);
        if whole { Ok(Some(line)) } else { Err(self.source.refuse(line, "a quote is never closed")) }
    }
}

/// Whether `text` ends like `2.5e-03`, which is whole.
fn ends_in_exponent(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'e' | b'E', b'+' | b'-', b'0'..=b'9', b'0'..=b'9'])
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

/// The words for rows that disagree with their count.
fn miscount(claimed: u64, found: u64, what: &str) -> Option<String> {
    let verdict = if found < claimed { "the file is cut short, or the count is wrong" } else { "correct the count" };
    (claimed != found).then(|| format!("the count is {claimed} atoms, but {what} has {found} rows; {verdict}"))
}
