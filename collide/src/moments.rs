//! Size, centre and inertia at unit density, summed from simple pieces.

use std::array::from_fn;

use maths::Vec3;

/// How a solid or a thin shell of unit density is spread out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moments {
    /// The volume of a solid, or the area of a shell.
    pub measure: f64,
    /// The centre of mass.
    pub centre: [f64; 3],
    /// The inertia tensor about the centre, for a unit of mass in each unit of `measure`.
    pub inertia: [[f64; 3]; 3],
}

/// The integrals of 1, x and x xᵀ, where x is measured from a point near the body lest they cancel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Integrals {
    pub measure: f64,
    pub first: Vec3,
    pub second: [Vec3; 3],
}

impl Integrals {
    /// Adds `weight` times the outer product of `a` and `b` to the second moment.
    pub fn add_product(&mut self, weight: f64, a: Vec3, b: Vec3) {
        self.second = from_fn(|row| self.second[row] + b * (weight * a[row]));
    }

    /// Adds `measure`, all at one point.
    pub fn add_point(&mut self, measure: f64, point: Vec3) {
        self.measure += measure;
        self.first = self.first + point * measure;
        self.add_product(measure, point, point);
    }

    /// Adds a triangle of area `measure`, or a tetrahedron of that volume.
    pub fn add_simplex<const CORNERS: usize>(&mut self, measure: f64, corners: [Vec3; CORNERS]) {
        let sum = corners.into_iter().fold(Vec3::ZERO, |sum, corner| sum + corner);
        self.measure += measure;
        self.first = self.first + sum * (measure / CORNERS as f64);
        for point in corners.into_iter().chain([sum]) {
            self.add_product(measure / (CORNERS * (CORNERS + 1)) as f64, point, point);
        }
    }

    /// Adds `sign` times the tetrahedron between the origin and a triangle that faces away from it.
    pub fn add_cone(&mut self, sign: f64, [a, b, c]: [Vec3; 3]) {
        self.add_simplex(sign * a.dot(b.cross(c)) / 6.0, [Vec3::ZERO, a, b, c]);
    }

    /// The moments, given the point from which x was measured.
    pub fn moments(mut self, origin: Vec3) -> Moments {
        let centre = self.first * (1.0 / self.measure);
        self.add_product(-self.measure, centre, centre);
        let spread = self.second;
        let entry = |row: usize, column: usize| match row == column {
            true => spread[(row + 1) % 3][(row + 1) % 3] + spread[(row + 2) % 3][(row + 2) % 3],
            false => -0.5 * (spread[row][column] + spread[column][row]),
        };
        let inertia: [[f64; 3]; 3] = from_fn(|row| from_fn(|column| entry(row, column)));
        Moments { measure: self.measure, centre: (origin + centre).0, inertia }
    }
}
