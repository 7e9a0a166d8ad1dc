//! Finds the contacts that a round of impacts has any use for.

use bytemuck::{Pod, Zeroable};
use contact_graph::{Contact, Point, Side, Tile};
use contact_model::Twist;
use contact_model::impact::{Approach, Impact};
use maths::vector::{Vector, add, dot, greater, scale, sub};
use rayon::prelude::*;

use crate::motion::Struck;
use crate::problem::Problem;
use crate::task::Task;

/// The most rounds that one body takes part in within a step. Its impacts after those are plastic, which ends the
/// endless sequences of an inelastic collapse.
const MOST_STRIKES: f64 = 48.0;
/// Lossy impacts have used up their speed far sooner, so they end once 1 − e adds up to this.
const MOST_LOSS: f64 = 2.5;

/// Walls are named from here on, and the contacts between them are in a tile of this number.
pub(super) const WALLS: u64 = 1 << 63;
/// Impacts are simultaneous if their gaps differ by less than this share of the overlap limit. It is no round number,
/// so that rounding never parts the impacts of a scene with round ones.
const WINDOW: f64 = 0.4713;

/// A contact in a round, in terms that all ranks share.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    /// Its tile's global number, and its place there.
    pub(super) place: [u64; 2],
    /// Each side's global index, or its number among the [`WALLS`].
    pub(super) names: [u64; 2],
    /// 1 for a side that impacts can move.
    moves: [u32; 2],
    pub(super) impact: Impact,
}

impl Candidate {
    /// The names of the sides that can move.
    pub(super) fn movers(&self) -> [Option<u64>; 2] {
        [0, 1].map(|end| (self.moves[end] != 0).then_some(self.names[end]))
    }
}

/// The places of each member's contacts in a tile. It is made when a blow first reaches the tile.
#[derive(Clone, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    places: Vec<u32>,
}

impl Adjacency {
    fn of(&mut self, tile: &Tile, members: usize, member: usize) -> &[u32] {
        if self.starts.is_empty() {
            let plain = || tile.contacts.iter().map(|contact| tile.pair(contact));
            let pairs = || plain().chain(tile.points.iter().map(|point| point.key.members));
            self.starts.resize(members + 2, 0);
            pairs().flatten().for_each(|member| self.starts[member as usize + 2] += 1);
            (1..self.starts.len()).for_each(|member| self.starts[member] += self.starts[member - 1]);
            self.places.resize(2 * tile.contact_count(), 0);
            pairs().zip(0..).for_each(|(pair, place)| {
                for member in pair {
                    let cursor = &mut self.starts[member as usize + 1];
                    self.places[*cursor as usize] = place;
                    *cursor += 1;
                }
            });
        }
        &self.places[self.starts[member] as usize..self.starts[member + 1] as usize]
    }
}

pub(super) struct Scan<'a> {
    problem: Problem<'a>,
    threshold: f64,
    rate: f64,
    /// A contact's window, over its radius.
    window: f64,
}

impl<'a> Scan<'a> {
    pub(super) fn new(problem: Problem<'a>, task: &Task, max_overlap: f64) -> Self {
        let rate = 1.0 / task.step;
        Self { problem, threshold: task.rebound_threshold, rate, window: WINDOW * max_overlap * rate }
    }

