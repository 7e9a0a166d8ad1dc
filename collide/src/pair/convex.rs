//! A convex body at its place: a box, hull, triangle or segment (its *core*), rounded by a radius.

use smallvec::SmallVec;

use crate::Shape;
use crate::mesh::Facet;
use crate::polygon::{Polygon, sides};
use crate::pose::Frame;
use crate::shape::{BOX, Edge, SEGMENT, TRIANGLE, Topology, box_corners};
use maths::Vec3;

pub(crate) struct Convex<'a> {
    pub topology: &'a Topology,
    pub corners: SmallVec<[Vec3; 32]>,
    pub normals: SmallVec<[Vec3; 64]>,
    pub centre: Vec3,
    pub radius: f64,
    /// The radius of a sphere about the centre that lies in the core.
    pub inner: f64,
    /// The length that tolerances are shares of. A wall's triangle leaves that to the grain.
    pub size: f64,
}

/// What a core shows to something that lies in a given direction.
pub(crate) struct Front {
    /// The flattest edge at the foremost corner.
    pub edge: [Vec3; 2],
    /// The flatter face at that edge, or the edge if there are no faces.
    pub outline: Polygon,
    pub face: Option<usize>,
    /// The face's normal, or zero.
    pub normal: Vec3,
    pub radius: f64,
}

impl<'a> Convex<'a> {
    /// A body without corners, to be filled in place: it is too large to move cheaply.
    #[inline]
    pub fn new() -> Self {
        let (corners, normals): (SmallVec<[Vec3; 32]>, SmallVec<[Vec3; 64]>) = Default::default();
        Self { topology: &SEGMENT, corners, normals, centre: Vec3::ZERO, radius: 0.0, inner: 0.0, size: f64::INFINITY }
    }

    /// Becomes a box, capsule or hull. Spheres and clumps have their own paths.
    pub fn set(&mut self, shape: &'a Shape, frame: &Frame) -> &Self {
        (self.centre, self.size) = (frame.centre, shape.inner_radius());
        match shape {
            Shape::Cuboid { size } => {
                (self.topology, self.inner) = (&BOX, self.size);
                self.corners.extend_from_slice(&box_corners(*size).map(|corner| frame.place(corner)));
                self.normals.extend_from_slice(frame.axes.map(|axis| [-axis, axis]).as_flattened());
            }
            Shape::Hull { hull, scale } => {
                (self.topology, self.inner) = (&hull.0.topology, self.size);
                self.corners.extend(hull.0.corners.iter().map(|&corner| frame.place(corner * *scale)));
                self.normals.extend(hull.0.normals.iter().map(|&normal| frame.turn(normal)));
            }
            Shape::Capsule { radius, length } => {
                self.set_segment([-0.5, 0.5].map(|end| frame.centre + frame.axes[2] * (end * length)), *radius);
            }
            Shape::Sphere { .. } | Shape::Clump { .. } => unreachable!("spheres are not treated as polyhedra"),
        }
        self
    }

    pub fn set_segment(&mut self, ends: [Vec3; 2], radius: f64) -> &Self {
        (self.centre, self.radius, self.size) = ((ends[0] + ends[1]) * 0.5, radius, radius);
        self.corners.extend_from_slice(&ends);
        self
    }

    pub fn set_triangle(&mut self, facet: &Facet) -> &Self {
        (self.topology, self.centre) = (&TRIANGLE, facet.corners[0]);
        self.corners.extend_from_slice(&facet.corners);
        self.normals.extend_from_slice(&[facet.normal, -facet.normal]);
        self
    }

    /// The least of `direction · corner`.
    #[inline]
    pub fn lowest(&self, direction: Vec3) -> f64 {
        self.corners.iter().map(|corner| corner.dot(direction)).fold(f64::INFINITY, |a, b| if b < a { b } else { a })
    }

    /// The index of the corner farthest along `direction`.
    #[inline]
    pub fn foremost(&self, direction: Vec3) -> usize {
        highest(self.corners.iter().map(|corner| corner.dot(direction))).0
    }

    /// `normal · x` on the plane of a face.
    #[inline]
    pub fn level(&self, face: usize) -> f64 {
        self.normals[face].dot(self.corners[self.topology.faces[face][0]])
    }

    #[inline]
    pub fn ends(&self, edge: &Edge) -> [Vec3; 2] {
        [self.corners[edge.ends[0]], self.corners[edge.ends[1]]]
    }

    /// Whether `point` lies straight above or below a face.
    pub fn is_over(&self, face: usize, point: Vec3) -> bool {
        sides(&self.topology.faces[face]).all(|[from, to]| {
            (self.corners[to] - self.corners[from]).cross(self.normals[face]).dot(point - self.corners[from]) <= 0.0
        })
    }

    pub fn front(&self, direction: Vec3) -> Front {
        let normal = (!self.normals.is_empty()).then_some(|face: usize| self.normals[face]);
        Front::new(self.topology, self.foremost(direction), |index| self.corners[index], normal, direction, self.radius)
    }
}

impl Front {
    /// That at the `foremost` corner of a core with each `corner` and, if it has faces, each `normal`.
    #[inline(always)]
    pub fn new(
        topology: &Topology,
        foremost: usize,
        corner: impl Fn(usize) -> Vec3,
        normal: Option<impl Fn(usize) -> Vec3>,
        direction: Vec3,
        radius: f64,
    ) -> Self {
        let (edges, peak) = (&topology.edges_at[foremost], corner(foremost));
        let flatness = |&edge: &usize| {
            let [from, to] = topology.edges[edge].ends;
            let along = corner(from + to - foremost) - peak;
            -along.dot(direction) * along.dot(direction) / along.squared()
        };
        let edge = &topology.edges[edges[highest(edges.iter().map(flatness)).0]];
        let face = normal.map(|normal| {
            let [left, right] = [(edge.faces[0], normal(edge.faces[0])), (edge.faces[1], normal(edge.faces[1]))];
            if right.1.dot(direction) > left.1.dot(direction) { right } else { left }
        });
        let corners: &[usize] = face.map_or(&edge.ends, |(face, _)| &topology.faces[face]);
        Self {
            edge: [corner(edge.ends[0]), corner(edge.ends[1])],
            outline: corners.iter().map(|&index| corner(index)).collect(),
            face: face.map(|(face, _)| face),
            normal: face.map_or(Vec3::ZERO, |(_, normal)| normal),
            radius,
        }
    }
}

/// The index and value of the first of the highest values.
#[inline]
pub(crate) fn highest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub(crate) fn on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    // `max` turns the NaN of a segment without length into 0.
    let share = ((point - from).dot(to - from) / (to - from).squared()).max(0.0);
    from + (to - from) * share.min(1.0)
}

/// The nearest points of two segments.
#[inline]
pub(crate) fn between_segments(a: [Vec3; 2], b: [Vec3; 2]) -> [Vec3; 2] {
    let (along_a, along_b) = (a[1] - a[0], b[1] - b[0]);
    // Cross products, unlike the usual determinant, stay accurate for segments that are nearly parallel.
    let across = along_a.cross(along_b);
    let share = ((b[0] - a[0]).cross(along_b).dot(across) / across.squared()).max(0.0);
    let on_b = on_segment(b, a[0] + along_a * share.min(1.0));
    [on_segment(a, on_b), on_b]
}
