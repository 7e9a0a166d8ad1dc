use crate::judge::{assert_close, assert_every_stopping_rule_is_met, assert_obeys, ball, column, seeded, settings};
use crate::piles::{Pile, random};
use ccp_solvers::{
    Cones, Law, LinearSolver, Method, Preconditioner, Problem, Settings, SparseMatrix, Status, solve, solve_from,
};
use proptest::prelude::*;

const METHODS: [Method; 3] = [Method::Scip, Method::Pdip, Method::Newton];
const ALL: [Method; 7] =
    [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd, Method::Scip, Method::Pdip, Method::Newton];

#[track_caller]
fn velocities(problem: &Problem, settings: &Settings) -> Vec<f64> {
    let solution = solve(problem, settings).unwrap();
    assert!(solution.report.converged(), "{settings:?}: {:?}", solution.report);
    solution.velocities
}

fn scaled(matrix: &SparseMatrix, factor: f64) -> SparseMatrix {
    let entries = matrix.entries().map(|(row, column, value)| (row, column, factor * value));
    SparseMatrix::from_triplets(matrix.rows(), matrix.columns(), entries).unwrap()
}

/// A point of 1 kg between two facing walls that leave it `room` in all.
fn wedge(room: f64, friction: f64) -> Problem {
    let d = SparseMatrix::from_triplets(3, 6, (0..3).flat_map(|i| [(i, i, 1.0), (i, i + 3, -1.0)])).unwrap();
    let inverse_mass = SparseMatrix::from_triplets(3, 3, (0..3).map(|i| (i, i, 1.0))).unwrap();
    let b = vec![-1.0, 0.2, 0.0, 1.0 + room, -0.2, 0.0];
    Problem::from_factors(d, inverse_mass, b, Cones::friction([friction; 2]).unwrap()).unwrap()
}

#[test]
fn each_contact_of_a_tall_column_stops_all_that_is_above_it_in_few_iterations() {
    let expected: Vec<f64> = (0..300).flat_map(|i| [300.0 - f64::from(i), 0.0, 0.0]).collect();
    for method in METHODS {
        let solution = solve(&column(300), &settings(method, Law::Relaxed, 1e-11)).unwrap();
        assert_close(&solution.impulses, &expected, 1e-6);
        assert!(method == Method::Newton || solution.report.iterations < 40, "{method:?}: {:?}", solution.report);
    }
}

#[test]
fn every_linear_solver_and_preconditioner_leads_to_the_same_velocities() {
    use {LinearSolver as L, Preconditioner as P};
    let pile = Pile::new([3, 3, 3], &[0.3, 0.0, 0.7], 3);
    let expected = velocities(&pile.factors(), &settings(Method::Pgs, Law::Relaxed, 1e-11));
    let mut choices = vec![(L::Cholesky, P::Auto), (L::Spike, P::Auto), (L::Cg, P::Auto), (L::Cg, P::None)];
    choices.extend([(L::Bicgstab, P::BlockJacobi), (L::Bicgstab, P::None), (L::Auto, P::Spike)]);
    choices.extend(cfg!(feature = "faer").then_some((L::Lu, P::Auto)));
    for (linear_solver, preconditioner) in choices {
        for method in METHODS {
            let mut settings = settings(method, Law::Relaxed, 1e-8);
            (settings.linear_solver, settings.preconditioner) = (linear_solver, preconditioner);
            let solution = solve(&pile.factors(), &settings).unwrap();
            assert!(solution.report.converged(), "{settings:?}: {:?}", solution.report);
            assert_close(&solution.velocities, &expected, 1e-6);
            let direct = [L::Cholesky, L::Lu, L::Spike].contains(&linear_solver);
            assert_eq!(solution.report.inner_iterations == 0, direct, "{settings:?}");
        }
    }
}

#[test]
fn a_pile_that_is_deep_enough_for_supernodes_obeys_the_law() {
    let pile = Pile::new([8, 8, 7], &[0.4], 4);
    let solution = solve(&pile.factors(), &settings(Method::Scip, Law::Relaxed, 1e-9)).unwrap();
    assert_obeys(Law::Relaxed, &solution.impulses, &solution.velocities, &pile.friction, 1e-7);
    assert!(solution.report.iterations <= 30 && solution.report.inner_iterations == 0, "{:?}", solution.report);
}

