//! Finds the contacts that a round of impacts has any use for.

use bytemuck::{Pod, Zeroable};
use contact_graph::{Incidence, Point, Side, Tile};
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

/// The plain contacts that a round looks at.
#[derive(Clone, Copy)]
pub(super) enum Among<'a> {
    /// Those that were closing when they were found, and all points.
    Closing,
    /// Those of each tile from this place on, and all points.
    From(&'a [usize]),
    /// Those of the bodies, and then the walls, with these flags, and their points.
    Woken(&'a [bool]),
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

    /// In lists, in the order of their places. `points` keeps each tile's from round to round.
    pub(super) fn candidates(&self, among: Among<'_>, points: &mut [Option<Incidence>]) -> Vec<Vec<Candidate>> {
        let Problem { graph, motion, group, .. } = self.problem;
        let of_tile = |(index, (tile, points)): (usize, (&Tile, &mut Option<Incidence>))| -> Vec<Candidate> {
            let (plain, all, walls) = (tile.contacts.len() as u32, tile.contact_count() as u32, motion.walls.len());
            let places: Vec<u32> = match among {
                Among::Closing => tile.survey.closing.iter().copied().chain(plain..all).collect(),
                Among::From(firsts) => (firsts[index] as u32..all).collect(),
                Among::Woken(flags) => match tile.flagged(flags, walls) {
                    none if none.is_empty() => none,
                    members => tile.contacts_of(&members, points.get_or_insert_with(|| tile.point_incidence(walls))),
                },
            };
            let (number, places) = (graph.tiling().first + index as u64, self.may_matter(tile, places));
            let mut found: Vec<Candidate> = Vec::with_capacity(places.len());
            places.into_iter().for_each(|place| self.look_at(tile, [number, place.into()], &mut found));
            found
        };
        let mut lists: Vec<Vec<Candidate>> = graph.tiles.par_iter().zip(points).enumerate().map(of_tile).collect();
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

    /// Those of some ascending `places` that pass the quick tests.
    fn may_matter(&self, tile: &Tile, mut places: Vec<u32>) -> Vec<u32> {
        // Short loops without a branch let the CPU wait for many contacts and bodies at once.
        let plain = places.partition_point(|&place| (place as usize) < tile.contacts.len());
        let fetch = |&place: &u32| {
            let contact = &tile.contacts[place as usize];
            (contact.candidate, contact.normal, contact.gap + contact.allowance)
        };
        let contacts: Vec<(u32, Vector, f64)> = places[..plain].iter().map(fetch).collect();
        let bodies: Vec<(usize, usize)> = contacts.iter().map(|&(candidate, ..)| tile.pair_bodies(candidate)).collect();
        let mut count: usize = 0;
        for (next, (&(_, normal, gap), &bodies)) in contacts.iter().zip(&bodies).enumerate() {
            places[count] = places[next];
            count += usize::from(self.may_meet(bodies, normal, gap, 0.0));
        }
        for next in plain..places.len() {
            places[count] = places[next];
            count +=
                usize::from(self.point_may_matter(tile, &tile.points[places[next] as usize - tile.contacts.len()]));
        }
        places.truncate(count);
        places
    }

    fn point_may_matter(&self, tile: &Tile, point: &Point) -> bool {
        let (Problem { bodies, motion, .. }, gap) = (self.problem, point.gap + point.allowance + point.bend);
        match tile.sides(point.key.members) {
            (own, _) if bodies.matter[own].shaped != 0 => true,
            (own, side @ Side::Body(other)) => {
                let drift = dot(point.normal, self.problem.image_velocity(point, side));
                bodies.matter[other].shaped != 0 || self.may_meet((own, other), point.normal, gap, drift)
            }
            // Half the threshold leaves room for rounding.
            (own, Side::Wall(wall)) => {
                let (course, struck) = (&motion.walls[wall], &motion.struck[own]);
                let opening = dot(point.normal, sub(course.free.at(point.arms[1]), motion.free[own].velocity));
                struck.rounds + course.struck.rounds > 0 || opening < -0.5 * self.threshold
            }
        }
    }

    /// Adds the contact at a `place` to those `found`, if it matters.
    fn look_at(&self, tile: &Tile, place: [u64; 2], found: &mut Vec<Candidate>) {
        let (bodies, index) = (self.problem.bodies, place[1] as usize);
        let (sides, normal, arms, gap, belt) = if let Some(contact) = tile.contacts.get(index) {
            let Point { key, normal, arms, gap, allowance, .. } = tile.as_point(contact, [0.0; 3], &bodies.balls);
            (tile.sides(key.members), normal, arms, gap + allowance, [0.0; 3])
        } else {
            let point = &tile.points[index - tile.contacts.len()];
            let (sides, gap) = (tile.sides(point.key.members), point.gap + point.allowance + point.bend);
            (sides, point.normal, point.arms, gap, self.problem.image_velocity(point, sides.1))
        };
        let surface = bodies.surface(self.problem.world, sides);
        let mut impact = Impact {
            normal,
            arms,
            belt,
            slack: greater(gap, 0.0) * self.rate,
            window: self.window * bodies.least_radius(sides),
            threshold: self.threshold,
            friction: surface.friction,
            restitution: surface.restitution,
            ..Impact::default()
        };
        if surface.bears_torque() {
            let radius = Problem::rolling_radius(bodies, sides);
            (impact.rolling, impact.twisting) = (surface.rolling_friction * radius, surface.twisting() * radius);
        }
        found.extend(self.complete(place, [Side::Body(sides.0), sides.1], impact));
    }

    fn between_walls(&self, place: usize) -> Option<Candidate> {
        let bearing = &self.problem.motion.bearings[place];
        let mut impact = bearing.as_impact(&self.problem.motion.walls);
        (impact.slack, impact.belt) = (impact.slack.max(0.0), [0.0; 3]);
        (impact.window, impact.threshold) = (WINDOW * bearing.recovery, self.threshold.min(4.0 * bearing.recovery));
        self.complete([WALLS, place as u64], bearing.contact.walls.map(Side::Wall), impact)
    }

    #[inline(always)]
    fn motion(&self, side: Side) -> (&Twist, &Struck) {
        let motion = self.problem.motion;
        match side {
            Side::Body(body) => (&motion.free[body], &motion.struck[body]),
            Side::Wall(wall) => (&motion.walls[wall].free, &motion.walls[wall].struck),
        }
    }

    /// Adds what the sides mean to `impact`, unless it does not matter.
    #[inline(always)]
    fn complete(&self, place: [u64; 2], sides: [Side; 2], mut impact: Impact) -> Option<Candidate> {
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
        let (mut names, mut movers): ([u64; 2], [u32; 2]) = Default::default();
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
            (names[end], movers[end]) = (name, moves.into());
            impact.pull = add(impact.pull, scale(pull, sign));
        }
        // What a resting contact gains in a step is no impact.
        impact.threshold = impact.threshold.max(2.0 * dot(impact.pull, impact.normal).abs());
        let matters = movers != [0; 2] && (joins || approach.matters(impact.window, impact.threshold));
        matters.then_some(Candidate { place, names, moves: movers, impact })
    }
}
