//! Boxes, capsules, hulls and clumps.

use collide::{Ball, Pose};
use contact_model::Rotation;
use timestep::*;

use crate::machines::{sheet, tube};
use crate::same_bits::{compare_threads_and_levels, run};
use crate::scenes::*;

fn on(wall: Wall, friction: f64, slope: f64) -> World {
    let mut world = world_of(Material::new(DENSITY, friction), 0.0);
    (world.gravity, world.walls) = ([9.81 * slope.sin(), 0.0, -9.81 * slope.cos()], vec![wall]);
    world
}

fn advance(stepper: &mut Stepper, step: f64, steps: usize) -> Vec<StepReport> {
    let reports: Vec<StepReport> = (0..steps).map(|_| stepper.step(step).unwrap()).collect();
    assert_eq!(reports.iter().find(|report| !report.converged || report.max_overlap > 0.01), None);
    reports
}

fn pose(body: &Body) -> Pose {
    Pose { position: body.position, orientation: body.orientation }
}

fn angular_momentum(body: &Body) -> [f64; 3] {
    let tensor = Rotation::new(body.orientation).apply_to_tensor(&body.shape.inertia());
    tensor.map(|row| DENSITY * (0..3).map(|k| row[k] * body.spin[k]).sum::<f64>())
}

/// Grains of every kind, turned at random, in place of a cloud's spheres.
fn gravel(across: u64, count: u64, speed: f64, seed: u64) -> (Vec<Body>, f64) {
    let ((mut bodies, side), mut random) = (cloud(across, count, speed, seed), Random(seed));
    let balls = [[-0.4, 0.0, 0.0], [0.4, 0.0, 0.0], [0.0, 0.5, 0.1]].map(|centre| Ball { centre, radius: 0.5 });
    let kinds = [
        Shape::sphere(1.0),
        Shape::cuboid([1.0, 0.8, 0.5]).unwrap(),
        Shape::capsule(0.4, 1.0).unwrap(),
        Shape::hull((0..20).map(|_| random.vector(1.0))).unwrap(),
        Shape::clump(balls).unwrap(),
    ];
    for (body, kind) in bodies.iter_mut().zip(kinds.iter().cycle()) {
        body.shape = kind.scaled(body.shape.bounding_radius() / kind.bounding_radius());
        let [x, y, z] = random.vector(1.0);
        (body.orientation, body.spin) = ([random.next(), x, y, z], random.vector(speed / RADIUS));
    }
    (bodies, side)
}

#[test]
fn a_block_sticks_or_slides_as_coulomb_says_on_a_plane_or_a_mesh_at_any_scale() {
    for (size, share) in [(1e-4, 0.9), (1e-4, 1.3), (1.0, 0.9), (1.0, 1.3)] {
        for wall in [floor(), sheet(100.0 * size, 0.0)] {
            let (slope, end) = (f64::atan(share * 0.4), 3.0 * f64::sqrt(size));
            let block = Body::new(0, Shape::cuboid([size, size, size / 4.0]).unwrap(), 0, [-size, 0.0, size / 8.0]);
            let mut stepper = start(on(wall, 0.4, slope), vec![block], Settings::default());
            advance(&mut stepper, end / 500.0, 500);
            let want = (9.81 * (slope.sin() - 0.4 * slope.cos()) * end).max(0.0);
            assert!((by_id(&stepper)[0].velocity[0] - want).abs() < 2e-3 * 9.81 * end, "{size} {share}");
        }
    }
}

#[test]
fn a_capsule_rolls_with_its_own_inertia() {
    let mut capsule = Body::new(0, Shape::capsule(RADIUS, 0.05).unwrap(), 0, [0.0, 0.0, RADIUS]);
    capsule.orientation = [1.0, 1.0, 0.0, 0.0];
    let mut stepper = start(on(floor(), 0.6, 0.25), vec![capsule], Settings::default());
    advance(&mut stepper, 1e-3, 300);
    let inertia = (0.05 / 2.0 + 4.0 / 3.0 * RADIUS * 0.4) / (0.05 + 4.0 / 3.0 * RADIUS);
    assert!((by_id(&stepper)[0].velocity[0] * (1.0 + inertia) / (9.81 * f64::sin(0.25) * 0.3) - 1.0).abs() < 0.005);
}

