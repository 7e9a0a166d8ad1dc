//! One fill: where its bodies may be, and how they are thrown there.

use collide::Ball;
use granular_io::Catalogue;
use partition::Group;
use rayon::prelude::*;
use timestep::{Body, Shape};

use super::Grain;
use super::proportions::Proportions;
use super::relax::{Manner, Overlap};
use super::room::{NO_ROOM, Room};
use crate::error::{Error, Result};
use crate::random::{Dice, Random};
use crate::scene::{BodyEntry, RandomFill, Region, Scene, Stock};

/// The solid fraction that is reached in any box with room to move, and that in a wide one.
const SURE_FRACTIONS: [f64; 2] = [0.35, 0.58];
/// The solid fraction above which nothing is tried: for equal spheres, and for mixed ones or other shapes.
const LIMIT_FRACTIONS: [f64; 2] = [0.64, 0.8];
const SPHERES_PER_CELL: f64 = 8.0;
/// Points that measure how much of the box the walls leave.
const PROBES: usize = 1 << 14;

pub(crate) struct Fill<'a> {
    entry: &'a BodyEntry,
    stock: &'a Stock,
    source: &'a RandomFill,
    first_id: u64,
    dice: Dice,
    pub(super) catalogue: &'a Catalogue,
    pub(super) proportions: Proportions,
    pub(super) room: Room,
    /// Whether the ball around the largest body fits somewhere.
    pub(super) has_room_for_balls: bool,
    /// The share of the box that the walls leave.
    free_share: f64,
    /// The axes from the shortest to the longest, each with its number of cells.
    cells: [(usize, u64); 3],
}

impl<'a> Fill<'a> {
    /// Refuses at once a fill that cannot succeed. `index` is that of its entry in the scene.
    pub fn new(
        scene: &'a Scene,
        index: usize,
        (stock, source): (&'a Stock, &'a RandomFill),
        first_id: u64,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let entry = &scene.bodies[index];
        let mut fill = Self {
            entry,
            stock,
            source,
            first_id,
            dice: Dice::new(scene.seed, index),
            catalogue: &scene.catalogue,
            proportions: Proportions::of(&stock.shape, entry.common.orientation.is_none()),
            has_room_for_balls: source
                .plot
                .region
                .size()
                .iter()
                .all(|&side| side >= (2.0 - 2e-9) * stock.largest_radius()),
            room: Room::new(scene, &source.plot, stock, &entry.place, warnings)?,
            free_share: 1.0,
            cells: divide(source.plot.region.size(), source.count as f64 / SPHERES_PER_CELL),
        };
        if !fill.room.is_open() {
            fill.free_share = fill.share_clear_of_walls(0.0);
            let has_room = |radius: f64| fill.share_clear_of_walls(radius) > 0.0;
            if fill.free_share == 0.0 || !has_room(fill.proportions.core * fill.largest_radius()) {
                return Err(fill.refuse(NO_ROOM));
            }
            fill.has_room_for_balls &= fill.is_round() || has_room(fill.largest_radius());
        }
        let [least, greatest] = stock.sizes.range();
        if source.count > 1 && fill.fraction() > LIMIT_FRACTIONS[usize::from(least < greatest || !fill.is_round())] {
            return Err(fill.refuse(fill.density()));
        }
        Ok(fill)
    }

    pub fn count(&self) -> u64 {
        self.source.count
    }

    pub fn largest_radius(&self) -> f64 {
        self.stock.largest_radius()
    }

    /// The radius of the sphere with the largest body's volume.
    pub(super) fn largest_size(&self) -> f64 {
        self.proportions.equivalent * self.largest_radius()
    }

    pub(super) fn is_round(&self) -> bool {
        matches!(self.stock.shape, Shape::Sphere { .. })
    }

    /// The scale from which its bodies are grown.
    pub(super) fn seed_scale(&self) -> f64 {
        self.proportions.core.min(0.5)
    }

    /// That of a body in a ball of this `radius`.
    pub(super) fn shape(&self, radius: f64) -> Shape {
        self.stock.shape.scaled(radius / self.stock.shape.bounding_radius())
    }

    /// The random numbers of `grain` after a `round`.
    pub(super) fn stream(&self, round: u64, grain: &Grain) -> Random {
        self.dice.stream(round, grain.id - self.first_id)
    }

    pub fn region(&self) -> &Region {
        &self.source.plot.region
    }

    pub fn longest_axis(&self) -> usize {
        self.cells[2].0
    }

    pub(super) fn body(&self, grain: &Grain) -> Body {
        self.stock.body(&self.entry.common, grain.id, grain.ball)
    }

