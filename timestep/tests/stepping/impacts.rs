//! Impacts are local, gain no energy, and cost the step's solve nothing.

use timestep::*;

use crate::scenes::*;

fn row(count: u64, pitch: f64, speed: f64) -> Vec<Body> {
    let place = |k: u64| if k == 0 { -2.5 * RADIUS } else { pitch * RADIUS * (k - 1) as f64 };
    (0..=count).map(|k| sphere(k, [place(k), 0.0, 0.0], [if k == 0 { speed } else { 0.0 }, 0.0, 0.0])).collect()
}

fn speeds(stepper: &Stepper) -> Vec<f64> {
    by_id(stepper).iter().map(|body| body.velocity[0]).collect()
}

#[test]
fn a_blow_passes_along_a_row_of_any_length_at_any_speed() {
    for (count, pitch, speed) in [(5, 2.0, 1.0), (200, 2.0, 1.0), (12, 2.3, 150.0)] {
        let mut stepper = start(world_of(material(0.3, 1.0), 0.0), row(count, pitch, speed), Settings::default());
        run(&mut stepper, 1e-3, 10);
        for (k, got) in (0..).zip(speeds(&stepper)) {
            assert_near([got], [if k == count { speed } else { 0.0 }], 1e-4 * speed);
        }
    }
}

#[test]
fn a_sphere_that_strikes_two_at_once_sends_them_off_alike() {
    // Momentum and energy leave it a fifth of its speed, backwards.
    let (ahead, aside) = (3_f64.sqrt() * RADIUS, RADIUS);
    let bodies = vec![
        sphere(0, [-3e-3, 0.0, 0.0], [1.0, 0.0, 0.0]),
        sphere(1, [ahead, aside, 0.0], [0.0; 3]),
        sphere(2, [ahead, -aside, 0.0], [0.0; 3]),
    ];
    let mut stepper = start(world_of(material(0.0, 1.0), 0.0), bodies, Settings::default());
    run(&mut stepper, 1e-5, 400);
    assert_near(speeds(&stepper).try_into().unwrap(), [-0.2, 0.6, 0.6], 1e-3);
}

#[test]
fn a_distant_impact_changes_no_bit_of_another() {
    let after = |distant: bool| {
        let mut world = world_of(material(0.0, 1.0), 0.0);
        let dull = world.materials.add(material(0.0, 0.0)).unwrap();
        let mut bodies: Vec<Body> = [1.0, 0.0, 3.0, 0.0]
            .into_iter()
            .zip(0..)
            .map(|(speed, k)| sphere(k, [2.0 * RADIUS * k as f64, 0.0, 0.0], [speed, 0.0, 0.0]))
            .collect();
        bodies[1].material = dull;
        bodies.extend(
            [sphere(4, [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]), sphere(5, [0.02, 1.0, 0.0], [0.0; 3])]
                .into_iter()
                .filter(|_| distant),
        );
        let mut stepper = start(world, bodies, Settings::default());
        run(&mut stepper, 1e-4, 1);
        speeds(&stepper)
    };
    let (alone, beside) = (after(false), after(true));
    assert_eq!(alone, beside[..4]);
    assert_near([beside[4], beside[5]], [0.0, 1.0], 1e-9);
}

#[test]
fn a_ball_rebounds_from_the_floor_itself_to_e_squared_of_its_height() {
    for (restitution, height, step) in [(1.0, 0.2, 1e-3), (0.7, 0.213, 1e-3), (0.7, 0.3, 4e-3)] {
        let mut world = world_of(material(0.3, restitution), 9.81);
        world.walls = vec![floor()];
        // The scheme's velocity is that of half a step before.
        let ball = sphere(0, [0.0, 0.0, RADIUS + height], [0.0, 0.0, 0.5 * 9.81 * step]);
        let (mut stepper, mut peaks, mut last) = (start(world, vec![ball], Settings::default()), Vec::new(), 0.0);
        while peaks.len() < 3 {
            run(&mut stepper, step, 1);
            let Body { position, velocity, .. } = by_id(&stepper)[0];
            peaks.extend(
                (std::mem::replace(&mut last, velocity[2]) > 0.0 && last <= 0.0).then_some(position[2] - RADIUS),
            );
        }
        assert_near([0, 1, 2].map(|k| peaks[k] / height), [2, 4, 6].map(|power| f64::powi(restitution, power)), 2e-3);
    }
}

fn dropped_box(surface: Material, spin: [f64; 3]) -> (Stepper, f64) {
    let (mut world, mut body) =
        (world_of(surface, 9.81), Body::new(0, Shape::cuboid([0.1, 0.06, 0.04]).unwrap(), 0, [0.0, 0.0, 0.3]));
    (world.walls, body.spin) = (vec![floor()], spin);
    let weight = 9.81 * mass(&body);
    (start(world, vec![body], Settings::default()), weight)
}

