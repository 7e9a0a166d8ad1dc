use ccp_solvers::backend::{Length, Order, Sweep};
use ccp_solvers::{Law, Method, Report, Settings, Stopping, iterate, solve};
use contact_model::tiled::{BodyImpulse, Constraint, ContactSolver, Member, OneRank, Precision, Source, System};
use contact_model::{Assembly, Contact, Inertia, RigidBody, SimdLevel};
use proptest::prelude::*;

use crate::pile::Pile;

const METHODS: [Method; 4] = [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd];
const SINGLE: Precision = Precision::Single { mass_unit: 0.5 };

fn settings(method: Method, tolerance: f64, max_iterations: u64) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.tolerance, settings.max_iterations) = (method, tolerance, max_iterations);
    settings
}

fn run(pile: &Pile, settings: &Settings, simd: SimdLevel, precision: Precision) -> (Report, Vec<BodyImpulse>) {
    let mut system = pile.system(simd, precision);
    let report = iterate(&mut *system.backend(&pile.layout, &OneRank), settings).unwrap();
    let mut body_impulses = vec![BodyImpulse::default(); pile.bodies.len() - 1];
    system.body_impulses(&pile.layout, &OneRank, &mut body_impulses);
    (report, body_impulses)
}

/// The same problem with spheres of radius 1 and a step of 1. Only arms and gaps matter, so all centres coincide.
fn general(pile: &Pile) -> Assembly {
    let body = |round: &Member| {
        let mut body = RigidBody::new(Inertia::sphere(1.0 / round.inverse_mass, 1.0), [0.0; 3]);
        (body.velocity, body.spin) = (round.velocity, round.rim_velocity);
        body
    };
    let contact = |round: &Constraint| {
        Contact::new(
            round.members.map(|body| body as usize),
            [round.normal, round.normal.map(|x| -x)],
            round.normal,
            round.friction,
        )
    };
    Assembly::new(
        &pile.bodies.iter().map(body).collect::<Vec<_>>(),
        &pile.contacts.iter().map(contact).collect::<Vec<_>>(),
        1.0,
    )
    .unwrap()
}

/// Solves the general form, and returns the report and each body's velocities.
fn reference(pile: &Pile, settings: &Settings) -> (Report, Vec<[[f64; 3]; 2]>) {
    let assembly = general(pile);
    let mut bias = assembly.bias();
    // Coinciding centres make every gap −2.
    bias.chunks_mut(3).zip(&pile.contacts).for_each(|(rows, contact)| rows[0] += 2.0 + contact.slack);
    let problem = ccp_solvers::Problem::from_factors(
        assembly.jacobian().unwrap(),
        assembly.inverse_mass().unwrap(),
        bias,
        assembly.cones(),
    );
    let solution = solve(&problem.unwrap(), settings).unwrap();
    (solution.report, assembly.velocities(&solution.impulses))
}

