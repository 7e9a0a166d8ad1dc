//! Table I as each version of the paper prints it.

use super::cell::{EARLIER, LATER, Method, Row, SCIP, Version};
use crate::table::Table;
use crate::wording::count;

pub const SIZES: [u64; 3] = [25_000, 100_000, 400_000];
/// For APGD and SCIP at each tolerance, the iterations at the first two sizes.
const LATER_ITERATIONS: [[[u32; 2]; 4]; 2] =
    [[[409, 435], [433, 451], [470, 506], [509, 521]], [[45, 47], [50, 52], [54, 56], [57, 58]]];
/// For APGD and SCIP at each size.
const EARLIER_ITERATIONS: [[u32; 3]; 2] = [[58, 87, 84], [224, 367, 438]];
const EARLIER_OTHERS: [(&str, [[&str; 3]; 2]); 3] = [
    ("Seconds, on 8 cores", [["under 6", "6", "30"], ["606", "1,632", "4,632"]]),
    ("Residual", [["0.049", "0.071", "0.165"], ["0.042", "0.041", "0.044"]]),
    ("Converged", [["89%", "72%", "61%"], ["100%", "100%", "100%"]]),
];

pub fn iterations(row: Row, spheres: u64) -> Option<u32> {
    let method = [Method::Apgd, SCIP].iter().position(|&method| method == row.method)?;
    let size = SIZES.iter().position(|&size| size == spheres)?;
    let tolerance = row.version.tolerances.iter().position(|&tolerance| Some(tolerance) == row.tolerance)?;
    let by_size: &[u32] =
        if *row.version == LATER { &LATER_ITERATIONS[method][tolerance] } else { &EARLIER_ITERATIONS[method] };
    by_size.get(size).copied().filter(|_| row.units == row.version.units)
}

pub fn table(version: &'static Version) -> Table {
    let sizes = SIZES.map(count);
    let mut table = Table::new(&["", "Method", "Tolerance", &sizes[0], &sizes[1], &sizes[2]]);
    let rows: Vec<Row> = Row::all(version).into_iter().filter(|&row| iterations(row, SIZES[0]).is_some()).collect();
    let mut push = |quantity: &str, row: Row, figures: [String; 3]| {
        let tolerance = row.tolerance.map(|tolerance| tolerance.to_string()).unwrap_or_default();
        table.push([quantity.to_owned(), row.method.title(), tolerance].into_iter().chain(figures));
    };
    for &row in &rows {
        push("Iterations", row, SIZES.map(|size| iterations(row, size).map(|n| n.to_string()).unwrap_or_default()));
    }
    for (quantity, by_method) in EARLIER_OTHERS.into_iter().filter(|_| *version == EARLIER) {
        rows.iter().zip(by_method).for_each(|(&row, figures)| push(quantity, row, figures.map(str::to_owned)));
    }
    table
}
