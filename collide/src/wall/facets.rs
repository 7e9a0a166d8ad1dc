//! A box, capsule or hull against a wall's triangles, without seams.
//!
//! As for a sphere, the most urgent triangle gives a plane, and all triangles behind that plane are done with. They
//! share one patch. Everything is measured from the grain's centre.

use smallvec::SmallVec;

use crate::ContactPoint;
use crate::mesh::Facet;
use crate::pair::convex::{Convex, Front};
use crate::pair::patch::{Patch, View};
use crate::pair::separation::{Separation, separation};
use crate::sweep::SLACK;
use maths::Vec3;

/// Where a grain dips into a flat wall, no one triangle need show the whole depth, since the grain could also leave it
/// sideways. A face is believed if it shows no more than this many times that overlap.
const DEPTH_RATIO: f64 = 4.0;

/// A triangle that may be within the margin.
struct Near {
    facet: Facet,
    index: u32,
    /// The separation from its whole plane.
    face: Separation,
    /// The gap is no less than this.
    bound: f64,
    /// The separation from the triangle alone, once it is known.
    exact: Option<Separation>,
}

impl Near {
    fn acts_as_face(&self, exact: Separation, grain: &Convex) -> bool {
        let is_dipping = exact.gap + grain.radius < 0.0 && self.face.gap >= DEPTH_RATIO * exact.gap;
        is_dipping || self.face.gap >= exact.gap - SLACK * grain.size
    }

    fn front(&self, normal: Vec3) -> Front {
        Convex::new().set_triangle(&self.facet).front(normal)
    }
}

/// A plane with a part of the wall behind it.
#[derive(Clone, Copy)]
struct Support {
    separation: Separation,
    /// `normal · x` on the plane.
    level: f64,
}

/// The triangles near one grain.
pub(super) struct Surroundings<'a> {
    grain: &'a Convex<'a>,
    view: View,
    near: SmallVec<[Near; 16]>,
    supports: SmallVec<[Support; 8]>,
}

impl<'a> Surroundings<'a> {
    pub fn new(grain: &'a Convex<'a>, view: View) -> Self {
        Self { grain, view, near: SmallVec::new(), supports: SmallVec::new() }
    }

    /// Takes note of a triangle, given in the wall's frame.
    pub fn add(&mut self, facet: &Facet, index: u32) {
        let facet = Facet { corners: facet.corners.map(|corner| corner - self.view.origin), ..*facet };
        let gap =
            |direction: Vec3, point: Vec3| self.grain.lowest(direction) - self.grain.radius - direction.dot(point);
        let normal = if facet.normal.dot(facet.corners[0]) > 0.0 { -facet.normal } else { facet.normal };
        let face = Separation { normal, gap: gap(normal, facet.corners[0]) };
        if face.gap > self.view.margin {
            return;
        }
        let aside = (0..3).map(|k| gap(facet.outward[k], facet.corners[k])).fold(0.0, f64::max);
        if aside <= self.view.margin {
            let bound = if aside > 0.0 { aside.max(face.gap) } else { face.gap };
            self.near.push(Near { facet, index, face, bound, exact: None });
        }
    }

    /// Appends the patches, most urgent first, up to `most` of them.
    pub fn contacts(&mut self, most: usize, out: &mut Vec<ContactPoint>) {
        self.near.sort_unstable_by(|a, b| a.bound.total_cmp(&b.bound).then(a.index.cmp(&b.index)));
        let first = out.len();
        while self.supports.len() < most
            && let Some((index, exact)) = self.most_urgent()
        {
            let near = self.near.remove(index);
            let is_face = near.acts_as_face(exact, self.grain);
            let is_sunk = !is_face && self.is_sunk(&near, exact);
            let separation = if is_face || is_sunk { near.face } else { exact };
            let level = near.facet.corners.iter().map(|&at| separation.normal.dot(at)).fold(f64::MIN, f64::max);
            let support = Support { separation, level };
            let mut patch = self.gather(&near, support, if is_sunk { exact.gap.abs() } else { 0.0 });
            if patch.least_gap() > exact.gap + SLACK * self.grain.size {
                patch.add(&near.front(exact.normal), &self.grain.front(-exact.normal), exact);
            }
            // A patch is named by its normal, which stays as the grain slides from one triangle to the next.
            let mut feature: u32 =
                separation.normal.0.iter().fold(0, |bits, x| bits << 4 | (7.3 * x + 8.5) as u32) << 2;
            while out[first..].iter().any(|contact| contact.feature & !3 == feature) {
                feature += 1 << 14;
            }
            patch.emit(separation.normal, feature, &self.view, out);
            self.supports.push(support);
        }
    }

