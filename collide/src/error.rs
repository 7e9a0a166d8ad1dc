//! Why geometry is refused.

/// Why a shape was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A plane's point is not finite.
    #[error("the plane's point is {point:?}; it must be finite")]
    #[non_exhaustive]
    Point {
        /// The point given.
        point: [f64; 3],
    },
    /// A plane's normal has no direction.
    #[error("the plane's normal is {normal:?}; it must be finite and not zero")]
    #[non_exhaustive]
    Normal {
        /// The normal given.
        normal: [f64; 3],
    },
    /// A radius, length or scale is out of range.
    #[error("the {what} is {value}; it must be finite and above 0")]
    #[non_exhaustive]
    Size {
        /// Which size, such as "cylinder's radius".
        what: &'static str,
        /// The value given.
        value: f64,
    },
    /// A cylinder's axis has no direction.
    #[error("the cylinder's axis is {axis:?}; it must be finite and not zero")]
    #[non_exhaustive]
    Axis {
        /// The axis given.
        axis: [f64; 3],
    },
    /// A corner or centre is not finite.
    #[error("the {what} is at {point:?}; it must be finite")]
    #[non_exhaustive]
    Position {
        /// Which point, such as "corner of triangle 7". Counting starts at 1.
        what: String,
        /// The point given.
        point: [f64; 3],
    },
    /// A mesh, hull or clump has nothing in it.
    #[error("the {what} is empty; it needs {needs}")]
    #[non_exhaustive]
    Empty {
        /// The kind of shape.
        what: &'static str,
        /// The least that it must have.
        needs: &'static str,
    },
    /// A hull has no volume.
    #[error("the hull is flat: its {points} points lie in one plane, and it needs some volume")]
    #[non_exhaustive]
    Flat {
        /// The number of points given.
        points: usize,
    },
    /// A clump is too large.
    #[error("the clump has {count} spheres; it may have at most {most}")]
    #[non_exhaustive]
    TooManySpheres {
        /// The number given.
        count: usize,
        /// The number allowed.
        most: usize,
    },
    /// A periodic axis is unknown, or its range is empty.
    #[error("the period of axis {axis} is [{min}, {max}]; the axis must be 0, 1 or 2, and the range finite and rising")]
    #[non_exhaustive]
    Period {
        /// The axis given.
        axis: usize,
        /// The lower end given.
        min: f64,
        /// The upper end given.
        max: f64,
    },
}

/// Passes a size that is finite and above 0.
pub(crate) fn check_size(what: &'static str, value: f64) -> Result<f64, ShapeError> {
    if value > 0.0 && value.is_finite() { Ok(value) } else { Err(ShapeError::Size { what, value }) }
}

/// Passes a finite point.
pub(crate) fn check_position(point: [f64; 3], what: impl FnOnce() -> String) -> Result<(), ShapeError> {
    if point.iter().all(|x| x.is_finite()) { Ok(()) } else { Err(ShapeError::Position { what: what(), point }) }
}
