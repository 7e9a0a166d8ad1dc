//! The matrix A, which says how impulses at the contacts change the velocities there, in each form that it can take.

use crate::Operator;
use crate::blocks::BlockMatrix;
use crate::small::{Block, Triple, scalars, scalars_mut};

pub(crate) enum Coupling {
    Operator(Box<dyn Operator + Send + Sync>),
    /// A itself, on a symmetric pattern that holds the diagonal.
    Matrix(BlockMatrix),
    /// K in A = K Kᵀ, with a row for each contact and a column for each three degrees of freedom.
    Root(BlockMatrix),
}

impl Coupling {
    pub fn apply(&self, x: &[Triple], y: &mut [Triple]) {
        match self {
            Self::Operator(operator) => operator.apply(scalars(x), scalars_mut(y)),
            Self::Matrix(matrix) => matrix.multiply(x, y),
            Self::Root(root) => root.multiply(&root.transpose_times(x), y),
        }
    }

    /// A x + b.
    pub fn velocities(&self, x: &[Triple], b: &[Triple]) -> Vec<Triple> {
        let mut u: Vec<Triple> = vec![Triple::ZERO; x.len()];
        self.apply(x, &mut u);
        u.iter_mut().zip(b).for_each(|(u, &b)| *u += b);
        u
    }

    /// The diagonal block of each contact. Of an operator, only the diagonal entries are known.
    pub fn diagonal(&self) -> Vec<Block> {
        match self {
            Self::Operator(operator) => {
                let block = |&[a, b, c]: &[f64; 3]| Block([[a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]].map(Triple));
                operator.diagonal().as_chunks::<3>().0.iter().map(block).collect()
            }
            Self::Matrix(matrix) => {
                (0..matrix.rows()).map(|row| matrix.values[matrix.pattern.place(row, row)]).collect()
            }
            Self::Root(root) => (0..root.rows())
                .map(|row| root.row(row).fold(Block::ZERO, |sum, (_, &block)| sum + block * block.transpose()))
                .collect(),
        }
    }
}

/// The mean of a block's diagonal, 1/η: the velocity that a unit impulse gives its own contact.
///
/// A contact between two immovable bodies takes 1, so that it can still be divided by.
pub(crate) fn mobility(block: &Block) -> f64 {
    if block.trace() > 0.0 { block.trace() / 3.0 } else { 1.0 }
}
