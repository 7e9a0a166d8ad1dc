//! An assembly's factors as sparse matrices.

use ccp_solvers::{Operator, Problem, ProblemError, SparseMatrix};

use crate::Assembly;

impl Assembly {
    /// D, with six rows for each body and three columns for each contact. It fails only if an entry overflows.
    pub fn jacobian(&self) -> Result<SparseMatrix, ProblemError> {
        let mut entries: Vec<(usize, usize, f64)> = Vec::new();
        for (index, (contact, blocks)) in self.contacts.iter().zip(&self.blocks).enumerate() {
            for (&body, block) in contact.bodies.iter().zip(blocks) {
                entries
                    .extend(block.iter().enumerate().map(|(k, &value)| (6 * body + k % 6, 3 * index + k / 6, value)));
            }
        }
        sparse(6 * self.mobilities.len(), self.size(), entries)
    }

    /// M⁻¹, with six rows for each body. It fails only if an entry overflows.
    pub fn inverse_mass(&self) -> Result<SparseMatrix, ProblemError> {
        let mut entries: Vec<(usize, usize, f64)> = Vec::new();
        for (mobility, first) in self.mobilities.iter().zip((0..).step_by(6)) {
            entries.extend((first..first + 3).map(|row| (row, row, mobility.linear)));
            entries.extend(
                mobility.angular.iter().enumerate().map(|(k, &value)| (first + 3 + k % 3, first + 3 + k / 3, value)),
            );
        }
        sparse(6 * self.mobilities.len(), 6 * self.mobilities.len(), entries)
    }

    /// The problem in its sparse factors, which every method of `ccp_solvers` can solve.
    pub fn problem(&self) -> Result<Problem, ProblemError> {
        Problem::from_factors(self.jacobian()?, self.inverse_mass()?, self.bias(), self.cones())
    }
}

fn sparse(rows: usize, columns: usize, entries: Vec<(usize, usize, f64)>) -> Result<SparseMatrix, ProblemError> {
    SparseMatrix::from_triplets(rows, columns, entries.into_iter().filter(|&(_, _, value)| value != 0.0))
}
