//! The pairs that meet across the faces of a periodic cell.
//!
//! Balls have their centres in the cell. If two meet across a face, the larger has an image within two of its own
//! radii of the cell, so no ball needs to know how large the others are.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{BroadPhase, RUN};
use crate::{Ball, Domain};

/// A pair by the indices of its earlier and its later ball, and the image of the later.
pub type Crossing = ([u32; 2], [i32; 3]);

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
            let mut crossings: Vec<Crossing> = Vec::new();
            for (&ball, index) in some.iter().zip((chunk * RUN) as u32..) {
                let before = crossings.len();
                for (image, copy) in domain.copies(ball) {
                    let smaller = |other: &u32| (balls[*other as usize].radius, *other) < (ball.radius, index);
                    let pairs = self.meeting(copy).filter(smaller).map(|other| {
                        if other < index {
                            ([other, index], image)
                        } else {
                            ([index, other], image.map(|cells| -cells))
                        }
                    });
                    crossings.extend(pairs.filter(|([earlier, _], _)| (*earlier as usize) < first));
                }
                let more = (crossings.len() - before) as u64;
                if more > 0 && found.fetch_add(more, Ordering::Relaxed) > limit {
                    return None;
                }
            }
            Some(crossings)
        };
        let mut all = balls.par_chunks(RUN).enumerate().map(of_chunk).collect::<Option<Vec<_>>>()?.concat();
        all.par_sort_unstable();
        Some(all)
    }
}
