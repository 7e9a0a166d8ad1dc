//! From points to keys.
//!
//! A point's cell is ⌊(x − origin) / cell⌋ modulo 2²¹ on each axis. The grid repeats instead of ending, so its
//! resolution owes nothing to the size or place of the scene.

use crate::{Bounds, Key};

/// An unbounded grid of cubic cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    origin: [f64; 3],
    cell: f64,
    cells_per_length: f64,
}

/// Why a grid was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// The origin is not a point.
    #[error("the grid's origin is {origin:?}; it must be finite")]
    #[non_exhaustive]
    Origin {
        /// The origin given.
        origin: [f64; 3],
    },
    /// The cell has no usable size.
    #[error("the grid's cell size is {cell:?}; it must be finite and at least {:e}", f64::MIN_POSITIVE)]
    #[non_exhaustive]
    Cell {
        /// The size given.
        cell: f64,
    },
}

impl Grid {
    /// The grid whose cell (0, 0, 0) has its lowest corner at `origin` and sides of length `cell`.
    ///
    /// # Errors
    /// If `origin` is not finite, or `cell` is not a positive, normal number.
    pub fn new(origin: [f64; 3], cell: f64) -> Result<Self, GridError> {
        if !origin.iter().all(|coordinate| coordinate.is_finite()) {
            return Err(GridError::Origin { origin });
        }
        if !(cell.is_normal() && cell > 0.0) {
            return Err(GridError::Cell { cell });
        }
        Ok(Self { origin, cell, cells_per_length: 1.0 / cell })
    }

    /// The finest grid that does not wrap within `bounds`. An empty, infinite or point-like box gets cells of size 1.
    pub fn covering(bounds: &Bounds) -> Self {
        let origin = bounds.min.map(|coordinate| if coordinate.is_finite() { coordinate } else { 0.0 });
        let cell = bounds.longest_side() / f64::from((1_u32 << Key::AXIS_BITS) - 1);
        Self::new(origin, cell).unwrap_or(Self { origin, cell: 1.0, cells_per_length: 1.0 })
    }

    /// The lowest corner of cell (0, 0, 0).
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The length of a cell's side.
    pub fn cell(&self) -> f64 {
        self.cell
    }

    /// The key of the cell that holds `point`. Every input has one, even NaN.
    #[inline]
    pub fn key(&self, point: [f64; 3]) -> Key {
        Key::encode(std::array::from_fn(|axis| {
            let cells = (point[axis] - self.origin[axis]) * self.cells_per_length;
            // `floor` is a library call on baseline x86-64.
            let truncated = cells as i64;
            truncated.wrapping_sub(i64::from(cells < truncated as f64)) as u32
        }))
    }
}