    /// The grains of this rank's cells, which clear the walls at this `scale` and overlap as chance has it. `index` is
    /// the fill's in its batch.
    pub(super) fn scatter(&self, index: u64, scale: f64, group: &Group) -> impl ParallelIterator<Item = Grain> {
        let cells: u64 = self.cells.iter().map(|&(_, count)| count).product();
        let portion =
            |part: u64, parts: u64, whole: u64| (u128::from(part) * u128::from(whole) / u128::from(parts)) as u64;
        let [start, end] = [0, 1].map(|next| portion(group.rank() as u64 + next, group.size() as u64, cells));
        (start..end).into_par_iter().flat_map_iter(move |cell| {
            let mut random = self.dice.stream(0, cell);
            (portion(cell, cells, self.count())..portion(cell + 1, cells, self.count())).map(move |number| {
                let radius = self.stock.sizes.quantile(self.dice.spread(number));
                let (mut rest, mut shares): (u64, [f64; 3]) = (cell, [0.0; 3]);
                for (axis, count) in self.cells {
                    shares[axis] = ((rest % count) as f64 + random.uniform()) / count as f64;
                    rest /= count;
                }
                let ball = Ball { centre: self.region().centre_at(shares, scale * radius), radius: scale * radius };
                let ball = if self.room.admits(&ball) { ball } else { self.throw(ball.radius, &mut random) };
                Grain { ball: Ball { radius, ..ball }, id: self.first_id + number, fill: index }
            })
        })
    }

    /// Between rounds, throws a trapped sphere somewhere else, and tips one that is balanced against its neighbours.
    pub(super) fn shake(&self, grain: &mut Grain, overlap: Overlap, round: u64, manner: Manner, jammed: bool) {
        let chance = match (overlap, manner) {
            (Overlap::None, _) => return,
            (Overlap::Buried, _) => 1.0,
            (Overlap::Obstacle, Manner::Dense) if jammed && !self.room.is_clear(&grain.ball) => 1.0,
            // A dense packing has no hole to land in.
            (_, Manner::Dense) => return,
            (Overlap::Grain, _) => 0.1 * f64::from(jammed),
            (Overlap::Obstacle, _) => 0.3,
        };
        let mut random = self.stream(round, grain);
        let ball = &mut grain.ball;
        if random.uniform() < chance {
            *ball = self.throw(ball.radius, &mut random);
        } else {
            ball.centre = ball.centre.map(|at| at + 0.1 * ball.radius * (random.uniform() - 0.5));
            self.confine(ball);
        }
    }

    /// Moves `ball` out of each wall in turn, and then into the box.
    pub(super) fn confine(&self, ball: &mut Ball) {
        self.room.push_out(ball);
        for axis in (0..3).filter(|&axis| !self.region().wraps[axis]) {
            let [low, high] = self.region().span(axis, ball.radius);
            ball.centre[axis] = ball.centre[axis].max(low).min(high);
        }
    }

    /// The error for a fill of which `stuck` bodies still overlap. `shared` if other bodies may be in the way.
    pub(super) fn jammed(&self, stuck: u64, shared: bool) -> Error {
        let why = if shared { ", counting the other bodies in the box" } else { "" };
        self.refuse(format!("{stuck} found no room; {}{why}", self.density()))
    }

    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        let kind = if self.is_round() { "spheres" } else { "bodies" };
        self.entry.place.refuse(format!("cannot place {} {kind}: {cause}", self.count()))
    }

    fn density(&self) -> String {
        let space = if self.free_share < 1.0 { "what the walls leave of the box" } else { "the box" };
        if !self.is_round() {
            return format!(
                "they would take {:.1}% of {space}. In a box several times their length, a random fill reaches about 55% \
                 with stout shapes, and 35% with rods or plates that are ten times as long as they are thick",
                100.0 * self.fraction()
            );
        }
        let [sure, dense] = SURE_FRACTIONS.map(|share| {
            format!("{:.0}% ({} of these)", 100.0 * share, (self.count() as f64 * share / self.fraction()) as u64)
        });
        format!(
            "they would take {:.1}% of {space}. A random fill reaches {sure} wherever spheres have room to pass each \
             other, and {dense} in a box twelve diameters wide; a `lattice` packs closer",
            100.0 * self.fraction()
        )
    }

    fn fraction(&self) -> f64 {
        let radius = self.proportions.equivalent;
        self.ball_fraction() * radius * radius * radius
    }

    /// The solid fraction of the balls around the bodies.
    pub(super) fn ball_fraction(&self) -> f64 {
        self.count() as f64 * self.stock.sizes.mean_volume() / (self.region().volume() * self.free_share)
    }

    fn anywhere(&self, radius: f64, random: &mut Random) -> Ball {
        Ball { centre: self.region().centre_at(std::array::from_fn(|_| random.uniform()), radius), radius }
    }

    pub(super) fn throw(&self, radius: f64, random: &mut Random) -> Ball {
        let clear = (0..PROBES).map(|_| self.anywhere(radius, random)).find(|ball| self.room.admits(ball));
        clear.unwrap_or_else(|| self.anywhere(radius, random))
    }

    fn share_clear_of_walls(&self, radius: f64) -> f64 {
        let mut random = self.dice.stream(u64::MAX, 0);
        (0..PROBES).filter(|_| self.room.admits(&self.anywhere(radius, &mut random))).count() as f64 / PROBES as f64
    }
}

/// Cuts a box into at most `wanted` cells that are as near to cubes as it allows, and at least one.
fn divide(size: [f64; 3], mut wanted: f64) -> [(usize, u64); 3] {
    let mut axes: [usize; 3] = [0, 1, 2];
    axes.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
    std::array::from_fn(|order| {
        let extent: f64 = axes[order..].iter().map(|&axis| size[axis]).product();
        let side = libm::pow(extent / wanted, 1.0 / (3 - order) as f64);
        let count: u64 = ((size[axes[order]] / side) as u64).max(1);
        wanted /= count as f64;
        (axes[order], count)
    })
}
