//! A parallel sample sort for keys that are nearly in order.
//!
//! Evenly spaced keys split the curve into buckets of a few hundred items. An item usually shares the bucket of the one
//! before it, so finding it takes two comparisons, and the scatter writes almost in sequence. Each bucket is then
//! sorted in cache as plain integers. Any order of input is sorted in O(n log n), with 4 bytes an item beside the result.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use crate::Key;

/// The mean number of items in a bucket.
const BUCKET: usize = 256;
/// Fewer items than this are not worth handing to another thread.
const TASK: usize = 4096;
/// Each chunk counts every bucket, so their number bounds the serial prefix sum.
const MAX_CHUNKS: usize = 32;

/// The permutation that sorts by `(key, tie)`: element k is the index of the k-th item. Equal items keep their order.
///
/// # Panics
/// If the slices differ in length, or hold 2³² items or more.
pub fn sort_order(keys: &[Key], ties: &[u64]) -> Vec<u32> {
    assert_eq!(keys.len(), ties.len(), "each key needs one tie-breaker");
    assert!(u32::try_from(keys.len()).is_ok(), "{} keys are too many for 32-bit indices", keys.len());
    let (mut order, starts) = distribute(keys);
    Items { keys, ties }.sort_buckets(&mut order, &starts);
    order
}

/// Returns the indices grouped by bucket, ascending in each, and where each bucket starts, followed by the total.
fn distribute(keys: &[Key]) -> (Vec<u32>, Vec<u32>) {
    let mut splitters: Vec<Key> = keys.iter().step_by(BUCKET).skip(1).copied().collect();
    splitters.extend([Key::from_bits(0), Key::from_bits(u64::MAX)]);
    splitters.par_sort_unstable();
    splitters.dedup();

    let chunk_len = keys.len().div_ceil(rayon::current_num_threads().min(MAX_CHUNKS)).max(TASK);
    let mut chunks: Vec<Chunk> = keys.par_chunks(chunk_len).map(|keys| Chunk::classify(keys, &splitters)).collect();

    let mut starts: Vec<u32> = vec![0; splitters.len()];
    let mut total: u32 = 0;
    for (bucket, end) in starts[1..].iter_mut().enumerate() {
        for chunk in &mut chunks {
            total += std::mem::replace(&mut chunk.cursors[bucket], total);
        }
        *end = total;
    }

    // Chunks write disjoint places. Relaxed atomics let them share the array at the cost of plain stores.
    let order: Vec<AtomicU32> = (0..keys.len()).into_par_iter().with_min_len(TASK).map(|_| AtomicU32::new(0)).collect();
    chunks.into_par_iter().enumerate().for_each(|(number, Chunk { buckets, mut cursors })| {
        for (index, bucket) in (number * chunk_len..).zip(buckets) {
            let cursor = &mut cursors[bucket as usize];
            order[*cursor as usize].store(index as u32, Relaxed);
            *cursor += 1;
        }
    });
    (order.into_iter().map(AtomicU32::into_inner).collect(), starts)
}

/// One thread's share of the input.
struct Chunk {
    /// The bucket of each item.
    buckets: Vec<u32>,
    /// For each bucket, first how many of the items it gets, then where the next one goes.
    cursors: Vec<u32>,
}

impl Chunk {
    /// Bucket b holds the keys from `splitters[b]` up to the next splitter; the last one includes its end.
    fn classify(keys: &[Key], splitters: &[Key]) -> Self {
        let starts = &splitters[..splitters.len() - 1];
        let mut cursors: Vec<u32> = vec![0; starts.len()];
        let (mut guess, mut last_miss): (usize, usize) = (0, 0);
        let buckets = keys.iter().map(|&key| {
            let mut bucket = guess;
            if key < splitters[guess] || key >= splitters[guess + 1] {
                bucket = starts.partition_point(|&start| start <= key) - 1;
                // One miss is an item that moved; two alike mean that the input has reached another bucket.
                guess = if bucket == last_miss { bucket } else { guess };
                last_miss = bucket;
            }
            cursors[bucket] += 1;
            bucket as u32
        });
        Self { buckets: buckets.collect(), cursors }
    }
}

#[derive(Clone, Copy)]
struct Items<'a> {
    keys: &'a [Key],
    ties: &'a [u64],
}

impl Items<'_> {
    /// Sorts each bucket of `order`, which begins at `starts[0]`.
    fn sort_buckets(self, order: &mut [u32], starts: &[u32]) {
        let offset = |bucket: usize| (starts[bucket] - starts[0]) as usize;
        if order.len() > TASK && starts.len() > 2 {
            let middle = starts.len() / 2;
            let (low, high) = order.split_at_mut(offset(middle));
            rayon::join(|| self.sort_buckets(low, &starts[..=middle]), || self.sort_buckets(high, &starts[middle..]));
        } else {
            let mut words: Vec<u64> = vec![0; order.len()];
            for bucket in 1..starts.len() {
                let indices = &mut order[offset(bucket - 1)..offset(bucket)];
                self.sort(indices, &mut words[..indices.len()]);
            }
        }
    }

    /// Sorts ascending `indices` by packing key, tie and position into one word each.
    ///
    /// Within a bucket, keys and ties vary in few bits. If they do not fit, the lowest are dropped, and each run that
    /// is left undecided is sorted again on its own, narrower range.
    fn sort(self, indices: &mut [u32], words: &mut [u64]) {
        if indices.len() < 2 {
            return;
        }
        let key = |index: u32| self.keys[index as usize].to_bits();
        let tie = |index: u32| self.ties[index as usize];
        let (least_key, key_bits) = spread(indices.iter().map(|&index| key(index)));
        let (least_tie, tie_bits) = spread(indices.iter().map(|&index| tie(index)));
        let place_bits = (indices.len() - 1).ilog2() + 1;
        let kept_key_bits = key_bits.min(u64::BITS - place_bits);
        let kept_tie_bits = tie_bits.min(u64::BITS - place_bits - kept_key_bits);

        for (place, (word, &index)) in words.iter_mut().zip(&*indices).enumerate() {
            let high = (key(index) - least_key) >> (key_bits - kept_key_bits);
            let low = (tie(index) - least_tie).unbounded_shr(tie_bits - kept_tie_bits);
            *word = (high << kept_tie_bits | low) << place_bits | place as u64;
        }
        if words.len() > TASK {
            words.par_sort_unstable();
        } else {
            words.sort_unstable();
        }
        let places: u64 = (1 << place_bits) - 1;
        let sorted: Vec<u32> = words.iter().map(|word| indices[(word & places) as usize]).collect();
        indices.copy_from_slice(&sorted);

        if (kept_key_bits, kept_tie_bits) != (key_bits, tie_bits) {
            let mut start: usize = 0;
            for run in words.chunk_by_mut(|a, b| a >> place_bits == b >> place_bits) {
                if run.len() > 1 {
                    self.sort(&mut indices[start..start + run.len()], run);
                }
                start += run.len();
            }
        }
    }
}

/// The least of the values, and the bits needed for any value's distance from it.
fn spread(values: impl Iterator<Item = u64>) -> (u64, u32) {
    let (least, most): (u64, u64) = values.fold((u64::MAX, 0), |(least, most), x| (least.min(x), most.max(x)));
    (least, u64::BITS - (most - least).leading_zeros())
}
