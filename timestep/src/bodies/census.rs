//! Facts about the set of all bodies, from which the grid, the tiles and the default tolerance follow.
//!
//! They are counts and extremes, so that they depend on neither the order of the bodies nor their ranks.

use bytemuck::{Pod, Zeroable};
use contact_graph::Matter;
use contact_model::tiled::Precision;
use maths::vector::largest_of;
use partition::Group;
use rayon::prelude::*;

use super::Bodies;

/// So many bodies are a soil.
const SOIL: u64 = 500;
/// Radii are counted by their binary exponent, above that of the smallest.
const SIZE_CLASSES: usize = 64;
/// Masses are added up in this many parts of the heaviest.
const MASS_PARTS: f64 = (1_u64 << 28) as f64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Census {
    pub(crate) count: u64,
    pub(crate) smallest_radius: f64,
    /// That of the ball around the widest body.
    pub(crate) widest: f64,
    /// The grid's cell: about the diameter of the smaller bodies, ignoring a few specks.
    pub(crate) cell: f64,
    /// A power of two within 1e6 of every moving body's mass, if there is one.
    pub(crate) mass_unit: Option<f64>,
    /// That of the heaviest moving body, or 0 if there is none.
    pub(crate) least_inverse_mass: f64,
    /// The mass of the moving bodies, over the count of all.
    pub(crate) mean_mass: f64,
    /// Whether any body is other than a sphere. The parts of a machine in soil do not count, since they do not stack.
    pub(crate) has_shapes: bool,
    /// Whether any of those is fixed.
    pub(crate) has_blocks: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Histogram([u64; SIZE_CLASSES]);

impl Histogram {
    fn merge(self, other: Self) -> Self {
        Self(std::array::from_fn(|class| self.0[class] + other.0[class]))
    }
}

impl Census {
    pub(crate) fn take(group: &Group, bodies: &Bodies) -> Self {
        let own = (&bodies.balls[..bodies.len()], &bodies.matter[..bodies.len()]);
        let extremes = own.1.par_iter().enumerate().map(|(body, matter)| {
            let mass = if matter.inverse_mass > 0.0 { 1.0 / matter.inverse_mass } else { 0.0 };
            [-bodies.radius(body), mass, matter.inverse_mass, own.0[body].radius]
        });
        let extremes = extremes.reduce(|| [f64::MIN, 0.0, 0.0, 0.0], largest_of);
        let [negated_radius, heaviest, inverse_lightest, widest] = group.all_reduce(extremes, largest_of);
        let smallest_radius = (-negated_radius).min(1e100);

        let histograms = own.0.par_chunks(1 << 14).map(|balls| {
            let mut histogram = Histogram::zeroed();
            for ball in balls {
                let class: u64 = exponent(ball.radius / smallest_radius) - exponent(1.0);
                histogram.0[(class as usize).min(SIZE_CLASSES - 1)] += 1;
            }
            histogram
        });
        let Histogram(counts) =
            group.all_reduce(histograms.reduce(Histogram::zeroed, Histogram::merge), Histogram::merge);
        let count: u64 = counts.iter().sum();
        let mut smaller: u64 = 0;
        let common = counts.iter().position(|in_class| {
            smaller += in_class;
            smaller * 20 >= count
        });

        // Whole shares of the heaviest add up alike in any order.
        let parts = |matter: &Matter| (MASS_PARTS / (heaviest * matter.inverse_mass)) as u64;
        let moving = own.1.par_iter().filter(|matter| matter.inverse_mass > 0.0);
        let mean_mass = group.sum(moving.map(parts).sum()) as f64 / MASS_PARTS * heaviest / count.max(1) as f64;
        let is_shaped_grain = |matter: &Matter| matter.shaped != 0 && (matter.part == 0 || count < SOIL);
        Self {
            count,
            mean_mass,
            widest,
            smallest_radius,
            has_shapes: bodies.shaped && group.any(own.1.iter().any(is_shaped_grain)),
            has_blocks: bodies.shaped
                && group.any(own.1.iter().any(|matter| matter.shaped != 0 && matter.inverse_mass == 0.0)),
            cell: 2.0 * smallest_radius * (1_u64 << common.unwrap_or(0)) as f64,
            mass_unit: Precision::mass_unit(heaviest, inverse_lightest),
            least_inverse_mass: if heaviest > 0.0 { 1.0 / heaviest } else { 0.0 },
        }
    }

    /// That of the moving bodies.
    pub(crate) fn mass(&self) -> f64 {
        self.mean_mass * self.count as f64
    }

    /// The most pairs that the neighbour lists may hold.
    pub(crate) fn pair_limit(&self) -> u64 {
        8_000_000 + 300 * self.count
    }
}

fn exponent(value: f64) -> u64 {
    value.to_bits() >> 52 & 0x7ff
}
