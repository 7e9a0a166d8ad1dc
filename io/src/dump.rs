//! Writes LAMMPS's text dumps, which OVITO opens.

use crate::Bounds;

/// What comes before the rows of `count` atoms. `columns` names the numbers that follow the id and the type.
pub fn header(step: u64, count: u64, bounds: Bounds, periods: [Option<[f64; 2]>; 3], columns: &str) -> String {
    let kinds = periods.map(|period| if period.is_some() { "pp" } else { "ss" }).join(" ");
    let ranges = (0..3).map(|axis| periods[axis].unwrap_or([bounds.min[axis], bounds.max[axis]]));
    let sides = ranges.map(|[low, high]| format!("{low:e} {high:e}\n")).collect::<String>();
    format!(
        "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {kinds}\n{sides}\
         ITEM: ATOMS id type {columns}\n"
    )
}

/// Adds an atom's row, with the shortest digits that read back. LAMMPS counts both `id` and `kind` from 1.
pub fn push_row(row: &mut Vec<u8>, id: u64, kind: usize, numbers: &[&[f64]]) {
    row.extend_from_slice(itoa::Buffer::new().format(id).as_bytes());
    row.push(b' ');
    row.extend_from_slice(itoa::Buffer::new().format(kind).as_bytes());
    for &value in numbers.iter().copied().flatten() {
        row.push(b' ');
        row.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }
    row.push(b'\n');
}
