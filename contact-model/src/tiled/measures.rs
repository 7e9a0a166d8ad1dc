//! How far a tile's impulses are from a solution.

use std::ops::Range;

use ccp_solvers::Law;
use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use super::Totals;
use super::cone::{Limit, project, project_rolling};
use super::general::Contacts;
use super::round::{self, Batches, Gathered, MEAN_MOBILITY, TRUE_MASS};
use super::spring::strength;
use super::tile::Point;
use super::wide::{Real, Vectors, above, largest, splat, sum};

/// The sliding or the rolling part of eight contacts' impulses x and gradients g.
struct Part<W> {
    impulse: Vectors<W>,
    gradient: Vectors<W>,
    friction: W,
}

/// Eight contacts' impulses, from the apex of their cones, and their gradients.
struct Split<W> {
    impulse: W,
    gradient: W,
    sliding: Part<W>,
    rolling: Option<Part<W>>,
    /// A third of the trace of the diagonal block.
    mobility: W,
    /// The normal part of the relative velocity and the offset.
    approach: W,
}

#[inline(always)]
fn split<T: Real, S: Simd>(
    simd: S,
    law: Law,
    contacts: &Contacts<T>,
    point: &Point<T>,
    index: usize,
) -> Split<T::Wide<S>> {
    let batch = &contacts.batches[index];
    let (normal, impulse) = (Vectors::load(simd, &batch.normal), Vectors::load(simd, &point.impulses[index]));
    let along = impulse.dot(normal);
    let mut rolling: Option<Part<T::Wide<S>>> = None;
    let compliance = batch.spring.compliance.load(simd);
    let (velocity, mobility, pressed) = if index >= contacts.round() {
        let seen = contacts.gather(simd, index, &point.rows);
        if let Some(friction) = contacts.rolling_friction(index) {
            let impulse = Vectors::load(simd, &point.rolls[index]);
            let gradient = seen.rolling + impulse * compliance;
            rolling = Some(Part { impulse, gradient, friction: friction.load(simd) });
        }
        (seen.velocity, contacts.mean_mobility(simd, index, &seen, TRUE_MASS), along + contacts.cohesion(simd, index))
    } else {
        let Gathered { velocity, true_mass, .. } = round::gather(simd, batch, normal, &point.rows);
        (velocity + Vectors::load(simd, &batch.offset), true_mass * T::narrow(MEAN_MOBILITY), along)
    };
    let approach = velocity.dot(normal);
    let tangent = impulse - normal * along;
    let sliding = Part {
        impulse: tangent,
        gradient: velocity - normal * approach + tangent * compliance,
        friction: batch.friction.load(simd),
    };
    let mut gradient = approach + batch.spring.deflection(simd, along);
    if law == Law::Coulomb {
        gradient += lift::<T, S>(&sliding);
        if let Some(rolling) = &rolling {
            gradient += lift::<T, S>(rolling);
        }
    }
    Split { impulse: pressed, gradient, sliding, rolling, mobility, approach }
}

#[inline(always)]
fn lift<T: Real, S: Simd>(part: &Part<T::Wide<S>>) -> T::Wide<S> {
    part.friction * part.gradient.dot(part.gradient).sqrt()
}

/// Returns a part of x/η − g, and its limit.
#[inline(always)]
fn stepped<S: Simd, W: SimdFloat<S>>(part: &Part<W>, mobility: W, one: W) -> (Vectors<W>, Limit<W>) {
    let stepped = part.impulse * mobility - part.gradient;
    (stepped, Limit { length: stepped.dot(stepped).sqrt(), friction: part.friction, weight: Some(one) })
}

/// Returns the sum and the largest of the squared velocity residuals in `runs`.
///
/// For each of those batches it also sets a bit for each lane above `settled`, and the largest of its lanes.
#[inline(always)]
pub(super) fn velocity_residual<T: Real, S: Simd>(
    simd: S,
    law: Law,
    contacts: &Contacts<T>,
    point: &Point<T>,
    runs: &[Range<u32>],
    (settled, unsettled, of_batches): (f64, &mut [u8], &mut [T]),
) -> Totals {
    let [zero, one] = [splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0)];
    let ([mut all, mut worst], settled) = ([zero; 2], splat::<T, S>(simd, settled));
    for index in Batches::of(runs) {
        let Split { impulse, gradient, sliding, rolling, mobility, approach } =
            split(simd, law, contacts, point, index);
        let (along, (tangent, limit)) = (impulse * mobility, stepped::<S, _>(&sliding, mobility, one));
        let normal = [along - gradient, strength(simd, &contacts.strengths, index) * mobility];
        let (projected, shrink, of_rolling) = if let Some(rolling) = &rolling {
            let (roll, roll_limit) = stepped::<S, _>(rolling, mobility, one);
            let (projected, shrink, roll_shrink) = project_rolling::<T, S>(simd, normal, &limit, &roll_limit);
            let error = rolling.impulse * mobility - roll * roll_shrink;
            (projected, shrink, error.dot(error))
        } else {
            let (projected, shrink) = project::<T, S>(simd, normal, &limit);
            (projected, shrink, zero)
        };
        let (along, across) = (along - projected, sliding.impulse * mobility - tangent * shrink);
        let squared =
            contacts.batches[index].spring.counted(simd, along * along + across.dot(across) + of_rolling, approach);
        all += squared;
        (worst, unsettled[index]) = (worst.max(squared), above::<T, S>(squared, settled));
        of_batches[index] = squared.reduce_max();
    }
    Totals { sums: [sum::<T, S>(all), 0.0, 0.0], largest: [largest::<T, S>(worst), 0.0, 0.0] }
}

/// Returns xᵀg, and the largest primal violation, dual violation and |xᵀg| of a contact.
#[inline(always)]
pub(super) fn optimality<T: Real, S: Simd>(simd: S, law: Law, contacts: &Contacts<T>, point: &Point<T>) -> Totals {
    let zero = splat::<T, S>(simd, 0.0);
    let [mut gaps, mut primal, mut dual, mut gap] = [zero; 4];
    for index in 0..contacts.batches.len() {
        let Split { impulse, mut gradient, sliding, rolling, .. } = split(simd, law, contacts, point, index);
        let mut product = impulse * gradient + sliding.impulse.dot(sliding.gradient);
        primal = primal.max(sliding.impulse.dot(sliding.impulse).sqrt() - sliding.friction * impulse);
        if let Some(rolling) = &rolling {
            product += rolling.impulse.dot(rolling.gradient);
            primal = primal.max(rolling.impulse.dot(rolling.impulse).sqrt() - rolling.friction * impulse);
            gradient -= lift::<T, S>(rolling);
        }
        let outside = sliding.gradient.dot(sliding.gradient).sqrt() - gradient / sliding.friction;
        gaps += product;
        dual = dual.max(sliding.friction.simd_gt(zero).select(outside, -gradient));
        gap = gap.max(product.abs());
    }
    Totals { sums: [sum::<T, S>(gaps), 0.0, 0.0], largest: [primal, dual, gap].map(largest::<T, S>) }
}
