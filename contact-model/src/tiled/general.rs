//! The rows of contacts of any kind: any shapes, rolling friction, cohesion and walls that give way.
//!
//! Bodies have the same rows as in [`round`](super::round), so the two kinds of tile share split bodies. The relative
//! velocity is u = (v_b + G_b s_b) − (v_a + G_a s_a) + drift, and the rolling velocity H_b s_b − H_a s_a + drift. Impulses
//! stay in the world frame, so steps have one length along the normal, one across it and one for rolling.

use std::ops::Range;

use fearless_simd::Simd;

use super::rims::Rims;
use super::round::{self, Batch, Ends, Impulses, MEAN_MOBILITY, STEP_MASS, TRUE_MASS};
use super::tile::Point;
use super::wide::{Eight, LANES, Maps, Real, Vectors, splat};
use crate::turning::SPIN_MOBILITY;

/// What eight contacts have besides their [`Batch`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arms<T> {
    pub(super) maps: [Maps<T>; 2],
    /// 1 on the axes along which the second body yields, else 0.
    pub(super) yields: [Eight<T>; 3],
    pub(super) cohesion: Eight<T>,
    /// Safe inverse step lengths, along the normal and across it.
    pub(super) stiffness: [Eight<T>; 2],
}

/// The rolling rows of eight contacts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rollers<T> {
    pub(super) maps: [Maps<T>; 2],
    pub(super) drift: [Eight<T>; 3],
    pub(super) friction: Eight<T>,
    pub(super) stiffness: Eight<T>,
}

/// A tile's contacts. The batches of spheres come first, with rims if any resists rolling or pulling. The others have
/// arms, and rollers if any resists rolling.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts<T> {
    pub(super) batches: Vec<Batch<T>>,
    /// How many are of spheres.
    pub(super) spheres: usize,
    pub(super) rims: Vec<Rims<T>>,
    pub(super) arms: Vec<Arms<T>>,
    pub(super) rollers: Vec<Rollers<T>>,
    /// 1 on the axes along which the first body does not yield. Empty unless two walls touch.
    pub(super) held: Vec<[Eight<T>; 3]>,
    /// The greatest normal impulses. Empty unless some contact can yield.
    pub(super) strengths: Vec<Eight<T>>,
    /// Stretches of batches that share no moving body.
    pub(super) runs: Vec<Range<u32>>,
}

/// What eight contacts see of their bodies.
pub(super) struct Seen<W> {
    pub(super) velocity: Vectors<W>,
    pub(super) rolling: Vectors<W>,
    /// The transposed rows of each side.
    sides: [[W; LANES]; 2],
}

/// The transposed rows of both sides of a batch.
#[inline(always)]
pub(super) fn sides<T: Real, S: Simd>(simd: S, batch: &Batch<T>, rows: &[Eight<T>]) -> [[T::Wide<S>; LANES]; 2] {
    let (ends, mut loaded) = (Ends::of(simd, batch, rows.len()), [[splat::<T, S>(simd, 0.0); LANES]; 2]);
    for lane in 0..LANES {
        (loaded[0][lane], loaded[1][lane]) = (rows[ends.row(0, lane)].load(simd), rows[ends.row(1, lane)].load(simd));
    }
    [T::transpose(simd, loaded[0]), T::transpose(simd, loaded[1])]
}

impl<T: Real> Contacts<T> {
    /// How many batches have nothing else, and so take the [round](super::round) kernel.
    #[inline(always)]
    pub(super) fn round(&self) -> usize {
        if self.rims.is_empty() { self.spheres } else { 0 }
    }

