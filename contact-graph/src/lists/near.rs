//! Lists the bodies that could reach each wall.

use std::ops::Range;

use collide::paths::WallPath;
use collide::{Ball, Domain, Pose, Shape};
use maths::vector::{Vector, add, scale, squared, sub};
use rayon::prelude::*;

use crate::graph::ContactGraph;
use crate::paths::{Listed, Paths, WallSide, are_joined};

/// A fixed body that a wall overlaps by this many radii was built through it, and does not hold it.
const BUILT_IN: f64 = 0.1;
/// So many bodies, which are neighbours along the Morton curve, are first tried together against a mesh.
const RUNS: [usize; 2] = [48, 6];

impl ContactGraph {
    /// Makes the next [`find_near_walls`](Self::find_near_walls) renew the list of every wall.
    pub fn forget_walls(&mut self) {
        self.listed_walls.clear();
    }

    /// Renews the lists of the walls that have another path, or none since the candidates were found.
    pub fn find_near_walls(&mut self, paths: &Paths<'_>, envelopes: &[Ball]) {
        let now: Vec<Listed> = paths.walls.iter().map(Listed::of).collect();
        let due: Vec<usize> = (0..now.len()).filter(|&wall| self.listed_walls.get(wall) != Some(&now[wall])).collect();
        self.listed_walls = now;
        if due.is_empty() {
            return;
        }
        self.tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
            tile.near.resize_with(paths.walls.len(), Vec::new);
            let mut copies = Vec::new();
            for &index in &due {
                let (wall, own) =
                    (&paths.walls[index], if paths.walls[index].active { tile.own_bodies() } else { 0..0 });
                let near = &mut tile.near[index];
                near.clear();
                for body in shortlist(&wall.path, paths, envelopes, own.clone()).into_iter().flatten() {
                    let member = (body - own.start) as u32;
                    let fixed = paths.matter[body].inverse_mass == 0.0;
                    if fixed && wall.inverse_mass == 0.0
                        || are_joined(paths.joined, [wall.part, paths.matter[body].part])
                    {
                        continue;
                    }
                    let reach =
                        Ball { radius: envelopes[body].radius + paths.margin.unwrap_or(0.0), ..envelopes[body] };
                    copies.clear();
                    reached(&wall.path, paths.domain, reach, paths.balls[body].radius, &mut copies);
                    if fixed {
                        copies.retain(|&image| can_hold(wall, image, paths, body, envelopes[body].radius));
                    }
                    near.extend(copies.iter().map(|&image| (member, image)));
                }
            }
        });
    }
}

/// Those runs of the `bodies` that are worth trying one by one.
fn shortlist(wall: &WallPath, paths: &Paths<'_>, envelopes: &[Ball], bodies: Range<usize>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::from([bodies]);
    for size in RUNS.into_iter().filter(|_| wall.obstacle.as_mesh().is_some()) {
        let split = |run: Range<usize>| run.clone().step_by(size).map(move |first| first..run.end.min(first + size));
        runs = runs.into_iter().flat_map(split).filter(|run| may_reach(wall, paths, &envelopes[run.clone()])).collect();
    }
    runs
}

/// Whether any copy of a wall could reach any of some `envelopes`, as one search can show if they lie together.
fn may_reach(wall: &WallPath, paths: &Paths<'_>, envelopes: &[Ball]) -> bool {
    let around = wall.around(envelopes, paths.margin.unwrap_or(0.0));
    let is_wide = |axis: usize| paths.domain.period(axis).is_some_and(|[min, max]| around.radius > max - min);
    wall.repeats_in(paths.domain) && (0..3).any(is_wide) || any_reached(wall, paths.domain, around, 0.0, |_| true)
}

/// Lists the copies of a wall that an envelope reaches, counted from the cell that its body's centre is in.
#[inline]
fn reached(wall: &WallPath, domain: &Domain, envelope: Ball, radius: f64, copies: &mut Vec<[i32; 3]>) {
    any_reached(wall, domain, envelope, radius, |image| {
        copies.push(image);
        false
    });
    if copies.len() > 1 {
        copies.sort_unstable();
        copies.dedup();
    }
}

/// Whether any of those copies passes a `test`, which may be shown one twice.
#[inline]
fn any_reached(
    wall: &WallPath,
    domain: &Domain,
    envelope: Ball,
    radius: f64,
    mut test: impl FnMut([i32; 3]) -> bool,
) -> bool {
    if !wall.repeats_in(domain) {
        return wall.reaches(envelope) && test([0; 3]);
    }
    let mut from = |centre: Vector| {
        let mut near = wall.images_near(domain, Ball { centre, ..envelope });
        near.any(|image| wall.reaches(Ball { centre: sub(centre, domain.shift(image)), ..envelope }) && test(image))
    };
    // The centre may cross a face while the envelope lasts. A ball has copies within two of its radii.
    let stray = Ball { radius: 0.5 * (envelope.radius - radius), ..envelope };
    wall.could_reach(domain, envelope)
        && (from(envelope.centre)
            || domain.has_copies(stray)
                && domain
                    .images(stray.centre, 2.0 * stray.radius)
                    .any(|cell| from(add(stray.centre, domain.shift(cell)))))
}

/// Whether a fixed body, whose envelope has this `reach`, could stand in the way of a copy of a wall.
fn can_hold(wall: &WallSide, image: [i32; 3], paths: &Paths<'_>, body: usize, reach: f64) -> bool {
    let (WallPath { obstacle, start, end, .. }, ball, mut points) = (&wall.path, paths.balls[body], Vec::new());
    let position = sub(paths.domain.wrap(ball.centre).0, paths.domain.shift(image));
    let (shape, radius, pose) = match paths.solid(body) {
        Some(solid) => (solid.shape.clone(), solid.radius, Pose { position, orientation: paths.swings[body].start }),
        None => (Shape::sphere(ball.radius), ball.radius, Pose::at(position)),
    };
    let pose = start.local_pose(&pose);
    let stir = squared(sub(end.to_local(position), pose.position)).sqrt();
    obstacle.contacts(&shape, &pose, reach - ball.radius + stir, &mut points);
    points.iter().all(|point| point.gap > -BUILT_IN.max(2.0 * paths.max_overlap) * radius)
        && points.iter().any(|point| {
            wall.yields_at(
                scale(start.rotation.apply(point.normal), -1.0),
                sub(start.to_world(point.point), start.pivot),
            )
        })
}
