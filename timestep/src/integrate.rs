//! Applies a solved step to the bodies, and measures its loads and energy.

use contact_model::rotate;
use rayon::prelude::*;

use crate::WallLoad;
use crate::bodies::Twist;
use crate::motion::GRAIN;
use crate::neighbours::{Side, Tile};
use crate::ranks::sum_tiles;
use crate::state::State;
use crate::vector::{Vector, add, cross, scale, squared, sub};

/// A solid sphere's moment of inertia over m r².
const SPHERE_INERTIA: f64 = 0.4;

/// Moves own bodies and ghosts along their paths.
pub(crate) fn advance_positions(state: &mut State) {
    let columns = (&mut state.bodies.balls, &state.motion.travel).into_par_iter().with_min_len(GRAIN);
    columns.for_each(|(ball, &travel)| ball.centre = add(ball.centre, travel));
}

/// Gives the bodies their new velocities, and moves and turns them by those. Returns the kinetic energy.
pub(crate) fn integrate(state: &mut State, step: f64) -> f64 {
    advance_positions(state);
    let State { group, bodies, motion, neighbours, .. } = state;
    let size: usize = neighbours.tiling().size;
    let tiles = (bodies.twists.par_chunks_mut(size), bodies.orientations.par_chunks_mut(size)).into_par_iter();
    let energies = tiles.enumerate().map(|(tile, (twists, orientations))| {
        let mut doubled: f64 = 0.0;
        for ((twist, orientation), body) in twists.iter_mut().zip(orientations).zip(tile * size..) {
            let (inverse_mass, radius): (f64, f64) = (bodies.matter[body].inverse_mass, bodies.balls[body].radius);
            if inverse_mass == 0.0 {
                continue;
            }
            let (free, kick) = (&motion.free[body], &motion.kicks[body]);
            *twist = Twist {
                velocity: add(free.velocity, scale(kick.linear, inverse_mass)),
                spin: add(free.spin, scale(kick.angular, inverse_mass / (SPHERE_INERTIA * radius))),
            };
            *orientation = rotate(*orientation, twist.spin, step);
            doubled +=
                (squared(twist.velocity) + SPHERE_INERTIA * radius * radius * squared(twist.spin)) / inverse_mass;
        }
        [0.5 * doubled]
    });
    sum_tiles(group, energies.collect::<Vec<[f64; 1]>>())[0]
}

/// Adds `share` of the contacts' forces to the walls' loads. The bodies must not have moved yet.
pub(crate) fn add_wall_loads(state: &State, share: f64, loads: &mut [WallLoad]) {
    let State { group, world, faces, bodies, neighbours, .. } = state;
    let of_tile = |tile: &Tile| -> Vec<[Vector; 2]> {
        let mut sums: Vec<[Vector; 2]> = vec![[[0.0; 3]; 2]; world.walls.len()];
        for place in tile.places[tile.body_pairs()..].iter().filter_map(|place| place.checked_sub(1)) {
            let contact = &tile.contacts[place as usize];
            let (body, Side::Face(face)) = tile.sides(contact.candidate) else { continue };
            let (wall, ball) = (faces[face].wall as usize, &bodies.balls[body]);
            let arm: Vector = add(sub(ball.centre, world.walls[wall].pivot), scale(contact.normal, ball.radius));
            sums[wall] = [add(sums[wall][0], contact.force), add(sums[wall][1], cross(arm, contact.force))];
        }
        sums
    };
    let tiles: Vec<Vec<[Vector; 2]>> = neighbours.tiles.par_iter().map(of_tile).collect();
    for (wall, load) in loads.iter_mut().enumerate() {
        let sums: [f64; 6] = sum_tiles(group, tiles.iter().map(|sums| bytemuck::cast(sums[wall])));
        let [force, torque]: [Vector; 2] = bytemuck::cast(sums);
        (load.force, load.torque) = (add(load.force, scale(force, share)), add(load.torque, scale(torque, share)));
    }
}
