use crate::judge::{assert_close, seeded};
use crate::piles::random;
use ccp_solvers::{SparseMatrix, Spike};
use proptest::prelude::*;

/// A random band whose diagonal is `dominance` times the sum of the rest of its row, with a right-hand side.
fn band(size: usize, reach: usize, dominance: f64, seed: u64) -> (SparseMatrix, Vec<f64>) {
    let (mut random, mut entries) = (random(seed), Vec::new());
    for row in 0..size {
        let columns = (row.saturating_sub(reach)..size.min(row + reach + 1)).filter(|&column| column != row);
        let others: Vec<_> = columns.map(|column| (row, column, random())).collect();
        let weight: f64 = others.iter().map(|entry| entry.2.abs()).sum();
        entries.extend(others.into_iter().chain([(row, row, dominance * (weight + 0.1))]));
    }
    (SparseMatrix::from_triplets(size, size, entries).unwrap(), (0..size).map(|_| random()).collect())
}

/// Dense Gauss-Jordan elimination with partial pivoting.
fn direct(matrix: &SparseMatrix, b: &[f64]) -> Vec<f64> {
    let size = b.len();
    let mut rows: Vec<Vec<f64>> = b.iter().map(|&b| [vec![0.0; size], vec![b]].concat()).collect();
    matrix.entries().for_each(|(row, column, value)| rows[row][column] = value);
    for j in 0..size {
        let best = (j..size).max_by(|&a, &b| rows[a][j].abs().total_cmp(&rows[b][j].abs())).unwrap();
        rows.swap(j, best);
        let pivot = rows[j].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|(i, _)| *i != j) {
            let factor = row[j] / pivot[j];
            row.iter_mut().zip(&pivot).for_each(|(x, pivot)| *x -= factor * pivot);
        }
    }
    (0..size).map(|i| rows[i][size] / rows[i][i]).collect()
}

fn solved(spike: Spike, b: &[f64]) -> Vec<f64> {
    let mut x = b.to_vec();
    spike.solve(&mut x);
    x
}

#[test]
fn truncation_is_exact_in_two_partitions_and_its_error_fades_as_more_of_them_grow() {
    let error = |size: usize, partitions: usize| {
        let (matrix, b) = band(size, 3, 1.0, 1);
        let found = solved(Spike::truncated(&matrix, partitions).unwrap(), &b);
        found.iter().zip(direct(&matrix, &b)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    };
    assert!(error(24, 2) < 1e-13 && error(24, 4) > 1e-6 && error(240, 4) < 1e-10);
}

#[test]
fn threads_change_no_bit() {
    let (matrix, b) = band(200, 4, 0.5, 2);
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| solved(Spike::full(&matrix, 5).unwrap(), &b))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_singular_or_oblong_matrix_is_refused() {
    let holed = SparseMatrix::from_triplets(9, 9, (0..9).filter(|&i| i != 4).map(|i| (i, i, 1.0))).unwrap();
    assert!(Spike::full(&holed, 2).unwrap_err().to_string().contains("singular at row 4"));
    let oblong = SparseMatrix::from_triplets(2, 3, []).unwrap();
    assert!(Spike::truncated(&oblong, 2).unwrap_err().to_string().contains("is 3; it must be 2"));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn full_spike_equals_a_direct_solve(
        size in 0..90usize, reach in 0..8usize, partitions in 0..9usize, dominance in 0.05..2.0, seed: u64,
    ) {
        let (matrix, b) = band(size, reach, dominance, seed);
        let expected = direct(&matrix, &b);
        let scale = expected.iter().fold(1.0, |most: f64, x| most.max(x.abs()));
        assert_close(&solved(Spike::full(&matrix, partitions).unwrap(), &b), &expected, 1e-9 * scale);
    }
}
