//! Cells of the CSV files that we write.

use std::borrow::Cow;

/// Adds the shortest digits that read back as `value`, and a comma.
pub(super) fn push_number(row: &mut Vec<u8>, value: f64) {
    row.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    row.push(b',');
}

pub(super) fn push_count(row: &mut Vec<u8>, value: u64) {
    row.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    row.push(b',');
}

/// Turns the row's last comma into its ending.
pub(super) fn end_row(row: &mut Vec<u8>) {
    row.pop();
    row.push(b'\n');
}

/// A user's name as a cell, with its comma.
pub(super) fn name_cell(name: &str) -> String {
    let text: Cow<'_, str> = as_text(name);
    if text.contains([',', '"', ';', '#']) { format!("\"{}\",", text.replace('"', "\"\"")) } else { format!("{text},") }
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula. A plain `-x` is left alone.
pub(crate) fn as_text(name: &str) -> Cow<'_, str> {
    let signed_formula = |rest: &str| !rest.chars().all(|letter| letter.is_alphanumeric() || "_ ".contains(letter));
    if name.starts_with(['=', '@']) || name.strip_prefix(['+', '-']).is_some_and(signed_formula) {
        format!("'{name}").into()
    } else {
        name.into()
    }
}

/// Undoes [`as_text`].
pub(crate) fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| as_text(name) == cell).unwrap_or(cell)
}
