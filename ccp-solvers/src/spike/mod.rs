//! SPIKE, a parallel solver for banded systems (Melanz et al., *Chrono::SPIKE*, after Sameh and Kuck).
//!
//! The rows are cut into partitions, whose diagonal blocks Aᵢ are factored on separate threads. With K the
//! half-bandwidth, and Bᵢ and Cᵢ the K × K corners that couple a partition to the next and the last,
//!
//! ```text
//! xᵢ + Vᵢ top(xᵢ₊₁) + Wᵢ bottom(xᵢ₋₁) = Aᵢ⁻¹ bᵢ,       Vᵢ = Aᵢ⁻¹ [0; Bᵢ],   Wᵢ = Aᵢ⁻¹ [Cᵢ; 0]
//! ```
//!
//! The top and bottom K rows of these equations form a small reduced system, and the rest follows from its solution.

mod band;
mod matching;
mod reorder;

pub(crate) use reorder::Reordered;
#[cfg(not(feature = "faer"))]
pub(crate) use reorder::reverse_cuthill_mckee;

use crate::{ProblemError, SparseMatrix};
use band::BandLu;
use rayon::prelude::*;
use std::ops::Range;

type Triplets = Vec<(usize, usize, f64)>;

/// A banded matrix, factored by partitions. The result does not depend on the number of threads.
///
/// ```
/// use ccp_solvers::{SparseMatrix, Spike};
///
/// let entries = (0..100).map(|i| (i, i, 4.0)).chain((1..100).flat_map(|i| [(i, i - 1, 1.0), (i - 1, i, 1.0)]));
/// let matrix = SparseMatrix::from_triplets(100, 100, entries)?;
/// let mut x = vec![6.0; 100];
/// Spike::full(&matrix, 4)?.solve(&mut x);
/// assert!((x[50] - 1.0).abs() < 1e-12);
/// # Ok::<(), ccp_solvers::ProblemError>(())
/// ```
#[derive(Debug)]
pub struct Spike {
    size: usize,
    reach: usize,
    /// The rows in each partition but the last, which may have more.
    stride: usize,
    partitions: Vec<Partition>,
    /// The reduced system: in one piece, or if truncated in one for each cut. A cut has the K unknowns on either side.
    reduced: Vec<BandLu>,
}

#[derive(Debug)]
struct Partition {
    rows: Range<usize>,
    factor: BandLu,
    /// The entries in these rows that lie outside the diagonal block.
    corners: Triplets,
}

impl Spike {
    /// Factors `matrix` exactly, in as many of the `partitions` asked for as its bandwidth leaves room for.
    ///
    /// Rows are exchanged only within a partition, so each diagonal block must be regular, as those of a positive
    /// definite or diagonally dominant matrix are.
    pub fn full(matrix: &SparseMatrix, partitions: usize) -> Result<Self, ProblemError> {
        Self::new(matrix, partitions, false)
    }

    /// As [`full`](Self::full), but neglects the far end of each spike, which parts the reduced system at every cut.
    ///
    /// That is accurate for a diagonally dominant matrix, and otherwise a preconditioner.
    pub fn truncated(matrix: &SparseMatrix, partitions: usize) -> Result<Self, ProblemError> {
        Self::new(matrix, partitions, true)
    }

    fn new(matrix: &SparseMatrix, partitions: usize, truncated: bool) -> Result<Self, ProblemError> {
        let size = matrix.rows();
        ProblemError::check_size("the number of columns of the banded matrix", matrix.columns(), size)?;
        let reach: usize = matrix.entries().map(|(row, column, _)| row.abs_diff(column)).fold(1, usize::max);
        let count: usize = partitions.min(size / (2 * reach)).max(1);
        let mut spike =
            Self { size, reach, stride: (size / count).max(1), partitions: Vec::new(), reduced: Vec::new() };
        let singular = |row: usize| ProblemError::Singular { what: "the banded matrix or a partition of it", row };
        let rows = |i: usize| i * spike.stride..if i + 1 == count { size } else { (i + 1) * spike.stride };
        let factored: Vec<Result<(Partition, Triplets), usize>> =
            (0..count).into_par_iter().map(|i| spike.partition(matrix, rows(i), truncated)).collect();
        let mut tips: Triplets = Vec::new();
        for result in factored {
            let (partition, own) = result.map_err(singular)?;
            spike.partitions.push(partition);
            tips.extend(own);
        }
        let unknowns: usize = 2 * reach * (count - 1);
        let reduced =
            SparseMatrix::gather(unknowns, unknowns, tips.iter().copied().chain((0..unknowns).map(|i| (i, i, 1.0))));
        let piece: usize = if truncated { 2 * reach } else { unknowns.max(1) };
        let factor = |first: usize| -> Result<BandLu, usize> {
            let entries = (0..piece).flat_map(|i| reduced.row(first + i).iter().map(move |&(j, x)| (i, j - first, x)));
            BandLu::new(piece, 3 * reach, entries).map_err(|row| spike.row_of(first + row))
        };
        let pieces: Vec<Result<BandLu, usize>> = (0..unknowns).into_par_iter().step_by(piece).map(factor).collect();
        spike.reduced = pieces.into_iter().collect::<Result<_, usize>>().map_err(singular)?;
        Ok(spike)
    }

