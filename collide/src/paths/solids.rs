//! The geometry of pairs with a side that is not a sphere.
//!
//! Points are found where the pair first comes close, by advancing along the paths no faster than any gap can close.
//! Their constraints are linear and the paths are not, so what the paths really leave is measured afterwards, and points
//! are added where it begins.

use maths::rotate;
use maths::vector::{Vector, add, cross, dot, greater, lesser, scale, squared, sub};

use super::kinds::Kind;
use super::margin::{MARGIN, margin};
use super::{Clearance, Mover, Reach, Scratch, SweptPair, SweptPoint, Swing, TANGLE};
use crate::{Pose, Shape};

/// The most advances towards a first touch. A pair that still creeps closer is taken where it has got to.
pub(super) const MOST_ADVANCES: usize = 32;
/// A pair with a gap of this many radii touches.
const TOUCHING: f64 = 0.004;
/// The most looks at a pair that may pass by.
const MOST_LOOKS: usize = 6;
/// The most moments at which a path is looked at.
const MOST_MOMENTS: f64 = 256.0;
/// An overlap in passing counts from this share of a body's thickness.
const GRAZE: f64 = 0.25;

/// The share of a sphere's margin that other shapes get. They have more points, and each costs more.
const SHARE: f64 = 0.5;
/// How close any slow pair with a side that is not a sphere must come, in radii.
pub const SOLID_MARGIN: f64 = SHARE * MARGIN;

/// How close such a pair must come, given its [stir](SweptPair::stir) and the travel of its faster body. It is widest
/// with no stir.
#[inline]
pub fn solid_margin(radius: f64, stir: f64, farthest: f64) -> f64 {
    SHARE * margin(radius, stir * stir, farthest)
}

/// What a search along the paths goes by.
pub(super) struct Search {
    /// The gap at which a pair is close.
    pub close: f64,
    /// The most that turning adds to any point's travel.
    pub swing: f64,
    /// The most that any gap can change.
    pub stir: f64,
    /// Whether the pair has just touched.
    pub touching: bool,
    /// That of one of its last points.
    pub feature: Option<u32>,
}

impl Mover<'_> {
    #[inline]
    pub(super) fn pose(&self, time: f64) -> Pose {
        let Swing { start, end, .. } = self.swing;
        let orientation = match time {
            _ if time == 0.0 || start == end => start,
            1.0 => end,
            _ => rotate(start, self.swing.turn, time),
        };
        Pose { position: add(self.ball.centre, scale(self.travel, time)), orientation }
    }

    #[inline]
    pub(super) fn with_shape<T>(&self, act: impl FnOnce(&Shape) -> T) -> T {
        match self.solid {
            Some(solid) => act(&solid.shape),
            None => act(&Shape::sphere(self.ball.radius)),
        }
    }

    fn thickness(&self) -> f64 {
        self.solid.map_or(self.ball.radius, |solid| solid.thickness)
    }
}

