//! Bundles records for the tiles that will own them, and delivers them to those tiles' ranks.

use std::collections::BTreeMap;

use bytemuck::Pod;
use partition::{Group, Migration};

/// A record that belongs to the body with this global index.
pub(super) trait Addressed: Pod {
    fn owner(&self) -> u64;
}

/// Records, in bundles for the tiles with these global numbers.
pub(super) type Bundles<T> = Vec<(u64, Vec<T>)>;

/// Bundles records by tile, quickly if most are for the same one as the last.
pub(super) struct Packer<T> {
    size: u64,
    pub(super) bundles: Bundles<T>,
    last: usize,
    expected: usize,
}

impl<T: Addressed> Packer<T> {
    pub(super) fn new(size: usize, expected: usize) -> Self {
        Self { size: size as u64, bundles: Vec::new(), last: 0, expected }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, record: T) {
        if !self.bundles.get(self.last).is_some_and(|bundle| self.holds(bundle, record.owner())) {
            self.turn_to(record.owner());
        }
        self.bundles[self.last].1.push(record);
    }

    #[inline(always)]
    fn holds(&self, (tile, _): &(u64, Vec<T>), owner: u64) -> bool {
        owner.wrapping_sub(tile * self.size) < self.size
    }

    fn turn_to(&mut self, owner: u64) {
        // Looking no further back keeps a shuffled input linear, at the price of more bundles.
        let recent: usize = self.bundles.len().saturating_sub(32);
        let known = self.bundles[recent..].iter().rposition(|bundle| self.holds(bundle, owner));
        self.last = known.map_or(self.bundles.len(), |place| recent + place);
        if known.is_none() {
            self.bundles.push((owner / self.size, Vec::with_capacity(std::mem::take(&mut self.expected))));
        }
    }
}

/// Returns the bundles for each of this rank's new tiles. Records that were packed together keep their order.
pub(super) fn deliver<T: Addressed>(
    group: &Group,
    migration: &Migration,
    size: usize,
    mut bundles: Bundles<T>,
) -> Vec<Vec<Vec<T>>> {
    let mut outgoing: BTreeMap<usize, Vec<T>> = BTreeMap::new();
    let rank_of = |tile: u64| -> usize { migration.owner(tile * size as u64) };
    for (tile, bundle) in bundles.extract_if(.., |(tile, _)| rank_of(*tile) != group.rank()) {
        outgoing.entry(rank_of(tile)).or_default().extend(bundle);
    }
    let mut arrived = Packer::new(size, 0);
    for (_, incoming) in group.exchange(outgoing.into_iter().collect()) {
        incoming.into_iter().for_each(|record| arrived.push(record));
    }
    let [first, end]: [u64; 2] = [0, 1].map(|next| migration.cuts()[group.rank() + next]);
    let mut by_tile: Vec<Vec<Vec<T>>> = vec![Vec::new(); (end - first).div_ceil(size as u64) as usize];
    for (tile, bundle) in bundles.into_iter().chain(arrived.bundles) {
        by_tile[(tile - first / size as u64) as usize].push(bundle);
    }
    by_tile
}
