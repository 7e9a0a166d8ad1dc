//! Picks the candidates that the solver must know of: those whose paths come close, and those that bore a load.

use collide::Touch;
use collide::paths::{Spheres, sphere_touch};
use fearless_simd::{Simd, SimdBase, dispatch};
use maths::lanes::{Four, LANES, columns, four, records};
use maths::vector::{Number, Vector, greater, lesser, squared};
use partition::Group;
use rayon::prelude::*;

use crate::contact::{Contact, Point, Slop};
use crate::graph::ContactGraph;
use crate::manifolds::{self, Footings, Scope};
use crate::paths::Paths;
use crate::tile::{Side, Tile};

/// What a step's contacts begin with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The forces of the last ones.
    Warm,
    /// No forces.
    Cold,
    /// No forces, and one point for each initial overlap whose points push against each other.
    Untangled,
}

fn spheres(tile: &Tile, paths: &Paths<'_>) -> Spheres {
    Spheres::new(paths.spheres(tile), paths.simd)
}

/// With `keep`, lists the candidates that are close or contacts already; without, those that are close and not yet.
fn choose(tile: &Tile, movers: &Spheres, fixed: Option<f64>, keep: bool) -> Vec<u32> {
    let close = movers.close(&tile.pairs, fixed);
    let (mut chosen, mut count): (Vec<u32>, usize) = (vec![0; tile.pairs.len() + 1], 0);
    for ((&close, &place), candidate) in close.iter().zip(&tile.places).zip(0..) {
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
    let places = places.as_mut_slice();
    memories.extend(contacts.iter().map(move |contact| {
        let place = &mut places[contact.candidate as usize];
        *place = std::hint::select_unpredictable(contact.is_remembered(), *place, 0);
        let [x, y, z] = if warm { contact.force } else { [0.0; 3] };
        [x, y, z, contact.allowance]
    }));
    memories
}

/// Gives the `chosen` candidates the torques that they had as contacts.
fn carry_torques(tile: &mut Tile, chosen: &[u32], warm: bool) {
    let old = std::mem::take(&mut tile.torques);
    if warm && !old.is_empty() {
        let old: Vec<Vector> = [&[[0.0; 3]], &old[..]].concat();
        // A place beyond the end has no torque either.
        let place = |candidate: u32| -> usize { tile.places[candidate as usize] as usize };
        tile.torques = chosen.iter().map(|&candidate| *old.get(place(candidate)).unwrap_or(&old[0])).collect();
    }
}

/// Makes the `chosen` candidates the tile's contacts. Returns the square of the largest acceleration by a warm start.
#[inline(always)]
fn renew<S: Simd>(
    simd: S,
    tile: &mut Tile,
    movers: &Spheres,
    chosen: &[u32],
    memories: &[[f64; 4]],
    slop: Slop,
) -> f64 {
    Contact::make_room(&mut tile.contacts, chosen.len().next_multiple_of(LANES));
    let (pairs, places): (&[[u32; 2]], &[u32]) = (&tile.pairs, &tile.places);
    let mut strongest = Four::splat(simd, 0.0);
    for (contacts, first) in tile.contacts.as_chunks_mut::<LANES>().0.iter_mut().zip((0..).step_by(LANES)) {
        let candidates @ [a, b, c, d] = four(chosen, first);
        let pair = |candidate: u32| -> [u32; 2] { pairs[candidate as usize] };
        let memory = |candidate: u32| -> &[f64; 4] { &memories[places[candidate as usize] as usize] };
        let (pairs, memories) =
            (movers.pairs(simd, [pair(a), pair(b), pair(c), pair(d)]), [memory(a), memory(b), memory(c), memory(d)]);
        let ([nx, ny, nz, gap], [fx, fy, fz, allowance]) = (pairs.touches(simd), columns(simd, memories));
        let allowance = lesser(allowance, greater(-gap, gap.constant(0.0)));
        let gap = gap - slop.taken_up(gap + allowance, [fx, fy, fz]);
        strongest = greater(squared([fx, fy, fz]) * pairs.tags() * pairs.tags(), strongest);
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
fn contact(tile: &Tile, paths: &Paths<'_>, candidate: u32) -> Contact {
    let (own, other, travel) = paths.pair(tile, candidate);
    let Touch { normal, gap, .. } = sphere_touch(own, other, travel);
    Contact { normal, gap, force: [0.0; 3], allowance: 0.0, candidate, flags: 0 }
}

impl ContactGraph {
    /// Replaces the last step's contacts by this one's. Collective.
    ///
    /// Returns the largest change of velocity that one of their forces makes in unit time.
    pub fn find_contacts(&mut self, group: &Group, moving: &Paths<'_>, start: Start, slop: Slop) -> f64 {
        let paths = Paths { travel: if moving.margin.is_some() { &[] } else { moving.travel }, ..*moving };
        let manner @ [warm, _] = [start == Start::Warm, start == Start::Untangled];
        let of_tile = |tile: &mut Tile| {
            let (mut spheres, memories) = (spheres(tile, &paths), memories(tile, warm));
            let chosen = choose(tile, &spheres, paths.margin, true);
            let copied = tile.copies.iter().map(|&(member, _)| &tile.bodies[member as usize]);
            spheres.tag(tile.bodies.iter().chain(copied).map(|&body| paths.matter[body as usize].inverse_mass));
            carry_torques(tile, &chosen, warm);
            let strongest =
                dispatch!(paths.simd.level(), simd => renew(simd, tile, &spheres, &chosen, &memories, slop));
            greater(manifolds::renew(tile, moving, manner, slop), strongest)
        };
        let strongest = self.tiles.par_iter_mut().with_max_len(1).map(of_tile).reduce(|| 0.0, greater);
        let footings = Footings::gather(self, group, moving, &[]);
        if !footings.is_empty() && start != Start::Untangled {
            let mut points: Vec<Vec<Point>> =
                self.tiles.iter_mut().map(|tile| std::mem::take(&mut tile.points)).collect();
            points.par_iter_mut().zip(&self.tiles).for_each(|(points, tile)| footings.mend(self, tile, moving, points));
            self.tiles.iter_mut().zip(points).for_each(|(tile, points)| tile.points = points);
        }
        group.max(strongest).sqrt()
    }

    /// Adds the candidates that have come close now that the paths are better known. Returns whether any rank had one.
    pub fn add_contacts(&mut self, group: &Group, paths: &Paths<'_>, scope: Scope) -> bool {
        let mut found: Vec<[Vec<Point>; 2]> =
            self.tiles.par_iter().with_max_len(1).map(|tile| manifolds::additions(tile, paths, scope)).collect();
        let footings =
            Footings::gather(self, group, paths, &found.iter().map(|[close, _]| &close[..]).collect::<Vec<_>>());
        if !footings.is_empty() {
            found
                .par_iter_mut()
                .zip(&self.tiles)
                .for_each(|([close, _], tile)| footings.mend(self, tile, paths, close));
        }
        let of_tile = |(tile, points): (&mut Tile, [Vec<Point>; 2])| {
            let chosen = choose(tile, &spheres(tile, paths), None, false);
            tile.contacts.reserve_exact(chosen.len());
            for &candidate in &chosen {
                tile.contacts.push(contact(tile, paths, candidate));
                tile.places[candidate as usize] = tile.contacts.len() as u32;
            }
            manifolds::merge(tile, points.concat()) | !chosen.is_empty()
        };
        group.any(self.tiles.par_iter_mut().zip(found).with_max_len(1).map(of_tile).reduce(|| false, |a, b| a | b))
    }

    /// Makes the present overlaps of the pairs that `is_new` picks into initial ones. Nothing in `paths` may turn.
    pub fn inherit_overlaps(&mut self, paths: &Paths<'_>, is_new: impl Fn(usize, Side) -> bool + Sync) {
        let paths = &Paths { travel: &[], ..*paths };
        let picks = |tile: &Tile, members: [u32; 2]| {
            let (own, side) = tile.sides(members);
            is_new(own, side)
        };
        self.tiles.par_iter_mut().for_each(|tile| {
            for candidate in 0..tile.pairs.len() {
                if !picks(tile, tile.key(candidate as u32).members) {
                    continue;
                }
                let found = contact(tile, paths, candidate as u32);
                if tile.places[candidate] == 0 && found.gap < 0.0 {
                    tile.contacts.push(found);
                    tile.places[candidate] = tile.contacts.len() as u32;
                }
                if let Some(place) = tile.places[candidate].checked_sub(1) {
                    tile.contacts[place as usize].allowance = greater(-found.gap, 0.0);
                }
            }
            manifolds::inherit_overlaps(tile, paths, picks);
        });
    }
}
