//! A moving sphere against a cylinder's outside, inside, caps and rims.
//!
//! The inside curves towards the ball, so no one plane keeps it in. A ball that turns far in a step gets a fan of
//! tangent planes, from where it first touches to where it would end.

use arrayvec::ArrayVec;

use super::Cylinder;
use crate::Touch;
use crate::sweep::{SLACK, Sweep};
use maths::Vec3;

/// How far, in radii of the ball, the wall may curve in front of a contact before it gets another.
const BULGE: f64 = 1e-3;
/// The number of steps in a fan.
const FAN: u32 = 8;

// The first feature of each part: one outside, a cap at each end, four for each rim, and the rest inside.
const OUTSIDE: u32 = 0;
const CAP: u32 = 1;
const RIM: u32 = 3;
const INSIDE: u32 = 11;

impl Cylinder {
    pub(crate) fn touches(&self, sweep: &Sweep, margin: f64, out: &mut Vec<Touch>) {
        if self.distance(sweep.start) - sweep.radius - sweep.travel.length() > margin {
            return;
        }
        let first = out.len();
        let (along, offset) = self.split(sweep.start);
        let is_within = offset.length() < self.radius && along.abs() < self.half_length;
        // A ball within cannot pass a cap, so for it the tube and the cap both go on past their corner.
        let is_beside = |moment: f64| {
            let along = self.split(sweep.at(moment)).0;
            along.abs() <= self.half_length || (is_within && self.caps[usize::from(along > 0.0)])
        };

        if offset.length() >= self.radius {
            let widened = Sweep { radius: sweep.radius + self.radius, ..*sweep };
            let (touch, moment) = widened.against_line(self.centre, self.axis, OUTSIDE);
            out.extend((is_beside(moment) && sweep.least_gap(&touch) <= margin).then_some(touch));
        }
        self.touch_inside(sweep, margin, is_beside, out);
        for end in (0..2).filter(|_| self.half_length.is_finite()) {
            let (middle, outward) = self.end(end);
            let normal = if outward.dot(sweep.start - middle) < 0.0 { -outward } else { outward };
            let flat = sweep.against_plane(middle, normal, CAP + end as u32);
            if sweep.least_gap(&flat) > margin {
                continue;
            }
            if self.caps[end] && (is_within || self.split(sweep.at(sweep.moment(&flat))).1.length() <= self.radius) {
                out.push(flat);
            } else if !(self.caps[end] && is_within) {
                self.touch_rim(end, sweep, margin, first, out);
            }
        }

        // From outside the cylinder is convex, and the first contact speaks for all of it.
        if let Some(&urgent) = out[first..].iter().reduce(|a, b| if sweep.precedes(b, a) { b } else { a }) {
            let normal = Vec3(urgent.normal);
            let ends = if urgent.feature == OUTSIDE { 0.0 } else { normal.dot(self.axis).abs() * self.half_length };
            let farthest = ends + self.radius * normal.across(self.axis).length();
            if sweep.height(&urgent, self.centre) + farthest <= SLACK * sweep.radius {
                out.truncate(first);
                out.push(urgent);
            }
        }
    }

    fn touch_inside(&self, sweep: &Sweep, margin: f64, is_beside: impl Fn(f64) -> bool, out: &mut Vec<Touch>) {
        let first = out.len();
        let room = self.radius - sweep.radius;
        let from_axis = |moment: f64| self.split(sweep.at(moment)).1.length();
        let starts_inside = from_axis(0.0) < self.radius && is_beside(0.0);
        let mut add = |radial: Vec3, feature: u32| {
            let touch = sweep.against_plane(self.centre + radial * self.radius, -radial, feature);
            let is_like = |other: &Touch| {
                room.abs() * (1.0 + radial.dot(Vec3(other.normal))) <= BULGE * sweep.radius
                    && radial.dot(Vec3(other.normal)) < 0.0
            };
            let is_real = starts_inside || touch.gap >= 0.0;
            if is_real && sweep.least_gap(&touch) <= margin && !out[first..].iter().any(is_like) {
                out.push(touch);
            }
        };
        let starts_touching = starts_inside && from_axis(0.0) >= room - SLACK * sweep.radius;
        // Where the ball last runs into the tube, or else the end of its path.
        let leaving = match self.crossings(sweep, room.max(0.0)) {
            Some([entering, leaving]) if leaving >= 0.0 && entering <= 1.0 => leaving.min(1.0),
            _ if starts_inside => 0.0,
            _ => 1.0,
        };
        let hits = from_axis(leaving) < self.radius && is_beside(leaving);
        let (start, hit) = (self.radial(sweep.start), self.radial(sweep.at(leaving)));

        if starts_touching {
            add(start, INSIDE);
        }
        if hits {
            add(hit, INSIDE + u32::from(starts_touching));
        }
        // The nearest tangent plane goes on past an open end, where it must not stop a ball that leaves.
        let nearest = sweep.against_plane(self.centre + start * self.radius, -start, INSIDE);
        let is_past_end = sweep.least_gap(&nearest) < 0.0 && !hits;
        if starts_inside && !starts_touching && nearest.gap <= margin && !is_past_end {
            add(start, INSIDE + u32::from(hits));
        }
        let end = self.radial(sweep.at(1.0));
        if hits && room * (1.0 - hit.dot(end)) > 0.25 * BULGE * sweep.radius {
            for step in (1..=FAN).rev() {
                let between = hit + (end - hit) * (f64::from(step) / f64::from(FAN));
                add(between.direction().unwrap_or(end), INSIDE + 3 + step);
            }
        }
        if starts_inside && room <= margin && (hits || starts_touching) {
            self.thirds(start).into_iter().zip(INSIDE + 2..).for_each(|(radial, feature)| add(radial, feature));
        }
    }

