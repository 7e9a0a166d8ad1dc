//! What the bodies and other walls do to each wall.

use contact_graph::{Point, Tile};
use maths::vector::{Vector, add, cross, dot, scale};
use partition::Group;
use rayon::prelude::*;

use super::{Course, Motion};
use crate::ranks::sum_tiles;

/// The mean force and torque that bodies and other walls put on a wall during a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WallLoad {
    /// The force.
    pub force: [f64; 3],
    /// The torque about the wall's pivot.
    pub torque: [f64; 3],
    /// The power with which the wall works against them, its belt included. It is positive for a stirrer.
    pub power: f64,
}

impl WallLoad {
    /// This load plus `share` of another.
    pub(crate) fn plus(&self, other: &Self, share: f64) -> Self {
        let (force, torque) =
            (add(self.force, scale(other.force, share)), add(self.torque, scale(other.torque, share)));
        Self { force, torque, power: self.power + share * other.power }
    }

    /// Adds a contact's `force` at `arm` and its `torque`.
    fn bear(&mut self, course: &Course, (arm, normal): (Vector, Vector), force: Vector, torque: Vector) {
        let power = -dot(force, course.surface_velocity(&course.twist, arm, normal)) - dot(torque, course.twist.spin);
        *self = self.plus(&Self { force, torque: add(cross(arm, force), torque), power }, 1.0);
    }
}

/// Which forces a load takes in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loads {
    Contacts,
    WithImpacts,
}

/// The load on each wall. Collective.
pub(crate) fn loads(group: &Group, tiles: &[Tile], motion: &Motion, which: Loads) -> Vec<WallLoad> {
    let (courses, impacts) = (&motion.walls, which == Loads::WithImpacts);
    let of_tile = |tile: &Tile| -> Vec<WallLoad> {
        let mut sums = vec![WallLoad::default(); courses.len()];
        let wall_of = |point: &Point| (point.key.members[1] as usize).checked_sub(tile.bodies.len());
        for points in [&tile.points[..], if impacts { &tile.aside.1 } else { &[] }] {
            for point in &points[points.partition_point(|point| wall_of(point).is_none())..] {
                let wall = wall_of(point).expect("the points on walls come last");
                sums[wall].bear(&courses[wall], (point.arms[1], point.normal), point.force, point.torque);
            }
        }
        sums
    };
    let tiles: Vec<Vec<WallLoad>> = tiles.par_iter().map(of_tile).collect();
    let of_wall = |wall: usize| {
        let row = |&WallLoad { force: [a, b, c], torque: [x, y, z], power }: &WallLoad| [a, b, c, x, y, z, power];
        let [a, b, c, x, y, z, power] = sum_tiles(group, tiles.iter().map(|sums| row(&sums[wall])));
        WallLoad { force: [a, b, c], torque: [x, y, z], power }
    };
    let mut loads: Vec<WallLoad> = (0..courses.len()).map(of_wall).collect();
    for bearing in &motion.bearings {
        let force = if impacts { add(bearing.contact.force, bearing.blow) } else { bearing.contact.force };
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let wall = bearing.contact.walls[end];
            loads[wall].bear(&courses[wall], (bearing.arms[end], bearing.contact.normal), scale(force, sign), [0.0; 3]);
        }
    }
    loads
}
