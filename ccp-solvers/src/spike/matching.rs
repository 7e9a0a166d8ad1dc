//! The permutation of rows that makes the product of the diagonal's magnitudes largest.
//!
//! That is the cheapest perfect matching for the costs log(max of the row / |a|), found by shortest augmenting paths.

use crate::SparseMatrix;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Returns the row to put at each place of the diagonal. An `Err` is a row that no permutation gives a diagonal entry.
pub(super) fn heavy_diagonal(matrix: &SparseMatrix) -> Result<Vec<usize>, usize> {
    let size = matrix.rows();
    let largest: Vec<f64> = (0..size).map(|row| matrix.row(row).iter().fold(0.0, |a, x| x.1.abs().max(a))).collect();
    let mut owners = vec![None; size];
    let mut matches = vec![None; size];
    for row in 0..size {
        let heaviest = matrix.row(row).iter().filter(|entry| entry.1 != 0.0 && entry.1.abs() == largest[row]);
        let free = heaviest.map(|entry| entry.0).filter(|&column| owners[column].is_none());
        if let Some(column) = free.min_by_key(|column| column.abs_diff(row)) {
            (owners[column], matches[row]) = (Some(row), Some(column));
        }
    }
    // With these prices no cost is negative, and those of the matching are zero.
    let (mut row_prices, mut column_prices) = (vec![0.0; size], vec![0.0; size]);
    let mut distances = vec![f64::INFINITY; size];
    let mut reached_from: Vec<usize> = vec![0; size];
    for start in 0..size {
        if matches[start].is_some() {
            continue;
        }
        // The bits of numbers that are not negative sort as the numbers do.
        let mut queue: BinaryHeap<Reverse<(u64, usize)>> = BinaryHeap::new();
        let mut settled: Vec<usize> = Vec::new();
        let (mut row, mut distance): (usize, f64) = (start, 0.0);
        let end: usize = loop {
            for &(column, value) in matrix.row(row).iter().filter(|entry| entry.1 != 0.0) {
                let cost = libm::log(largest[row] / value.abs()) - row_prices[row] - column_prices[column];
                if distance + cost.max(0.0) < distances[column] {
                    (distances[column], reached_from[column]) = (distance + cost.max(0.0), row);
                    queue.push(Reverse((distances[column].to_bits(), column)));
                }
            }
            let current = |&Reverse((bits, column)): &Reverse<(u64, usize)>| bits == distances[column].to_bits();
            let Reverse((_, column)) = std::iter::from_fn(|| queue.pop()).find(current).ok_or(start)?;
            distance = distances[column];
            settled.push(column);
            match owners[column] {
                Some(owner) => row = owner,
                None => break column,
            }
        };
        row_prices[start] += distance;
        for &column in &settled {
            column_prices[column] -= distance - distances[column];
            if let Some(owner) = owners[column] {
                row_prices[owner] += distance - distances[column];
            }
        }
        let mut freed = Some(end);
        while let Some(column) = freed {
            owners[column] = Some(reached_from[column]);
            freed = matches[reached_from[column]].replace(column);
        }
        let queued = queue.into_iter().map(|Reverse((_, column))| column);
        queued.chain(settled).for_each(|column| distances[column] = f64::INFINITY);
    }
    Ok(owners.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    /// The largest product over all ways to give the columns from `column` on a row each.
    fn best(a: &[f64], column: usize, taken: u32) -> f64 {
        let free = (0..6).filter(|row| taken >> row & 1 == 0);
        free.map(|row| a[6 * row + column].abs() * best(a, column + 1, taken | 1 << row))
            .reduce(f64::max)
            .unwrap_or(1.0)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_permutation_has_a_heavier_diagonal(a in prop::collection::vec(prop_oneof![Just(0.0), -9.0..9.0], 36)) {
            let matrix = SparseMatrix::from_triplets(6, 6, (0..36).map(|i| (i / 6, i % 6, a[i]))).unwrap();
            let product = |rows: Vec<usize>| (0..6).map(|j| f64::abs(a[6 * rows[j] + j])).product::<f64>();
            let (found, expected) = (heavy_diagonal(&matrix).map_or(0.0, product), best(&a, 0, 0));
            prop_assert!((found - expected).abs() <= 1e-12 * expected);
        }
    }
}
