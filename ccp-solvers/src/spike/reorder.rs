//! Turns a sparse matrix into a band for SPIKE: a heavy diagonal, reverse Cuthill-McKee, and dropping.

use super::Spike;
use super::matching::heavy_diagonal;
use crate::blocks::Pattern;
use crate::{ProblemError, SparseMatrix};

/// A fixed number, so that the threads at hand do not change the result.
const PARTITIONS: usize = 8;
/// A partition has at least this many rows for each of the half-bandwidth, so that its spikes have room to decay.
const ROWS_PER_REACH: usize = 8;
/// Entries below this share of their diagonals are dropped before ordering.
const NEGLIGIBLE: f64 = 1e-3;
/// The share of the remaining weight that may lie outside the band.
const DROPPED_WEIGHT: f64 = 1e-4;
/// The most numbers in the band of a preconditioner, and in that of an exact solver.
const MOST_KEPT: usize = 1 << 25;
const MOST_EXACT: usize = 1 << 28;

pub(crate) struct Reordered {
    /// The row and the column of the matrix at each place of the band.
    rows: Vec<usize>,
    columns: Vec<usize>,
    spike: Spike,
}

impl Reordered {
    /// Whether the band of a matrix with this symmetric pattern of blocks is small enough for [`exact`](Self::exact).
    pub fn fits(pattern: &Pattern) -> bool {
        let mut places: Vec<usize> = vec![0; pattern.rows()];
        reverse_cuthill_mckee(pattern).into_iter().enumerate().for_each(|(place, row)| places[row] = place);
        let reach = |row: usize| pattern.row(row).iter().map(|&other| places[row].abs_diff(places[other]) + 1).max();
        9 * pattern.rows() * (0..pattern.rows()).filter_map(reach).max().unwrap_or(0) <= MOST_EXACT
    }

    /// Full SPIKE on the whole matrix, whose diagonal must be fit to pivot on.
    pub fn exact(matrix: &SparseMatrix) -> Result<Self, ProblemError> {
        let (order, band) = narrowed(matrix);
        Ok(Self { rows: order.clone(), columns: order, spike: Spike::full(&band, partitions(&band))? })
    }

    /// Truncated SPIKE on the heavy entries near the diagonal.
    pub fn approximate(matrix: &SparseMatrix) -> Result<Self, ProblemError> {
        let size = matrix.rows();
        let heavy = heavy_diagonal(matrix).map_err(|row| ProblemError::Singular { what: "the matrix", row })?;
        let entries = (0..size).flat_map(|i| matrix.row(heavy[i]).iter().map(move |&(column, x)| (i, column, x)));
        let permuted = SparseMatrix::gather(size, size, entries);
        let diagonal: Vec<f64> = permuted.entries().filter(|entry| entry.0 == entry.1).map(|entry| entry.2).collect();
        let matters = |i: usize, j: usize, x: f64| x * x >= NEGLIGIBLE * NEGLIGIBLE * (diagonal[i] * diagonal[j]).abs();
        let (columns, band) = narrowed(&keep(&permuted, matters));

        let mut weights = vec![0.0; reach(&band) + 1];
        band.entries().for_each(|(i, j, x)| weights[i.abs_diff(j)] += x.abs());
        let mut spare = DROPPED_WEIGHT * weights.iter().sum::<f64>();
        while let Some(weight) = weights.pop_if(|weight| *weight < spare) {
            spare -= weight;
        }
        let width: usize = weights.len().min(1 + MOST_KEPT / size.max(1));
        let band = keep(&band, |i, j, _| i.abs_diff(j) < width);
        let rows: Vec<usize> = columns.iter().map(|&place| heavy[place]).collect();
        Ok(Self { rows, columns, spike: Spike::truncated(&band, partitions(&band))? })
    }

    pub fn solve(&self, x: &mut [f64]) {
        let mut banded: Vec<f64> = self.rows.iter().map(|&row| x[row]).collect();
        self.spike.solve(&mut banded);
        self.columns.iter().zip(banded).for_each(|(&column, value)| x[column] = value);
    }
}

fn reach(band: &SparseMatrix) -> usize {
    band.entries().map(|(row, column, _)| row.abs_diff(column)).fold(1, usize::max)
}

fn partitions(band: &SparseMatrix) -> usize {
    PARTITIONS.min(band.rows() / (ROWS_PER_REACH * reach(band)))
}

/// Moves the magnitude of each other entry onto the diagonal, which keeps a positive definite matrix so.
fn keep(matrix: &SparseMatrix, wanted: impl Fn(usize, usize, f64) -> bool + Copy) -> SparseMatrix {
    let sign =
        |i: usize| -> f64 { matrix.row(i).iter().find(|entry| entry.0 == i).map_or(1.0, |entry| entry.1.signum()) };
    let signs: Vec<f64> = (0..matrix.rows()).map(sign).collect();
    let entries =
        matrix.entries().map(|(i, j, x)| if wanted(i, j, x) { (i, j, x) } else { (i, i, signs[i] * x.abs()) });
    SparseMatrix::gather(matrix.rows(), matrix.rows(), entries)
}

/// Returns the reverse Cuthill-McKee order of A + Aᵀ, and A in that order.
fn narrowed(matrix: &SparseMatrix) -> (Vec<usize>, SparseMatrix) {
    let size = matrix.rows();
    let pattern = Pattern::from_rows(size, size, |row, push| matrix.row(row).iter().for_each(|entry| push(entry.0)));
    let order = reverse_cuthill_mckee(&pattern.symmetric());
    let mut places: Vec<usize> = vec![0; size];
    order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    (order, SparseMatrix::gather(size, size, matrix.entries().map(|(i, j, x)| (places[i], places[j], x))))
}

/// Orders each connected part of a symmetric pattern breadth first from a far node, lower degrees first, and reverses.
pub(crate) fn reverse_cuthill_mckee(pattern: &Pattern) -> Vec<usize> {
    let mut order: Vec<usize> = Vec::with_capacity(pattern.rows());
    let mut visits: Vec<u8> = vec![0; pattern.rows()];
    for mut start in 0..pattern.rows() {
        if visits[start] > 0 {
            continue;
        }
        let first = order.len();
        // Each search starts where the last one ended.
        for search in 1..=3 {
            order.truncate(first);
            order.push(start);
            visits[start] = search;
            let mut next = first;
            while let Some(&node) = order.get(next) {
                let known = order.len();
                order.extend(
                    pattern.row(node).iter().filter(|&&other| std::mem::replace(&mut visits[other], search) != search),
                );
                order[known..].sort_by_key(|&other| pattern.row(other).len());
                (start, next) = (node, next + 1);
            }
        }
    }
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_chain_is_found_again_and_solved() {
        let (row, column) = (|i: usize| i * 37 % 400, |i: usize| i * 91 % 400);
        let chain = (0..400).map(|i| (i, i, -5.0)).chain((1..400).flat_map(|i| [(i, i - 1, 1.0), (i - 1, i, 2.0)]));
        let matrix = SparseMatrix::from_triplets(400, 400, chain.map(|(i, j, x)| (row(i), column(j), x))).unwrap();
        let expected: Vec<f64> = (0..400).map(|i| f64::from(i % 7)).collect();
        let mut x = vec![0.0; 400];
        matrix.multiply(&expected, &mut x);
        let solver = Reordered::approximate(&matrix).unwrap();
        solver.solve(&mut x);
        assert_eq!((solver.spike.reach, solver.spike.partitions.len()), (1, PARTITIONS));
        assert!(x.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
