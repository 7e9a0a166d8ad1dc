use crate::judge::{assert_close, ball, seeded, settings};
use crate::piles::{Pile, random};
use ccp_solvers::{Cones, Law, Method, Problem, Settings, SparseMatrix, solve, solve_from};
use proptest::prelude::*;

fn dense(matrix: &SparseMatrix) -> Vec<Vec<f64>> {
    let mut rows = vec![vec![0.0; matrix.columns()]; matrix.rows()];
    matrix.entries().for_each(|(row, column, value)| rows[row][column] = value);
    rows
}

fn identity(size: usize) -> SparseMatrix {
    SparseMatrix::from_triplets(size, size, (0..size).map(|i| (i, i, 1.0))).unwrap()
}

#[test]
fn bad_data_is_refused_by_name() {
    let one = || Cones::friction([0.5]).unwrap();
    let negative = SparseMatrix::from_triplets(3, 3, [(0, 0, 1.0), (1, 1, -1.0)]).unwrap();
    let refusals = [
        (Cones::friction([0.1, -0.5]).unwrap_err(), "contact 1 has friction -0.5"),
        (Cones::friction([f64::NAN]).unwrap_err(), "contact 0 has friction NaN"),
        (SparseMatrix::from_triplets(2, 3, [(2, 0, 1.0)]).unwrap_err(), "row 2, column 0 lies outside"),
        (SparseMatrix::from_triplets(2, 3, [(1, 0, f64::INFINITY)]).unwrap_err(), "inf in row 1"),
        (Problem::from_matrix(identity(4), vec![0.0; 3], one()).unwrap_err(), "rows of A is 4; it must be 3"),
        (Problem::from_matrix(identity(3), vec![0.0; 2], one()).unwrap_err(), "length of b is 2"),
        (Problem::from_matrix(identity(3), vec![0.0, f64::NAN, 0.0], one()).unwrap_err(), "b has NaN in row 1"),
        (Problem::from_matrix(negative.clone(), vec![0.0; 3], one()).unwrap_err(), "A is not positive at row 1"),
        (
            Problem::from_factors(identity(3), negative, vec![0.0; 3], one()).unwrap_err(),
            "mass is not positive at row 1",
        ),
    ];
    for (error, expected) in refusals {
        assert!(error.to_string().contains(expected), "{error}");
    }
    let error = solve_from(&ball([0.0; 3], 0.1), &Settings::default(), &[0.0]).unwrap_err();
    assert_eq!(error.to_string(), "the length of the warm start is 1; it must be 3");
}

#[test]
fn gauss_seidel_refuses_an_operator() {
    let error = solve(&Pile::new([1, 1, 2], &[0.1], 0).operator(), &settings(Method::Pgs, Law::Relaxed, 1e-8));
    assert!(error.unwrap_err().to_string().contains("no rows"));
}

#[test]
fn no_contacts_are_solved_at_once() {
    let problem = Problem::from_matrix(identity(0), Vec::new(), Cones::friction([]).unwrap()).unwrap();
    for method in [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd, Method::Scip, Method::Pdip, Method::Newton] {
        assert!(solve(&problem, &settings(method, Law::Relaxed, 1e-8)).unwrap().report.converged());
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn sparse_products_equal_dense_ones(triplets in prop::collection::vec((0..5usize, 0..7usize, -4..4i32), 0..40)) {
        let mut sums = vec![vec![0.0; 7]; 5];
        triplets.iter().for_each(|&(row, column, value)| sums[row][column] += f64::from(value));
        let a = SparseMatrix::from_triplets(5, 7, triplets.iter().map(|&(i, j, value)| (i, j, value.into()))).unwrap();
        prop_assert_eq!(&dense(&a), &sums);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let gram: Vec<Vec<f64>> = sums.iter().map(|row| sums.iter().map(|other| dot(row, other)).collect()).collect();
        prop_assert_eq!(&dense(&a.product(&a.transpose())), &gram);
        let mut y = [1.0; 5];
        a.multiply(&sums[0], &mut y);
        prop_assert_eq!(&y[..], &gram[0]);
    }

    #[test]
    fn a_mass_matrix_acts_as_its_inverse_whether_rigid_or_elastic(seed: u64, chain in 1..48usize) {
        // Rows are linked in chains, of which the long ones are factored as sparse matrices.
        let (pile, mut random) = (Pile::new([2, 2, 2], &[0.3], seed), random(seed));
        let links = (1..48).filter(|i| i % chain > 0).flat_map(|i| [(i, i - 1, -1.0), (i - 1, i, -1.0)]);
        let mass = SparseMatrix::from_triplets(48, 48, links.chain((0..48).map(|i| (i, i, 3.0)))).unwrap();
        let [x, v] = [pile.b.len(), 48].map(|size| (0..size).map(|_| random()).collect::<Vec<f64>>());
        // The force f = M v − H γ makes v the answer.
        let (mut f, mut pushed, mut u) = (vec![0.0; 48], vec![0.0; 48], x.clone());
        mass.multiply(&v, &mut f);
        pile.d.multiply(&x, &mut pushed);
        pile.d.transpose().multiply(&v, &mut u);
        f.iter_mut().zip(pushed).for_each(|(f, pushed)| *f -= pushed);
        u.iter_mut().zip(&pile.b).for_each(|(u, w)| *u += w);
        let problem = Problem::from_mass(mass, pile.d.clone(), f, pile.b.clone(), pile.cones()).unwrap();
        assert_close(&problem.velocities(&x).unwrap(), &u, 1e-11);
    }

    #[test]
    fn factors_act_as_their_product_for_any_inverse_mass(seed: u64, reach in 1..40usize, rank in 0..4usize) {
        // Groups of `reach` rows, each a sum of `rank` outer products, so most are singular.
        let mut pile = Pile::new([2, 2, 2], &[0.3], seed);
        let mut random = random(seed);
        let places = (0..48).flat_map(|row| (0..rank).map(move |k| (row, row / reach * 4 + k)));
        let half = SparseMatrix::from_triplets(48, 192, places.map(|(i, j)| (i, j, random()))).unwrap();
        pile.inverse_mass = half.product(&half.transpose());
        let x: Vec<f64> = pile.b.iter().map(|_| random()).collect();
        assert_close(&pile.factors().velocities(&x).unwrap(), &pile.matrix().velocities(&x).unwrap(), 1e-9);
    }
}
