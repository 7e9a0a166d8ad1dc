//! Picks the candidates that the solver must know of: those whose paths come close, and those that bore a load.
//!
//! Under the relaxed law a contact pushes sliding bodies apart from a distance, so the faster two bodies pass each other,
//! the closer they must come to count. [`verify`](super::verify) catches the pairs that this guess misses.

use bytemuck::Zeroable;
use collide::{Ball, Touch};
use rayon::prelude::*;

use super::{Contact, FAST, Paths, sphere_touch};
use crate::links;
use crate::motion::refresh_ghosts;
use crate::neighbours::{Side, Tile};
use crate::state::State;
use crate::vector::{Vector, add, greater, lesser, squared, sub};

/// How close any slow pair must come, in radii.
pub(crate) const MARGIN: f64 = 0.04;
/// Bodies that travel together may be stopped one after the other, so this share of their travel is added,
const CAUTION: f64 = 0.5;
/// up to this many radii,
const MOST_CAUTION: f64 = 0.3;
/// while their relative travel is below this many.
const CALM: f64 = 0.3;

/// How close a slow pair must come, given its squared relative travel and the travel of its faster body.
#[inline(always)]
pub(crate) fn margin(radius: f64, relative: f64, absolute: f64) -> f64 {
    let caution: f64 = lesser(CAUTION * absolute, MOST_CAUTION * radius);
    MARGIN * radius + if relative < CALM * CALM * radius * radius { caution } else { 0.0 }
}

/// Whether two spheres come close enough for a contact, given their relative travel and that of the faster.
#[inline(always)]
pub(crate) fn comes_close(own: Ball, other: Ball, travel: Vector, farthest: f64, fixed: Option<f64>) -> bool {
    let (radius, relative): (f64, f64) = (lesser(own.radius, other.radius), squared(travel));
    if relative > FAST * FAST * radius * radius {
        return collide::swept_gap(own, other, travel) <= 0.0;
    }
    let start: Vector = sub(other.centre, own.centre);
    let reach: f64 = own.radius + other.radius + fixed.unwrap_or(margin(radius, relative, farthest));
    lesser(squared(start), squared(add(start, travel))) <= reach * reach
}

/// The part of its gap that a contact with this warm start leaves alone.
///
/// A gap within `play` of zero is the last solves' error. Closing it again, on top of a warm start, would feed the slow
/// motions of a pile that no solve to a tolerance reaches, and keep it swaying.
#[inline(always)]
pub(crate) fn taken_up(gap: f64, force: Vector, play: f64) -> f64 {
    let play: f64 = if (force[0] != 0.0) | (force[1] != 0.0) | (force[2] != 0.0) { play } else { 0.0 };
    greater(lesser(gap, play), -play)
}

/// A member, gathered for the scan over the candidates.
#[derive(Clone, Copy)]
struct Mover {
    ball: Ball,
    travel: Vector,
    distance: f64,
}

/// With `keep`, lists the candidates that are close or contacts already; without, those that are close and not yet.
fn choose(tile: &Tile, paths: Paths<'_>, fixed: Option<f64>, keep: bool) -> Vec<u32> {
    let mover = |&body: &u32| -> Mover {
        let travel: Vector = paths.travel(body as usize);
        Mover { ball: paths.balls[body as usize], travel, distance: squared(travel).sqrt() }
    };
    if tile.pairs.is_empty() {
        return Vec::new();
    }
    let movers: Vec<Mover> = tile.bodies.iter().map(mover).collect();
    let mut chosen: Vec<u32> = vec![0; tile.pairs.len() + 1];
    let mut count: usize = 0;
    for (candidate, (&[own, other], &place)) in tile.pairs.iter().zip(&tile.places).enumerate() {
        let (a, b): (&Mover, &Mover) = (&movers[own as usize], &movers[other as usize]);
        let close: bool = comes_close(a.ball, b.ball, sub(b.travel, a.travel), greater(a.distance, b.distance), fixed);
        // About half are chosen, at random, so this must not branch.
        chosen[count] = candidate as u32;
        count += usize::from(if keep { close | (place != 0) } else { close & (place == 0) });
    }
    chosen.truncate(count);
    chosen
}

#[inline(always)]
fn contact(tile: &Tile, paths: Paths<'_>, candidate: u32) -> Contact {
    let (own, other): (usize, usize) = tile.pair_bodies(candidate);
    let Touch { normal, gap, .. } =
        sphere_touch(paths.balls[own], paths.balls[other], sub(paths.travel(other), paths.travel(own)));
    Contact { normal, gap, force: [0.0; 3], allowance: 0.0, candidate, flags: 0 }
}

