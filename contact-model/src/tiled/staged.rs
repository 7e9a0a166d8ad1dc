//! The sweep over [contacts of any kind](super::general), in the stages of that over [round](super::round::sweep) ones.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdFloat};

use super::Totals;
use super::cone::{Limit, project, project_rolling};
use super::general::Contacts;
use super::round::{MEAN_MOBILITY, RUN, STEP_MASS, TRUE_MASS};
use super::spring::strength;
use super::stride::Stride;
use super::tile::Point;
use super::wide::{Eight, Real, Vectors, above, largest, splat, sum};

/// The sliding or the rolling rows of a batch between the stages.
#[derive(Clone, Copy)]
struct Block<W> {
    /// The relative velocity, then the step before projection, then the change of impulse.
    vector: Vectors<W>,
    /// The extrapolated impulse.
    start: Vectors<W>,
    stiffness: W,
    /// The squared length of that step, then the factor that projects it.
    length: W,
}

#[derive(Clone, Copy)]
struct Staged<W> {
    sliding: Block<W>,
    rolling: Block<W>,
    /// Along the normal: the inverse step length and the step length,
    stiffness: W,
    step: W,
    /// the extrapolated impulse, the relative velocity, and the new impulse from the cone's apex.
    start: W,
    approach: W,
    pressed: W,
}