    /// The triangle with the least gap within the margin. Faces win ties, so that a seam never does.
    fn most_urgent(&mut self) -> Option<(usize, Separation)> {
        let (grain, margin) = (self.grain, self.view.margin);
        let slack = SLACK * grain.size;
        let (mut best, mut to_beat) = (None, f64::INFINITY);
        for (index, near) in self.near.iter_mut().enumerate() {
            if near.bound >= to_beat - 0.1 * slack {
                break;
            }
            let exact: Separation = *near.exact.get_or_insert_with(|| {
                let found: Option<Separation> = separation(Convex::new().set_triangle(&near.facet), grain, margin);
                found.unwrap_or(Separation { gap: f64::INFINITY, ..near.face })
            });
            let urgency = if near.acts_as_face(exact, grain) { near.face.gap } else { exact.gap + slack };
            if urgency < to_beat {
                (best, to_beat) = (Some((index, exact)), urgency);
            }
        }
        best
    }

    /// Whether a triangle is nearest at the bottom of a groove, where the grain will meet its face instead.
    fn is_sunk(&self, near: &Near, exact: Separation) -> bool {
        let slack = SLACK * self.grain.size;
        let level = near.facet.corners.iter().map(|&corner| exact.normal.dot(corner)).fold(f64::MIN, f64::max);
        let sinks = |&Support { separation: Separation { normal, gap }, level: floor }: &Support| {
            let mut nearest = near.facet.corners.iter().filter(|&&corner| exact.normal.dot(corner) >= level - slack);
            // A grain that lies off the end of a steep groove may pass the face by.
            let groove = normal.cross(near.face.normal);
            let is_facing =
                normal.dot(near.face.normal) > 0.9 || groove.dot(exact.normal).abs() <= 0.1 * groove.length();
            is_facing
                && near.face.gap >= 2.0 * gap.min(0.0) - slack
                && nearest.all(|&at| normal.dot(at) <= floor + slack)
        };
        self.supports.iter().any(sinks)
    }

    /// The patch of `lead` and of the triangles behind its plane, which are then done with.
    fn gather(&mut self, lead: &Near, Support { separation, level }: Support, spread: f64) -> Patch {
        let (normal, size) = (separation.normal, self.grain.size);
        let (slack, margin) = (SLACK * size, self.view.margin);
        let grain = self.grain.front(-normal);
        let mut patch = Patch::new(size);
        let add = |patch: &mut Patch, wall: Front, spread: f64| {
            if !patch.add_faces(&wall, &grain, normal, spread) {
                patch.add_edges(&wall, &grain, normal);
            }
        };
        add(&mut patch, lead.front(normal), spread);
        self.near.retain(|near| {
            // Rounding may lift the far corners of a large triangle out of a plane that it lies in where it matters.
            let is_level = (near.face.normal - normal).squared() <= 1e-6 && near.face.gap >= separation.gap - slack;
            let is_behind = is_level || near.facet.corners.iter().all(|&corner| normal.dot(corner) <= level + slack);
            if is_behind && near.exact.is_none_or(|exact| exact.gap <= margin) {
                let first = patch.spots.len();
                add(&mut patch, near.front(normal), if is_level { spread } else { 0.0 });
                for spot in &mut patch.spots[first..] {
                    spot.is_spare |= !is_level && normal.dot(spot.point) - 0.5 * spot.gap < level - 10.0 * slack;
                }
            }
            !is_behind
        });
        patch
    }
}
