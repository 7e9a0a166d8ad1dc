//! The vectorised passes over contacts of any kind: any shapes, rolling friction, cohesion and walls that give way.
//!
//! Bodies have the same rows as in [`round`](super::round), so the two kinds of tile share split bodies. The relative
//! velocity is u = (v_b + G_b s_b) − (v_a + G_a s_a) + drift, and the rolling velocity H_b s_b − H_a s_a + drift. Impulses
//! stay in the world frame, so steps have one length along the normal, one across it and one for rolling.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdFloat};

use super::Totals;
use super::cone::{Limit, project, project_rolling};
use super::round::{Batch, Impulses, MEAN_MOBILITY, STEP_MASS, TRUE_MASS};
use super::spring::strength;
use super::stride::Stride;
use super::tile::Point;
use super::wide::{Eight, LANES, Maps, Real, Vectors, above, largest, splat, sum};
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

/// A tile's contacts. A round tile has no arms, and one without rolling friction no rollers.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts<T> {
    pub(super) batches: Vec<Batch<T>>,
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

#[inline(always)]
pub(super) fn side<T: Real, S: Simd>(simd: S, members: &[u32; LANES], rows: &[Eight<T>]) -> [T::Wide<S>; LANES] {
    let mut loaded = [splat::<T, S>(simd, 0.0); LANES];
    for (row, &member) in loaded.iter_mut().zip(members) {
        *row = rows[member as usize].load(simd);
    }
    T::transpose(simd, loaded)
}

