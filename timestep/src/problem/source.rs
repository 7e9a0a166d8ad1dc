//! Hands the problem to the tiled system, tile by tile.

use contact_graph::{Point, Side, Tile};
use contact_model::Turning;
use contact_model::tiled::{Constraint, Jacobian, Member, RoundRolling, Short, Source};

use super::Problem;
use crate::motion::bearings::Bearing;

impl Source for Problem<'_> {
    fn members(&self, tile: usize) -> usize {
        self.tiles[tile].bodies.len() + self.world.walls.len()
    }

    #[inline]
    fn name(&self, tile: usize, member: usize) -> usize {
        match self.tiles[tile].side(member as u32) {
            Side::Body(body) => body,
            Side::Wall(wall) => self.bodies.len() + wall,
        }
    }

    #[inline(always)]
    fn moves(&self, tile: usize, member: usize) -> bool {
        self.inverse_mass(self.tiles[tile].side(member as u32)) > 0.0
    }

    #[inline(always)]
    fn body(&self, tile: usize, member: usize) -> Member {
        let side = self.tiles[tile].side(member as u32);
        let Side::Body(body) = side else { return Member::new([0.0; 3], [0.0; 3], self.inverse_mass(side)) };
        self.motion.free_member(self.bodies, body)
    }

    #[inline(always)]
    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]> {
        let (tile, bearings) = (&self.tiles[tile], self.bearings(tile).iter());
        let of_walls = bearings.map(|bearing| bearing.contact.walls.map(|wall| (tile.bodies.len() + wall) as u32));
        tile.contacts
            .iter()
            .map(|contact| tile.pair(contact))
            .chain(tile.points.iter().map(|point| point.key.members))
            .chain(of_walls)
    }

    #[inline(always)]
    fn contacts(&self, index: usize) -> impl Iterator<Item = Constraint> {
        let bearings = self.bearings(index);
        Constraints { problem: self, tile: &self.tiles[index], friction: self.common_friction(), bearings, place: 0 }
    }

    fn jacobians(&self, tile: usize) -> Option<impl Iterator<Item = Jacobian>> {
        let (tile, bearings) = (&self.tiles[tile], self.bearings(tile));
        let round =
            bearings.is_empty() && tile.points.iter().all(|point| self.is_round(tile, point)) && !self.resists(tile);
        let of_walls = bearings.iter().map(|bearing| self.bearing_jacobian(bearing));
        (!round).then(|| {
            // Each body has several points, and a shape's turning takes a product of matrices.
            let turnings: Vec<Turning> =
                tile.bodies.iter().map(|&body| self.motion.turning(self.bodies, body as usize)).collect();
            let of_point = move |(place, point): (usize, Point)| {
                self.jacobian_of(tile, place, &point, |member| turnings[member as usize])
            };
            tile.all_points(&self.bodies.balls).enumerate().map(of_point).chain(of_walls)
        })
    }

    fn in_short(&self, tile: usize) -> Option<Short<impl Iterator<Item = RoundRolling>>> {
        let (tile, bearings) = (&self.tiles[tile], self.bearings(tile));
        let points = tile.points.iter().zip(tile.contacts.len()..).filter(|(point, _)| !self.is_round(tile, point));
        if points.clone().nth(tile.contact_count() / 2).is_some() {
            return None;
        }
        let turning = |member: u32| self.motion.turning(self.bodies, tile.bodies[member as usize] as usize);
        let of_points = points.map(|(point, place)| (place, self.jacobian_of(tile, place, point, turning)));
        let of_walls = (tile.contact_count()..).zip(bearings.iter().map(|bearing| self.bearing_jacobian(bearing)));
        Some(Short {
            general: of_points.chain(of_walls).collect(),
            rolling: self.resists(tile).then(|| self.rolling(tile)),
        })
    }

    fn part(&self, tile: usize, member: usize) -> Option<usize> {
        let side = self.tiles[tile].side(member as u32);
        let part = match side {
            Side::Body(body) => self.bodies.matter[body].part,
            Side::Wall(wall) => self.motion.sides[wall].part,
        };
        (part != 0 && self.inverse_mass(side) > 0.0).then_some(part.into())
    }

    fn shifts(&self, tile: usize) -> impl Iterator<Item = (usize, [f64; 3])> {
        let (tile, gives_way) = (&self.tiles[tile], self.world.holds_stress());
        let points = tile.points[..if gives_way { tile.points.len() } else { 0 }].iter().zip(tile.contacts.len()..);
        points
            .filter(|(point, _)| point.key.image != [0; 3])
            .map(|(point, place)| (place, self.motion.domain.shift(point.key.image)))
    }
}

/// One tile's contacts. Unlike a chain of adapters, this is sure to be inlined into the loop that loads them.
struct Constraints<'a> {
    problem: &'a Problem<'a>,
    tile: &'a Tile,
    friction: Option<f64>,
    bearings: &'a [Bearing],
    place: usize,
}

impl Iterator for Constraints<'_> {
    type Item = Constraint;

    #[inline(always)]
    fn next(&mut self) -> Option<Constraint> {
        let Self { problem, tile, friction, bearings, place } = *self;
        let constraint = match tile.contacts.get(place) {
            Some(contact) => problem.plain_constraint(tile, contact, tile.pair(contact), friction),
            None if place < tile.contact_count() => problem.constraint(tile, &tile.points[place - tile.contacts.len()]),
            None => problem.bearing_constraint(tile, bearings.get(place - tile.contact_count())?),
        };
        self.place += 1;
        Some(constraint)
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, Constraint) -> B>(mut self, mut all: B, mut visit: F) -> B {
        if self.place == 0 {
            let (problem, tile, friction) = (*self.problem, self.tile, self.friction);
            for contact in &tile.contacts {
                all = visit(all, problem.plain_constraint(tile, contact, tile.pair(contact), friction));
            }
            self.place = tile.contacts.len();
        }
        for constraint in self {
            all = visit(all, constraint);
        }
        all
    }
}
