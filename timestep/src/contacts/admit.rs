//! Picks the candidates that the solver must know of: those whose paths come close, and those that bore a load.
//!
//! Under the relaxed law a contact pushes sliding bodies apart from a distance, so the faster two bodies pass each other,
//! the closer they must come to count. [`verify`](super::verify) catches the pairs that this guess misses.

use bytemuck::Zeroable;
use collide::Ball;
use rayon::prelude::*;

use super::{Contact, FAST, Paths};
use crate::neighbours::{Side, Tile};
use crate::state::State;
use crate::vector::{Vector, add, dot, greater, lesser, squared, sub};

/// How close any slow pair must come, in radii.
const MARGIN: f64 = 0.04;
/// Bodies that travel together may be stopped one after the other, so this share of their travel is added,
const CAUTION: f64 = 0.5;
/// up to this many radii,
const MOST_CAUTION: f64 = 0.3;
/// while their relative travel is below this many.
const CALM: f64 = 0.3;

/// How close a slow pair must come, given its squared relative travel and the travel of its faster body.
#[inline(always)]
fn margin(radius: f64, relative: f64, absolute: f64) -> f64 {
    let caution: f64 = lesser(CAUTION * absolute, MOST_CAUTION * radius);
    MARGIN * radius + if relative < CALM * CALM * radius * radius { caution } else { 0.0 }
}

/// A member, gathered for the scan over the candidates.
#[derive(Clone, Copy)]
struct Mover {
    ball: Ball,
    travel: Vector,
    distance: f64,
}

/// Lists the candidates that are `close` or, with `keep`, contacts already; or else those that are close and not.
fn choose(tile: &Tile, paths: Paths<'_>, fixed: Option<f64>, keep: bool) -> Vec<u32> {
    let mover = |&body: &u32| -> Mover {
        let travel: Vector = paths.travel(body as usize);
        Mover { ball: paths.balls[body as usize], travel, distance: squared(travel).sqrt() }
    };
    let movers: Vec<Mover> = tile.bodies.iter().map(mover).collect();
    let mut chosen: Vec<u32> = vec![0; tile.pairs.len() + 1];
    let mut count: usize = 0;
    // About half are chosen, at random, so this must not branch.
    let mut decide = |candidate: usize, close: bool| {
        let known: bool = tile.places[candidate] != 0;
        chosen[count] = candidate as u32;
        count += usize::from(if keep { close | known } else { close & !known });
    };

    let (with_bodies, with_faces) = tile.pairs.split_at(tile.body_pairs());
    for (candidate, &[own, other]) in with_bodies.iter().enumerate() {
        let (a, b): (&Mover, &Mover) = (&movers[own as usize], &movers[other as usize]);
        let (start, travel): (Vector, Vector) = (sub(b.ball.centre, a.ball.centre), sub(b.travel, a.travel));
        let (radius, relative): (f64, f64) = (lesser(a.ball.radius, b.ball.radius), squared(travel));
        let close: bool = if relative > FAST * FAST * radius * radius {
            collide::swept_gap(a.ball, b.ball, travel) <= 0.0
        } else {
            let margin: f64 = fixed.unwrap_or(margin(radius, relative, greater(a.distance, b.distance)));
            let reach: f64 = a.ball.radius + b.ball.radius + margin;
            lesser(squared(start), squared(add(start, travel))) <= reach * reach
        };
        decide(candidate, close);
    }
    for (candidate, &[own, other]) in (with_bodies.len()..).zip(with_faces) {
        let Mover { ball, travel, distance } = movers[own as usize];
        let plane = &paths.faces[other as usize - movers.len()].plane;
        let gap: f64 = plane.distance(ball.centre) - ball.radius + lesser(dot(plane.normal(), travel), 0.0);
        let margin: f64 =
            if distance > FAST * ball.radius { 0.0 } else { margin(ball.radius, squared(travel), distance) };
        decide(candidate, gap <= fixed.unwrap_or(margin));
    }
    chosen.truncate(count);
    chosen
}

#[inline(always)]
fn contact(tile: &Tile, paths: Paths<'_>, candidate: u32) -> Contact {
    let (own, side): (usize, Side) = tile.sides(candidate);
    let (normal, gap): (Vector, f64) = paths.touch(own, side);
    Contact { normal, gap, force: [0.0; 3], allowance: 0.0, candidate, flags: 0 }
}

/// Replaces the last step's contacts by this one's, which keep their forces if `warm`.
///
/// Returns the largest change of velocity that one of those forces makes in unit time.
pub(crate) fn admit(state: &mut State, warm: bool) -> f64 {
    let fixed: Option<f64> = state.settings.margin;
    let State { bodies, motion, faces, neighbours, group, .. } = state;
    let paths = Paths { balls: &bodies.balls, travel: if fixed.is_some() { &[] } else { &motion.travel }, faces };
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
            let [own, other]: [u32; 2] = tile.pairs[candidate as usize];
            let inverse_mass = |member: u32| {
                tile.bodies.get(member as usize).map_or(0.0, |&body| bodies.matter[body as usize].inverse_mass)
            };
            let mobility: f64 = inverse_mass(own) + inverse_mass(other);
            strongest = greater(squared(new.force) * mobility * mobility, strongest);
            contacts.push(new);
            tile.places[candidate as usize] = contacts.len() as u32;
        }
        tile.contacts = contacts;
        strongest
    };
    group.max(neighbours.tiles.par_iter_mut().with_max_len(1).map(of_tile).reduce(|| 0.0, greater)).sqrt()
}

/// Adds the candidates that have come close now that the paths are better known.
pub(crate) fn admit_more(state: &mut State) {
    let (paths, tiles) = Paths::of(state);
    tiles.par_iter_mut().with_max_len(1).for_each(|tile| {
        let chosen: Vec<u32> = choose(tile, paths, None, false);
        tile.contacts.reserve_exact(chosen.len());
        for candidate in chosen {
            tile.contacts.push(contact(tile, paths, candidate));
            tile.places[candidate as usize] = tile.contacts.len() as u32;
        }
    });
}

/// Makes the present overlaps of the bodies that `is_new` picks by index into initial ones.
pub(crate) fn inherit_overlaps(state: &mut State, is_new: impl Fn(usize) -> bool + Sync) {
    let (paths, tiles) = Paths::of(state);
    let paths = Paths { travel: &[], ..paths };
    tiles.par_iter_mut().for_each(|tile| {
        for candidate in 0..tile.pairs.len() {
            let (own, side): (usize, Side) = tile.sides(candidate as u32);
            if !(is_new(own) || matches!(side, Side::Body(other) if is_new(other))) {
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
    });
}
