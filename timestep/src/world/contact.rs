//! What walls remember of each other.

/// Where two walls touched, or came near, in the last step. The next step starts from its force, and learns from it
/// which side of a thin wall the other is on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallContact {
    /// Their places in the world's walls.
    pub walls: [usize; 2],
    /// The smooth part of each that it lies on.
    pub parts: [u32; 2],
    /// Its place, in the first wall's image of the cell.
    pub point: [f64; 3],
    /// The unit normal, from the first to the second.
    pub normal: [f64; 3],
    /// The force on the second, without that of impacts.
    pub force: [f64; 3],
}

impl WallContact {
    /// A contact with these fields, and no force.
    pub fn new(walls: [usize; 2], parts: [u32; 2], point: [f64; 3], normal: [f64; 3]) -> Self {
        Self { walls, parts, point, normal, force: [0.0; 3] }
    }
}
