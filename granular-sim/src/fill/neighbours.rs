//! For each of our grains, the balls that it may touch during a round.

use collide::{Ball, BroadPhase, Domain};
use rayon::prelude::*;

use crate::scene::Region;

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
fn pairs(mut balls: Vec<Ball>, domain: &Domain) -> Vec<[u32; 2]> {
    if !domain.is_periodic() {
        return BroadPhase::new(&balls).pairs();
    }
    let (cell, mut originals): (Region, Vec<u32>) = (Region::cell(domain), (0..balls.len() as u32).collect());
    for index in 0..balls.len() {
        let Ball { centre, radius } = balls[index];
        // Of two that meet across a face, the larger has an image within two of its radii of the cell.
        for image in cell.images(domain, centre, 2.0 * radius).filter(|&image| image != centre) {
            balls.push(Ball { centre: image, radius });
            originals.push(index as u32);
        }
    }
    let original = |pair: [u32; 2]| {
        let [a, b]: [u32; 2] = pair.map(|index| originals[index as usize]);
        (a != b).then_some([a.min(b), a.max(b)])
    };
    let mut pairs: Vec<[u32; 2]> = BroadPhase::new(&balls).pairs().into_iter().filter_map(original).collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}
