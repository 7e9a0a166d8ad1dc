//! Space that repeats along some of its axes.

use std::array::from_fn;

use crate::ShapeError;

/// Space, periodic on any of its axes. The default is open on all three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Domain {
    periods: [Option<[f64; 2]>; 3],
}

impl Domain {
    /// Makes `axis` (0, 1 or 2) repeat the range from `min` to `max`.
    ///
    /// # Errors
    /// If there is no such axis, or the range is empty or not finite.
    pub fn with_period(mut self, axis: usize, min: f64, max: f64) -> Result<Self, ShapeError> {
        if !(axis < 3 && min < max && (max - min).is_finite()) {
            return Err(ShapeError::Period { axis, min, max });
        }
        self.periods[axis] = Some([min, max]);
        Ok(self)
    }

    /// The range that `axis` repeats, if it does.
    #[inline]
    pub fn period(&self, axis: usize) -> Option<[f64; 2]> {
        self.periods.get(axis).copied().flatten()
    }

    /// Whether any axis repeats.
    #[inline]
    pub fn is_periodic(&self) -> bool {
        self.periods.iter().any(Option::is_some)
    }

    /// The copy of `point` in [min, max), and the image that it came from: `point` is the copy plus that image's
    /// [shift](Self::shift), up to rounding. A point that is already inside keeps its bits.
    #[inline]
    pub fn wrap(&self, mut point: [f64; 3]) -> ([f64; 3], [i32; 3]) {
        let mut image: [i32; 3] = [0; 3];
        for (axis, x) in point.iter_mut().enumerate() {
            if let Some([min, max]) = self.periods[axis]
                && (*x < min || *x >= max)
            {
                let wrapped: f64 = min + (*x - min).rem_euclid(max - min);
                // Rounding can land on the upper end, which is the same place as the lower.
                let wrapped: f64 = if wrapped >= max { min } else { wrapped };
                image[axis] = ((*x - wrapped) / (max - min)).round() as i32;
                *x = wrapped;
            }
        }
        (point, image)
    }

    /// The offset from the cell to one of its images; 0 on open axes.
    #[inline]
    pub fn shift(&self, image: [i32; 3]) -> [f64; 3] {
        from_fn(|axis| self.periods[axis].map_or(0.0, |[min, max]| f64::from(image[axis]) * (max - min)))
    }

    /// The offset from `from` to the nearest image of `to`. Swapping them changes only its sign.
    #[inline]
    pub fn nearest(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        from_fn(|axis| {
            let offset: f64 = to[axis] - from[axis];
            match self.periods[axis].map(|[min, max]| max - min) {
                Some(width) if offset.abs() > 0.5 * width => offset - width * (offset / width).round(),
                _ => offset,
            }
        })
    }
}