    /// The row of the matrix that an unknown of the reduced system stands for.
    fn row_of(&self, unknown: usize) -> usize {
        (unknown / (2 * self.reach) + 1) * self.stride - self.reach + unknown % (2 * self.reach)
    }

    /// The inverse of [`row_of`](Self::row_of).
    fn unknown_of(&self, row: usize) -> usize {
        ((row + self.reach) / self.stride - 1) * 2 * self.reach + (row + self.reach) % self.stride
    }

    /// Factors one partition, and returns with it the tips of its spikes as entries of the reduced system.
    fn partition(
        &self,
        matrix: &SparseMatrix,
        rows: Range<usize>,
        truncated: bool,
    ) -> Result<(Partition, Triplets), usize> {
        let (reach, length) = (self.reach, rows.len());
        let entries = rows.clone().flat_map(|row| matrix.row(row).iter().map(move |&(column, x)| (row, column, x)));
        let corners: Triplets = entries.clone().filter(|entry| !rows.contains(&entry.1)).collect();
        let factor_in = |place: &dyn Fn(usize) -> usize| -> Result<BandLu, usize> {
            let inside = entries.clone().filter(|entry| rows.contains(&entry.1));
            BandLu::new(length, reach, inside.map(|(row, column, x)| (place(row), place(column), x)))
        };
        let (downward, upward) = (|row: usize| row - rows.start, |row: usize| rows.end - 1 - row);
        let factor = factor_in(&downward).map_err(|step| rows.start + step)?;
        let top: Range<usize> = rows.start..rows.start + if rows.start > 0 { reach } else { 0 };
        let bottom: Range<usize> = rows.end - if rows.end < self.size { reach } else { 0 }..rows.end;
        let mut tips: Triplets = Vec::new();
        // The corner lies at the end of the elimination, so the near tip needs only the last rows of the factors.
        let mut spike =
            |factor: &BandLu, place: &dyn Fn(usize) -> usize, columns: Range<usize>, near: &Range<usize>| {
                let mut x = vec![0.0; length];
                for column in columns {
                    x.fill(0.0);
                    corners.iter().filter(|entry| entry.1 == column).for_each(|&(row, _, value)| x[place(row)] = value);
                    factor.solve_part(&mut x, length - reach, if truncated { length - reach } else { 0 });
                    let kept = top.clone().chain(bottom.clone()).filter(|row| !truncated || near.contains(row));
                    tips.extend(kept.map(|row| (self.unknown_of(row), self.unknown_of(column), x[place(row)])));
                }
            };
        if !bottom.is_empty() {
            spike(&factor, &downward, rows.end..rows.end + reach, &bottom);
        }
        if !top.is_empty() {
            let reversed = factor_in(&upward).map_err(|step| rows.end - 1 - step)?;
            spike(&reversed, &upward, rows.start - reach..rows.start, &top);
        }
        Ok((Partition { rows, factor, corners }, tips))
    }

    /// Overwrites the right-hand side `x` with the solution.
    ///
    /// # Panics
    /// If `x` does not have a number for each row.
    pub fn solve(&self, x: &mut [f64]) {
        assert_eq!(x.len(), self.size, "the right-hand side must fit the matrix");
        if let [whole] = &self.partitions[..] {
            return whole.factor.solve(x);
        }
        let mut uncoupled = x.to_vec();
        self.solve_partitions(&mut uncoupled);
        let unknowns: usize = 2 * self.reach * (self.partitions.len() - 1);
        let mut cuts: Vec<f64> = (0..unknowns).map(|unknown| uncoupled[self.row_of(unknown)]).collect();
        cuts.par_chunks_mut(unknowns / self.reduced.len()).zip(&self.reduced).for_each(|(x, factor)| factor.solve(x));
        for &(row, column, value) in self.partitions.iter().flat_map(|partition| &partition.corners) {
            x[row] -= value * cuts[self.unknown_of(column)];
        }
        self.solve_partitions(x);
    }

    fn solve_partitions(&self, mut x: &mut [f64]) {
        let mut take =
            |partition: &Partition| x.split_off_mut(..partition.rows.len()).expect("partitions cover the rows");
        let pieces: Vec<&mut [f64]> = self.partitions.iter().map(&mut take).collect();
        pieces.into_par_iter().zip(&self.partitions).for_each(|(x, partition)| partition.factor.solve(x));
    }
}
