//! The Newton systems of the second-order methods, which all have the form (C + B A E) z = r.
//!
//! C, B and E are block diagonal. A system is called symmetric if A and C are, and E = Bᵀ.

pub(crate) mod analysis;
mod assembly;
pub(crate) mod block_lu;
mod direct;
#[cfg(feature = "faer")]
mod faer;
mod krylov;
mod pivot;

use crate::coupling::Coupling;
use crate::small::{Block, Triple};
use crate::spike::Reordered;
use crate::{LinearSolver, Preconditioner, Settings, SettingsError, Share};
use assembly::Assembly;
use direct::Direct;
use krylov::Krylov;

/// The most blocks in a factor that is chosen unasked: about 2 GB.
const MOST_FILL: f64 = 3e7;
/// A factorisation is not chosen unasked if it takes more products of blocks than this for each contact.
const MOST_COST: f64 = 1e4;

/// One contact's blocks of C, B and E.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub diagonal: Block,
    pub left: Block,
    pub right: Block,
}

pub(crate) enum System<'a> {
    Direct(Box<Direct<'a>>),
    Krylov(Box<Krylov<'a>>),
}

impl<'a> System<'a> {
    /// The solver that `settings` ask for. Without a `coupling`, A is known only through a [`Share`].
    pub fn new(
        coupling: Option<&'a Coupling>,
        diagonal: &'a [Block],
        settings: &Settings,
    ) -> Result<Self, SettingsError> {
        let (choice, preconditioner) = (settings.linear_solver, settings.preconditioner);
        let refusal = |rule: &'static str| SettingsError::choice("linear_solver", choice, rule);
        let no_entries = "another where the entries of A are not at hand, as for an operator or on ranks";
        let direct = match choice {
            LinearSolver::Auto if preconditioner == Preconditioner::Auto => {
                let affordable = |direct: &Direct<'_>| -> bool {
                    direct.fill() <= MOST_FILL && direct.cost(true) <= MOST_COST * diagonal.len() as f64
                };
                coupling.and_then(Assembly::smaller).map(|assembly| Direct::new(assembly, choice)).filter(affordable)
            }
            LinearSolver::Lu if !cfg!(feature = "faer") => return Err(refusal("another without the feature `faer`")),
            LinearSolver::Cholesky | LinearSolver::Lu | LinearSolver::Spike => {
                let form = if choice == LinearSolver::Cholesky { Assembly::smaller } else { Assembly::contacts };
                let assembly = coupling.and_then(form).ok_or_else(|| refusal(no_entries))?;
                if choice == LinearSolver::Spike && !Reordered::fits(&assembly.matrix.pattern) {
                    return Err(refusal("another for this problem, whose band would pass 8 GB"));
                }
                let direct = Direct::new(assembly, choice);
                if direct.fill().is_infinite() {
                    return Err(refusal("an iterative one for this problem, whose factor would pass 20 GB"));
                }
                Some(direct)
            }
            LinearSolver::Auto | LinearSolver::Cg | LinearSolver::Bicgstab => None,
        };
        if let Some(direct) = direct {
            return Ok(Self::Direct(Box::new(direct)));
        }
        let banded = preconditioner == Preconditioner::Spike;
        let assembly = coupling.filter(|_| banded).and_then(Assembly::contacts);
        if banded && assembly.is_none() {
            return Err(SettingsError::new("preconditioner", "spike", no_entries));
        }
        let conjugate = choice != LinearSolver::Bicgstab && !banded;
        Ok(Self::Krylov(Box::new(Krylov::new(diagonal, conjugate, preconditioner, assembly))))
    }

    pub fn is_direct(&self) -> bool {
        matches!(self, Self::Direct(_))
    }

    /// Prepares to solve with `terms`. False, on every rank, if the matrix is singular or, being symmetric, indefinite.
    pub fn factor(&mut self, share: &mut dyn Share, terms: &[Terms], symmetric: bool) -> bool {
        let factored = match self {
            Self::Direct(direct) => direct.factor(terms, symmetric),
            Self::Krylov(krylov) => krylov.factor(terms, symmetric),
        };
        let mut failed = [f64::from(factored.is_none())];
        share.max(&mut failed);
        failed[0] == 0.0
    }

    /// Overwrites r with z. An iterative solver stops once the squared residual is below `enough` of its first value.
    pub fn solve(&mut self, share: &mut dyn Share, r: &mut [Triple], enough: impl Fn(f64) -> f64) {
        match self {
            Self::Direct(direct) => direct.solve(r),
            Self::Krylov(krylov) => krylov.solve(share, r, enough),
        }
    }

    pub fn inner_iterations(&self) -> u64 {
        match self {
            Self::Direct(_) => 0,
            Self::Krylov(krylov) => krylov.iterations,
        }
    }
}
