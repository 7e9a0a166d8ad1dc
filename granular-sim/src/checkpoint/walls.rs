//! What the steps change about a wall. The rest of it follows from the scene.

use serde::{Deserialize, Serialize};
use timestep::{Wall, WallContact};

/// These names are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WallState {
    pub anchor: [f64; 3],
    pub pivot: [f64; 3],
    pub orientation: [f64; 4],
    pub velocity: [f64; 3],
    pub spin: [f64; 3],
    pub active: bool,
}

impl WallState {
    pub fn of(&Wall { anchor, pivot, orientation, velocity, spin, active, .. }: &Wall) -> Self {
        Self { anchor, pivot, orientation, velocity, spin, active }
    }

    pub fn restore(&self, wall: &mut Wall) {
        (wall.anchor, wall.pivot, wall.orientation) = (self.anchor, self.pivot, self.orientation);
        (wall.velocity, wall.spin, wall.active) = (self.velocity, self.spin, self.active);
    }
}

/// Where two walls met. These names are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WallContactState {
    walls: [usize; 2],
    parts: [u32; 2],
    point: [f64; 3],
    normal: [f64; 3],
    force: [f64; 3],
}

impl WallContactState {
    pub fn of(&WallContact { walls, parts, point, normal, force, .. }: &WallContact) -> Self {
        Self { walls, parts, point, normal, force }
    }

    pub fn restore(&self) -> WallContact {
        let mut contact = WallContact::new(self.walls, self.parts, self.point, self.normal);
        contact.force = self.force;
        contact
    }
}
