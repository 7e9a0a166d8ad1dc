//! The vectorised passes over contacts between solid spheres, eight at a time.
//!
//! A body is one row, (v, r ω, w′, w), where w is its inverse mass and w′ the one that sets step lengths. With n from
//! body a to body b, the relative velocity at the contact is u = (v_b − v_a) − (r_a ω_a + r_b ω_b) × n. Rows are added
//! before they are transposed, and changes are scaled after, so eight contacts take two transposes and not four.
//!
//! For solid spheres the diagonal block of A is diag(w, 3.5 w, 3.5 w) with w = w_a + w_b. It is the same for any choice
//! of tangents, so impulses stay in the world frame.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, u32x8};

use super::Totals;
use super::cone::{Limit, project};
use super::spring::{Spring, strength};
use super::stride::Stride;
use super::wide::{Eight, LANES, Real, Vectors, above, largest, splat, sum};
use crate::simd::prefetch;
use crate::turning::SPIN_MOBILITY;

/// The tangent entries of the diagonal block over its normal entry.
pub(super) const TANGENT_MOBILITY: f64 = 1.0 + SPIN_MOBILITY;
/// The mean of its diagonal over its normal entry.
pub(super) const MEAN_MOBILITY: f64 = (1.0 + 2.0 * TANGENT_MOBILITY) / 3.0;

/// Where a row holds w′.
pub(super) const STEP_MASS: usize = 6;
/// Where a row holds w.
pub(super) const TRUE_MASS: usize = 7;

/// Eight contacts that share no moving body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Batch<T> {
    pub(super) rows: [[u32; LANES]; 2],
    pub(super) normal: [Eight<T>; 3],
    /// The part of the gradient that no impulse changes: the slack along the normal, the drift, and the spring's anchor.
    pub(super) offset: [Eight<T>; 3],
    pub(super) friction: Eight<T>,
    pub(super) spring: Spring<T>,
}

/// The rows of a batch, known to be among so many. Checking them one by one slows a sweep by a tenth.
pub(super) struct Ends<'a>(&'a [[u32; LANES]; 2], usize);

impl<'a> Ends<'a> {
    #[inline(always)]
    pub(super) fn of<T, S: Simd>(simd: S, batch: &'a Batch<T>, count: usize) -> Self {
        let highest = u32x8::load_array_ref(simd, &batch.rows[0]).max(u32x8::load_array_ref(simd, &batch.rows[1]));
        assert!(highest.simd_lt(u32x8::splat(simd, count as u32)).all_true(), "a batch has a row that its tile lacks");
        Self(&batch.rows, count)
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn row(&self, end: usize, lane: usize) -> usize {
        let row = self.0[end][lane] as usize;
        // SAFETY: `of` found every row below the count cut to 32 bits, and the borrow keeps them as they were.
        unsafe { std::hint::assert_unchecked(row < self.1) };
        row
    }
}

pub(super) type Impulses<T> = [Eight<T>; 3];

/// What eight contacts see of their bodies.
pub(super) struct Gathered<W> {
    pub(super) velocity: Vectors<W>,
    step_mass: W,
    pub(super) true_mass: W,
}

#[inline(always)]
pub(super) fn gather<T: Real, S: Simd>(
    simd: S,
    batch: &Batch<T>,
    normal: Vectors<T::Wide<S>>,
    rows: &[Eight<T>],
) -> Gathered<T::Wide<S>> {
    let (signs, ends) = (first_body_signs::<T, S>(simd), Ends::of(simd, batch, rows.len()));
    let mut sums = [signs; LANES];
    for (lane, sum) in sums.iter_mut().enumerate() {
        // A product with ±1 is exact, so fusing it or not gives the same bits.
        *sum = rows[ends.row(0, lane)].load(simd).mul_add(signs, rows[ends.row(1, lane)].load(simd));
    }
    let [vx, vy, vz, sx, sy, sz, step_mass, true_mass] = T::transpose(simd, sums);
    Gathered { velocity: Vectors([vx, vy, vz]) - Vectors([sx, sy, sz]).cross(normal), step_mass, true_mass }
}

/// Applies `impulse` to the second bodies and its opposite to the first, using the inverse mass at `mass` in each row.
#[inline(always)]
fn scatter<T: Real, S: Simd>(
    simd: S,
    batch: &Batch<T>,
    normal: Vectors<T::Wide<S>>,
    impulse: Vectors<T::Wide<S>>,
    mass: usize,
    rows: &mut [Eight<T>],
) {
    let (Vectors([px, py, pz]), Vectors([lx, ly, lz])) = (impulse, impulse.cross(normal));
    let zero = splat::<T, S>(simd, 0.0);
    let spin = splat::<T, S>(simd, SPIN_MOBILITY);
    let (signs, ends) = (first_body_signs::<T, S>(simd), Ends::of(simd, batch, rows.len()));
    let changes = T::transpose(simd, [px, py, pz, lx * spin, ly * spin, lz * spin, zero, zero]);
    for (lane, &change) in changes.iter().enumerate() {
        let first = &mut rows[ends.row(0, lane)];
        first.store::<S>((change * first.0[mass]).mul_add(signs, first.load(simd)));
        let second = &mut rows[ends.row(1, lane)];
        second.store::<S>(second.load(simd) + change * second.0[mass]);
    }
}

#[inline(always)]
fn first_body_signs<T: Real, S: Simd>(simd: S) -> T::Wide<S> {
    let (plus, minus) = (T::narrow(1.0), T::narrow(-1.0));
    T::Wide::load_array(simd, [minus, minus, minus, plus, plus, plus, plus, plus])
}

/// The most batches in a run.
pub(super) const RUN: usize = 16;

/// The batches of some runs. Unlike `flatten`, this is sure to be inlined into a kernel.
pub(super) struct Batches<'a> {
    run: Range<u32>,
    later: std::slice::Iter<'a, Range<u32>>,
}

