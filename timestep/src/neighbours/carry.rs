//! Carries contacts from the old lists into the new, wherever their bodies have gone.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use partition::Migration;
use rayon::prelude::*;

use super::{Side, Tile};
use crate::contacts::Contact;
use crate::motion::refresh_ghosts;
use crate::state::State;
use crate::{ContactMemory, Partner};

/// A contact on its way. Its flags are those below.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Carried {
    /// The new global index of the earlier body.
    owner: u64,
    /// The id of the later body, or the face.
    other: u64,
    contact: Contact,
}

const WITH_FACE: u32 = 1;
const PARKED: u32 = 2;

/// Contacts, in bundles for the tiles with these global numbers.
pub(super) struct Parcels(Vec<(u64, Vec<Carried>)>);

/// Bundles contacts by tile, quickly if most are for the same one as the last.
struct Packer {
    size: u64,
    bundles: Vec<(u64, Vec<Carried>)>,
    last: usize,
    expected: usize,
}

impl Packer {
    fn new(size: usize, expected: usize) -> Self {
        Self { size: size as u64, bundles: Vec::new(), last: 0, expected }
    }

    #[inline]
    fn push(&mut self, carried: Carried) {
        let holds = |(tile, _): &(u64, Vec<Carried>)| carried.owner.wrapping_sub(tile * self.size) < self.size;
        if !self.bundles.get(self.last).is_some_and(holds) {
            // Looking no further back keeps a shuffled input linear, at the price of more bundles.
            let recent: usize = self.bundles.len().saturating_sub(32);
            self.last =
                self.bundles[recent..].iter().rposition(holds).map_or(self.bundles.len(), |place| recent + place);
            if self.last == self.bundles.len() {
                self.bundles.push((carried.owner / self.size, Vec::with_capacity(std::mem::take(&mut self.expected))));
            }
        }
        self.bundles[self.last].1.push(carried);
    }
}

/// Empties the tiles of their contacts, and sends those to the ranks that will own them.
///
/// Between steps only the contacts with something to remember matter. During one, all do.
pub(super) fn pack(state: &mut State, migration: &Migration, size: usize) -> Parcels {
    let State { group, bodies, neighbours, motion, faces, .. } = state;
    let mut places: Vec<u64> = (0..bodies.len()).map(|index| migration.destination(index)).collect();
    refresh_ghosts(group, &neighbours.halo, &mut places, bodies.len());

    let of_tile = |tile: &mut Tile| -> Vec<(u64, Vec<Carried>)> {
        let lists = [(std::mem::take(&mut tile.contacts), 0), (std::mem::take(&mut tile.parked), PARKED)];
        let mut packer = Packer::new(size, lists[0].0.len());
        for (contacts, flags) in lists {
            for contact in contacts.iter().filter(|contact| motion.solved || contact.is_remembered()) {
                let (own, side): (usize, Side) = tile.sides(contact.candidate);
                let (owner, other, contact, flags): (usize, u64, Contact, u32) = match side {
                    Side::Face(face) => (own, face as u64, *contact, flags | WITH_FACE),
                    Side::Body(other) if places[other] < places[own] => {
                        (other, bodies.ids[own], contact.reversed(), flags)
                    }
                    Side::Body(other) => (own, bodies.ids[other], *contact, flags),
                };
                packer.push(Carried { owner: places[owner], other, contact: Contact { flags, ..contact } });
            }
        }
        packer.bundles
    };
    let mut bundles: Vec<(u64, Vec<Carried>)> = neighbours.tiles.par_iter_mut().flat_map_iter(of_tile).collect();

    let mut memories: Vec<(u32, ContactMemory)> = std::mem::take(&mut bodies.memories);
    memories.par_sort_unstable_by_key(|&(body, _)| places[body as usize]);
    let mut restored = Packer::new(size, 0);
    for (body, ContactMemory { other, feature, force, allowance }) in memories {
        let face = |wall: u32| faces.iter().position(|face| (face.wall, face.feature) == (wall, feature));
        let (other, flags): (Option<u64>, u32) = match other {
            Partner::Body(id) => (Some(id), 0),
            Partner::Wall(wall) => (face(wall).map(|face| face as u64), WITH_FACE),
        };
        let Some(other) = other else { continue };
        let contact = Contact { flags, force, allowance, ..Contact::zeroed() };
        restored.push(Carried { owner: places[body as usize], other, contact });
    }
    bundles.extend(restored.bundles);

    let mut outgoing: BTreeMap<usize, Vec<Carried>> = BTreeMap::new();
    let rank_of = |tile: u64| -> usize { migration.owner(tile * size as u64) };
    for (tile, bundle) in bundles.extract_if(.., |(tile, _)| rank_of(*tile) != group.rank()) {
        outgoing.entry(rank_of(tile)).or_default().extend(bundle);
    }
    let mut arrived = Packer::new(size, 0);
    for (_, incoming) in group.exchange(outgoing.into_iter().collect()) {
        incoming.into_iter().for_each(|carried| arrived.push(carried));
    }
    bundles.extend(arrived.bundles);
    Parcels(bundles)
}

