//! Projections on the friction cones of eight contacts, in a metric that may weigh each part differently.
//!
//! Nothing divides by a friction coefficient, so 0 is ordinary.

use fearless_simd::{Simd, SimdBase};

use super::wide::{Real, splat};

/// A part of the impulse whose length may not pass `friction` times the normal part.
pub(super) struct Limit<W> {
    pub(super) length: W,
    pub(super) friction: W,
    /// The metric's entry for this part over its normal one. Without, the normal part ignores this one: Coulomb's law.
    pub(super) weight: Option<W>,
}

/// The factor that shortens a part to its limit.
#[inline(always)]
fn shrink<T: Real, S: Simd>(normal: T::Wide<S>, part: &Limit<T::Wide<S>>) -> T::Wide<S> {
    let limit = part.friction * normal;
    limit / part.length.max(T::TINY).max(limit)
}

/// Returns the new normal part, which is at most `most`, and the factor on the sliding part.
#[inline(always)]
pub(super) fn project<T: Real, S: Simd>(
    simd: S,
    [normal, most]: [T::Wide<S>; 2],
    sliding: &Limit<T::Wide<S>>,
) -> (T::Wide<S>, T::Wide<S>) {
    let (one, mut pressed) = (splat::<T, S>(simd, 1.0), normal.max(splat::<T, S>(simd, 0.0)));
    if let Some(weight) = sliding.weight {
        let lean = weight * sliding.friction;
        pressed = pressed.max((normal + lean * sliding.length) * (one / (one + lean * sliding.friction)));
    }
    let normal = pressed.min(most);
    (normal, shrink::<T, S>(normal, sliding))
}

/// Returns the new normal part, and the factors on the sliding and the rolling part.
///
/// The nearest normal part is the largest of those found by taking each subset of the two limits as reached.
#[inline(always)]
pub(super) fn project_rolling<T: Real, S: Simd>(
    simd: S,
    [normal, most]: [T::Wide<S>; 2],
    sliding: &Limit<T::Wide<S>>,
    rolling: &Limit<T::Wide<S>>,
) -> (T::Wide<S>, T::Wide<S>, T::Wide<S>) {
    let (one, mut pressed) = (splat::<T, S>(simd, 1.0), normal.max(splat::<T, S>(simd, 0.0)));
    if let (Some(slide), Some(roll)) = (sliding.weight, rolling.weight) {
        let (slide, roll) = (slide * sliding.friction, roll * rolling.friction);
        let (slid, slid_weight) = (normal + slide * sliding.length, one + slide * sliding.friction);
        let (lift, extra) = (roll * rolling.length, roll * rolling.friction);
        let on_one = (slid / slid_weight).max((normal + lift) / (one + extra));
        pressed = pressed.max(on_one).max((slid + lift) / (slid_weight + extra));
    }
    let normal = pressed.min(most);
    (normal, shrink::<T, S>(normal, sliding), shrink::<T, S>(normal, rolling))
}
