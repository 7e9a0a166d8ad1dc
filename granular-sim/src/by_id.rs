//! Brings together the records of all ranks that are about the same id.

use partition::Group;
use rayon::prelude::*;

/// Sends each record to a rank that its first number picks, and returns those that arrive, in order. Collective.
pub(crate) fn meet<const N: usize>(group: &Group, records: impl IntoIterator<Item = [u64; N]>) -> Vec<[u64; N]> {
    let mut outgoing: Vec<(usize, Vec<[u64; N]>)> = (0..group.size()).map(|rank| (rank, Vec::new())).collect();
    for record in records {
        // Ids that step by the number of ranks must spread too.
        let hash: u64 = record[0].wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        outgoing[((hash * group.size() as u64) >> 32) as usize].1.push(record);
    }
    outgoing.retain(|(_, records)| !records.is_empty());
    let mut arrivals = group.exchange(outgoing).into_iter().map(|(_, records)| records);
    let mut all = arrivals.next().unwrap_or_default();
    all.extend(arrivals.flatten());
    all.par_sort_unstable();
    all
}
