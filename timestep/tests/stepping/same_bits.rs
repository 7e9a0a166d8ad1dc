//! Threads, ranks, SIMD levels and restarts change no bit.

use partition::in_process;
use timestep::*;

use crate::scenes::*;

pub type Trace = (Vec<BodySnapshot>, Vec<StepReport>);

/// Deals the snapshots out to `ranks`, takes `steps`, and collects them again.
pub fn run(world: &World, snapshots: &[BodySnapshot], settings: &Settings, ranks: usize, steps: usize) -> Trace {
    let traces = in_process(ranks, |group| {
        let share = snapshots.iter().rev().skip(group.rank()).step_by(ranks).cloned().collect();
        let mut stepper = Stepper::distributed(world.clone(), share, settings.clone(), group).unwrap();
        let reports: Vec<StepReport> = (0..steps).map(|_| stepper.step(2.5e-3).unwrap()).collect();
        (stepper.snapshots().iter().collect::<Vec<_>>(), reports)
    });
    assert!(traces.iter().all(|(_, reports)| *reports == traces[0].1), "the ranks' reports differ");
    let mut snapshots: Vec<BodySnapshot> = traces.iter().flat_map(|(snapshots, _)| snapshots.clone()).collect();
    snapshots.sort_by_key(|snapshot| snapshot.body.id);
    (snapshots, traces[0].1.clone())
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
        let (snapshots, more) = run(&world, &bodies, &settings, ranks, steps);
        bodies = snapshots;
        reports.extend(more);
    }
    assert!((bodies, reports) == want);
}

#[test]
fn threads_and_simd_levels_change_no_bit() {
    let (world, bodies) = eventful();
    let on = |threads: usize, simd: SimdLevel| {
        let mut settings = small_tiles(Method::Auto, Law::Relaxed);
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
