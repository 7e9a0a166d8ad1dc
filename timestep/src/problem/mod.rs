//! The step's contacts as the tiled system reads them: a tile's plain contacts, then its points, then any bearings.

mod rolling;
mod source;

use ccp_solvers::Law;
use contact_graph::{COHESION_RANGE, Contact, ContactGraph, Point, Side, Tile};
use contact_model::tiled::{Constraint, Jacobian, Rolling};
use contact_model::{Resistance, Surface, Turning, Twist};
use maths::vector::{Vector, add, cross, dot, greater, lesser, scale, sub};

pub(crate) use self::rolling::set_torques;
use crate::bodies::{Bodies, Census};
use crate::context::Context;
use crate::give::{Give, Spring};
use crate::motion::Motion;
use crate::motion::bearings::Bearing;
use crate::strength::{SLIPPERY, Strength};
use crate::task::{Goal, RECOVERY, Task};
use crate::world::World;

#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) group: &'a partition::Group,
    pub(crate) graph: &'a ContactGraph,
    pub(crate) tiles: &'a [Tile],
    pub(crate) bodies: &'a Bodies,
    pub(crate) motion: &'a Motion,
    pub(crate) world: &'a World,
    pub(crate) census: &'a Census,
    pub(crate) goal: Goal,
    pub(crate) step: f64,
    /// The speed above which a contact counts as rebounding, if the law is the relaxed one and there were impacts.
    rebounds: Option<f64>,
    give: Option<Give>,
    /// That of contacts with walls whose materials have none.
    pub(crate) strength: Option<Strength>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(
        context: &'a Context,
        bodies: &'a Bodies,
        motion: &'a Motion,
        graph: &'a ContactGraph,
        task: &Task,
    ) -> Self {
        let (Context { world, census, group, .. }, &Task { goal, step, give, strength, .. }) = (context, task);
        let rebounds = (motion.impacted && task.solver.law == Law::Relaxed).then_some(task.rebound_threshold);
        Self { give, strength, rebounds, graph, group, tiles: &graph.tiles, bodies, motion, world, census, goal, step }
    }

    /// The same without its springs.
    pub(crate) fn rigid(self) -> Self {
        Self { give: None, ..self }
    }

    /// The contacts between walls that a tile holds, after its points.
    pub(crate) fn bearings(&self, tile: usize) -> &'a [Bearing] {
        if tile == 0 && self.graph.tiling().first == 0 { &self.motion.bearings } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn surface(&self, sides: (usize, Side)) -> Surface {
        if self.goal != Goal::Motion {
            return Surface::new(0.0);
        }
        *self.bodies.surface(self.world, sides)
    }

    /// That of a point. One that has rebounded is smooth, or the relaxed law's lift would add to the rebound.
    #[inline(always)]
    fn surface_at(&self, point: &Point, sides @ (own, side): (usize, Side)) -> Surface {
        let (Some(threshold), Motion { free, struck, walls, .. }) = (self.rebounds, self.motion) else {
            return self.surface(sides);
        };
        let (mean, late) = match side {
            Side::Body(other) => (&free[other], &struck[other].late),
            Side::Wall(wall) => (&walls[wall].free, &walls[wall].struck.late),
        };
        let opening =
            |first: &Twist, second: &Twist| dot(point.normal, sub(second.at(point.arms[1]), first.at(point.arms[0])));
        let by_impacts = opening(&struck[own].late, late);
        let by_cell = dot(point.normal, self.image_velocity(point, side));
        if by_impacts > 0.0 && opening(&free[own], mean) + by_cell + by_impacts > threshold {
            Surface::new(0.0)
        } else {
            self.surface(sides)
        }
    }

    /// The approach speed that a point's gap allows.
    #[inline(always)]
    pub(crate) fn slack(&self, point: &Point, sides: (usize, Side)) -> f64 {
        (self.goal.room(point.gap + point.dent, point.allowance - point.dent, self.bodies.least_radius(sides))
            + point.bend)
            * (1.0 / self.step)
    }

    /// The free velocity of the wall at a point, or else that of the periodic image that its other body is in.
    #[inline(always)]
    pub(crate) fn wall_velocity(&self, point: &Point, side: Side) -> Vector {
        let Side::Wall(wall) = side else { return self.motion.domain.velocity(point.key.image) };
        let course = &self.motion.walls[wall];
        course.surface_velocity(&course.free, point.arms[1], point.normal)
    }

    /// What a deforming cell adds to the velocity of a point's other side.
    #[inline(always)]
    pub(crate) fn image_velocity(&self, point: &Point, side: Side) -> Vector {
        if let Side::Body(_) = side { self.wall_velocity(point, side) } else { [0.0; 3] }
    }

    /// What a turning wall's chord adds to its velocity across the normal, as far as the body goes round with it.
    /// Following the tangent instead, a body on a turntable would spiral outwards.
    #[inline(always)]
    fn arc(&self, point: &Point, own: usize, wall: usize) -> Vector {
        let course = &self.motion.walls[wall];
        if course.free.spin == [0.0; 3] {
            return [0.0; 3];
        }
        let arc = course.arc(sub(point.arms[1], point.arms[0]), self.bodies.twists[own].velocity);
        sub(arc, scale(point.normal, dot(arc, point.normal)))
    }

    /// The impulse with which a point with this `cohesion` can pull.
    #[inline(always)]
    fn pull(&self, point: &Point, sides: (usize, Side), cohesion: f64) -> f64 {
        if cohesion * point.grip > 0.0 {
            cohesion * point.grip * self.step * self.time_in_range(point, sides, cohesion)
        } else {
            0.0
        }
    }

    /// The share of the step for which a point is within the range of its `cohesion`.
    fn time_in_range(&self, point: &Point, sides @ (own, side): (usize, Side), cohesion: f64) -> f64 {
        let at = |side: Side, arm: Vector| self.motion.after_impacts(side).at(arm);
        let other = add(at(side, point.arms[1]), self.image_velocity(point, side));
        let opening = dot(point.normal, sub(other, at(Side::Body(own), point.arms[0])));
        let range = COHESION_RANGE * self.bodies.least_radius(sides);
        if opening <= 0.0 {
            return f64::from(point.gap <= range);
        }
        // One that opens from beyond the range has rebounded.
        let way = range - if point.gap > range { 0.0 } else { point.gap.max(0.0) };
        let left =
            opening * opening - 2.0 * cohesion * (self.inverse_mass(Side::Body(own)) + self.inverse_mass(side)) * way;
        if left <= 0.0 { 1.0 } else { lesser(2.0 * way / ((opening + left.sqrt()) * self.step), 1.0) }
    }

    /// The parts of a point's relative velocity and spin that the members do not hold.
    #[inline(always)]
    pub(crate) fn drift(&self, point: &Point, (own, side): (usize, Side)) -> Twist {
        let other = match side {
            Side::Body(_) if !self.bodies.shaped => {
                return Twist { velocity: add(self.image_velocity(point, side), [0.0; 3]), spin: [0.0; 3] };
            }
            Side::Body(other) => {
                let spin = self.motion.loose_spin(self.bodies, other);
                Twist { velocity: add(cross(spin, point.arms[1]), self.image_velocity(point, side)), spin }
            }
            Side::Wall(wall) => Twist {
                velocity: add(self.wall_velocity(point, side), self.arc(point, own, wall)),
                spin: self.motion.walls[wall].free.spin,
            },
        };
        let spin = self.motion.loose_spin(self.bodies, own);
        // Adding 0 gives spheres the same bits whether or not other bodies have shapes.
        Twist {
            velocity: add(sub(other.velocity, cross(spin, point.arms[0])), [0.0; 3]),
            spin: add(sub(other.spin, spin), [0.0; 3]),
        }
    }

    #[inline(always)]
    pub(crate) fn resistance(surface: &Surface, bodies: &Bodies, sides: (usize, Side)) -> Resistance {
        Resistance::new(surface.rolling_friction, surface.twisting(), Self::rolling_radius(bodies, sides))
    }

    /// The radius that scales a contact's rolling rows.
    #[inline(always)]
    pub(crate) fn rolling_radius(bodies: &Bodies, (own, side): (usize, Side)) -> f64 {
        let radius = bodies.radius(own);
        let Side::Body(other) = side else { return radius };
        // A fixed block is a piece of the ground, whose size says nothing of its curvature.
        let is_ground = |body: usize| bodies.matter[body].shaped != 0 && bodies.matter[body].inverse_mass == 0.0;
        match [own, other].map(is_ground) {
            [true, _] => bodies.radius(other),
            [_, true] => radius,
            _ => radius * bodies.radius(other) / (radius + bodies.radius(other)),
        }
    }

    /// The friction of every contact, if it is the same for all.
    fn common_friction(&self) -> Option<f64> {
        if self.goal != Goal::Motion {
            return Some(0.0);
        }
        let mut all = self.world.materials.surfaces().map(|surface| surface.friction);
        all.next().filter(|&first| self.rebounds.is_none() && all.all(|friction| friction == first))
    }

    /// Most contacts need nothing of their bodies, which are far apart in memory.
    #[inline(always)]
    fn plain_constraint(&self, tile: &Tile, contact: &Contact, members: [u32; 2], friction: Option<f64>) -> Constraint {
        let mut room = contact.gap + contact.allowance;
        if self.goal != Goal::Motion || room < -RECOVERY * self.census.smallest_radius {
            let (own, other) = tile.pair_bodies(contact.candidate);
            let radius = lesser(self.bodies.balls[own].radius, self.bodies.balls[other].radius);
            room = self.goal.room(contact.gap, contact.allowance, radius);
        }
        let friction = friction.unwrap_or_else(
            #[inline(always)]
            || match self.rebounds {
                None => self.surface(tile.sides(members)).friction,
                Some(_) => {
                    self.surface_at(&tile.as_point(contact, [0.0; 3], &self.bodies.balls), tile.sides(members)).friction
                }
            },
        );
        let mut constraint = Constraint::new(members, contact.normal, room * (1.0 / self.step), friction);
        constraint.impulse = scale(contact.force, self.step);
        if let Some(give) = self.give {
            let (own, other) = tile.pair_bodies(contact.candidate);
            let mobility = [self.bodies.matter[own].inverse_mass, self.bodies.matter[other].inverse_mass];
            let load = dot(constraint.impulse, contact.normal).abs();
            give.spring(lesser(room, 0.0), 1.0 / self.step, mobility, load).soften(&mut constraint);
        }
        constraint
    }

    #[inline(never)]
    fn constraint(&self, tile: &Tile, point: &Point) -> Constraint {
        let sides = tile.sides(point.key.members);
        let mut constraint = Constraint::new(
            point.key.members,
            point.normal,
            self.slack(point, sides),
            self.surface_at(point, sides).friction,
        );
        (constraint.drift, constraint.impulse) = (self.drift(point, sides).velocity, scale(point.force, self.step));
        if point.strength > 0.0 {
            constraint.strength = point.strength * self.step;
        }
        if tile.dent_of(point.key.members[0]) > SLIPPERY * self.bodies.radius(sides.0) {
            constraint.friction = 0.0;
        }
        if let Some(spring) = self.spring(point, sides) {
            spring.soften(&mut constraint);
        }
        constraint
    }

    #[inline(always)]
    fn spring(&self, point: &Point, sides @ (own, side): (usize, Side)) -> Option<Spring> {
        let (give, gap) =
            (self.give?, greater(point.gap + point.allowance, -RECOVERY * self.bodies.least_radius(sides)));
        let load = (dot(point.force, point.normal).abs() + self.surface(sides).cohesion * point.grip) * self.step;
        let mobility = [self.inverse_mass(Side::Body(own)), self.inverse_mass(side)];
        Some(give.spring(give.beyond_slop(gap), 1.0 / self.step, mobility, load))
    }

    /// That of the contact at `place`, which is this `point`.
    fn compliance(&self, tile: &Tile, place: usize, point: &Point) -> f64 {
        match tile.contacts.get(place) {
            Some(contact) => self.plain_constraint(tile, contact, point.key.members, Some(0.0)).compliance,
            None => self.spring(point, tile.sides(point.key.members)).map_or(0.0, |spring| spring.compliance),
        }
    }

    #[inline(always)]
    fn jacobian_of(&self, tile: &Tile, place: usize, point: &Point, turning_of: impl Fn(u32) -> Turning) -> Jacobian {
        let sides @ (_, side) = tile.sides(point.key.members);
        let (turning, surface) = (turning_of(point.key.members[0]), self.surface_at(point, sides));
        let (lever, yields, other) = match side {
            Side::Body(_) => {
                let turning = turning_of(point.key.members[1]);
                (turning.lever(point.arms[1]), [true; 3], turning)
            }
            Side::Wall(wall) => self.motion.walls[wall].jacobian(point.arms[1]),
        };
        let mut jacobian = Jacobian::new([turning.lever(point.arms[0]), lever]);
        jacobian.yields[1] = yields;
        jacobian.cohesion = self.pull(point, sides, surface.cohesion);
        if surface.bears_torque() {
            let (normal, resistance) = (point.normal, Self::resistance(&surface, self.bodies, sides));
            let mut rolling =
                Rolling::new([turning, other].map(|side| side.twister(normal, resistance.radii)), resistance.friction);
            rolling.impulse = resistance.impulse(normal, scale(point.torque, self.step));
            let anchor = scale(rolling.impulse, self.compliance(tile, place, point));
            rolling.drift = sub(resistance.weigh(normal, self.drift(point, sides).spin), anchor);
            jacobian.rolling = Some(rolling);
        }
        jacobian
    }

    fn bearing_constraint(&self, tile: &Tile, bearing: &Bearing) -> Constraint {
        let members = bearing.contact.walls.map(|wall| (tile.bodies.len() + wall) as u32);
        let mut constraint = Constraint::new(members, bearing.contact.normal, bearing.slack, bearing.surface.friction);
        (constraint.drift, constraint.impulse) =
            (bearing.drift(&self.motion.walls), scale(bearing.contact.force, self.step));
        constraint
    }

    fn bearing_jacobian(&self, bearing: &Bearing) -> Jacobian {
        let [first, second] =
            [0, 1].map(|end| self.motion.walls[bearing.contact.walls[end]].jacobian(bearing.arms[end]));
        let mut jacobian = Jacobian::new([first.0, second.0]);
        jacobian.yields = [first.1, second.1];
        jacobian
    }

    #[inline(always)]
    pub(crate) fn inverse_mass(&self, side: Side) -> f64 {
        match side {
            Side::Body(body) => self.bodies.matter[body].inverse_mass,
            Side::Wall(wall) => self.motion.walls[wall].inverse_mass,
        }
    }
}