    /// A batch's place among the arms, or one past all for a batch of spheres.
    #[inline(always)]
    fn later(&self, index: usize) -> usize {
        index.wrapping_sub(self.spheres)
    }

    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, simd: S, index: usize, rows: &[Eight<T>]) -> Seen<T::Wide<S>> {
        let batch = &self.batches[index];
        let [a, b] = sides(simd, batch, rows);
        let (spin_a, spin_b) = (Vectors([a[3], a[4], a[5]]), Vectors([b[3], b[4], b[5]]));
        let linear = Vectors([b[0], b[1], b[2]]) - Vectors([a[0], a[1], a[2]]) + Vectors::load(simd, &batch.offset);
        if let Some(rims) = self.rims.get(index) {
            let normal = Vectors::load(simd, &batch.normal);
            let velocity = linear - (spin_a + spin_b).cross(normal);
            return Seen { velocity, rolling: rims.rolling(simd, normal, [spin_a, spin_b]), sides: [a, b] };
        }
        let arms = &self.arms[self.later(index)];
        let velocity = linear + (arms.maps[1].times(simd, spin_b) - arms.maps[0].times(simd, spin_a));
        let rolling = match self.rollers.get(self.later(index)) {
            Some(Rollers { maps, drift, .. }) => {
                maps[1].times(simd, spin_b) - maps[0].times(simd, spin_a) + Vectors::load(simd, drift)
            }
            None => Vectors([splat::<T, S>(simd, 0.0); 3]),
        };
        Seen { velocity, rolling, sides: [a, b] }
    }

    #[inline(always)]
    pub(super) fn cohesion<S: Simd>(&self, simd: S, index: usize) -> T::Wide<S> {
        let Some(rims) = self.rims.get(index) else { return self.arms[self.later(index)].cohesion.load(simd) };
        rims.cohesion.load(simd)
    }

    /// That of a batch, if any of its kind has some.
    #[inline(always)]
    pub(super) fn rolling_friction(&self, index: usize) -> Option<&Eight<T>> {
        self.rims
            .get(index)
            .map(|rims| &rims.friction)
            .or(self.rollers.get(self.later(index)).map(|rollers| &rollers.friction))
    }

    /// Safe inverse step lengths along the normal, across it and for rolling.
    #[inline(always)]
    pub(super) fn stiffness<S: Simd>(&self, simd: S, index: usize, seen: &Seen<T::Wide<S>>) -> [T::Wide<S>; 3] {
        if let Some(rims) = self.rims.get(index) {
            return rims.stiffness(simd, [seen.sides[0][STEP_MASS], seen.sides[1][STEP_MASS]]);
        }
        let [along, across] = &self.arms[self.later(index)].stiffness;
        let rolling = self.rollers.get(self.later(index)).map_or(along, |rollers| &rollers.stiffness);
        [along.load(simd), across.load(simd), rolling.load(simd)]
    }

    /// 1 on the axes along which the first bodies yield, else 0.
    #[inline(always)]
    pub(super) fn first_yields<S: Simd>(&self, simd: S, index: usize) -> Vectors<T::Wide<S>> {
        let all = Vectors([splat::<T, S>(simd, 1.0); 3]);
        let Some(held) = self.held.get(self.later(index)) else { return all };
        all - Vectors::load(simd, held)
    }

    /// A third of the trace of each contact's sliding block, with the inverse masses at `mass` in the rows.
    #[inline(always)]
    pub(super) fn mean_mobility<S: Simd>(
        &self,
        simd: S,
        index: usize,
        seen: &Seen<T::Wide<S>>,
        mass: usize,
    ) -> T::Wide<S> {
        let Some(arms) = self.arms.get(self.later(index)) else {
            return (seen.sides[0][mass] + seen.sides[1][mass]) * T::narrow(MEAN_MOBILITY);
        };
        let spin = T::narrow(SPIN_MOBILITY);
        let (own, yields) = (self.first_yields(simd, index), Vectors::load(simd, &arms.yields));
        let first = (arms.maps[0].squared(simd) * spin + own.dot(own)) * seen.sides[0][mass];
        let second = (arms.maps[1].squared(simd) * spin + yields.dot(yields)) * seen.sides[1][mass];
        (first + second) * T::narrow(1.0 / 3.0)
    }

    /// The scaled angular impulse on each side: Gᵀ γ + Hᵀ λ, and its opposite for the first.
    #[inline(always)]
    pub(super) fn twists<S: Simd>(
        &self,
        simd: S,
        index: usize,
        [impulse, roll]: [Vectors<T::Wide<S>>; 2],
    ) -> [Vectors<T::Wide<S>>; 2] {
        if let Some(rims) = self.rims.get(index) {
            return rims.twists(simd, Vectors::load(simd, &self.batches[index].normal), [impulse, roll]);
        }
        let [first, second] = &self.arms[self.later(index)].maps;
        let (mut first, mut second) = (first.transposed_times(simd, impulse), second.transposed_times(simd, impulse));
        if let Some(Rollers { maps, .. }) = self.rollers.get(self.later(index)) {
            (first, second) =
                (first + maps[0].transposed_times(simd, roll), second + maps[1].transposed_times(simd, roll));
        }
        [first * splat::<T, S>(simd, -1.0), second]
    }

    /// Applies `impulse` and `roll` to the second bodies and their opposites to the first.
    #[inline(always)]
    pub(super) fn scatter<S: Simd>(
        &self,
        simd: S,
        index: usize,
        [impulse, roll]: [Vectors<T::Wide<S>>; 2],
        mass: usize,
        rows: &mut [Eight<T>],
    ) {
        let [first, second] = self.twists(simd, index, [impulse, roll]);
        let (mut back, mut forth) = (impulse * splat::<T, S>(simd, -1.0), impulse);
        if let Some(arms) = self.arms.get(self.later(index)) {
            (back, forth) =
                (back.each_times(self.first_yields(simd, index)), forth.each_times(Vectors::load(simd, &arms.yields)));
        }
        let ends = Ends::of(simd, &self.batches[index], rows.len());
        push(simd, (&ends, 0), [back, first], mass, rows);
        push(simd, (&ends, 1), [forth, second], mass, rows);
    }

    /// Adds the effect of the impulses of `point` to its rows.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, Point { impulses, rolls, rows }: &mut Point<T>) {
        let none = Impulses::default();
        round::apply(simd, &self.batches[..self.round()], impulses, rows);
        for (index, impulse) in impulses.iter().enumerate().skip(self.round()) {
            let both = [Vectors::load(simd, impulse), Vectors::load(simd, rolls.get(index).unwrap_or(&none))];
            self.scatter(simd, index, both, TRUE_MASS, rows);
        }
    }
}

/// Applies linear and scaled angular impulses to the bodies at one end of a batch.
#[inline(always)]
fn push<T: Real, S: Simd>(
    simd: S,
    (ends, end): (&Ends<'_>, usize),
    [Vectors([px, py, pz]), angular]: [Vectors<T::Wide<S>>; 2],
    mass: usize,
    rows: &mut [Eight<T>],
) {
    let (Vectors([lx, ly, lz]), zero) = (angular * splat::<T, S>(simd, SPIN_MOBILITY), splat::<T, S>(simd, 0.0));
    for (lane, &change) in T::transpose(simd, [px, py, pz, lx, ly, lz, zero, zero]).iter().enumerate() {
        let row = &mut rows[ends.row(end, lane)];
        row.store::<S>(row.load(simd) + change * row.0[mass]);
    }
}
