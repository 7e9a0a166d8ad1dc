//! Puts the contacts and points that have arrived into the new lists.

use std::ops::Range;

use bytemuck::Zeroable;
use maths::vector::Vector;
use rayon::prelude::*;

use super::carried::{ASIDE, CarriedContact, CarriedPoint, Parcels, WAS_PLAIN, WITH_WALL, unfold};
use crate::contact::{Contact, ManifoldKey, Point};
use crate::graph::ContactGraph;
use crate::tile::Tile;

impl ContactGraph {
    /// Puts the contacts into the new tiles, in the order of their candidates, which no partition changes.
    ///
    /// Returns whether one on this rank that bore a load is no longer a candidate.
    pub fn unpack(&mut self, ids: &[u64], parcels: Parcels) -> bool {
        unpack(self, ids, parcels)
    }
}

fn unpack(graph: &mut ContactGraph, ids: &[u64], Parcels { contacts, points, relinks }: Parcels) -> bool {
    let tiling = graph.tiling();
    let tiles = (&mut graph.tiles, contacts, points).into_par_iter().enumerate();
    let dropped = tiles.map(|(index, (tile, contacts, points))| {
        let first = (tiling.first + index as u64) * tiling.size as u64;
        let mut plain: Vec<&CarriedPoint> = Vec::new();
        for carried @ &CarriedPoint { owner, other, ref point } in points.iter().flatten() {
            let (member, flags) = ((owner - first) as u32, point.key.members[0]);
            let key = if flags & WITH_WALL == 0 {
                tile.find_link(member, point.key.image, |body| ids[body] == other)
            } else {
                Some(ManifoldKey { members: [member, tile.bodies.len() as u32 + other as u32], image: point.key.image })
            };
            match key {
                // What was a plain contact has no geometry until a step has found it again.
                Some(key) if flags & (ASIDE | WAS_PLAIN) == WAS_PLAIN => {
                    tile.points.push(Point { key, normal: [0.0; 3], ..*point })
                }
                Some(key) if flags & ASIDE == 0 => tile.points.push(Point { key, ..*point }),
                Some(key) => tile.aside.1.push(Point { key, ..*point }),
                None => plain.push(carried),
            }
        }
        // A change of materials may have made a manifold of a plain pair.
        if relinks {
            for &CarriedContact { owner, other, contact } in contacts.iter().flatten() {
                let key = tile.find_link((owner - first) as u32, unfold(contact.candidate), |body| ids[body] == other);
                let Contact { force, allowance, flags, .. } = contact;
                let point = key.map(|key| Point { key, force, allowance, ..Point::zeroed() });
                tile.points.extend(point.filter(|_| flags & ASIDE == 0));
            }
        }
        let members = tile.bodies.len();
        for points in [&mut tile.points, &mut tile.aside.1] {
            points.sort_by_key(|point| point.key.order(members));
        }
        tile.list_dents();
        place_contacts(tile, first, &contacts, &plain, ids)
    });
    dropped.reduce(|| false, |a, b| a | b)
}

/// Makes plain contacts of those in `bundles` and of some `points`. Returns whether one that bore a load has no candidate.
fn place_contacts(
    tile: &mut Tile,
    first: u64,
    bundles: &[Vec<CarriedContact>],
    points: &[&CarriedPoint],
    ids: &[u64],
) -> bool {
    let within = &tile.pairs[..tile.starts[tile.own] as usize];
    let others: Vec<u64> = within.iter().map(|&[_, other]| ids[tile.bodies[other as usize] as usize]).collect();
    let mut found: Vec<(u32, &Contact)> = Vec::with_capacity(bundles.iter().map(Vec::len).sum());
    let mut turned: Vec<(u32, &Point)> = Vec::new();
    let (mut aside, mut dropped): (Vec<(Contact, Vector)>, bool) = Default::default();
    for bundle in bundles {
        for CarriedContact { owner, other, contact } in bundle {
            match candidate_of(tile, (&others, ids), (owner - first) as u32, *other, unfold(contact.candidate)) {
                Some(candidate) if contact.flags & ASIDE == 0 => found.push((candidate as u32, contact)),
                Some(candidate) => aside.push((contact.arrived(candidate as u32), [0.0; 3])),
                None => dropped |= contact.flags & ASIDE == 0 && contact.is_loaded(),
            }
        }
    }
    for CarriedPoint { owner, other, point } in points {
        let (member, is_aside) = ((owner - first) as u32, point.key.members[0] & ASIDE != 0);
        match candidate_of(tile, (&others, ids), member, *other, point.key.image) {
            Some(candidate) if is_aside => aside.push((point.as_contact(candidate as u32), point.torque)),
            Some(candidate) => turned.push((candidate as u32, point)),
            None => dropped |= !is_aside && point.is_loaded(),
        }
    }
    aside.sort_unstable_by_key(|(contact, _)| contact.candidate);
    tile.aside.0 = aside;

    let Tile { pairs, places, contacts, torques, .. } = tile;
    places.clear();
    places.reserve_exact(pairs.len());
    places.resize(pairs.len(), 0);
    found.iter().for_each(|&(candidate, _)| places[candidate as usize] = 1);
    turned.iter().for_each(|&(candidate, _)| places[candidate as usize] = 1);
    Contact::make_room(contacts, number(places));
    for (candidate, contact) in found {
        contacts[places[candidate as usize] as usize - 1] = contact.arrived(candidate);
    }
    for (candidate, point) in turned {
        let place = places[candidate as usize] as usize - 1;
        contacts[place] = point.as_contact(candidate);
        if point.torque != [0.0; 3] {
            torques.resize(contacts.len(), [0.0; 3]);
            torques[place] = point.torque;
        }
    }
    dropped
}

/// That of an own `member` and an `image` of the body with this `id`. `others` has the second id of each within the cell.
#[inline(always)]
fn candidate_of(tile: &Tile, (others, ids): (&[u64], &[u64]), member: u32, id: u64, image: [i32; 3]) -> Option<usize> {
    if image == [0; 3] {
        find(others, tile.candidates(member), id)
    } else {
        tile.find_crossing(member, image, |body| ids[body] == id)
    }
}

/// Where `id` is in a range of `ids`. The usual few are compared without a branch.
#[inline(always)]
fn find(ids: &[u64], range: Range<usize>, id: u64) -> Option<usize> {
    let offset = match ids[range.start..].first_chunk::<8>() {
        Some(few) if range.len() <= few.len() => (0..few.len())
            .fold(0_u32, |hits, offset| hits | u32::from(few[offset] == id) << offset)
            .trailing_zeros() as usize,
        _ => ids[range.clone()].iter().position(|&other| other == id)?,
    };
    (offset < range.len()).then_some(range.start + offset)
}

/// Numbers the `places` that are 1, in order from 1, and counts them.
fn number(places: &mut [u32]) -> usize {
    let mut count: u32 = 0;
    for place in places {
        count += *place;
        *place *= count;
    }
    count as usize
}