impl<T: Real> Contacts<T> {
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, simd: S, index: usize, rows: &[Eight<T>]) -> Seen<T::Wide<S>> {
        let (batch, arms) = (&self.batches[index], &self.arms[index]);
        let (a, b) = (side(simd, &batch.rows[0], rows), side(simd, &batch.rows[1], rows));
        let (spin_a, spin_b) = (Vectors([a[3], a[4], a[5]]), Vectors([b[3], b[4], b[5]]));
        let linear = Vectors([b[0], b[1], b[2]]) - Vectors([a[0], a[1], a[2]]) + Vectors::load(simd, &batch.offset);
        let velocity = linear + (arms.maps[1].times(simd, spin_b) - arms.maps[0].times(simd, spin_a));
        let rolling = match self.rollers.get(index) {
            Some(Rollers { maps, drift, .. }) => {
                maps[1].times(simd, spin_b) - maps[0].times(simd, spin_a) + Vectors::load(simd, drift)
            }
            None => Vectors([splat::<T, S>(simd, 0.0); 3]),
        };
        Seen { velocity, rolling, sides: [a, b] }
    }

    /// 1 on the axes along which the first bodies yield, else 0.
    #[inline(always)]
    pub(super) fn first_yields<S: Simd>(&self, simd: S, index: usize) -> Vectors<T::Wide<S>> {
        let all = Vectors([splat::<T, S>(simd, 1.0); 3]);
        let Some(held) = self.held.get(index) else { return all };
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
        let (arms, spin) = (&self.arms[index], T::narrow(SPIN_MOBILITY));
        let (own, yields) = (self.first_yields(simd, index), Vectors::load(simd, &arms.yields));
        let first = (arms.maps[0].squared(simd) * spin + own.dot(own)) * seen.sides[0][mass];
        let second = (arms.maps[1].squared(simd) * spin + yields.dot(yields)) * seen.sides[1][mass];
        (first + second) * T::narrow(1.0 / 3.0)
    }

    /// Gᵀ γ + Hᵀ λ at one end of eight contacts.
    #[inline(always)]
    pub(super) fn twist<S: Simd>(
        &self,
        simd: S,
        index: usize,
        end: usize,
        [impulse, roll]: [Vectors<T::Wide<S>>; 2],
    ) -> Vectors<T::Wide<S>> {
        let sliding = self.arms[index].maps[end].transposed_times(simd, impulse);
        let Some(rollers) = self.rollers.get(index) else { return sliding };
        sliding + rollers.maps[end].transposed_times(simd, roll)
    }

    /// Applies `impulse` and `roll` to the second bodies and their opposites to the first.
    #[inline(always)]
    fn scatter<S: Simd>(
        &self,
        simd: S,
        index: usize,
        [impulse, roll]: [Vectors<T::Wide<S>>; 2],
        mass: usize,
        rows: &mut [Eight<T>],
    ) {
        let (batch, arms) = (&self.batches[index], &self.arms[index]);
        let zero = splat::<T, S>(simd, 0.0);
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let angular = self.twist(simd, index, end, [impulse, roll]);
            let factors = if end == 0 {
                self.first_yields(simd, index) * splat::<T, S>(simd, sign)
            } else {
                Vectors::load(simd, &arms.yields)
            };
            let (Vectors([px, py, pz]), Vectors([fx, fy, fz])) = (impulse, factors);
            let Vectors([lx, ly, lz]) = angular * splat::<T, S>(simd, sign * SPIN_MOBILITY);
            let changes = T::transpose(simd, [px * fx, py * fy, pz * fz, lx, ly, lz, zero, zero]);
            for (&member, &change) in batch.rows[end].iter().zip(&changes) {
                let row = &mut rows[member as usize];
                row.store::<S>(row.load(simd) + change * row.0[mass]);
            }
        }
    }

    /// Adds the effect of the impulses of `point` to its rows.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, Point { impulses, rolls, rows }: &mut Point<T>) {
        let none = Impulses::default();
        for (index, impulse) in impulses.iter().enumerate() {
            let both = [Vectors::load(simd, impulse), Vectors::load(simd, rolls.get(index).unwrap_or(&none))];
            self.scatter(simd, index, both, TRUE_MASS, rows);
        }
    }

    /// Takes one projected step from the `current` impulses, and writes the new ones over those of `next`.
    ///
    /// As [`round::sweep`](super::round::sweep), where a Jacobi sweep is one with `frozen` rows.
    #[inline(always)]
    pub(super) fn sweep<S: Simd>(
        &self,
        simd: S,
        stride: &Stride,
        runs: &[Range<u32>],
        (current, next): (&Point<T>, &mut Point<T>),
        frozen: Option<&[Eight<T>]>,
        unsettled: &mut [u8],
    ) -> Totals {
        let [zero, one] = [splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0)];
        let settled = splat::<T, S>(simd, stride.settled);
        let (by_mass, constant) = (T::narrow(stride.by_mass / MEAN_MOBILITY), T::narrow(stride.constant));
        let relaxed = if stride.weight > 0.0 { one } else { zero };
        let [mut travel, mut alignment, mut change] = [zero; 3];

        for index in (0..runs.len()).flat_map(|visit| stride.run(runs, visit)) {
            let (batch, arms) = (&self.batches[index], &self.arms[index]);
            let seen = self.gather(simd, index, frozen.unwrap_or(&next.rows));
            let (normal, cohesion) = (Vectors::load(simd, &batch.normal), arms.cohesion.load(simd));
            let (along_stiffness, across_stiffness) = if stride.safe {
                (arms.stiffness[0].load(simd), arms.stiffness[1].load(simd))
            } else {
                // Where a wall yields along one direction, a third of the trace would make the step diverge.
                let least = arms.stiffness[0].load(simd).max(arms.stiffness[1].load(simd)) * T::narrow(0.55);
                let mean = self.mean_mobility(simd, index, &seen, STEP_MASS).max(least) * by_mass + constant;
                (mean, mean)
            };
            let (compliance, most) = (batch.spring.compliance.load(simd), strength(simd, &self.strengths, index));
            let (along_stiffness, across_stiffness) = (along_stiffness + compliance, across_stiffness + compliance);
            let (step, across_step) = (one / along_stiffness, one / across_stiffness);

            let old = Vectors::load(simd, &current.impulses[index]);
            let start = stride.start(simd, old, &next.impulses[index]);
            let (start_along, approach) = (start.dot(normal), seen.velocity.dot(normal));
            let kept = one - compliance * across_step;
            let tangent =
                start * kept - seen.velocity * across_step - normal * (start_along * kept - approach * across_step);
            let pressed =
                [start_along + cohesion - (approach + batch.spring.deflection(simd, start_along)) * step, most];
            let sliding = Limit {
                length: tangent.dot(tangent).sqrt(),
                friction: batch.friction.load(simd),
                weight: relaxed * across_stiffness * step,
            };

            let partial = stride.blend::<T, S>(simd, unsettled[index]);
            let blend = partial.unwrap_or(one);
            let (mut roll_move, mut squared) = (Vectors([zero; 3]), zero);
            let (pressed, shrink) = if let Some(rollers) = self.rollers.get(index) {
                let mut stiffness = rollers.stiffness.load(simd);
                if !stride.safe {
                    stiffness = stiffness * by_mass + constant;
                }
                stiffness += compliance;
                let old = Vectors::load(simd, &current.rolls[index]);
                let start = stride.start(simd, old, &next.rolls[index]);
                let roll = start - (seen.rolling + start * compliance) * (one / stiffness);

                let rolling = Limit {
                    length: roll.dot(roll).sqrt(),
                    friction: rollers.friction.load(simd),
                    weight: relaxed * stiffness * step,
                };
                let (pressed, shrink, roll_shrink) = project_rolling::<T, S>(simd, pressed, &sliding, &rolling);
                let new = roll * roll_shrink;
                let moved = new - start;
                let correction = moved * stiffness;
                travel += correction.dot(moved);
                alignment += correction.dot(new - old);
                (roll_move, squared) = (moved * blend, correction.dot(correction));
                (if partial.is_none() { new } else { start + roll_move }).store::<T, S>(&mut next.rolls[index]);
                (pressed, shrink)
            } else {
                project::<T, S>(simd, pressed, &sliding)
            };

            let along = pressed - cohesion;
            let new = normal * along + tangent * shrink;
            let moved = new - start;
            let correction =
                moved * across_stiffness + normal * ((along - start_along) * (along_stiffness - across_stiffness));
            travel += correction.dot(moved);
            alignment += correction.dot(new - old);
            squared = batch.spring.counted(simd, squared + correction.dot(correction), approach);
            change = change.max(squared);
            if !stride.in_place {
                unsettled[index] = above::<T, S>(squared, settled);
            }
            (if partial.is_none() { new } else { start + moved * blend }).store::<T, S>(&mut next.impulses[index]);
            let mass = if frozen.is_some() { TRUE_MASS } else { STEP_MASS };
            self.scatter(simd, index, [moved * blend, roll_move], mass, &mut next.rows);
        }
        Totals {
            sums: [sum::<T, S>(travel), sum::<T, S>(alignment), 0.0],
            largest: [largest::<T, S>(change), 0.0, 0.0],
        }
    }
}
