//! The cylinder: a thin tube, whose ends may be capped.

use std::f64::consts::TAU;

use crate::ShapeError;
use crate::error::{check_position, check_size};
use crate::tree::Extent;
use maths::Vec3;

/// The number of flat sides that a cylinder is drawn with.
const DRAWN_SIDES: u32 = 96;

/// A thin tube, solid from both sides: a drum, a pipe or a post.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cylinder {
    pub(crate) centre: Vec3,
    pub(crate) axis: Vec3,
    pub(crate) radius: f64,
    pub(crate) half_length: f64,
    pub(crate) caps: [bool; 2],
}

impl Cylinder {
    /// The open tube that reaches half of `length` each way from `centre`. The length may be infinite, and `axis` need
    /// not be a unit vector.
    ///
    /// # Errors
    /// If the axis is zero, a size is not above 0, or anything but the length is not finite.
    pub fn new(centre: [f64; 3], axis: [f64; 3], radius: f64, length: f64) -> Result<Self, ShapeError> {
        check_position(centre, || "cylinder's centre".into())?;
        if length != f64::INFINITY {
            check_size("cylinder's length", length)?;
        }
        Ok(Self {
            centre: Vec3(centre),
            axis: Vec3(axis).direction_of_any().ok_or(ShapeError::Axis { axis })?,
            radius: check_size("cylinder's radius", radius)?,
            half_length: 0.5 * length,
            caps: [false; 2],
        })
    }

    /// Closes the end that the axis points away from, the end that it points to, or both. An endless tube has no ends.
    #[must_use]
    pub fn with_caps(self, low: bool, high: bool) -> Self {
        Self { caps: [low, high].map(|cap| cap && self.half_length.is_finite()), ..self }
    }

    /// The middle of the axis.
    pub fn centre(&self) -> [f64; 3] {
        self.centre.0
    }

    /// The unit vector along the axis.
    pub fn axis(&self) -> [f64; 3] {
        self.axis.0
    }

    /// The radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The length from end to end.
    pub fn length(&self) -> f64 {
        2.0 * self.half_length
    }

    /// Whether the low and the high end are closed.
    pub fn caps(&self) -> [bool; 2] {
        self.caps
    }

    /// The place of `point` along the axis, and its offset from the axis.
    #[inline]
    pub(crate) fn split(&self, point: Vec3) -> (f64, Vec3) {
        let along = self.axis.dot(point - self.centre);
        (along, point - self.centre - self.axis * along)
    }

    /// The unit vector from the axis towards `point`; any, for a point on the axis.
    #[inline]
    pub(crate) fn radial(&self, point: Vec3) -> Vec3 {
        let offset = self.split(point).1;
        // Next to the axis, what rounding leaves of the offset may point anywhere.
        let is_clear = offset.largest() > 1e-9 * self.radius;
        offset.across(self.axis).direction().filter(|_| is_clear).unwrap_or_else(|| self.axis.perpendicular())
    }

    /// The middle of the low (0) or high (1) end, and the unit vector that points out of it.
    #[inline]
    pub(crate) fn end(&self, end: usize) -> (Vec3, Vec3) {
        let outward = if end == 0 { -self.axis } else { self.axis };
        (self.centre + outward * self.half_length, outward)
    }

    #[inline]
    pub(crate) fn distance(&self, point: Vec3) -> f64 {
        let (along, offset) = self.split(point);
        let outside = offset.length() - self.radius;
        let square = |x: f64| x * x;
        let mut least = square(outside) + square((along.abs() - self.half_length).max(0.0));
        for (is_capped, place) in self.caps.into_iter().zip([-self.half_length, self.half_length]) {
            if is_capped {
                least = least.min(square(outside.max(0.0)) + square(along - place));
            }
        }
        least.sqrt()
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        let half = Vec3(
            self.axis.0.map(|part| part.abs() * self.half_length + self.radius * (1.0 - part * part).max(0.0).sqrt()),
        );
        self.half_length.is_finite().then(|| Extent { min: self.centre - half, max: self.centre + half })
    }

    /// Triangles to draw. An endless tube is cut to the length of `view`.
    pub(crate) fn triangles(&self, view: Extent) -> Vec<[[f64; 3]; 3]> {
        let [low, high] = if self.half_length.is_finite() {
            [self.end(0).0, self.end(1).0]
        } else {
            let half = 0.5 * (view.max - view.min).dot(Vec3(self.axis.0.map(f64::abs)));
            [-half, half].map(|place| self.centre + self.axis * (self.split(view.middle()).0 + place))
        };
        let u = self.axis.perpendicular() * self.radius;
        let spoke = |side: u32| {
            let (sine, cosine) = libm::sincos(TAU * f64::from(side % DRAWN_SIDES) / f64::from(DRAWN_SIDES));
            u * cosine + self.axis.cross(u) * sine
        };
        let mut triangles: Vec<[Vec3; 3]> = Vec::new();
        for [a, b] in (0..DRAWN_SIDES).map(|side| [spoke(side), spoke(side + 1)]) {
            triangles.extend([[low + a, low + b, high + b], [low + a, high + b, high + a]]);
            triangles.extend(self.caps[0].then_some([low, low + b, low + a]));
            triangles.extend(self.caps[1].then_some([high, high + a, high + b]));
        }
        triangles.into_iter().map(|corners| corners.map(|corner| corner.0)).collect()
    }
}
