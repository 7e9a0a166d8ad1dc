//! What we take from other crates: fill-reducing orders, supernodal Cholesky, and sparse LU with partial pivoting.

use super::analysis::Analysis;
use crate::blocks::{BlockMatrix, Pattern};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{self, LltRef, SymbolicCholesky, SymmetricOrdering};
use faer::sparse::linalg::lu::{self, LuRef, NumericLu, SymbolicLu};
use faer::sparse::linalg::{SupernodalThreshold, amd};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};

/// Threads pay from this many products of blocks in a factorisation.
const THREADED_PRODUCTS: f64 = 2e7;

pub(super) fn minimum_degree(pattern: &Pattern) -> Vec<usize> {
    let size = pattern.rows();
    let (mut order, mut steps): (Vec<usize>, Vec<usize>) = (vec![0; size], vec![0; size]);
    let graph = SymbolicSparseColMatRef::new_checked(size, size, &pattern.starts, None, &pattern.columns);
    let mut scratch = MemBuffer::new(amd::order_scratch::<usize>(size, pattern.columns.len()));
    match amd::order(&mut order, &mut steps, graph, amd::Control::default(), MemStack::new(&mut scratch)) {
        Ok(_) => order,
        Err(_) => (0..size).collect(),
    }
}

pub(super) fn dissection(pattern: &Pattern) -> Option<Vec<usize>> {
    let narrow = |values: &[usize]| -> Option<Vec<i32>> { values.iter().map(|&x| x.try_into().ok()).collect() };
    let (starts, columns) = (narrow(&pattern.starts)?, narrow(&pattern.columns)?);
    let order = feral_metis::metis_order(&feral_metis::CscPattern::new(pattern.rows(), &starts, &columns)?).ok()?;
    Some(order.into_iter().map(|row| row as usize).collect())
}

fn threads(analysis: &Analysis) -> Par {
    if analysis.products > THREADED_PRODUCTS && rayon::current_num_threads() > 1 { Par::rayon(0) } else { Par::Seq }
}

/// A matrix of blocks, as scalars in compressed columns.
struct Columns {
    starts: Vec<usize>,
    rows: Vec<usize>,
    /// For each entry, 9 times the place of its block plus its place in that block.
    sources: Vec<usize>,
    values: Vec<f64>,
}

impl Columns {
    fn new(pattern: &Pattern, keep: impl Fn(usize, usize) -> bool) -> Self {
        let mirrors = pattern.transpose(pattern.rows()).1;
        let mut columns = Self { starts: vec![0], rows: Vec::new(), sources: Vec::new(), values: Vec::new() };
        for column in 0..3 * pattern.rows() {
            for place in pattern.places(column / 3) {
                for row in (0..3).map(|i| 3 * pattern.columns[place] + i).filter(|&row| keep(row, column)) {
                    columns.rows.push(row);
                    columns.sources.push(9 * mirrors[place] + 3 * (row % 3) + column % 3);
                }
            }
            columns.starts.push(columns.rows.len());
        }
        columns
    }

    fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        let size = self.starts.len() - 1;
        SymbolicSparseColMatRef::new_checked(size, size, &self.starts, None, &self.rows)
    }

    fn filled(&mut self, matrix: &BlockMatrix) -> SparseColMatRef<'_, usize, f64> {
        self.values.clear();
        self.values.extend(self.sources.iter().map(|&source| matrix.values[source / 9].at(source % 9 / 3, source % 3)));
        SparseColMatRef::new(self.pattern(), &self.values)
    }
}

pub(super) struct Cholesky {
    columns: Columns,
    symbolic: SymbolicCholesky<usize>,
    values: Vec<f64>,
    scratch: MemBuffer,
    threads: Par,
}

impl Cholesky {
    /// `None` if the memory is not there.
    pub fn new(pattern: &Pattern, analysis: &Analysis) -> Option<Self> {
        let columns = Columns::new(pattern, |row, column| row <= column);
        let expand = |blocks: &[usize]| -> Vec<usize> { blocks.iter().flat_map(|&i| 3 * i..3 * i + 3).collect() };
        let (order, steps) = (expand(&analysis.order), expand(&analysis.steps));
        let ordering = SymmetricOrdering::Custom(faer::perm::PermRef::new_checked(&order, &steps, order.len()));
        let options = cholesky::CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            ..Default::default()
        };
        let symbolic = cholesky::factorize_symbolic_cholesky(columns.pattern(), Side::Upper, ordering, options).ok()?;
        let threads = threads(analysis);
        let needs = symbolic.factorize_numeric_llt_scratch::<f64>(threads, Default::default());
        let scratch = MemBuffer::try_new(needs.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq))).ok()?;
        let mut values: Vec<f64> = Vec::new();
        values.try_reserve_exact(symbolic.len_val()).ok()?;
        values.resize(symbolic.len_val(), 0.0);
        Some(Self { columns, symbolic, values, scratch, threads })
    }

    /// `None` if the matrix is not positive definite.
    pub fn factor(&mut self, matrix: &BlockMatrix) -> Option<()> {
        let (matrix, stack) = (self.columns.filled(matrix), MemStack::new(&mut self.scratch));
        let (plain, options) = (Default::default(), Default::default());
        let factor = self.symbolic.factorize_numeric_llt(
            &mut self.values,
            matrix,
            Side::Upper,
            plain,
            self.threads,
            stack,
            options,
        );
        factor.ok().map(drop)
    }

    pub fn solve(&mut self, x: &mut [f64]) {
        let factor = LltRef::new(&self.symbolic, &self.values);
        factor.solve_in_place_with_conj(Conj::No, as_column(x), Par::Seq, MemStack::new(&mut self.scratch));
    }
}

pub(super) struct Lu {
    columns: Columns,
    symbolic: SymbolicLu<usize>,
    numeric: NumericLu<usize, f64>,
    scratch: MemBuffer,
    threads: Par,
}

impl Lu {
    /// `None` if the memory is not there.
    pub fn new(pattern: &Pattern, analysis: &Analysis) -> Option<Self> {
        let columns = Columns::new(pattern, |_, _| true);
        let symbolic: SymbolicLu<usize> = lu::factorize_symbolic_lu(columns.pattern(), Default::default()).ok()?;
        let threads = threads(analysis);
        let needs = symbolic.factorize_numeric_lu_scratch::<f64>(threads, Default::default());
        let scratch = MemBuffer::try_new(needs.or(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq))).ok()?;
        Some(Self { columns, symbolic, numeric: NumericLu::new(), scratch, threads })
    }

    /// A matrix that is singular only by its values passes, and its solutions are not finite.
    pub fn factor(&mut self, matrix: &BlockMatrix) -> Option<()> {
        let (matrix, stack) = (self.columns.filled(matrix), MemStack::new(&mut self.scratch));
        self.symbolic
            .factorize_numeric_lu(&mut self.numeric, matrix, self.threads, stack, Default::default())
            .ok()
            .map(drop)
    }

    pub fn solve(&mut self, x: &mut [f64]) {
        let factor = LuRef::new_unchecked(&self.symbolic, &self.numeric);
        factor.solve_in_place_with_conj(Conj::No, as_column(x), Par::Seq, MemStack::new(&mut self.scratch));
    }
}

fn as_column(x: &mut [f64]) -> MatMut<'_, f64> {
    let size = x.len();
    MatMut::from_column_major_slice_mut(x, size, 1)
}