#[test]
fn an_open_contact_bears_nothing_at_all() {
    let pile = Pile::new([3, 3, 3], &[0.0], 6);
    for method in METHODS {
        let solution = solve(&pile.factors(), &settings(method, Law::Relaxed, 1e-5)).unwrap();
        let contacts = solution.impulses.chunks(3).zip(solution.velocities.chunks(3));
        let open: Vec<&[f64]> = contacts.filter(|(_, u)| u[0] > 1e-3).map(|(x, _)| x).collect();
        assert!(open.len() > 5 && open.iter().all(|x| *x == [0.0; 3]), "{method:?}: {open:?}");
    }
}

#[test]
fn the_published_steps_converge_too_but_take_longer() {
    let problem = Pile::new([3, 3, 3], &[0.3], 6).factors();
    let mut settings = settings(Method::Scip, Law::Relaxed, 1e-5);
    settings.polish = false;
    let fast = solve(&problem, &settings).unwrap();
    settings.predictor_corrector = false;
    let plain = solve(&problem, &settings).unwrap();
    assert!(fast.report.converged() && plain.report.converged() && fast.report.iterations < plain.report.iterations);
    assert_close(&plain.velocities, &fast.velocities, 1e-3);
}

#[test]
fn spike_saves_most_krylov_iterations() {
    let problem = Pile::new([2, 2, 20], &[0.3], 7).factors();
    let inner = |preconditioner| {
        let mut settings = settings(Method::Pdip, Law::Relaxed, 1e-4);
        (settings.linear_solver, settings.preconditioner) = (LinearSolver::Bicgstab, preconditioner);
        let report = solve(&problem, &settings).unwrap().report;
        assert!(report.converged());
        report.inner_iterations
    };
    let counts = [Preconditioner::Spike, Preconditioner::BlockJacobi, Preconditioner::None].map(inner);
    assert!(4 * counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
}

#[test]
fn the_units_do_not_matter() {
    let pile = Pile::new([2, 2, 3], &[0.5, 0.0], 8);
    let expected = velocities(&pile.factors(), &settings(Method::Pgs, Law::Relaxed, 1e-11));
    for (speed, mass) in [(1e-18, 1.0), (1e-18, 1e-9), (1e6, 1e9), (1.0, 1e-18)] {
        let b = pile.b.iter().map(|b| speed * b).collect();
        let problem = Pile { b, inverse_mass: scaled(&pile.inverse_mass, 1.0 / mass), ..pile.clone() }.factors();
        for method in [Method::Auto, Method::Scip, Method::Pdip, Method::Newton] {
            let found = velocities(&problem, &settings(method, Law::Relaxed, 1e-10 * speed));
            assert_close(&found.iter().map(|u| u / speed).collect::<Vec<_>>(), &expected, 1e-7);
        }
    }
}

#[test]
fn a_wedged_body_is_infeasible_and_one_that_just_fits_is_not() {
    for method in [Method::Auto, Method::Scip, Method::Pdip, Method::Newton] {
        for (law, friction) in [(Law::Relaxed, 0.0), (Law::Relaxed, 0.5), (Law::Coulomb, 0.5)] {
            let status = |room| solve(&wedge(room, friction), &settings(method, law, 1e-8)).unwrap().report.status;
            let expected = [Status::Infeasible, Status::Infeasible, Status::Converged, Status::Converged];
            assert_eq!([-1.0, -1e-3, 0.0, 1e-3].map(status), expected, "{method:?} {law:?} {friction}");
        }
    }
}

#[test]
fn coulombs_law_sees_an_unsymmetric_matrix_as_it_is() {
    let pile = Pile::new([2, 2, 2], &[0.4], 9);
    let (a, mut random) = (pile.a(), random(9));
    let skewed = a.entries().map(|(row, column, value)| (row, column, value * (1.0 + 2e-3 * random())));
    let a = SparseMatrix::from_triplets(a.rows(), a.rows(), skewed).unwrap();
    let problem = Problem::from_matrix(a.clone(), pile.b.clone(), pile.cones()).unwrap();
    for method in ALL {
        let impulses = solve(&problem, &settings(method, Law::Coulomb, 1e-9)).unwrap().impulses;
        let mut u = vec![0.0; a.rows()];
        a.multiply(&impulses, &mut u);
        u.iter_mut().zip(&pile.b).for_each(|(u, b)| *u += b);
        assert_obeys(Law::Coulomb, &impulses, &u, &pile.friction, 1e-7);
    }
}

#[test]
fn every_stopping_rule_can_be_met() {
    assert_every_stopping_rule_is_met(&METHODS, 1e-5);
}

#[test]
fn the_iteration_limit_holds_and_the_best_iterate_is_returned() {
    let problem = Pile::new([3, 3, 3], &[0.3], 1).factors();
    for method in [Method::Auto, Method::Scip, Method::Pdip, Method::Newton] {
        for limit in [1, 2, 5] {
            let mut settings = settings(method, Law::Relaxed, 1e-12);
            settings.max_iterations = limit;
            let report = solve(&problem, &settings).unwrap().report;
            assert_eq!((report.status, report.iterations), (Status::IterationLimit, limit), "{method:?}");
            assert!(report.history.iter().all(|&residual| report.residual <= residual), "{method:?}: {report:?}");
        }
    }
}

#[test]
fn a_start_that_is_a_solution_takes_no_iterations() {
    for method in METHODS {
        let settings = settings(method, Law::Relaxed, 1e-9);
        let report = solve_from(&ball([-1.0, 0.7, 0.0], 0.5), &settings, &[1.0, -0.2, 0.0]).unwrap().report;
        assert_eq!((report.status, report.iterations), (Status::Converged, 0));
    }
}

#[test]
fn a_linear_solver_that_would_be_ignored_or_cannot_work_is_refused() {
    use {LinearSolver as L, Preconditioner as P};
    let operator = Pile::new([1, 1, 2], &[0.1], 0).operator();
    for (method, linear_solver, preconditioner, complaint) in [
        (Method::Pgj, L::Cg, P::Auto, "linear_solver is cg; it must be auto unless"),
        (Method::Auto, L::Auto, P::BlockJacobi, "preconditioner is block-jacobi; it must be auto unless"),
        (Method::Scip, L::Cholesky, P::Spike, "with a direct linear solver"),
        (Method::Scip, L::Cg, P::Spike, "needs a symmetric one"),
        (Method::Scip, L::Cholesky, P::Auto, "the entries of A are not at hand"),
        (Method::Pdip, L::Auto, P::Spike, "the entries of A are not at hand"),
    ] {
        let mut settings = settings(method, Law::Relaxed, 1e-8);
        (settings.linear_solver, settings.preconditioner) = (linear_solver, preconditioner);
        let error = solve(&operator, &settings).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn all_methods_agree_on_the_velocities_under_the_relaxed_law(seed: u64, friction in 0.0..1.2, height in 1..4usize) {
        let pile = Pile::new([2, 3, height], &[friction, 0.0, 0.3], seed);
        let expected = velocities(&pile.factors(), &settings(Method::Scip, Law::Relaxed, 1e-11));
        for method in ALL {
            let solution = solve(&pile.factors(), &settings(method, Law::Relaxed, 1e-10)).unwrap();
            assert_obeys(Law::Relaxed, &solution.impulses, &solution.velocities, &pile.friction, 1e-8);
            assert_close(&solution.velocities, &expected, 1e-6);
        }
        for method in METHODS {
            for problem in [pile.matrix(), pile.operator()] {
                assert_close(&velocities(&problem, &settings(method, Law::Relaxed, 1e-9)), &expected, 1e-6);
            }
        }
    }

    #[test]
    fn all_methods_obey_coulombs_law(seed: u64, friction in 0.0..0.6) {
        let pile = Pile::new([2, 2, 2], &[friction, 0.0, 0.3], seed);
        for method in ALL {
            let solution = solve(&pile.factors(), &settings(method, Law::Coulomb, 1e-9)).unwrap();
            prop_assert!(solution.report.converged(), "{method:?}: {:?}", solution.report.status);
            assert_obeys(Law::Coulomb, &solution.impulses, &solution.velocities, &pile.friction, 1e-7);
        }
    }
}
