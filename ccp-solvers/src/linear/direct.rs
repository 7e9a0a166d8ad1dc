//! Solves Newton systems by factoring them, with one symbolic analysis for all.

use super::Terms;
use super::analysis::Analysis;
use super::assembly::Assembly;
use super::block_lu::BlockLu;
#[cfg(feature = "faer")]
use super::faer::{Cholesky, Lu};
use crate::LinearSolver;
use crate::small::{Triple, scalars_mut};
use crate::spike::Reordered;

/// The supernodal code wins from this many products for each block of the factor.
const SUPERNODAL_DEPTH: f64 = 12.0;
/// How many times faster it does a product, at best.
const SUPERNODAL_SPEED: f64 = 6.0;

pub(crate) struct Direct<'a> {
    assembly: Assembly<'a>,
    analysis: Analysis,
    choice: LinearSolver,
    factor: Option<Factor>,
}

enum Factor {
    Blocks(BlockLu),
    #[cfg(feature = "faer")]
    Supernodal(Cholesky),
    #[cfg(feature = "faer")]
    Lu(Lu),
    Spike(Reordered),
}

impl<'a> Direct<'a> {
    pub(super) fn new(assembly: Assembly<'a>, choice: LinearSolver) -> Self {
        Self { analysis: Analysis::new(&assembly.matrix.pattern), assembly, choice, factor: None }
    }

    /// The blocks in a triangular factor.
    pub fn fill(&self) -> f64 {
        self.analysis.fill
    }

    fn is_deep(&self) -> bool {
        cfg!(feature = "faer") && self.analysis.products > SUPERNODAL_DEPTH * self.analysis.fill
    }

    /// About how long one factorisation takes, in products of two blocks.
    pub fn cost(&self, symmetric: bool) -> f64 {
        let assembly = 3.0 * self.assembly.matrix.values.len() as f64;
        let Analysis { fill, products, .. } = self.analysis;
        assembly
            + match symmetric {
                true if self.is_deep() => SUPERNODAL_DEPTH * fill + products / SUPERNODAL_SPEED,
                true => products,
                false => 2.0 * products,
            }
    }

    pub(super) fn factor(&mut self, terms: &[Terms], symmetric: bool) -> Option<()> {
        self.assembly.assemble(terms, symmetric)?;
        let (matrix, analysis) = (&self.assembly.matrix, &self.analysis);
        #[cfg(feature = "faer")]
        let supernodal = symmetric && self.is_deep();
        let factor = match (self.choice, self.factor.take()) {
            (LinearSolver::Spike, _) => Factor::Spike(Reordered::exact(&matrix.to_scalars()).ok()?),
            #[cfg(feature = "faer")]
            (LinearSolver::Lu, kept) => kept.or_else(|| Lu::new(&matrix.pattern, analysis).map(Factor::Lu))?,
            #[cfg(feature = "faer")]
            (_, Some(kept @ Factor::Supernodal(_))) if supernodal => kept,
            #[cfg(feature = "faer")]
            _ if supernodal => Factor::Supernodal(Cholesky::new(&matrix.pattern, analysis)?),
            (_, Some(kept @ Factor::Blocks(_))) => kept,
            _ => Factor::Blocks(BlockLu::new(&matrix.pattern, analysis)),
        };
        match self.factor.insert(factor) {
            Factor::Blocks(factor) => factor.factor(matrix, symmetric).ok(),
            #[cfg(feature = "faer")]
            Factor::Supernodal(factor) => factor.factor(matrix),
            #[cfg(feature = "faer")]
            Factor::Lu(factor) => factor.factor(matrix),
            Factor::Spike(_) => Some(()),
        }
    }

    pub(super) fn solve(&mut self, r: &mut [Triple]) {
        self.assembly.solve(r, |x| match self.factor.as_mut().expect("a factorisation comes first") {
            Factor::Blocks(factor) => factor.solve(x),
            #[cfg(feature = "faer")]
            Factor::Supernodal(factor) => factor.solve(scalars_mut(x)),
            #[cfg(feature = "faer")]
            Factor::Lu(factor) => factor.solve(scalars_mut(x)),
            Factor::Spike(factor) => factor.solve(scalars_mut(x)),
        });
    }
}
