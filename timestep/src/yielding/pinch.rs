//! Tells a pinch from an honest load: two things that do not give way, and move past each other, press a few grains
//! from opposite sides.

use bytemuck::{Pod, Zeroable};
use contact_graph::{Point, Side, Tile};
use maths::vector::{Vector, add, dot, scale, squared, sub};
use rayon::prelude::*;

use crate::problem::Problem;

/// The other side bears at least this share of the force,
const SHARE: f64 = 0.2;
/// has at least this cosine with its opposite,
const OPPOSED: f64 = 0.5;
/// and lies within this many radii.
const REACH: f64 = 12.0;
/// A wall gives way along a force if its mobility there is this share of its inverse mass.
const GIVES_WAY: f64 = 0.01;
/// The name of the fixed bodies, after those of the walls.
const FIXED: u64 = u64::MAX;

/// Where something that does not give way presses on a grain.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Jaw {
    name: u64,
    place: Vector,
    /// On the wall or the fixed body.
    force: Vector,
}

impl Problem<'_> {
    pub(super) fn jaw(&self, tile: &Tile, point: &Point) -> Option<Jaw> {
        let ((own, side), force) = (tile.sides(point.key.members), point.force);
        let (name, force) = match (self.inverse_mass(Side::Body(own)) > 0.0, side) {
            (true, Side::Wall(wall)) => {
                let side = &self.motion.sides[wall];
                let mobility = side.mobility.along(scale(force, 1.0 / squared(force).sqrt()), point.arms[1]);
                (mobility <= GIVES_WAY * side.inverse_mass).then_some((wall as u64, force))?
            }
            (true, _) => (self.inverse_mass(side) == 0.0).then_some((FIXED, force))?,
            (false, Side::Body(_)) => (FIXED, scale(force, -1.0)),
            (false, Side::Wall(_)) => return None,
        };
        Some(Jaw { name, place: add(self.bodies.balls[own].centre, point.arms[0]), force })
    }

    /// All that could be the other side of a pinch with this `force`. Collective.
    pub(super) fn jaws(&self, force: f64) -> Vec<Jaw> {
        let is_strong = |load: Vector| squared(load) >= SHARE * force * SHARE * force;
        let of_tile = |tile: &Tile| -> Vec<Jaw> {
            let plain = tile.contacts.iter().filter(|contact| is_strong(contact.force));
            let points = tile.points.iter().copied().filter(|point| is_strong(point.force));
            let all = plain.map(|contact| tile.as_point(contact, [0.0; 3], &self.bodies.balls)).chain(points);
            all.filter_map(|point| self.jaw(tile, &point)).collect()
        };
        self.group.all_gather(&self.tiles.par_iter().flat_map_iter(of_tile).collect::<Vec<Jaw>>()).concat()
    }

    /// Whether two jaws pinch the grains between them, which have this `radius`.
    pub(super) fn pinch(&self, own: &Jaw, other: &Jaw, radius: f64) -> bool {
        let ([first, second], apart) =
            ([own, other].map(|jaw| squared(jaw.force).sqrt()), self.world.domain.nearest(own.place, other.place));
        let velocity = |jaw: &Jaw| {
            let course = self.motion.walls.get(usize::try_from(jaw.name).unwrap_or(usize::MAX));
            course.map_or([0.0; 3], |course| add(course.twist.at(sub(own.place, course.start.pivot)), course.belt))
        };
        let [near, far] = [own, other].map(velocity);
        second >= SHARE * first
            && dot(own.force, other.force) <= -OPPOSED * first * second
            && squared(apart) <= REACH * radius * REACH * radius
            && squared(sub(near, far)) > 1e-12 * squared(near)
    }
}
