//! A short cut for boxes that meet at a face, as nearly all do in a wall or a heap.
//!
//! The fifteen axes are those of Gottschalk, Lin and Manocha, "OBBTree: A Hierarchical Structure for Rapid Interference
//! Detection".

use std::array::from_fn;

use super::patch::{Patch, Spot};
use super::separation::Separation;
use crate::polygon::{Polygon, clip};
use crate::pose::Frame;
use crate::sweep::SLACK;
use maths::Vec3;

/// A face stands in for an axis between edges if the cosine between them is above this: 3 milliradians.
const SAME_AXIS: f64 = 1.0 - 4.5e-6;
/// Sides are flush if neither stands out by more than this share of the size.
const FLUSH: f64 = 5e-3;

pub(super) struct Brick<'a> {
    pub frame: &'a Frame,
    pub half: Vec3,
}

pub(super) enum Meeting {
    /// Farther apart than the margin.
    Apart,
    /// The patch has been filled.
    AtFace(Separation),
    /// At edges or corners, which the general method deals with.
    Otherwise,
}

#[inline]
pub(super) fn meet(a: &Brick, b: &Brick, margin: f64, size: f64, patch: &mut Patch) -> Meeting {
    let offset = b.frame.centre - a.frame.centre;
    let (in_a, in_b) = (a.frame.unturn(offset), b.frame.unturn(offset));
    // Row i holds the cosines between axis i of `a` and the axes of `b`.
    let cosine: [Vec3; 3] = from_fn(|i| b.frame.unturn(a.frame.axes[i]));
    let extent: [Vec3; 3] = from_fn(|i| Vec3(from_fn(|j| cosine[i][j].abs())));
    let of_b = extent[0] * a.half[0] + extent[1] * a.half[1] + extent[2] * a.half[2];
    let gaps: [f64; 6] = from_fn(|k| match k {
        ..3 => in_a[k].abs() - a.half[k] - extent[k].dot(b.half),
        _ => in_b[k - 3].abs() - b.half[k - 3] - of_b[k - 3],
    });
    if gaps.iter().any(|&gap| gap > margin) {
        return Meeting::Apart;
    }
    let slack = SLACK * size;
    let face: usize = (1..6).fold(0, |best, k| if gaps[k] > gaps[best] + 0.1 * slack { k } else { best });

    let (mut gap, mut edges) = (gaps[face], None);
    for [i, i1, i2] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        for [j, j1, j2] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let squared = cosine[i1][j] * cosine[i1][j] + cosine[i2][j] * cosine[i2][j];
            let apart = (in_a[i2] * cosine[i1][j] - in_a[i1] * cosine[i2][j]).abs()
                - (a.half[i1] * extent[i2][j] + a.half[i2] * extent[i1][j])
                - (b.half[j1] * extent[i][j2] + b.half[j2] * extent[i][j1]);
            // Comparing signed squares saves the root for all but the winners.
            if squared > 1e-14 && apart * apart.abs() > gap * gap.abs() * squared {
                (gap, edges) = (apart / squared.sqrt(), Some([i, j]));
            }
        }
    }
    if gap > margin {
        return Meeting::Apart;
    }

    let normal = match face {
        ..3 => a.frame.axes[face] * in_a[face].signum(),
        _ => b.frame.axes[face - 3] * in_b[face - 3].signum(),
    };
    if let Some([i, j]) = edges.filter(|_| gap > gaps[face] + 0.1 * slack) {
        let axis = a.frame.axes[i].cross(b.frame.axes[j]);
        if axis.dot(normal).abs() < SAME_AXIS * axis.length() {
            return Meeting::Otherwise;
        }
    }
    let least = match face {
        ..3 => add_face(a, face, normal, b, size, patch),
        _ => add_face(b, face - 3, -normal, a, size, patch),
    };
    if (least - gap).abs() <= slack {
        return Meeting::AtFace(Separation { normal, gap });
    }
    patch.spots.clear();
    Meeting::Otherwise
}

/// Adds the part of `other`'s nearest face that lies over the face of `base` with the normal `up`. Returns its gap.
#[inline]
fn add_face(base: &Brick, axis: usize, up: Vec3, other: &Brick, size: f64, patch: &mut Patch) -> f64 {
    let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    let surface =
        Frame { centre: base.frame.centre + up * base.half[axis], axes: [base.frame.axes[u], base.frame.axes[v], up] };
    let axes: [Vec3; 3] = from_fn(|k| surface.unturn(other.frame.axes[k]));
    let k: usize = (1..3).fold(0, |best, k| if axes[k][2].abs() > axes[best][2].abs() { k } else { best });
    let middle = surface.unplace(other.frame.centre) - axes[k] * other.half[k].copysign(axes[k][2]);
    let [x, y] = [(k + 1) % 3, (k + 2) % 3].map(|k| axes[k] * other.half[k]);
    let mut outline: Polygon = Polygon::from_slice(&[middle + x + y, middle - x + y, middle - x - y, middle + x - y]);
    // In a neat stack, sides that are flush cross at random places. Pulling their corners in keeps the patch to four.
    let is_flat = axes[k][2].abs() >= SAME_AXIS;
    let mut trim = |axis: usize, side: f64, half: f64| {
        let is_flush = is_flat
            && outline.iter().all(|corner| side * corner[axis] <= half + FLUSH * size)
            && outline.iter().any(|corner| side * corner[axis] <= half);
        if is_flush {
            outline.iter_mut().for_each(|corner| corner.0[axis] = side * (side * corner[axis]).min(half));
        } else {
            clip(&mut outline, |corner| side * corner[axis] - (half + 0.1 * SLACK * size));
        }
    };
    for side in [1.0, -1.0] {
        trim(0, side, base.half[u]);
        trim(1, side, base.half[v]);
    }
    patch.spots.extend(outline.iter().map(|&Vec3([x, y, gap])| Spot::new(surface.place(Vec3([x, y, 0.5 * gap])), gap)));
    patch.least_gap()
}
