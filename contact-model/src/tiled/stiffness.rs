//! Safe step lengths for contacts of any kind.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use super::general::{Contacts, sides};
use super::round::STEP_MASS;
use super::wide::{Eight, Maps, Real, Vectors, splat};
use crate::turning::SPIN_MOBILITY;

impl<T: Real> Contacts<T> {
    /// Sets inverse step lengths whose diagonal matrix is no smaller than the contact's block of A.
    ///
    /// Each is the largest eigenvalue of its part of the block, plus the norms of that part's couplings.
    #[inline(always)]
    pub(super) fn stiffen<S: Simd>(&mut self, simd: S, rows: &[Eight<T>]) {
        for index in 0..self.arms.len() {
            let own = self.first_yields(simd, self.spheres + index);
            let (batch, arms) = (&self.batches[self.spheres + index], &mut self.arms[index]);
            let normal = Vectors::load(simd, &batch.normal);
            let [u, v] = tangents::<T, S>(simd, normal);
            let [first, second] = sides(simd, batch, rows);
            let masses = [first[STEP_MASS], second[STEP_MASS]];
            let spins = [masses[0] * T::narrow(SPIN_MOBILITY), masses[1] * T::narrow(SPIN_MOBILITY)];
            let (n, t1, t2) =
                (Row::new(simd, &arms.maps, normal), Row::new(simd, &arms.maps, u), Row::new(simd, &arms.maps, v));
            // The mass of a body that yields on only some axes counts in full, which is safe.
            let yields = Vectors::load(simd, &arms.yields);
            let linear = masses[0] * own.0[0].max(own.0[1]).max(own.0[2])
                + masses[1] * yields.0[0].max(yields.0[1]).max(yields.0[2]);
            let coupling = hypotenuse::<T, S>(n.with(&t1, spins), n.with(&t2, spins));
            let mut along = linear + n.with(&n, spins) + coupling;
            let mut across = linear + Row::norm::<T, S>([&t1, &t2], [&t1, &t2], spins) + coupling;
            if let Some(rollers) = self.rollers.get_mut(index) {
                let (r1, r2) = (Row::new(simd, &rollers.maps, u), Row::new(simd, &rollers.maps, v));
                let with_normal = hypotenuse::<T, S>(n.with(&r1, spins), n.with(&r2, spins));
                let with_sliding = Row::norm::<T, S>([&t1, &t2], [&r1, &r2], spins);
                let rolling = Row::norm::<T, S>([&r1, &r2], [&r1, &r2], spins) + with_normal + with_sliding;
                let w = Row::new(simd, &rollers.maps, normal);
                let twist_normal = n.with(&w, spins).abs();
                let twist_sliding = hypotenuse::<T, S>(t1.with(&w, spins), t2.with(&w, spins));
                let twist_rolling = hypotenuse::<T, S>(r1.with(&w, spins), r2.with(&w, spins));
                let rolling = rolling.max(w.with(&w, spins) + twist_normal + twist_sliding) + twist_rolling;
                (along, across) = (along + with_normal + twist_normal, across + with_sliding + twist_sliding);
                // Lanes without rolling friction need some step length too.
                rollers.stiffness.store::<S>(rolling.max(along * T::narrow(1e-6)));
            }
            arms.stiffness[0].store::<S>(along);
            // Two walls may yield along the normal alone.
            arms.stiffness[1].store::<S>(across.max(along * T::narrow(1e-3)));
        }
    }
}

/// The angular parts of one row of eight contacts' Jacobians.
struct Row<W>([Vectors<W>; 2]);

impl<W: Copy + std::ops::Add<Output = W> + std::ops::Sub<Output = W> + std::ops::Mul<Output = W>> Row<W> {
    #[inline(always)]
    fn new<T: Real<Wide<S> = W>, S: Simd>(simd: S, maps: &[Maps<T>; 2], direction: Vectors<W>) -> Self {
        Self([maps[0].transposed_times(simd, direction), maps[1].transposed_times(simd, direction)])
    }

    /// The entry of A between two rows that comes from turning.
    #[inline(always)]
    fn with(&self, other: &Self, spins: [W; 2]) -> W {
        self.0[0].dot(other.0[0]) * spins[0] + self.0[1].dot(other.0[1]) * spins[1]
    }

    /// The spectral norm of the two by two block between two pairs of rows.
    #[inline(always)]
    fn norm<T: Real<Wide<S> = W>, S: Simd>([p, q]: [&Self; 2], [r, s]: [&Self; 2], spins: [W; 2]) -> W
    where
        W: std::ops::Mul<T, Output = W>,
    {
        let (a, b, c, d) = (p.with(r, spins), p.with(s, spins), q.with(r, spins), q.with(s, spins));
        (hypotenuse::<T, S>(a + d, b - c) + hypotenuse::<T, S>(a - d, b + c)) * T::narrow(0.5)
    }
}

#[inline(always)]
fn hypotenuse<T: Real, S: Simd>(a: T::Wide<S>, b: T::Wide<S>) -> T::Wide<S> {
    (a * a + b * b).sqrt()
}

/// Two unit vectors across `normal`, as in Duff et al., "Building an Orthonormal Basis, Revisited".
#[inline(always)]
fn tangents<T: Real, S: Simd>(simd: S, Vectors([x, y, z]): Vectors<T::Wide<S>>) -> [Vectors<T::Wide<S>>; 2] {
    let one = splat::<T, S>(simd, 1.0);
    let sign = z.simd_lt(splat::<T, S>(simd, 0.0)).select(-one, one);
    let factor = -one / (sign + z);
    let mixed = x * y * factor;
    [Vectors([one + sign * x * x * factor, sign * mixed, -sign * x]), Vectors([mixed, sign + y * y * factor, -y])]
}
