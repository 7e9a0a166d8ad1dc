//! Sparse Cholesky and LU factorisation by 3 × 3 blocks, a row at a time, pivoting only within a block.
//!
//! Where the factor is thin this beats a supernodal code, whose dense kernels then have too little to work on. One
//! analysis serves every matrix on the pattern, symmetric or not.

use super::analysis::Analysis;
use super::pivot::Pivot;
use crate::blocks::{BlockMatrix, Pattern};
use crate::small::{Block, Triple};

pub(crate) struct BlockLu {
    order: Vec<usize>,
    steps: Vec<usize>,
    /// The place in the matrix of each block's mirror image.
    mirrors: Vec<usize>,
    by_rows: Pattern,
    by_columns: Pattern,
    /// L, in the places of `by_columns`.
    lower: Vec<Block>,
    /// Uᵀ likewise; empty where it equals L.
    upper: Vec<Block>,
    pivots: Vec<Pivot>,
}

impl BlockLu {
    pub fn new(pattern: &Pattern, analysis: &Analysis) -> Self {
        let by_rows = analysis.factor_pattern(pattern);
        Self {
            order: analysis.order.clone(),
            steps: analysis.steps.clone(),
            mirrors: pattern.transpose(pattern.rows()).1,
            by_columns: by_rows.transpose(pattern.rows()).0,
            lower: vec![Block::ZERO; by_rows.columns.len()],
            upper: Vec::new(),
            pivots: vec![Pivot::default(); pattern.rows()],
            by_rows,
        }
    }

    /// Factors `matrix`. An `Err` is the row whose pivot was singular or, if `symmetric`, not positive.
    pub fn factor(&mut self, matrix: &BlockMatrix, symmetric: bool) -> Result<(), usize> {
        let size = self.order.len();
        self.upper.resize(if symmetric { 0 } else { self.lower.len() }, Block::ZERO);
        let mut ends = self.by_columns.starts.clone();
        // The step's column above the diagonal, and the transpose of its row.
        let mut column = vec![Block::ZERO; size];
        let mut row = vec![Block::ZERO; if symmetric { 0 } else { size }];
        for (step, &original) in self.order.iter().enumerate() {
            for place in matrix.pattern.places(original) {
                let other = self.steps[matrix.pattern.columns[place]];
                if other <= step {
                    column[other] = matrix.values[self.mirrors[place]];
                }
                if other < step && !symmetric {
                    row[other] = matrix.values[place].transpose();
                }
            }
            let mut diagonal = std::mem::take(&mut column[step]);
            for &j in self.by_rows.row(step) {
                let (start, end) = (self.by_columns.starts[j], ends[j]);
                let targets = &self.by_columns.columns[start..end];
                let above = self.pivots[j].left * std::mem::take(&mut column[j]);
                eliminate(&mut column, targets, &self.lower[start..end], above);
                let mut beside = above;
                if !symmetric {
                    beside = self.pivots[j].right.transpose() * std::mem::take(&mut row[j]);
                    eliminate(&mut row, targets, &self.upper[start..end], beside);
                    self.upper[end] = above.transpose();
                }
                self.lower[end] = beside.transpose();
                diagonal -= self.lower[end] * above;
                ends[j] += 1;
            }
            self.pivots[step] = Pivot::new(&diagonal, symmetric).ok_or(original)?;
        }
        Ok(())
    }

    pub fn solve(&self, x: &mut [Triple]) {
        let upper: &[Block] = if self.upper.is_empty() { &self.lower } else { &self.upper };
        let mut work: Vec<Triple> = self.order.iter().map(|&row| x[row]).collect();
        for (step, pivot) in self.pivots.iter().enumerate() {
            let value = pivot.left * work[step];
            work[step] = value;
            let column = self.by_columns.row(step).iter().zip(&self.lower[self.by_columns.places(step)]);
            column.for_each(|(&i, &block)| work[i] -= block * value);
        }
        for (step, pivot) in self.pivots.iter().enumerate().rev() {
            let row = self.by_columns.row(step).iter().zip(&upper[self.by_columns.places(step)]);
            work[step] = pivot.right * row.fold(work[step], |sum, (&i, block)| sum - block.transpose_times(work[i]));
            x[self.order[step]] = work[step];
        }
    }
}

#[inline]
fn eliminate(work: &mut [Block], targets: &[usize], factors: &[Block], by: Block) {
    for (&target, &factor) in targets.iter().zip(factors) {
        work[target] -= factor * by;
    }
}
