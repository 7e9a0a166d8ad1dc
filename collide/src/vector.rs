//! Arithmetic on 3-vectors, in a fixed order so that every machine rounds alike.

use std::array::from_fn;

#[inline]
pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The vector that leads from `from` to `to`.
#[inline]
pub(crate) fn between(from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| to[axis] - from[axis])
}

/// `start + amount · direction`.
#[inline]
pub(crate) fn advance(start: [f64; 3], direction: [f64; 3], amount: f64) -> [f64; 3] {
    from_fn(|axis| start[axis] + amount * direction[axis])
}

/// The direction and length of `vector`, unless it is so short that its square underflows.
#[inline]
pub(crate) fn normalise(vector: [f64; 3]) -> Option<([f64; 3], f64)> {
    let squared: f64 = dot(vector, vector);
    if squared < f64::MIN_POSITIVE {
        return None;
    }
    let length: f64 = squared.sqrt();
    // Dividing, unlike multiplying by 1 / length, gives exactly ±1 along an axis.
    Some((from_fn(|axis| vector[axis] / length), length))
}
