//! A scene as pictures see it.

use collide::Pose;
use granular_io::{Poses, Prop, Scenery};
use timestep::{Wall, World};

use super::Scene;

impl Scene {
    /// Frames are numbered in this `tick`.
    pub(crate) fn scenery(&self, tick: f64) -> Scenery {
        let World { gravity, walls, domain, .. } = self.world();
        Scenery {
            gravity,
            step: tick,
            periods: [0, 1, 2].map(|axis| domain.period(axis)),
            materials: self.material_names.0.clone(),
            walls: walls.into_iter().map(|wall| Prop::Shape(wall.obstacle)).collect(),
        }
    }
}

pub(crate) fn wall_poses(world: &World) -> Poses {
    let pose = |wall: &Wall| Pose { position: wall.place([0.0; 3]), orientation: wall.orientation };
    world.walls.iter().map(|wall| wall.active.then(|| pose(wall))).collect()
}
