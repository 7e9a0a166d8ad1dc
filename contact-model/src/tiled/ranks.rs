//! What the tiled system needs of other ranks.

use maths::vector::add;

/// Numbers that a pass over one tile contributes to the whole problem.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// To be added up.
    pub sums: [f64; 3],
    /// Never negative, and to be reduced to their maximum.
    pub largest: [f64; 3],
}

impl Totals {
    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            sums: add(self.sums, other.sums),
            largest: std::array::from_fn(|k| self.largest[k].max(other.largest[k])),
        }
    }
}

/// The ranks that share a problem.
pub trait Ranks {
    /// Starts sending to `peer`, and returns at once.
    fn send(&self, peer: usize, bytes: &[u8]);

    /// Waits for the oldest message from `peer`, which is as long as `bytes`.
    fn receive(&self, peer: usize, bytes: &mut [u8]);

    /// Combines the totals of this rank's tiles with all others. Collective.
    ///
    /// For the same bits on any number of ranks, the sums must not depend on how the tiles are grouped.
    fn combine(&self, tiles: &mut dyn Iterator<Item = Totals>) -> Totals;
}

/// A problem that lies in one process.
#[derive(Clone, Copy, Debug, Default)]
pub struct OneRank;

impl Ranks for OneRank {
    fn send(&self, peer: usize, _: &[u8]) {
        panic!("the layout has copies on rank {peer}, so it cannot be solved on one rank");
    }

    fn receive(&self, peer: usize, bytes: &mut [u8]) {
        self.send(peer, bytes);
    }

    fn combine(&self, tiles: &mut dyn Iterator<Item = Totals>) -> Totals {
        tiles.fold(Totals::default(), Totals::merge)
    }
}
