//! Picks the candidates that the solver must know of: those whose paths come close, and those that bore a load.

use collide::Touch;
use fearless_simd::{Level, Simd, SimdBase, dispatch};
use rayon::prelude::*;

use super::movers::Movers;
use super::{Contact, Paths, sphere_touch, taken_up};
use crate::lanes::{Four, LANES, columns, four, records};
use crate::links;
use crate::motion::refresh_ghosts;
use crate::neighbours::{Side, Tile};
use crate::pace::Play;
use crate::state::State;
use maths::vector::{Number, greater, lesser, squared, sub};

/// With `keep`, lists the candidates that are close or contacts already; without, those that are close and not yet.
fn choose(level: Level, tile: &Tile, movers: &Movers, fixed: Option<f64>, keep: bool) -> Vec<u32> {
    let close: Vec<[bool; LANES]> = dispatch!(level, simd => movers.close(simd, &tile.pairs, fixed));
    let (mut chosen, mut count): (Vec<u32>, usize) = (vec![0; tile.pairs.len() + 1], 0);
    for ((&close, &place), candidate) in close.as_flattened().iter().zip(&tile.places).zip(0..) {
        // About half are chosen, at random, so this must not branch.
        chosen[count] = candidate;
        count += usize::from(if keep { close | (place != 0) } else { close & (place == 0) });
    }
    chosen.truncate(count);
    chosen
}

/// Lists each contact's force and allowance by its place, and gives up the places of those that have neither.
fn memories(Tile { contacts, places, .. }: &mut Tile, warm: bool) -> Vec<[f64; 4]> {
    let mut memories: Vec<[f64; 4]> = Vec::with_capacity(contacts.len() + 1);
    memories.push([0.0; 4]);
    let places: &mut [u32] = places;
    memories.extend(contacts.iter().map(move |contact| {
        let place: &mut u32 = &mut places[contact.candidate as usize];
        *place = std::hint::select_unpredictable(contact.is_remembered(), *place, 0);
        let [x, y, z]: [f64; 3] = if warm { contact.force } else { [0.0; 3] };
        [x, y, z, contact.allowance]
    }));
    memories
}

/// Makes the `chosen` candidates the tile's contacts. Returns the square of the largest acceleration by a warm start.
#[inline(always)]
fn renew<S: Simd>(simd: S, tile: &mut Tile, movers: &Movers, chosen: &[u32], memories: &[[f64; 4]], play: f64) -> f64 {
    Contact::make_room(&mut tile.contacts, chosen.len().next_multiple_of(LANES));
    let (pairs, places): (&[[u32; 2]], &[u32]) = (&tile.pairs, &tile.places);
    let mut strongest: Four<S> = Four::splat(simd, 0.0);
    for (contacts, first) in tile.contacts.as_chunks_mut::<LANES>().0.iter_mut().zip((0..).step_by(LANES)) {
        let candidates @ [a, b, c, d]: [u32; LANES] = four(chosen, first);
        let pair = |candidate: u32| -> [u32; 2] { pairs[candidate as usize] };
        let memory = |candidate: u32| -> &[f64; 4] { &memories[places[candidate as usize] as usize] };
        let (pairs, memories) =
            (movers.pairs(simd, [pair(a), pair(b), pair(c), pair(d)]), [memory(a), memory(b), memory(c), memory(d)]);
        let ([nx, ny, nz, gap], [fx, fy, fz, allowance]) = (pairs.touches(simd), columns(simd, memories));
        let allowance: Four<S> = lesser(allowance, greater(-gap, gap.constant(0.0)));
        let gap: Four<S> = gap - taken_up(gap + allowance, [fx, fy, fz], play);
        strongest = greater(squared([fx, fy, fz]) * pairs.mobility() * pairs.mobility(), strongest);
        let (touches, allowances) = (records(simd, [nx, ny, nz, gap]), allowance.to_array());
        for (lane, contact) in contacts.iter_mut().enumerate() {
            let ([normal @ .., gap], [force @ .., _]) = (touches[lane], *memories[lane]);
            *contact =
                Contact { normal, gap, force, allowance: allowances[lane], candidate: candidates[lane], flags: 0 };
        }
    }
    tile.contacts.truncate(chosen.len());
    chosen.iter().zip(1..).for_each(|(&candidate, place)| tile.places[candidate as usize] = place);
    strongest.to_array().into_iter().fold(0.0, greater)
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
pub(crate) fn admit(state: &mut State, warm: bool, play: Play) -> f64 {
    let fixed: Option<f64> = state.settings.margin;
    let (moving, tiles) = Paths::of(state);
    let paths = Paths { travel: if fixed.is_some() { &[] } else { moving.travel }, ..moving };
    let of_tile = |tile: &mut Tile| -> f64 {
        let (mut movers, memories): (Movers, Vec<[f64; 4]>) = (Movers::of(tile, paths), memories(tile, warm));
        let chosen: Vec<u32> = choose(paths.level, tile, &movers, fixed, true);
        movers.weigh(tile, paths);
        let strongest: f64 = dispatch!(paths.level, simd => renew(simd, tile, &movers, &chosen, &memories, play.point));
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
        let chosen: Vec<u32> = choose(paths.level, tile, &Movers::of(tile, paths), None, false);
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
