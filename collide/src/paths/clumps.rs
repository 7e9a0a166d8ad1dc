//! The points of small clumps that turn little. Each sphere's path is then straight enough to be treated as a lone one's.

use maths::vector::{add, cross, length, lesser, scale, sub};

use super::margin::{comes_close, sphere_touch};
use super::solids::Search;
use super::{Clearance, Mover, SweptPair, SweptPoint};
use crate::pair::balls::{self, Few};
use crate::{Ball, Shape, Touch};
use maths::Vec3;

impl Mover<'_> {
    /// Its spheres at a `time`, from its centre.
    #[inline(always)]
    fn balls(&self, shape: &Shape, time: f64, out: &mut Few) {
        let pose = self.pose(time);
        balls::place(shape, &pose.frame(Vec3(pose.position)), out);
    }
}

impl SweptPair<'_> {
    /// Appends a point for each two spheres that come close. `shapes` are the own and the other.
    pub(super) fn find_among_balls(
        &self,
        shapes: [&Shape; 2],
        &Search { close, stir, .. }: &Search,
        points: &mut Vec<SweptPoint>,
    ) -> Clearance {
        let (own, other, mut first, mut second) = (&self.own, &self.other, Few::new(), Few::new());
        own.balls(shapes[0], 0.0, &mut first);
        other.balls(shapes[1], 0.0, &mut second);
        let (offset, travel) = (sub(other.ball.centre, own.ball.centre), sub(other.travel, own.travel));
        // Features count as if the side with the lower id came first.
        let strides = if own.id <= other.id { [second.len(), 1] } else { [1, first.len()] };
        let mut least = f64::INFINITY;
        for (j, b) in second.iter().enumerate() {
            let there = Ball { centre: add(offset, b.centre), ..*b };
            for (i, &a) in first.iter().enumerate() {
                let gap = length(sub(there.centre, a.centre)) - (a.radius + b.radius);
                least = lesser(gap, least);
                if gap > close + stir {
                    continue;
                }
                let way = add(travel, sub(cross(other.swing.turn, b.centre), cross(own.swing.turn, a.centre)));
                if comes_close(a, there, way, 0.0, Some(close)) {
                    let Touch { normal, gap, .. } = sphere_touch(a, there, way);
                    let arms = [add(a.centre, scale(normal, a.radius)), sub(b.centre, scale(normal, b.radius))];
                    points.push(SweptPoint::new(normal, gap, arms, (i * strides[0] + j * strides[1]) as u32));
                }
            }
        }
        Clearance::all_round(least)
    }

    /// Their gap at the end, or `limit` if that is less.
    pub(super) fn end_gap_of_balls(&self, shapes: [&Shape; 2], limit: f64) -> f64 {
        let (own, other, mut first, mut second) = (&self.own, &self.other, Few::new(), Few::new());
        own.balls(shapes[0], 1.0, &mut first);
        other.balls(shapes[1], 1.0, &mut second);
        let offset = sub(add(other.ball.centre, other.travel), add(own.ball.centre, own.travel));
        let gap = |a: &Ball, b: &Ball| length(sub(add(offset, b.centre), a.centre)) - (a.radius + b.radius);
        second.iter().fold(limit, |least, b| first.iter().fold(least, |least, a| lesser(gap(a, b), least)))
    }
}
