//! The vectorised passes over a tile's contacts, eight at a time.
//!
//! A body is one row, (v, r ω, w′, w), where w is its inverse mass and w′ the one that sets step lengths. With n from
//! body a to body b, the relative velocity at the contact is u = (v_b − v_a) − (r_a ω_a + r_b ω_b) × n. Rows are added
//! before they are transposed, and changes are scaled after, so eight contacts take two transposes and not four.
//!
//! For solid spheres the diagonal block of A is diag(w, 3.5 w, 3.5 w) with w = w_a + w_b. It is the same for any choice
//! of tangents, so impulses stay in the world frame.

use ccp_solvers::Law;
use ccp_solvers::backend::{Length, Order, Sweep};
use fearless_simd::{Simd, SimdBase, SimdFloat};

use super::Totals;
use super::wide::{Eight, LANES, Real, Vectors, splat};

/// m r² over the moment of inertia of a solid sphere.
pub(super) const SPIN_MOBILITY: f64 = 2.5;
/// The tangent entries of the diagonal block over its normal entry.
pub(super) const TANGENT_MOBILITY: f64 = 1.0 + SPIN_MOBILITY;
/// The mean of its diagonal over its normal entry.
const MEAN_MOBILITY: f64 = (1.0 + 2.0 * TANGENT_MOBILITY) / 3.0;

/// Where a row holds w′.
pub(super) const STEP_MASS: usize = 6;
/// Where a row holds w.
pub(super) const TRUE_MASS: usize = 7;

/// Eight contacts that share no moving body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Batch<T> {
    pub(super) rows: [[u32; LANES]; 2],
    pub(super) normal: [Eight<T>; 3],
    pub(super) slack: Eight<T>,
    pub(super) friction: Eight<T>,
}

pub(super) type Impulses<T> = [Eight<T>; 3];

/// What eight contacts see of their bodies.
struct Gathered<W> {
    velocity: Vectors<W>,
    step_mass: W,
    true_mass: W,
}

#[inline(always)]
fn gather<T: Real, S: Simd>(
    simd: S,
    batch: &Batch<T>,
    normal: Vectors<T::Wide<S>>,
    rows: &[Eight<T>],
) -> Gathered<T::Wide<S>> {
    let signs: T::Wide<S> = first_body_signs::<T, S>(simd);
    let mut sums: [T::Wide<S>; LANES] = [signs; LANES];
    for (lane, sum) in sums.iter_mut().enumerate() {
        *sum = rows[batch.rows[0][lane] as usize].load(simd) * signs + rows[batch.rows[1][lane] as usize].load(simd);
    }
    let [vx, vy, vz, sx, sy, sz, step_mass, true_mass] = T::transpose(simd, sums);
    Gathered { velocity: Vectors([vx, vy, vz]) - Vectors([sx, sy, sz]).cross(normal), step_mass, true_mass }
}

/// Applies `impulse` to the second bodies and its opposite to the first, using the inverse mass at `MASS` in each row.
#[inline(always)]
fn scatter<T: Real, S: Simd, const MASS: usize>(
    simd: S,
    batch: &Batch<T>,
    normal: Vectors<T::Wide<S>>,
    impulse: Vectors<T::Wide<S>>,
    rows: &mut [Eight<T>],
) {
    let (Vectors([px, py, pz]), Vectors([lx, ly, lz])) = (impulse, impulse.cross(normal));
    let zero: T::Wide<S> = splat::<T, S>(simd, 0.0);
    let spin: T::Wide<S> = splat::<T, S>(simd, SPIN_MOBILITY);
    let signs: T::Wide<S> = first_body_signs::<T, S>(simd);
    let changes: [T::Wide<S>; LANES] = T::transpose(simd, [px, py, pz, lx * spin, ly * spin, lz * spin, zero, zero]);
    for (lane, &change) in changes.iter().enumerate() {
        let first: &mut Eight<T> = &mut rows[batch.rows[0][lane] as usize];
        first.store::<S>(first.load(simd) + change * signs * first.0[MASS]);
        let second: &mut Eight<T> = &mut rows[batch.rows[1][lane] as usize];
        second.store::<S>(second.load(simd) + change * second.0[MASS]);
    }
}

#[inline(always)]
fn first_body_signs<T: Real, S: Simd>(simd: S) -> T::Wide<S> {
    let (plus, minus): (T, T) = (T::narrow(1.0), T::narrow(-1.0));
    T::Wide::load_array(simd, [minus, minus, minus, plus, plus, plus, plus, plus])
}

