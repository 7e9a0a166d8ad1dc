//! Three by three matrices as plain arrays of rows.

/// Three rows of three.
pub type Matrix = [[f64; 3]; 3];

/// `matrix` times `vector`.
#[inline(always)]
pub fn times(matrix: &Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

/// The transpose.
#[inline(always)]
pub fn transposed(matrix: &Matrix) -> Matrix {
    std::array::from_fn(|row| [matrix[0][row], matrix[1][row], matrix[2][row]])
}

/// `left` times `right`.
#[inline(always)]
pub fn product(left: &Matrix, right: &Matrix) -> Matrix {
    let columns = transposed(right);
    left.map(|row| times(&columns, row))
}
