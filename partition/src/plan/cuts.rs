//! The choice of cuts among the tile boundaries.
//!
//! With total weight W on P ranks, the even cut r is the boundary whose running weight is nearest to r W / P, so no
//! run is heavier than W / P plus one tile. Even cuts replace the standing ones only if that lightens the heaviest run
//! enough. A cut always has a record after it, which makes the last tile, full or short, the last rank's.

use bytemuck::{Pod, Zeroable};

use super::run::{Load, Place};
use crate::Group;

/// By how much standing cuts may be slower than even ones.
const TOLERATED_IMBALANCE: f64 = 1.02;

/// The start of a tile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Boundary {
    pub index: u64,
    weight_before: u64,
    pub place: Place,
}

/// A boundary offered for a cut, and its distance from what was asked for.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Offer {
    miss: u64,
    boundary: Boundary,
}

impl Offer {
    fn better(self, other: Self) -> Self {
        if (other.miss, other.boundary.index) < (self.miss, self.boundary.index) { other } else { self }
    }
}

/// Finds, in one pass over rising values, the boundary nearest to each of some rising targets.
struct Nearest {
    targets: Vec<u64>,
    /// For the targets passed so far.
    offers: Vec<Offer>,
    latest: Option<(u64, Boundary)>,
}

impl Nearest {
    fn new(targets: Vec<u64>) -> Self {
        Self { targets, offers: Vec::new(), latest: None }
    }

    fn visit(&mut self, value: u64, boundary: Boundary) {
        while let Some(&target) = self.targets.get(self.offers.len()).filter(|&&target| target <= value) {
            self.offers.push(self.offer_latest(target).better(Offer { miss: value - target, boundary }));
        }
        self.latest = Some((value, boundary));
    }

    fn offer_latest(&self, target: u64) -> Offer {
        match self.latest {
            Some((value, boundary)) => Offer { miss: target - value, boundary },
            None => Offer { miss: u64::MAX, boundary: Boundary::zeroed() },
        }
    }

    fn finish(&self) -> impl Iterator<Item = Offer> {
        let unreached = &self.targets[self.offers.len()..];
        self.offers.iter().copied().chain(unreached.iter().map(|&target| self.offer_latest(target)))
    }
}

/// What one rank learns about both sets of cuts from the records that it merges.
pub(super) struct Survey {
    standing: Nearest,
    even: Nearest,
    total_weight: u64,
    granule: u64,
    next_boundary: u64,
}

impl Survey {
    pub fn new(ranks: usize, standing_cuts: Vec<u64>, total: Load, granule: u64) -> Self {
        Self {
            standing: Nearest::new(standing_cuts),
            even: Nearest::new((1..ranks).map(|rank| share_of(total.weight, rank, ranks)).collect()),
            total_weight: total.weight,
            granule,
            next_boundary: 0,
        }
    }

    /// Notes the next record in curve order, given what comes `before` it on all ranks.
    #[inline]
    pub fn visit(&mut self, before: Load, place: Place) {
        if before.count > self.next_boundary {
            self.next_boundary = before.count.next_multiple_of(self.granule);
        }
        if before.count == self.next_boundary {
            let boundary = Boundary { index: before.count, weight_before: before.weight, place };
            self.standing.visit(before.count, boundary);
            self.even.visit(before.weight, boundary);
        }
    }

    /// Returns the boundary at which each rank but the first starts. Collective.
    pub fn choose(self, group: &Group) -> Vec<Boundary> {
        let mut offers: Vec<Offer> = self.standing.finish().chain(self.even.finish()).collect();
        group.all_reduce_each(&mut offers, Offer::better);
        let (standing, even) = offers.split_at(self.standing.targets.len());
        let worth_moving = standing.is_empty() || self.heaviest(standing) > TOLERATED_IMBALANCE * self.heaviest(even);
        (if worth_moving { even } else { standing }).iter().map(|offer| offer.boundary).collect()
    }

    fn heaviest(&self, cuts: &[Offer]) -> f64 {
        let inner = || cuts.iter().map(|offer| offer.boundary.weight_before);
        let weights = [0].into_iter().chain(inner()).zip(inner().chain([self.total_weight]));
        weights.fold(0, |heaviest: u64, (start, end)| heaviest.max(end - start)) as f64
    }
}

/// ⌊total · parts / whole⌋, without overflow.
pub(super) fn share_of(total: u64, parts: usize, whole: usize) -> u64 {
    (u128::from(total) * parts as u128 / whole as u128) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::in_process;

    #[test]
    fn cuts_are_found_past_four_billion_records() {
        let (count, granule) = (6u64 << 32, 1u64 << 30);
        let cuts = in_process(3, |group| {
            let mut survey = Survey::new(3, vec![0, 0], Load { count, weight: count << 29 }, granule);
            for tile in 8 * group.rank() as u64..8 * (group.rank() as u64 + 1) {
                survey.visit(Load { count: tile * granule, weight: (tile * granule) << 29 }, Place::zeroed());
            }
            survey.choose(&group).iter().map(|boundary| boundary.index).collect::<Vec<_>>()
        });
        assert_eq!(cuts, [[2 << 32, 4 << 32]; 3]);
    }
}
