//! For each of our grains, the balls that it may touch during a round.

use collide::{Ball, BroadPhase, Domain};
use rayon::prelude::*;

pub(super) struct Neighbours {
    starts: Vec<usize>,
    others: Vec<u32>,
}

impl Neighbours {
    /// The first `ours` of `balls` get a list. All have their centres in the cell, and `reach` so many of their radii.
    pub fn find(balls: &[Ball], reach: impl Fn(usize) -> f64, ours: usize, domain: &Domain) -> Self {
        let widen = |(index, ball): (usize, &Ball)| Ball { centre: ball.centre, radius: ball.radius * reach(index) };
        let pairs: Vec<[u32; 2]> = pairs(balls.iter().enumerate().map(widen).collect(), domain);
        let both_ways =
            || pairs.iter().flat_map(|&[a, b]| [(a as usize, b), (b as usize, a)]).filter(|&(a, _)| a < ours);
        let mut starts: Vec<usize> = vec![0; ours + 1];
        both_ways().for_each(|(index, _)| starts[index] += 1);
        (0..ours).for_each(|index| starts[index + 1] += starts[index]);
        // Each entry is now where its list ends. Filling backwards leaves it where the list starts.
        let mut others: Vec<u32> = vec![0; starts[ours]];
        for (index, other) in both_ways() {
            starts[index] -= 1;
            others[starts[index]] = other;
        }
        Self { starts, others }
    }

    pub fn of(&self, index: usize) -> &[u32] {
        &self.others[self.starts[index]..self.starts[index + 1]]
    }
}

/// Each pair that meets, once, whether in the cell or across its faces.
fn pairs(balls: Vec<Ball>, domain: &Domain) -> Vec<[u32; 2]> {
    let search = BroadPhase::new(&balls);
    let (mut pairs, crossings) = (search.pairs(), search.crossings(domain, &balls, balls.len(), u64::MAX));
    pairs.extend(crossings.into_iter().flatten().map(|(pair, _)| pair));
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}
