//! The cone complementarity problem: find γ in the cones, with u = A γ + b in their duals and γᵀ u = 0.

use crate::blocks::BlockMatrix;
use crate::coupling::Coupling;
use crate::small::{Block, Triple, scalars, triples};
use crate::{Cones, Law, ProblemError, SparseMatrix, mass};

/// A symmetric positive semidefinite matrix A that is known only by its action.
pub trait Operator {
    /// The number of rows, and of columns.
    fn size(&self) -> usize;

    /// Sets `y` to A `x`.
    fn apply(&self, x: &[f64], y: &mut [f64]);

    /// Returns the diagonal of A.
    fn diagonal(&self) -> Vec<f64>;
}

/// A frictional contact problem: impulses γ that lie in the cones, and velocities u = A γ + b that obey a [`Law`].
pub struct Problem {
    coupling: Coupling,
    /// (A + Aᵀ) / 2, where that differs from A.
    symmetric_part: Option<Coupling>,
    pub(crate) diagonal: Vec<Block>,
    pub(crate) b: Vec<Triple>,
    pub(crate) friction: Vec<f64>,
}

impl Problem {
    /// A problem whose matrix is never formed. Methods that need its rows refuse it.
    pub fn from_operator(
        a: impl Operator + Send + Sync + 'static,
        b: Vec<f64>,
        cones: Cones,
    ) -> Result<Self, ProblemError> {
        ProblemError::check_size("the size of A", a.size(), cones.rows())?;
        ProblemError::check_vector("the diagonal of A", "the length of A's diagonal", &a.diagonal(), cones.rows())?;
        Self::new(Coupling::Operator(Box::new(a)), &b, cones)
    }

    /// A problem with an assembled matrix. If that is unsymmetric, the relaxed law sees only (A + Aᵀ) / 2.
    pub fn from_matrix(a: SparseMatrix, b: Vec<f64>, cones: Cones) -> Result<Self, ProblemError> {
        ProblemError::check_size("the number of rows of A", a.rows(), cones.rows())?;
        ProblemError::check_size("the number of columns of A", a.columns(), cones.rows())?;
        Self::new(Coupling::Matrix(BlockMatrix::square(&a)), &b, cones)
    }

    /// A problem with A = Dᵀ M⁻¹ D, where D has a row for each degree of freedom and a column for each row of a cone.
    ///
    /// This is the best form for rigid bodies: the solvers can then work with the bodies where they are fewer.
    pub fn from_factors(
        d: SparseMatrix,
        inverse_mass: SparseMatrix,
        b: Vec<f64>,
        cones: Cones,
    ) -> Result<Self, ProblemError> {
        ProblemError::check_size("the number of columns of D", d.columns(), cones.rows())?;
        ProblemError::check_size("the number of rows of the inverse mass", inverse_mass.rows(), d.rows())?;
        ProblemError::check_size("the number of columns of the inverse mass", inverse_mass.columns(), d.rows())?;
        match mass::root(&inverse_mass)? {
            Some(root) => Self::new(Coupling::Root(BlockMatrix::new(&d.transpose().product(&root))), &b, cones),
            None => Self::from_matrix(d.transpose().product(&inverse_mass).product(&d), b, cones),
        }
    }

    fn new(coupling: Coupling, b: &[f64], cones: Cones) -> Result<Self, ProblemError> {
        ProblemError::check_vector("b", "the length of b", b, cones.rows())?;
        let diagonal: Vec<Block> = coupling.diagonal();
        for row in 0..cones.rows() {
            let block: &Block = &diagonal[row / 3];
            let value: f64 = block.at(row % 3, row % 3);
            if !value.is_finite() {
                return Err(ProblemError::NotFinite { what: "A", row, value });
            }
            // Rounding may leave a zero slightly negative.
            if value < -1e-6 * block.trace().abs() {
                return Err(ProblemError::NotPositive { what: "the diagonal of A", row });
            }
        }
        let symmetric_part: Option<Coupling> = match &coupling {
            Coupling::Matrix(matrix) => matrix.symmetric_part().map(Coupling::Matrix),
            _ => None,
        };
        Ok(Self { coupling, symmetric_part, diagonal, b: triples(b).to_vec(), friction: cones.friction })
    }

    /// The number of impulses, and of velocities.
    pub fn size(&self) -> usize {
        3 * self.b.len()
    }

    /// Returns A γ + b, with A as it was given.
    pub fn velocities(&self, impulses: &[f64]) -> Result<Vec<f64>, ProblemError> {
        ProblemError::check_size("the number of impulses", impulses.len(), self.size())?;
        Ok(scalars(&self.coupling.velocities(triples(impulses), &self.b)).to_vec())
    }

    /// A as `law` sees it.
    pub(crate) fn coupling(&self, law: Law) -> &Coupling {
        self.symmetric_part.as_ref().filter(|_| law == Law::Relaxed).unwrap_or(&self.coupling)
    }
}

impl std::fmt::Debug for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Problem").field("size", &self.size()).finish_non_exhaustive()
    }
}
