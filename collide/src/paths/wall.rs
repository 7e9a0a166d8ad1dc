//! A wall's way over a step, and its copies in a periodic cell.
//!
//! A wall that is no wider than the cell repeats whole, wherever it lies. Of a wider one, the part within the cell
//! repeats. One that is endless along an axis is its own copy.

use std::ops::RangeInclusive;

use maths::Rotation;
use maths::vector::{Vector, add, cross, dot, scale, squared, sub};

use super::{Mover, Swing};
use crate::domain::each_image;
use crate::{Ball, Domain, Obstacle, Pose};

/// A mesh that is meant to be as wide as the cell may be wider by this share, from the rounding of its file.
const ROUNDING: f64 = 1e-4;

/// Where a wall is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The point that it turns about, in the world.
    pub pivot: Vector,
    /// The point of its own frame that lies there.
    pub anchor: Vector,
    /// The quaternion that turns its own frame into the world's.
    pub orientation: [f64; 4],
    /// The same as a matrix.
    pub rotation: Rotation,
    /// Whether it is the world's frame, in which points keep their bits.
    unmoved: bool,
}

impl Placement {
    /// The placement with these fields.
    #[inline]
    pub fn new(anchor: Vector, pivot: Vector, orientation: [f64; 4]) -> Self {
        let unmoved = pivot == anchor && orientation == [1.0, 0.0, 0.0, 0.0];
        Self { pivot, anchor, orientation, rotation: Rotation::new(orientation), unmoved }
    }

    /// The pose of the wall's own frame, moved by `shift`.
    pub fn pose(&self, shift: Vector) -> Pose {
        Pose { position: add(self.to_world([0.0; 3]), shift), orientation: self.orientation }
    }

    /// The same wall with its pivot at this pose.
    #[inline]
    pub(super) fn moved_to(&self, pose: &Pose) -> Self {
        Self::new(self.anchor, pose.position, pose.orientation)
    }

    /// A pose of the world, in the wall's own frame.
    #[inline]
    pub fn local_pose(&self, pose: &Pose) -> Pose {
        let ([w, x, y, z], [own_w, own @ ..]) = (self.orientation, pose.orientation);
        let axis = [-x, -y, -z];
        let [a, b, c] = add(add(scale(own, w), scale(axis, own_w)), cross(axis, own));
        Pose { position: self.to_local(pose.position), orientation: [w * own_w - dot(axis, own), a, b, c] }
    }

    /// A point of the world, in the wall's own frame.
    #[inline]
    pub fn to_local(self, point: Vector) -> Vector {
        if self.unmoved { point } else { add(self.anchor, self.rotation.undo(sub(point, self.pivot))) }
    }

    /// A point of the wall's own frame, in the world.
    #[inline]
    pub fn to_world(self, point: Vector) -> Vector {
        if self.unmoved { point } else { add(self.pivot, self.rotation.apply(sub(point, self.anchor))) }
    }
}

/// A wall's way over a step.
#[derive(Clone, Debug)]
pub struct WallPath {
    /// Its surface, in its own frame.
    pub obstacle: Obstacle,
    /// Where it starts.
    pub start: Placement,
    /// Where it ends.
    pub end: Placement,
    /// Whether those differ.
    pub moves: bool,
    /// Whether its surface does, which that of a drum on its axis does not.
    pub sweeps: bool,
    travel: Vector,
    pub(super) turn: Vector,
    pub(super) repeats: [Repeat; 3],
    /// The axes along which it is endless and the same throughout the step.
    runs_along: [bool; 3],
    /// The range that it covers along each axis during the step, unless it is endless.
    extent: Option<[[f64; 2]; 3]>,
}

/// How a wall repeats along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Repeat {
    /// The axis is open, or the wall endless.
    Never,
    /// All of it, which lies within this range during the step.
    Whole([f64; 2]),
    /// Its part within the cell.
    Cut,
}

