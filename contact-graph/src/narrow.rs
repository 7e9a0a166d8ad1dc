//! Picks the candidates that the solver must know of: those whose paths come close, and those that bore a load.

use collide::Touch;
use collide::paths::{Spheres, sphere_touch};
use fearless_simd::{Simd, SimdBase, dispatch};
use maths::lanes::{Four, LANES, among, columns, four, less, records};
use maths::vector::{Number, dot, greater, lesser, squared};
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

/// Lists the candidates that are close, or contacts already.
fn choose(tile: &Tile, movers: &Spheres, fixed: Option<f64>) -> Vec<u32> {
    let close = movers.close(&tile.pairs, fixed);
    let (mut chosen, mut count): (Vec<u32>, usize) = (vec![0; tile.pairs.len() + 1], 0);
    for ((&close, &place), candidate) in close.iter().zip(&tile.places).zip(0..) {
        // About half are chosen, at random, so this must not branch.
        chosen[count] = candidate;
        count += usize::from(close | (place != 0));
    }
    chosen.truncate(count);
    chosen
}

/// Lists the candidates that are close and not yet contacts: among all, or those of the bodies that were struck.
fn choose_more(tile: &Tile, paths: &Paths<'_>, scope: Scope<'_>) -> Vec<u32> {
    let mut idle: Vec<u32> = match scope {
        Scope::Struck(flags) => tile.idle_candidates_of(&tile.flagged(flags, paths.walls.len())),
        _ => tile.places.iter().zip(0..).filter(|&(&place, _)| place == 0).map(|(_, candidate)| candidate).collect(),
    };
    let pairs: Vec<[u32; 2]> = idle.iter().map(|&candidate| tile.pairs[candidate as usize]).collect();
    let mut close = if idle.is_empty() { Vec::new() } else { spheres(tile, paths).close(&pairs, None) }.into_iter();
    idle.retain(|_| close.next() == Some(true));
    idle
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
    let carried = if warm && !tile.torques.is_empty() { chosen } else { &[] };
    // One that was no contact gets a place beyond the end, which has no torque.
    let place = |candidate: u32| -> usize { (tile.places[candidate as usize] as usize).wrapping_sub(1) };
    tile.torques = carried.iter().map(|&candidate| tile.torque(place(candidate))).collect();
}

/// Makes the `chosen` candidates the tile's contacts, as if they stood `still`, and surveys them.
///
/// Returns the square of the largest acceleration by a warm start.
#[inline(always)]
fn renew<S: Simd>(
    simd: S,
    tile: &mut Tile,
    (movers, still): (&Spheres, bool),
    (chosen, memories): (&[u32], &[[f64; 4]]),
    slop: Slop,
    closing: f64,
) -> f64 {
    Contact::make_room(&mut tile.contacts, chosen.len().next_multiple_of(LANES));
    let (pairs, places): (&[[u32; 2]], &[u32]) = (&tile.pairs, &tile.places);
    let (zero, lanes) = (Four::splat(simd, 0.0), Four::load_array(simd, [0.0, 1.0, 2.0, 3.0]));
    let [mut second, mut fourth, mut pushes, mut strongest] = [zero; 4];
    tile.survey.closing.clear();
    for (contacts, first) in tile.contacts.as_chunks_mut::<LANES>().0.iter_mut().zip((0..).step_by(LANES)) {
        let candidates @ [a, b, c, d] = four(chosen, first);
        let pair = |candidate: u32| -> [u32; 2] { pairs[candidate as usize] };
        let memory = |candidate: u32| -> &[f64; 4] { &memories[places[candidate as usize] as usize] };
        let (mut pairs, memories) =
            (movers.pairs(simd, [pair(a), pair(b), pair(c), pair(d)]), [memory(a), memory(b), memory(c), memory(d)]);
        let (travel, radius) = pairs.passing();
        if still {
            pairs.stop();
        }
        let ([nx, ny, nz, gap], [fx, fy, fz, allowance]) = (pairs.touches(simd), columns(simd, memories));
        let allowance = lesser(allowance, greater(-gap, gap.constant(0.0)));
        let gap = gap - slop.taken_up(gap + allowance, [fx, fy, fz]);
        // The last lanes may repeat a contact.
        let counts = lanes.if_less(zero.constant((chosen.len() - first) as f64), zero.constant(1.0), zero);
        let (passing, push) =
            (counts * squared(travel) / (radius * radius), squared([fx, fy, fz]) * pairs.tags() * pairs.tags());
        (second, fourth) = (second + passing, fourth + passing * passing);
        (pushes, strongest) = (pushes + counts * push, greater(push, strongest));
        let closes = less(counts * dot([nx, ny, nz], travel), zero.constant(-closing));
        if closes != 0 {
            among(closes).for_each(|lane| tile.survey.closing.push((first + lane) as u32));
        }
        let (touches, allowances) = (records(simd, [nx, ny, nz, gap]), allowance.to_array());
        for (lane, contact) in contacts.iter_mut().enumerate() {
            let ([normal @ .., gap], [force @ .., _]) = (touches[lane], *memories[lane]);
            *contact =
                Contact { normal, gap, force, allowance: allowances[lane], candidate: candidates[lane], flags: 0 };
        }
    }
    tile.contacts.truncate(chosen.len());
    chosen.iter().zip(1..).for_each(|(&candidate, place)| tile.places[candidate as usize] = place);
    let sum = |lanes: Four<S>| -> f64 { lanes.to_array().iter().sum() };
    (tile.survey.passing, tile.survey.pushes) = ([sum(second), sum(fourth)], sum(pushes));
    strongest.to_array().into_iter().fold(0.0, greater)
}

#[inline(always)]
fn contact(tile: &Tile, paths: &Paths<'_>, candidate: u32) -> Contact {
    let (own, other, travel) = paths.pair(tile, candidate);
    let Touch { normal, gap, .. } = sphere_touch(own, other, travel);
    Contact { normal, gap, force: [0.0; 3], allowance: 0.0, candidate, flags: 0 }
}

impl ContactGraph {
    /// Replaces the last step's contacts by this one's, and [surveys](crate::Survey) them for this `closing` length. Collective.
    ///
    /// Returns the largest change of velocity that one of their forces makes in unit time.
    pub fn find_contacts(&mut self, group: &Group, moving: &Paths<'_>, start: Start, slop: Slop, closing: f64) -> f64 {
        let (paths, still) = (Paths { travel: &[], ..*moving }, moving.margin.is_some());
        let manner @ [warm, _] = [start == Start::Warm, start == Start::Untangled];
        let of_tile = |tile: &mut Tile| {
            let (at_rest, memories) = (still.then(|| spheres(tile, &paths)), memories(tile, warm));
            let mut spheres = spheres(tile, moving);
            let chosen = choose(tile, at_rest.as_ref().unwrap_or(&spheres), paths.margin);
            let copied = tile.copies.iter().map(|&(member, _)| &tile.bodies[member as usize]);
            spheres.tag(tile.bodies.iter().chain(copied).map(|&body| paths.matter[body as usize].inverse_mass));
            carry_torques(tile, &chosen, warm);
            let (movers, picked) = ((&spheres, still), (&chosen[..], &memories[..]));
            let strongest = dispatch!(paths.simd.level(), simd => renew(simd, tile, movers, picked, slop, closing));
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
    pub fn add_contacts(&mut self, group: &Group, paths: &Paths<'_>, scope: Scope<'_>) -> bool {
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
            let chosen = choose_more(tile, paths, scope);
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
