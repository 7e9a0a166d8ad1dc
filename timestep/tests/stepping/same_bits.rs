//! Threads, ranks, SIMD levels and restarts change no bit.

use partition::in_process;
use timestep::*;

use crate::machines::{sheet, tube};
use crate::scenes::*;

pub type Trace = (World, Vec<BodySnapshot>, Vec<StepReport>);

/// Deals the snapshots out to `ranks`, takes `steps`, and collects them again.
pub fn run(world: &World, snapshots: &[BodySnapshot], settings: &Settings, ranks: usize, steps: usize) -> Trace {
    run_with(world, snapshots, settings, ranks, 0..steps, |_, _, _| {})
}

/// The same, with an `edit` before each step.
pub fn run_with(
    world: &World,
    snapshots: &[BodySnapshot],
    settings: &Settings,
    ranks: usize,
    steps: std::ops::Range<usize>,
    edit: fn(&mut Stepper, &Group, usize),
) -> Trace {
    let traces = in_process(ranks, |group| {
        let share = snapshots.iter().rev().skip(group.rank()).step_by(ranks).cloned().collect();
        let mut stepper = Stepper::distributed(world.clone(), share, settings.clone(), group.clone()).unwrap();
        let step = |step: usize| {
            edit(&mut stepper, &group, step);
            stepper.step(2.5e-3).unwrap()
        };
        let reports: Vec<StepReport> = steps.clone().map(step).collect();
        (stepper.world().clone(), stepper.snapshots().iter().collect::<Vec<_>>(), reports)
    });
    assert!(traces.iter().all(|trace| trace.0 == traces[0].0 && trace.2 == traces[0].2), "the ranks disagree");
    let mut snapshots: Vec<BodySnapshot> = traces.iter().flat_map(|trace| trace.1.clone()).collect();
    snapshots.sort_by_key(|snapshot| snapshot.body.id);
    (traces[0].0.clone(), snapshots, traces[0].2.clone())
}

/// A falling bed with a boulder, a bullet, a fixed sphere and some initial overlaps.
fn eventful() -> (World, Vec<BodySnapshot>) {
    let (mut bodies, side) = cloud(10, 700, 0.5, 1);
    bodies[40].position = bodies[41].position;
    (bodies[15].fixed, bodies[15].velocity) = (true, [0.0; 3]);
    bodies.push(Body::new(1, Shape::sphere(6.0 * RADIUS), 0, [0.1, 0.1, 0.225]));
    bodies.push(sphere(u64::MAX, [0.2, 0.2, 1.0], [0.0, 0.0, -30.0]));
    (open_box(side), bodies.into_iter().map(BodySnapshot::new).collect())
}

fn small_tiles(method: Method, law: Law) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.law, settings.tile_size) = (method, law, Some(61));
    settings.max_iterations = if method == Method::Auto { 2000 } else { 50 };
    settings
}

#[test]
fn ranks_change_no_bit_with_any_method() {
    let (world, bodies) = eventful();
    let methods = [Method::Auto, Method::Pgj, Method::Pgs, Method::Apgd].map(|method| (method, Law::Relaxed));
    for (method, law) in methods.into_iter().chain([(Method::Auto, Law::Coulomb)]) {
        let settings = small_tiles(method, law);
        let want = run(&world, &bodies, &settings, 1, 30);
        for ranks in [2, 5] {
            assert!(run(&world, &bodies, &settings, ranks, 30) == want, "{method:?}, {law:?} on {ranks} ranks");
        }
    }
}

#[test]
fn more_ranks_than_tiles_or_bodies_are_ordinary() {
    let (world, bodies) = eventful();
    for count in [0, 3, 130] {
        let settings = small_tiles(Method::Auto, Law::Relaxed);
        assert!(run(&world, &bodies[..count], &settings, 6, 10) == run(&world, &bodies[..count], &settings, 1, 10));
    }
}

#[test]
fn snapshots_go_on_bit_for_bit_on_other_ranks() {
    let (world, mut bodies) = eventful();
    let settings = small_tiles(Method::Auto, Law::Relaxed);
    let (want, mut reports) = (run(&world, &bodies, &settings, 1, 60), Vec::new());
    for (ranks, steps) in [(2, 0), (1, 1), (3, 4), (1, 25), (4, 29), (2, 1)] {
        let (_, snapshots, more) = run(&world, &bodies, &settings, ranks, steps);
        bodies = snapshots;
        reports.extend(more);
    }
    assert!((world, bodies, reports) == want);
}

