//! Cuts tiles into groups, and gives every array its place in the heaps.
//!
//! What is uploaded comes first in each heap, and the answer is one block, so each travels in a single copy.

use std::ops::Range;

use super::records::{JACOBIAN_QUADS, Map};
use crate::Error;

/// What a tile's contacts need. Each kind has its own kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Plain contacts between solid spheres.
    #[default]
    Round,
    /// Jacobian.
    Shaped,
    /// Jacobian and rolling friction.
    Rolling,
}

impl Kind {
    /// In the order of their contacts, so that one index serves for contacts, Jacobians and rollers.
    pub(super) const ALL: [Self; 3] = [Self::Rolling, Self::Shaped, Self::Round];
}

/// The order of a problem's contacts on the device.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// Each tile's contacts.
    pub(super) tiles: Vec<Range<usize>>,
    /// Each group's first contact, and then the number of contacts.
    pub(super) group_starts: Vec<u32>,
    /// The contacts and the groups up to the end of each of [`Kind::ALL`].
    ends: [[usize; 2]; 3],
    /// The bodies that are uploaded with the contacts.
    pub(super) bodies: usize,
    group: usize,
}

/// The sizes of the heaps, in items.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) quads: u64,
    pub(super) words: u64,
    pub(super) tallies: u64,
}

impl Plan {
    pub(super) fn new(tiles: &[(Kind, usize)], bodies: usize, group: u32) -> Self {
        let mut plan = Self { tiles: vec![0..0; tiles.len()], bodies, group: group as usize, ..Self::default() };
        let mut end: usize = 0;
        for (kind, ends) in Kind::ALL.into_iter().zip(&mut plan.ends) {
            for (range, &(_, contacts)) in plan.tiles.iter_mut().zip(tiles).filter(|(_, tile)| tile.0 == kind) {
                *range = end..end + contacts;
                plan.group_starts.extend(range.clone().step_by(plan.group).map(|first| first as u32));
                end += contacts;
            }
            *ends = [end, plan.group_starts.len()];
        }
        plan.group_starts.push(end as u32);
        plan
    }

    /// The contacts with rollers, those with Jacobians, and all.
    pub(super) fn contacts(&self) -> [usize; 3] {
        self.ends.map(|[contacts, _]| contacts)
    }

    /// The quads of the answer: impulses, rolling impulses and the bodies' rows.
    pub(super) fn answer(&self) -> u64 {
        let [rolling, _, all] = self.contacts();
        (all + rolling + 2 * self.bodies) as u64
    }

    /// What is uploaded.
    pub(super) fn upload(&self) -> Extent {
        let [rolling, shaped, all] = self.contacts();
        let quads = (3 * all + JACOBIAN_QUADS * (shaped + rolling)) as u64 + self.answer();
        Extent { quads, words: (2 * all + self.group_starts.len()) as u64, tallies: 0 }
    }

    /// Lays out the heaps for `rows` bodies and prescribed points. `quad` is the bytes of one.
    pub(super) fn map(&self, rows: usize, quad: u64) -> Result<(Map, Extent), Error> {
        let [[rolling, first_shaped], [shaped, first_round], [all, groups]] = self.ends;
        let (blocks, point) = (rows.div_ceil(self.group), all + rolling + 2 * rows);
        let [mut quads, mut words]: [u64; 2] = [0; 2];
        let place = |end: &mut u64, items: usize| -> u32 { std::mem::replace(end, *end + items as u64) as u32 };
        let map = Map {
            contacts: all as u32,
            bodies: rows as u32,
            blocks: blocks as u32,
            groups: groups as u32,
            first_shaped_group: first_shaped as u32,
            first_round_group: first_round as u32,
            point_size: point as u32,

            normals: place(&mut quads, all),
            springs: place(&mut quads, 2 * all),
            jacobians: place(&mut quads, JACOBIAN_QUADS * shaped),
            rollers: place(&mut quads, JACOBIAN_QUADS * rolling),
            impulses: place(&mut quads, all),
            rolls: place(&mut quads, rolling),
            rows: place(&mut quads, 2 * rows + 2 * point),
            free: place(&mut quads, 2 * rows),
            stiffness: place(&mut quads, shaped),
            totals: place(&mut quads, groups + blocks),
            messages: place(&mut quads, 4 * all),

            lanes: place(&mut words, 2 * all),
            group_starts: place(&mut words, groups + 1),
            group_sizes: place(&mut words, groups),
            copy_bodies: place(&mut words, 2 * all),
            copy_degrees: place(&mut words, 2 * all),
            copy_slots: place(&mut words, 2 * all),
            inboxes: place(&mut words, 2 * rows),
            holders: place(&mut words, 2 * all),
        };
        if quads.max(words) > u32::MAX.into() {
            let reason = "its arrays are too long for indices of 32 bits".to_owned();
            return Err(Error::Memory { needed: quads * quad + 4 * words, reason });
        }
        Ok((map, Extent { quads, words, tallies: 1 + 2 * rows as u64 }))
    }
}
