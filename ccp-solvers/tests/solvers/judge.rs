//! What the tests share: settings, small problems, and the laws written out without any projection.

use ccp_solvers::{Cones, Law, Method, Problem, Settings, SparseMatrix, Stopping, solve};
use proptest::test_runner::{Config, RngSeed};

use crate::piles::Pile;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn settings(method: Method, law: Law, tolerance: f64) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.law, settings.tolerance, settings.max_iterations) = (method, law, tolerance, 200_000);
    settings
}

/// A ball of 1 kg on a floor, whose contact point would move at `velocity`.
pub fn ball(velocity: [f64; 3], friction: f64) -> Problem {
    let a = SparseMatrix::from_triplets(3, 3, [(0, 0, 1.0), (1, 1, 3.5), (2, 2, 3.5)]).unwrap();
    Problem::from_matrix(a, velocity.to_vec(), Cones::friction([friction]).unwrap()).unwrap()
}

/// A column of `count` points of 1 kg on a floor, all falling at 1 m/s. Contact i is below point i.
pub fn column(count: usize) -> Problem {
    let rows = 3 * count;
    let d = (0..rows).map(|i| (i, i, 1.0)).chain((3..rows).map(|i| (i - 3, i, -1.0)));
    let d = SparseMatrix::from_triplets(rows, rows, d).unwrap();
    let inverse_mass = SparseMatrix::from_triplets(rows, rows, (0..rows).map(|i| (i, i, 1.0))).unwrap();
    let b = (0..rows).map(|i| -f64::from(i == 0)).collect();
    Problem::from_factors(d, inverse_mass, b, Cones::friction(vec![0.3; count]).unwrap()).unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "entry {i} is {a}, not {b}");
    }
}

/// Checks that no contact pulls, closes, exceeds its friction or dissipates less than it could.
#[track_caller]
pub fn assert_obeys(law: Law, impulses: &[f64], velocities: &[f64], friction: &[f64], tolerance: f64) {
    for (i, ((x, u), mu)) in impulses.chunks(3).zip(velocities.chunks(3)).zip(friction).enumerate() {
        let slip = u[1].hypot(u[2]);
        let opening = if law == Law::Relaxed { u[0] - mu * slip } else { u[0] };
        let lost = x[1] * u[1] + x[2] * u[2] + mu * x[0] * slip;
        let faults = [-x[0], x[1].hypot(x[2]) - mu * x[0], -opening, x[0].min(opening), lost / (1.0 + x[0])];
        assert!(faults.iter().all(|&fault| fault <= tolerance), "contact {i}: {x:?}, {u:?}, {faults:?}");
    }
}

/// Solves a pile to each rule but the default one, and checks that the answer obeys the law to `tolerance`.
#[track_caller]
pub fn assert_every_stopping_rule_is_met(methods: &[Method], tolerance: f64) {
    let pile = Pile::new([2, 2, 3], &[0.3, 0.0], 5);
    for stopping in [Stopping::Relative, Stopping::PublishedMean, Stopping::PublishedMax] {
        for &method in methods {
            let mut settings = settings(method, Law::Relaxed, 1e-9);
            settings.stopping = stopping;
            let solution = solve(&pile.factors(), &settings).unwrap();
            assert!(solution.report.converged(), "{method:?} {stopping:?}");
            assert_obeys(Law::Relaxed, &solution.impulses, &solution.velocities, &pile.friction, tolerance);
        }
    }
}
