//! Carries contacts and points from the old lists into the new, wherever their bodies have gone.
//!
//! A plain contact that has a torque travels as a point. On arrival each takes the form of its pair.

use std::mem::take;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use collide::Domain;
use maths::vector::Vector;
use partition::{Group, Migration};
use rayon::prelude::*;

use super::Former;
use super::parcels::{Addressed, Bundles, Packer, deliver};
use crate::contact::{Contact, ManifoldKey, Point};
use crate::graph::ContactGraph;
use crate::memory::{ContactMemory, Memories, Partner};
use crate::tile::{Side, Tile};

/// A plain contact on its way. Its flags are those below, and its image is [folded](fold) in place of its candidate.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CarriedContact {
    /// The new global index of the earlier body.
    owner: u64,
    /// The id of the later body.
    other: u64,
    contact: Contact,
}

/// A point on its way, with its flags in place of its first member.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CarriedPoint {
    owner: u64,
    /// The id of the later body, or the wall.
    other: u64,
    point: Point,
}

impl Addressed for CarriedContact {
    fn owner(&self) -> u64 {
        self.owner
    }
}

impl Addressed for CarriedPoint {
    fn owner(&self) -> u64 {
        self.owner
    }
}

const ASIDE: u32 = 1;
const WITH_WALL: u32 = 2;
/// The new index of a body that has been removed.
const GONE: u64 = u64::MAX;

/// An image in one word, if it is near enough. The cell itself is 0.
#[inline(always)]
fn fold([x, y, z]: [i32; 3]) -> Option<u32> {
    let word = u32::from_le_bytes([x as u8, y as u8, z as u8, 0]);
    (unfold(word) == [x, y, z]).then_some(word)
}

#[inline(always)]
fn unfold(word: u32) -> [i32; 3] {
    let [x, y, z, _] = word.to_le_bytes();
    [x, y, z].map(|byte| i32::from(byte as i8))
}

/// The bodies as the old lists know them, and what is to become of them.
#[derive(Debug)]
pub struct Moving<'a> {
    /// Where they go.
    pub migration: &'a Migration,
    /// The bodies in a new tile.
    pub size: usize,
    /// How many are this rank's own.
    pub own: usize,
    /// Those of own bodies and ghosts.
    pub ids: &'a [u64],

    /// The cell.
    pub domain: &'a Domain,
    /// What [`wrap`](crate::envelope::wrap) returned.
    pub wraps: Vec<[i32; 3]>,
    /// Given if bodies have come or gone since.
    pub former: Option<&'a Former>,
    /// Contacts to add.
    pub memories: Memories,
    /// The number of walls.
    pub walls: usize,
    /// During a step all contacts matter, and between steps only those with something to remember.
    pub during_step: bool,
    /// Whether the materials may be other than those that the contacts were found with.
    pub new_materials: bool,
}

/// The contacts for each of this rank's new tiles.
pub struct Parcels(Vec<Vec<Vec<CarriedContact>>>, Vec<Vec<Vec<CarriedPoint>>>, bool);

/// What has become of the bodies of the old lists.
struct Forwarding<'a> {
    places: Vec<u64>,
    ids: &'a [u64],
    /// The periods by which each was moved back into the cell, or none.
    wraps: Vec<[i32; 3]>,
}

impl Forwarding<'_> {
    /// The new owner of a pair, the other's id, and whether they have changed places.
    #[inline]
    fn address(&self, own: usize, other: usize) -> Option<(u64, u64, bool)> {
        let flipped = self.places[other] < self.places[own];
        let (owner, other) = if flipped { (other, own) } else { (own, other) };
        (self.places[other] != GONE).then(|| (self.places[owner], self.ids[other], flipped))
    }

    /// The `image` of `other` once both have been wrapped.
    #[inline(always)]
    fn image(&self, own: usize, other: usize, image: [i32; 3]) -> [i32; 3] {
        if self.wraps.is_empty() {
            return image;
        }
        std::array::from_fn(|axis| {
            image[axis].wrapping_add(self.wraps[other][axis].wrapping_sub(self.wraps[own][axis]))
        })
    }

    /// `Err` if it must travel as a point.
    #[inline(always)]
    fn contact(
        &self,
        tile: &Tile,
        contact: &Contact,
        torque: Vector,
        flags: u32,
    ) -> Result<Option<CarriedContact>, ()> {
        let (own, other) = tile.pair_bodies(contact.candidate);
        let Some((owner, id, flipped)) = self.address(own, other) else { return Ok(None) };
        let image = self.image(own, other, tile.key(contact.candidate).image);
        let (image, contact) =
            if flipped { (image.map(i32::wrapping_neg), contact.reversed()) } else { (image, *contact) };
        let candidate = fold(image).filter(|_| torque == [0.0; 3]).ok_or(())?;
        Ok(Some(CarriedContact { owner, other: id, contact: Contact { candidate, flags, ..contact } }))
    }

    fn point(&self, tile: &Tile, mut point: Point, flags: u32) -> Option<CarriedPoint> {
        let ((owner, other, flipped), flags): ((u64, u64, bool), u32) = match tile.sides(point.key.members) {
            (own, Side::Body(other)) => {
                point.key.image = self.image(own, other, point.key.image);
                (self.address(own, other)?, flags)
            }
            (own, Side::Wall(_)) if self.places[own] == GONE => return None,
            (own, Side::Wall(wall)) => ((self.places[own], wall as u64, false), flags | WITH_WALL),
        };
        point.key.members = [flags, 0];
        Some(CarriedPoint { owner, other, point: if flipped { point.reversed() } else { point } })
    }
}

