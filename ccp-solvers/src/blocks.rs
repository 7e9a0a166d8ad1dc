//! Sparse matrices of 3 × 3 blocks, in compressed rows. Within a row the columns ascend and none repeats.

use crate::SparseMatrix;
use crate::small::{Block, Triple};
use std::ops::Range;

/// Which blocks are stored.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub starts: Vec<usize>,
    pub columns: Vec<usize>,
}

impl Pattern {
    /// Makes a pattern whose row r has the columns that `fill` pushes, in any order and any number of times.
    pub fn from_rows(rows: usize, width: usize, mut fill: impl FnMut(usize, &mut dyn FnMut(usize))) -> Self {
        let mut pattern = Self { starts: vec![0], columns: Vec::new() };
        let mut seen_in = vec![usize::MAX; width];
        for row in 0..rows {
            fill(row, &mut |column| {
                if std::mem::replace(&mut seen_in[column], row) != row {
                    pattern.columns.push(column);
                }
            });
            pattern.columns[pattern.starts[row]..].sort_unstable();
            pattern.starts.push(pattern.columns.len());
        }
        pattern
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn places(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    pub fn row(&self, row: usize) -> &[usize] {
        &self.columns[self.places(row)]
    }

    /// Where the block at `row` and `column` is stored, which it must be.
    pub fn place(&self, row: usize, column: usize) -> usize {
        self.starts[row] + self.row(row).partition_point(|&other| other < column)
    }

    /// The transpose, with `width` rows, and for each of its places the place that it came from.
    pub fn transpose(&self, width: usize) -> (Self, Vec<usize>) {
        let mut starts: Vec<usize> = vec![0; width + 1];
        self.columns.iter().for_each(|&column| starts[column + 1] += 1);
        (0..width).for_each(|column| starts[column + 1] += starts[column]);
        let mut ends = starts.clone();
        let mut columns: Vec<usize> = vec![0; self.columns.len()];
        let mut sources = columns.clone();
        for row in 0..self.rows() {
            for place in self.places(row) {
                let end = &mut ends[self.columns[place]];
                (columns[*end], sources[*end]) = (row, place);
                *end += 1;
            }
        }
        (Self { starts, columns }, sources)
    }

    /// The pattern of the product of this and `other`, which must be square, with the diagonal.
    pub fn through(&self, other: &Self) -> Self {
        Self::from_rows(self.rows(), self.rows(), |row, push| {
            self.row(row).iter().flat_map(|&inner| other.row(inner)).chain(&[row]).for_each(|&column| push(column));
        })
    }

    /// The smallest symmetric pattern that holds this square one and the diagonal.
    pub fn symmetric(&self) -> Self {
        let mirror = self.transpose(self.rows()).0;
        Self::from_rows(self.rows(), self.rows(), |row, push| {
            self.row(row).iter().chain(mirror.row(row)).chain(&[row]).for_each(|&column| push(column));
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BlockMatrix {
    pub width: usize,
    pub pattern: Pattern,
    pub values: Vec<Block>,
}

impl BlockMatrix {
    /// Cuts `matrix` into blocks, padding its last rows and columns with zeros.
    pub fn new(matrix: &SparseMatrix) -> Self {
        Self::on(Self::pattern_of(matrix), matrix)
    }

    /// As [`new`](Self::new) for a square matrix, with a symmetric pattern that holds the diagonal.
    pub fn square(matrix: &SparseMatrix) -> Self {
        Self::on(Self::pattern_of(matrix).symmetric(), matrix)
    }

    fn pattern_of(matrix: &SparseMatrix) -> Pattern {
        Pattern::from_rows(matrix.rows().div_ceil(3), matrix.columns().div_ceil(3), |row, push| {
            let entries = (3 * row..matrix.rows().min(3 * row + 3)).flat_map(|row| matrix.row(row));
            entries.filter(|entry| entry.1 != 0.0).for_each(|entry| push(entry.0 / 3));
        })
    }

    fn on(pattern: Pattern, matrix: &SparseMatrix) -> Self {
        let mut values = vec![Block::ZERO; pattern.columns.len()];
        for row in 0..matrix.rows() {
            let mut place = pattern.starts[row / 3];
            for &(column, value) in matrix.row(row).iter().filter(|entry| entry.1 != 0.0) {
                while pattern.columns[place] < column / 3 {
                    place += 1;
                }
                values[place].0[row % 3].0[column % 3] = value;
            }
        }
        Self { width: matrix.columns().div_ceil(3), pattern, values }
    }

    pub fn rows(&self) -> usize {
        self.pattern.rows()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, &Block)> + Clone {
        self.pattern.row(row).iter().copied().zip(&self.values[self.pattern.places(row)])
    }

    #[inline]
    pub fn row_times(&self, row: usize, x: &[Triple]) -> Triple {
        self.row(row).fold(Triple::ZERO, |sum, (column, block)| sum + *block * x[column])
    }

    /// Adds the transpose of a row, times `x`, to `y`.
    #[inline]
    pub fn scatter_row(&self, row: usize, x: Triple, y: &mut [Triple]) {
        self.row(row).for_each(|(column, block)| y[column] += block.transpose_times(x));
    }

    pub fn multiply(&self, x: &[Triple], y: &mut [Triple]) {
        y.iter_mut().enumerate().for_each(|(row, y)| *y = self.row_times(row, x));
    }

    pub fn transpose_times(&self, x: &[Triple]) -> Vec<Triple> {
        let mut y = vec![Triple::ZERO; self.width];
        x.iter().enumerate().for_each(|(row, &x)| self.scatter_row(row, x, &mut y));
        y
    }

    pub fn times_own_transpose(&self) -> Self {
        let (mirror, sources) = self.pattern.transpose(self.width);
        let pattern = self.pattern.through(&mirror);
        let mut values = vec![Block::ZERO; pattern.columns.len()];
        for row in 0..self.rows() {
            for (inner, &block) in self.row(row) {
                for place in mirror.places(inner) {
                    values[pattern.place(row, mirror.columns[place])] +=
                        block * self.values[sources[place]].transpose();
                }
            }
        }
        Self { width: self.rows(), pattern, values }
    }

    /// The entries that are not zero.
    pub fn to_scalars(&self) -> SparseMatrix {
        let of_row = |row: usize| {
            let blocks = self.row(row / 3);
            blocks.flat_map(move |(column, block)| (0..3).map(move |j| (row, 3 * column + j, block.at(row % 3, j))))
        };
        let entries = (0..3 * self.rows()).flat_map(of_row).filter(|entry| entry.2 != 0.0);
        SparseMatrix::gather(3 * self.rows(), 3 * self.width, entries)
    }

    /// (A + Aᵀ) / 2 of a matrix with a symmetric pattern, or `None` if that is A itself.
    pub fn symmetric_part(&self) -> Option<Self> {
        let mirrors = self.pattern.transpose(self.width).1;
        let pairs = || self.values.iter().zip(&mirrors).map(|(&block, &place)| (block, self.values[place].transpose()));
        pairs().any(|(block, mirror)| block != mirror).then(|| Self {
            width: self.width,
            pattern: self.pattern.clone(),
            values: pairs().map(|(block, mirror)| 0.5 * (block + mirror)).collect(),
        })
    }
}
