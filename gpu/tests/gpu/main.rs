//! The kernels against the CPU's, on whichever adapter there is. Mesa's lavapipe will do.

mod tangle;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ccp_solvers::{Law, Method, Status, Stopping};
use contact_model::tiled::ContactSolver;
use gpu::{Error, Options, Precision, Solver};
use tangle::{Kind, Tangle, settings};

const ALL_KINDS: [Kind; 3] = [Kind::Round, Kind::Rolling, Kind::Shaped];

fn open(edit: impl FnOnce(&mut Options)) -> Result<Solver, Error> {
    let mut options = Options::default();
    edit(&mut options);
    Solver::open(&options)
}

/// Compiling the kernels takes longer than most tests, so they share a solver for each precision.
fn shared(precision: Precision) -> MutexGuard<'static, Solver> {
    fn solver(precision: Precision) -> Mutex<Solver> {
        Mutex::new(open(|options| options.precision = Some(precision)).unwrap())
    }
    static DOUBLE: LazyLock<Mutex<Solver>> = LazyLock::new(|| solver(Precision::Double));
    static SINGLE: LazyLock<Mutex<Solver>> = LazyLock::new(|| solver(Precision::Single));
    (if precision == Precision::Double { &DOUBLE } else { &SINGLE }).lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn every_method_and_precision_finds_the_velocities_that_the_cpu_does() {
    let tangle = Tangle::new(&ALL_KINDS, 12, false, 1);
    let exact = tangle.on_cpu(&settings(Method::Auto, 1e-12, 100_000));
    assert!(exact.report.converged());
    for (precision, tolerance) in [(Precision::Double, 1e-8), (Precision::Single, 1e-4)] {
        for method in [Method::Auto, Method::Apgd, Method::Pgs, Method::Pgj] {
            let tolerance = if matches!(method, Method::Pgs | Method::Pgj) { 1e-4 } else { tolerance };
            let mut settings = settings(method, tolerance, 2000);
            settings.symmetric = precision == Precision::Single;
            let found = tangle.on_gpu(&mut shared(precision), &settings);
            let distance = found.distance(&exact);
            assert!(found.report.converged() && distance < 100.0 * tolerance, "{method:?}, {precision:?}: {distance}");
            assert_eq!(found.report.history.len() as u64, found.report.iterations);
        }
    }
}

#[test]
fn the_residual_reported_is_the_one_that_the_cpu_measures_under_either_law() {
    for (precision, tolerance) in [(Precision::Double, 1e-7), (Precision::Single, 2e-5)] {
        for law in [Law::Relaxed, Law::Coulomb] {
            let (tangle, mut solver) = (Tangle::new(&ALL_KINDS, 12, false, 2), shared(precision));
            let mut settings = settings(Method::Auto, tolerance, 2000);
            settings.law = law;
            let report = tangle.on_gpu(&mut solver, &settings).report;
            let residual = tangle.warmed(&solver).residual(&settings);
            assert!(report.converged() && report.residual <= tolerance, "{law:?}, {precision:?}: {}", report.residual);
            assert!((residual - report.residual).abs() < 1e-11, "{residual} and {}", report.residual);
        }
    }
}

#[test]
fn springs_and_strengths_give_the_velocities_of_the_cpu() {
    let (tangle, mut settings) = (Tangle::new(&ALL_KINDS, 12, false, 1), settings(Method::Auto, 1e-9, 3000));
    settings.least_iterations = 5;
    let (rigid, tangle) = (tangle.on_cpu(&settings), tangle.softened());
    let (want, got) = (tangle.on_cpu(&settings), tangle.on_gpu(&mut shared(Precision::Double), &settings));
    assert!(got.report.converged() && got.distance(&want) < 1e-6, "{}", got.distance(&want));
    assert!(want.distance(&rigid) > 1e-2);
}

/// A Jacobi sweep does not depend on how contacts are grouped, so here even the iterates must agree.
#[test]
fn jacobi_methods_take_the_steps_of_the_cpu_under_every_rule() {
    let tangle = Tangle::new(&ALL_KINDS, 30, false, 3);
    for stopping in [Stopping::Velocity, Stopping::PublishedMean, Stopping::PublishedMax] {
        for (method, omega, law) in [
            (Method::Pgj, None, Law::Coulomb),
            (Method::Pgj, Some(0.3), Law::Relaxed),
            (Method::Apgd, None, Law::Relaxed),
        ] {
            let mut settings = settings(method, 0.02, 60);
            (settings.stopping, settings.omega, settings.law, settings.rho) = (stopping, omega, law, 0.8);
            let (want, got) = (tangle.on_cpu(&settings), tangle.on_gpu(&mut shared(Precision::Double), &settings));
            assert_eq!((got.report.status, got.report.iterations), (want.report.status, want.report.iterations));
            assert!(got.distance(&want) < 1e-10, "{method:?}, {stopping:?}: {}", got.distance(&want));
            for (got, want) in got.report.history.iter().zip(&want.report.history) {
                assert!((got - want).abs() < 1e-10, "{method:?}, {stopping:?}: {got} and {want}");
            }
        }
    }
}

