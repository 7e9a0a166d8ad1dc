//! A planned move, applied to one column of the records at a time.

use bytemuck::Pod;
use rayon::prelude::*;

use crate::Group;

/// In place of an old index: the record comes from another rank.
const ARRIVES: u32 = u32::MAX;
/// Fewer records are gathered faster than another thread wakes.
const RECORDS_PER_TASK: usize = 1 << 14;

/// Where each record goes, as [`Partition::plan`](crate::Partition::plan) decided.
#[derive(Clone, Debug)]
pub struct Migration {
    cuts: Vec<u64>,
    /// The new global index, by old local index.
    destinations: Vec<u64>,
    /// The old local index, by new local index.
    origins: Vec<u32>,
    /// For each receiver, the old local indices of what it gets.
    departures: Vec<(usize, Vec<u32>)>,
    /// For each sender, the new local indices of what it sends.
    arrivals: Vec<(usize, Vec<u32>)>,
}

impl Migration {
    pub(super) fn on_one_rank(order: Vec<u32>) -> Self {
        let mut destinations: Vec<u64> = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            destinations[old as usize] = new as u64;
        }
        let cuts: Vec<u64> = vec![0, order.len() as u64];
        Self { cuts, destinations, origins: order, departures: Vec::new(), arrivals: Vec::new() }
    }

    /// `order` lists our records by rising destination. Collective.
    pub(super) fn new(group: &Group, cuts: Vec<u64>, mut order: &[u32], destinations: Vec<u64>) -> Self {
        let count = cuts[group.rank() + 1] - cuts[group.rank()];
        expect_room(count);
        let mut origins = vec![ARRIVES; count as usize];
        let mut departures: Vec<(usize, Vec<u32>)> = Vec::new();
        let mut notices: Vec<(usize, Vec<u32>)> = Vec::new();
        for (rank, span) in cuts.windows(2).enumerate() {
            let theirs: &[u32];
            (theirs, order) = order.split_at(order.partition_point(|&old| destinations[old as usize] < span[1]));
            let new_index = |&old: &u32| (destinations[old as usize] - span[0]) as u32;
            if rank == group.rank() {
                theirs.iter().for_each(|old| origins[new_index(old) as usize] = *old);
            } else if !theirs.is_empty() {
                notices.push((rank, theirs.iter().map(new_index).collect()));
                departures.push((rank, theirs.to_vec()));
            }
        }
        Self { cuts, destinations, origins, departures, arrivals: group.exchange(notices) }
    }

    /// Moves one value a record, and returns this rank's new records' values in curve order. Collective.
    ///
    /// Each value goes straight to its final place, and only ranks that trade records wait for each other.
    ///
    /// # Panics
    /// If `column` is not as long as the keys that were planned with.
    pub fn apply<T: Pod + Send + Sync>(&self, group: &Group, column: &[T]) -> Vec<T> {
        assert_eq!(column.len(), self.destinations.len(), "a column needs one value for each planned record");
        for (to, records) in &self.departures {
            group.post(*to, &gather(column, records));
        }
        let mut moved = gather(column, &self.origins);
        for (from, places) in &self.arrivals {
            for (&place, value) in places.iter().zip(group.collect::<T>(*from)) {
                moved[place as usize] = value;
            }
        }
        moved
    }

    /// The new global index of a record that this rank held, whether it stays or leaves.
    #[inline]
    pub fn destination(&self, old_local_index: usize) -> u64 {
        self.destinations[old_local_index]
    }

    /// The global index at which each rank's run starts, and then the number of records.
    #[inline]
    pub fn cuts(&self) -> &[u64] {
        &self.cuts
    }

    /// The rank that holds a record after the move.
    ///
    /// # Panics
    /// If there is no such record.
    #[inline]
    pub fn owner(&self, global_index: u64) -> usize {
        let starts_passed = self.cuts.partition_point(|&cut| cut <= global_index);
        assert!(starts_passed < self.cuts.len(), "there is no record {global_index}");
        starts_passed - 1
    }
}

/// Leaves zeros for the records that arrive.
fn gather<T: Pod + Send + Sync>(column: &[T], records: &[u32]) -> Vec<T> {
    let value = |&record: &u32| column.get(record as usize).copied().unwrap_or_else(T::zeroed);
    records.par_iter().with_min_len(RECORDS_PER_TASK).map(value).collect()
}

pub(super) fn expect_room(records: u64) {
    assert!(records < ARRIVES.into(), "{records} records are too many for one rank; use more ranks");
}
