//! What a gap to a wall gains in a step because the wall turns or is hollow.
//!
//! A body that goes round keeps its speed only if it is pushed along the normal at the start, as far as makes it end on
//! the surface (Ryckaert, Ciccotti and Berendsen's SHAKE). A push along the normal at the end would slow it.

use maths::Vec3;
use maths::vector::{Vector, add, cross, dot, scale, squared, sub};

use super::{SweptPair, SweptPoint, WallPath};

/// The most that a body goes round a tube in a step, in radians, for one normal to do.
const MOST_ANGLE: f64 = 0.2;
/// A contact whose normal has at least this cosine with the way out of a tube is with its inside.
const OUTWARD: f64 = 0.9;

/// A centre's way inside a tube.
pub(super) struct Hollow {
    /// Away from the axis, at the start.
    pub(super) outward: Vector,
    /// From the axis at the start.
    pub(super) distance: f64,
    /// From the axis at the end: along `outward`, and the square of the rest.
    end: [f64; 2],
}

impl Hollow {
    /// How much farther outwards the centre could end, for it to be within `room` of the axis.
    pub(super) fn spare(&self, room: f64) -> Option<f64> {
        let [along, across] = self.end;
        (across < MOST_ANGLE * MOST_ANGLE * room * room).then(|| (room * room - across).sqrt() - along)
    }

    pub(super) fn holds(&self, point: &SweptPoint) -> bool {
        dot(point.normal, self.outward) > OUTWARD
    }
}

impl SweptPair<'_> {
    /// That of the own centre, if the wall is a tube and it stays inside.
    #[inline]
    pub(super) fn hollow(&self, wall: &WallPath) -> Option<Hollow> {
        let (tube, centre) = (wall.obstacle.as_cylinder()?, self.own.ball.centre);
        let [(first, start), (last, end)] =
            [wall.start.to_local(centre), wall.end.to_local(add(centre, self.own.travel))]
                .map(|at| tube.split(Vec3(at)));
        let distance = start.length();
        (distance > 0.0 && distance < tube.radius && first.abs().max(last.abs()) < tube.half_length).then(|| {
            let (outward, end) =
                (wall.start.rotation.apply(scale(start.0, 1.0 / distance)), wall.end.rotation.apply(end.0));
            let along = dot(end, outward);
            Hollow { outward, distance, end: [along, squared(sub(end, scale(outward, along)))] }
        })
    }

    /// Bends the `points` that a solid has with a wall at the start, by the way of its centre.
    pub(super) fn bend_solid(&self, wall: &WallPath, points: &mut [SweptPoint]) {
        let (hollow, centre) = (self.hollow(wall), self.own.ball.centre);
        if hollow.is_none() && wall.turn == [0.0; 3] {
            return;
        }
        let straight = sub(add(self.other.travel, cross(wall.turn, sub(centre, wall.start.pivot))), self.own.travel);
        let curved = wall
            .start
            .rotation
            .apply(sub(wall.start.to_local(centre), wall.end.to_local(add(centre, self.own.travel))));
        for point in points {
            point.bend = match hollow.as_ref().filter(|hollow| hollow.holds(point)) {
                Some(hollow) => {
                    hollow.spare(hollow.distance).map_or(0.0, |spare| spare - dot(hollow.outward, straight))
                }
                None => dot(point.normal, sub(curved, straight)),
            };
        }
    }
}
