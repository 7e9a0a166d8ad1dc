//! How triangles join: which of them face the wrong way, and whether they enclose a solid.

use std::f64::consts::TAU;

use crate::moments::{Integrals, Moments};
use crate::tree::Extent;
use maths::Vec3;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    /// The lower and the higher corner.
    edge: [u32; 2],
    triangle: u32,
    is_rising: bool,
}

/// Triangles in sheets, each of which has been made to face one way.
pub(super) struct Sheets {
    sheets: Vec<Vec<[u32; 3]>>,
    /// The fewest triangles that had to be turned over.
    pub flipped: usize,
}

impl Sheets {
    /// Joins triangles across the edges that exactly two of them share.
    pub fn new(triangles: &[[u32; 3]]) -> Self {
        let mut neighbours: Vec<arrayvec::ArrayVec<(u32, bool), 3>> = vec![Default::default(); triangles.len()];
        for shared in uses(triangles).chunk_by(|a, b| a.edge == b.edge) {
            if let [a, b] = shared {
                // Triangles that face the same way run along their edge in opposite directions.
                neighbours[a.triangle as usize].push((b.triangle, a.is_rising == b.is_rising));
                neighbours[b.triangle as usize].push((a.triangle, a.is_rising == b.is_rising));
            }
        }
        let mut found: Self = Self { sheets: Vec::new(), flipped: 0 };
        let mut is_seen = vec![false; triangles.len()];
        for seed in 0..triangles.len() {
            let (mut sheet, mut turned): (Vec<[u32; 3]>, usize) = (Vec::new(), 0);
            let mut pending = vec![(seed as u32, false)];
            while let Some((index, is_turned)) = pending.pop() {
                if !std::mem::replace(&mut is_seen[index as usize], true) {
                    let [a, b, c] = triangles[index as usize];
                    sheet.push(if is_turned { [a, c, b] } else { [a, b, c] });
                    turned += usize::from(is_turned);
                    pending
                        .extend(neighbours[index as usize].iter().map(|&(next, differs)| (next, is_turned ^ differs)));
                }
            }
            if !sheet.is_empty() {
                found.flipped += turned.min(sheet.len() - turned);
                found.sheets.push(sheet);
            }
        }
        found
    }

    /// The solid inside, if every sheet is closed. A sheet within another bounds a hollow.
    pub fn solid(&self, points: &[Vec3], origin: Vec3) -> Option<Moments> {
        let is_balanced = |shared: &[Use]| 2 * shared.iter().filter(|edge| edge.is_rising).count() == shared.len();
        if !self.sheets.iter().all(|sheet| uses(sheet).chunk_by(|a, b| a.edge == b.edge).all(is_balanced)) {
            return None;
        }
        let extents: Vec<Extent> = self
            .sheets
            .iter()
            .map(|sheet| Extent::of(sheet.as_flattened().iter().map(|&k| points[k as usize])))
            .collect();
        let from = |origin: Vec3, triangle: &[u32; 3]| triangle.map(|k| points[k as usize] - origin);
        let mut integrals = Integrals::default();
        for (sheet, inner) in self.sheets.iter().zip(&extents) {
            let encloses = |(other, outer): &(&Vec<[u32; 3]>, &Extent)| {
                let probe = points[sheet[0][0] as usize];
                (0..3).all(|axis| outer.min[axis] < inner.min[axis] && inner.max[axis] < outer.max[axis])
                    && other.iter().map(|triangle| solid_angle(from(probe, triangle))).sum::<f64>().abs() > TAU
            };
            let depth = self.sheets.iter().zip(&extents).filter(encloses).count();
            let volume: f64 =
                sheet.iter().map(|triangle| from(origin, triangle)).map(|[a, b, c]| a.dot(b.cross(c))).sum();
            let sign = if depth.is_multiple_of(2) { volume.signum() } else { -volume.signum() };
            sheet.iter().for_each(|triangle| integrals.add_cone(sign, from(origin, triangle)));
        }
        (integrals.measure > 0.0).then(|| integrals.moments(origin))
    }
}

/// Every use of an edge, with those of one edge together.
fn uses(triangles: &[[u32; 3]]) -> Vec<Use> {
    let of_triangle = |(&[a, b, c], triangle): (&[u32; 3], u32)| {
        [[a, b], [b, c], [c, a]].map(|[from, to]| Use {
            edge: [from.min(to), from.max(to)],
            triangle,
            is_rising: from < to,
        })
    };
    let mut uses: Vec<Use> = triangles.iter().zip(0..).flat_map(of_triangle).collect();
    uses.sort_unstable();
    uses
}

/// Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle".
fn solid_angle(corners: [Vec3; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| corner.direction().unwrap_or_default());
    2.0 * libm::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}
