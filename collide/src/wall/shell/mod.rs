//! Where two walls meet.
//!
//! Walls are thin, so they meet corner to face and edge to edge. Each is divided into smooth parts. Two parts that
//! are found deep in each other were built that way, as a lid that is wider than its tube, and pass each other by.

mod features;
mod meet;
mod reduce;

use self::features::Features;
use self::meet::Search;
use crate::{Cylinder, Mesh, Obstacle, Plane, Pose};
use maths::Vec3;

/// The overlap from which parts count as built through each other, over the size of the smaller wall.
const DEPTH: f64 = 0.01;
/// The length that stands for an endless cylinder's, in radii.
const ENDLESS: f64 = 1e3;

/// A wall, prepared for meeting other walls.
#[derive(Clone, Debug)]
pub struct Shell {
    planes: Vec<Plane>,
    features: Option<Features>,
    /// What the triangles stand for. Contacts are moved onto it, so that it rolls without bumps.
    cylinder: Option<Cylinder>,
    size: f64,
}

/// A place where two walls touch, or come near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meeting {
    /// The smooth part of each wall that it lies on.
    pub parts: [u32; 2],
    /// The place midway between the two surfaces.
    pub point: [f64; 3],
    /// The unit normal, from the first wall to the second.
    pub normal: [f64; 3],
    /// The distance between the surfaces along the normal; negative where they overlap.
    pub gap: f64,
}

impl Meeting {
    /// A meeting with no gap.
    pub fn new(parts: [u32; 2], point: [f64; 3], normal: [f64; 3]) -> Self {
        Self { parts, point, normal, gap: 0.0 }
    }
}

impl Shell {
    /// Finds the parts, edges and corners of `obstacle`.
    pub fn new(obstacle: &Obstacle) -> Self {
        let cylinder = obstacle.as_cylinder().copied();
        let drawn = cylinder.and_then(|tube| {
            let half_length = if tube.half_length.is_finite() { tube.half_length } else { ENDLESS * tube.radius };
            let tube = Cylinder { half_length, ..tube };
            Mesh::new(tube.triangles(tube.extent()?)).ok()
        });
        let endless = cylinder.map_or(f64::INFINITY, |tube| 2.0 * tube.radius);
        Self {
            planes: obstacle.as_planes().unwrap_or_default().to_vec(),
            features: drawn.or_else(|| obstacle.as_mesh().cloned()).map(Features::new),
            size: obstacle.bounds().map_or(endless, |(min, max)| (Vec3(max) - Vec3(min)).length()),
            cylinder,
        }
    }

    /// The overlap from which two walls count as built through each other: 1% of the smaller one's size.
    pub fn depth([first, second]: [&Self; 2]) -> f64 {
        Some(DEPTH * first.size.min(second.size)).filter(|depth| depth.is_finite()).unwrap_or(0.0)
    }

    /// The radius about `point` of its own frame that holds the wall, or its section if it is a cylinder without ends.
    /// It is 0 for planes.
    pub fn reach(&self, point: [f64; 3]) -> f64 {
        self.features.as_ref().map_or(0.0, |features| (features.centre - Vec3(point)).length() + self.size)
    }

    /// A few meetings within `margin` for each pair of parts, which span the area where they touch.
    ///
    /// A thin wall that has sunk into another could be on either side of it. The `known` meetings of a moment before
    /// settle that, or else the walls' centres, or last the direction that leads `apart` from the first to the second.
    pub fn meet(shells: [&Self; 2], poses: [Pose; 2], margin: f64, known: &[Meeting], apart: [f64; 3]) -> Vec<Meeting> {
        let frames = poses.map(|pose| pose.frame(Vec3::ZERO));
        let search = Search { shells, frames, margin, depth: Self::depth(shells), known, apart: Vec3(apart) };
        reduce::reduce(search.run(), search.depth)
    }
}
