//! One triangle of a mesh, solid from both sides.

use std::array::from_fn;

use crate::Touch;
use crate::sweep::Sweep;
use maths::Vec3;

/// A triangle with some area. Edge k leads from corner k to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Facet {
    pub normal: Vec3,
    pub corners: [Vec3; 3],
    /// For each edge, the unit vector in the triangle's plane that points out across it.
    pub outward: [Vec3; 3],
}

impl Facet {
    /// `None` if the corners lie on one line, as far as their rounding can tell.
    pub fn new(corners: [Vec3; 3]) -> Option<Self> {
        let edges: [Vec3; 3] = from_fn(|k| corners[(k + 1) % 3] - corners[k]);
        let largest = |vectors: [Vec3; 3]| vectors.into_iter().map(Vec3::largest).fold(0.0, f64::max);
        let area = edges[0].cross(edges[1]);
        if area.largest() <= 16.0 * f64::EPSILON * largest(edges) * largest(corners) {
            return None;
        }
        let normal = area.direction_of_any()?;
        let [a, b, c] = edges.map(|edge| edge.cross(normal).direction_of_any());
        Some(Self { normal, corners, outward: [a?, b?, c?] })
    }

    /// How far `point` lies beyond each edge.
    #[inline]
    fn beyond(&self, point: Vec3) -> [f64; 3] {
        from_fn(|k| self.outward[k].dot(point - self.corners[k]))
    }

    /// The squared distance to `point`, or anything from `limit` up if it is no less.
    #[inline]
    pub fn distance_squared(&self, point: Vec3, limit: f64) -> f64 {
        let height = self.normal.dot(point - self.corners[0]);
        if height * height >= limit {
            return limit;
        }
        let beyond = self.beyond(point);
        let outside = beyond.into_iter().fold(0.0, f64::max);
        let at_least = height * height + outside * outside;
        if outside == 0.0 || at_least >= limit {
            return at_least;
        }
        let to_edge = |k: usize| {
            let (edge, offset) = (self.corners[(k + 1) % 3] - self.corners[k], point - self.corners[k]);
            (offset - edge * (offset.dot(edge) / edge.squared()).clamp(0.0, 1.0)).squared()
        };
        (0..3).filter(|&k| beyond[k] > 0.0).map(to_edge).fold(limit, f64::min)
    }

    /// The contact with the triangle's whole plane, from the side on which the ball starts.
    #[inline]
    pub fn face(&self, sweep: &Sweep, feature: u32) -> Touch {
        let height = self.normal.dot(sweep.start - self.corners[0]);
        let normal = if height < 0.0 { -self.normal } else { self.normal };
        Touch { normal: normal.0, gap: height.abs() - sweep.radius, feature }
    }

    /// Unless the ball clearly stays beyond `margin`, the contact with the triangle's plane, and whether that falls on
    /// the triangle. If it does not, the contact is [at an edge](Self::at_edge), if anywhere.
    #[inline]
    pub fn approach(&self, sweep: &Sweep, margin: f64, feature: u32) -> Option<(Touch, bool)> {
        let face = self.face(sweep, feature);
        if sweep.least_gap(&face) > margin {
            return None;
        }
        let first = self.beyond(sweep.start);
        let change: [f64; 3] = from_fn(|k| self.outward[k].dot(sweep.travel));
        let (reach, height) = (sweep.radius + margin, (sweep.least_gap(&face) + sweep.radius).max(0.0));
        let aside = (0..3).map(|k| first[k] + change[k].min(0.0)).fold(0.0, f64::max);
        if aside > 0.0 && aside * aside + height * height > reach * reach {
            return None;
        }
        let moment = sweep.moment(&face);
        Some((face, (0..3).all(|k| first[k] + moment * change[k] <= 0.0)))
    }

    /// The contact with the nearest edge or corner, if the ball comes within `margin` of it.
    pub fn at_edge(&self, sweep: &Sweep, margin: f64, feature: u32) -> Option<Touch> {
        let first = self.beyond(sweep.start);
        let nearest = (0..3)
            .filter(|&k| first[k] + self.outward[k].dot(sweep.travel).max(0.0) > 0.0)
            .map(|k| sweep.against_edge(self.corners[k], self.corners[(k + 1) % 3], feature))
            .reduce(|a, b| if sweep.precedes(&b, &a) { b } else { a })?;
        // A centre that lies on the edge itself has no direction to it but that of rounding.
        let is_on_edge = nearest.gap + sweep.radius <= 1e-9 * sweep.radius;
        (sweep.least_gap(&nearest) <= margin).then_some(if is_on_edge { self.face(sweep, feature) } else { nearest })
    }
}