impl ContactGraph {
    /// Empties the tiles of their contacts, and sends those to the ranks that will own them. Collective.
    pub fn pack(&mut self, group: &Group, moving: Moving<'_>) -> Parcels {
        pack(self, group, moving)
    }

    /// Puts the contacts into the new tiles, in the order of their candidates, which no partition changes.
    ///
    /// Returns whether one on this rank that bore a load is no longer a candidate.
    pub fn unpack(&mut self, ids: &[u64], parcels: Parcels) -> bool {
        unpack(self, ids, parcels)
    }
}

fn pack(graph: &mut ContactGraph, group: &Group, moving: Moving<'_>) -> Parcels {
    let Moving { migration, size, own, ids, domain, mut wraps, former, memories, walls, during_step, new_materials } =
        moving;
    let place = |index: Option<u32>| index.map_or(GONE, |index| migration.destination(index as usize));
    let mut places: Vec<u64> = match former {
        None => (0..own).map(|index| migration.destination(index)).collect(),
        Some(former) => former.indices.iter().copied().map(place).collect(),
    };
    let count = places.len();
    graph.halo.refresh(group, &mut places, count);
    if domain.is_periodic() {
        if let Some(former) = former {
            wraps = former.indices.iter().map(|index| index.map_or([0; 3], |index| wraps[index as usize])).collect();
        }
        graph.halo.refresh(group, &mut wraps, count);
    }
    let forwarding = Forwarding { places, ids: former.map_or(ids, |former| &former.ids), wraps };

    let of_tile = |tile: &mut Tile| -> (Bundles<CarriedContact>, Bundles<CarriedPoint>) {
        let (plain, torques, linked) = (take(&mut tile.contacts), take(&mut tile.torques), take(&mut tile.points));
        let aside = take(&mut tile.aside);
        (tile.spare_points, tile.incidence) = Default::default();
        let expected = linked.len() + torques.len();
        let (mut contacts, mut points) = (Packer::new(size, plain.len() - torques.len()), Packer::new(size, expected));
        let now = plain
            .iter()
            .enumerate()
            .map(|(place, contact)| (contact, torques.get(place).copied().unwrap_or_default(), 0));
        let all = now.chain(aside.0.iter().map(|(contact, torque)| (contact, *torque, ASIDE)));
        all.filter(|(contact, ..)| during_step || contact.is_remembered()).for_each(
            #[inline(always)]
            |(contact, torque, flags)| match forwarding.contact(tile, contact, torque, flags) {
                Ok(Some(carried)) => contacts.push(carried),
                Ok(None) => {}
                Err(()) => {
                    let point = forwarding.point(tile, tile.without_arms(contact, torque), flags);
                    point.into_iter().for_each(|carried| points.push(carried));
                }
            },
        );
        for (linked, flags) in [(linked, 0), (aside.1, ASIDE)] {
            let kept = linked.into_iter().filter(|point| during_step || point.is_remembered());
            kept.filter_map(|point| forwarding.point(tile, point, flags)).for_each(|carried| points.push(carried));
        }
        (contacts.bundles, points.bundles)
    };
    let (mut contacts, mut points): (Vec<Bundles<CarriedContact>>, Vec<Bundles<CarriedPoint>>) =
        graph.tiles.par_iter_mut().map(of_tile).unzip();
    let restored = pack_memories(memories, migration, size, walls);
    contacts.push(restored.0);
    points.push(restored.1);
    Parcels(
        deliver(group, migration, size, contacts.into_iter().flatten().collect()),
        deliver(group, migration, size, points.into_iter().flatten().collect()),
        new_materials,
    )
}

fn pack_memories(
    memories: Memories,
    migration: &Migration,
    size: usize,
    walls: usize,
) -> (Bundles<CarriedContact>, Bundles<CarriedPoint>) {
    let memories = memories.into_sorted(|body| migration.destination(body as usize));
    let (mut contacts, mut points) = (Packer::new(size, 0), Packer::new(size, 0));
    for (body, ContactMemory { other, feature, image, arms, force, torque, allowance, dent }) in memories {
        let owner = migration.destination(body as usize);
        let point = |flags: u32| -> Point {
            Point {
                key: ManifoldKey { members: [flags, 0], image },
                feature,
                arms,
                force,
                torque,
                allowance,
                dent,
                ..Point::zeroed()
            }
        };
        match other {
            Partner::Body(other) if arms == [[0.0; 3]; 2] && image == [0; 3] && torque == [0.0; 3] => {
                contacts.push(CarriedContact {
                    owner,
                    other,
                    contact: Contact { force, allowance, ..Contact::zeroed() },
                });
            }
            Partner::Body(other) => points.push(CarriedPoint { owner, other, point: point(0) }),
            Partner::Wall(wall) if wall < walls => {
                points.push(CarriedPoint { owner, other: wall as u64, point: point(WITH_WALL) });
            }
            Partner::Wall(_) => {}
        }
    }
    (contacts.bundles, points.bundles)
}

fn unpack(graph: &mut ContactGraph, ids: &[u64], Parcels(contacts, points, relinks): Parcels) -> bool {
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
                Some(key) if flags & ASIDE == 0 && point.arms == [[0.0; 3]; 2] => {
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
    let (mut found, mut turned, mut dropped): (Vec<(u32, &Contact)>, Vec<(u32, &Point)>, bool) = Default::default();
    found.reserve(bundles.iter().map(Vec::len).sum());
    let mut aside: Vec<(Contact, Vector)> = Vec::new();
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
