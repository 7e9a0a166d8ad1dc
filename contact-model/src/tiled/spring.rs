//! The parts of a contact that is not rigid: a spring with a stop, and a strength.

use fearless_simd::{Select, Simd, SimdBase};

use super::wide::{Eight, Real, splat};

/// The share of its other errors that counts towards a spring's residual.
const LENIENCE: f64 = 0.1;

/// The springs of eight contacts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring<T> {
    /// R.
    pub(super) compliance: Eight<T>,
    /// The most that R γₙ counts for.
    pub(super) reach: Eight<T>,
}

impl<T: Real> Spring<T> {
    /// What a normal impulse adds to its own gradient.
    #[inline(always)]
    pub(super) fn deflection<S: Simd>(&self, simd: S, impulse: T::Wide<S>) -> T::Wide<S> {
        (self.compliance.load(simd) * impulse).min(self.reach.load(simd))
    }

    /// The part of a `squared` error that counts, where the bodies and the offset give this `approach`.
    ///
    /// A spring takes up small errors as it does small loads, so only passing its stop counts in full.
    #[inline(always)]
    pub(super) fn counted<S: Simd>(&self, simd: S, squared: T::Wide<S>, approach: T::Wide<S>) -> T::Wide<S> {
        let zero = splat::<T, S>(simd, 0.0);
        let past = (approach + self.reach.load(simd)).min(zero);
        let lenient = (squared * T::narrow(LENIENCE * LENIENCE)).max(squared.min(past * past));
        self.compliance.load(simd).simd_gt(zero).select(lenient, squared)
    }
}

/// The greatest normal impulses of a batch.
#[inline(always)]
pub(super) fn strength<T: Real, S: Simd>(simd: S, strengths: &[Eight<T>], index: usize) -> T::Wide<S> {
    match strengths.get(index) {
        Some(strength) => strength.load(simd),
        None => splat::<T, S>(simd, f64::INFINITY),
    }
}
