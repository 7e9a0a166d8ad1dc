//! A ball on a straight path, against points, edges and planes.
//!
//! Every contact is taken at one *moment*: the start if the ball already touches, else its first touch, else its
//! closest approach. The contact is the plane that supports the wall there, so a ball that ends in front of that plane
//! has kept clear of all that lies behind it. That is why one contact can stand for many triangles.

use crate::{Ball, Touch, swept_touch};
use maths::Vec3;

/// How far, in radii, a wall may stick out of a contact's plane and still count as behind it. This absorbs corners
/// that were rounded when their file was written.
pub(crate) const SLACK: f64 = 1e-4;

/// A ball whose centre goes from `start` to `start + travel`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub start: Vec3,
    pub travel: Vec3,
    pub radius: f64,
}

impl Sweep {
    #[inline]
    pub fn new(ball: Ball, travel: [f64; 3]) -> Self {
        Self { start: Vec3(ball.centre), travel: Vec3(travel), radius: ball.radius }
    }

    #[inline]
    pub fn at(&self, moment: f64) -> Vec3 {
        self.start + self.travel * moment
    }

    /// The contact with the plane through `point` that faces along `normal`.
    #[inline]
    pub fn against_plane(&self, point: Vec3, normal: Vec3, feature: u32) -> Touch {
        Touch { normal: normal.0, gap: normal.dot(self.start - point) - self.radius, feature }
    }

    #[inline]
    pub fn against_point(&self, point: Vec3, feature: u32) -> Touch {
        let ball = Ball { centre: self.start.0, radius: self.radius };
        Touch { feature, ..swept_touch(Ball { centre: point.0, radius: 0.0 }, ball, self.travel.0) }
    }

    /// The contact with the endless line through `point` along the unit vector `along`, and its moment.
    #[inline]
    pub fn against_line(&self, point: Vec3, along: Vec3, feature: u32) -> (Touch, f64) {
        let (start, travel) = ((self.start - point).across(along), self.travel.across(along));
        let touch = Self { start, travel, radius: self.radius }.against_point(Vec3::ZERO, feature);
        let closing = -Vec3(touch.normal).dot(travel);
        // With no travel the quotient is NaN, which `max` turns into 0.
        let closest = (-start.dot(travel) / travel.squared()).max(0.0);
        let moment = match touch.gap {
            ..=0.0 => 0.0,
            gap if gap < closing => (gap / closing).min(closest),
            _ => closest,
        };
        (touch, moment.min(1.0))
    }

    #[inline]
    pub fn against_edge(&self, from: Vec3, to: Vec3, feature: u32) -> Touch {
        let length = (to - from).length();
        let along = (to - from) * (1.0 / length);
        let (touch, moment) = self.against_line(from, along, feature);
        match along.dot(self.at(moment) - from) {
            ..0.0 => self.against_point(from, feature),
            place if place > length => self.against_point(to, feature),
            _ => touch,
        }
    }

    /// The moment of the contact with a plane.
    #[inline]
    pub fn moment(&self, touch: &Touch) -> f64 {
        let closing = -Vec3(touch.normal).dot(self.travel);
        if touch.gap <= 0.0 || closing <= 0.0 { 0.0 } else { (touch.gap / closing).min(1.0) }
    }

    /// The least gap to a contact's plane on the way.
    #[inline]
    pub fn least_gap(&self, touch: &Touch) -> f64 {
        touch.gap + Vec3(touch.normal).dot(self.travel).min(0.0)
    }

    /// Whether `a` comes before `b`: overlaps by depth, then hits by time, then misses by distance, then by feature.
    #[inline]
    pub fn precedes(&self, a: &Touch, b: &Touch) -> bool {
        let rank = |touch: &Touch| match self.least_gap(touch) {
            _ if touch.gap <= 0.0 => (0, touch.gap, touch.feature),
            least @ ..0.0 => (1, touch.gap / (touch.gap - least), touch.feature),
            least => (2, least, touch.feature),
        };
        rank(a) < rank(b)
    }

    /// How far `point` lies in front of a contact's plane.
    #[inline]
    pub fn height(&self, touch: &Touch, point: Vec3) -> f64 {
        Vec3(touch.normal).dot(point - self.start) + (touch.gap + self.radius)
    }
}
