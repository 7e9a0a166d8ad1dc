//! Restitution, rolling friction and cohesion.

use timestep::*;

use crate::scenes::*;

fn material(change: impl Fn(&mut Surface)) -> Material {
    let mut material = Material::new(DENSITY, 0.6);
    change(&mut material.surface);
    material
}

fn after(stepper: &mut Stepper, step: f64, steps: usize) -> Vec<Body> {
    (0..steps).for_each(|_| assert!(stepper.step(step).unwrap().converged));
    by_id(stepper)
}

#[test]
fn a_wall_that_comes_at_a_sphere_sends_it_off_by_newton_s_law_whenever_they_meet() {
    for gap in [0.0, 1e-4, 1.999e-3, 2e-3, 3.3e-3] {
        let mut world = world_of(material(|surface| surface.restitution = 0.7), 0.0);
        world.walls = vec![floor()];
        world.walls[0].velocity = [0.0, 0.0, 1.5];
        let mut stepper =
            start(world, vec![sphere(0, [0.0, 0.0, RADIUS + gap], [0.0, 0.0, -0.5])], Settings::default());
        assert!((after(&mut stepper, 1e-3, 6)[0].velocity[2] - (1.5 + 0.7 * 2.0)).abs() < 1e-3, "{gap}");
    }
}

#[test]
fn an_impact_runs_down_a_row_of_spheres_one_pair_at_a_time() {
    let mut row: Vec<Body> = (0..5).map(|k| sphere(k, [2.03 * RADIUS * k as f64, 0.0, 0.0], [0.0; 3])).collect();
    row[0].velocity[0] = 2.0;
    let mut stepper = start(world_of(material(|surface| surface.restitution = 1.0), 0.0), row, Settings::default());
    let speeds: Vec<f64> = after(&mut stepper, 1e-4, 20).iter().map(|body| body.velocity[0]).collect();
    assert!(speeds.iter().zip([0.0, 0.0, 0.0, 0.0, 2.0]).all(|(got, want)| (got - want).abs() < 0.02), "{speeds:?}");
}

#[test]
fn a_gas_of_mixed_materials_never_gains_energy() {
    for law in [Law::Relaxed, Law::Coulomb] {
        let (mut bodies, side) = cloud(9, 729, 2.0, 8);
        let mut world = world_of(material(|surface| surface.restitution = 1.0), 0.0);
        for (density, friction, restitution) in [(50.0, 0.0, 1.0), (20_000.0, 1.0, 0.1)] {
            let mut other = Material::new(density, friction);
            other.surface.restitution = restitution;
            world.materials.add(other).unwrap();
        }
        world.domain = (0..3).fold(Domain::default(), |cell, axis| cell.with_period(axis, 0.0, side).unwrap());
        bodies.iter_mut().for_each(|body| body.material = [0, 1, 0, 1, 0, 1, 2][body.id as usize / 7 % 7]);
        let mut settings = Settings::default();
        settings.law = law;
        let (mut stepper, mut energy) = (start(world, bodies, settings), f64::INFINITY);
        for _ in 0..150 {
            let report = stepper.step(1e-3).unwrap();
            assert!(report.converged && report.kinetic_energy <= energy * (1.0 + 1e-7));
            energy = report.kinetic_energy;
        }
    }
}

#[test]
fn a_dilute_elastic_gas_keeps_its_energy() {
    let (mut bodies, side) = cloud(6, 216, 1.0, 9);
    bodies.iter_mut().for_each(|body| body.position = body.position.map(|x| 1.5 * x));
    let mut world = world_of(material(|surface| (surface.friction, surface.restitution) = (0.0, 1.0)), 0.0);
    world.domain = (0..3).fold(Domain::default(), |cell, axis| cell.with_period(axis, 0.0, 1.5 * side).unwrap());
    let mut stepper = start(world, bodies, Settings::default());
    let energies: Vec<f64> = (0..1000).map(|_| stepper.step(2e-4).unwrap().kinetic_energy).collect();
    assert!(energies[999] > 0.99 * energies[0], "{} of {}", energies[999], energies[0]);
}

#[test]
fn a_bouncy_bed_comes_to_rest() {
    let (bodies, side) = cloud(7, 500, 0.5, 10);
    let mut world = open_box(side);
    world.materials = world_of(material(|surface| (surface.friction, surface.restitution) = (0.3, 0.9)), 0.0).materials;
    let bodies = after(&mut start(world, bodies, Settings::default()), 2e-3, 1000);
    let mean_square = bodies.iter().map(|body| length(body.velocity).powi(2)).sum::<f64>() / 500.0;
    assert!(mean_square.sqrt() < 3e-3, "{}", mean_square.sqrt());
}

