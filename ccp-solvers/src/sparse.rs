//! Sparse matrices in compressed rows. Within a row the columns ascend and none repeats.

use crate::ProblemError;

/// A sparse matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix {
    columns: usize,
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl SparseMatrix {
    /// Makes a matrix from (row, column, value) in any order, summing those that share a place.
    pub fn from_triplets(
        rows: usize,
        columns: usize,
        triplets: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, ProblemError> {
        let triplets: Vec<(usize, usize, f64)> = triplets.into_iter().collect();
        if let Some(&(row, column, _)) = triplets.iter().find(|&&(row, column, _)| row >= rows || column >= columns) {
            return Err(ProblemError::Index { row, column, rows, columns });
        }
        let matrix = Self::gather(rows, columns, triplets.iter().copied());
        let fault = matrix.entries().find(|entry| !entry.2.is_finite());
        fault.map_or(Ok(matrix), |(row, _, value)| Err(ProblemError::NotFinite { what: "the matrix", row, value }))
    }

    /// As [`from_triplets`](Self::from_triplets), for triplets that are known to lie inside.
    pub(crate) fn gather(
        rows: usize,
        columns: usize,
        triplets: impl Iterator<Item = (usize, usize, f64)> + Clone,
    ) -> Self {
        let mut starts: Vec<usize> = vec![0; rows + 1];
        triplets.clone().for_each(|(row, _, _)| starts[row + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut ends = starts.clone();
        let mut entries: Vec<(usize, f64)> = vec![(0, 0.0); starts[rows]];
        triplets.for_each(|(row, column, value)| {
            entries[ends[row]] = (column, value);
            ends[row] += 1;
        });
        let mut kept: usize = 0;
        for row in 0..rows {
            let first = std::mem::replace(&mut starts[row], kept);
            entries[first..ends[row]].sort_by_key(|entry| entry.0);
            for place in first..ends[row] {
                if kept > starts[row] && entries[kept - 1].0 == entries[place].0 {
                    entries[kept - 1].1 += entries[place].1;
                } else {
                    entries[kept] = entries[place];
                    kept += 1;
                }
            }
        }
        starts[rows] = kept;
        entries.truncate(kept);
        Self { columns, starts, entries }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The stored entries as (row, column, value), row by row.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone + '_ {
        (0..self.rows()).flat_map(|row| self.row(row).iter().map(move |&(column, value)| (row, column, value)))
    }

    pub(crate) fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    /// Returns the transpose.
    pub fn transpose(&self) -> Self {
        Self::gather(self.columns, self.rows(), self.entries().map(|(row, column, value)| (column, row, value)))
    }

    /// Sets `y` to the product of this matrix and `x`.
    ///
    /// # Panics
    /// If `x` does not have a number for each column, or `y` one for each row.
    pub fn multiply(&self, x: &[f64], y: &mut [f64]) {
        assert_eq!((y.len(), x.len()), (self.rows(), self.columns), "the vectors must fit the matrix");
        for (row, y) in y.iter_mut().enumerate() {
            *y = self.row(row).iter().fold(0.0, |sum, &(column, value)| sum + value * x[column]);
        }
    }

    /// Returns the product of this matrix and `other`.
    ///
    /// # Panics
    /// If `other` does not have a row for each column of this.
    pub fn product(&self, other: &Self) -> Self {
        assert_eq!(self.columns, other.rows(), "the inner sizes of a product must agree");
        let mut starts: Vec<usize> = vec![0];
        let mut entries: Vec<(usize, f64)> = Vec::new();
        let mut places: Vec<Option<usize>> = vec![None; other.columns];
        for row in 0..self.rows() {
            let first: usize = entries.len();
            for &(inner, left) in self.row(row) {
                for &(column, right) in other.row(inner) {
                    if let Some(place) = places[column].filter(|&place| place >= first) {
                        entries[place].1 += left * right;
                    } else {
                        places[column] = Some(entries.len());
                        entries.push((column, left * right));
                    }
                }
            }
            entries[first..].sort_unstable_by_key(|entry| entry.0);
            starts.push(entries.len());
        }
        Self { columns: other.columns, starts, entries }
    }
}
