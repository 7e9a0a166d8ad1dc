//! Places that split the records into runs of nearly equal length, found without moving any.
//!
//! It is quickselect for all splitters at once: draw a pivot uniformly from the records that are still in question,
//! count the records below it on all ranks, and keep one side. On P ranks that takes O(log P) rounds of two reductions,
//! whatever the keys are and wherever they lie, and a rank sees P pivots at a time.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::run::{Place, Run};
use crate::Group;

/// A splitter may miss by an even share divided by this.
const PRECISION: u64 = 32;

/// One rank's candidate for a pivot. The highest priority wins; 0 means no candidate.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bid {
    priority: f64,
    place: Place,
}

/// Returns the first place of each rank but the first. Collective.
pub(super) fn select(group: &Group, run: &Run<'_>) -> Vec<Place> {
    let (ranks, total) = (group.size(), group.sum(run.len() as u64));
    let tolerance = total / (ranks as u64 * PRECISION);
    let mut splitters: Vec<Place> = vec![Place::zeroed(); ranks - 1];
    let mut in_question = vec![0..run.len(); ranks - 1];
    let mut random = SplitMix((group.rank() as u64) << 32);
    loop {
        let mut bids: Vec<Bid> = in_question.iter().map(|stretch| bid(run, stretch, &mut random)).collect();
        group.all_reduce_each(&mut bids, |lower, higher| if higher.priority > lower.priority { higher } else { lower });
        if bids.iter().all(|bid| bid.priority == 0.0) {
            splitters.sort_unstable();
            return splitters;
        }
        let mut below: Vec<u64> = bids.iter().map(|bid| run.count_below(bid.place) as u64).collect();
        group.all_reduce_each(&mut below, |lower, higher| lower + higher);
        for (cut, pivot) in bids.iter().enumerate().filter(|(_, bid)| bid.priority > 0.0) {
            let target = super::cuts::share_of(total, cut + 1, ranks);
            splitters[cut] = pivot.place;
            if below[cut].abs_diff(target) <= tolerance {
                in_question[cut] = 0..0;
            } else if below[cut] < target {
                in_question[cut].start = run.count_up_to(pivot.place);
            } else {
                in_question[cut].end = run.count_below(pivot.place);
            }
        }
    }
}

/// The priority is the inverse of an exponential waiting time, so a rank wins in proportion to its records.
fn bid(run: &Run<'_>, stretch: &Range<usize>, random: &mut SplitMix) -> Bid {
    if stretch.is_empty() {
        return Bid::zeroed();
    }
    let at = stretch.start + (random.next() % stretch.len() as u64) as usize;
    let uniform = ((random.next() >> 32) as f64 + 0.5) / (1u64 << 32) as f64;
    Bid { priority: stretch.len() as f64 / -libm::log(uniform), place: run.place(at) }
}

/// The generator of Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators".
struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed: u64 = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed: u64 = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
