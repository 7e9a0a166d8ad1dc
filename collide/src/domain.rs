//! Space that repeats along some of its axes.

use std::array::from_fn;

use std::ops::RangeInclusive;

use maths::vector::add;

use crate::{Ball, ShapeError};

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
                let wrapped = min + (*x - min).rem_euclid(max - min);
                // Rounding can land on the upper end, which is the same place as the lower.
                let wrapped = if wrapped >= max { min } else { wrapped };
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

    fn ranges(&self, centre: [f64; 3], reach: f64) -> [RangeInclusive<i32>; 3] {
        from_fn(|axis| {
            let Some([min, max]) = self.periods[axis] else { return 0..=0 };
            let cells = |offset: f64| (offset / (max - min)) as i32;
            -cells(centre[axis] + reach - min)..=cells(max - centre[axis] + reach)
        })
    }

    /// The images but 0 of a point in the cell that lie within `reach` of the cell, along each axis.
    pub fn images(&self, point: [f64; 3], reach: f64) -> impl Iterator<Item = [i32; 3]> + use<> {
        each_image(self.ranges(point, reach)).filter(|image| *image != [0; 3])
    }

    /// The copies of a ball in the cell that a smaller one in the cell could meet, each with its image.
    pub fn copies(&self, ball: Ball) -> impl Iterator<Item = ([i32; 3], Ball)> {
        let place = move |image| (image, Ball { centre: add(ball.centre, self.shift(image)), ..ball });
        self.images(ball.centre, 2.0 * ball.radius).map(place)
    }

    /// Whether it could have any such [`copies`](Self::copies).
    #[inline]
    pub fn has_copies(&self, Ball { centre, radius }: Ball) -> bool {
        let is_near =
            |axis: usize, [min, max]: [f64; 2]| (centre[axis] - min).min(max - centre[axis]) <= 2.001 * radius;
        (0..3).any(|axis| self.periods[axis].is_some_and(|period| is_near(axis, period)))
    }

    /// The number of those [`copies`](Self::copies), up to 10¹².
    pub fn count_copies(&self, ball: Ball) -> u64 {
        let span = |range: RangeInclusive<i32>| f64::from(*range.end()) - f64::from(*range.start()) + 1.0;
        (self.ranges(ball.centre, 2.0 * ball.radius).map(span).iter().product::<f64>() - 1.0).min(1e12) as u64
    }

    /// The offset from `from` to the nearest image of `to`. Swapping them changes only its sign.
    #[inline]
    pub fn nearest(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        from_fn(|axis| {
            let offset = to[axis] - from[axis];
            match self.periods[axis].map(|[min, max]| max - min) {
                Some(width) if offset.abs() > 0.5 * width => offset - width * (offset / width).round(),
                _ => offset,
            }
        })
    }
}

/// The images within these ranges, in ascending order. Nested adapters would take several times as long.
#[inline]
pub(crate) fn each_image(ranges: [RangeInclusive<i32>; 3]) -> impl Iterator<Item = [i32; 3]> {
    let [first, last] = [ranges.each_ref().map(|range| *range.start()), ranges.each_ref().map(|range| *range.end())];
    std::iter::successors((0..3).all(|axis| first[axis] <= last[axis]).then_some(first), move |&[x, y, z]| {
        match (z < last[2], y < last[1]) {
            (true, _) => Some([x, y, z + 1]),
            (_, true) => Some([x, y + 1, first[2]]),
            _ => (x < last[0]).then(|| [x + 1, first[1], first[2]]),
        }
    })
}
