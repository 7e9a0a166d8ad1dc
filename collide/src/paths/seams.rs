//! Points that exist only because a surface is searched part by part: as a wall's copies in a periodic cell, or as
//! several walls and fixed bodies.

use maths::vector::{Vector, add, dot, scale, sub};

use super::wall::Repeat;
use super::{SweptPair, SweptPoint, WallPath};
use crate::domain::each_image;
use crate::{Ball, Pose, Shape};

/// How far in front of a point, in radii, another copy's surface is looked for.
const PROBE: f64 = 1e-3;

impl SweptPair<'_> {
    /// Whether it is with a copy of a wall that is cut to the cell. The wall's own geometry then holds more than acts.
    #[inline]
    pub fn is_cut(&self) -> bool {
        self.wall.zip(self.copy).is_some_and(|(wall, image)| !wall.is_whole(image))
    }

    /// Where a point lies on the side that is the `ground`, 0 for the own, from the centre of the other side.
    pub fn footing(&self, point: &SweptPoint, ground: usize) -> Vector {
        let sides = [&self.own, &self.other];
        let place = match self.wall {
            Some(wall) => self.place_on_wall(wall, point),
            None => add(sides[ground].ball.centre, point.arms[ground]),
        };
        sub(place, sides[1 - ground].ball.centre)
    }

    /// Whether the `ground` keeps out of a `ball`, whose centre is given as a [footing](Self::footing) is.
    pub fn is_clear_of(&self, ball: Ball, ground: usize) -> bool {
        let sides = [&self.own, &self.other];
        let centre = add(ball.centre, sides[1 - ground].ball.centre);
        let of_body =
            |shape: &Shape| crate::gap(shape, &sides[ground].pose(0.0), &Shape::sphere(ball.radius), &Pose::at(centre));
        match self.wall {
            Some(wall) => wall.distance(centre, ball.radius) >= ball.radius,
            None => sides[ground].with_shape(of_body) >= 0.0,
        }
    }

    /// Keeps those of the points from `first` on that act.
    #[inline]
    pub(super) fn drop_seams(&self, points: &mut Vec<SweptPoint>, first: usize) {
        if let (Some(image), Some(wall)) = (self.copy, self.wall) {
            points.extract_if(first.., |point| !self.is_real(wall, image, point)).for_each(drop);
        }
    }

    fn is_real(&self, wall: &WallPath, image: [i32; 3], point: &SweptPoint) -> bool {
        let (place, reach) = (self.place_on_wall(wall, point), PROBE * self.radius);
        if self.is_cut() {
            let inside =
                |axis: usize| self.domain.period(axis).is_none_or(|[min, max]| (min..=max).contains(&place[axis]));
            // Where the wall goes on beyond the face, the body meets it there.
            let doubled = wall.distance(add(place, self.domain.shift(image)), reach) < reach;
            if doubled || !(0..3).filter(|&axis| wall.repeats[axis] == Repeat::Cut).all(inside) {
                return false;
            }
        }
        // At a seam, the next copy's surface lies in front of an edge's tangent plane.
        let probe = sub(place, scale(point.normal, reach));
        // A patch on such an edge may reach on over the same copy.
        if !self.is_round() && wall.turn == [0.0; 3] && wall.distance(probe, reach) < 0.5 * reach {
            return false;
        }
        let around = wall.repeats.map(|repeat| if matches!(repeat, Repeat::Whole(_)) { -1..=1 } else { 0..=0 });
        let mut others = each_image(around).filter(|&image| image != [0; 3]);
        others.all(|image| wall.distance(add(probe, self.domain.shift(image)), reach) > (1.0 - 1e-6) * reach)
    }

    /// Where a point lies on the wall, as that stands at the start of the step.
    fn place_on_wall(&self, wall: &WallPath, point: &SweptPoint) -> Vector {
        let start = add(wall.start.pivot, point.arms[1]);
        if !self.is_round() {
            return start;
        }
        // A sphere's normal is that of the start, or of the moment at which it comes closest.
        let (start, travel) = (add(start, scale(point.normal, point.gap)), sub(self.own.travel, self.other.travel));
        let closing = dot(travel, point.normal);
        let moment = if closing > 0.0 { (point.gap / closing).clamp(0.0, 1.0) } else { 0.0 };
        let later = add(start, scale(sub(travel, scale(point.normal, closing)), moment));
        if wall.distance(later, self.radius) < wall.distance(start, self.radius) { later } else { start }
    }
}
