//! Measures the overlaps that the solved paths would leave, among all candidates.

use std::hint::select_unpredictable;

use collide::Ball;
use fearless_simd::{SimdBase, SimdFloat, dispatch};
use rayon::prelude::*;

use super::{FAST, Paths, smaller_radius};
use crate::Law;
use crate::lanes::{LANES, among, columns, four, less};
use crate::links;
use crate::neighbours::Tile;
use crate::ranks::largest_of;
use crate::state::State;
use maths::vector::{Vector, add, dot, greater, lesser, squared, sub};

/// The share of the overlap limit that a pair outside the problem may reach.
pub(crate) const UNSOLVED_SHARE: f64 = 0.7;
/// The share of the overlap limit by which an initial overlap may deepen for a step, through the solver's error.
pub(crate) const INITIAL_SHARE: f64 = 0.5;
/// Limits are drawn in by this much, so that they hold however a reader rounds.
const ROUNDING: f64 = 1.0 - 1e-6;

/// What the solved paths would leave, on all ranks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    /// The deepest overlap, in radii.
    pub(crate) deepest: f64,
    /// A pair outside the problem would overlap too much, or pass through each other.
    pub(crate) missed: bool,
    /// A pair in the problem would overlap past the limit.
    pub(crate) breached: bool,
    /// Some pair would, in the problem or not.
    pub(crate) past_limit: bool,
}

pub(crate) fn verify(state: &State) -> Verdict {
    let (paths, limit) = (Paths::new(state), state.settings.max_overlap * ROUNDING);
    let tiles = state.neighbours.tiles.par_iter().with_max_len(1).map(|tile| {
        let mut verdict: Verdict = verify_tile(tile, paths, limit);
        links::audit(tile, paths, limit, &mut verdict);
        [verdict.deepest, verdict.missed.into(), verdict.breached.into(), verdict.past_limit.into()]
    });
    let [deepest, missed, breached, past_limit]: [f64; 4] =
        state.group.all_reduce(tiles.reduce(|| [0.0; 4], largest_of), largest_of);
    Verdict { deepest, missed: missed > 0.0, breached: breached > 0.0, past_limit: past_limit > 0.0 }
}

/// The widest gap that the paths leave at a contact that presses, in radii. Only the relaxed law makes one.
pub(crate) fn lift(state: &State) -> f64 {
    if state.settings.law != Law::Relaxed {
        return 0.0;
    }
    let paths = Paths::new(state);
    let of_tile = |tile: &Tile| -> f64 {
        let mut widest: f64 = links::lift(tile, paths);
        for contact in &tile.contacts {
            let (own, other): (usize, usize) = tile.pair_bodies(contact.candidate);
            let end: f64 = contact.gap + dot(contact.normal, sub(paths.travel[other], paths.travel[own]));
            let end: f64 = f64::from_bits(select_unpredictable(contact.is_loaded(), end.to_bits(), 0));
            if end > widest * state.census.smallest_radius {
                widest = greater(end / smaller_radius(paths.balls, (own, other)), widest);
            }
        }
        widest
    };
    state.group.max(state.neighbours.tiles.par_iter().map(of_tile).reduce(|| 0.0, greater))
}

fn verify_tile(tile: &Tile, paths: Paths<'_>, limit: f64) -> Verdict {
    let (mut farthest, mut smallest): (f64, f64) = (0.0, f64::MAX);
    let end = |&body: &u32| -> [f64; 4] {
        let (Ball { centre, radius }, travel): (Ball, Vector) =
            (paths.balls[body as usize], paths.travel(body as usize));
        (farthest, smallest) = (greater(squared(travel), farthest), lesser(radius, smallest));
        bytemuck::cast(Ball { centre: add(centre, travel), radius })
    };
    let ends: Vec<[f64; 4]> = tile.bodies.iter().map(end).collect();
    let mut verdict = Verdict::default();
    let mut judge = |candidate: usize, depth: f64, radius: f64| -> f64 {
        verdict.deepest = greater(depth / radius, verdict.deepest);
        match tile.contacts.get((tile.places[candidate] as usize).wrapping_sub(1)) {
            None => {
                verdict.missed |= depth > UNSOLVED_SHARE * limit * radius;
                verdict.past_limit |= depth > limit * radius;
            }
            Some(contact) if contact.allowance > limit * radius => {
                verdict.breached |= depth > contact.allowance + INITIAL_SHARE * limit * radius;
            }
            Some(_) => verdict.breached |= depth > limit * radius,
        }
        lesser(verdict.deepest, UNSOLVED_SHARE * limit)
    };

    // Few pairs are deeper than any before them, or near the limit, so few need a square root.
    let mut notable: f64 = 0.0;
    dispatch!(paths.level, simd => for first in (0..tile.pairs.len()).step_by(LANES) {
        let pairs: [[u32; 2]; LANES] = four(&tile.pairs, first);
        let side = |end: usize| -> [&[f64; 4]; LANES] {
            [&ends[pairs[0][end] as usize], &ends[pairs[1][end] as usize], &ends[pairs[2][end] as usize], &ends[pairs[3][end] as usize]]
        };
        let ([a @ .., a_radius], [b @ .., b_radius]) = (columns(simd, side(0)), columns(simd, side(1)));
        let (radius, touching, distance) = (lesser(a_radius, b_radius), a_radius + b_radius, squared(sub(b, a)));
        let reach = touching - radius * notable;
        let deeper: u32 = less(distance, reach * reach);
        if deeper != 0 {
            let (depths, radii): ([f64; LANES], [f64; LANES]) = ((touching - distance.sqrt()).to_array(), radius.to_array());
            for lane in among(deeper).filter(|lane| first + lane < tile.pairs.len()) {
                notable = ROUNDING * judge(first + lane, depths[lane], radii[lane]);
            }
        }
    });
    let passes_through: bool = 4.0 * farthest >= FAST * FAST * smallest * smallest && tunnels(tile, paths, limit);
    verdict.missed |= passes_through;
    verdict.past_limit |= passes_through | verdict.breached;
    verdict
}

/// Whether a fast pair outside the problem overlaps on its way.
fn tunnels(tile: &Tile, paths: Paths<'_>, limit: f64) -> bool {
    tile.pairs.iter().zip(&tile.places).any(|(pair, &place)| {
        let [a, b]: [usize; 2] = pair.map(|member| tile.bodies[member as usize] as usize);
        let travel: Vector = sub(paths.travel(b), paths.travel(a));
        let radius: f64 = lesser(paths.balls[a].radius, paths.balls[b].radius);
        squared(travel) > FAST * FAST * radius * radius
            && place == 0
            && collide::swept_gap(paths.balls[a], paths.balls[b], travel) < -UNSOLVED_SHARE * limit * radius
    })
}
