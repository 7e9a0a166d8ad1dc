//! The overlap limit holds at any speed, and initial overlaps go quietly.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use timestep::*;

use crate::scenes::*;

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_limit_holds_at_any_speed(seed: u64, exponent in -1.0..2.3_f64, coulomb: bool, many: bool) {
        let (bodies, side) = cloud(8, if many { 600 } else { 120 }, 10_f64.powf(exponent), seed);
        let mut settings = Settings::default();
        settings.law = if coulomb { Law::Coulomb } else { Law::Relaxed };
        let mut stepper = start(open_box(side), bodies, settings);
        for _ in 0..15 {
            let report = stepper.step(1e-3).unwrap();
            let bodies = by_id(&stepper);
            prop_assert!(report.converged, "{report:?}");
            prop_assert!(deepest_overlap(&bodies) <= report.max_overlap + 1e-9 && report.max_overlap <= 0.01);
            prop_assert!(bodies.iter().all(|body| body.position[2] >= 0.99 * body.shape.equivalent_radius()));
        }
    }
}

#[test]
fn a_loose_tolerance_does_not_loosen_the_limit() {
    let (bodies, side) = cloud(5, 300, 0.0, 4);
    let mut settings = Settings::default();
    settings.tolerance = Some(1.0);
    let mut stepper = start(open_box(side), bodies, settings);
    for _ in 0..120 {
        assert!(stepper.step(2.5e-3).unwrap().converged);
        assert!(deepest_overlap(&by_id(&stepper)) <= 0.01);
    }
}

#[test]
fn a_near_miss_is_not_deflected() {
    for speed in [1.0, 5.0, 9.0, 20.0, 100.0, 1e4] {
        for start_at in [3.0, 4.7, 10.0, 13.3] {
            let passing = sphere(1, [-start_at * RADIUS, 2.1 * RADIUS, 0.0], [speed, 0.0, 0.0]);
            let mut stepper = start(space(0.5), vec![sphere(0, [0.0; 3], [0.0; 3]), passing], Settings::default());
            (0..200).for_each(|_| assert!(stepper.step(1e-3).unwrap().converged));
            assert_eq!(by_id(&stepper)[1].velocity, [speed, 0.0, 0.0]);
        }
    }
}

#[test]
fn a_fast_glancing_blow_drives_its_target_along_the_normal_at_impact() {
    let bullet = sphere(1, [-4.0 * RADIUS, -RADIUS, 0.0], [100.0, 0.0, 0.0]);
    let mut stepper = start(space(0.0), vec![sphere(0, [0.0; 3], [0.0; 3]), bullet], Settings::default());
    stepper.step(1e-3).unwrap();
    let [x, y, _] = by_id(&stepper)[0].velocity;
    assert!((y.atan2(x).to_degrees() - 30.0).abs() < 1e-6);
}

#[test]
fn a_crushed_clump_opens_out_with_no_speed_and_its_centre_still() {
    let mut random = Random(5);
    let mut bodies: Vec<Body> = (0..60).map(|id| sphere(id, random.vector(2.0 * RADIUS), [0.0; 3])).collect();
    (bodies[1].position, bodies[2].position) = (bodies[0].position, bodies[0].position);
    let centre = |bodies: &[Body]| bodies.iter().map(|body| body.position[0]).sum::<f64>() / 60.0;
    let (before, mut deepest) = (centre(&bodies), 2.0);
    let mut stepper = start(space(0.25), bodies, Settings::default());
    for _ in 0..40 {
        let report = stepper.step(1e-3).unwrap();
        assert!(report.converged && report.kinetic_energy == 0.0 && report.max_overlap <= deepest, "{report:?}");
        deepest = report.max_overlap;
    }
    assert!(deepest_overlap(&by_id(&stepper)) <= 0.01 && (centre(&by_id(&stepper)) - before).abs() < 1e-12);
}

#[test]
fn an_overlap_within_the_limit_adds_no_speed() {
    let pair = vec![sphere(0, [0.0; 3], [0.0; 3]), sphere(1, [1.995 * RADIUS, 0.0, 0.0], [0.0; 3])];
    assert_eq!(start(space(0.25), pair, Settings::default()).step(1e-3).unwrap().kinetic_energy, 0.0);
}

#[test]
fn wedged_bodies_are_named_and_left_where_they_were() {
    let mut world = space(0.25);
    world.walls = vec![floor(), Wall::new(Obstacle::planes([plane([0.0, 0.0, 3.5 * RADIUS], [0.0, 0.0, -1.0])]), 0)];
    let at = |id, x: f64, z: f64| sphere(id, [x * RADIUS, 0.0, z * RADIUS], [0.0; 3]);
    let mut stepper = start(world, vec![at(4, 0.0, 1.0), at(9, 0.0, 2.5), at(2, 10.0, 1.5)], Settings::default());
    let before = by_id(&stepper);
    assert!(stepper.step(1e-3).unwrap_err().to_string().starts_with("bodies 4 and 9 are wedged"));
    assert_eq!(by_id(&stepper), before);
}

#[test]
fn a_diverging_solver_is_an_error_that_leaves_the_bodies_finite() {
    let mut settings = Settings::default();
    (settings.method, settings.law, settings.omega) = (Method::Pgj, Law::Relaxed, Some(8.0));
    let (bodies, side) = cloud(4, 100, 0.0, 1);
    let mut stepper = start(open_box(side), bodies, settings);
    let error = (0..400).find_map(|_| stepper.step(2.5e-3).err()).unwrap();
    assert!(matches!(&error, StepError::Diverged { bodies, .. } if !bodies.is_empty()), "{error}");
    assert!(stepper.bodies().iter().all(|body| length(body.position).is_finite() && length(body.velocity).is_finite()));
}

#[test]
fn radii_in_the_wrong_unit_are_refused_before_they_fill_the_memory() {
    let (mut bodies, _) = cloud(20, 8000, 0.0, 1);
    bodies.iter_mut().for_each(|body| body.shape = Shape::sphere(10.0));
    let refusal = Stepper::new(space(0.25), bodies.into_iter().collect(), Settings::default()).unwrap_err();
    assert!(matches!(refusal, SetupError::Crowded { .. }));
}
