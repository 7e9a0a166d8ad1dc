//! What the bodies do to the walls.

use rayon::prelude::*;

use crate::neighbours::Tile;
use crate::ranks::sum_tiles;
use crate::state::State;
use crate::vector::{Vector, add, cross, dot, scale};

/// The mean force and torque that the bodies put on a wall during a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WallLoad {
    /// The force.
    pub force: [f64; 3],
    /// The torque about the wall's pivot.
    pub torque: [f64; 3],
}

impl WallLoad {
    /// This load plus `share` of another.
    pub(crate) fn plus(&self, other: &Self, share: f64) -> Self {
        Self { force: add(self.force, scale(other.force, share)), torque: add(self.torque, scale(other.torque, share)) }
    }

    /// Its power on a wall with these velocities.
    pub(crate) fn power(&self, twist: &crate::bodies::Twist) -> f64 {
        dot(self.force, twist.velocity) + dot(self.torque, twist.spin)
    }
}

/// The load of the present contact forces on each wall. Collective.
pub(crate) fn loads(state: &State) -> Vec<WallLoad> {
    let walls: usize = state.world.walls.len();
    let of_tile = |tile: &Tile| -> Vec<[Vector; 2]> {
        let mut sums: Vec<[Vector; 2]> = vec![[[0.0; 3]; 2]; walls];
        let first: usize = tile.points.partition_point(|point| (point.link.members[1] as usize) < tile.bodies.len());
        for point in &tile.points[first..] {
            let [force, torque]: &mut [Vector; 2] = &mut sums[point.link.members[1] as usize - tile.bodies.len()];
            *force = add(*force, point.force);
            *torque = add(*torque, add(cross(point.arms[1], point.force), point.torque));
        }
        sums
    };
    let tiles: Vec<Vec<[Vector; 2]>> = state.neighbours.tiles.par_iter().map(of_tile).collect();
    let of_wall = |wall: usize| -> WallLoad {
        let sums: [f64; 6] = sum_tiles(&state.group, tiles.iter().map(|sums| bytemuck::cast(sums[wall])));
        let [force, torque]: [Vector; 2] = bytemuck::cast(sums);
        WallLoad { force, torque }
    };
    (0..walls).map(of_wall).collect()
}
