//! The Jordan algebra of the symmetric cone K = { (n, t) : n ≥ |t| }, and its Nesterov-Todd scaling.
//!
//! The product is x ∘ y = (xᵀ y, x_n y_t + y_n x_t), with unit (1, 0, 0) and det x = n² − |t|². The paper's differs by
//! a factor of √2, which changes no iterate. Every x has the eigenvalues n ± |t|.

use crate::small::{Block, Triple};
use std::f64::consts::FRAC_1_SQRT_2;

pub(super) const UNIT: Triple = Triple([1.0, 0.0, 0.0]);

#[inline]
pub(super) fn product(x: Triple, y: Triple) -> Triple {
    let Triple([_, first, second]) = x.normal() * y + y.normal() * x;
    Triple([x.dot(y), first, second])
}

#[inline]
pub(super) fn determinant(x: Triple) -> f64 {
    (x.normal() - x.tangent()) * (x.normal() + x.tangent())
}

/// J x, the mirror image of x in the axis of the cone.
#[inline]
fn mirrored(x: Triple) -> Triple {
    x.stretched(1.0, -1.0)
}

/// A point inside K, kept as `size` times a point of determinant 1.
#[derive(Clone, Copy)]
pub(super) struct Inner {
    unit: Triple,
    size: f64,
}

impl Inner {
    #[inline]
    pub fn new(x: Triple) -> Self {
        let size = determinant(x).sqrt();
        Self { unit: (1.0 / size) * x, size }
    }

    #[inline]
    pub fn value(self) -> Triple {
        self.size * self.unit
    }

    /// The z for which this ∘ z = `y`.
    #[inline]
    pub fn divide(self, y: Triple) -> Triple {
        let normal = mirrored(self.unit).dot(y);
        let Triple([_, first, second]) = y - normal * self.unit;
        (1.0 / (self.size * self.unit.normal())) * Triple([normal * self.unit.normal(), first, second])
    }

    /// One over the longest step along `direction` that stays in K; at most 0 if every step does.
    #[inline]
    pub fn inverse_reach(self, direction: Triple) -> f64 {
        let along = mirrored(self.unit).dot(direction);
        let lean = self.unit.normal() + 1.0;
        ((lean * direction - (along + direction.normal()) * self.unit).tangent() - lean * along) / (lean * self.size)
    }
}

/// Orthonormal rows: the directions of the larger and the smaller eigenvalue of `x`, and the tangent across them.
#[inline]
pub(super) fn frame(x: Triple) -> Block {
    let length = x.tangent();
    let [cos, sin] = if length > 1e-150 { [x.0[1] / length, x.0[2] / length] } else { [1.0, 0.0] };
    Block([
        FRAC_1_SQRT_2 * Triple([1.0, cos, sin]),
        FRAC_1_SQRT_2 * Triple([1.0, -cos, -sin]),
        Triple([0.0, -sin, cos]),
    ])
}

/// The symmetric Q with Q y = Q⁻¹ x, by its eigenvectors and eigenvalues. The paper's P(w) is Q⁻².
///
/// Near a solution the eigenvalues lie twenty decades apart, so Q is never summed into one matrix.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub frame: Block,
    pub values: Triple,
    /// Q y.
    pub point: Inner,
}

impl Scaling {
    pub fn new(x: Triple, y: Triple) -> Self {
        let (Inner { unit: x, size: size_x }, Inner { unit: y, size: size_y }) = (Inner::new(x), Inner::new(y));
        let middle = (0.5 + 0.5 * x.dot(y).max(1.0)).sqrt();
        let w = (0.5 / middle) * (x + mirrored(y));
        let stretch = w.normal() + w.tangent();
        // This form of Q y is free of cancellation.
        let blend = (middle + y.normal()) * x + (middle + x.normal()) * y;
        let Triple([_, first, second]) = (1.0 / (x.normal() + y.normal() + 2.0 * middle)) * blend;
        Self {
            frame: frame(w),
            values: (size_x / size_y).sqrt() * Triple([stretch, 1.0 / stretch, 1.0]),
            point: Inner { unit: Triple([middle, first, second]), size: (size_x * size_y).sqrt() },
        }
    }

    /// Maps a change of y to the scaled eigenvector coordinates, and its transpose maps those to a change of x.
    #[inline]
    pub fn rows(&self) -> Block {
        self.frame.rows_times(self.values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const X: Triple = Triple([3.0, 1.0, -2.0]);
    const Y: Triple = Triple([0.5, 0.4, 0.2]);

    fn close(a: Triple, b: Triple) -> bool {
        (a - b).dot(a - b) < 1e-26
    }

    #[test]
    fn the_scaling_is_the_published_one() {
        let det = |x: Triple| 0.5 * determinant(x);
        let w =
            (1.0 / (X.dot(Y) + 2.0 * (det(X) * det(Y)).sqrt()).sqrt()) * (Y + (det(Y) / det(X)).sqrt() * mirrored(X));
        let scaling = Scaling::new(X, Y);
        for z in Block::IDENTITY.0 {
            let published = w.dot(z) * w - det(w) * mirrored(z);
            assert!(close(scaling.rows().transpose_times(scaling.rows() * published), z));
        }
        assert!(close(scaling.frame.transpose_times(scaling.rows() * Y), scaling.point.value()));
    }

    #[test]
    fn division_undoes_the_product_and_the_longest_step_ends_on_the_surface() {
        assert!(close(Inner::new(X).divide(product(X, Y)), Y));
        let direction = Triple([-1.0, 2.0, 0.5]);
        let end = X + (1.0 / Inner::new(X).inverse_reach(direction)) * direction;
        assert!(end.normal() > 0.0 && determinant(end).abs() < 1e-13);
        assert!(Inner::new(X).inverse_reach(Y) <= 0.0);
    }
}