    /// In lists, in the order of their places. `woken` has a flag for each body and then each wall; without it, all are looked at.
    pub(super) fn candidates(&self, woken: Option<&[bool]>, adjacencies: &mut [Adjacency]) -> Vec<Vec<Candidate>> {
        let Problem { graph, motion, group, .. } = self.problem;
        let of_tile = |(index, (tile, adjacency)): (usize, (&Tile, &mut Adjacency))| -> Vec<Candidate> {
            let number = graph.tiling().first + index as u64;
            let Some(woken) = woken else {
                let plain = (0..).zip(&tile.contacts).filter(|(_, contact)| self.may_matter(tile, contact));
                let places: Vec<usize> =
                    plain.map(|(place, _)| place).chain(tile.contacts.len()..tile.contact_count()).collect();
                let mut found: Vec<Candidate> = Vec::new();
                places.into_iter().for_each(|place| self.look_at(tile, number, place, &mut found));
                return found;
            };
            // A bit for each contact, so that each is looked at once, and in the order of memory.
            let mut marks: Vec<u64> = vec![0; tile.contact_count().div_ceil(64)];
            let mut mark = |member: usize| {
                for &place in adjacency.of(tile, tile.bodies.len() + motion.walls.len(), member) {
                    marks[place as usize / 64] |= 1 << (place % 64);
                }
            };
            (0..tile.bodies.len()).filter(|&member| woken[tile.bodies[member] as usize]).for_each(&mut mark);
            (0..motion.walls.len())
                .filter(|wall| woken[motion.free.len() + wall])
                .for_each(|wall| mark(tile.bodies.len() + wall));
            let mut found: Vec<Candidate> = Vec::new();
            for (word, mut bits) in marks.into_iter().enumerate() {
                while bits != 0 {
                    self.look_at(tile, number, 64 * word + bits.trailing_zeros() as usize, &mut found);
                    bits &= bits - 1;
                }
            }
            found
        };
        let mut lists: Vec<Vec<Candidate>> = graph.tiles.par_iter().zip(adjacencies).enumerate().map(of_tile).collect();
        let bearings = 0..if group.rank() == 0 { motion.bearings.len() } else { 0 };
        lists.push(bearings.filter_map(|place| self.between_walls(place)).collect());
        lists
    }

    /// A quick test for two spheres, which nearly all fail. Spin moves no sphere along a normal.
    #[inline(always)]
    fn may_meet(&self, (own, other): (usize, usize), normal: Vector, gap: f64, drift: f64) -> bool {
        let Problem { bodies, motion, .. } = self.problem;
        let (first, second) = (&motion.struck[own], &motion.struck[other]);
        let mean = dot(normal, sub(motion.free[other].velocity, motion.free[own].velocity)) + drift;
        let late = dot(normal, sub(second.late.velocity, first.late.velocity));
        Approach { end_gap: greater(gap, 0.0) * self.rate + mean, opening: mean + late }
            .matters(self.window * bodies.balls[own].radius, self.threshold)
            | first.is_trapped()
            | second.is_trapped()
    }

    #[inline(always)]
    fn may_matter(&self, tile: &Tile, contact: &Contact) -> bool {
        self.may_meet(tile.pair_bodies(contact.candidate), contact.normal, contact.gap + contact.allowance, 0.0)
    }

    #[inline(always)]
    fn point_may_matter(&self, tile: &Tile, point: &Point) -> bool {
        let (own, side @ Side::Body(other)) = tile.sides(point.key.members) else { return true };
        let (matter, drift) =
            (&self.problem.bodies.matter, dot(point.normal, self.problem.image_velocity(point, side)));
        matter[own].shaped | matter[other].shaped != 0
            || self.may_meet((own, other), point.normal, point.gap + point.allowance + point.bend, drift)
    }

    /// Adds a contact of a tile to those `found`, if it matters.
    #[inline(always)]
    fn look_at(&self, tile: &Tile, number: u64, place: usize, found: &mut Vec<Candidate>) {
        let mut add = |point: &Point| found.extend(self.of_point(tile, [number, place as u64], point));
        match place.checked_sub(tile.contacts.len()).map(|place| &tile.points[place]) {
            Some(point) if self.point_may_matter(tile, point) => add(point),
            None if self.may_matter(tile, &tile.contacts[place]) => {
                add(&tile.as_point(&tile.contacts[place], [0.0; 3], &self.problem.bodies.balls))
            }
            _ => {}
        }
    }

