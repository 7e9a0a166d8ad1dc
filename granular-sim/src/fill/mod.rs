//! Places bodies at random without overlap, in linear time.
//!
//! Each cell of a fill's box scatters its share of the spheres from its own random stream. Spheres that overlap then
//! push each other apart, all at once, until none do. Adding spheres one at a time jams at 38% solid, and far sooner
//! in a small box; pushing does not. Fills of similar size settle together, so that a mixture reaches what one fill
//! does, and much smaller spheres then go around them. A dense fill is pushed with momentum, to a hair's breadth.
//!
//! Other shapes go as the balls around them while those have room, and are otherwise grown as [`solids`].
//!
//! Random numbers are keyed by cell or by id, and pushes are added as integers, so neither threads nor ranks change
//! a bit.

mod compartments;
pub(crate) mod lattice;
mod neighbours;
mod proportions;
mod relax;
mod room;
mod site;
mod slabs;
mod solids;
mod swell;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use collide::Ball;
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body, Domain, Shape};

use self::relax::{Manner, Overlap};
pub(crate) use self::site::Fill;
use self::slabs::Slabs;
use crate::cover::cover;
use crate::error::{Error, Result};

/// Fills settle together while the sizes of their largest bodies are within this factor.
const SIMILAR_SIZE: f64 = 3.0;
/// The solid fraction from which loose pushing is not worth trying.
const DENSE_FRACTION: f64 = 0.45;
/// The solid fraction of the balls around other shapes up to which those are worth trying.
const ROOMY_FRACTION: f64 = 0.36;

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
    fills.sort_by(|a, b| b.largest_size().total_cmp(&a.largest_size()));
    let mut rest: &[Fill<'_>] = &fills;
    while let Some(first) = rest.first() {
        let similar = rest.partition_point(|fill| fill.largest_size() * SIMILAR_SIZE >= first.largest_size());
        let batch = rest.split_off(..similar).unwrap_or_default();
        let slabs = Slabs::new(batch, domain, group);
        let is_round = |body: Body| matches!(body.shape, Shape::Sphere { .. });
        match settle_as_balls(batch, bodies, &slabs) {
            Some(Ok(grains)) => grains.iter().for_each(|grain| bodies.push(batch[grain.fill as usize].body(grain))),
            Some(Err(jam)) if batch.iter().all(Fill::is_round) && !group.any(!bodies.iter().all(is_round)) => {
                return Err(jam);
            }
            _ => solids::grow(batch, bodies, &slabs)?.into_iter().for_each(|body| bodies.push(body)),
        }
    }
    Ok(())
}

/// `None` if the balls around other shapes than spheres are too crowded to be worth trying.
fn settle_as_balls(batch: &[Fill<'_>], bodies: &Bodies, slabs: &Slabs<'_>) -> Option<Result<Vec<Grain>>> {
    let fraction_at = |point: [f64; 3]| -> f64 {
        batch.iter().filter(|fill| fill.region().contains(point)).map(Fill::ball_fraction).sum()
    };
    let fraction = batch.iter().map(|fill| fraction_at(fill.region().middle())).fold(0.0, f64::max);
    let are_round = batch.iter().all(Fill::is_round);
    let is_tight = !are_round && (fraction > ROOMY_FRACTION || !batch.iter().all(|fill| fill.has_room_for_balls));
    if is_tight || batch.iter().any(|fill| crowding(fill, bodies, slabs) > ROOMY_FRACTION) {
        return None;
    }
    let (domain, radius) = (slabs.domain, batch.iter().map(Fill::largest_radius).fold(0.0, f64::max));
    let near =
        |ball: &Ball| batch.iter().any(|fill| fill.region().images(domain, ball.centre, ball.radius).next().is_some());
    let balls = |body: Body| cover(&body, radius, near).map(|ball| Ball { centre: domain.wrap(ball.centre).0, ..ball });
    let obstacles = slabs.share_obstacles(bodies.iter().flat_map(balls));
    // Shapes have another way to go, so they give up as soon as the largest fill would.
    let count = if are_round { batch.iter().map(Fill::count).sum() } else { u64::MAX };
    let attempt = |manner: Manner| separate(batch, &obstacles, manner, manner.patience(count), slabs);
    Some(match fraction {
        _ if !are_round => attempt(Manner::Loose),
        DENSE_FRACTION.. => attempt(Manner::Dense),
        _ => attempt(Manner::Loose).or_else(|_| attempt(Manner::Dense)),
    })
}

/// The share of the box of `fill` that the balls around earlier shapes take. Each counts for at most a fiftieth, since a
/// few large bodies are cheap to cover with smaller balls, and many are not. Collective.
fn crowding(fill: &Fill<'_>, bodies: &Bodies, slabs: &Slabs<'_>) -> f64 {
    // Integers add up alike on any ranks.
    const QUANTA: f64 = 1e12;
    let is_inside = |body: &Body| fill.region().contains(slabs.domain.wrap(body.position).0);
    let shaped = bodies.iter().filter(|body| !matches!(body.shape, Shape::Sphere { .. })).filter(is_inside);
    let share = |body: Body| (Shape::sphere(body.shape.bounding_radius()).volume() / fill.region().volume()).min(0.02);
    slabs.group.sum(shaped.map(|body| (share(body) * QUANTA) as u64).sum()) as f64 / QUANTA
}

fn separate(
    batch: &[Fill<'_>],
    obstacles: &[Ball],
    manner: Manner,
    patience: u64,
    slabs: &Slabs<'_>,
) -> Result<Vec<Grain>> {
    let (group, mut grains): (&Group, Vec<Grain>) = (slabs.group, Vec::new());
    for (index, fill) in batch.iter().enumerate() {
        grains.par_extend(fill.scatter(index as u64, 1.0, group));
    }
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
            let stuck = grains.iter().zip(&overlaps).filter(|&(_, &overlap)| overlap != Overlap::None);
            return Err(jam(batch, stuck.map(|(grain, _)| grain), !obstacles.is_empty(), group));
        }
        let jammed = stalled > 0 && stalled % 8 == 0;
        grains.par_iter_mut().zip(overlaps).for_each(|(grain, overlap)| {
            batch[grain.fill as usize].shake(grain, overlap, round, manner, jammed);
        });
    }
    Ok(grains)
}

/// The error for a `batch` of which this rank's grains that are `stuck` found no room. Collective.
fn jam<'a>(batch: &[Fill<'_>], stuck: impl Iterator<Item = &'a Grain>, has_obstacles: bool, group: &Group) -> Error {
    let mut counts = vec![0; batch.len()];
    stuck.for_each(|grain| counts[grain.fill as usize] += 1);
    group.all_reduce_each(&mut counts, |a: u64, b| a + b);
    let worst = (0..batch.len()).max_by_key(|&index| counts[index]).unwrap_or(0);
    batch[worst].jammed(counts[worst], batch.len() > 1 || group.any(has_obstacles))
}
