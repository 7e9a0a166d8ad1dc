//! The friction cone C = { (n, t) : n ≥ 0, |t| ≤ μ n } of impulses, and the projections that define each law.
//!
//! Nothing here divides by μ, so μ = 0 is ordinary.

use crate::small::Triple;
use crate::{Law, ProblemError};

/// The sets that the impulses must lie in, one after another.
///
/// Later releases may add kinds with other numbers of rows, such as joints, so take the size from [`rows`](Self::rows).
#[derive(Clone, Debug, PartialEq)]
pub struct Cones {
    pub(crate) friction: Vec<f64>,
}

impl Cones {
    /// One friction cone for each coefficient μ. Each takes three rows: normal, tangent 1, tangent 2.
    pub fn friction(coefficients: impl IntoIterator<Item = f64>) -> Result<Self, ProblemError> {
        let friction: Vec<f64> = coefficients.into_iter().collect();
        match friction.iter().position(|value| !(value.is_finite() && *value >= 0.0)) {
            Some(contact) => Err(ProblemError::Friction { contact, value: friction[contact] }),
            None => Ok(Self { friction }),
        }
    }

    /// The number of cones.
    pub fn len(&self) -> usize {
        self.friction.len()
    }

    /// Whether there are no cones.
    pub fn is_empty(&self) -> bool {
        self.friction.is_empty()
    }

    /// The number of rows that the cones take together.
    pub fn rows(&self) -> usize {
        3 * self.friction.len()
    }
}

/// Returns the point of the cone nearest to `z`.
#[inline]
pub(crate) fn project(z: Triple, friction: f64) -> Triple {
    project_weighted(z, friction, 1.0)
}

/// Returns the point of the cone nearest to `z` in the norm n² + `weight` |t|².
///
/// With a weight of 0 the normal part ignores the tangent, and the fixed points of a step are those of Coulomb's law.
#[inline]
pub(crate) fn project_weighted(z: Triple, friction: f64, weight: f64) -> Triple {
    let tangent = z.tangent();
    let on_surface = (z.normal() + weight * friction * tangent) / (1.0 + weight * friction * friction);
    let normal = z.normal().max(on_surface).max(0.0);
    let limit = friction * normal;
    let shrink = if tangent > limit { limit / tangent } else { 1.0 };
    // The last term carries a NaN that `max` would drop.
    Triple([normal + 0.0 * on_surface, shrink * z.0[1], shrink * z.0[2]])
}

/// The velocity that must lie in the dual cone: under Coulomb's law, with μ |u_t| added to its normal part.
#[inline]
pub(crate) fn lifted(velocity: Triple, friction: f64, law: Law) -> Triple {
    match law {
        Law::Relaxed => velocity,
        Law::Coulomb => velocity + Triple([friction * velocity.tangent(), 0.0, 0.0]),
    }
}
