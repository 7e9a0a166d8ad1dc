//! Everything but the bodies: gravity, materials, walls and the cell. Every rank holds all of it.

mod contact;
mod wall;

use collide::Domain;
use contact_model::Materials;

pub use self::contact::WallContact;
pub use self::wall::{Drive, FreeWall, Press, Wall};
use crate::error::{LARGEST, SetupError};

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
    /// The periodic axes. Each period must be at least twice the widest body. A wall that is no wider than the cell
    /// repeats whole; of a wider one, the part in the cell does. Planes should cross the cell's faces squarely.
    pub domain: Domain,
    /// Where the walls met each other in the last step.
    pub wall_contacts: Vec<WallContact>,
}

impl World {
    /// An open world with no walls, and the Earth's gravity along −z in SI units.
    pub fn new(materials: Materials) -> Self {
        Self {
            gravity: [0.0, 0.0, -9.81],
            materials,
            walls: Vec::new(),
            domain: Domain::default(),
            wall_contacts: Vec::new(),
        }
    }

    /// Checks the world, and gives the walls unit orientations.
    pub(crate) fn prepare(&mut self) -> Result<(), SetupError> {
        if !self.gravity.iter().all(|part| part.abs() < LARGEST) {
            return Err(SetupError::Gravity { value: self.gravity });
        }
        self.walls.iter_mut().enumerate().try_for_each(|(index, wall)| wall.prepare(index, &self.materials))
    }

    /// The shortest period, or infinity.
    pub(crate) fn narrowest(&self) -> f64 {
        (0..3).filter_map(|axis| self.domain.period(axis)).map(|[min, max]| max - min).fold(f64::INFINITY, f64::min)
    }
}
