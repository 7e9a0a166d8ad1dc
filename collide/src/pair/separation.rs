//! The distance between two convex bodies, or the depth of their overlap, and its direction.
//!
//! The direction of least overlap is a face's normal, or is square to an edge of each. Bodies that are apart may
//! instead be nearest at the end of an edge. All of these are tried, with no iteration and so no loss of accuracy
//! where the gap passes through 0, which is where resting bodies are. The best face rules out all but a few edges.
//! Two grains come here only if the quicker [walk](super::walk) has proved nothing.

use smallvec::SmallVec;

use super::convex::{Convex, between_segments, highest};
use maths::Vec3;

/// A face is preferred to anything that beats it by less than this share of the bodies' size.
pub(super) const TIE: f64 = 1e-7;

/// The direction from one body to another in which they are farthest apart, and their gap along it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    pub normal: Vec3,
    pub gap: f64,
}

/// An edge that may be the nearest.
struct Ridge {
    ends: [Vec3; 2],
    along: Vec3,
    normals: [Vec3; 2],
    /// The directions from the edge into its two faces.
    slopes: [Vec3; 2],
}

/// The separation of `b` from `a`, if their gap is at most `margin`.
pub(crate) fn separation(a: &Convex, b: &Convex, margin: f64) -> Option<Separation> {
    let radii = a.radius + b.radius;
    let cores = of_cores(a, b, (margin + radii).max(0.0))?;
    Some(Separation { gap: cores.gap - radii, ..cores }).filter(|found| found.gap <= margin)
}

fn of_cores(a: &Convex, b: &Convex, reach: f64) -> Option<Separation> {
    let tie = TIE * a.size.min(b.size);
    if a.normals.is_empty() && b.normals.is_empty() {
        return Some(of_segments([a.corners[0], a.corners[1]], [b.corners[0], b.corners[1]], tie));
    }
    let (face_a, gap_a) = best_face(a, b, reach)?;
    let (face_b, gap_b) = best_face(b, a, reach)?;
    let over_a = gap_a >= gap_b - tie && a.is_over(face_a, b.corners[b.foremost(-a.normals[face_a])]);
    let over_b = !over_a && gap_b >= gap_a - tie && b.is_over(face_b, a.corners[a.foremost(-b.normals[face_b])]);
    let face = if over_b || gap_b > gap_a + tie {
        Separation { normal: -b.normals[face_b], gap: gap_b }
    } else {
        Separation { normal: a.normals[face_a], gap: gap_a }
    };
    if face.gap >= 0.0 && (over_a || over_b) {
        return Some(face);
    }

    // The nearest points are no farther apart than any two corners, nor than the overlap along the best face.
    let (corner_a, corner_b) = (a.corners[a.foremost(face.normal)], b.corners[b.foremost(-face.normal)]);
    let mut within = reach.min((corner_b - corner_a).length()).max(-face.gap) + 2.0 * tie;
    loop {
        let (mut ridges_a, mut ridges_b): (SmallVec<[Ridge; 24]>, SmallVec<[Ridge; 24]>) = Default::default();
        ridges(a, b, face_b, face.normal, within, &mut ridges_a);
        ridges(b, a, face_a, -face.normal, within, &mut ridges_b);
        let rivals_a = rivals(&ridges_a, b, corner_b, face.gap);
        let rivals_b = rivals(&ridges_b, a, corner_a, face.gap);
        let (mut best, mut to_beat) = (face, face.gap + tie);
        let mut winners: Option<[&Ridge; 2]> = None;
        for &first in &rivals_a {
            for &second in &rivals_b {
                if let Some(found) = across(first, second).filter(|found| found.gap > to_beat) {
                    (best, to_beat, winners) = (found, found.gap, Some([first, second]));
                }
            }
        }
        if best.gap > reach {
            return None;
        }
        let do_cross = |[first, second]: [&Ridge; 2]| offset(first, second).length() <= best.gap.abs() + tie;
        if winners.is_some_and(do_cross) || (best.gap < 0.0 && (over_a || over_b || within == f64::INFINITY)) {
            return Some(best);
        }
        let offset = nearest(&ridges_a, &ridges_b, best.gap.abs() + tie);
        let distance = offset.length();
        if distance <= best.gap.abs() + tie {
            return Some(best);
        }
        if best.gap >= 0.0 || within == f64::INFINITY {
            return (distance <= reach && distance.is_finite())
                .then(|| Separation { normal: offset * (1.0 / distance), gap: distance });
        }
        // Nothing bears the overlap out, so an edge that was ruled out may yet part the bodies.
        within = f64::INFINITY;
    }
}

