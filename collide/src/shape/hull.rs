//! Convex polyhedra, with whole faces: a cube has six, however its file cut them up.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Corners, Topology, quickhull};
use crate::ShapeError;
use crate::error::check_position;
use crate::moments::{Integrals, Moments};
use crate::polygon::{fan, sides};
use crate::tree::Extent;
use maths::Vec3;

/// Points this near a plane lie in it, as a share of half the hull's extent.
const FLAT: f64 = 2e-6;

/// The data that copies of a convex hull share.
#[derive(Clone)]
pub struct Hull(pub(crate) Arc<Polyhedron>);

pub(crate) struct Polyhedron {
    points: Vec<[f64; 3]>,
    /// The points, measured from the centre of mass.
    pub corners: Vec<Vec3>,
    pub search: Corners,
    pub normals: Vec<Vec3>,
    pub topology: Topology,
    pub moments: Moments,
    pub bounding_radius: f64,
    pub inner_radius: f64,
}

impl Hull {
    pub(super) fn new(mut points: Vec<[f64; 3]>) -> Result<Self, ShapeError> {
        if points.is_empty() {
            return Err(ShapeError::Empty { what: "hull", needs: "four points that are not in one plane" });
        }
        for (index, &point) in points.iter().enumerate() {
            check_position(point, || format!("hull's point {}", index + 1))?;
        }
        // Going on until every point is a corner makes the hull of the corners this very hull.
        let flat: ShapeError = ShapeError::Flat { points: points.len() };
        let (faces, origin): (Vec<Vec<usize>>, Vec3) = loop {
            let extent = Extent::of(points.iter().copied().map(Vec3));
            let shrink = 2.0 / (extent.max - extent.min).largest();
            let unit: Vec<Vec3> = points.iter().map(|&point| (Vec3(point) - extent.middle()) * shrink).collect();
            let faces: Vec<Vec<usize>> = merge(&unit, &quickhull::triangles(&unit, FLAT).ok_or_else(|| flat.clone())?);
            let mut uses: Vec<usize> = vec![0; points.len()];
            faces.iter().flatten().for_each(|&corner| uses[corner] += 1);
            if uses.iter().all(|&count| count >= 3) {
                break (faces, extent.middle());
            }
            points = points.into_iter().zip(uses).filter(|&(_, count)| count >= 3).map(|(point, _)| point).collect();
        };

        let mut integrals = Integrals::default();
        for triangle in faces.iter().flat_map(|face| fan(face)) {
            integrals.add_cone(1.0, triangle.map(|corner| Vec3(points[corner]) - origin));
        }
        let moments = integrals.moments(origin);
        let corners: Vec<Vec3> = points.iter().map(|&point| Vec3(point) - Vec3(moments.centre)).collect();
        let normal =
            |face: &Vec<usize>| fan(face).fold(Vec3::ZERO, |sum, t| sum + area(&corners, t)).direction_of_any();
        let normals: Vec<Vec3> = faces.iter().map(normal).collect::<Option<_>>().ok_or(flat)?;
        let heights = normals.iter().zip(&faces).map(|(normal, face)| normal.dot(corners[face[0]]));
        Ok(Self(Arc::new(Polyhedron {
            bounding_radius: corners.iter().map(|corner| corner.length()).fold(0.0, f64::max),
            inner_radius: heights.fold(f64::INFINITY, f64::min),
            topology: Topology::new(faces),
            search: Corners::new(&corners),
            points,
            corners,
            normals,
            moments,
        })))
    }

    /// The corners among the points that were given, where they were given.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        self.0.points.iter().copied()
    }

    /// The centre of mass among those points, which is the shape's origin.
    pub fn centre(&self) -> [f64; 3] {
        self.0.moments.centre
    }
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.points == other.0.points
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Hull").field("points", &self.0.points).finish_non_exhaustive()
    }
}

/// Twice the area of a triangle, along its normal.
fn area(points: &[Vec3], [a, b, c]: [usize; 3]) -> Vec3 {
    (points[b] - points[a]).cross(points[c] - points[a])
}

/// Joins triangles that lie in one plane, starting from the largest, whose normals are the surest.
fn merge(points: &[Vec3], triangles: &[[usize; 3]]) -> Vec<Vec<usize>> {
    let owners: BTreeMap<[usize; 2], usize> = triangles
        .iter()
        .enumerate()
        .flat_map(|(index, corners)| sides(corners).map(move |side| (side, index)))
        .collect();
    let mut seeds: Vec<usize> = (0..triangles.len()).collect();
    seeds.sort_by(|&a, &b| area(points, triangles[b]).squared().total_cmp(&area(points, triangles[a]).squared()));
    let mut seed_of = vec![None; triangles.len()];
    let mut faces: Vec<Vec<usize>> = Vec::new();
    for seed in seeds {
        let normal = area(points, triangles[seed]).direction().unwrap_or_default();
        let is_in_plane = |&corner: &usize| normal.dot(points[corner] - points[triangles[seed][0]]).abs() <= FLAT;
        let (mut members, mut pending): (Vec<usize>, Vec<usize>) = (Vec::new(), vec![seed]);
        while let Some(next) = pending.pop() {
            if seed_of[next].is_none() && triangles[next].iter().all(is_in_plane) {
                seed_of[next] = Some(seed);
                members.push(next);
                pending.extend(sides(&triangles[next]).map(|[from, to]| owners[&[to, from]]));
            }
        }
        let all_sides = members.iter().flat_map(|&member| sides(&triangles[member]));
        let border: Vec<[usize; 2]> =
            all_sides.filter(|&[from, to]| seed_of[owners[&[to, from]]] != Some(seed)).collect();
        match outline(&border).filter(|corners| is_convex(points, corners, normal)) {
            Some(corners) => faces.push(corners),
            None => faces.extend(members.iter().map(|&member| triangles[member].to_vec())),
        }
    }
    faces
}

/// The corners in order, if `border` is one simple loop.
fn outline(border: &[[usize; 2]]) -> Option<Vec<usize>> {
    let next: BTreeMap<usize, usize> = border.iter().map(|&[from, to]| (from, to)).collect();
    let first = *next.keys().next()?;
    let walk = std::iter::successors(Some(first), |corner| next.get(corner).copied().filter(|&to| to != first));
    Some(walk.take(border.len() + 1).collect()).filter(|corners: &Vec<usize>| corners.len() == border.len())
}

fn is_convex(points: &[Vec3], corners: &[usize], normal: Vec3) -> bool {
    sides(corners).enumerate().all(|(k, [from, to])| {
        let after = corners[(k + 2) % corners.len()];
        normal.dot(area(points, [from, to, after])) >= -4.0 * FLAT * (points[after] - points[from]).length()
    })
}