/// A periodic bed of plain and of sticky, bouncy spheres, with a spinning roller, a free plate, a press, and a plate that
/// lands on the floor across a face.
fn machine() -> (World, Vec<BodySnapshot>) {
    let (mut bodies, side) = cloud(9, 640, 0.5, 2);
    let mut world = world_of(Material::new(DENSITY, 0.25), 9.81);
    let mut sticky = Material::new(1000.0, 0.5);
    (sticky.surface.restitution, sticky.surface.rolling_friction, sticky.surface.cohesion) = (0.8, 0.1, 0.02);
    world.materials.add(sticky).unwrap();
    bodies.iter_mut().filter(|body| body.position[0] > 0.12).for_each(|body| body.material = 1);
    world.domain = Domain::default().with_period(0, 0.0, side).unwrap().with_period(1, 0.0, side).unwrap();
    let (mut roller, mut plate, mut lid) = (tube(0.015), sheet(0.04, 0.0), sheet(1.0, 0.26));
    (roller.pivot, roller.spin, roller.material) = ([0.1, 0.0, 0.05], [0.0, 20.0, 0.0], 1);
    plate.pivot = [0.12, 0.12, 0.15];
    plate.drive = Drive::Free(FreeWall::new(0.1, [[5e-5, 0.0, 0.0], [0.0, 6e-5, 0.0], [0.0, 0.0, 1e-4]]));
    lid.drive = Drive::Press(Press::new([0.0, 0.0, -2.0]));
    let mut flap = sheet(0.02, 0.0);
    (flap.pivot, flap.material, flap.drive) = ([0.21, 0.1, 0.003], 1, plate.drive.clone());
    world.walls = vec![floor(), roller, plate, lid, flap];
    (world, bodies.into_iter().map(BodySnapshot::new).collect())
}

fn tend(stepper: &mut Stepper, group: &Group, step: usize) {
    stepper.update_wall(1, |roller| roller.active = step % 20 < 15).unwrap();
    let poured = sphere(10_000 + step as u64, [0.03 * (step % 7) as f64, 0.01, 0.1], [0.0; 3]);
    let arrivals = [poured].into_iter().filter(|_| step.is_multiple_of(3) && group.rank() == step % group.size());
    stepper.exchange(|body| body.position[2] < 0.012 && body.position[0] < 0.05, arrivals.collect()).unwrap();
}

#[test]
fn a_machine_goes_on_bit_for_bit_through_edits_on_any_ranks() {
    let ((mut world, mut bodies), settings) = (machine(), small_tiles(Method::Auto, Law::Coulomb));
    let (want, mut reports) = (run_with(&world, &bodies, &settings, 1, 0..70, tend), Vec::new());
    for (ranks, steps) in [(2, 0..1), (3, 1..17), (1, 17..21), (4, 21..50), (2, 50..70)] {
        let more;
        (world, bodies, more) = run_with(&world, &bodies, &settings, ranks, steps, tend);
        reports.extend(more);
    }
    assert_eq!(reports.iter().zip(&want.2).position(|(got, want)| got != want), None);
    assert!((world, bodies, reports) == want);
}

/// A periodic bed of bouncy spheres that resist rolling, all of whose contacts are plain ones.
fn chute() -> (World, Vec<BodySnapshot>) {
    let (mut bodies, side) = cloud(8, 560, 0.5, 4);
    let mut rough = material(0.5, 0.6);
    rough.surface.rolling_friction = 0.2;
    let mut world = world_of(rough, 9.81);
    bodies.iter_mut().for_each(|body| body.velocity[0] += 1.0);
    world.domain = Domain::default().with_period(0, 0.0, side).unwrap().with_period(1, 0.0, side).unwrap();
    world.walls = vec![floor()];
    (world, bodies.into_iter().map(BodySnapshot::new).collect())
}

#[test]
fn torques_and_contacts_across_faces_go_on_bit_for_bit_on_any_ranks() {
    let ((world, mut bodies), settings) = (chute(), small_tiles(Method::Auto, Law::Coulomb));
    let (want, mut reports) = (run(&world, &bodies, &settings, 1, 90), Vec::new());
    for (ranks, steps) in [(3, 40), (1, 1), (4, 29), (2, 20)] {
        let (_, snapshots, more) = run(&world, &bodies, &settings, ranks, steps);
        bodies = snapshots;
        reports.extend(more);
    }
    let mut held = bodies.iter().flat_map(|snapshot| &snapshot.contacts);
    assert!(held.any(|it| matches!(it.other, Partner::Body(_)) && it.image != [0; 3] && it.torque != [0.0; 3]));
    assert!((world, bodies, reports) == want);
}

#[test]
fn threads_and_simd_levels_change_no_bit() {
    for (world, bodies) in [eventful(), machine(), chute()] {
        compare_threads_and_levels(&world, &bodies);
    }
}

pub fn compare_threads_and_levels(world: &World, bodies: &[BodySnapshot]) {
    let on = |threads: usize, simd: SimdLevel| {
        let mut settings = small_tiles(Method::Auto, Law::Coulomb);
        settings.simd = Some(simd);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut stepper = Stepper::new(world.clone(), bodies.iter().cloned().collect(), settings).unwrap();
            ((0..40).map(|_| stepper.step(2.5e-3).unwrap()).collect::<Vec<_>>(), by_id(&stepper))
        })
    };
    let want = on(1, SimdLevel::best());
    for (level, threads) in SimdLevel::available().into_iter().zip([3, 2, 5]) {
        assert!(on(threads, level) == want, "{level} on {threads} threads");
    }
}

