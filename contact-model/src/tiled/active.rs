//! Sweeps over only those batches of a tile that hold an unsettled contact, or share a body with one.

use std::ops::Range;

use ccp_solvers::Law;
use fearless_simd::{Level, SimdBase};

use super::Totals;
use super::room::{reserve, resize};
use super::round::{Batch, Batches, RUN, TRUE_MASS};
use super::stride::Stride;
use super::tile::{Point, Tile};
use super::wide::{Eight, LANES, Real, above, splat};
use crate::simd::dispatch;

/// The passes between two merges. More of them only chase what the neighbouring tiles will change.
const MOST_PASSES: u32 = 8;

/// The active set of a tile: where it is unsettled.
#[derive(Clone, Debug, Default)]
pub(super) struct ActiveSet<T> {
    /// For each batch, a bit for each lane that was unsettled when it was last swept or measured.
    pub(super) lanes: Vec<u8>,
    /// For each batch, the largest squared residual when it was last measured.
    pub(super) worst: Vec<T>,
    /// The batches of the last partial sweep.
    pub(super) runs: Vec<Range<u32>>,
    spare: Vec<Range<u32>>,
    /// For each of the tile's runs, a bit for each batch that is due.
    due: Vec<u16>,
    /// Where each row's `places` start, and where the last one's end. Empty until it is needed.
    starts: Vec<u32>,
    /// The bit of `due` for each lane of each row. Row 0 has the idle lanes.
    places: Vec<u32>,
}

const _: () = assert!(RUN == u16::BITS as usize);

impl<T: Real> ActiveSet<T> {
    pub(super) fn reset(&mut self, batches: usize) {
        resize(&mut self.lanes, batches);
        resize(&mut self.worst, batches);
        self.starts.clear();
    }

    pub(super) fn worst(&self) -> f64 {
        self.worst.iter().fold(0.0, |worst, batch| batch.widen().max(worst))
    }

    #[inline(always)]
    pub(super) fn count(&self) -> u32 {
        let (words, rest) = self.lanes.as_chunks();
        let in_words: u32 = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones()).sum();
        in_words + rest.iter().map(|lanes| lanes.count_ones()).sum::<u32>()
    }

    /// Makes all batches of a row due.
    #[inline]
    fn wake(&mut self, row: u32) {
        for &place in &self.places[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize] {
            self.due[place as usize / RUN] |= 1 << (place as usize % RUN);
        }
    }

    /// Keeps of `runs` the batches that have an unsettled lane, and wakes the bodies of those lanes.
    #[inline]
    fn narrow_down(&mut self, batches: &[Batch<T>], rows: &[Eight<T>]) {
        let measured = std::mem::replace(&mut self.runs, std::mem::take(&mut self.spare));
        self.runs.clear();
        for index in Batches::of(&measured) {
            let mut lanes = self.lanes[index];
            if lanes == 0 {
                continue;
            }
            self.runs.push(index as u32..index as u32 + 1);
            while lanes != 0 {
                for ends in &batches[index].rows {
                    let row = ends[lanes.trailing_zeros() as usize];
                    if rows[row as usize].0[TRUE_MASS].widen() > 0.0 {
                        self.wake(row);
                    }
                }
                lanes &= lanes - 1;
            }
        }
        self.spare = measured;
    }

    /// Turns the batches that are due into `runs`, and counts them.
    fn schedule(&mut self, all: &[Range<u32>]) -> usize {
        self.runs.clear();
        for (due, run) in self.due.iter_mut().zip(all) {
            let mut bits = u32::from(std::mem::take(due));
            while bits != 0 {
                let carried: u32 = bits + (1 << bits.trailing_zeros());
                self.runs.push(run.start + bits.trailing_zeros()..run.start + carried.trailing_zeros());
                bits &= carried;
            }
        }
        self.runs.iter().map(ExactSizeIterator::len).sum()
    }
}

impl<T: Real> Tile<T> {
    fn index_rows(&mut self) {
        let ActiveSet { due, starts, places, .. } = &mut self.active;
        let (runs, batches) = (&self.contacts.runs, &self.contacts.batches);
        due.clear();
        due.resize(runs.len(), 0);
        // Each start is the cursor of the row before it until that is filled. Idle lanes count for row 0.
        let slots: usize = 2 * LANES * batches.len();
        let mut next = (slots - 2 * self.lane_of.len()) as u32;
        reserve(starts, self.degrees.len() + 1);
        starts.extend([0, 0]);
        starts.extend(self.degrees[1..].iter().map(|degree| {
            next += degree;
            next - degree
        }));
        resize(places, slots);
        for (run, first) in runs.iter().zip((0..).step_by(RUN)) {
            for (batch, place) in batches[run.start as usize..run.end as usize].iter().zip(first..) {
                for &row in batch.rows.as_flattened() {
                    let cursor = &mut starts[row as usize + 1];
                    places[*cursor as usize] = place;
                    *cursor += 1;
                }
            }
        }
    }

    /// Merges, and sweeps where that or the last pass has left contacts unsettled: anywhere, if the tile was merged. The totals are
    /// the batches that it measured again, those that it has, and the sum of all squared residuals, which keeps any NaN;
    /// and the largest that it found first.
    pub(super) fn settle(
        &mut self,
        level: Level,
        law: Law,
        stride: &Stride,
        inbox: &[Eight<T>],
        outbox: &mut [Eight<T>],
    ) {
        if self.active.starts.is_empty() {
            self.index_rows();
        }
        let Self { splits, sources, current, active, contacts, unmerged, .. } = self;
        dispatch!(level, simd => for split in splits.iter_mut() {
            let row = &mut current.rows[split.row as usize];
            if *unmerged {
                let old = std::mem::replace(row, split.merged(simd, sources, inbox));
                if above::<T, _>((row.load(simd) - old.load(simd)).abs(), splat::<T, _>(simd, 0.0)) != 0 {
                    active.wake(split.row);
                }
            }
            split.start = *row;
        });
        let mut measured = active.schedule(&contacts.runs);
        if !*unmerged {
            active.runs.clone_from(&contacts.runs);
        }

        let (batches, mut all, mut first): (usize, f64, Option<f64>) = (self.contacts.batches.len(), 0.0, None);
        for pass in 1.. {
            let residuals = self.measure(level, law, stride.settled, true);
            all += residuals.sums[0];
            first.get_or_insert(residuals.largest[0]);
            if residuals.largest[0] <= stride.settled {
                break;
            }
            self.active.narrow_down(&self.contacts.batches, &self.current.rows);
            self.step(level, stride, true);
            if pass == MOST_PASSES || measured > batches {
                break;
            }
            measured += self.active.schedule(&self.contacts.runs);
        }
        self.totals =
            Totals { sums: [measured as f64, batches as f64, all], largest: [first.unwrap_or(0.0), 0.0, 0.0] };
        self.post(level, true, outbox);
    }

    /// Turns x⁻ into x − x⁻, which lasts while x changes, or turns that back. The tile must be merged.
    pub(super) fn reflect_previous(&mut self, level: Level) {
        let (Point { impulses, rolls, rows }, current) = (&mut self.previous, &self.current);
        let parts = [
            (impulses.as_flattened_mut(), current.impulses.as_flattened()),
            (rolls.as_flattened_mut(), current.rolls.as_flattened()),
            (rows, &current.rows[..]),
        ];
        dispatch!(level, _simd => for (previous, current) in parts {
            previous.iter_mut().zip(current).for_each(|(previous, current)| *previous = current.zip(*previous, T::sub));
        });
    }
}
