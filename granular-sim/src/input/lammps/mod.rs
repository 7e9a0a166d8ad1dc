//! The data files and dumps of LAMMPS and LIGGGHTS.
//!
//! Both are read twice. The first pass only counts rows, so a file that disagrees with its own counts is refused
//! before any body is made.

mod cell;
mod data;
mod dump;
mod frames;
mod sections;
#[cfg(test)]
mod tests;
mod velocities;

pub(super) use self::data::Data;
pub(super) use self::dump::Dump;
pub(super) use self::frames::marks_dump;
pub(super) use self::sections::marks_data;
use super::cells::{Cells, Separator};
use super::preview::Preview;
use crate::error::Result;

/// A run of rows whose length the first pass found.
struct Rows {
    source: Preview,
    left: u64,
    text: String,
    cells: Cells,
}

impl Rows {
    /// The `count` rows of `file` that follow its line `title`.
    fn after(file: &Preview, title: u64, count: u64) -> Result<Self> {
        Ok(Self { source: file.reopen_after(title)?, left: count, text: String::new(), cells: Cells::default() })
    }

    /// Moves to the next row, and gives its line.
    fn advance(&mut self) -> Result<Option<u64>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        if !self.source.next_content(&mut self.text)? {
            return Err(self.source.refuse(self.source.number(), "the file changed while it was read"));
        }
        let line: u64 = self.source.number();
        let whole: bool = self.cells.split(without_comment(&self.text), Separator::Spaces);
        if whole { Ok(Some(line)) } else { Err(self.source.refuse(line, "a quote is never closed")) }
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

/// The words for rows that disagree with their count.
fn miscount(claimed: u64, found: u64, what: &str) -> Option<String> {
    let verdict: &str =
        if found < claimed { "the file is cut short, or the count is wrong" } else { "correct the count" };
    (claimed != found).then(|| format!("the count is {claimed} atoms, but {what} has {found} rows; {verdict}"))
}