/// Puts the contacts into the new tiles, in the order of their candidates, which no partition changes.
///
/// Returns whether, during a step, one that bore a load is no longer a candidate.
pub(super) fn unpack(state: &mut State, Parcels(bundles): Parcels) -> bool {
    let State { group, bodies, neighbours, motion, .. } = state;
    let tiling = neighbours.tiling();
    let mut by_tile: Vec<Vec<Vec<Carried>>> = vec![Vec::new(); tiling.count()];
    for (tile, bundle) in bundles {
        by_tile[(tile - tiling.first) as usize].push(bundle);
    }
    let into_tile = |(index, (tile, bundles)): (usize, (&mut Tile, Vec<Vec<Carried>>))| -> bool {
        let first: u64 = (tiling.first + index as u64) * tiling.size as u64;
        let mut dropped: bool = false;
        let mut found: [Vec<Option<&Contact>>; 2] = [vec![None; tile.pairs.len()], Vec::new()];
        let mut counts: [usize; 2] = [0; 2];
        for carried in bundles.iter().flatten() {
            let list: usize = usize::from(carried.contact.flags & PARKED != 0);
            found[list].resize(tile.pairs.len(), None);
            match find(tile, (carried.owner - first) as u32, carried, &bodies.ids) {
                Some(candidate) => (found[list][candidate], counts[list]) = (Some(&carried.contact), counts[list] + 1),
                None => dropped |= list == 0 && carried.contact.force != [0.0; 3],
            }
        }
        [tile.contacts, tile.parked] = [0, 1].map(|list| in_order(&found[list], counts[list]));
        tile.index_contacts();
        dropped
    };
    let dropped: bool =
        neighbours.tiles.par_iter_mut().zip(by_tile).enumerate().map(into_tile).reduce(|| false, |a, b| a | b);
    motion.solved && group.any(dropped)
}

#[inline]
fn find(tile: &Tile, member: u32, carried: &Carried, ids: &[u64]) -> Option<usize> {
    if carried.contact.flags & WITH_FACE != 0 {
        let pair: [u32; 2] = [member, (tile.bodies.len() as u64 + carried.other) as u32];
        return tile.pairs[tile.body_pairs()..].binary_search(&pair).ok().map(|place| tile.body_pairs() + place);
    }
    let mut candidates = tile.starts[member as usize] as usize..tile.starts[member as usize + 1] as usize;
    candidates.find(|&candidate| ids[tile.bodies[tile.pairs[candidate][1] as usize] as usize] == carried.other)
}

fn in_order(found: &[Option<&Contact>], count: usize) -> Vec<Contact> {
    let mut contacts: Vec<Contact> = Vec::with_capacity(count + count / 8);
    contacts.extend(
        found.iter().zip(0..).filter_map(|(contact, candidate)| Some(Contact { candidate, flags: 0, ..*(*contact)? })),
    );
    contacts
}
