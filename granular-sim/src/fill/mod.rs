//! Places spheres at random without overlap, in linear time.
//!
//! Each cell of a fill's box scatters its share of the spheres from its own random stream. Spheres that overlap then
//! push each other apart, all at once, until none do. Adding spheres one at a time jams at 38% solid, and far sooner
//! in a small box; pushing does not. Fills of similar size settle together, so that a mixture reaches what one fill
//! does, and much smaller spheres then go around them. A dense fill is pushed with momentum, to a hair's breadth.
//!
//! Random numbers are keyed by cell or by id, and pushes are added as integers, so neither threads nor ranks change
//! a bit.

mod compartments;
pub(crate) mod lattice;
mod neighbours;
mod relax;
mod room;
mod site;
mod slabs;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use collide::Ball;
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body, Domain};

use self::relax::{Manner, Overlap};
pub(crate) use self::site::Fill;
use self::slabs::Slabs;
use crate::error::Result;
use crate::shapes::cover;

/// Fills settle together while their largest radii are within this factor.
const SIMILAR_SIZE: f64 = 3.0;
/// The solid fraction from which loose pushing is not worth trying.
const DENSE_FRACTION: f64 = 0.45;

/// A sphere that is still free to move.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grain {
    ball: Ball,
    id: u64,
    /// Its index in the batch.
    fill: u64,
}

/// Adds this rank's share of `fills` to `bodies`, clear of every rank's bodies. Collective.
pub(crate) fn place(mut fills: Vec<Fill<'_>>, bodies: &mut Bodies, domain: &Domain, group: &Group) -> Result<()> {
    fills.sort_by(|a, b| b.largest_radius().total_cmp(&a.largest_radius()));
    let mut rest: &[Fill<'_>] = &fills;
    while let Some(first) = rest.first() {
        let similar: usize =
            rest.partition_point(|fill| fill.largest_radius() * SIMILAR_SIZE >= first.largest_radius());
        let batch: &[Fill<'_>] = rest.split_off(..similar).unwrap_or_default();
        for grain in settle(batch, bodies, domain, group)? {
            bodies.push(batch[grain.fill as usize].body(&grain));
        }
    }
    Ok(())
}

fn settle(batch: &[Fill<'_>], bodies: &Bodies, domain: &Domain, group: &Group) -> Result<Vec<Grain>> {
    let slabs = Slabs::new(batch, domain, group);
    let radius: f64 = batch.iter().map(Fill::largest_radius).fold(0.0, f64::max);
    let near =
        |ball: &Ball| batch.iter().any(|fill| fill.region().images(domain, ball.centre, ball.radius).next().is_some());
    let balls = |body: Body| cover(&body, radius, near).map(|ball| Ball { centre: domain.wrap(ball.centre).0, ..ball });
    let obstacles: Vec<Ball> = slabs.share_obstacles(bodies.iter().flat_map(balls));
    let fraction_at = |point: [f64; 3]| -> f64 {
        batch.iter().filter(|fill| fill.region().contains(point)).map(Fill::fraction).sum()
    };
    let dense: bool = batch.iter().any(|fill| fraction_at(fill.region().middle()) >= DENSE_FRACTION);
    let attempt = |manner: Manner| separate(batch, &obstacles, manner, &slabs);
    if dense { attempt(Manner::Dense) } else { attempt(Manner::Loose).or_else(|_| attempt(Manner::Dense)) }
}

fn separate(batch: &[Fill<'_>], obstacles: &[Ball], manner: Manner, slabs: &Slabs<'_>) -> Result<Vec<Grain>> {
    let (group, mut grains): (&Group, Vec<Grain>) = (slabs.group, Vec::new());
    for (index, fill) in batch.iter().enumerate() {
        grains.par_extend(fill.scatter(index as u64, group));
    }
    let patience: u64 = manner.patience(batch.iter().map(Fill::count).sum());
    let (mut least, mut stalled): (u64, u64) = (u64::MAX, 0);
    for round in 1.. {
        grains.par_iter_mut().for_each(|grain| grain.ball.centre = slabs.domain.wrap(grain.ball.centre).0);
        slabs.migrate(&mut grains);
        let (overlaps, left) = relax::round(&mut grains, obstacles, (manner, round), batch, slabs);
        if left == 0 {
            break;
        }
        (least, stalled) = if (left as f64) < 0.9 * least as f64 { (left, 0) } else { (least, stalled + 1) };
        if stalled > patience {
            let mut stuck: Vec<u64> = vec![0; batch.len()];
            let overlapping = grains.iter().zip(&overlaps).filter(|&(_, &overlap)| overlap != Overlap::None);
            overlapping.for_each(|(grain, _)| stuck[grain.fill as usize] += 1);
            group.all_reduce_each(&mut stuck, |a, b| a + b);
            let worst: usize = (0..batch.len()).max_by_key(|&index| stuck[index]).unwrap_or(0);
            return Err(batch[worst].jammed(stuck[worst], batch.len() > 1 || group.any(!obstacles.is_empty())));
        }
        let jammed: bool = stalled > 0 && stalled % 8 == 0;
        grains.par_iter_mut().zip(overlaps).for_each(|(grain, overlap)| {
            batch[grain.fill as usize].shake(grain, overlap, round, manner, jammed);
        });
    }
    Ok(grains)
}
