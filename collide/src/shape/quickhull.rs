//! The convex hull of points on a grid, as triangles.
//!
//! Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls". On a grid every test of sides is exact in
//! 128-bit integers, so no arrangement of points can tear the surface.

use std::array::from_fn;
use std::collections::BTreeMap;

use crate::polygon::sides;
use maths::Vec3;

/// Coordinates from -1 to 1 are rounded to multiples of one over this. Triple products then fit.
const GRID: f64 = (1_u64 << 39) as f64;

struct Face {
    corners: [usize; 3],
    normal: [i128; 3],
    /// The length of `normal` times `GRID`.
    unit: f64,
    /// Points in front of this face that no other face has taken.
    outside: Vec<usize>,
    is_live: bool,
}

struct Builder {
    grid: Vec<[i128; 3]>,
    tolerance: f64,
    faces: Vec<Face>,
    /// The live face that runs along each edge.
    owners: BTreeMap<[usize; 2], usize>,
}

/// The hull of `points` in the cube from -1 to 1, without those that stick out by less than `tolerance`. `None` if
/// they are that close to one plane.
pub(super) fn triangles(points: &[Vec3], tolerance: f64) -> Option<Vec<[usize; 3]>> {
    let [a, b, c, d] = tetrahedron(points, tolerance)?;
    let grid: Vec<[i128; 3]> = points.iter().map(|point| point.0.map(|x| (x * GRID).round() as i128)).collect();
    let mut builder: Builder = Builder { grid, tolerance, faces: Vec::new(), owners: BTreeMap::new() };
    builder.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], 0..points.len());
    let mut next: usize = 0;
    while let Some(face) = builder.faces.get(next) {
        if let Some(&farthest) = face.outside.iter().max_by_key(|&&point| builder.height(face, point)) {
            builder.add_point(farthest, next);
        }
        next += 1;
    }
    Some(builder.faces.into_iter().filter(|face| face.is_live).map(|face| face.corners).collect())
}

/// Four points far apart, the last behind the triangle of the first three.
fn tetrahedron(points: &[Vec3], tolerance: f64) -> Option<[usize; 4]> {
    let farthest = |distance: &dyn Fn(Vec3) -> f64| {
        let best = (0..points.len()).max_by(|&i, &j| distance(points[i]).total_cmp(&distance(points[j])))?;
        (distance(points[best]) > tolerance).then_some(best)
    };
    let a = farthest(&|point| point.length())?;
    let b = farthest(&|point| (point - points[a]).length())?;
    let along = (points[b] - points[a]).direction()?;
    let c = farthest(&|point| (point - points[a]).across(along).length())?;
    let normal = along.cross(points[c] - points[a]).direction()?;
    let d = farthest(&|point| normal.dot(point - points[a]).abs())?;
    Some(if normal.dot(points[d] - points[a]) < 0.0 { [a, b, c, d] } else { [a, c, b, d] })
}

impl Builder {
    fn height(&self, face: &Face, point: usize) -> i128 {
        (0..3).map(|axis| face.normal[axis] * (self.grid[point][axis] - self.grid[face.corners[0]][axis])).sum()
    }

    /// Adds faces, and hands each of `points` to the one that it is farthest in front of.
    fn add_faces(&mut self, triangles: impl IntoIterator<Item = [usize; 3]>, points: impl IntoIterator<Item = usize>) {
        let first = self.faces.len();
        for corners in triangles {
            let [u, v]: [[i128; 3]; 2] =
                [1, 2].map(|k| from_fn(|axis| self.grid[corners[k]][axis] - self.grid[corners[0]][axis]));
            let normal: [i128; 3] = from_fn(|k| u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3]);
            let unit = Vec3(normal.map(|x| x as f64)).length() * GRID;
            self.owners.extend(sides(&corners).map(|side| (side, self.faces.len())));
            self.faces.push(Face { corners, normal, unit, outside: Vec::new(), is_live: true });
        }
        for point in points {
            let distance = |face: usize| (self.height(&self.faces[face], point) as f64 / self.faces[face].unit, face);
            if let Some((distance, face)) = (first..self.faces.len()).map(distance).max_by(|a, b| a.0.total_cmp(&b.0))
                && distance > self.tolerance
            {
                self.faces[face].outside.push(point);
            }
        }
    }

    /// Replaces the faces that see `point`, of which `seed` is one, by a cone from it to their horizon.
    fn add_point(&mut self, point: usize, seed: usize) {
        let (mut cone, mut orphans): (Vec<[usize; 3]>, Vec<usize>) = (Vec::new(), Vec::new());
        let mut pending = vec![seed];
        while let Some(face) = pending.pop() {
            if !std::mem::replace(&mut self.faces[face].is_live, false) {
                continue;
            }
            orphans.extend(std::mem::take(&mut self.faces[face].outside));
            for [from, to] in sides(&self.faces[face].corners) {
                let neighbour = self.owners[&[to, from]];
                if self.height(&self.faces[neighbour], point) > 0 {
                    pending.push(neighbour);
                } else {
                    cone.push([from, to, point]);
                }
            }
        }
        self.add_faces(cone, orphans);
    }
}
