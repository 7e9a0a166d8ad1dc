//! Applies the solved motion to the bodies and walls.

use collide::paths::Swing;
use contact_model::Twist;
use maths::rotate;
use maths::vector::{add, scale, squared};
use partition::Group;
use rayon::prelude::*;

use crate::bodies::Bodies;
use crate::motion::{GRAIN, Motion};
use crate::ranks::sum_tiles;
use crate::world::World;

/// A solid sphere's moment of inertia over m r².
pub(crate) const SPHERE_INERTIA: f64 = 0.4;

/// Moves own bodies and ghosts along their paths, and turns those that are not spheres.
pub(crate) fn advance_poses(bodies: &mut Bodies, motion: &mut Motion) {
    let columns = (&mut bodies.balls, &motion.travel).into_par_iter().with_min_len(GRAIN);
    columns.for_each(|(ball, &travel)| ball.centre = add(ball.centre, travel));
    let columns = (&mut bodies.orientations, &bodies.rotors, &motion.swings).into_par_iter();
    columns.with_min_len(GRAIN / 8).for_each(|(orientation, rotor, &Swing { start, end, .. })| {
        if rotor.is_some() && start != end {
            *orientation = end;
        }
    });
    motion.swings.iter_mut().for_each(|swing| *swing = Swing::still(swing.end));
}

/// Keeps the angular momentum of the bodies that are about to be turned without a step.
pub(crate) fn carry_spins(bodies: &mut Bodies, motion: &mut Motion) {
    for ((twist, rotor), &Swing { start, end, .. }) in bodies.twists.iter_mut().zip(&bodies.rotors).zip(&motion.swings)
    {
        if let Some(rotor) = rotor.as_ref().filter(|_| start != end) {
            twist.spin = rotor.tumbler.carry(twist.spin, start, end);
        }
    }
}

/// Deforms the cell for `time`.
pub(crate) fn advance_cell(world: &mut World, bodies: &mut Bodies, motion: &Motion, time: f64) {
    let later = motion.domain.after(time);
    if later != world.domain {
        world.searched.get_or_insert(world.domain);
        (world.domain, bodies.domain) = (later, later);
    }
}

pub(crate) fn advance_joints(world: &mut World, motion: &Motion) {
    world.joints.iter_mut().zip(&motion.joints).for_each(|(joint, load)| joint.position = load.position);
}

/// Moves the walls and the joints to the end of the step.
pub(crate) fn advance_walls(world: &mut World, motion: &Motion) {
    motion.walls.iter().zip(&mut world.walls).for_each(|(course, wall)| course.apply(wall));
    advance_joints(world, motion);
    world.wall_contacts =
        motion.bearings.iter().map(|bearing| bearing.contact).chain(motion.idle_bearings.iter().copied()).collect();
}

/// Gives the bodies their new velocities, and moves and turns them. Returns the kinetic energy, added up in tiles of `size`.
pub(crate) fn advance_bodies(group: &Group, bodies: &mut Bodies, motion: &mut Motion, size: usize, step: f64) -> f64 {
    let Bodies { twists, orientations, matter, balls, rotors, .. } = bodies;
    let tiles = (twists.par_chunks_mut(size), orientations.par_chunks_mut(size)).into_par_iter();
    let energies = tiles.enumerate().map(|(tile, (twists, orientations))| {
        let mut doubled: f64 = 0.0;
        for ((twist, orientation), body) in twists.iter_mut().zip(&*orientations).zip(tile * size..) {
            let (inverse_mass, radius) = (matter[body].inverse_mass, balls[body].radius);
            if inverse_mass == 0.0 {
                continue;
            }
            let late =
                motion.struck.get(body).filter(|struck| motion.impacted && struck.rounds > 0).map(|struck| struck.late);
            let (free, total) = (
                late.map_or(motion.free[body], |late| motion.free[body].plus(&late, 1.0)),
                &motion.body_impulses[body],
            );
            let (spin, turning) = if let Some(Some(rotor)) = rotors.get(body) {
                let spin = add(
                    free.spin,
                    rotor.turning_at(*orientation).spin_from_scaled_impulse(total.angular, inverse_mass),
                );
                let Swing { start, end, .. } = motion.swings[body];
                // A body keeps its angular momentum as it turns. After an impact it has not turned with its final spin.
                let spin = match late {
                    _ if start == end => spin,
                    Some(_) => rotor.tumbler.carry_energy(spin, start, end),
                    None => rotor.tumbler.carry(spin, start, end),
                };
                (spin, rotor.tumbler.doubled_energy(end, spin))
            } else {
                let spin = add(free.spin, scale(total.angular, inverse_mass / (SPHERE_INERTIA * radius)));
                (spin, SPHERE_INERTIA * radius * radius * squared(spin))
            };
            *twist = Twist { velocity: add(free.velocity, scale(total.linear, inverse_mass)), spin };
            doubled += (squared(twist.velocity) + turning) / inverse_mass;
        }
        // A loop of its own is short enough for the CPU to overlap several bodies.
        for ((orientation, twist), matter) in orientations.iter_mut().zip(&*twists).zip(&matter[tile * size..]) {
            if matter.shaped == 0 && matter.inverse_mass > 0.0 {
                *orientation = rotate(*orientation, twist.spin, step);
            }
        }
        [0.5 * doubled]
    });
    let energy = sum_tiles(group, energies.collect::<Vec<[f64; 1]>>())[0];
    advance_poses(bodies, motion);
    energy
}