#[test]
fn a_wall_of_bricks_stands_still() {
    let brick = Shape::cuboid([0.2, 0.1, 0.06]).unwrap();
    let places = (0..20).flat_map(|course| {
        (0..10 - course % 2)
            .map(move |k| [0.202 * (f64::from(k) + f64::from(course % 2) / 2.0), 0.0, 0.06 * (f64::from(course) + 0.5)])
    });
    let bricks: Vec<Body> = places.zip(0..).map(|(place, id)| Body::new(id, brick.clone(), 0, place)).collect();
    let mut stepper = start(on(floor(), 0.6, 0.0), bricks.clone(), Settings::default());
    advance(&mut stepper, 0.01, 500);
    for (now, then) in by_id(&stepper).iter().zip(&bricks) {
        assert!(length([0, 1, 2].map(|k| now.position[k] - then.position[k])) < 1e-3, "{now:?}");
    }
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum_and_energy_at_a_radian_a_step() {
    let mut body = Body::new(0, Shape::cuboid([0.1, 0.2, 0.4]).unwrap(), 0, [0.0; 3]);
    body.spin = [3.0, 100.0, 2.0];
    let (before, mut stepper) = (angular_momentum(&body), start(space(0.0), vec![body.clone()], Settings::default()));
    let energy: f64 = (0..3).map(|k| 0.5 * before[k] * body.spin[k]).sum();
    assert!(advance(&mut stepper, 0.01, 1000).iter().all(|report| (report.kinetic_energy / energy - 1.0).abs() < 1e-9));
    assert!(length([0, 1, 2].map(|k| angular_momentum(&by_id(&stepper)[0])[k] - before[k])) < 1e-9 * length(before));
}

#[test]
fn a_box_that_bounces_on_its_corners_gains_no_energy() {
    let mut random = Random(3);
    for case in 0..24 {
        let mut material = Material::new(DENSITY, [0.0, 0.3, 1.0][case % 3]);
        material.surface.restitution = [1.0, 0.6][case % 2];
        let mut world = world_of(material, 0.0);
        world.walls = vec![floor(), sheet(1e3, 0.3)];
        let mut body = Body::new(0, Shape::cuboid([0.05, 0.1, 0.2]).unwrap(), 0, [0.0, 0.0, 0.15]);
        (body.velocity, body.spin) = ([0.3, 0.0, -3.0], random.vector(40.0));
        let mut settings = Settings::default();
        settings.law = if case < 12 { Law::Coulomb } else { Law::Relaxed };
        let reports = advance(&mut start(world, vec![body], settings), 5e-3, 200);
        assert!(reports.windows(2).all(|two| two[1].kinetic_energy <= two[0].kinetic_energy * (1.0 + 1e-4)), "{case}");
    }
}

#[test]
fn no_shape_crosses_a_thin_mesh_or_a_thin_plate() {
    let mut plate = Body::new(1, Shape::cuboid([9.0, 9.0, 1e-3]).unwrap(), 0, [0.0; 3]);
    plate.fixed = true;
    for mut body in gravel(1, 5, 3.0, 4).0 {
        (body.position, body.velocity) = ([0.0, 0.0, 0.5], [0.0, 0.0, -170.0]);
        let mut walled = space(0.3);
        walled.walls = vec![sheet(9.0, 0.0)];
        for (world, bodies) in [(walled, vec![body.clone()]), (space(0.3), vec![body.clone(), plate.clone()])] {
            let mut stepper = start(world, bodies, Settings::default());
            advance(&mut stepper, 1e-3, 10);
            assert!(stepper.bodies().get(stepper.bodies().find(body.id).unwrap()).position[2] > 0.0);
        }
    }
}

#[test]
fn a_fast_box_passes_just_clear_of_another() {
    let cube = Shape::cuboid([0.02; 3]).unwrap();
    let mut bodies = vec![Body::new(0, cube.clone(), 0, [0.0; 3]), Body::new(1, cube, 0, [-0.25, 0.021, 0.0])];
    bodies[1].velocity[0] = 100.0;
    let mut stepper = start(space(0.5), bodies, Settings::default());
    advance(&mut stepper, 1e-3, 5);
    assert_eq!(by_id(&stepper)[1].velocity, [100.0, 0.0, 0.0]);
}

#[test]
fn gravel_settles_with_the_overlap_that_is_reported() {
    let (bodies, side) = gravel(5, 200, 1.0, 5);
    let (weight, mut stepper) =
        (9.81 * bodies.iter().map(mass).sum::<f64>(), start(open_box(side), bodies, Settings::default()));
    for _ in 0..30 {
        let (reported, bodies) = (advance(&mut stepper, 2e-3, 10)[9].max_overlap, by_id(&stepper));
        let mut deepest: f64 = 0.0;
        for (k, a) in bodies.iter().enumerate() {
            let radius = a.shape.equivalent_radius();
            for wall in &stepper.world().walls {
                deepest = deepest.max(-wall.obstacle.gap(&a.shape, &pose(a), 0.0) / radius);
            }
            for b in
                bodies[..k].iter().filter(|b| length([0, 1, 2].map(|k| a.position[k] - b.position[k])) < 2.0 * RADIUS)
            {
                deepest = deepest.max(
                    -collide::gap(&a.shape, &pose(a), &b.shape, &pose(b)) / radius.min(b.shape.equivalent_radius()),
                );
            }
        }
        assert!((deepest - reported).abs() < 1e-4, "{deepest} and {reported}");
    }
    let load: f64 =
        advance(&mut stepper, 2e-3, 100).iter().flat_map(|report| &report.walls).map(|load| load.force[2]).sum();
    assert!((load / 100.0 / weight + 1.0).abs() < 0.005);
}

#[test]
fn coinciding_boxes_part_without_speed() {
    let cube = Shape::cuboid([0.02; 3]).unwrap();
    let mut stepper =
        start(space(0.5), (0..2).map(|id| Body::new(id, cube.clone(), 0, [0.0; 3])).collect(), Settings::default());
    let reports: Vec<StepReport> = (0..40).map(|_| stepper.step(1e-3).unwrap()).collect();
    assert!(reports.iter().all(|report| report.kinetic_energy < 1e-20) && reports[39].max_overlap <= 0.01);
}

#[test]
fn interlocked_clumps_and_a_rod_through_a_mesh_come_free_without_speed() {
    let (mut walled, kinds) = (space(0.5), gravel(1, 30, 0.0, 7).0);
    walled.walls = vec![sheet(1.0, 0.0)];
    for (clumps, rod) in kinds.chunks(10).map(|ten| ([&ten[4], &ten[9]], &ten[2])) {
        let at_origin = |body: &Body| {
            let mut body = body.clone();
            body.position = [0.0; 3];
            body
        };
        for (world, bodies) in [(space(0.5), &clumps[..]), (walled.clone(), &clumps[..1]), (walled.clone(), &[rod])] {
            let mut stepper = start(world, bodies.iter().copied().map(at_origin).collect(), Settings::default());
            let reports: Vec<StepReport> = (0..100).map(|_| stepper.step(1e-3).unwrap()).collect();
            assert!(reports.iter().all(|report| report.kinetic_energy < 1e-20) && reports[99].max_overlap <= 0.01);
        }
    }
}

#[test]
fn shapes_give_the_same_bits_on_any_ranks_and_threads_and_after_a_restart() {
    let (mut bodies, side) = gravel(6, 240, 0.5, 6);
    bodies.push(Body::new(1, Shape::capsule(0.004, 0.06).unwrap(), 0, [0.07, 0.07, 0.08]));
    let mut material = Material::new(DENSITY, 0.4);
    (material.surface.restitution, material.surface.rolling_friction) = (0.3, 0.05);
    let (mut world, mut drum) = (world_of(material, 9.81), tube(0.16));
    (drum.pivot, drum.spin) = ([0.075, 0.0, 0.1], [0.0, 3.0, 0.0]);
    (world.walls, world.domain) = (vec![drum], Domain::default().with_period(1, 0.0, side).unwrap());
    let snapshots: Vec<BodySnapshot> = bodies.into_iter().map(BodySnapshot::new).collect();
    let mut settings = Settings::default();
    settings.tile_size = Some(31);
    let want = run(&world, &snapshots, &settings, 1, 70);
    let first = run(&world, &snapshots, &settings, 3, 55);
    let second = run(&first.0, &first.1, &settings, 2, 15);
    assert!((second.0, second.1, [first.2, second.2].concat()) == want);
    compare_threads_and_levels(&world, &snapshots);
}

#[test]
fn gravel_that_comes_to_rest_goes_on_bit_for_bit_without_the_bounds_on_its_gaps() {
    let (bodies, side) = gravel(4, 120, 0.5, 8);
    let (world, settings) = (open_box(side), Settings::default());
    let mut snapshots: Vec<BodySnapshot> = bodies.into_iter().map(BodySnapshot::new).collect();
    let want = run(&world, &snapshots, &settings, 1, 200).1;
    for _ in 0..200 {
        snapshots = run(&world, &snapshots, &settings, 1, 1).1;
    }
    assert!(snapshots == want);
}