#[test]
fn rolling_friction_between_spheres_has_the_reduced_radius() {
    let mut boulder = Body::new(1, Shape::sphere(3.0 * RADIUS), 0, [0.0, 0.0, -3.0 * RADIUS]);
    boulder.fixed = true;
    // A torque turns a sphere on top of another once it passes μr × 3/4 r × its weight.
    for (share, rolls) in [(0.95, false), (1.05, true)] {
        let mut ball = sphere(0, [0.0, 0.0, RADIUS], [0.0; 3]);
        ball.torque[1] = share * 0.1 * 0.75 * RADIUS * 9.81 * mass(&ball);
        let mut settings = Settings::default();
        settings.tolerance = Some(1e-9);
        let world = world_of(material(|surface| surface.rolling_friction = 0.1), 9.81);
        let speed = after(&mut start(world, vec![ball, boulder.clone()], settings), 1e-3, 20)[0].velocity[0];
        assert_eq!(speed.abs() > 1e-6, rolls, "{speed}");
    }
}

#[test]
fn every_method_slows_a_rolling_sphere_at_five_sevenths_of_its_rolling_friction() {
    for method in [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd] {
        let mut world = world_of(material(|surface| surface.rolling_friction = 0.1), 9.81);
        world.walls = vec![floor()];
        let (mut ball, mut settings) = (sphere(0, [0.0, 0.0, RADIUS], [1.0, 0.0, 0.0]), Settings::default());
        (ball.spin[1], settings.method, settings.tolerance) = (1.0 / RADIUS, method, Some(1e-6));
        let speed = after(&mut start(world, vec![ball], settings), 1e-4, 3000)[0].velocity[0];
        assert!((speed - (1.0 - 5.0 / 7.0 * 0.1 * 9.81 * 0.3)).abs() < 2e-3, "{method:?}: {speed}");
    }
}

#[test]
fn a_hanging_chain_breaks_at_the_first_link_that_cohesion_cannot_hold() {
    for (count, holds) in [(3, true), (4, false)] {
        let chain: Vec<Body> =
            (0..count).map(|k| sphere(k, [0.0, 0.0, -RADIUS * (2 * k + 1) as f64], [0.0; 3])).collect();
        let cohesion = 3.5 * 9.81 * mass(&chain[0]);
        let mut world = world_of(material(|surface| surface.cohesion = cohesion), 9.81);
        world.walls = vec![Wall::new(Obstacle::planes([plane([0.0; 3], [0.0, 0.0, -1.0])]), 0)];
        let bodies = after(&mut start(world, chain, Settings::default()), 1e-3, 200);
        assert_eq!(bodies[0].position[2] > -1.02 * RADIUS, holds);
        assert!(
            bodies.windows(2).all(|two| (two[0].position[2] - two[1].position[2] - 2.0 * RADIUS).abs() < 0.02 * RADIUS)
        );
    }
}

#[test]
fn twisting_friction_follows_rolling_friction_and_shares_its_limit() {
    for (given, twisting) in [(None, 0.1), (Some(0.03), 0.03), (Some(0.0), 0.0)] {
        // The torque on the ellipse that takes the most power, against the moments about the contact and the centre.
        let (mut roll, mut twist): (f64, f64) = (1.0 / RADIUS, 60.0);
        for _ in 0..20_000 {
            let rate = 1e-5 * 9.81 / RADIUS / (0.1 * roll).hypot(twisting * twist);
            (roll, twist) = (roll * (1.0 - rate * 0.01 / 1.4), twist * (1.0 - rate * twisting * twisting / 0.4));
        }
        for method in [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd] {
            let surface = material(|surface| (surface.rolling_friction, surface.twisting_friction) = (0.1, given));
            let (mut world, mut settings) = (world_of(surface, 9.81), Settings::default());
            let mut ball = sphere(0, [0.0, 0.0, RADIUS], [1.0, 0.0, 0.0]);
            (world.walls, ball.spin) = (vec![floor()], [0.0, 1.0 / RADIUS, 60.0]);
            (settings.method, settings.tolerance) = (method, Some(1e-6));
            let ball = &after(&mut start(world, vec![ball], settings), 1e-3, 200)[0];
            assert_near([ball.spin[2]], [twist], 0.1);
            assert_near([ball.velocity[0]], [roll * RADIUS], 2e-3);
        }
    }
}
