//! A point, segment or triangle among the offsets from one convex body to another, which moves towards a target.
//!
//! This is the step of Gilbert, Johnson and Keerthi, *A Fast Procedure for Computing the Distance Between Complex Objects
//! in Three-Dimensional Space*. Which part is nearest is random, so all are measured, without a branch.

use std::hint::select_unpredictable;

use maths::Vec3;
use maths::vector::lesser;

/// A triangle whose squared sine is below this is left to its sides.
const THIN: f64 = 1e-12;

/// The offset between a corner of each body, and their indices.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    pub offset: Vec3,
    pub corners: [u32; 2],
}

/// A point or a segment repeats a vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Simplex {
    pub vertices: [Vertex; 3],
    /// The share of each in the nearest point.
    pub weights: [f64; 3],
}

impl Simplex {
    /// Becomes the part with the `new` vertex that is nearest to `target`. Returns the way from there to that part.
    #[inline(always)]
    pub fn advance(&mut self, new: Vertex, target: Vec3) -> Vec3 {
        let (all, way) = ([self.vertices[0], self.vertices[1], self.vertices[2], new], new.offset - target);
        let sides = [all[0].offset - new.offset, all[1].offset - new.offset, all[2].offset - new.offset, Vec3::ZERO];
        let falls = [-way.dot(sides[0]), -way.dot(sides[1]), -way.dot(sides[2])];
        let squares = [sides[0].squared(), sides[1].squared(), sides[2].squared()];

        // Each part has two of `all` besides the new vertex. Its gain is what it takes off the squared distance.
        const PARTS: [[usize; 2]; 7] = [[3, 3], [0, 3], [1, 3], [2, 3], [0, 1], [1, 2], [2, 0]];
        let (mut shares, mut gains) = ([[0.0; 2]; 7], [0.0; 7]);
        for i in 0..3 {
            let share = lesser(falls[i] / squares[i], 1.0);
            shares[1 + i] = [share, 0.0];
            gains[1 + i] = share * (2.0 * falls[i] - share * squares[i]) * f64::from(falls[i] > 0.0);

            let j = (i + 1) % 3;
            let (mixed, product) = (sides[i].dot(sides[j]), squares[i] * squares[j]);
            let area = product - mixed * mixed;
            let [u, v] = [falls[i] * squares[j] - falls[j] * mixed, falls[j] * squares[i] - falls[i] * mixed];
            let is_inside = (u > 0.0) & (v > 0.0) & (u + v <= area) & (area > THIN * product);
            shares[4 + i] = [u / area, v / area];
            gains[4 + i] = (shares[4 + i][0] * falls[i] + shares[4 + i][1] * falls[j]) * f64::from(is_inside);
        }
        let (mut best, mut most) = (0, 0.0);
        for (part, &gain) in gains.iter().enumerate().skip(1) {
            (best, most) = (select_unpredictable(gain > most, part, best), if gain > most { gain } else { most });
        }

        let ([i, j], [u, v]) = (PARTS[best], shares[best]);
        *self = Self { vertices: [new, all[i], all[j]], weights: [1.0 - u - v, u, v] };
        way + sides[i] * u + sides[j] * v
    }

    /// Twice its area, along its normal.
    #[inline]
    pub fn area(&self) -> Vec3 {
        let [a, b, c] = &self.vertices;
        (b.offset - a.offset).cross(c.offset - a.offset)
    }

    /// Whether it is a triangle that the line from the origin along its unit `normal` meets, at least `room` from its
    /// sides. The weights then become those of that point.
    #[inline]
    pub fn is_pierced(&mut self, normal: Vec3, room: f64) -> bool {
        let [a, b, c] = [self.vertices[0].offset, self.vertices[1].offset, self.vertices[2].offset];
        let areas = [b.cross(c - b).dot(normal), c.cross(a - c).dot(normal), a.cross(b - a).dot(normal)];
        let whole = self.area().dot(normal);
        let is_inside = |area: f64, side: Vec3| (area * whole > 0.0) & (area * area >= room * room * side.squared());
        let is_pierced = is_inside(areas[0], c - b) & is_inside(areas[1], a - c) & is_inside(areas[2], b - a);
        if is_pierced {
            self.weights = (Vec3(areas) * (1.0 / (areas[0] + areas[1] + areas[2]))).0;
        }
        is_pierced
    }
}