    fn of_point(&self, tile: &Tile, place: [u64; 2], point: &Point) -> Option<Candidate> {
        let (bodies, sides) = (self.problem.bodies, tile.sides(point.key.members));
        let mut impact = Impact {
            normal: point.normal,
            arms: point.arms,
            slack: greater(point.gap + point.allowance + point.bend, 0.0) * self.rate,
            window: self.window * bodies.least_radius(sides),
            threshold: self.threshold,
            belt: self.problem.image_velocity(point, sides.1),
            ..Impact::default()
        };
        let surface = self.problem.surface(sides);
        (impact.friction, impact.restitution) = (surface.friction, surface.restitution);
        let mut candidate = self.complete(place, [Side::Body(sides.0), sides.1], &mut impact)?;
        let radius = Problem::rolling_radius(bodies, sides);
        (impact.rolling, impact.twisting) = (surface.rolling_friction * radius, surface.twisting() * radius);
        candidate.impact = impact;
        Some(candidate)
    }

    fn between_walls(&self, place: usize) -> Option<Candidate> {
        let bearing = &self.problem.motion.bearings[place];
        let mut impact = bearing.as_impact(&self.problem.motion.walls);
        (impact.slack, impact.belt) = (impact.slack.max(0.0), [0.0; 3]);
        (impact.window, impact.threshold) = (WINDOW * bearing.recovery, self.threshold.min(4.0 * bearing.recovery));
        let candidate = self.complete([WALLS, place as u64], bearing.contact.walls.map(Side::Wall), &mut impact)?;
        Some(Candidate { impact, ..candidate })
    }

    fn motion(&self, side: Side) -> (&Twist, &Struck) {
        let motion = self.problem.motion;
        match side {
            Side::Body(body) => (&motion.free[body], &motion.struck[body]),
            Side::Wall(wall) => (&motion.walls[wall].free, &motion.walls[wall].struck),
        }
    }

    /// Adds what the sides mean to `impact`, unless it does not matter.
    #[inline(always)]
    fn complete(&self, place: [u64; 2], sides: [Side; 2], impact: &mut Impact) -> Option<Candidate> {
        let Problem { bodies, motion, world, graph, .. } = self.problem;
        let [(a, first), (b, second)] = sides.map(|side| self.motion(side));
        let approach = impact.approach([a, b], [&first.late, &second.late]);
        let is_firm = |side: Side, own: &Struck, other: &Struck| match side {
            Side::Body(body) => own.is_trapped() || bodies.matter[body].inverse_mass * other.hammer < 2.0,
            Side::Wall(_) => true,
        };
        let joins = first.is_trapped() && is_firm(sides[1], second, first)
            || second.is_trapped() && is_firm(sides[0], first, second);
        // The points of a shape's face strike in turn, however lossy they are.
        let is_round = sides.iter().all(|&side| !matches!(side, Side::Body(body) if bodies.matter[body].shaped != 0));
        let is_simple = is_round && first.hammer + second.hammer == 0.0 && place[0] != WALLS;
        let most = if is_simple { MOST_STRIKES.min(MOST_LOSS / (1.0 - impact.restitution)) } else { MOST_STRIKES };
        if !(joins || approach.matters(impact.window, impact.threshold))
            || first.rounds.max(second.rounds) as f64 >= most
        {
            return None;
        }
        impact.joins = f64::from(joins);
        let mut candidate = Candidate { place, ..Candidate::zeroed() };
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let (name, moves, pull) = match sides[end] {
                Side::Body(body) => {
                    let inverse_mass = bodies.matter[body].inverse_mass;
                    let pull = scale(world.gravity, f64::from(inverse_mass > 0.0) * self.problem.step);
                    (graph.position_of(body), inverse_mass > 0.0, pull)
                }
                Side::Wall(wall) => {
                    let course = &motion.walls[wall];
                    if course.gives_way_along(impact.normal) {
                        return None;
                    }
                    impact.belt = add(impact.belt, scale(course.belt_at(impact.normal), sign));
                    (WALLS + wall as u64, course.has_inertia(), course.pull.at(impact.arms[end]))
                }
            };
            (candidate.names[end], candidate.moves[end]) = (name, moves.into());
            impact.pull = add(impact.pull, scale(pull, sign));
        }
        // What a resting contact gains in a step is no impact.
        impact.threshold = impact.threshold.max(2.0 * dot(impact.pull, impact.normal).abs());
        (candidate.moves != [0; 2] && (joins || approach.matters(impact.window, impact.threshold))).then_some(candidate)
    }
}
