//! The rows of solid spheres that resist rolling or pulling, which follow from the normal and four numbers.
//!
//! With s = r ω, the rolling velocity is F (k_b s_b − k_a s_a) + drift. Each k is the rolling radius over the sphere's own,
//! and F stretches the parts across and along the normal by a factor each, the greater of which is 1.

use fearless_simd::{Simd, SimdBase};

use super::RoundRolling;
use super::round::TANGENT_MOBILITY;
use super::wide::{Eight, Real, Vectors, set_lane};
use crate::turning::SPIN_MOBILITY;

/// What eight such contacts have besides their [`Batch`](super::round::Batch).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rims<T> {
    /// k_a and k_b.
    shares: [Eight<T>; 2],
    /// F across the normal, and its excess over that along the normal.
    stretch: [Eight<T>; 2],
    drift: [Eight<T>; 3],
    pub(super) friction: Eight<T>,
    pub(super) cohesion: Eight<T>,
}

impl<T: Real> Rims<T> {
    /// Fills a lane. `anchor` is what its spring takes off the gradient.
    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, rolling: &RoundRolling, anchor: [f64; 3]) {
        let ([first, second], [across, along]) = (rolling.shares, rolling.resistance.radii);
        (self.shares[0].0[lane], self.shares[1].0[lane]) = (T::narrow(first), T::narrow(second));
        (self.stretch[0].0[lane], self.stretch[1].0[lane]) = (T::narrow(across), T::narrow(along - across));
        set_lane(&mut self.drift, lane, maths::vector::sub(rolling.drift, anchor));
        self.friction.0[lane] = T::narrow(rolling.resistance.friction);
    }

    /// F times `vector`.
    #[inline(always)]
    fn stretched<S: Simd>(
        &self,
        simd: S,
        normal: Vectors<T::Wide<S>>,
        vector: Vectors<T::Wide<S>>,
    ) -> Vectors<T::Wide<S>> {
        vector * self.stretch[0].load(simd) + normal * (normal.dot(vector) * self.stretch[1].load(simd))
    }

    /// The rolling velocity of spheres with these scaled spins.
    #[inline(always)]
    pub(super) fn rolling<S: Simd>(
        &self,
        simd: S,
        normal: Vectors<T::Wide<S>>,
        [first, second]: [Vectors<T::Wide<S>>; 2],
    ) -> Vectors<T::Wide<S>> {
        let spin = second * self.shares[1].load(simd) - first * self.shares[0].load(simd);
        self.stretched(simd, normal, spin) + Vectors::load(simd, &self.drift)
    }

    /// The scaled angular impulse on each sphere.
    #[inline(always)]
    pub(super) fn twists<S: Simd>(
        &self,
        simd: S,
        normal: Vectors<T::Wide<S>>,
        [impulse, roll]: [Vectors<T::Wide<S>>; 2],
    ) -> [Vectors<T::Wide<S>>; 2] {
        let (sliding, rolling) = (impulse.cross(normal), self.stretched(simd, normal, roll));
        [sliding - rolling * self.shares[0].load(simd), sliding + rolling * self.shares[1].load(simd)]
    }

    /// Safe inverse step lengths along the normal, across it and for rolling, between these inverse masses.
    ///
    /// Sliding and rolling are coupled only as far as the spheres differ.
    #[inline(always)]
    pub(super) fn stiffness<S: Simd>(&self, simd: S, [first, second]: [T::Wide<S>; 2]) -> [T::Wide<S>; 3] {
        let (spin, shares) = (T::narrow(SPIN_MOBILITY), [self.shares[0].load(simd), self.shares[1].load(simd)]);
        let (along, turns) = (first + second, [first * shares[0] * spin, second * shares[1] * spin]);
        let coupling = (turns[1] - turns[0]).abs() * self.stretch[0].load(simd);
        let rolling = turns[0] * shares[0] + turns[1] * shares[1] + coupling;
        // Lanes without rolling friction need some step length too.
        [along, along * T::narrow(TANGENT_MOBILITY) + coupling, rolling.max(along * T::narrow(1e-6))]
    }
}
