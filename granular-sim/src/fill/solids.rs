//! Fills with bodies as they are shaped, where the balls around them have no room.
//!
//! Long or flat bodies that are thrown in whole cross each other and lock. So each starts as a seed, and grows while it
//! is pushed and turned out of its neighbours' way. One that is pressed hard shrinks again, until they have made room.

use std::borrow::Borrow;

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Obstacle, Pose};
use granular_io::{Catalogue, ShapeCode};
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body};

use super::slabs::Slabs;
use super::swell::{self, Fit, Placed};
use super::{Fill, Grain, jam};
use crate::error::Result;

/// Progress is a tenth less of what is left to do, or else this much for each body, over its size.
const LEAST_PROGRESS: f64 = 0.05;

/// A body that is still free to move and grow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Solid {
    /// With the ball around it when it is full-grown.
    pub grain: Grain,
    pub orientation: [f64; 4],
    /// The share of its lengths that it has reached.
    pub scale: f64,
    /// Its last shift and turn.
    pub motion: [[f64; 3]; 2],
    /// No point of it has come further in this round.
    pub travel: f64,
}

impl Borrow<Grain> for Solid {
    fn borrow(&self) -> &Grain {
        &self.grain
    }
}

/// A body that was there before, as it is sent to other ranks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Earlier {
    ball: Ball,
    id: u64,
    orientation: [f64; 4],
    shape: ShapeCode,
}

impl Borrow<Ball> for Earlier {
    fn borrow(&self) -> &Ball {
        &self.ball
    }
}

/// This rank's share of the `batch`, clear of every rank's `bodies`. Collective.
pub(super) fn grow(batch: &[Fill<'_>], bodies: &Bodies, slabs: &Slabs<'_>) -> Result<Vec<Body>> {
    let (group, mut solids): (&Group, Vec<Solid>) = (slabs.group, Vec::new());
    for (index, fill) in batch.iter().enumerate() {
        solids.par_extend(fill.scatter(index as u64, fill.seed_scale(), group).map(|grain| seed(grain, fill)));
    }
    let obstacles = obstacles(bodies, batch[0].catalogue, slabs);
    let walls: Vec<Vec<Obstacle>> = batch.iter().map(|fill| fill.room.walls_with(fill.region())).collect();
    let count: u64 = batch.iter().map(Fill::count).sum();
    let (patience, mut least, mut stalled) = ((20_000 / count).clamp(12, 60), f64::INFINITY, 0);
    for round in 1.. {
        solids.par_iter_mut().for_each(|solid| {
            (solid.grain.ball.centre, solid.travel) = (slabs.domain.wrap(solid.grain.ball.centre).0, 0.0);
        });
        slabs.migrate(&mut solids);
        let scales: Vec<f64> = solids.iter().map(|solid| solid.scale).collect();
        let (fits, left) = swell::round(&mut solids, &obstacles, &walls, batch, slabs);
        if left == 0.0 {
            break;
        }
        let has_progressed = left < (0.9 * least).max(least - LEAST_PROGRESS * count as f64);
        (least, stalled) = if has_progressed { (left, 0) } else { (least, stalled + 1) };
        // A last few are not jammed but in pockets, and may need many throws to land outside one.
        let are_few = group.sum(fits.iter().filter(|&&fit| fit != Fit::Done).count() as u64) <= (count / 100).max(8);
        if stalled > patience * if are_few { 5 } else { 1 } {
            let stuck = solids.iter().zip(&fits).filter(|&(_, &fit)| fit != Fit::Done);
            return Err(jam(batch, stuck.map(|(solid, _)| &solid.grain), !obstacles.is_empty(), group));
        }
        solids.par_iter_mut().zip(fits).zip(scales).filter(|((_, fit), _)| *fit != Fit::Done).for_each(
            |((solid, fit), before)| {
                let (grain, fill) = (solid.grain, &batch[solid.grain.fill as usize]);
                let mut random = fill.stream(round, &grain);
                let is_due = (are_few && stalled > 0 && solid.scale < 1.0) || (stalled > 0 && stalled % 4 == 0);
                let is_growing = solid.scale - before > LEAST_PROGRESS * fill.proportions.equivalent;
                let is_caged = is_due && !is_growing && random.uniform() < if are_few { 0.7 } else { 0.3 };
                if fit == Fit::Buried || is_caged {
                    let centre = fill.throw(fill.seed_scale() * grain.ball.radius, &mut random).centre;
                    *solid = seed(Grain { ball: Ball { centre, ..grain.ball }, ..grain }, fill);
                }
            },
        );
    }
    let body = |Solid { grain, orientation, .. }: &Solid| {
        let mut body = batch[grain.fill as usize].body(grain);
        body.orientation = *orientation;
        body
    };
    Ok(solids.iter().map(body).collect())
}

fn seed(grain: Grain, fill: &Fill<'_>) -> Solid {
    Solid { grain, orientation: fill.body(&grain).orientation, scale: fill.seed_scale(), ..Solid::zeroed() }
}

/// The `bodies` of all ranks that this rank's solids may touch. Collective.
fn obstacles(bodies: &Bodies, catalogue: &Catalogue, slabs: &Slabs<'_>) -> Vec<Placed> {
    let pack = |Body { id, shape, position, orientation, .. }: Body| {
        let ball = Ball { centre: slabs.domain.wrap(position).0, radius: shape.bounding_radius() };
        Earlier { ball, id, orientation, shape: catalogue.code(&shape) }
    };
    let unpack = |Earlier { ball, id, orientation, shape }: Earlier| {
        let shape = catalogue.shape(shape, ball.radius).expect("the catalogue gave the code");
        Placed::fixed(id, shape, Pose { position: ball.centre, orientation })
    };
    slabs.share_obstacles(bodies.iter().map(pack)).into_iter().map(unpack).collect()
}