/// Projects (`normal`, `tangent`) on the friction cones, and returns the new normal part and the tangent's factor.
///
/// `weight` is the metric's tangent entry over its normal one. At 0 the normal part ignores the tangent, which is
/// Coulomb's law. Nothing divides by μ, so μ = 0 is ordinary.
#[inline(always)]
fn project<T: Real, S: Simd>(
    simd: S,
    normal: T::Wide<S>,
    tangent: Vectors<T::Wide<S>>,
    friction: T::Wide<S>,
    weight: T::Wide<S>,
) -> (T::Wide<S>, T::Wide<S>) {
    let one: T::Wide<S> = splat::<T, S>(simd, 1.0);
    let lean: T::Wide<S> = weight * friction;
    let length: T::Wide<S> = tangent.dot(tangent).sqrt();
    let on_surface: T::Wide<S> = (normal + lean * length) * (one / (one + lean * friction));
    let normal: T::Wide<S> = normal.max(splat::<T, S>(simd, 0.0)).max(on_surface);
    let limit: T::Wide<S> = friction * normal;
    (normal, limit / length.max(T::TINY).max(limit))
}

/// A [`Sweep`] as the kernel's constants. The inverse step lengths are (w′ `by_mass` + `constant`) times 1 along the
/// normal and `anisotropy` across it.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    by_mass: f64,
    constant: f64,
    anisotropy: f64,
    weight: f64,
    pub(super) momentum: f64,
    blend: f64,
    pub(super) order: Order,
}

impl Stride {
    pub(super) fn new(sweep: &Sweep, mass_unit: f64) -> Self {
        let (by_mass, constant, anisotropy): (f64, f64, f64) = match sweep.length {
            Length::Safe => (1.0, 0.0, TANGENT_MOBILITY),
            Length::Trace(omega) => (MEAN_MOBILITY / omega, 0.0, 1.0),
            Length::Uniform(length) => (0.0, mass_unit / length, 1.0),
        };
        let weight: f64 = if sweep.law == Law::Coulomb { 0.0 } else { anisotropy };
        Self { by_mass, constant, anisotropy, weight, momentum: sweep.momentum, blend: sweep.blend, order: sweep.order }
    }
}

/// Takes one projected step from the `current` impulses, and writes the new ones over the `previous`.
///
/// `rows` hold the extrapolated velocities, and are updated. A `JACOBI` sweep reads `frozen` instead. The totals are the
/// travel and alignment, and the squared change, of [`Progress`](ccp_solvers::backend::Progress).
#[inline(always)]
pub(super) fn sweep<T: Real, S: Simd, const JACOBI: bool>(
    simd: S,
    stride: &Stride,
    batches: &[Batch<T>],
    (current, previous): (&[Impulses<T>], &mut [Impulses<T>]),
    (frozen, rows): (&[Eight<T>], &mut [Eight<T>]),
) -> Totals {
    let one: T::Wide<S> = splat::<T, S>(simd, 1.0);
    let [by_mass, constant, anisotropy, isotropy, weight, momentum, blend]: [T; 7] = [
        stride.by_mass,
        stride.constant,
        stride.anisotropy,
        1.0 / stride.anisotropy,
        stride.weight,
        stride.momentum,
        stride.blend,
    ]
    .map(T::narrow);
    let [mut travel, mut alignment, mut change]: [T::Wide<S>; 3] = [splat::<T, S>(simd, 0.0); 3];

    for visit in 0..batches.len() {
        let index: usize = if stride.order == Order::Backward { batches.len() - 1 - visit } else { visit };
        let batch: &Batch<T> = &batches[index];
        let normal = Vectors::load(simd, &batch.normal);
        let Gathered { velocity, step_mass, .. } = gather(simd, batch, normal, if JACOBI { frozen } else { rows });
        let stiffness: T::Wide<S> = step_mass * by_mass + constant;
        let step: T::Wide<S> = one / stiffness;

        let old = Vectors::load(simd, &current[index]);
        let start = old + (old - Vectors::load(simd, &previous[index])) * (one * momentum);
        let (start_normal, approach) = (start.dot(normal), velocity.dot(normal));
        let across: T::Wide<S> = step * isotropy;
        let tangent = start - velocity * across - normal * (start_normal - approach * across);
        let along: T::Wide<S> = start_normal - (approach + batch.slack.load(simd)) * step;
        let (along, shrink) = project::<T, S>(simd, along, tangent, batch.friction.load(simd), one * weight);
        let mut new = normal * along + tangent * shrink;
        let mut moved = new - start;

        let correction =
            (moved * (one * anisotropy) - normal * ((along - start_normal) * (one * anisotropy - one))) * stiffness;
        travel += correction.dot(moved);
        alignment += correction.dot(new - old);
        change = change.max(correction.dot(correction));

        if stride.blend != 1.0 {
            moved = moved * (one * blend);
            new = start + moved;
        }
        new.store::<T, S>(&mut previous[index]);
        if JACOBI {
            scatter::<T, S, TRUE_MASS>(simd, batch, normal, moved, rows);
        } else {
            scatter::<T, S, STEP_MASS>(simd, batch, normal, moved, rows);
        }
    }
    Totals { sums: [sum::<T, S>(travel), sum::<T, S>(alignment), 0.0], largest: [largest::<T, S>(change), 0.0, 0.0] }
}

