//! Takes the mass matrix out of a problem: by its square root where it falls into small groups of rows, as that of
//! rigid bodies does, and otherwise by a sparse factorisation.

use crate::blocks::BlockMatrix;
use crate::linear::analysis::Analysis;
use crate::linear::block_lu::BlockLu;
use crate::small::triples_mut;
use crate::{ProblemError, SparseMatrix};

/// The most rows in a group whose root is taken densely.
const LARGEST_GROUP: usize = 24;
/// Entries that differ by less than this share of the diagonal count as equal.
const ROUNDING: f64 = 1e-13;

/// Returns L with L Lᵀ = `inverse_mass`, or `None` if that is unsymmetric or couples many rows.
///
/// A zero row, as of a fixed body, gives a zero row.
pub(crate) fn root(inverse_mass: &SparseMatrix) -> Result<Option<SparseMatrix>, ProblemError> {
    by_groups(inverse_mass, "the inverse mass", cholesky)
}

/// Returns L with L Lᵀ = `mass`⁻¹, or `None` if that is unsymmetric or couples many rows.
pub(crate) fn inverse_root(mass: &SparseMatrix) -> Result<Option<SparseMatrix>, ProblemError> {
    by_groups(mass, "the mass matrix", |a, size| {
        cholesky(a, size)?;
        let factor = a.to_vec();
        a.fill(0.0);
        // Row j of L is column j of the factor's inverse.
        for (j, row) in a.chunks_mut(size).enumerate() {
            for i in j..size {
                let pivot = Some(factor[i * size + i]).filter(|&pivot| pivot > 0.0).ok_or(i)?;
                row[i] = (f64::from(i == j) - (j..i).map(|k| factor[i * size + k] * row[k]).sum::<f64>()) / pivot;
            }
        }
        Ok(())
    })
}

/// Returns Hᵀ M⁻¹ H and Hᵀ M⁻¹ f for any regular M, such as that of an elastic body.
pub(crate) fn condense(
    mass: &SparseMatrix,
    h_transposed: &SparseMatrix,
    f: &[f64],
) -> Result<(SparseMatrix, Vec<f64>), ProblemError> {
    let (size, rows) = (mass.rows(), h_transposed.rows());
    let padded: usize = size.next_multiple_of(3);
    let matrix = BlockMatrix::square(&SparseMatrix::gather(
        padded,
        padded,
        mass.entries().chain((size..padded).map(|i| (i, i, 1.0))),
    ));
    let mut factor = BlockLu::new(&matrix.pattern, &Analysis::new(&matrix.pattern));
    factor
        .factor(&matrix, false)
        .map_err(|block| ProblemError::Singular { what: "the mass matrix", row: 3 * block })?;
    let respond = |force: &mut dyn Iterator<Item = (usize, f64)>| -> Vec<f64> {
        let (mut v, mut u) = (vec![0.0; padded], vec![0.0; rows]);
        force.for_each(|(row, value)| v[row] = value);
        factor.solve(triples_mut(&mut v));
        h_transposed.multiply(&v[..size], &mut u);
        u
    };
    let mut triplets: Vec<(usize, usize, f64)> = Vec::new();
    for column in 0..rows {
        let u = respond(&mut h_transposed.row(column).iter().copied());
        triplets
            .extend(u.into_iter().enumerate().filter(|entry| entry.1 != 0.0).map(|(row, value)| (row, column, value)));
    }
    Ok((SparseMatrix::from_triplets(rows, rows, triplets)?, respond(&mut f.iter().copied().enumerate())))
}

/// Replaces each group's dense matrix by what `change` makes of it. An `Err` from that is the row at fault.
fn by_groups(
    matrix: &SparseMatrix,
    what: &'static str,
    change: impl Fn(&mut [f64], usize) -> Result<(), usize>,
) -> Result<Option<SparseMatrix>, ProblemError> {
    let mirror = matrix.transpose();
    let mut places = vec![None; matrix.rows()];
    let mut triplets: Vec<(usize, usize, f64)> = Vec::new();
    let (mut group, mut dense): (Vec<usize>, Vec<f64>) = (Vec::new(), Vec::new());
    for first in 0..matrix.rows() {
        if places[first].is_some() {
            continue;
        }
        places[first] = Some(0);
        group.clear();
        group.push(first);
        let mut size: usize = 0;
        while let Some(&row) = group.get(size) {
            for &(column, value) in matrix.row(row).iter().chain(mirror.row(row)) {
                if value != 0.0 && places[column].is_none() {
                    places[column] = Some(group.len());
                    group.push(column);
                }
            }
            size += 1;
            if size > LARGEST_GROUP {
                return Ok(None);
            }
        }
        dense.clear();
        dense.resize(size * size, 0.0);
        for (i, &row) in group.iter().enumerate() {
            for &(column, value) in matrix.row(row).iter().filter(|entry| entry.1 != 0.0) {
                dense[i * size + places[column].expect("a group holds its neighbours")] = value;
            }
        }
        let pairs = || (0..size).flat_map(|i| (0..size).map(move |j| (i, j)));
        let scale = |i: usize, j: usize| -> f64 { (dense[i * size + i] * dense[j * size + j]).abs().sqrt() };
        if pairs().any(|(i, j)| (dense[i * size + j] - dense[j * size + i]).abs() > ROUNDING * scale(i, j)) {
            return Ok(None);
        }
        change(&mut dense, size).map_err(|i| ProblemError::NotPositive { what, row: group[i] })?;
        triplets.extend(pairs().map(|(i, j)| (group[i], group[j], dense[i * size + j])).filter(|entry| entry.2 != 0.0));
    }
    Ok(Some(SparseMatrix::gather(matrix.rows(), matrix.rows(), triplets.iter().copied())))
}

/// Overwrites a positive semidefinite matrix, stored by rows, with its lower Cholesky factor.
fn cholesky(a: &mut [f64], size: usize) -> Result<(), usize> {
    for j in 0..size {
        let reduced = |a: &[f64], i: usize| -> f64 {
            a[i * size + j] - (0..j).map(|k| a[i * size + k] * a[j * size + k]).sum::<f64>()
        };
        let (pivot, noise) = (reduced(a, j), ROUNDING * a[j * size + j].abs());
        let coupled = |i: usize| -> bool { reduced(a, i).powi(2) > noise * a[i * size + i].abs() };
        if pivot < -noise || (pivot <= noise && (j + 1..size).any(coupled)) {
            return Err(j);
        }
        let scale = if pivot > noise { 1.0 / pivot.sqrt() } else { 0.0 };
        for i in 0..size {
            a[i * size + j] = if i < j { 0.0 } else { scale * reduced(a, i) };
        }
    }
    Ok(())
}
