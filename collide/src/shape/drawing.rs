//! Shapes as triangles, for pictures.

use std::f64::consts::TAU;

use super::{BOX, Shape, Topology, box_corners};
use crate::polygon::fan;
use maths::Vec3;

/// The steps round a sphere's equator. From there to a pole it takes a quarter as many.
const STEPS: u32 = 16;

impl Shape {
    /// The surface in the shape's frame, with corners anticlockwise from outside. Corners that meet are equal. A
    /// clump's spheres are drawn whole. The number of triangles does not depend on the shape's sizes.
    pub fn triangles(&self) -> Vec<[[f64; 3]; 3]> {
        match self {
            Self::Sphere { radius } => capsule(Vec3::ZERO, *radius, 0.0),
            Self::Capsule { radius, length } => capsule(Vec3::ZERO, *radius, *length),
            Self::Cuboid { size } => polyhedron(&BOX, &box_corners(*size), 1.0),
            Self::Hull { hull, scale } => polyhedron(&hull.0.topology, &hull.0.corners, *scale),
            Self::Clump { clump, scale } => clump
                .0
                .balls
                .iter()
                .flat_map(|ball| capsule(Vec3(ball.centre) * *scale, ball.radius * scale, 0.0))
                .collect(),
        }
    }
}

fn polyhedron(topology: &Topology, corners: &[Vec3], scale: f64) -> Vec<[[f64; 3]; 3]> {
    topology.faces.iter().flat_map(|face| fan(face)).map(|triangle| triangle.map(|k| (corners[k] * scale).0)).collect()
}

fn capsule(centre: Vec3, radius: f64, length: f64) -> Vec<[[f64; 3]; 3]> {
    let sincos = |step: u32| libm::sincos(TAU * f64::from(step % STEPS) / f64::from(STEPS));
    // The radius and height of each ring, from the top pole down.
    let upper = (0..=STEPS / 4).map(sincos).map(|(sine, cosine)| [radius * sine, 0.5 * length + radius * cosine]);
    let lower = upper.clone().rev().skip(usize::from(length == 0.0)).map(|[ring, height]| [ring, -height]);
    let rings: Vec<[f64; 2]> = upper.chain(lower).collect();
    let at =
        |[ring, height]: [f64; 2], (sine, cosine): (f64, f64)| (centre + Vec3([ring * cosine, ring * sine, height])).0;
    let mut triangles: Vec<[[f64; 3]; 3]> = Vec::new();
    for [left, right] in (0..STEPS).map(|step| [sincos(step), sincos(step + 1)]) {
        for &[above, below] in rings.array_windows() {
            triangles.extend((below[0] > 0.0).then(|| [at(above, left), at(below, left), at(below, right)]));
            triangles.extend((above[0] > 0.0).then(|| [at(above, left), at(below, right), at(above, right)]));
        }
    }
    triangles
}
