//! The points of two boxes, capsules or hulls, where they first come close.

use maths::Vec3;
use maths::vector::{Vector, dot, greater, scale, sub};

use super::solids::{MOST_ADVANCES, Search};
use super::{Clearance, Scratch, SweptPair, SweptPoint};
use crate::Shape;
use crate::pair::Pair;
use crate::pair::patch::{Patch, View};
use crate::pair::separation::Separation;
use crate::pair::walk::{End, Trail};

/// A bound with this share of the gap is good enough to advance by.
const NEARLY: f64 = 0.8;

impl SweptPair<'_> {
    /// Appends the points at the first time that the bodies are close, and returns that time if there is one.
    /// `shapes` are those of the [sides in order](Self::in_order).
    pub(super) fn find_convex(
        &self,
        shapes @ [first, second]: [&Shape; 2],
        &Search { close, swing, stir, touching, feature }: &Search,
        scratch: &mut Scratch,
        points: &mut Vec<SweptPoint>,
    ) -> (Option<f64>, Clearance) {
        let ([a, b], sign) = self.in_order();
        let (travel, mut trail) = (sub(b.travel, a.travel), Trail::of_feature(feature.unwrap_or(0)));
        let closing = |found: Separation| greater(-dot(found.normal.0, travel), 0.0) + swing;
        // What `close` is for travel, this is for turns, in radians.
        let slope = (close + 0.5 * stir) / self.radius;
        let (mut time, mut clearance) = (0.0, Clearance::UNKNOWN);
        for advances in (0..MOST_ADVANCES).rev() {
            let poses = [a.pose(time), b.pose(time)];
            let pair = Pair::new(first, &poses[0], second, &poses[1]);
            let (margin, mut patch) = (close + (1.0 - time) * stir, Patch::new(pair.size()));
            let stays_apart = |found: Separation| found.gap - (1.0 - time) * closing(found) > close;
            let is_enough = |found: Separation, most| stays_apart(found) || found.gap > greater(close, NEARLY * most);
            let bound = (advances > 0 && (time > 0.0 || !touching))
                .then(|| pair.bound(&mut trail, None, is_enough).separation())
                .filter(|bound| bound.gap > close);
            let Some(found) = bound.or_else(|| pair.convex(margin, Some(slope), &mut trail, &mut patch)) else { break };
            if time == 0.0 {
                clearance = match (bound, shapes) {
                    // The normal of two boxes' patch may only be near to that of their gap.
                    (None, [Shape::Cuboid { .. }, Shape::Cuboid { .. }]) => Clearance::all_round(found.gap),
                    _ => Clearance::along(scale(found.normal.0, sign), found.gap),
                };
            }
            if found.gap <= close || advances == 0 {
                // A patch keeps its name, although the walk ends at one corner or another as it trembles.
                let name = feature.filter(|_| patch.spots.len() > 1).map_or(trail.feature(), |old| old & !3);
                let view = View { origin: Vec3(poses[0].position), compass: pair.frames[0].compass(), margin };
                scratch.contacts.clear();
                patch.emit(found.normal, name, &view, &mut scratch.contacts);
                let centres = if sign > 0.0 { [0, 1] } else { [1, 0] }.map(|side| poses[side].position);
                points.extend(scratch.contacts.iter().map(|contact| SweptPoint::of_contact(contact, centres, sign)));
                return (Some(time), clearance);
            }
            // A slab that is wide at both ends is so on the way, however the bodies turn within it.
            let wide = close + self.sag();
            let ends_wide = || Pair::new(first, &a.pose(1.0), second, &b.pose(1.0)).slab(found.normal) > wide;
            if stays_apart(found) || time == 0.0 && found.gap > wide && ends_wide() {
                break;
            }
            time += (found.gap - 0.5 * close) / closing(found);
            if time >= 1.0 {
                break;
            }
        }
        (None, clearance)
    }

    /// Their gap at the end, or `limit` if that is less. The search starts from the normal and feature of a `likely` point.
    pub(super) fn convex_end_gap(
        &self,
        [first, second]: [&Shape; 2],
        likely: Option<(Vector, u32)>,
        limit: f64,
    ) -> f64 {
        let ([a, b], sign) = self.in_order();
        let pair = Pair::new(first, &a.pose(1.0), second, &b.pose(1.0));
        let mut trail = Trail::of_feature(likely.map_or(0, |(_, feature)| feature));
        let guess = likely.map(|(normal, _)| Vec3(normal) * sign);
        match pair.bound(&mut trail, guess, |found, _| found.gap >= limit) {
            end if end.separation().gap >= limit => limit,
            End::Exact(found) => found.gap,
            End::AtLeast(_) => pair.gap_within(limit),
        }
    }
}
