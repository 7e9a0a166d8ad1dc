//! The pairs that meet across the faces of a periodic cell.
//!
//! Balls have their centres in the cell. If two meet across a face, the larger has an image within two of its own
//! radii of the cell, so no ball needs to know how large the others are.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::dispatch;
use morton::{Bounded, Bounds};
use rayon::prelude::*;

use super::lanes::{BallList, Hits, Reach};
use super::{BroadPhase, RUN};
use crate::{Ball, Domain};

/// A pair by the indices of its earlier and its later ball, and the image of the later.
pub type Crossing = ([u32; 2], [i32; 3]);

/// Copies that lie within this many of the first one's radii share a walk through the tree.
const CLUSTER: f64 = 12.0;

/// A ball in another cell.
struct Image {
    image: [i32; 3],
    index: u32,
    ball: Ball,
}

/// Takes the next copies that lie together, with their bounds.
fn next_cluster<'a>(copies: &mut &'a [Image]) -> Option<(&'a [Image], Bounds)> {
    let first = copies.first()?.ball;
    let (mut bounds, mut count) = (first.bounds(), 1);
    for copy in copies[1..].iter().take(63) {
        let wider = bounds.union(&copy.ball.bounds());
        if (0..3).any(|axis| wider.max[axis] - wider.min[axis] > CLUSTER * first.radius) {
            break;
        }
        (bounds, count) = (wider, count + 1);
    }
    Some((copies.split_off(..count)?, bounds))
}

impl BroadPhase<'_> {
    /// The pairs that meet across a face of the cell, in ascending order, or `None` past `limit` of them. Only those
    /// whose earlier ball is among the `first` so many are listed.
    ///
    /// `balls` are those that the search was made for, and must have their centres in the cell.
    pub fn crossings(&self, domain: &Domain, balls: &[Ball], first: usize, limit: u64) -> Option<Vec<Crossing>> {
        if !domain.is_periodic() {
            return Some(Vec::new());
        }
        let found = AtomicU64::new(0);
        let of_chunk = |(chunk, some): (usize, &[Ball])| -> Option<Vec<Crossing>> {
            let mut copies: Vec<Image> = Vec::new();
            for (&ball, index) in some.iter().zip((chunk * RUN) as u32..).filter(|(ball, _)| domain.has_copies(**ball))
            {
                domain.copies(ball).for_each(|(image, ball)| copies.push(Image { image, index, ball }));
            }
            copies.sort_by_key(|copy| copy.image);
            let (mut crossings, mut rest): (Vec<Crossing>, &[Image]) = (Vec::new(), &copies);
            let (mut leaves, mut near, mut hits): (Vec<&[u32]>, BallList, Hits) = Default::default();
            while let Some((cluster, bounds)) = next_cluster(&mut rest) {
                leaves.clear();
                leaves.extend(self.tree.leaves_overlapping(bounds, 0));
                let reach = cluster.iter().map(|copy| Reach::of(&copy.ball)).fold(Reach::NONE, Reach::union);
                dispatch!(self.level, simd => reach.select(simd, self.tree.items(), &leaves, &mut hits));
                near.gather(&hits, self.tree.items());
                let before = crossings.len();
                for &Image { image, index, ball } in cluster {
                    hits.clear();
                    dispatch!(self.level, simd => near.push_meeting(simd, 0, ball, &mut hits));
                    near.look_up(&mut hits);
                    let met = hits.iter().map(|&place| self.to_caller(place));
                    for other in met.filter(|&other| (balls[other as usize].radius, other) < (ball.radius, index)) {
                        let pair = if other < index {
                            ([other, index], image)
                        } else {
                            ([index, other], image.map(|cells| -cells))
                        };
                        crossings.extend(((pair.0[0] as usize) < first).then_some(pair));
                    }
                }
                let more = (crossings.len() - before) as u64;
                if more > 0 && found.fetch_add(more, Ordering::Relaxed) > limit {
                    return None;
                }
            }
            Some(crossings)
        };
        let mut all = balls.par_chunks(RUN).enumerate().map(of_chunk).collect::<Option<Vec<_>>>()?.concat();
        all.par_sort_unstable_by_key(|&([first, second], image)| (u64::from(first) << 32 | u64::from(second), image));
        Some(all)
    }
}
