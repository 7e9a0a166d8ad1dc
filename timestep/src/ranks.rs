//! Global answers that no partition changes, and the tiled system's way to other ranks.

use bytemuck::{Pod, Zeroable};
use contact_model::tiled::{Ranks, Totals};
use maths::vector::largest_of;
use partition::{ExactSum, Group};

use crate::error::NAMED;

const SWEEP_CHANNEL: u16 = 1;

/// A group as the ranks of a tiled system.
pub(crate) struct Peers<'a>(pub(crate) &'a Group);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ExactTotals {
    sums: [ExactSum; 3],
    largest: [f64; 3],
}

impl Ranks for Peers<'_> {
    fn send(&self, peer: usize, bytes: &[u8]) {
        self.0.send(peer, SWEEP_CHANNEL, bytes);
    }

    fn receive(&self, peer: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.0.receive::<u8>(peer, SWEEP_CHANNEL));
    }

    fn combine(&self, tiles: &mut dyn Iterator<Item = Totals>) -> Totals {
        let mut own = ExactTotals { sums: Default::default(), largest: [0.0; 3] };
        for tile in tiles {
            own.sums.iter_mut().zip(tile.sums).for_each(|(sum, term)| sum.add(term));
            own.largest = largest_of(own.largest, tile.largest);
        }
        let all = self.0.all_reduce(own, |a, b| ExactTotals {
            sums: merge_sums(a.sums, b.sums),
            largest: largest_of(a.largest, b.largest),
        });
        let mut totals = Totals::default();
        (totals.sums, totals.largest) = (all.sums.map(|sum| sum.value()), all.largest);
        totals
    }
}

/// Adds up one row of numbers for each tile of each rank.
pub(crate) fn sum_tiles<const N: usize>(group: &Group, tiles: impl IntoIterator<Item = [f64; N]>) -> [f64; N] {
    let mut sums = [ExactSum::default(); N];
    for tile in tiles {
        sums.iter_mut().zip(tile).for_each(|(sum, term)| sum.add(term));
    }
    group.all_reduce(sums, merge_sums).map(|sum| sum.value())
}

fn merge_sums<const N: usize>(a: [ExactSum; N], b: [ExactSum; N]) -> [ExactSum; N] {
    std::array::from_fn(|k| a[k].merge(b[k]))
}

/// The least few of all ranks' ids, for an error to name.
pub(crate) fn least_ids(group: &Group, ids: impl Iterator<Item = u64>) -> Vec<u64> {
    let least = |mut ids: Vec<u64>| -> Vec<u64> {
        ids.sort_unstable();
        ids.dedup();
        ids.truncate(NAMED);
        ids
    };
    least(group.all_gather(&least(ids.collect())).concat())
}