    /// Adds the rim's contacts, but for those that lie behind an earlier one from `first` on.
    fn touch_rim(&self, end: usize, sweep: &Sweep, margin: f64, first: usize, out: &mut Vec<Touch>) {
        let (middle, outward) = self.end(end);
        let near_axis = self.split(sweep.start).1.length();
        if (near_axis - self.radius).abs() - sweep.travel.length() > sweep.radius + margin {
            return;
        }
        let mut radials: ArrayVec<Vec3, 4> =
            self.rim_moments(middle, sweep).into_iter().map(|moment| self.radial(sweep.at(moment))).collect();
        let against = |radial: Vec3| sweep.against_point(middle + radial * self.radius, 0);
        if sweep.precedes(&against(radials[1]), &against(radials[0])) {
            radials.swap(0, 1);
        }
        // A ball that nearly fills the mouth sits on the whole rim, and three points hold it as well.
        if !self.caps[end] && self.radius <= sweep.radius + margin {
            radials.extend(self.thirds(radials[0]));
        }
        for (radial, feature) in radials.into_iter().zip(RIM + 4 * end as u32..) {
            let touch = Touch { feature, ..against(radial) };
            let normal = Vec3(touch.normal);
            let is_exposed = normal.dot(outward) >= -SLACK && !(self.caps[end] && normal.dot(radial) < -SLACK);
            let hides = |other: &Touch| {
                !sweep.precedes(&touch, other)
                    && sweep.height(other, middle + radial * self.radius) <= BULGE * sweep.radius
            };
            if is_exposed && sweep.least_gap(&touch) <= margin && !out[first..].iter().any(hides) {
                out.push(touch);
            }
        }
    }

    pub(crate) fn swept_gap(&self, sweep: &Sweep, limit: f64) -> f64 {
        let at_start = self.distance(sweep.start) - sweep.radius;
        if at_start - sweep.travel.length() >= limit {
            return limit;
        }
        let mut moments: ArrayVec<f64, 10> = ArrayVec::new();
        moments.extend([1.0, self.passing(sweep).0]);
        moments.extend(self.crossings(sweep, self.radius).into_iter().flatten());
        for (middle, outward) in (0..2).filter(|_| self.half_length.is_finite()).map(|end| self.end(end)) {
            let (height, rise) = (outward.dot(sweep.start - middle), outward.dot(sweep.travel));
            if height.abs() - rise.abs() - sweep.radius < limit.min(at_start) {
                moments.push(-height / rise);
                moments.extend(self.rim_moments(middle, &Sweep { radius: 0.0, ..*sweep }));
            }
        }
        let on_the_way = moments.into_iter().filter(|moment| (0.0..=1.0).contains(moment));
        on_the_way.map(|moment| self.distance(sweep.at(moment)) - sweep.radius).fold(at_start.min(limit), f64::min)
    }

    /// When the path's whole line is nearest to the axis, its squared distance then, and its squared speed across.
    fn passing(&self, sweep: &Sweep) -> (f64, f64, f64) {
        let (offset, drift) = (self.split(sweep.start).1, sweep.travel.across(self.axis));
        let speed = drift.squared().max(f64::MIN_POSITIVE);
        let moment = -offset.dot(drift) / speed;
        (moment, (offset + drift * moment).squared(), speed)
    }

    /// When the path's whole line comes within `radius` of the axis, and when it leaves.
    fn crossings(&self, sweep: &Sweep, radius: f64) -> Option<[f64; 2]> {
        let (moment, nearest, speed) = self.passing(sweep);
        let half = ((radius * radius - nearest) / speed).sqrt();
        (half >= 0.0).then_some([moment - half, moment + half])
    }

    /// The moments of contact with the rim about `middle`, as the ball nears the axis and as it leaves.
    ///
    /// The squared distance to a circle is convex in time but for one stretch about the axis, so it has at most one
    /// minimum on either side.
    fn rim_moments(&self, middle: Vec3, sweep: &Sweep) -> [f64; 2] {
        let offset = |moment: f64| sweep.at(moment) - middle - self.radial(sweep.at(moment)) * self.radius;
        let is_touching = |moment: f64| offset(moment).squared() <= sweep.radius * sweep.radius;
        let (passing, nearest, speed) = self.passing(sweep);
        let bend = libm::cbrt(self.radius * nearest * speed / sweep.travel.squared().max(f64::MIN_POSITIVE));
        let concave = self.crossings(sweep, bend).unwrap_or([passing; 2]).map(|moment| moment.clamp(0.0, 1.0));
        [[0.0, concave[0]], [concave[1], 1.0]].map(|[from, to]| {
            let closest = earliest(from, to, |moment| offset(moment).dot(sweep.travel) >= 0.0);
            earliest(0.0, closest, is_touching)
        })
    }

    /// The directions a third of a turn either way from `radial`.
    fn thirds(&self, radial: Vec3) -> [Vec3; 2] {
        [1.0, -1.0].map(|side| self.axis.cross(radial) * (side * 0.75_f64.sqrt()) - radial * 0.5)
    }
}

/// The first moment in a range from which `holds` is true, or else its end.
fn earliest(mut from: f64, mut to: f64, holds: impl Fn(f64) -> bool) -> f64 {
    if from == to || holds(from) {
        return from;
    }
    // The test looks just short of the end, where a path through the axis has a kink.
    if !holds(to - 1e-9 * (to - from)) {
        return to;
    }
    for _ in 0..44 {
        let middle = 0.5 * (from + to);
        if holds(middle) { to = middle } else { from = middle }
    }
    to
}
