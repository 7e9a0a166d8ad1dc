//! Bounds on the gaps of a tile's manifolds, which spare most of them a look.
//!
//! They only skip a pair whose look would find nothing, so whether they are known changes no result.

use bytemuck::cast_slice;
use collide::paths::{Clearance, Swing, solid_margin};
use collide::{Ball, Pose, Shape};
use maths::vector::{Vector, advance, greater, length, lesser, sub};

use crate::contact::ManifoldKey;
use crate::paths::Paths;
use crate::tile::{Clearances, Tile};

/// Depths are measured to within this share of the bodies' bounding radii,
const DOUBT: f64 = 5e-5;
/// and the gaps of boxes that are apart to within this many radii.
const DOUBT_APART: f64 = 0.01;

fn members<'a>(tile: &'a Tile, paths: &'a Paths<'_>) -> impl Iterator<Item = (u64, Pose)> + 'a {
    tile.bodies.iter().map(|&body| body as usize).map(|body| {
        let orientation = paths.solid(body).map_or(Swing::NONE.start, |_| paths.swings[body].start);
        (paths.ids[body], Pose { position: paths.balls[body].centre, orientation })
    })
}

impl Clearances {
    /// Carries them over to a new step, less what the bodies have moved. New lists start with none.
    pub(super) fn carry(&mut self, tile: &Tile, paths: &Paths<'_>) {
        if paths.solids.is_empty() {
            return *self = Self::default();
        }
        let now: Vec<(u64, Pose)> = members(tile, paths).collect();
        let shapes = tile.bodies.iter().map(|&body| paths.solid(body as usize).map(|solid| &solid.shape));
        // A sphere's size is not kept, so only pairs of other shapes are carried.
        if self.has_keys_of(tile) && shapes.clone().eq(self.shapes.iter().map(Option::as_ref)) {
            let moved = |member: usize| {
                let (then, now) = (self.members[member].1, now[member].1);
                let turn = Swing { start: then.orientation, end: now.orientation, turn: [0.0; 3] };
                let reach = self.shapes[member].as_ref().map(Shape::bounding_radius);
                (sub(now.position, then.position), reach.map_or(f64::INFINITY, |reach| turn.angle() * reach))
            };
            let moves: Vec<(Vector, f64)> = (0..now.len()).map(moved).collect();
            for (clearance, key) in self.all.iter_mut().zip(&self.keys) {
                let (own, other) = (moves[key.members[0] as usize], moves[key.members[1] as usize]);
                // An image moves with the cell.
                let stir =
                    if key.image == [0; 3] { length(sub(other.0, own.0)) + own.1 + other.1 } else { f64::INFINITY };
                *clearance = clearance.less(stir);
            }
        } else {
            self.all.clear();
            self.all.resize(tile.manifolds.len(), Clearance::UNKNOWN);
            self.keys.clone_from(&tile.manifolds);
            self.shapes = shapes.map(Option::<&Shape>::cloned).collect();
        }
        self.members = now;
    }

    /// Notes that of the manifold at this `place`.
    #[inline]
    pub(super) fn note(&mut self, place: usize, clearance: Clearance) {
        if let Some(known) = self.all.get_mut(place) {
            *known = clearance;
        }
    }

    fn has_keys_of(&self, tile: &Tile) -> bool {
        cast_slice::<_, u32>(&self.keys) == cast_slice::<_, u32>(&tile.manifolds)
    }

    /// The least gaps along the paths.
    pub(super) fn floors(&self, tile: &Tile, paths: &Paths<'_>) -> Floors {
        self.floors_above(tile, paths, |_, _| 0.0)
    }

    /// The same, counted from the gap at which a pair may get points.
    pub(super) fn floors_above_margin(&self, tile: &Tile, paths: &Paths<'_>) -> Floors {
        self.floors_above(tile, paths, |radius, farthest| solid_margin(radius, 0.0, farthest) + DOUBT_APART * radius)
    }

    /// `level` is given a pair's radius and the travel of its faster body.
    fn floors_above(&self, tile: &Tile, paths: &Paths<'_>, level: impl Fn(f64, f64) -> f64) -> Floors {
        if paths.solids.is_empty() {
            return Floors(Vec::new());
        }
        let are_valid = self.has_keys_of(tile) && members(tile, paths).eq(self.members.iter().copied());
        let known: &[Clearance] = if are_valid { &self.all } else { &[] };
        let members: Vec<Member> = tile.bodies.iter().map(|&body| Member::new(paths, body as usize)).collect();
        let floor = |(place, key): (usize, &ManifoldKey)| {
            let (own, other) = (&members[key.members[0] as usize], &members[key.members[1] as usize]);
            if !(own.is_solid | other.is_solid) {
                return f64::NEG_INFINITY;
            }
            let (mut centre, mut travel, mut distance) = (other.ball.centre, other.travel, other.distance);
            if key.image != [0; 3] {
                let body = tile.bodies[key.members[1] as usize] as usize;
                (centre, travel) = (paths.ball_in(body, key.image).centre, paths.travel_of_image(body, key.image));
                distance = length(travel);
            }
            let (travel, reach) = (sub(travel, own.travel), own.ball.radius + other.ball.radius);
            let of_balls = length(advance(sub(centre, own.ball.centre), travel, 0.5)) - 0.5 * length(travel) - reach;
            let of_shapes = known.get(place).unwrap_or(&Clearance::UNKNOWN).after(travel, own.swing + other.swing);
            let level = level(lesser(own.radius, other.radius), greater(own.distance, distance)) + DOUBT * reach;
            (greater(of_balls, of_shapes) - level) * greater(own.per_radius, other.per_radius)
        };
        Floors(tile.manifolds.iter().enumerate().map(floor).collect())
    }
}

/// What the bounds need of a body.
struct Member {
    ball: Ball,
    travel: Vector,
    /// The length of that.
    distance: f64,
    /// The most that turning moves any of its points.
    swing: f64,
    /// That which its overlaps are measured in, and the inverse.
    radius: f64,
    per_radius: f64,
    is_solid: bool,
}

impl Member {
    #[inline]
    fn new(paths: &Paths<'_>, body: usize) -> Self {
        let (solid, ball, travel) = (paths.solid(body), paths.balls[body], paths.travel(body));
        let (swing, radius) =
            solid.map_or((0.0, ball.radius), |solid| (paths.swings[body].angle() * ball.radius, solid.radius));
        let (distance, per_radius, is_solid) = (length(travel), 1.0 / radius, solid.is_some());
        Self { ball, travel, distance, swing, radius, per_radius, is_solid }
    }
}

/// For each manifold between two bodies, a gap in radii that the paths stay above. Those of two spheres have none.
pub(super) struct Floors(Vec<f64>);

impl Floors {
    /// Whether the manifold at this `place` may come down to `gap` radii.
    #[inline]
    pub(super) fn may_reach(&self, place: usize, gap: f64) -> bool {
        !self.0.get(place).is_some_and(|&floor| floor > gap)
    }

    /// The same for a `gap` above 0.
    #[inline]
    pub(super) fn may_come_within(&self, place: usize, gap: f64) -> bool {
        self.may_reach(place, gap + DOUBT_APART)
    }
}
