//! The way in for a problem that is spread over several processes, none of which holds it all.

use crate::coupling::Coupling;
use crate::small::{triples, triples_mut};

/// One process's share of a symmetric matrix A: the rows of its own contacts, of which there may be none.
///
/// The solver makes the same calls in the same order on every process, so each may communicate.
pub trait Share {
    /// Given this share of x, sets `y` to this share of A x.
    fn apply(&mut self, x: &[f64], y: &mut [f64]);

    /// Returns the diagonal block of A for each of this share's cones, by rows, one block after another.
    fn diagonal_blocks(&mut self) -> Vec<f64>;

    /// Replaces each value by its sum over all processes, which must come out the same on each.
    fn sum(&mut self, values: &mut [f64]);

    /// Replaces each value by its maximum over all processes. None is negative or NaN.
    fn max(&mut self, values: &mut [f64]);
}

/// The share of a process that is alone.
pub(crate) struct Whole<'a>(pub &'a Coupling);

impl Share for Whole<'_> {
    fn apply(&mut self, x: &[f64], y: &mut [f64]) {
        self.0.apply(triples(x), triples_mut(y));
    }

    fn diagonal_blocks(&mut self) -> Vec<f64> {
        self.0.diagonal().into_iter().flat_map(|block| block.0).flat_map(|row| row.0).collect()
    }

    fn sum(&mut self, _values: &mut [f64]) {}

    fn max(&mut self, _values: &mut [f64]) {}
}
