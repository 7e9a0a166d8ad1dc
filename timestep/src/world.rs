//! Everything but the bodies: gravity, materials and walls. Every rank holds all of it.

use collide::Plane;
use contact_model::Materials;

use crate::SetupError;
use crate::bodies::LARGEST;

/// A body of prescribed motion, whose load is reported after each step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    planes: Vec<Plane>,
    /// Its number in the world's materials.
    pub material: usize,
    /// The point that its torque is taken about.
    pub pivot: [f64; 3],
}

impl Wall {
    /// A wall at rest, solid behind each of `planes`.
    pub fn new(planes: Vec<Plane>, material: usize) -> Self {
        Self { planes, material, pivot: [0.0; 3] }
    }
}

/// What the bodies move in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct World {
    /// The acceleration of a free body.
    pub gravity: [f64; 3],
    /// The materials of bodies and walls.
    pub materials: Materials,
    /// The walls, in the order of their loads in a report.
    pub walls: Vec<Wall>,
}

/// One plane of a wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub(crate) plane: Plane,
    pub(crate) wall: u32,
    /// Its place among the wall's planes.
    pub(crate) feature: u32,
}

impl World {
    /// A world with no walls, and the Earth's gravity along −z in SI units.
    pub fn new(materials: Materials) -> Self {
        Self { gravity: [0.0, 0.0, -9.81], materials, walls: Vec::new() }
    }

    pub(crate) fn faces(&self) -> Vec<Face> {
        let mut faces: Vec<Face> = Vec::new();
        for (Wall { planes, .. }, wall) in self.walls.iter().zip(0..) {
            faces.extend(planes.iter().zip(0..).map(|(&plane, feature)| Face { plane, wall, feature }));
        }
        faces
    }

    pub(crate) fn validate(&self) -> Result<(), SetupError> {
        let usable = |vector: [f64; 3]| vector.iter().all(|part| part.abs() < LARGEST);
        if !usable(self.gravity) {
            return Err(SetupError::Gravity { value: self.gravity });
        }
        for (index, wall) in self.walls.iter().enumerate() {
            if self.materials.get(wall.material).is_none() {
                return Err(SetupError::Wall { index, reason: format!("there is no material {}", wall.material) });
            }
            if !usable(wall.pivot) || !wall.planes.iter().all(|plane| usable(plane.point())) {
                let reason: String = format!("its pivot and points must be finite and below {LARGEST:e}");
                return Err(SetupError::Wall { index, reason });
            }
        }
        Ok(())
    }
}
