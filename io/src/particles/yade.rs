//! What marks a table as a packing that Yade saved: `x y z r clump` without a header, and the line of its cell.

use maths::vector::{length, sub};

use super::cell::Cell;
use crate::csv::Cells;
use crate::numbers::parse_finite;
use crate::wording::excerpt;

/// An overlap, in the smaller radius, that is deeper than loose grains have.
const DEEP: f64 = 0.2;
/// A gap that rounding can open between spheres that touch.
const ROUNDING: f64 = 0.01;

/// The periodic cell that `line` gives, if it is `##PERIODIC:: lx ly lz`.
pub(super) fn cell(line: &str) -> Option<Result<Cell, String>> {
    let (mark, rest) = line.trim_start().split_at_checked(12)?;
    mark.eq_ignore_ascii_case("##periodic::").then_some(())?;
    let size = |word: &str| parse_finite(word).ok().filter(|&size| size > 0.0);
    let sizes: Option<Vec<f64>> = rest.split_whitespace().map(size).collect();
    Some(match sizes.as_deref() {
        Some(&[x, y, z]) => Ok(Cell::tilted([[0.0, x], [0.0, y], [0.0, z]], [0.0; 3], [true; 3])),
        _ => Err(format!("`{}` does not give the three lengths of a cell", excerpt(line))),
    })
}

/// Whether the last of five columns can only number clumps, with −1 for a loose sphere. A type, or the radius of
/// `id x y z r`, would not sort the spheres into groups that hold together and keep out of each other.
pub(super) fn numbers_clumps(rows: &[Cells], is_whole_file: bool) -> bool {
    let numbers = |row: &Cells| row.iter().map(|cell| parse_finite(cell).ok()).collect::<Option<Vec<f64>>>();
    let rows: Vec<[f64; 5]> = rows.iter().filter_map(|row| numbers(row)?.try_into().ok()).collect();
    if rows.is_empty() || !rows.iter().all(|&[.., radius, clump]| radius > 0.0 && clump >= -1.0 && clump.fract() == 0.0)
    {
        return false;
    }
    let has_loose = rows.iter().any(|row| row[4] < 0.0);
    let overlap = |&[x, y, z, r, _]: &[f64; 5], &[a, b, c, s, _]: &[f64; 5]| {
        (r + s - length(sub([a, b, c], [x, y, z]))) / r.min(s)
    };
    let is_member = |(index, row): (usize, &[f64; 5])| {
        let others = || rows.iter().enumerate().filter(move |&(other, _)| other != index).map(|(_, other)| other);
        let least = if has_loose { -ROUNDING } else { DEEP };
        let may_go_on = !is_whole_file && row[4] == rows[rows.len() - 1][4];
        (may_go_on || others().any(|other| other[4] == row[4] && overlap(row, other) > least))
            && (has_loose || others().all(|other| other[4] == row[4] || overlap(row, other) < DEEP))
    };
    (has_loose || rows.iter().any(|row| row[4] != rows[0][4]))
        && rows.iter().enumerate().filter(|(_, row)| row[4] >= 0.0).all(is_member)
}
