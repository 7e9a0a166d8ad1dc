//! One fill: where its spheres may be, and how they are thrown there.

use std::f64::consts::PI;

use collide::{Ball, Plane};
use partition::Group;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;
use timestep::Body;

use super::Grain;
use super::relax::Overlap;
use crate::error::{Error, Result};
use crate::scene::{BodyEntry, FillSource, Region, Scene};
use crate::wording::short;

/// The solid fraction that is reached in any box with room to move.
const SURE_FRACTION: f64 = 0.35;
/// The solid fraction above which nothing is tried.
const LIMIT_FRACTION: f64 = 0.55;
const SPHERES_PER_CELL: f64 = 8.0;
/// Points that measure how much of the box the walls leave.
const PROBES: usize = 1 << 14;
/// Spheres keep this far from the box and the walls, over their radius, so that rounding cannot cross them.
const CLEARANCE: f64 = 1e-6;
/// Rounding that is forgiven where a sphere fits exactly, over its radius.
const ROUNDING: f64 = 1e-12;

pub(crate) struct Fill<'a> {
    entry: &'a BodyEntry,
    source: &'a FillSource,
    first_id: u64,
    key: [u64; 2],
    /// The sides of the walls that reach into the box.
    walls: Vec<Plane>,
    /// The share of the box that is behind no wall.
    free_share: f64,
    /// The axes from the shortest to the longest, each with its number of cells.
    cells: [(usize, u64); 3],
}

impl<'a> Fill<'a> {
    /// Refuses at once a fill that cannot succeed. `index` is that of its entry in the scene.
    pub fn new(scene: &'a Scene, index: usize, source: &'a FillSource, first_id: u64) -> Result<Self> {
        let Region { min, max } = source.region;
        let reaches_in = |side: &&Plane| {
            side.distance(std::array::from_fn(|axis| if side.normal()[axis] > 0.0 { min[axis] } else { max[axis] }))
                < 0.0
        };
        let mut fill = Self {
            entry: &scene.bodies[index],
            source,
            first_id,
            key: [scene.seed, index as u64],
            walls: scene.walls.iter().flat_map(|wall| &wall.sides).filter(reaches_in).copied().collect(),
            free_share: 1.0,
            cells: divide(source.region.size(), source.count as f64 / SPHERES_PER_CELL),
        };
        let radius: f64 = fill.largest_radius();
        let thickness: f64 = source.region.size()[fill.cells[0].0];
        if thickness < 2.0 * radius * (1.0 - 1e3 * ROUNDING) {
            let [thickness, diameter] = [thickness, 2.0 * radius].map(short);
            return Err(fill.refuse(format!("the box is {thickness} thick, less than their diameter of {diameter}")));
        }
        if !fill.walls.is_empty() {
            fill.free_share = fill.share_clear_of_walls(0.0);
            if fill.free_share == 0.0 || fill.share_clear_of_walls(radius) == 0.0 {
                return Err(fill.refuse("the walls leave no room in the box; check which way their normals point"));
            }
        }
        if source.count > 1 && fill.fraction() > LIMIT_FRACTION {
            return Err(fill.refuse(fill.density()));
        }
        Ok(fill)
    }

    pub fn count(&self) -> u64 {
        self.source.count
    }

    pub fn largest_radius(&self) -> f64 {
        self.source.radius[1]
    }

    pub fn region(&self) -> &Region {
        &self.source.region
    }

    pub fn longest_axis(&self) -> usize {
        self.cells[2].0
    }

    pub(super) fn body(&self, grain: &Grain) -> Body {
        self.entry.common.sphere(grain.id, grain.ball.radius, self.source.material, grain.ball.centre)
    }

    /// The spheres of this rank's cells, overlapping as chance has it. `index` is the fill's in its batch.
    pub(super) fn scatter(&self, index: u64, group: &Group) -> impl ParallelIterator<Item = Grain> {
        let cells: u64 = self.cells.iter().map(|&(_, count)| count).product();
        let portion =
            |part: u64, parts: u64, whole: u64| (u128::from(part) * u128::from(whole) / u128::from(parts)) as u64;
        let [start, end] = [0, 1].map(|next| portion(group.rank() as u64 + next, group.size() as u64, cells));
        (start..end).into_par_iter().flat_map_iter(move |cell| {
            let mut random: Random = self.random(0, cell);
            (portion(cell, cells, self.count())..portion(cell + 1, cells, self.count())).map(move |number| {
                let [least, greatest] = self.source.radius;
                let radius: f64 = least + (greatest - least) * random.uniform();
                let (mut rest, mut shares): (u64, [f64; 3]) = (cell, [0.0; 3]);
                for (axis, count) in self.cells {
                    shares[axis] = ((rest % count) as f64 + random.uniform()) / count as f64;
                    rest /= count;
                }
                let ball: Ball = self.ball_at(shares, radius);
                let ball: Ball = if self.clear_of_walls(&ball) { ball } else { self.throw(radius, &mut random) };
                Grain { ball, id: self.first_id + number, fill: index }
            })
        })
    }