#[test]
fn a_tumbling_elastic_box_keeps_its_energy_and_with_friction_gains_none() {
    for (friction, least) in [(0.0, 0.97), (0.6, 0.0)] {
        let (mut stepper, weight) = dropped_box(material(friction, 1.0), [2.0, -3.0, 1.0]);
        let mut energy = || run(&mut stepper, 1e-3, 1)[0].kinetic_energy + weight * by_id(&stepper)[0].position[2];
        let first = energy();
        assert!((0..3000).map(|_| energy() / first).all(|share| (least..1.02).contains(&share)));
    }
}

#[test]
fn a_box_that_lands_flat_leaves_flat() {
    let (mut stepper, _) = dropped_box(material(0.5, 0.8), [0.0; 3]);
    run(&mut stepper, 1e-3, 300);
    let (body, landing) = (&by_id(&stepper)[0], (2.0 * 0.28 / 9.81_f64).sqrt());
    assert_near(body.spin, [0.0; 3], 5e-3);
    assert_near(body.velocity, [0.0, 0.0, 9.81 * (0.8 * landing - (0.3 - landing))], 0.01);
}

#[test]
fn a_bouncy_sphere_sticks_in_a_groove_that_locks_and_stays_cheap() {
    for aside in [0.0, 1e-3] {
        let mut world = world_of(material(0.35, 0.3), 9.81);
        world.walls =
            [1.0, -1.0].map(|side| Wall::new(Obstacle::planes([plane([0.0; 3], [side, 0.0, 0.2])]), 0)).into();
        let mut stepper = start(world, vec![sphere(0, [aside, 0.0, 0.1], [0.0; 3])], Settings::default());
        assert!(run(&mut stepper, 1e-3, 400).iter().all(|report| report.iterations < 300));
        assert_near(by_id(&stepper)[0].velocity, [0.0; 3], 2e-3);
    }
}

#[test]
fn a_wall_s_load_and_the_contacts_hold_the_whole_impulse_of_a_rebound() {
    let mut world = world_of(material(0.0, 0.5), 0.0);
    world.walls = vec![floor()];
    let ball = sphere(0, [0.0, 0.0, RADIUS + 1e-3], [0.0, 0.0, -2.0]);
    let want = -3.0 * mass(&ball) / 1e-3;
    let mut stepper = start(world, vec![ball], Settings::default());
    let load = run(&mut stepper, 1e-3, 1)[0].walls[0].force[2];
    assert_near([load, stepper.contacts().map(|contact| contact.force[2]).sum()], [want; 2], 1e-6);
    assert_near([by_id(&stepper)[0].position[2]], [RADIUS + 0.5e-3], 1e-9);
}

#[test]
fn a_bed_at_rest_weighs_the_same_in_every_step() {
    let shapes =
        [Shape::sphere(RADIUS), Shape::cuboid([0.016, 0.012, 0.01]).unwrap(), Shape::capsule(0.006, 0.01).unwrap()];
    for (shape, count) in shapes.into_iter().zip([1000, 200, 200]) {
        let (mut bodies, side) = cloud(if count > 500 { 9 } else { 5 }, count, 0.3, 21);
        bodies
            .iter_mut()
            .for_each(|body| (body.shape, body.spin) = (shape.clone(), body.velocity.map(|part| 90.0 * part)));
        let weight = 9.81 * bodies.iter().map(mass).sum::<f64>();
        let reports = run(&mut start(open_box(side), bodies, Settings::default()), 1e-3, 1600);
        let error = |report: &StepReport| ((report.walls[0].force[2] + report.walls[1].force[2]) / weight + 1.0).abs();
        let worst = reports[1400..].iter().map(error).fold(0.0, f64::max);
        assert!(worst < 0.01, "{shape:?}: {worst}");
    }
}

#[test]
fn an_elastic_gas_keeps_its_energy() {
    let (bodies, side) = cloud(3, 27, 3.0, 5);
    let mut world = world_of(material(0.0, 1.0), 0.0);
    world.walls =
        vec![floor(), sides(side), Wall::new(Obstacle::planes([plane([0.0, 0.0, side], [0.0, 0.0, -1.0])]), 0)];
    let reports = run(&mut start(world, bodies, Settings::default()), 1e-3, 3000);
    assert_near([reports[2999].kinetic_energy / reports[0].kinetic_energy], [1.0], 2e-3);
}

#[test]
fn a_dense_elastic_gas_keeps_its_energy_across_periodic_faces_with_any_margin() {
    for margin in [None, Some(0.0), Some(0.1 * RADIUS)] {
        let ((bodies, side), mut world) = (cloud(8, 512, 3.0, 6), world_of(material(0.0, 1.0), 0.0));
        world.domain = (0..3).fold(Domain::default(), |cell, axis| cell.with_period(axis, 0.0, side).unwrap());
        let mut settings = Settings::default();
        settings.margin = margin;
        let reports = run(&mut start(world, bodies, settings), 1e-3, 60);
        assert_near([reports[59].kinetic_energy / reports[0].kinetic_energy], [1.0], 1e-4);
    }
}
