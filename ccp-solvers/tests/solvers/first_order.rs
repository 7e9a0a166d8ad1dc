use crate::judge::{assert_close, assert_every_stopping_rule_is_met, assert_obeys, ball, column, seeded, settings};
use crate::piles::Pile;
use ccp_solvers::{Law, Method, Status, Stopping, solve, solve_from};
use proptest::prelude::*;

const METHODS: [Method; 4] = [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd];

#[test]
fn one_contact_sticks_slides_or_opens_as_on_paper() {
    // Sliding under the relaxed law: u_n = μ u_t, so γ_n − 1 = μ (4 − 3.5 μ γ_n).
    let lifted = 3.0 / 1.875;
    let cases = [
        ([-1.0, 0.7, 0.0], 0.5, Law::Relaxed, [1.0, -0.2, 0.0]),
        ([-1.0, 0.0, 0.7], 0.5, Law::Coulomb, [1.0, 0.0, -0.2]),
        ([-1.0, 4.0, 0.0], 0.5, Law::Coulomb, [1.0, -0.5, 0.0]),
        ([-1.0, 4.0, 0.0], 0.5, Law::Relaxed, [lifted, -0.5 * lifted, 0.0]),
        ([1.0, 4.0, 0.0], 0.5, Law::Coulomb, [0.0; 3]),
        ([-1.0, 4.0, 0.0], 0.0, Law::Relaxed, [1.0, 0.0, 0.0]),
        ([1.0, 0.0, 0.0], 0.0, Law::Relaxed, [0.0; 3]),
    ];
    for method in METHODS.into_iter().chain([Method::Scip, Method::Pdip, Method::Newton]) {
        for (velocity, friction, law, impulse) in cases {
            let solution = solve(&ball(velocity, friction), &settings(method, law, 1e-11)).unwrap();
            assert!(solution.report.converged(), "{method:?} {law:?} {velocity:?}: {:?}", solution.report);
            assert_close(&solution.impulses, &impulse, 1e-9);
        }
    }
}

#[test]
fn each_contact_of_a_column_stops_all_that_is_above_it() {
    let expected: Vec<f64> = (0..10).flat_map(|i| [10.0 - f64::from(i), 0.0, 0.0]).collect();
    for method in METHODS {
        assert_close(&solve(&column(10), &settings(method, Law::Relaxed, 1e-11)).unwrap().impulses, &expected, 1e-8);
    }
}

#[test]
fn a_sweep_is_the_published_update() {
    // Two points: A_nn = [[1, -1], [-1, 2]] and b_n = (-1, 0), so η = (1, 1/2).
    let after_one = |method, omega, rho, symmetric| {
        let mut settings = settings(method, Law::Relaxed, 0.0);
        (settings.max_iterations, settings.omega, settings.rho, settings.symmetric) = (1, Some(omega), rho, symmetric);
        let impulses = solve(&column(2), &settings).unwrap().impulses;
        [impulses[0], impulses[3]]
    };
    assert_eq!(after_one(Method::Pgj, 0.5, 1.0, false), [0.5, 0.0]);
    assert_eq!(after_one(Method::Pgj, 0.5, 0.5, false), [0.25, 0.0]);
    assert_eq!(after_one(Method::Pgs, 1.0, 1.0, false), [1.0, 0.5]);
    assert_eq!(after_one(Method::Pgs, 0.5, 1.0, false), [0.5, 0.125]);
    assert_eq!(after_one(Method::Pgs, 1.0, 0.5, false), [0.5, 0.125]);
    assert_eq!(after_one(Method::Pgs, 1.0, 1.0, true), [1.5, 0.5]);
}