impl Repeat {
    fn of(obstacle: &Obstacle, ends: [Placement; 2], domain: &Domain) -> [Self; 3] {
        std::array::from_fn(|axis| {
            let Some([min, max]) = domain.period(axis) else { return Self::Never };
            let Some((low, high)) = cross_section(obstacle, axis) else { return Self::Never };
            if high[axis] - low[axis] > (1.0 + ROUNDING) * (max - min) {
                return Self::Cut;
            }
            Self::Whole(span((low, high), ends, axis))
        })
    }

    /// The copies that reach the range from `low` to `high`, in a cell with this period.
    fn reaching(self, period: Option<[f64; 2]>, [low, high]: [f64; 2]) -> RangeInclusive<i32> {
        let ([first, last], [min, max]) = match (self, period) {
            (Self::Whole(span), Some(period)) => (span, period),
            (Self::Cut, Some(period)) => (period, period),
            _ => return 0..=0,
        };
        ((low - last) / (max - min)).ceil() as i32..=((high - first) / (max - min)).floor() as i32
    }
}

/// The range along `axis` that a box of the wall's frame covers at both `ends`.
fn span((low, high): (Vector, Vector), ends: [Placement; 2], axis: usize) -> [f64; 2] {
    let corner = |bits: usize| std::array::from_fn(|k| if bits >> k & 1 == 0 { low[k] } else { high[k] });
    let places = (0..8).map(corner).flat_map(|at| ends.map(|frame| frame.to_world(at)[axis]));
    places.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// Whether a shift along `axis` leaves the wall as it is.
fn is_endless(obstacle: &Obstacle, frame: &Placement, axis: usize) -> bool {
    let part = |direction: Vector| frame.rotation.apply(direction)[axis].abs();
    let of_tube = |tube: &crate::Cylinder| tube.length().is_infinite() && part(tube.axis()) > 1.0 - 1e-14;
    obstacle.as_cylinder().is_some_and(of_tube)
        || obstacle.as_planes().is_some_and(|planes| planes.iter().all(|plane| part(plane.normal()) < 1e-12))
}

/// Whether it is a cylinder whose axis stays where it is.
fn turns_in_place(obstacle: &Obstacle, [start, end]: [Placement; 2]) -> bool {
    obstacle.as_cylinder().is_some_and(|tube| {
        let stays = |at: Vector| squared(sub(end.to_world(at), start.to_world(at))).sqrt() <= 1e-14 * tube.radius();
        stays(tube.centre()) && stays(add(tube.centre(), scale(tube.axis(), tube.radius())))
    })
}

/// A box that holds the wall, or a slice of it if it is endless only across `axis`.
fn cross_section(obstacle: &Obstacle, axis: usize) -> Option<(Vector, Vector)> {
    obstacle.bounds().or_else(|| {
        let tube = obstacle.as_cylinder().filter(|tube| tube.axis()[axis].abs() < 1e-9)?;
        Some((tube.centre().map(|at| at - tube.radius()), tube.centre().map(|at| at + tube.radius())))
    })
}

impl WallPath {
    /// The way between two `ends`, with the pivot's velocity and the spin, each times the step.
    pub fn new(
        obstacle: Obstacle,
        ends @ [start, end]: [Placement; 2],
        [travel, turn]: [Vector; 2],
        domain: &Domain,
    ) -> Self {
        let runs_along = [0, 1, 2].map(|axis| ends.iter().all(|frame| is_endless(&obstacle, frame, axis)));
        let extent = obstacle.bounds().map(|bounds| [0, 1, 2].map(|axis| span(bounds, ends, axis)));
        Self {
            repeats: Repeat::of(&obstacle, ends, domain),
            runs_along,
            extent,
            sweeps: start != end && !turns_in_place(&obstacle, ends),
            obstacle,
            start,
            end,
            moves: start != end,
            travel,
            turn,
        }
    }

    /// The wall as the other side of a pair.
    #[inline]
    pub fn mover(&self) -> Mover<'static> {
        let swing = Swing { start: self.start.orientation, end: self.end.orientation, turn: self.turn };
        Mover { id: 0, solid: None, ball: Ball { centre: self.start.pivot, radius: 0.0 }, travel: self.travel, swing }
    }

    /// The distance from a point of the world to the wall at the start, or `limit` if that is less.
    pub(super) fn distance(&self, point: Vector, limit: f64) -> f64 {
        self.obstacle.distance(self.start.to_local(point), limit)
    }

    /// Whether it could enter `ball` on its way.
    #[inline]
    pub fn reaches(&self, ball: Ball) -> bool {
        let (start, mut reach) = (self.start.to_local(ball.centre), ball.radius);
        if self.sweeps {
            reach += squared(sub(self.end.to_local(ball.centre), start)).sqrt();
        }
        self.obstacle.distance(start, reach) < reach
    }

    /// A ball that it [`reaches`](Self::reaches) if it comes within `margin` of any of one or more `balls`.
    pub fn around(&self, balls: &[Ball], margin: f64) -> Ball {
        let centre = scale(add(balls[0].centre, balls[balls.len() - 1].centre), 0.5);
        let radius =
            balls.iter().map(|ball| squared(sub(ball.centre, centre)).sqrt() + ball.radius).fold(0.0, f64::max);
        Ball { centre, radius: (radius + margin) * (1.01 + squared(self.turn).sqrt()) }
    }

    /// Whether it looks otherwise from some other cell of `domain`.
    #[inline]
    pub fn repeats_in(&self, domain: &Domain) -> bool {
        (0..3).any(|axis| domain.period(axis).is_some() && !self.runs_along[axis])
    }

    /// A quick test of whether any of its copies could enter `ball`, along the axes that do not repeat.
    #[inline]
    pub fn could_reach(&self, domain: &Domain, Ball { centre, radius }: Ball) -> bool {
        let meets = |axis: usize, [low, high]: [f64; 2]| centre[axis] + radius >= low && centre[axis] - radius <= high;
        self.extent.is_none_or(|extent| (0..3).all(|axis| domain.period(axis).is_some() || meets(axis, extent[axis])))
    }

    /// Its copies whose extent reaches that of `ball`, in ascending order.
    pub fn images_near(
        &self,
        domain: &Domain,
        Ball { centre, radius }: Ball,
    ) -> impl Iterator<Item = [i32; 3]> + use<> {
        each_image(
            [0, 1, 2].map(|k| self.repeats[k].reaching(domain.period(k), [centre[k] - radius, centre[k] + radius])),
        )
    }

    /// The same, but along an axis on which it is wider than the cell there is only itself.
    pub fn whole_images_near(mut self, domain: &Domain, ball: Ball) -> impl Iterator<Item = [i32; 3]> + use<> {
        self.repeats = self.repeats.map(|repeat| if repeat == Repeat::Cut { Repeat::Never } else { repeat });
        self.images_near(domain, ball)
    }

    /// Whether all of this copy acts, and not only the part that a cell cuts out of a wider wall.
    pub(super) fn is_whole(&self, image: [i32; 3]) -> bool {
        (0..3).all(|axis| image[axis] == 0 || self.repeats[axis] != Repeat::Cut)
    }

    /// The copies of `other` that could be within `margin` of this wall.
    pub fn images_of(&self, other: &Self, domain: &Domain, margin: f64) -> impl Iterator<Item = [i32; 3]> + use<> {
        each_image([0, 1, 2].map(|axis| {
            let (period, middle) = (domain.period(axis), |[low, high]: [f64; 2]| [0.5 * (low + high); 2]);
            match [self.repeats[axis], other.repeats[axis]] {
                [Repeat::Whole([low, high]), second @ Repeat::Whole(_)] => {
                    second.reaching(period, [low - margin, high + margin])
                }
                // A wall that is wider than the cell meets the copy of the other that lies in the cell.
                [Repeat::Whole(span), Repeat::Cut] => first_of(Repeat::Cut.reaching(period, middle(span)), 1),
                [Repeat::Cut, Repeat::Whole(span)] => first_of(Repeat::Cut.reaching(period, middle(span)), -1),
                _ => 0..=0,
            }
        }))
    }
}

fn first_of(range: RangeInclusive<i32>, sign: i32) -> RangeInclusive<i32> {
    sign * range.start()..=sign * range.start()
}