impl<'a> Batches<'a> {
    /// None of the runs may be empty.
    #[inline(always)]
    pub(super) fn of(runs: &'a [Range<u32>]) -> Self {
        Self { run: 0..0, later: runs.iter() }
    }
}

impl Iterator for Batches<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.run.is_empty() {
            self.run = self.later.next()?.clone();
        }
        self.run.next().map(|index| index as usize)
    }
}

/// A batch between the stages of a sweep.
#[derive(Clone, Copy)]
struct Staged<W> {
    /// The relative velocity, then the tangent part of the step before projection, then the change of impulse.
    vector: Vectors<W>,
    stiffness: W,
    step: W,
    /// The extrapolated impulse, and its normal part.
    start: (Vectors<W>, W),
    along: W,
    /// The normal part of the relative velocity.
    approach: W,
    /// The squared length of the tangent part, then the factor that projects it.
    across: W,
}

/// The batches, their strengths if any has one, and the runs of them to sweep.
type Work<'a, T> = (&'a [Batch<T>], &'a [Eight<T>], &'a [Range<u32>]);

/// Takes one projected step from the `current` impulses, and writes the new ones over the `previous`.
///
/// `rows` hold the extrapolated velocities, and are updated. A `JACOBI` sweep reads `frozen` instead. The totals are the
/// travel and alignment, and the squared change, of [`Progress`](ccp_solvers::backend::Progress). Each batch
/// gets a bit in `unsettled` for each such lane.
///
/// The batches of a run share no moving body, so each stage is done for the whole run before the next. One batch from
/// end to end is a chain of dependent operations too long for the CPU to overlap with the next. Memory would stand idle
/// in most stages, so they fetch the next run.
#[inline(always)]
pub(super) fn sweep<T: Real, S: Simd, const JACOBI: bool>(
    simd: S,
    stride: &Stride,
    (batches, strengths, runs): Work<'_, T>,
    (current, previous): (&[Impulses<T>], &mut [Impulses<T>]),
    (frozen, rows): (&[Eight<T>], &mut [Eight<T>]),
    unsettled: &mut [u8],
) -> Totals {
    // With a copy, the compiler sees that no store changes it.
    let stride = *stride;
    let [zero, one] = [splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0)];
    let (by_mass, constant) = (splat::<T, S>(simd, stride.by_mass), splat::<T, S>(simd, stride.constant));
    let (anisotropy, isotropy) = (splat::<T, S>(simd, stride.anisotropy), splat::<T, S>(simd, 1.0 / stride.anisotropy));
    let (weight, settled) =
        ((stride.weight > 0.0).then_some(splat::<T, S>(simd, stride.weight)), splat::<T, S>(simd, stride.settled));
    let [mut travel, mut alignment, mut change] = [zero; 3];
    let nothing = Vectors([zero; 3]);
    let mut staged = [Staged {
        vector: nothing,
        stiffness: zero,
        step: zero,
        start: (nothing, zero),
        along: zero,
        approach: zero,
        across: zero,
    }; RUN];

    for visit in 0..runs.len() {
        let run = stride.run(runs, visit);
        let unsettled: &mut [u8] = &mut unsettled[run.clone()];
        let (staged, strengths) = (&mut staged[..run.len()], strengths.get(run.clone()).unwrap_or_default());
        let (batches, current, previous) = (&batches[run.clone()], &current[run.clone()], &mut previous[run]);

        for (stage, batch) in staged.iter_mut().zip(batches) {
            let gathered = gather(simd, batch, Vectors::load(simd, &batch.normal), if JACOBI { frozen } else { rows });
            stage.vector = gathered.velocity + Vectors::load(simd, &batch.offset);
            stage.stiffness = gathered.step_mass * by_mass + constant + batch.spring.compliance.load(simd);
        }
        for stage in staged.iter_mut() {
            stage.step = one / stage.stiffness;
        }
        for (index, stage) in staged.iter_mut().enumerate() {
            prefetch(&current[index], RUN);
            prefetch(&previous[index], RUN);
            let (normal, old) = (Vectors::load(simd, &batches[index].normal), Vectors::load(simd, &current[index]));
            let start = stride.start(simd, old, &previous[index]);
            let (start_along, approach, across) = (start.dot(normal), stage.vector.dot(normal), stage.step * isotropy);
            (stage.start, stage.approach) = ((start, start_along), approach);
            let spring = &batches[index].spring;
            let kept = one - spring.compliance.load(simd) * across;
            stage.vector = start * kept - stage.vector * across - normal * (start_along * kept - approach * across);
            stage.along = start_along - (approach + spring.deflection(simd, start_along)) * stage.step;
            stage.across = stage.vector.dot(stage.vector);
        }
        for (index, (stage, batch)) in staged.iter_mut().zip(batches).enumerate() {
            let sliding = Limit { length: stage.across.sqrt(), friction: batch.friction.load(simd), weight };
            let pressed = [stage.along, strength(simd, strengths, index)];
            (stage.along, stage.across) = project::<T, S>(simd, pressed, &sliding);
        }
        for (index, stage) in staged.iter_mut().enumerate() {
            let (normal, (start, start_along)) = (Vectors::load(simd, &batches[index].normal), stage.start);
            let mut new = normal * stage.along + stage.vector * stage.across;
            stage.vector = new - start;
            if stride.observed {
                let correction = stage.vector * (anisotropy * stage.stiffness)
                    - normal * ((stage.along - start_along) * (anisotropy - one) * stage.stiffness);
                travel += correction.dot(stage.vector);
                alignment += correction.dot(new - Vectors::load(simd, &current[index]));
                let squared = batches[index].spring.counted(simd, correction.dot(correction), stage.approach);
                (change, unsettled[index]) = (change.max(squared), above::<T, S>(squared, settled));
            }
            if let Some(blend) = stride.blend::<T, S>(simd, unsettled[index]) {
                stage.vector = stage.vector * blend;
                new = start + stage.vector;
            }
            new.store::<T, S>(&mut previous[index]);
        }
        for (stage, batch) in staged.iter().zip(batches) {
            prefetch(batch, RUN);
            let mass = if JACOBI { TRUE_MASS } else { STEP_MASS };
            scatter(simd, batch, Vectors::load(simd, &batch.normal), stage.vector, mass, rows);
        }
    }
    Totals { sums: [sum::<T, S>(travel), sum::<T, S>(alignment), 0.0], largest: [largest::<T, S>(change), 0.0, 0.0] }
}

/// Adds the effect of `impulses` to `rows`.
#[inline(always)]
pub(super) fn apply<T: Real, S: Simd>(simd: S, batches: &[Batch<T>], impulses: &[Impulses<T>], rows: &mut [Eight<T>]) {
    for (batch, impulse) in batches.iter().zip(impulses) {
        scatter(simd, batch, Vectors::load(simd, &batch.normal), Vectors::load(simd, impulse), TRUE_MASS, rows);
    }
}