/// Adds the effect of `impulses` to `rows`.
#[inline(always)]
pub(super) fn apply<T: Real, S: Simd>(simd: S, batches: &[Batch<T>], impulses: &[Impulses<T>], rows: &mut [Eight<T>]) {
    for (batch, impulse) in batches.iter().zip(impulses) {
        scatter::<T, S, TRUE_MASS>(simd, batch, Vectors::load(simd, &batch.normal), Vectors::load(simd, impulse), rows);
    }
}

/// Impulses x and gradients g of eight contacts, each split into its normal and tangent part.
struct Split<W> {
    impulse: (W, Vectors<W>),
    gradient: (W, Vectors<W>),
    friction: W,
    true_mass: W,
}

#[inline(always)]
fn split<T: Real, S: Simd>(
    simd: S,
    law: Law,
    batch: &Batch<T>,
    impulse: &Impulses<T>,
    rows: &[Eight<T>],
) -> Split<T::Wide<S>> {
    let (normal, impulse) = (Vectors::load(simd, &batch.normal), Vectors::load(simd, impulse));
    let Gathered { velocity, true_mass, .. } = gather(simd, batch, normal, rows);
    let (along, approach, friction) = (impulse.dot(normal), velocity.dot(normal), batch.friction.load(simd));
    let sliding = velocity - normal * approach;
    let mut opening: T::Wide<S> = approach + batch.slack.load(simd);
    if law == Law::Coulomb {
        opening += friction * sliding.dot(sliding).sqrt();
    }
    Split { impulse: (along, impulse - normal * along), gradient: (opening, sliding), friction, true_mass }
}

/// Returns the sum and the largest of the squared velocity residuals.
#[inline(always)]
pub(super) fn velocity_residual<T: Real, S: Simd>(
    simd: S,
    law: Law,
    batches: &[Batch<T>],
    impulses: &[Impulses<T>],
    rows: &[Eight<T>],
) -> Totals {
    let one: T::Wide<S> = splat::<T, S>(simd, 1.0);
    let [mut all, mut worst]: [T::Wide<S>; 2] = [splat::<T, S>(simd, 0.0); 2];
    for (batch, impulse) in batches.iter().zip(impulses) {
        let Split { impulse, gradient, friction, true_mass } = split(simd, law, batch, impulse, rows);
        let mobility: T::Wide<S> = true_mass * T::narrow(MEAN_MOBILITY);
        let (along, across) = (impulse.0 * mobility, impulse.1 * mobility);
        let tangent = across - gradient.1;
        let (projected, shrink) = project::<T, S>(simd, along - gradient.0, tangent, friction, one);
        let (along, across) = (along - projected, across - tangent * shrink);
        let squared: T::Wide<S> = along * along + across.dot(across);
        all += squared;
        worst = worst.max(squared);
    }
    Totals { sums: [sum::<T, S>(all), 0.0, 0.0], largest: [largest::<T, S>(worst), 0.0, 0.0] }
}

/// Returns xᵀg, and the largest primal violation, dual violation and |xᵀg| of a contact.
#[inline(always)]
pub(super) fn optimality<T: Real, S: Simd>(
    simd: S,
    law: Law,
    batches: &[Batch<T>],
    impulses: &[Impulses<T>],
    rows: &[Eight<T>],
) -> Totals {
    use fearless_simd::Select;
    let zero: T::Wide<S> = splat::<T, S>(simd, 0.0);
    let [mut gaps, mut primal, mut dual, mut gap]: [T::Wide<S>; 4] = [zero; 4];
    for (batch, impulse) in batches.iter().zip(impulses) {
        let Split { impulse, gradient, friction, .. } = split(simd, law, batch, impulse, rows);
        let product: T::Wide<S> = impulse.0 * gradient.0 + impulse.1.dot(gradient.1);
        let outside: T::Wide<S> = gradient.1.dot(gradient.1).sqrt() - gradient.0 / friction;
        gaps += product;
        primal = primal.max(impulse.1.dot(impulse.1).sqrt() - friction * impulse.0);
        dual = dual.max(friction.simd_gt(zero).select(outside, -gradient.0));
        gap = gap.max(product.abs());
    }
    Totals { sums: [sum::<T, S>(gaps), 0.0, 0.0], largest: [primal, dual, gap].map(largest::<T, S>) }
}

/// Adds the lanes from first to last, which no instruction set's own reduction promises.
#[inline(always)]
fn sum<T: Real, S: Simd>(lanes: T::Wide<S>) -> f64 {
    lanes.to_array().iter().map(|lane| lane.widen()).sum()
}

#[inline(always)]
fn largest<T: Real, S: Simd>(lanes: T::Wide<S>) -> f64 {
    lanes.to_array().iter().fold(0.0, |largest, lane| lane.widen().max(largest))
}