#[test]
fn each_stopping_rule_reports_its_own_measure() {
    // One sweep leaves γ_n = (1, 1/2) and u_n = (-1/2, 0); half a sweep leaves γ_n = (1/2, 1/8) and u_n = (-5/8, -1/4).
    let measured = |stopping, omega| {
        let mut settings = settings(Method::Pgs, Law::Relaxed, 0.0);
        (settings.max_iterations, settings.stopping, settings.omega) = (1, stopping, Some(omega));
        solve(&column(2), &settings).unwrap().report.residual
    };
    assert_close(&[measured(Stopping::Velocity, 1.0), measured(Stopping::Relative, 1.0)], &[0.5, 0.5], 1e-15);
    assert_close(&[measured(Stopping::Relative, 0.5)], &[0.625f64.hypot(0.25)], 1e-15);
    assert_close(&[measured(Stopping::PublishedMean, 1.0)], &[0.5 / 0.3], 1e-15);

    // Too large an impulse is feasible, and leaves only a gap: γ_n = (8, 4) and u_n = (3, 0).
    for (stopping, gap) in [(Stopping::PublishedMean, 12.0), (Stopping::PublishedMax, 24.0)] {
        let mut settings = settings(Method::Pgj, Law::Relaxed, 0.0);
        (settings.max_iterations, settings.stopping, settings.omega) = (1, stopping, Some(1e-300));
        assert_eq!(solve_from(&column(2), &settings, &[8.0, 0.0, 0.0, 4.0, 0.0, 0.0]).unwrap().report.residual, gap);
    }
}

#[test]
fn every_stopping_rule_leads_to_the_solution() {
    assert_every_stopping_rule_is_met(&METHODS, 1e-6);
}

#[test]
fn no_tolerance_takes_exactly_the_iterations_asked_for() {
    for method in METHODS {
        let mut settings = settings(method, Law::Relaxed, 0.0);
        settings.max_iterations = 17;
        let report = solve(&column(10), &settings).unwrap().report;
        assert_eq!((report.iterations, report.status), (17, Status::IterationLimit));
        assert_eq!(report.history.last(), Some(&report.residual));
    }
}

#[test]
fn apgd_without_restarts_keeps_converging() {
    let mut settings = settings(Method::Apgd, Law::Relaxed, 1e-7);
    (settings.restart, settings.max_iterations) = (false, 20_000);
    for seed in 1..4 {
        let pile = Pile::new([4, 4, 4], &[0.25], seed);
        let solution = solve(&pile.factors(), &settings).unwrap();
        assert!(solution.report.converged(), "{:?} after {}", solution.report.residual, solution.report.iterations);
        assert_obeys(Law::Relaxed, &solution.impulses, &solution.velocities, &pile.friction, 1e-5);
    }
}

#[test]
fn too_long_a_jacobi_step_is_not_called_converged() {
    let mut settings = settings(Method::Pgj, Law::Relaxed, 1e-8);
    (settings.omega, settings.max_iterations) = (Some(4.0), 2000);
    assert!(!solve(&Pile::new([3, 3, 3], &[0.5], 1).factors(), &settings).unwrap().report.converged());
}

#[test]
fn a_warm_start_at_the_solution_takes_one_iteration() {
    let problem = Pile::new([3, 3, 3], &[0.4], 2).factors();
    let exact = solve(&problem, &settings(Method::Auto, Law::Relaxed, 1e-11)).unwrap();
    for method in METHODS {
        let report = solve_from(&problem, &settings(method, Law::Relaxed, 1e-8), &exact.impulses).unwrap().report;
        assert!(report.converged() && report.iterations == 1, "{method:?}: {report:?}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_three_forms_of_a_problem_give_the_same_velocities(seed: u64, friction in 0.0..0.8) {
        let pile = Pile::new([2, 2, 2], &[friction, 0.0, 0.3], seed);
        let expected = solve(&pile.factors(), &settings(Method::Pgs, Law::Relaxed, 1e-10)).unwrap();
        assert_obeys(Law::Relaxed, &expected.impulses, &expected.velocities, &pile.friction, 1e-8);
        for problem in [pile.factors(), pile.matrix(), pile.operator()] {
            for method in [Method::Auto, Method::Pgj, Method::Apgd] {
                let solution = solve(&problem, &settings(method, Law::Relaxed, 1e-10)).unwrap();
                assert_close(&solution.velocities, &expected.velocities, 1e-6);
            }
        }
    }
}
