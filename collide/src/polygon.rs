//! Convex polygons, as lists of corners in order. Two corners make a segment.

use smallvec::SmallVec;

use maths::Vec3;

pub(crate) type Polygon = SmallVec<[Vec3; 12]>;

/// Keeps the part of `polygon` where the linear function `excess` is at most 0.
#[inline]
pub(crate) fn clip(polygon: &mut Polygon, excess: impl Fn(Vec3) -> f64) {
    if polygon.iter().all(|&corner| excess(corner) <= 0.0) {
        return;
    }
    let mut kept: Polygon = Polygon::new();
    let mut from = polygon[polygon.len() - 1];
    let mut here = excess(from);
    for &to in polygon.iter() {
        let there = excess(to);
        if (here < 0.0 && there > 0.0) || (here > 0.0 && there < 0.0) {
            kept.push(from + (to - from) * (here / (here - there)));
        }
        if there <= 0.0 {
            kept.push(to);
        }
        (from, here) = (to, there);
    }
    *polygon = kept;
}

/// The sides of a polygon, each from one corner to the next.
#[inline]
pub(crate) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..corners.len()).map(|k| [corners[k], corners[if k + 1 == corners.len() { 0 } else { k + 1 }]])
}

/// The triangles that fan out from the first corner.
pub(crate) fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..corners.len()).map(|k| [corners[0], corners[k - 1], corners[k]])
}