impl<T: Real> Contacts<T> {
    /// Takes one projected step from the `current` impulses, and writes the new ones over those of `next`.
    ///
    /// A Jacobi sweep is one with `frozen` rows.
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
        let stride = *stride;
        let [zero, one] = [splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0)];
        let (settled, nothing) = (splat::<T, S>(simd, stride.settled), Vectors([zero; 3]));
        let block = Block { vector: nothing, start: nothing, stiffness: zero, length: zero };
        let idle = Staged {
            sliding: block,
            rolling: block,
            stiffness: zero,
            step: zero,
            start: zero,
            approach: zero,
            pressed: zero,
        };
        let (mut staged, [mut travel, mut alignment, mut change]) = ([idle; RUN], [zero; 3]);

        for visit in 0..runs.len() {
            let run = stride.run(runs, visit);
            let rolls = self.rolling_friction(run.start).is_some();
            for (stage, index) in staged.iter_mut().zip(run.clone()) {
                self.look(simd, &stride, index, frozen.unwrap_or(&next.rows), stage);
            }
            for (stage, index) in staged.iter_mut().zip(run.clone()) {
                let (batch, sliding) = (&self.batches[index], &mut stage.sliding);
                let (normal, compliance) = (Vectors::load(simd, &batch.normal), batch.spring.compliance.load(simd));
                let start = stride.start(simd, Vectors::load(simd, &current.impulses[index]), &next.impulses[index]);
                let (along, approach, across) =
                    (start.dot(normal), sliding.vector.dot(normal), one / sliding.stiffness);
                let kept = one - compliance * across;
                sliding.vector = start * kept - sliding.vector * across - normal * (along * kept - approach * across);
                (sliding.start, sliding.length) = (start, sliding.vector.dot(sliding.vector));
                (stage.start, stage.approach, stage.step) = (along, approach, one / stage.stiffness);
                stage.pressed =
                    along + self.cohesion(simd, index) - (approach + batch.spring.deflection(simd, along)) * stage.step;
                if rolls {
                    let rolling = &mut stage.rolling;
                    let start = stride.start(simd, Vectors::load(simd, &current.rolls[index]), &next.rolls[index]);
                    rolling.vector = start - (rolling.vector + start * compliance) * (one / rolling.stiffness);
                    (rolling.start, rolling.length) = (start, rolling.vector.dot(rolling.vector));
                }
            }
            for (stage, index) in staged.iter_mut().zip(run.clone()) {
                self.project(simd, &stride, index, stage);
            }
            for (stage, index) in staged.iter_mut().zip(run.clone()) {
                let (batch, sliding, rolling) = (&self.batches[index], &mut stage.sliding, &mut stage.rolling);
                let blend = stride.blend::<T, S>(simd, unsettled[index]);
                let (normal, along) = (Vectors::load(simd, &batch.normal), stage.pressed - self.cohesion(simd, index));
                let (new, roll) = (normal * along + sliding.vector * sliding.length, rolling.vector * rolling.length);
                if stride.observed {
                    let mut squared = zero;
                    if rolls {
                        let moved = roll - rolling.start;
                        let correction = moved * rolling.stiffness;
                        travel += correction.dot(moved);
                        alignment += correction.dot(roll - Vectors::load(simd, &current.rolls[index]));
                        squared = correction.dot(correction);
                    }
                    let (moved, excess) = (new - sliding.start, stage.stiffness - sliding.stiffness);
                    let correction = moved * sliding.stiffness + normal * ((along - stage.start) * excess);
                    travel += correction.dot(moved);
                    alignment += correction.dot(new - Vectors::load(simd, &current.impulses[index]));
                    squared = batch.spring.counted(simd, squared + correction.dot(correction), stage.approach);
                    (change, unsettled[index]) = (change.max(squared), above::<T, S>(squared, settled));
                }
                if rolls {
                    rolling.go_to(roll, blend).store::<T, S>(&mut next.rolls[index]);
                }
                sliding.go_to(new, blend).store::<T, S>(&mut next.impulses[index]);
            }
            let mass = if frozen.is_some() { TRUE_MASS } else { STEP_MASS };
            for (stage, index) in staged.iter().zip(run) {
                self.scatter(simd, index, [stage.sliding.vector, stage.rolling.vector], mass, &mut next.rows);
            }
        }
        Totals {
            sums: [sum::<T, S>(travel), sum::<T, S>(alignment), 0.0],
            largest: [largest::<T, S>(change), 0.0, 0.0],
        }
    }

    /// Sets a batch's relative velocities and inverse step lengths.
    #[inline(always)]
    fn look<S: Simd>(&self, simd: S, stride: &Stride, index: usize, rows: &[Eight<T>], stage: &mut Staged<T::Wide<S>>) {
        let seen = self.gather(simd, index, rows);
        let [mut along, mut across, mut rolling] = self.stiffness(simd, index, &seen);
        if !stride.safe {
            let (by_mass, constant) = (T::narrow(stride.by_mass / MEAN_MOBILITY), T::narrow(stride.constant));
            // Where a wall yields along one direction, a third of the trace would make the step diverge.
            let least = along.max(across) * T::narrow(0.55);
            along = self.mean_mobility(simd, index, &seen, STEP_MASS).max(least) * by_mass + constant;
            (across, rolling) = (along, rolling * by_mass + constant);
        }
        let compliance = self.batches[index].spring.compliance.load(simd);
        (stage.stiffness, stage.sliding.stiffness, stage.rolling.stiffness) =
            (along + compliance, across + compliance, rolling + compliance);
        (stage.sliding.vector, stage.rolling.vector) = (seen.velocity, seen.rolling);
    }

    /// Sets a batch's new normal impulses, and the factors that bring its other steps within their limits.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, stride: &Stride, index: usize, stage: &mut Staged<T::Wide<S>>) {
        let is_relaxed = stride.weight > 0.0;
        let sliding = stage.sliding.limit(self.batches[index].friction.load(simd), stage.step, is_relaxed);
        let pressed = [stage.pressed, strength(simd, &self.strengths, index)];
        let Some(friction) = self.rolling_friction(index) else {
            (stage.pressed, stage.sliding.length) = project::<T, S>(simd, pressed, &sliding);
            return;
        };
        let rolling = stage.rolling.limit(friction.load(simd), stage.step, is_relaxed);
        (stage.pressed, stage.sliding.length, stage.rolling.length) =
            project_rolling::<T, S>(simd, pressed, &sliding, &rolling);
    }
}

impl<W> Block<W> {
    #[inline(always)]
    fn limit<S: Simd>(&self, friction: W, step: W, is_relaxed: bool) -> Limit<W>
    where
        W: SimdFloat<S>,
    {
        Limit { length: self.length.sqrt(), friction, weight: is_relaxed.then_some(self.stiffness * step) }
    }

    /// Goes this share of the way to the `new` impulses, or all of it, and returns where it ends.
    #[inline(always)]
    fn go_to<S: Simd>(&mut self, new: Vectors<W>, blend: Option<W>) -> Vectors<W>
    where
        W: SimdFloat<S>,
    {
        self.vector = new - self.start;
        let Some(blend) = blend else { return new };
        self.vector = self.vector * blend;
        self.start + self.vector
    }
}
