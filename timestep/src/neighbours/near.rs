//! Lists the bodies that could reach each wall.

use collide::{Ball, Domain, Pose};
use maths::vector::{Vector, add, scale, squared, sub};
use rayon::prelude::*;

use super::images::images;
use crate::state::State;
use crate::walls::Course;
use crate::{Bodies, Wall};

/// A fixed body that a wall overlaps by this many radii was built through it, and does not hold it.
const BUILT_IN: f64 = 0.1;

/// Renews the lists of the walls that move or have changed, or with `all` of every wall.
pub(crate) fn find_near_walls(state: &mut State, all: bool) {
    let State { world, bodies, motion, neighbours, settings, .. } = state;
    neighbours.stale_walls.resize(world.walls.len(), true);
    let mut due = Vec::new();
    for ((index, stale), course) in neighbours.stale_walls.iter_mut().enumerate().zip(&motion.walls) {
        let moves = course.moves || world.walls[index].yields();
        if std::mem::replace(stale, moves) | moves | all {
            due.push(index);
        }
    }
    if due.is_empty() {
        return;
    }
    let (padding, built_in) = (settings.margin.unwrap_or(0.0), BUILT_IN.max(2.0 * settings.max_overlap));
    neighbours.tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
        tile.near.resize_with(world.walls.len(), Vec::new);
        let mut copies = Vec::new();
        for &index in &due {
            let (wall, course, near) = (&world.walls[index], &motion.walls[index], &mut tile.near[index]);
            near.clear();
            for (&body, member) in tile.bodies[..if wall.active { tile.own } else { 0 }].iter().zip(0..) {
                let (body, fixed) = (body as usize, bodies.matter[body as usize].inverse_mass == 0.0);
                if fixed && course.inverse_mass == 0.0 {
                    continue;
                }
                let Ball { centre, radius } = bodies.envelopes[body];
                copies.clear();
                reached(
                    wall,
                    course,
                    &world.domain,
                    Ball { centre, radius: radius + padding },
                    bodies.balls[body].radius,
                    &mut copies,
                );
                if fixed {
                    copies.retain(|&image| can_hold(wall, course, bodies, body, world.domain.shift(image), built_in));
                }
                near.extend(copies.iter().map(|&image| (member, image)));
            }
        }
    });
}

/// Lists the copies of a wall that an envelope reaches, counted from the cell that its body's centre is in.
#[inline]
fn reached(wall: &Wall, course: &Course, domain: &Domain, envelope: Ball, radius: f64, copies: &mut Vec<[i32; 3]>) {
    let reaches = |centre: Vector| {
        let (start, mut reach) = (course.start.to_local(centre), envelope.radius);
        if course.moves {
            reach += squared(sub(course.end.to_local(centre), start)).sqrt();
        }
        wall.obstacle.distance(start, reach) < reach
    };
    if !domain.is_periodic() {
        return copies.extend(reaches(envelope.centre).then_some([0; 3]));
    }
    // The centre may cross a face while the envelope lasts.
    for cell in [[0; 3]].into_iter().chain(images(domain, envelope.centre, envelope.radius - radius)) {
        let centre = add(envelope.centre, domain.shift(cell));
        let near = course.images_near(domain, centre, envelope.radius);
        copies.extend(near.filter(|&image| reaches(sub(centre, domain.shift(image)))));
    }
    copies.sort_unstable();
    copies.dedup();
}

/// Whether a fixed body could stand in the way of the copy of a wall at `shift`.
fn can_hold(wall: &Wall, course: &Course, bodies: &Bodies, body: usize, shift: Vector, built_in: f64) -> bool {
    let (Ball { centre, radius }, mut points) = (bodies.balls[body], Vec::new());
    let position = sub(bodies.domain.wrap(centre).0, shift);
    let pose = course.start.local_pose(&Pose { position, orientation: bodies.orientations[body] });
    let stir = squared(sub(course.end.to_local(position), pose.position)).sqrt();
    wall.obstacle.contacts(&bodies.shape(body), &pose, bodies.envelopes[body].radius - radius + stir, &mut points);
    points.iter().all(|point| point.gap > -built_in * bodies.radius(body))
        && points.iter().any(|point| {
            let normal = scale(course.start.rotation.apply(point.normal), -1.0);
            course.yields_at(normal, sub(course.start.to_world(point.point), course.start.pivot))
        })
}
