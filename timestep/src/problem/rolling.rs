//! The rolling friction and the cohesion of contacts between spheres, in the short form that their kernel takes.

use contact_graph::{Point, Side, Tile};
use contact_model::tiled::RoundRolling;
use contact_model::{Resistance, Surface};
use maths::vector::{Vector, scale};

use super::Problem;
use crate::bodies::Bodies;
use crate::task::Goal;
use crate::world::World;

/// A surface's resistance at a rolling radius of 1, and the inverses of its radii.
#[derive(Clone, Copy)]
struct Tread(Resistance, Resistance);

impl Tread {
    #[inline(always)]
    fn of(surface: &Surface) -> Self {
        let resistance = Resistance::new(surface.rolling_friction, surface.twisting(), 1.0);
        let radii = resistance.radii.map(|radius| if radius > 0.0 { 1.0 / radius } else { 0.0 });
        Self(resistance, Resistance { radii, ..resistance })
    }

    /// That of every pair, if it is the same for all.
    fn common(world: &World) -> Option<Self> {
        let mut all = world.materials.surfaces().map(Self::of);
        all.next().filter(|first| all.all(|tread| tread.0 == first.0))
    }
}

/// Gives a tile's plain contacts the torques of the rolling force that `roll` has for each place.
#[inline]
pub(crate) fn set_torques(tile: &mut Tile, world: &World, bodies: &Bodies, roll: impl Fn(usize) -> Vector) {
    let (mut torques, common) = (std::mem::take(&mut tile.torques), Tread::common(world));
    torques.clear();
    if world.materials.surfaces().any(Surface::bears_torque) {
        torques.extend(tile.contacts.iter().enumerate().map(|(place, contact)| {
            let (own, other) = tile.pair_bodies(contact.candidate);
            let tread = common.unwrap_or_else(|| Tread::of(bodies.surface(world, (own, Side::Body(other)))));
            let (own, other) = (bodies.balls[own].radius, bodies.balls[other].radius);
            scale(tread.0.weigh(contact.normal, roll(place)), own * other / (own + other))
        }));
    }
    tile.torques = torques;
}

impl<'a> Problem<'a> {
    /// Whether each side of a point is a sphere, or a wall that does not yield.
    #[inline(always)]
    pub(super) fn is_round(&self, tile: &Tile, point: &Point) -> bool {
        let (own, side) = tile.sides(point.key.members);
        self.bodies.matter[own].shaped == 0
            && match side {
                Side::Body(other) => self.bodies.matter[other].shaped == 0,
                Side::Wall(wall) => self.motion.walls[wall].inverse_mass == 0.0,
            }
    }

    /// Whether any of a tile's round contacts has rolling friction or cohesion.
    pub(super) fn resists(&self, tile: &Tile) -> bool {
        let resists = |members: [u32; 2]| !self.surface(tile.sides(members)).is_plain();
        self.goal == Goal::Motion
            && !self.world.materials.surfaces().all(Surface::is_plain)
            && (tile.points.iter().any(|point| self.is_round(tile, point) && resists(point.key.members))
                || tile.contacts.iter().any(|contact| resists(tile.pair(contact))))
    }

    /// That of each of a tile's contacts and points, as if all were round.
    #[inline(always)]
    pub(super) fn rolling(self, tile: &'a Tile) -> impl Iterator<Item = RoundRolling> {
        let (common, balls) = (Tread::common(self.world).filter(|_| self.rebounds.is_none()), &self.bodies.balls[..]);
        let at = move |point: &Point| Tread::of(&self.surface_at(point, tile.sides(point.key.members)));
        let plain = tile.contacts.iter().enumerate().map(
            #[inline(always)]
            move |(place, contact)| {
                let (own, other) = tile.pair_bodies(contact.candidate);
                let tread = common.unwrap_or_else(|| at(&tile.as_point(contact, [0.0; 3], balls)));
                let curvatures = [1.0 / balls[own].radius, 1.0 / balls[other].radius];
                self.round_rolling_of(tread, curvatures, contact.normal, tile.torque(place))
            },
        );
        plain.chain(tile.points.iter().map(move |point| {
            let (sides @ (own, side), tread) = (tile.sides(point.key.members), common.unwrap_or_else(|| at(point)));
            let other = if let Side::Body(other) = side { 1.0 / balls[other].radius } else { 0.0 };
            let mut rolling =
                self.round_rolling_of(tread, [1.0 / balls[own].radius, other], point.normal, point.torque);
            let spin = scale(self.drift(point, sides).spin, Self::rolling_radius(self.bodies, sides));
            rolling.cohesion = self.pull(point, sides, self.surface_at(point, sides).cohesion);
            rolling.drift = tread.0.weigh(point.normal, spin);
            rolling
        }))
    }

    #[inline(always)]
    fn round_rolling_of(&self, tread: Tread, [own, other]: [f64; 2], normal: Vector, torque: Vector) -> RoundRolling {
        let share = own / (own + other);
        let mut rolling = RoundRolling::new([share, 1.0 - share], tread.0);
        rolling.impulse = tread.1.weigh(normal, scale(torque, self.step * (own + other)));
        rolling
    }
}