impl SweptPair<'_> {
    /// The other side's travel relative to the own body's centre, and the most that turning adds to any point's.
    #[inline]
    fn relative_motion(&self) -> (Vector, f64) {
        let (own, other) = (&self.own, &self.other);
        let (travel, swing) = (sub(other.travel, own.travel), squared(own.swing.turn).sqrt() * own.ball.radius);
        if self.wall.is_none() {
            return (travel, swing + squared(other.swing.turn).sqrt() * other.ball.radius);
        }
        let (arm, angle) = (sub(own.ball.centre, other.ball.centre), squared(other.swing.turn).sqrt());
        let swept = cross(other.swing.turn, arm);
        (add(travel, swept), swing + angle * (own.ball.radius + squared(travel).sqrt() + squared(swept).sqrt()))
    }

    /// The most that any gap can change over the step.
    #[inline]
    pub fn stir(&self) -> f64 {
        let (travel, swing) = self.relative_motion();
        squared(travel).sqrt() + swing
    }

    /// Whether it moves too little to pass through an overlap, so that any at the end is on the side where it began.
    #[inline]
    pub fn is_slow(&self) -> bool {
        self.stir() <= self.thickness()
    }

    fn thickness(&self) -> f64 {
        if self.wall.is_some() { self.own.thickness() } else { lesser(self.own.thickness(), self.other.thickness()) }
    }

    /// Appends the points whose gap is within `margin` at a `time` from 0 to 1, with the gaps and arms that they have then.
    fn points_at(&self, time: f64, margin: f64, scratch: &mut Scratch, points: &mut Vec<SweptPoint>) {
        let (own, other) = (self.own.pose(time), self.other.pose(time));
        let found = &mut scratch.contacts;
        found.clear();
        let reversed = self.wall.is_some() || self.in_order().1 < 0.0;
        self.own.with_shape(|shape| match self.wall {
            Some(wall) => {
                let frame = wall.start.moved_to(&other);
                wall.obstacle.contacts(shape, &frame.local_pose(&own), margin, found);
                for contact in found.iter_mut() {
                    (contact.point, contact.normal) =
                        (frame.to_world(contact.point), frame.rotation.apply(contact.normal));
                }
            }
            None if reversed => {
                self.other.with_shape(|first| crate::contacts(first, &other, shape, &own, margin, found))
            }
            None => self.other.with_shape(|second| crate::contacts(shape, &own, second, &other, margin, found)),
        });
        let (centres, sign) = ([own.position, other.position], if reversed { -1.0 } else { 1.0 });
        points.extend(found.iter().map(|contact| SweptPoint::of_contact(contact, centres, sign)));
    }

    /// The least gap at a `time`, or `limit` if that is less.
    fn gap_at(&self, time: f64, limit: f64, scratch: &mut Scratch) -> f64 {
        let Some(wall) = self.wall else { return self.with_shapes(|shapes| self.at(shapes, time).gap_within(limit)) };
        if wall.obstacle.as_planes().is_some() {
            let pose = wall.start.moved_to(&self.other.pose(time)).local_pose(&self.own.pose(time));
            return self.own.with_shape(|shape| wall.obstacle.gap(shape, &pose, limit));
        }
        let mut points = std::mem::take(&mut scratch.points);
        points.clear();
        self.points_at(time, limit, scratch, &mut points);
        let least = points.iter().map(|point| point.gap).fold(limit, lesser);
        scratch.points = points;
        least
    }

    /// Refers the points from `first` on, found at `time`, to the start of the step.
    ///
    /// Only those that are closing are kept, and none asks to open, so that they add no energy.
    fn wind_back(&self, time: f64, points: &mut Vec<SweptPoint>, first: usize) {
        points.extract_if(first.., |point| self.opening(point) >= 0.0).for_each(drop);
        for point in &mut points[first..] {
            point.gap = greater(point.gap - time * self.opening(point), 0.0);
        }
    }

    pub(super) fn find_solid(
        &self,
        feature: Option<u32>,
        reach: Reach,
        scratch: &mut Scratch,
        points: &mut Vec<SweptPoint>,
    ) -> Clearance {
        if let Reach::Within(gap) = reach {
            self.points_at(0.0, gap, scratch, points);
            return Clearance::UNKNOWN;
        }
        let ((travel, swing), first) = (self.relative_motion(), points.len());
        let stir = squared(travel).sqrt() + swing;
        let farthest = greater(squared(self.own.travel), squared(self.other.travel)).sqrt();
        let close = solid_margin(self.radius, stir, farthest);
        let feature = feature.filter(|&feature| feature != TANGLE);
        let search = Search { close, swing, stir, touching: reach == Reach::Touching, feature };
        let (time, clearance) = self.with_kind(|kind| match kind {
            Kind::Convex(shapes) => self.find_convex(shapes, &search, scratch, points),
            // These points already belong to the start, and all come close.
            Kind::FewBalls(shapes) if self.sag() <= MARGIN * self.radius => {
                (None, self.find_among_balls(shapes, &search, points))
            }
            _ => self.find_any(&search, travel, scratch, points),
        });
        if let Some(time) = time {
            self.keep_urgent(time, close, scratch, points, first);
        }
        clearance
    }

    /// Appends the points at the first time that the sides are close, and returns that time if there is one.
    fn find_any(
        &self,
        &Search { close, swing, stir, touching, .. }: &Search,
        travel: Vector,
        scratch: &mut Scratch,
        points: &mut Vec<SweptPoint>,
    ) -> (Option<f64>, Clearance) {
        if self.wall.is_none() && crate::swept_gap(self.own.ball, self.other.ball, travel) > close {
            return (None, Clearance::UNKNOWN);
        }
        let first = points.len();
        let (mut time, mut clearance) =
            if self.wall.is_none() && !touching { self.clear_until(close, swing) } else { (0.0, Clearance::UNKNOWN) };
        for advances in (0..MOST_ADVANCES).rev() {
            if time >= 1.0 {
                return (None, clearance);
            }
            let margin = close + (1.0 - time) * stir;
            self.points_at(time, margin, scratch, points);
            if time == 0.0 && self.wall.is_none() {
                clearance = Clearance::all_round(points[first..].iter().map(|point| point.gap).fold(margin, lesser));
            }
            if advances == 0 || points[first..].iter().any(|point| point.gap <= close) {
                break;
            }
            let wait =
                |point: SweptPoint| (point.gap - 0.5 * close) / (greater(-dot(point.normal, travel), 0.0) + swing);
            time += points.drain(first..).map(wait).fold(f64::INFINITY, lesser);
        }
        (Some(time), clearance)
    }

    /// Refers the points from `first` on, found at `time`, to the start, and keeps those that come `close`.
    fn keep_urgent(&self, time: f64, close: f64, scratch: &mut Scratch, points: &mut Vec<SweptPoint>, first: usize) {
        let misses = self.passes_by(time, &points[first..], scratch);
        match self.wall {
            _ if time > 0.0 => self.wind_back(time, points, first),
            Some(wall) => self.bend_solid(wall, &mut points[first..]),
            None => {}
        }
        let is_idle = |point: &mut SweptPoint| {
            let end = self.end_gap(point);
            lesser(point.gap, end) > close || misses && end < 0.0
        };
        points.extract_if(first.., is_idle).for_each(drop);
    }

    /// Whether `points` that were found at `time` foresee a hit, though the pair passes by. Newton's method looks for it.
    fn passes_by(&self, mut time: f64, points: &[SweptPoint], scratch: &mut Scratch) -> bool {
        let touching = TOUCHING * self.radius;
        let wait = |points: &[SweptPoint]| {
            let of_point = |point: &SweptPoint| {
                if point.gap <= touching { 0.0 } else { point.gap / greater(-self.opening(point), 0.0) }
            };
            points.iter().map(of_point).fold(f64::INFINITY, lesser)
        };
        let mut next = wait(points);
        if time + next >= 1.0 {
            return false;
        }
        let (stir, mut later) = (self.stir(), std::mem::take(&mut scratch.points));
        for _ in 0..MOST_LOOKS {
            if time + next >= 1.0 || next * stir <= 2.0 * touching {
                break;
            }
            time += next;
            later.clear();
            self.points_at(time, touching + (1.0 - time) * stir, scratch, &mut later);
            next = wait(&later);
        }
        scratch.points = later;
        time + next >= 1.0
    }

    /// The moments at which to look for the start of an overlap.
    pub fn moments(&self) -> impl Iterator<Item = f64> + use<> {
        let count = (4.0 * self.stir() / self.thickness()).ceil().clamp(4.0, MOST_MOMENTS);
        (1..=count as u32).map(move |moment| f64::from(moment) / count)
    }

    /// Appends the points that overlap at `time` and are closing.
    pub fn find_solid_at(&self, time: f64, scratch: &mut Scratch, points: &mut Vec<SweptPoint>) {
        let first = points.len();
        self.points_at(time, 0.0, scratch, points);
        self.wind_back(time, points, first);
        self.drop_seams(points, first);
    }

    /// Appends the points that end deeper than `depth`, which ask to end no deeper, even if they must open for that.
    pub fn find_solid_excess(&self, depth: f64, scratch: &mut Scratch, points: &mut Vec<SweptPoint>) {
        let first = points.len();
        self.points_at(1.0, 0.0, scratch, points);
        points.extract_if(first.., |point| point.gap >= -depth).for_each(drop);
        for point in &mut points[first..] {
            (point.gap, point.bend) = (0.0, point.gap + depth - self.opening(point));
        }
        self.drop_seams(points, first);
    }

    /// The depth of overlap at the end of the paths, or 0 if it is no more than `notable`.
    ///
    /// No gap began below `least_gap`. It is `likely` to end deepest at a point with this normal and feature.
    pub fn solid_end_depth(
        &self,
        least_gap: f64,
        likely: Option<(Vector, u32)>,
        notable: f64,
        scratch: &mut Scratch,
    ) -> f64 {
        let apart = || {
            let end = |side: &Mover<'_>| crate::Ball { centre: add(side.ball.centre, side.travel), ..side.ball };
            self.wall.is_none() && !end(&self.own).meets(&end(&self.other))
        };
        match self.wall {
            _ if apart() || self.stir() - least_gap <= notable => 0.0,
            Some(_) => -self.gap_at(1.0, 0.0, scratch),
            None => Some(-self.gap_at_end(likely, -notable)).filter(|&depth| depth > notable).unwrap_or(0.0),
        }
    }

    /// The deepest overlap on the way beyond a graze, if the pair is fast enough to be clear again at the end; else 0.
    pub fn solid_passing_depth(&self, scratch: &mut Scratch) -> f64 {
        let ((travel, swing), thickness) = (self.relative_motion(), self.thickness());
        let stir = squared(travel).sqrt() + swing;
        if stir <= thickness || self.wall.is_none() && self.clear_until(0.0, swing).0 >= 1.0 {
            return 0.0;
        }
        let least = greater(0.5 * thickness / stir, 1.0 / MOST_MOMENTS);
        let (mut time, mut deepest) = (least, 0.0);
        while time < 1.0 {
            let gap = self.gap_at(time, lesser((1.0 - time) * stir, 4.0 * self.own.ball.radius), scratch);
            deepest = greater(-gap - GRAZE * thickness, deepest);
            time += least + greater(gap, 0.0) / stir;
        }
        deepest
    }
}