/// The edges that may give a gap above `gap`. They must leave that much room to the other body's inner sphere, and to
/// any `corner` of it.
fn rivals<'a>(ridges: &'a [Ridge], other: &Convex, corner: Vec3, gap: f64) -> SmallVec<[&'a Ridge; 24]> {
    let room = |ridge: &Ridge, point: Vec3| {
        let offset = point - ridge.ends[0];
        if ridge.slopes.iter().all(|slope| slope.dot(offset) <= 0.0) {
            return offset.across(ridge.along).length();
        }
        ridge.normals[0].dot(offset).max(ridge.normals[1].dot(offset))
    };
    ridges.iter().filter(|ridge| room(ridge, corner) >= gap && room(ridge, other.centre) - other.inner >= gap).collect()
}

fn offset(from: &Ridge, to: &Ridge) -> Vec3 {
    let [from, to] = between_segments(from.ends, to.ends);
    to - from
}

/// The shortest offset from an edge of one list to an edge of the other, or the first that is short `enough`.
fn nearest(a: &[Ridge], b: &[Ridge], enough: f64) -> Vec3 {
    let mut least = Vec3([f64::MAX; 3]);
    for (first, second) in a.iter().flat_map(|first| b.iter().map(move |second| (first, second))) {
        let offset = offset(first, second);
        if offset.squared() < least.squared() {
            least = offset;
        }
        if least.squared() <= enough * enough {
            break;
        }
    }
    least
}

/// The face of `a` that `b` lies farthest in front of, and how far, unless that is beyond `reach`.
fn best_face(a: &Convex, b: &Convex, reach: f64) -> Option<(usize, f64)> {
    if a.normals.is_empty() {
        return Some((0, f64::NEG_INFINITY));
    }
    let measure = |face: usize| {
        let corner = b.corners[b.foremost(-a.normals[face])];
        (corner, a.normals[face].dot(corner) - a.level(face))
    };
    let first = highest(a.normals.iter().map(|normal| normal.dot(b.centre - a.centre))).0;
    let (mut nearest, gap) = measure(first);
    let (mut best, mut latest) = ((first, gap), nearest);
    for (face, normal) in a.normals.iter().enumerate() {
        if best.1 > reach {
            return None;
        }
        // Any part of `b` bounds the gap. The corners that were lowest for other faces bound it closely.
        let at_most = (normal.dot(b.centre) - b.inner).min(normal.dot(nearest)).min(normal.dot(latest));
        if at_most - a.level(face) > best.1 {
            let (corner, gap) = measure(face);
            if gap > best.1 { (best, nearest) = ((face, gap), corner) } else { latest = corner }
        }
    }
    (best.1 <= reach).then_some(best)
}

/// The edges of `body` that come `within` a distance of the plane of the other's face, and of its extent `towards` it.
fn ridges(body: &Convex, other: &Convex, face: usize, towards: Vec3, within: f64, out: &mut SmallVec<[Ridge; 24]>) {
    let start = other.lowest(towards) - within;
    let (normal, level) =
        other.normals.get(face).map_or((Vec3::ZERO, 0.0), |&normal| (normal, other.level(face) + within));
    let too_far = |corner: &Vec3| u8::from(corner.dot(towards) < start) | u8::from(corner.dot(normal) > level) << 1;
    let too_far: SmallVec<[u8; 64]> = body.corners.iter().map(too_far).collect();
    for edge in body.topology.edges.iter().filter(|edge| too_far[edge.ends[0]] & too_far[edge.ends[1]] == 0) {
        let ends = body.ends(edge);
        let along = (ends[1] - ends[0]) * (1.0 / (ends[1] - ends[0]).length());
        let [left, right] = edge.faces.map(|face| body.normals.get(face).copied().unwrap_or_default());
        out.push(Ridge { ends, along, normals: [left, right], slopes: [left.cross(along), along.cross(right)] });
    }
}

/// The separation square to two edges, if each is its body's foremost part in that direction.
#[inline]
fn across(a: &Ridge, b: &Ridge) -> Option<Separation> {
    let axis = a.along.cross(b.along);
    let rises = [axis.dot(a.slopes[0]), axis.dot(a.slopes[1]), -axis.dot(b.slopes[0]), -axis.dot(b.slopes[1])];
    let side = match rises.iter().fold((true, true), |(down, up), &rise| (down & (rise <= 0.0), up & (rise >= 0.0))) {
        (true, false) => 1.0,
        (false, true) => -1.0,
        _ => return None,
    };
    let normal = axis * (side / axis.length());
    (axis.squared() > 1e-16).then(|| Separation { normal, gap: normal.dot(b.ends[0] - a.ends[0]) })
}

pub(super) fn of_segments(a: [Vec3; 2], b: [Vec3; 2], tie: f64) -> Separation {
    let [from, to] = between_segments(a, b);
    let distance = (to - from).length();
    if distance > tie {
        return Separation { normal: (to - from) * (1.0 / distance), gap: distance };
    }
    let [first, second] = [a, b].map(|[from, to]| (to - from).direction().unwrap_or(Vec3::AXES[2]));
    let square = first.cross(second).direction().filter(|_| first.cross(second).squared() > 1e-16);
    Separation { normal: square.unwrap_or_else(|| first.perpendicular()), gap: 0.0 }
}
