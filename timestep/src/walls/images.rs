//! Which copies of a wall a periodic cell has.
//!
//! A wall that is no wider than the cell repeats whole, wherever it lies. Of a wider one, the part within the cell
//! repeats. One that is endless along an axis is its own copy.

use std::ops::RangeInclusive;

use collide::{Domain, Obstacle};
use maths::vector::Vector;

use super::Course;
use crate::World;
use crate::neighbours::each_image;

/// A mesh that is meant to be as wide as the cell may be wider by this share, from the rounding of its file.
const ROUNDING: f64 = 1e-4;

/// How a wall repeats along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Repeat {
    /// The axis is open, or the wall endless.
    #[default]
    Never,
    /// All of it, which lies within this range during the step.
    Whole([f64; 2]),
    /// Its part within the cell.
    Cut,
}

impl Repeat {
    pub(super) fn of(obstacle: &Obstacle, course: &Course, domain: &Domain) -> [Self; 3] {
        std::array::from_fn(|axis| {
            let Some([min, max]) = domain.period(axis) else { return Self::Never };
            let Some((low, high)) = cross_section(obstacle, axis) else { return Self::Never };
            if high[axis] - low[axis] > (1.0 + ROUNDING) * (max - min) {
                return Self::Cut;
            }
            let corner = |bits: usize| std::array::from_fn(|k| if bits >> k & 1 == 0 { low[k] } else { high[k] });
            let places =
                (0..8).map(corner).flat_map(|at| [course.start, course.end].map(|frame| frame.to_world(at)[axis]));
            Self::Whole(places.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)]))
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

/// A box that holds the wall, or a slice of it if it is endless only across `axis`.
fn cross_section(obstacle: &Obstacle, axis: usize) -> Option<(Vector, Vector)> {
    obstacle.bounds().or_else(|| {
        let tube = obstacle.as_cylinder().filter(|tube| tube.axis()[axis].abs() < 1e-9)?;
        Some((tube.centre().map(|at| at - tube.radius()), tube.centre().map(|at| at + tube.radius())))
    })
}

impl Course {
    /// The copies of the wall that could be within `reach` of a point, in ascending order.
    pub(crate) fn images_near(
        &self,
        domain: &Domain,
        point: Vector,
        reach: f64,
    ) -> impl Iterator<Item = [i32; 3]> + use<> {
        each_image(
            [0, 1, 2].map(|axis| {
                self.repeats[axis].reaching(domain.period(axis), [point[axis] - reach, point[axis] + reach])
            }),
        )
    }
}

/// The copies of the second wall that could be within `margin` of the first.
pub(super) fn pair_images(world: &World, courses: &[Course], walls: [usize; 2], margin: f64) -> Vec<[i32; 3]> {
    let ranges = [0, 1, 2].map(|axis| {
        let (period, middle) = (world.domain.period(axis), |[low, high]: [f64; 2]| [0.5 * (low + high); 2]);
        match walls.map(|wall| courses[wall].repeats[axis]) {
            [Repeat::Whole([low, high]), second @ Repeat::Whole(_)] => {
                second.reaching(period, [low - margin, high + margin])
            }
            // A wall that is wider than the cell meets the copy of the other that lies in the cell.
            [Repeat::Whole(span), Repeat::Cut] => first_of(Repeat::Cut.reaching(period, middle(span)), 1),
            [Repeat::Cut, Repeat::Whole(span)] => first_of(Repeat::Cut.reaching(period, middle(span)), -1),
            _ => 0..=0,
        }
    });
    each_image(ranges).collect()
}

fn first_of(range: RangeInclusive<i32>, sign: i32) -> RangeInclusive<i32> {
    sign * range.start()..=sign * range.start()
}