/// Replaces the last step's contacts by this one's, which keep their forces if `warm`.
///
/// Returns the largest change of velocity that one of those forces makes in unit time.
pub(crate) fn admit(state: &mut State, warm: bool, play: f64) -> f64 {
    let fixed: Option<f64> = state.settings.margin;
    let (moving, tiles) = Paths::of(state);
    let paths = Paths { travel: if fixed.is_some() { &[] } else { moving.travel }, ..moving };
    let of_tile = |tile: &mut Tile| -> f64 {
        for contact in &tile.contacts {
            tile.places[contact.candidate as usize] *= u32::from(contact.is_remembered());
        }
        let chosen: Vec<u32> = choose(tile, paths, fixed, true);
        let mut contacts: Vec<Contact> = Vec::with_capacity(chosen.len() + chosen.len() / 8);
        let (unknown, mut strongest): (Contact, f64) = (Contact::zeroed(), 0.0);
        for candidate in chosen {
            let place: usize = (tile.places[candidate as usize] as usize).wrapping_sub(1);
            let (old, mut new): (&Contact, Contact) =
                (tile.contacts.get(place).unwrap_or(&unknown), contact(tile, paths, candidate));
            new.allowance = lesser(old.allowance, greater(-new.gap, 0.0));
            new.force = if warm { old.force } else { [0.0; 3] };
            new.gap -= taken_up(new.gap + new.allowance, new.force, play);
            let (own, other): (usize, usize) = tile.pair_bodies(candidate);
            let mobility: f64 = paths.bodies.matter[own].inverse_mass + paths.bodies.matter[other].inverse_mass;
            strongest = greater(squared(new.force) * mobility * mobility, strongest);
            contacts.push(new);
            tile.places[candidate as usize] = contacts.len() as u32;
        }
        tile.contacts = contacts;
        greater(links::admit(tile, moving, warm, play), strongest)
    };
    let strongest: f64 = tiles.par_iter_mut().with_max_len(1).map(of_tile).reduce(|| 0.0, greater);
    state.group.max(strongest).sqrt()
}

/// Adds the candidates that have come close now that the paths are better known. Returns whether there were any.
pub(crate) fn admit_more(state: &mut State) -> bool {
    let limit: f64 = state.settings.max_overlap;
    let (paths, tiles) = Paths::of(state);
    let of_tile = |tile: &mut Tile| -> bool {
        let chosen: Vec<u32> = choose(tile, paths, None, false);
        tile.contacts.reserve_exact(chosen.len());
        for &candidate in &chosen {
            tile.contacts.push(contact(tile, paths, candidate));
            tile.places[candidate as usize] = tile.contacts.len() as u32;
        }
        links::admit_more(tile, paths, limit) | !chosen.is_empty()
    };
    let any: bool = tiles.par_iter_mut().with_max_len(1).map(of_tile).reduce(|| false, |a, b| a | b);
    state.group.any(any)
}

/// Makes the present overlaps of the pairs that `is_new` picks into initial ones. Everything must be at rest.
pub(crate) fn inherit_overlaps(state: &mut State, is_new: impl Fn(usize, Side) -> bool + Sync) {
    if state.bodies.shaped {
        refresh_ghosts(&state.group, &state.neighbours.halo, &mut state.motion.swings, state.bodies.len());
    }
    let (paths, tiles) = Paths::of(state);
    let paths = Paths { travel: &[], ..paths };
    let picks = |tile: &Tile, members: [u32; 2]| -> bool {
        let (own, side): (usize, Side) = tile.sides(members);
        is_new(own, side)
    };
    tiles.par_iter_mut().for_each(|tile| {
        for candidate in 0..tile.pairs.len() {
            if !picks(tile, tile.pairs[candidate]) {
                continue;
            }
            let found: Contact = contact(tile, paths, candidate as u32);
            if tile.places[candidate] == 0 && found.gap < 0.0 {
                tile.contacts.push(found);
                tile.places[candidate] = tile.contacts.len() as u32;
            }
            if let Some(place) = tile.places[candidate].checked_sub(1) {
                tile.contacts[place as usize].allowance = greater(-found.gap, 0.0);
            }
        }
        links::inherit_overlaps(tile, paths, picks);
    });
}
