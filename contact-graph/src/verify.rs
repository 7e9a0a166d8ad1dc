//! Measures the overlaps that the solved paths would leave, among all candidates.

use std::hint::select_unpredictable;

use collide::paths::Spheres;
use maths::vector::{dot, greater, largest_of, lesser, sub};
use partition::Group;
use rayon::prelude::*;

use crate::graph::ContactGraph;
use crate::manifolds::{self, INITIAL_SHARE, UNSOLVED_SHARE};
use crate::paths::Paths;
use crate::tile::Tile;

/// Limits are drawn in by this much, so that they hold however a reader rounds.
const ROUNDING: f64 = 1.0 - 1e-6;

/// Where the overlap limit would be passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// Nowhere.
    #[default]
    None,
    /// Only where the problem has no contact.
    Unlisted,
    /// At a contact of the problem, so the solve was not close enough.
    Solved,
}

/// What the paths would leave, on all ranks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// The deepest overlap, in radii.
    pub deepest: f64,
    /// Whether a pair outside the problem would overlap notably, or pass through each other.
    pub missed: bool,
    /// Whether any would overlap too much.
    pub breach: Breach,
    /// The deepest such overlap in a manifold, on the way or at the end, in radii.
    pub deepest_breach: f64,
}

impl Verdict {
    #[inline]
    fn note(&mut self, missed: bool, past_limit: bool) {
        self.missed |= missed;
        if past_limit {
            self.breach = self.breach.max(if missed { Breach::Unlisted } else { Breach::Solved });
        }
    }
}

impl ContactGraph {
    /// Measures the overlaps that the paths would leave, among all candidates. Collective.
    ///
    /// For each tile, or none, `dents` has the places of the points that yield, and the depths that they end at.
    pub fn verify(&mut self, group: &Group, paths: &Paths<'_>, dents: &[Vec<(usize, f64)>]) -> Verdict {
        let limit = paths.max_overlap * ROUNDING;
        let tiles = self.tiles.par_iter_mut().with_max_len(1).enumerate().map(|(index, tile)| {
            let (mut verdict, dents) =
                (of_spheres(tile, paths, limit), dents.get(index).map_or(&[][..], Vec::as_slice));
            let mut keys = Vec::new();
            let deepest = manifolds::overlaps(tile, paths, dents, limit, verdict.deepest, |key, missed, breach| {
                keys.extend(missed.then_some(key));
                verdict.note(missed, breach > 0.0);
                verdict.deepest_breach = greater(breach, verdict.deepest_breach);
            });
            tile.missed = keys;
            [deepest, verdict.missed.into(), f64::from(verdict.breach as u8), verdict.deepest_breach]
        });
        let [deepest, missed, breach, deepest_breach] =
            group.all_reduce(tiles.reduce(|| [0.0; 4], largest_of), largest_of);
        Verdict {
            deepest,
            deepest_breach,
            missed: missed > 0.0,
            breach: [Breach::None, Breach::Unlisted, Breach::Solved][breach as usize],
        }
    }

    /// The widest gap that the paths leave at a contact that presses, in radii. Collective.
    pub fn lift(&self, group: &Group, paths: &Paths<'_>, smallest_radius: f64) -> f64 {
        let of_tile = |tile: &Tile| {
            let mut widest = manifolds::lift(tile, paths);
            for contact in &tile.contacts {
                let (own, other) = tile.pair_bodies(contact.candidate);
                let end = contact.gap + dot(contact.normal, sub(paths.travel[other], paths.travel[own]));
                let end = f64::from_bits(select_unpredictable(contact.is_loaded(), end.to_bits(), 0));
                if end > widest * smallest_radius {
                    widest = greater(end / lesser(paths.balls[own].radius, paths.balls[other].radius), widest);
                }
            }
            widest
        };
        group.max(self.tiles.par_iter().map(of_tile).reduce(|| 0.0, greater))
    }
}

fn of_spheres(tile: &Tile, paths: &Paths<'_>, limit: f64) -> Verdict {
    let mut verdict = Verdict::default();
    let mut judge = |candidate: usize, depth: f64, radius: f64| {
        verdict.deepest = greater(depth / radius, verdict.deepest);
        match tile.contacts.get((tile.places[candidate] as usize).wrapping_sub(1)) {
            None => verdict.note(depth > UNSOLVED_SHARE * limit * radius, depth > limit * radius),
            Some(contact) if contact.allowance > limit * radius => {
                verdict.note(false, depth > contact.allowance + INITIAL_SHARE * limit * radius);
            }
            Some(_) => verdict.note(false, depth > limit * radius),
        }
        ROUNDING * lesser(verdict.deepest, UNSOLVED_SHARE * limit)
    };
    if Spheres::overlaps(paths.spheres(tile), paths.simd, &tile.pairs, &mut judge) && tunnels(tile, paths, limit) {
        verdict.note(true, true);
    }
    verdict
}

/// Whether a fast pair outside the problem overlaps on its way.
fn tunnels(tile: &Tile, paths: &Paths<'_>, limit: f64) -> bool {
    let least = tile.bodies.iter().map(|&body| paths.balls[body as usize].radius).fold(f64::MAX, lesser);
    let is_fast = |&(&body, _): &(&u32, u32)| Spheres::may_pass(paths.travel(body as usize), least);
    let fast: Vec<u32> = tile.bodies.iter().zip(0..).filter(is_fast).map(|(_, member)| member).collect();
    tile.idle_candidates_of(&fast).into_iter().any(|candidate| {
        let (own, other, travel) = paths.pair(tile, candidate);
        Spheres::passing_depth(own, other, travel)
            .is_some_and(|depth| depth > UNSOLVED_SHARE * limit * lesser(own.radius, other.radius))
    })
}