#[test]
fn jacobi_with_a_fixed_count_has_no_collective_in_its_loop() {
    let collectives = |iterations: u64| {
        in_process(3, |group| {
            let (bodies, side) = cloud(8, 400, 0.0, 2);
            let mut settings = small_tiles(Method::Pgj, Law::Relaxed);
            (settings.tolerance, settings.max_iterations, settings.margin) = (Some(0.0), iterations, Some(RADIUS));
            let share = bodies.into_iter().skip(group.rank()).step_by(3).collect();
            let mut stepper = Stepper::distributed(open_box(side), share, settings, group.clone()).unwrap();
            assert_eq!(stepper.step(1e-3).unwrap().iterations, iterations);
            group.traffic().collectives
        })
    };
    assert_eq!(collectives(5), collectives(200));
}

/// A heap of every shape, with cohesion and twisting, on a mesh that shakes inside a tube.
fn rubble() -> (World, Vec<BodySnapshot>) {
    let (mut bodies, side) = cloud(5, 150, 0.5, 3);
    let corners =
        [[1.0, 0.0, 0.0], [-1.0, 0.2, 0.0], [0.0, 1.0, 0.1], [0.0, -1.0, 0.0], [0.0, 0.0, 0.8], [0.1, 0.0, -1.0]];
    let shapes = [
        Shape::sphere(0.008),
        Shape::cuboid([0.014, 0.01, 0.008]).unwrap(),
        Shape::capsule(0.005, 0.009).unwrap(),
        Shape::hull(corners.map(|corner| corner.map(|x| 0.009 * x))).unwrap(),
        Shape::clump([-0.003, 0.003].map(|x| Ball { centre: [x, 0.0, 0.0], radius: 0.006 })).unwrap(),
    ];
    for (body, shape) in bodies.iter_mut().zip(shapes.iter().cycle().skip(3)) {
        (body.shape, body.spin) = (shape.clone(), body.velocity.map(|part| 50.0 * part));
    }
    (bodies[7].position, bodies[2].fixed, bodies[2].velocity, bodies[2].spin) =
        (bodies[8].position, true, [0.0; 3], [0.0; 3]);
    let mut surface = material(0.4, 0.3);
    (surface.surface.twisting_friction, surface.surface.cohesion) = (Some(0.05), 0.005);
    let (mut world, mut drum) = (world_of(surface, 9.81), tube(0.16));
    (drum.pivot, drum.spin) = ([0.06, 0.0, 0.07], [0.0, 3.0, 0.0]);
    world.domain = Domain::default().with_period(1, 0.0, side).unwrap();
    world.walls = vec![quads([[[0.03, 0.0, 0.0], [0.1, 0.0, -0.01], [0.1, side, -0.01], [0.03, side, 0.0]]]), drum];
    world.walls[0].surface_velocity = [0.1, 0.0, 0.0];
    (world, bodies.into_iter().map(BodySnapshot::new).collect())
}

/// These hashes are not expected values. They show that a change which should only move code has changed no bit; one
/// that changes the arithmetic on purpose pins them again.
#[test]
fn the_states_of_scenes_with_every_kind_of_body_wall_and_contact_are_pinned() {
    let hash = |(world, bodies): (World, Vec<BodySnapshot>), method: Method, law: Law| {
        let (world, snapshots, reports) = run(&world, &bodies, &small_tiles(method, law), 1, 80);
        let of_bodies = snapshots.iter().flat_map(|one| [one.body.position, one.body.velocity, one.body.spin]);
        let of_walls = world.walls.iter().flat_map(|wall| [wall.pivot, wall.velocity, wall.spin]);
        let loads = reports.iter().flat_map(|report| &report.walls).flat_map(|load| [load.force, load.torque]);

        let numbers = of_bodies.chain(of_walls).chain(loads).flatten();
        numbers.fold(0xcbf2_9ce4_8422_2325_u64, |hash, x| {
            (hash.rotate_left(29) ^ x.to_bits()).wrapping_mul(0x100_0000_01b3)
        })
    };
    let found = [
        hash(eventful(), Method::Auto, Law::Coulomb),
        hash(eventful(), Method::Apgd, Law::Relaxed),
        hash(machine(), Method::Auto, Law::Coulomb),
        hash(machine(), Method::Pgj, Law::Relaxed),
        hash(rubble(), Method::Auto, Law::Coulomb),
        hash(rubble(), Method::Pgs, Law::Relaxed),
    ];
    assert_eq!(
        found,
        [
            5158484950121659605,
            13262945479343338512,
            17022418096681770948,
            5328949656599143270,
            2925443026884132992,
            12308145340579114364
        ]
    );
}
