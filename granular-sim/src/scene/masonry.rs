//! `masonry`: boxes laid as a wall along x, in running bond.

use timestep::Shape;

use super::field::{Field, Table};
use super::keys::Kind::{Count, NonNegative};
use super::keys::{Keys, VECTOR, key};
use crate::error::Result;

/// The default gap between neighbours in a course, over a brick's length.
const JOINT: f64 = 0.01;

pub(super) const KEYS: Keys = &[
    key("min", VECTOR, "The lower corner of the first brick.").required(),
    key("count", Count(0), "The number of bricks.").required(),
    key("courses", Count(1), "The most courses. The wall is as long as it takes.").required(),
    key("joint", NonNegative, "The gap between neighbours in a course."),
];

#[derive(Clone, Debug)]
pub(crate) struct Masonry {
    pub brick: Shape,
    pub count: u64,
    /// The centre of the first brick.
    first: [f64; 3],
    /// From brick to brick, and from course to course.
    pitch: [f64; 2],
    /// The bricks in the lowest course. Every other course has one fewer.
    long: u64,
}

impl Masonry {
    pub(super) fn read(field: &Field<'_>, brick: Shape) -> Result<Self> {
        let table: Table<'_> = field.table()?;
        let Shape::Cuboid { size, .. } = brick else { return Err(field.place.refuse("goes only with `box`")) };
        let (corner, count): ([f64; 3], u64) = (table.require("min")?.numbers()?, table.require("count")?.count()?);
        let height = table.require("courses")?;
        let courses = Some(height.count()?).filter(|&courses| courses > 0).ok_or_else(|| height.must_be("above 0"))?;
        let joint = table.optional("joint", Field::non_negative)?.unwrap_or(JOINT * size[0]);
        let first: [f64; 3] = std::array::from_fn(|axis| corner[axis] + 0.5 * size[axis]);
        Ok(Self {
            brick,
            count,
            first,
            pitch: [size[0] + joint, size[2]],
            long: count.saturating_add(courses / 2).div_ceil(courses).max(2),
        })
    }

    /// The centre of the brick with this number. They are laid course by course.
    pub fn position(&self, number: u64) -> [f64; 3] {
        let (pair, place): (u64, u64) = (number / (2 * self.long - 1), number % (2 * self.long - 1));
        let (course, along): (u64, f64) =
            if place < self.long { (2 * pair, place as f64) } else { (2 * pair + 1, (place - self.long) as f64 + 0.5) };
        [self.first[0] + along * self.pitch[0], self.first[1], self.first[2] + course as f64 * self.pitch[1]]
    }
}