#[test]
fn the_device_decides_as_the_host_would() {
    let (tangle, mut solver) = (Tangle::new(&[Kind::Round], 130, false, 4), shared(Precision::Double));
    for (method, law) in [(Method::Auto, Law::Coulomb), (Method::Apgd, Law::Relaxed), (Method::Pgs, Law::Relaxed)] {
        let mut settings = settings(method, 1e-7, 120);
        (settings.law, settings.symmetric) = (law, true);
        solver.load(&tangle.job(&settings)).unwrap();
        let report = solver.solve_sweep_by_sweep(&tangle.job(&settings)).unwrap();
        let want = tangle.answer(report, &mut *solver);
        let got = tangle.on_gpu(&mut solver, &settings);
        assert_eq!(got.report.iterations, want.report.iterations, "{method:?}");
        assert!(got.distance(&want) < 1e-11, "{method:?}: {}", got.distance(&want));
    }
}

/// If two contacts of a colour shared a body, one's impulse would be missing from its velocity, and so from the residual.
#[test]
fn a_body_with_more_contacts_than_colours_or_a_group_loses_no_impulse() {
    let (tangle, mut solver) = (Tangle::new(&[Kind::Round], 300, true, 5), shared(Precision::Double));
    let settings = settings(Method::Auto, 0.0, 10);
    let (first, reported) = (tangle.residual(&settings), tangle.on_gpu(&mut solver, &settings).report.residual);
    assert!((tangle.warmed(&solver).residual(&settings) - reported).abs() < 1e-11 && reported < 0.5 * first);
}

#[test]
fn buffers_that_are_split_give_the_same_bits_as_whole_ones_and_so_does_a_second_run() {
    let (tangle, settings) = (Tangle::new(&[Kind::Round; 3], 200, false, 6), settings(Method::Auto, 1e-9, 40));
    let want = tangle.on_gpu(&mut shared(Precision::Double), &settings);
    assert!(tangle.on_gpu(&mut shared(Precision::Double), &settings) == want);
    // Even the answer fills more than one.
    let mut split = open(|options| options.largest_buffer = Some(78_000)).unwrap();
    assert!(tangle.on_gpu(&mut split, &settings) == want);
}

#[test]
fn single_precision_serves_any_units() {
    let (mut solver, unit) = (shared(Precision::Single), settings(Method::Auto, 1e-4, 5000));
    let want = Tangle::new(&[Kind::Round], 60, false, 7).on_cpu(&unit);
    for (mass, speed) in [(1e-30, 1e-20), (1e25, 1e20)] {
        let tangle = Tangle::new(&[Kind::Round], 60, false, 7).scaled(mass, speed);
        let mut found = tangle.on_gpu(&mut solver, &settings(Method::Auto, 1e-4 * speed, 5000));
        found.changes.iter_mut().for_each(|change| *change /= speed);
        assert!(found.report.converged() && found.distance(&want) < 1e-2);
    }
}

#[test]
fn single_precision_never_claims_a_tolerance_that_it_cannot_resolve() {
    for tolerance in [1e-6, 5e-7, 3e-7, 1e-9] {
        let (tangle, mut solver) = (Tangle::new(&[Kind::Round], 20, false, 8), shared(Precision::Single));
        let settings = settings(Method::Auto, tolerance, 150);
        let report = tangle.on_gpu(&mut solver, &settings).report;
        assert_eq!(report.converged(), tangle.warmed(&solver).residual(&settings) <= tolerance);
        assert!(report.iterations <= 150 && (tolerance > 1e-9 || !report.converged()));
    }
}

#[test]
fn a_step_that_is_too_long_is_reported_as_diverged() {
    let mut settings = settings(Method::Pgj, 1e-6, 100_000);
    settings.omega = Some(1e4);
    for precision in [Precision::Double, Precision::Single] {
        let report = Tangle::new(&[Kind::Round], 60, true, 9).on_gpu(&mut shared(precision), &settings).report;
        assert_eq!(report.status, Status::Diverged);
    }
}

#[test]
fn what_a_gpu_cannot_do_is_refused_by_name() {
    let (tangle, mut solver) = (Tangle::new(&[Kind::Round], 5, false, 0), shared(Precision::Single));
    let mut refusal = |method, stopping| {
        let mut settings = settings(method, 1e-3, 10);
        settings.stopping = stopping;
        solver.load(&tangle.job(&settings)).unwrap_err().to_string()
    };
    assert!(refusal(Method::Scip, Stopping::Velocity).starts_with("method is scip; it must be auto, pgj, pgs or apgd"));
    assert!(refusal(Method::Auto, Stopping::Relative).starts_with("stopping is relative"));
    assert!(refusal(Method::Auto, Stopping::PublishedMax).starts_with("stopping is published-max"));
    let missing = open(|options| options.adapter = Some("abacus".to_owned())).unwrap_err().to_string();
    assert!(missing.starts_with("no adapter matches `abacus`") && missing.contains(&solver.adapter().name));
}

#[test]
fn too_little_memory_and_a_lost_device_are_errors() {
    let [small, large] = [20, 2000].map(|size| Tangle::new(&[Kind::Round], size, false, 10));
    let settings = settings(Method::Auto, 1e-3, 1000);
    let mut solver = open(|options| options.memory = Some(1 << 20)).unwrap();
    let error = solver.load(&large.job(&settings)).unwrap_err();
    assert!(matches!(error, Error::Memory { needed, .. } if needed > 1 << 20), "{error}");
    assert!(small.on_gpu(&mut solver, &settings).report.converged());

    solver.lose_device();
    for _ in 0..2 {
        let error = solver.load(&small.job(&settings)).and_then(|()| solver.solve(&small.job(&settings))).unwrap_err();
        assert!(matches!(error, Error::Lost { .. }), "{error}");
    }
}
