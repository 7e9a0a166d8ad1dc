//! A box along the axes, written as `min` and `max`.

use super::field::{Field, Table};
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Region {
    pub(super) fn read(table: &Table<'_>) -> Result<Self> {
        let upper: &Field<'_> = table.require("max")?;
        let region = Self { min: table.require("min")?.numbers()?, max: upper.numbers()? };
        match (0..3).find(|&axis| region.max[axis] <= region.min[axis]) {
            Some(axis) => Err(upper.must_be(format!("above `min` in {}", ["x", "y", "z"][axis]))),
            None => Ok(region),
        }
    }

    pub fn size(&self) -> [f64; 3] {
        std::array::from_fn(|axis| self.max[axis] - self.min[axis])
    }

    pub fn volume(&self) -> f64 {
        self.size().iter().product()
    }
}
