//! A box, hull or capsule at its pose. Unlike a [`Convex`](super::convex::Convex), it places only what is asked for.

use std::sync::LazyLock;

use super::convex::Front;
use crate::Shape;
use crate::pose::Frame;
use crate::shape::{BOX, Corners, Edge, SEGMENT, Topology, box_corners};
use maths::Vec3;

static CUBE: LazyLock<([Vec3; 8], Corners)> = LazyLock::new(|| with_search(box_corners([1.0; 3])));
static CUBE_NORMALS: LazyLock<[[Vec3; 2]; 3]> = LazyLock::new(|| Vec3::AXES.map(|axis| [-axis, axis]));
static ROD: LazyLock<([Vec3; 2], Corners)> = LazyLock::new(|| with_search([-0.5, 0.5].map(|z| Vec3([0.0, 0.0, z]))));

fn with_search<const N: usize>(corners: [Vec3; N]) -> ([Vec3; N], Corners) {
    (corners, Corners::new(&corners))
}

pub(crate) struct Polytope<'a> {
    topology: &'a Topology,
    corners: &'a [Vec3],
    search: &'a Corners,
    normals: &'a [Vec3],
    frame: &'a Frame,
    /// The frame with its axes stretched to the body's size.
    stretched: Frame,
    /// What it is rounded by.
    pub radius: f64,
    /// The radius of a sphere about the centre that lies inside, without the rounding.
    pub inner: f64,
}

impl<'a> Polytope<'a> {
    #[inline(always)]
    pub fn new(shape: &'a Shape, frame: &'a Frame) -> Self {
        let (topology, corners, search, normals, [x, y, z], radius): (_, &[Vec3], _, &[Vec3], _, _) = match shape {
            Shape::Hull { hull: crate::Hull(hull), scale } => {
                (&hull.topology, &hull.corners, &hull.search, &hull.normals, [*scale; 3], 0.0)
            }
            Shape::Cuboid { size } => (&*BOX, &CUBE.0, &CUBE.1, CUBE_NORMALS.as_flattened(), *size, 0.0),
            Shape::Capsule { radius, length } => (&*SEGMENT, &ROD.0, &ROD.1, &[], [*length; 3], *radius),
            Shape::Sphere { .. } | Shape::Clump { .. } => unreachable!("spheres are not treated as polyhedra"),
        };
        let stretched = Frame { centre: frame.centre, axes: [frame.axes[0] * x, frame.axes[1] * y, frame.axes[2] * z] };
        Self { topology, corners, search, normals, frame, stretched, radius, inner: shape.inner_radius() - radius }
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        self.frame.centre
    }

    #[inline]
    pub fn is_segment(&self) -> bool {
        self.normals.is_empty()
    }

    #[inline]
    pub fn last_corner(&self) -> usize {
        self.corners.len() - 1
    }

    #[inline(always)]
    pub fn corner(&self, index: usize) -> Vec3 {
        self.stretched.place(self.corners[index])
    }

    /// The index of the corner farthest along `direction`.
    #[inline(always)]
    pub fn foremost(&self, direction: Vec3) -> usize {
        self.search.foremost(self.stretched.unturn(direction))
    }

    pub fn front(&self, direction: Vec3) -> Front {
        let normal = (!self.is_segment()).then_some(|face: usize| self.frame.turn(self.normals[face]));
        Front::new(self.topology, self.foremost(direction), |index| self.corner(index), normal, direction, self.radius)
    }

    /// Whether all edges fall away from a corner along a unit `direction`, by a sine above `slope`.
    #[inline]
    pub fn is_peak(&self, corner: usize, direction: Vec3, slope: f64) -> bool {
        self.edges_at(corner).fold(true, |is_peak, edge| {
            let along = self.along(edge);
            let fall = along.dot(direction);
            is_peak & (fall * fall > slope * slope * along.squared())
        })
    }

    /// The edge between two corners as a vector, and the squared sine by which its flatter face falls away along a unit
    /// `direction`. `None` if there is no such edge, or it has no faces.
    #[inline]
    pub fn ridge(&self, [from, to]: [usize; 2], direction: Vec3) -> Option<(Vec3, f64)> {
        let edge = self.edges_at(from).find(|edge| edge.ends[0] + edge.ends[1] == from + to)?;
        let local = self.frame.unturn(direction);
        let cosine = self.normals.get(edge.faces[0])?.dot(local).max(self.normals[edge.faces[1]].dot(local));
        Some((self.along(edge), 1.0 - cosine * cosine))
    }

    #[inline]
    fn edges_at(&self, corner: usize) -> impl Iterator<Item = &Edge> {
        self.topology.edges_at[corner].iter().map(|&edge| &self.topology.edges[edge])
    }

    #[inline]
    fn along(&self, edge: &Edge) -> Vec3 {
        self.stretched.turn(self.corners[edge.ends[1]] - self.corners[edge.ends[0]])
    }
}
