//! The contacts of a sphere with a mesh, without seams.
//!
//! Each near triangle proposes a contact. The most urgent is kept, all triangles behind its plane are dropped, and so
//! on. This asks nothing of how triangles are joined, so T-junctions, overlaps and flipped triangles leave no trace.

use super::{Facet, Mesh};
use crate::Touch;
use crate::sweep::{SLACK, Sweep};
use maths::Vec3;

/// Normals that differ by less than this angle belong to one flat surface.
const FLAT: f64 = 1e-3;
/// Marks the feature of a proposal whose edges have yet to be tried.
const AT_EDGE: u32 = 1 << 31;

impl Mesh {
    /// Appends the contacts, most urgent first. The proposals wait in the tail of `out`.
    pub(crate) fn touches(&self, sweep: &Sweep, margin: f64, out: &mut Vec<Touch>) {
        let first = out.len();
        self.propose(sweep, margin, out);
        let mut next = first;
        while next < out.len() {
            let urgent =
                (next + 1..out.len()).fold(next, |best, k| if sweep.precedes(&out[k], &out[best]) { k } else { best });
            out.swap(next, urgent);
            let facet = &self.facets[out[next].feature as usize];
            let Some(touch) = review(facet, out[next], &out[first..next], sweep, margin) else {
                out.swap_remove(next);
                continue;
            };
            out[next] = touch;
            next += 1;
            for k in (next..out.len()).rev() {
                if self.is_behind(out[k].feature, &touch, sweep) {
                    out.swap_remove(k);
                }
            }
        }
    }

    /// Appends the contact with each near triangle. Edges are costly, so they wait until the most urgent face is known,
    /// which mostly makes them needless.
    fn propose(&self, sweep: &Sweep, margin: f64, out: &mut Vec<Touch>) {
        let first = out.len();
        let mut lead: Option<Touch> = None;
        self.tree.along(sweep.start, sweep.travel, sweep.radius + margin, |index| {
            match self.facets[index as usize].approach(sweep, margin, index) {
                Some((face, true)) => {
                    lead = lead.filter(|lead| sweep.precedes(lead, &face)).or(Some(face));
                    out.push(face);
                }
                Some((face, false)) => out.push(Touch { feature: index | AT_EDGE, ..face }),
                None => {}
            }
        });
        let is_hidden = |face: &Touch, lead: &Touch| self.is_behind(face.feature & !AT_EDGE, lead, sweep);
        let lead =
            lead.filter(|lead| out[first..].iter().all(|face| !sweep.precedes(face, lead) || is_hidden(face, lead)));
        for k in (first..out.len()).rev() {
            let (face, index) = (out[k], out[k].feature & !AT_EDGE);
            if face.feature == index {
                continue;
            }
            let is_needless = lead.is_some_and(|lead| is_hidden(&face, &lead) || implies(&lead, &face, sweep, margin));
            match (!is_needless).then(|| self.facets[index as usize].at_edge(sweep, margin, index)).flatten() {
                Some(touch) => out[k] = touch,
                None => _ = out.swap_remove(k),
            }
        }
    }

    #[inline]
    fn is_behind(&self, index: u32, touch: &Touch, sweep: &Sweep) -> bool {
        self.facets[index as usize].corners.iter().all(|&corner| sweep.height(touch, corner) <= SLACK * sweep.radius)
    }

    /// The least gap on the way, or `limit` if that is less.
    pub(crate) fn swept_gap(&self, sweep: &Sweep, limit: f64) -> f64 {
        let centre = Sweep { radius: 0.0, ..*sweep };
        let mut least = limit;
        // The gap at the start narrows a search that would otherwise take in much of the mesh.
        if limit > sweep.radius {
            least = least.min(self.distance(sweep.start, limit + sweep.radius) - sweep.radius);
        }
        self.tree.along(sweep.start, sweep.travel, least + sweep.radius, |index| {
            let (facet, reach) = (&self.facets[index as usize], least + sweep.radius);
            if let Some((face, is_on_face)) = facet.approach(&centre, reach, index)
                && let Some(touch) = if is_on_face { Some(face) } else { facet.at_edge(&centre, reach, index) }
            {
                least = least.min(centre.least_gap(&touch).max(0.0) - sweep.radius);
            }
        });
        least
    }
}

/// Whether a ball that obeys `kept` keeps off the plane of `face`, wherever it strays within `margin` of its path.
#[inline]
fn implies(kept: &Touch, face: &Touch, sweep: &Sweep, margin: f64) -> bool {
    let turn = Vec3(face.normal) - Vec3(kept.normal);
    let spare = face.gap - kept.gap + turn.dot(sweep.travel).min(0.0);
    spare - turn.length() * (margin + (-kept.gap).max(0.0)) >= -SLACK * sweep.radius
}

/// What a triangle adds to the contacts that are `kept` already, given that it sticks out in front of them all.
#[inline]
fn review(facet: &Facet, proposal: Touch, kept: &[Touch], sweep: &Sweep, margin: f64) -> Option<Touch> {
    let slack = SLACK * sweep.radius;
    let face = facet.face(sweep, proposal.feature);
    let turn = |other: &Touch| Vec3(face.normal) - Vec3(other.normal);
    // Over a seam, rounding decides between one triangle's face and the edge of the next.
    let is_face = turn(&proposal).squared() <= 2.0 * SLACK
        && face.gap >= proposal.gap.min(0.0) - slack
        && (sweep.least_gap(&face) >= -slack || sweep.least_gap(&proposal) < 0.0);

    let is_implied_by =
        |other: &Touch| (!is_face || turn(other).length() <= FLAT) && implies(other, &face, sweep, margin);
    if kept.iter().any(is_implied_by) {
        return None;
    }
    if is_face {
        return Some(face);
    }

    // The ball cannot reach an edge at the bottom of a groove. What it will meet is the face that rises from there.
    let is_sunk = |other: &Touch| {
        let nearest = facet.corners.iter().filter(|&&corner| sweep.height(&proposal, corner) >= -slack);
        let (count, is_behind): (usize, bool) =
            nearest.fold((0, true), |(count, all), &corner| (count + 1, all && sweep.height(other, corner) <= slack));
        // Beside a lone corner the ball may pass the face by, so there it must not be in the way.
        is_behind && face.gap >= other.gap.min(0.0) && (count >= 2 || sweep.least_gap(&face) >= 0.0)
    };
    Some(if kept.iter().any(is_sunk) { face } else { proposal })
}