    /// Between rounds, throws a trapped sphere somewhere else, and tips one that is balanced against its neighbours.
    pub(super) fn shake(&self, grain: &mut Grain, overlap: Overlap, round: u64, jammed: bool) {
        let chance: f64 = match overlap {
            Overlap::None => return,
            Overlap::Grain if jammed => 0.1,
            Overlap::Grain => 0.0,
            Overlap::Obstacle => 0.3,
            Overlap::Buried => 1.0,
        };
        let (mut random, ball): (Random, &mut Ball) = (self.random(round, grain.id - self.first_id), &mut grain.ball);
        if random.uniform() < chance {
            *ball = self.throw(ball.radius, &mut random);
        } else {
            ball.centre = ball.centre.map(|at| at + 0.1 * ball.radius * (random.uniform() - 0.5));
            self.confine(ball);
        }
    }

    /// Moves `ball` out of each wall in turn, and then into the box.
    pub(super) fn confine(&self, ball: &mut Ball) {
        for side in &self.walls {
            let depth: f64 = (ball.radius * (1.0 + CLEARANCE) - side.distance(ball.centre)).max(0.0);
            ball.centre = std::array::from_fn(|axis| ball.centre[axis] + depth * side.normal()[axis]);
        }
        for axis in 0..3 {
            let [low, high] = self.span(axis, ball.radius);
            ball.centre[axis] = ball.centre[axis].max(low).min(high);
        }
    }

    pub(super) fn clear_of_walls(&self, ball: &Ball) -> bool {
        self.walls.iter().all(|side| side.distance(ball.centre) >= ball.radius * (1.0 - ROUNDING))
    }

    /// The error for a fill of which `stuck` spheres still overlap. `shared` if other bodies may be in the way.
    pub(super) fn jammed(&self, stuck: u64, shared: bool) -> Error {
        let why: &str = if shared { ", counting the other bodies in the box" } else { "" };
        self.refuse(format!("{stuck} found no room; {}{why}", self.density()))
    }

    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        self.entry.place.refuse(format!("cannot place {} spheres: {cause}", self.count()))
    }

    fn density(&self) -> String {
        let space: &str = if self.free_share < 1.0 { "what the walls leave of the box" } else { "the box" };
        let sure: u64 = (self.count() as f64 * SURE_FRACTION / self.fraction()) as u64;
        let [solid, reach, limit] = [self.fraction(), SURE_FRACTION, LIMIT_FRACTION].map(|share| 100.0 * share);
        format!(
            "they would take {solid:.1}% of {space}. A random fill reaches {reach:.0}% ({sure} of these) wherever \
             spheres have room to pass each other, and its limit in a large box is {limit:.0}%"
        )
    }

    fn fraction(&self) -> f64 {
        let [a, b] = self.source.radius;
        self.count() as f64 * PI / 3.0 * (a + b) * (a * a + b * b) / (self.region().volume() * self.free_share)
    }

    /// Where the centre of a sphere may lie along `axis`.
    fn span(&self, axis: usize, radius: f64) -> [f64; 2] {
        let (min, max): (f64, f64) = (self.region().min[axis], self.region().max[axis]);
        let (inset, middle): (f64, f64) = (radius * (1.0 + CLEARANCE), 0.5 * (min + max));
        [(min + inset).min(middle), (max - inset).max(middle)]
    }

    fn ball_at(&self, shares: [f64; 3], radius: f64) -> Ball {
        let along = |axis: usize| {
            let [low, high] = self.span(axis, radius);
            low + shares[axis] * (high - low)
        };
        Ball { centre: std::array::from_fn(along), radius }
    }

    fn anywhere(&self, radius: f64, random: &mut Random) -> Ball {
        self.ball_at(std::array::from_fn(|_| random.uniform()), radius)
    }

    fn throw(&self, radius: f64, random: &mut Random) -> Ball {
        let clear: Option<Ball> =
            (0..PROBES).map(|_| self.anywhere(radius, random)).find(|ball| self.clear_of_walls(ball));
        clear.unwrap_or_else(|| self.anywhere(radius, random))
    }

    fn share_clear_of_walls(&self, radius: f64) -> f64 {
        let mut random: Random = self.random(u64::MAX, 0);
        (0..PROBES).filter(|_| self.clear_of_walls(&self.anywhere(radius, &mut random))).count() as f64 / PROBES as f64
    }

    fn random(&self, round: u64, stream: u64) -> Random {
        let key: [[u8; 8]; 4] = [self.key[0], self.key[1], round, 0].map(u64::to_le_bytes);
        let mut generator = ChaCha8Rng::from_seed(bytemuck::cast(key));
        generator.set_stream(stream);
        Random(generator)
    }
}

struct Random(ChaCha8Rng);

impl Random {
    /// From 0 up to 1.
    fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Cuts a box into at most `wanted` cells that are as near to cubes as it allows, and at least one.
fn divide(size: [f64; 3], mut wanted: f64) -> [(usize, u64); 3] {
    let mut axes: [usize; 3] = [0, 1, 2];
    axes.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
    std::array::from_fn(|order| {
        let extent: f64 = axes[order..].iter().map(|&axis| size[axis]).product();
        let side: f64 = libm::pow(extent / wanted, 1.0 / (3 - order) as f64);
        let count: u64 = ((size[axes[order]] / side) as u64).max(1);
        wanted /= count as f64;
        (axes[order], count)
    })
}
