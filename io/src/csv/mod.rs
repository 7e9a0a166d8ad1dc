//! The cells of CSV files. A row is written cell by cell, each with its comma, and then ended.

mod cells;

use std::borrow::Cow;

pub(crate) use self::cells::comment;
pub use self::cells::{Cells, Separator};

/// Adds the shortest digits that read back as `value`, and a comma.
pub fn push_number(row: &mut Vec<u8>, value: f64) {
    row.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    row.push(b',');
}

/// Adds a whole number, and a comma.
pub fn push_count(row: &mut Vec<u8>, value: u64) {
    row.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    row.push(b',');
}

/// Turns the row's last comma into its ending.
pub fn end_row(row: &mut Vec<u8>) {
    row.pop();
    row.push(b'\n');
}

/// A user's name as a cell, with its comma.
pub fn name_cell(name: &str) -> String {
    let text = as_text(name);
    if text.contains([',', '"', ';', '#']) { format!("\"{}\",", text.replace('"', "\"\"")) } else { format!("{text},") }
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula. A plain `-x` is left alone.
pub fn as_text(name: &str) -> Cow<'_, str> {
    let signed_formula = |rest: &str| !rest.chars().all(|letter| letter.is_alphanumeric() || "_ ".contains(letter));
    if name.starts_with(['=', '@']) || name.strip_prefix(['+', '-']).is_some_and(signed_formula) {
        format!("'{name}").into()
    } else {
        name.into()
    }
}

/// Undoes [`as_text`].
pub fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| as_text(name) == cell).unwrap_or(cell)
}