fn difference(pile: &Pile, body_impulses: &[BodyImpulse], velocities: &[[[f64; 3]; 2]]) -> f64 {
    let mut largest: f64 = 0.0;
    for ((body, total), [velocity, spin]) in pile.bodies.iter().zip(body_impulses).zip(velocities) {
        for axis in 0..3 {
            let linear = body.velocity[axis] + body.inverse_mass * total.linear[axis] - velocity[axis];
            let angular = body.rim_velocity[axis] + 2.5 * body.inverse_mass * total.angular[axis] - spin[axis];
            assert!(linear.is_finite() && angular.is_finite());
            largest = largest.max(linear.abs()).max(angular.abs());
        }
    }
    largest
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn every_method_tiling_and_precision_finds_the_velocities_of_the_general_form(seed: u64, tile_size in 1_usize..80) {
        let pile = Pile::new(4, tile_size, seed);
        let (_, velocities) = reference(&pile, &settings(Method::Apgd, 1e-11, 100_000));
        for method in METHODS {
            for (precision, tolerance) in [(Precision::Double, 1e-10), (SINGLE, 1e-4)] {
                let (report, body_impulses) = run(&pile, &settings(method, tolerance, 100_000), SimdLevel::best(), precision);
                prop_assert!(report.converged(), "{method:?} in {precision:?}");
                prop_assert!(difference(&pile, &body_impulses, &velocities) < 100.0 * tolerance, "{method:?} in {precision:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn settling_reports_the_whole_residual_and_sweeps_go_on_from_it(seed: u64, tile_size in 8_usize..150, coulomb: bool) {
        let (pile, law) = (Pile::new(5, tile_size, seed), if coulomb { Law::Coulomb } else { Law::Relaxed });
        let mut system = pile.system(SimdLevel::best(), Precision::Double);
        let mut backend = system.backend(&pile.layout, &OneRank);
        let mut sweep = Sweep::new(Order::Forward, Length::Safe, law);
        (sweep.momentum, sweep.settled) = (0.5, 1e-3);
        let unsettled: Vec<_> = (0..5).map(|_| backend.sweep(&sweep).unsettled).collect();
        prop_assert!(unsettled.iter().all(|&share| share > 0.0 && share <= 1.0), "{unsettled:?}");

        let residual = (0..2000).map(|_| backend.settle(&sweep).unwrap()).find(|&residual| residual <= 1e-3);
        prop_assert_eq!(residual, Some(backend.velocity_residual(law)));

        // The momentum from before must still move impulses and velocities alike, or this ends elsewhere.
        sweep.law = Law::Relaxed;
        prop_assert!((0..100_000).any(|_| backend.sweep(&sweep).change < 1e-11));
        drop(backend);
        let mut body_impulses = vec![BodyImpulse::default(); pile.bodies.len() - 1];
        system.body_impulses(&pile.layout, &OneRank, &mut body_impulses);
        let (_, velocities) = reference(&pile, &settings(Method::Apgd, 1e-11, 100_000));
        prop_assert!(difference(&pile, &body_impulses, &velocities) < 1e-8);
    }
}

#[test]
fn settling_leaves_alone_the_contacts_that_are_far_from_any_unsettled_one() {
    let pile = Pile::new(12, 500, 3);
    let mut sweep = Sweep::new(Order::Forward, Length::Safe, Law::Relaxed);
    let mut system = pile.system(SimdLevel::best(), Precision::Double);
    let mut backend = system.backend(&pile.layout, &OneRank);
    assert_eq!(backend.settle(&sweep), None, "there has been no sweep to go on from");
    for _ in 0..20 {
        backend.sweep(&sweep);
    }
    sweep.settled = 0.8 * backend.velocity_residual(Law::Relaxed);
    drop(backend);
    let first_tile =
        |system: &System| -> Vec<_> { (0..pile.pairs(0).count()).map(|at| system.impulse(0, at)).collect() };
    let before = first_tile(&system);
    let residual = system.backend(&pile.layout, &OneRank).settle(&sweep).unwrap();
    assert!(residual <= sweep.settled, "{residual}");
    let changed = before.iter().zip(first_tile(&system)).filter(|(old, new)| *old != new).count();
    assert!(changed < before.len() / 50, "{changed} of {}", before.len());
}

#[test]
fn published_jacobi_takes_the_same_steps_and_residuals_as_the_plain_one_in_any_tiles() {
    for stopping in [Stopping::Velocity, Stopping::PublishedMean, Stopping::PublishedMax] {
        let mut settings = settings(Method::Pgj, 0.0, 7);
        (settings.omega, settings.rho, settings.stopping) = (Some(0.3), 0.8, stopping);
        for tile_size in [5, 64] {
            let pile = Pile::new(4, tile_size, 9);
            let ((want, velocities), (got, body_impulses)) =
                (reference(&pile, &settings), run(&pile, &settings, SimdLevel::best(), Precision::Double));
            assert!(difference(&pile, &body_impulses, &velocities) < 1e-13);
            assert!(
                (got.residual - want.residual).abs() < 1e-12,
                "{stopping:?}: {} and {}",
                got.residual,
                want.residual
            );
        }
    }
}

#[test]
fn every_simd_level_gives_the_same_bits() {
    let pile = Pile::new(6, 50, 2);
    for (method, law) in METHODS.into_iter().flat_map(|method| [(method, Law::Relaxed), (method, Law::Coulomb)]) {
        let mut settings = settings(method, 1e-4, 150);
        (settings.law, settings.symmetric) = (law, true);
        for precision in [Precision::Double, SINGLE] {
            let want = run(&pile, &settings, SimdLevel::best(), precision);
            for level in SimdLevel::available() {
                assert!(
                    run(&pile, &settings, level, precision) == want,
                    "{method:?}, {law:?} in {precision:?} at {level}"
                );
            }
        }
    }
}
