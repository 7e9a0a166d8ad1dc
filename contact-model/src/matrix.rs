//! Three by three matrices as plain arrays of rows, for the public signatures and the per-contact code.

/// Three rows of three.
pub type Matrix = [[f64; 3]; 3];

#[inline(always)]
pub(crate) fn times(matrix: &Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

#[inline(always)]
pub(crate) fn transposed(matrix: &Matrix) -> Matrix {
    std::array::from_fn(|row| [matrix[0][row], matrix[1][row], matrix[2][row]])
}

#[inline(always)]
pub(crate) fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let columns: Matrix = transposed(right);
    left.map(|row| times(&columns, row))
}
