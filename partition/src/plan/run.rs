//! One rank's records, seen in curve order without moving them.

use std::ops::{Add, Range};

use bytemuck::{Pod, Zeroable};
use morton::Key;
use rayon::prelude::*;

/// Where a record stands in the global order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    key: u64,
    id: u64,
}

/// All that a plan needs to know of a record.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub place: Place,
    pub weight: u64,
}

/// A number of records and their weight.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Load {
    pub count: u64,
    pub weight: u64,
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { count: self.count + other.count, weight: self.weight + other.weight }
    }
}

/// An argument named `at` is a position in curve order; a record is an index into the caller's slices.
pub(super) struct Run<'a> {
    keys: &'a [Key],
    ids: &'a [u64],
    weights: &'a [u32],
    order: Vec<u32>,
}

impl<'a> Run<'a> {
    pub fn sort(keys: &'a [Key], ids: &'a [u64], weights: &'a [u32]) -> Self {
        let lengths = [keys.len(), ids.len(), weights.len()];
        assert!(lengths == [keys.len(); 3], "keys, ids and weights differ in length: {lengths:?}");
        super::migration::expect_room(keys.len() as u64);
        Self { keys, ids, weights, order: morton::sort_order(keys, ids) }
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn into_order(self) -> Vec<u32> {
        self.order
    }

    pub fn record(&self, at: usize) -> usize {
        self.order[at] as usize
    }

    pub fn place(&self, at: usize) -> Place {
        self.place_of(self.record(at))
    }

    pub fn entry(&self, at: usize) -> Entry {
        Entry { place: self.place(at), weight: self.weight_of(self.record(at)) }
    }

    pub fn load(&self, stretch: Range<usize>) -> Load {
        let records: &[u32] = &self.order[stretch];
        Load {
            count: records.len() as u64,
            weight: records.iter().map(|&record| self.weight_of(record as usize)).sum(),
        }
    }

    pub fn count_below(&self, place: Place) -> usize {
        self.order.partition_point(|&record| self.place_of(record as usize) < place)
    }

    pub fn count_up_to(&self, place: Place) -> usize {
        self.order.partition_point(|&record| self.place_of(record as usize) <= place)
    }

    fn place_of(&self, record: usize) -> Place {
        Place { key: self.keys[record].to_bits(), id: self.ids[record] }
    }

    fn weight_of(&self, record: usize) -> u64 {
        self.weights[record].max(1).into()
    }
}

/// The indices of `entries` in curve order. The stable sort merges the senders' sorted runs as they stand.
pub(super) fn merge_order(entries: &[Entry]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.par_sort_by_key(|&index| entries[index].place);
    order
}
