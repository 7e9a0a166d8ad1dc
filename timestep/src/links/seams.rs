//! Drops the points that a wall has only because its copies in a periodic cell are searched one by one.

use maths::vector::{Vector, add, dot, scale, sub};

use super::Point;
use super::pair::Pair;
use crate::neighbours::each_image;
use crate::walls::{Course, Repeat};

/// How far in front of a point, in radii, another copy's surface is looked for.
const PROBE: f64 = 1e-3;

impl Pair<'_> {
    /// Whether it is with a copy of a wall that is cut to the cell. The wall's own geometry then holds more than acts.
    pub(super) fn is_cut(&self) -> bool {
        self.link.image != [0; 3]
            && self.wall.is_some_and(|(_, course)| {
                (0..3).any(|axis| self.link.image[axis] != 0 && course.repeats[axis] == Repeat::Cut)
            })
    }

    /// Keeps those of the points from `first` on that act.
    #[inline]
    pub(super) fn keep_real(&self, points: &mut Vec<Point>, first: usize) {
        if let Some((_, course)) = self.wall.filter(|_| self.straddles || self.is_fixed) {
            points.extract_if(first.., |point| !self.is_real(course, point)).for_each(drop);
        }
    }

    fn is_real(&self, course: &Course, point: &Point) -> bool {
        if self.is_fixed && !course.yields_at(point.normal, point.arms[1]) {
            return false;
        }
        if !self.straddles {
            return true;
        }
        let (place, reach) = (self.place_on_wall(course, point), PROBE * self.radius);
        if self.is_cut() {
            let inside =
                |axis: usize| self.domain.period(axis).is_none_or(|[min, max]| (min..=max).contains(&place[axis]));
            // Where the wall goes on beyond the face, the body meets it there.
            let doubled = self.distance(course, add(place, self.domain.shift(self.link.image)), reach) < reach;
            if doubled || !(0..3).filter(|&axis| course.repeats[axis] == Repeat::Cut).all(inside) {
                return false;
            }
        }
        // At a seam, the next copy's surface lies in front of an edge's tangent plane.
        let probe = sub(place, scale(point.normal, reach));
        // A patch on such an edge may reach on over the same copy.
        if !self.is_round() && course.twist.spin == [0.0; 3] && self.distance(course, probe, reach) < 0.5 * reach {
            return false;
        }
        let around = course.repeats.map(|repeat| if matches!(repeat, Repeat::Whole(_)) { -1..=1 } else { 0..=0 });
        let mut others = each_image(around).filter(|&image| image != [0; 3]);
        others.all(|image| self.distance(course, add(probe, self.domain.shift(image)), reach) > (1.0 - 1e-6) * reach)
    }

    fn distance(&self, course: &Course, place: Vector, limit: f64) -> f64 {
        self.wall.map_or(limit, |(obstacle, _)| obstacle.distance(course.start.to_local(place), limit))
    }

    /// Where a point lies on the wall, as that stands at the start of the step.
    fn place_on_wall(&self, course: &Course, point: &Point) -> Vector {
        let start = add(course.start.pivot, point.arms[1]);
        if !self.is_round() {
            return start;
        }
        // A sphere's normal is that of the start, or of the moment at which it comes closest.
        let (start, travel) = (add(start, scale(point.normal, point.gap)), sub(self.own.travel, self.other.travel));
        let closing = dot(travel, point.normal);
        let moment = if closing > 0.0 { (point.gap / closing).clamp(0.0, 1.0) } else { 0.0 };
        let later = add(start, scale(sub(travel, scale(point.normal, closing)), moment));
        if self.distance(course, later, self.radius) < self.distance(course, start, self.radius) {
            later
        } else {
            start
        }
    }
}
