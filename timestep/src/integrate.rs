//! Applies a solved step to the bodies and walls, and measures its energy.

use contact_model::rotate;
use rayon::prelude::*;

use crate::bodies::Twist;
use crate::motion::GRAIN;
use crate::ranks::sum_tiles;
use crate::state::State;
use crate::vector::{add, scale, squared};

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
    let State { group, bodies, motion, neighbours, world, .. } = state;
    motion.walls.iter().zip(&mut world.walls).for_each(|(course, wall)| course.apply(wall));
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
