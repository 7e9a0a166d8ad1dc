//! Convex polygons, as lists of corners in order.

use crate::vector::Vector;

/// The part of `polygon` where the linear function `excess` is at most 0.
pub(crate) fn clipped(polygon: &[Vector], excess: impl Fn(Vector) -> f64) -> impl Iterator<Item = Vector> {
    (0..polygon.len()).flat_map(move |index| {
        let (from, to): (Vector, Vector) = (polygon[index], polygon[(index + 1) % polygon.len()]);
        let (here, there): (f64, f64) = (excess(from), excess(to));
        let crosses: bool = (here < 0.0 && there > 0.0) || (here > 0.0 && there < 0.0);
        (here <= 0.0).then_some(from).into_iter().chain(crosses.then(|| from + (to - from) * (here / (here - there))))
    })
}

/// The triangles that fan out from the first corner.
pub(crate) fn fan(polygon: &[Vector]) -> impl Iterator<Item = [[f64; 3]; 3]> {
    (2..polygon.len()).map(|index| [polygon[0].0, polygon[index - 1].0, polygon[index].0])
}
