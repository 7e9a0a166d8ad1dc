//! A box, capsule or hull against a cylinder.
//!
//! The tube and the caps are exact. Where the grain may reach a rim, the cylinder is cut into facets to suit the grain.

use std::f64::consts::{PI, TAU};

use smallvec::SmallVec;

use super::Cylinder;
use super::facets::Surroundings;
use super::grains::against_plane;
use crate::ContactPoint;
use crate::mesh::Facet;
use crate::pair::convex::Convex;
use crate::pair::patch::{Patch, Spot, View};
use crate::pair::separation::separation;
use maths::Vec3;

/// How far facets may stray from the circle, as a share of the grain's size.
const SAG: f64 = 5e-4;
/// The most facets that one grain is tried against.
const MOST_FACETS: f64 = 2048.0;
/// The most corners of one grain that rest on the inside.
const MOST_CORNERS: usize = 8;
/// Marks the features of exact contacts, which those of facets stay below.
const EXACT: u32 = 1 << 31;

impl Cylinder {
    /// Appends the contacts of a grain that lies within `reach` of its centre, margin included.
    pub(super) fn contacts(&self, grain: &Convex, reach: f64, view: View, most: usize, out: &mut Vec<ContactPoint>) {
        let (along, offset) = self.split(view.origin);
        let outside = offset.length() - self.radius;
        let is_beside = along.abs() < self.half_length;
        let meets_rim = |end: usize| {
            let beyond = if end == 0 { -along } else { along } - self.half_length;
            beyond * beyond + outside * outside <= reach * reach && !(self.caps[end] && is_beside && outside < 0.0)
        };
        if self.half_length.is_finite() && (meets_rim(0) || meets_rim(1)) {
            let mut surroundings = Surroundings::new(grain, view);
            self.add_facets(view.origin, reach, grain.size, &mut surroundings);
            return surroundings.contacts(most, out);
        }
        if outside < 0.0 {
            for end in (0..2).filter(|&end| self.caps[end]) {
                let (middle, outward) = self.end(end);
                let normal = if outward.dot(view.origin - middle) < 0.0 { -outward } else { outward };
                against_plane(grain, middle, normal, &view, |corner| EXACT + 4 * corner + 1 + end as u32, out);
            }
        }
        if is_beside && outside < 0.0 {
            self.inside(grain, &view, out);
        } else if is_beside {
            // From outside, the tube is a capsule that is longer than the grain.
            let ends = [-2.0, 2.0].map(|end| self.axis * (end * (reach + self.radius)) - offset);
            let mut post: Convex = Convex::new();
            if let Some(found) = separation(post.set_segment(ends, self.radius), grain, view.margin) {
                let mut patch = Patch::new(grain.size.min(self.radius));
                patch.add(&post.front(found.normal), &grain.front(-found.normal), found);
                patch.emit(found.normal, EXACT >> 1, &view, out);
            }
        }
    }

    /// A convex grain meets the inside only with its corners.
    fn inside(&self, grain: &Convex, view: &View, out: &mut Vec<ContactPoint>) {
        let gap = |corner: Vec3| self.radius - self.split(view.origin + corner).1.length() - grain.radius;
        let all = grain.corners.iter().zip(0..).map(|(&corner, index)| (gap(corner), index));
        let mut near: SmallVec<[(f64, u32); 16]> = all.filter(|&(gap, _)| gap <= view.margin).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (gap, index) in near.into_iter().take(MOST_CORNERS) {
            let corner = grain.corners[index as usize];
            let radial = self.radial(view.origin + corner);
            view.push(Spot::new(corner + radial * (grain.radius + 0.5 * gap), gap), -radial, EXACT + 4 * index, out);
        }
    }

    /// Adds the facets within `reach` of `point`. They lie at fixed angles, so that a resting grain keeps its own.
    fn add_facets(&self, point: Vec3, reach: f64, size: f64, surroundings: &mut Surroundings) {
        let offset = self.split(point).1;
        let u = self.axis.perpendicular();
        let v = self.axis.cross(u);
        let angle = libm::atan2(v.dot(offset), u.dot(offset));
        let spread = if reach < offset.length() { libm::asin(reach / offset.length()) } else { PI };
        let sides = (PI / (2.0 * SAG * size / self.radius).sqrt()).min(MOST_FACETS * PI / spread).max(32.0).ceil();
        let first = ((angle - spread) / TAU * sides).floor();
        let count = (((angle + spread) / TAU * sides).ceil() - first).min(sides);
        let spoke = |side: u32| {
            let (sine, cosine) = libm::sincos((first + f64::from(side)).rem_euclid(sides) / sides * TAU);
            (u * cosine + v * sine) * self.radius
        };
        let [low, high] = [self.end(0).0, self.end(1).0];
        let mut a = spoke(0);
        for side in 0..count as u32 {
            let b = spoke(side + 1);
            let triangles = [
                Some([low + a, low + b, high + b]),
                Some([low + a, high + b, high + a]),
                self.caps[0].then_some([low, low + b, low + a]),
                self.caps[1].then_some([high, high + a, high + b]),
            ];
            for (corners, index) in triangles.into_iter().zip(4 * side..) {
                if let Some(facet) = corners.and_then(Facet::new) {
                    surroundings.add(&facet, index);
                }
            }
            a = b;
        }
    }
}
