//! Takes the contacts and points out of the old lists, and sends them wherever their bodies have gone.

use std::mem::take;

use bytemuck::Zeroable;
use collide::Domain;
use partition::{Group, Migration};
use rayon::prelude::*;

use super::Former;
use super::carried::{ASIDE, CarriedContact, CarriedPoint, Parcels, WAS_PLAIN, WITH_WALL, fold};
use super::parcels::{Bundles, Packer, deliver};
use crate::contact::{Contact, ManifoldKey, Point};
use crate::graph::ContactGraph;
use crate::memory::{ContactMemory, Memories, Partner};
use crate::tile::{Side, Tile};

/// The new index of a body that has been removed.
const GONE: u64 = u64::MAX;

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

    /// A plain contact in its short form, unless a body has gone or its image is too far for that.
    #[inline(always)]
    fn contact(&self, tile: &Tile, contact: &Contact, flags: u32) -> Option<CarriedContact> {
        let (own, other) = tile.pair_bodies(contact.candidate);
        let (owner, id, flipped) = self.address(own, other)?;
        let image = self.image(own, other, tile.key(contact.candidate).image);
        let (image, contact) =
            if flipped { (image.map(i32::wrapping_neg), contact.reversed()) } else { (image, *contact) };
        Some(CarriedContact { owner, other: id, contact: Contact { candidate: fold(image)?, flags, ..contact } })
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
            |(contact, torque, flags)| {
                if torque == [0.0; 3]
                    && let Some(carried) = forwarding.contact(tile, contact, flags)
                {
                    contacts.push(carried);
                } else if let Some(carried) =
                    forwarding.point(tile, tile.without_arms(contact, torque), flags | WAS_PLAIN)
                {
                    points.push(carried);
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
    Parcels {
        contacts: deliver(group, migration, size, contacts.into_iter().flatten().collect()),
        points: deliver(group, migration, size, points.into_iter().flatten().collect()),
        relinks: new_materials,
    }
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
