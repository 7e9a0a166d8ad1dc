//! Spheres against walls, and grains against each other and walls. Throughput is in queries.

use std::f64::consts::TAU;
use std::hint::black_box;

use collide::{Ball, ContactPoint, Cylinder, Mesh, Obstacle, Plane, Pose, Shape, Touch, contacts, gap};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const QUERIES: usize = 1000;
const DRUM_RADIUS: f64 = 100.0;

/// Numbers from -1 to 1.
fn draws<const N: usize>(count: usize, seed: u64) -> Vec<[f64; N]> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| [(); N].map(|()| f64::from(random.next_u32() as i32) / f64::from(i32::MAX))).collect()
}

fn on_drum(turn: f64, z: f64, radius: f64) -> [f64; 3] {
    [radius * (TAU * turn).cos(), radius * (TAU * turn).sin(), z]
}

/// A tube of length 200 about the z axis.
fn drum(around: u32, along: u32) -> Vec<[[f64; 3]; 3]> {
    let at = |i: u32, j: u32| {
        on_drum(f64::from(i % around) / f64::from(around), 200.0 * f64::from(j) / f64::from(along) - 100.0, DRUM_RADIUS)
    };
    let cell = |i, j| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]];
    (0..around).flat_map(|i| (0..along).flat_map(move |j| cell(i, j))).collect()
}

fn walls() -> [(&'static str, Obstacle); 3] {
    let tube = Cylinder::new([0.0; 3], [0.0, 0.0, 1.0], DRUM_RADIUS, 200.0).unwrap();
    [
        ("cylinder", Obstacle::cylinder(tube.with_caps(true, true))),
        ("400 triangles", Obstacle::mesh(Mesh::new(drum(200, 1)).unwrap())),
        ("100,000 triangles", Obstacle::mesh(Mesh::new(drum(400, 125)).unwrap())),
    ]
}

/// Shapes of about the unit sphere's size.
fn grains() -> [(&'static str, Shape); 4] {
    let on_sphere = |point: [f64; 3]| point.map(|x| x / point.iter().map(|x| x * x).sum::<f64>().sqrt());
    [
        ("box", Shape::cuboid([2.0, 1.0, 0.6]).unwrap()),
        ("capsule", Shape::capsule(0.5, 2.0).unwrap()),
        ("hull of 20", Shape::hull(draws(20, 1).into_iter().map(on_sphere)).unwrap()),
        ("clump of 5", Shape::clump(draws(5, 1).into_iter().map(|centre| Ball { centre, radius: 0.6 })).unwrap()),
    ]
}

fn random_poses(seed: u64) -> Vec<Pose> {
    draws(QUERIES, seed).into_iter().map(|orientation| Pose { orientation, ..Pose::default() }).collect()
}

fn measure<T>(group: &mut BenchmarkGroup<WallTime>, name: &str, inputs: &[T], mut query: impl FnMut(&T)) {
    group.sample_size(10).throughput(Throughput::Elements(inputs.len() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| inputs.iter().for_each(&mut query)));
}

fn spheres_on_walls(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sphere");
    let place = |[turn, z]: [f64; 2]| Ball { centre: on_drum(turn, 90.0 * z, DRUM_RADIUS - 1.01), radius: 1.0 };
    let balls: Vec<Ball> = draws(QUERIES, 2).into_iter().map(place).collect();
    let mut out: Vec<Touch> = Vec::new();
    for (name, wall) in walls() {
        measure(&mut group, &format!("touches, {name}"), &balls, |&ball| {
            out.clear();
            wall.touches(ball, [0.03, 0.05, 0.02], 0.1, black_box(&mut out));
        });
        measure(&mut group, &format!("distance, {name}"), &balls, |ball| {
            _ = black_box(wall.distance(ball.centre, 1.5))
        });
        measure(
            &mut group,
            &format!("distance from the bulk, {name}"),
            &balls,
            |&Ball { centre: [x, y, z], .. }| {
                black_box(wall.distance([0.8 * x, 0.8 * y, z], 1.5));
            },
        );
    }
    group.finish();
    let triangles = drum(400, 125);
    measure(&mut criterion.benchmark_group("mesh"), "build 100,000", &[()], |()| {
        _ = black_box(Mesh::new(triangles.clone()))
    });
}

fn pairs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pair");
    let mut out: Vec<ContactPoint> = Vec::new();
    let mut run = |name: &str, shape: &Shape, poses: &[[Pose; 2]]| {
        measure(&mut group, name, poses, |[a, b]| {
            out.clear();
            contacts(shape, a, shape, b, 0.1, black_box(&mut out));
        });
    };
    let laid =
        |[x, y, z]: [f64; 3]| Pose { position: [1.01, 0.0, 0.6], orientation: [1.0, 1e-5 * x, 1e-5 * y, 1e-5 * z] };
    let courses: Vec<[Pose; 2]> = draws(QUERIES, 3).into_iter().map(|tilt| [Pose::default(), laid(tilt)]).collect();
    run("bricks in a wall", &grains()[0].1, &courses);
    for (name, shape) in grains() {
        // Turned at random, and brought together along x until they are within a hundredth of touching.
        let meet = |(a, mut b): (Pose, Pose)| {
            b.position[0] = 5.0;
            (0..20).for_each(|_| b.position[0] -= gap(&shape, &a, &shape, &b) - 0.01 * a.orientation[0]);
            [a, b]
        };
        run(name, &shape, &random_poses(4).into_iter().zip(random_poses(5)).map(meet).collect::<Vec<_>>());
    }
    group.finish();
}

fn grains_on_walls(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("grain");
    let mut out: Vec<ContactPoint> = Vec::new();
    let plane = Obstacle::planes([Plane::new([DRUM_RADIUS, 0.0, 0.0], [-1.0, 0.0, 0.0]).unwrap()]);
    for (wall_name, wall) in [("plane", plane)].into_iter().chain(walls()) {
        for (name, shape) in grains() {
            let rest = |(mut pose, [turn, z]): (Pose, [f64; 2])| {
                pose.position = on_drum(0.02 * turn, 90.0 * z, DRUM_RADIUS - 2.0);
                (0..3).for_each(|_| pose.position[0] += wall.gap(&shape, &pose, 3.0) + 1e-3);
                pose
            };
            let poses: Vec<Pose> = random_poses(6).into_iter().zip(draws(QUERIES, 7)).map(rest).collect();
            measure(&mut group, &format!("{name}, {wall_name}"), &poses, |pose| {
                out.clear();
                wall.contacts(&shape, pose, 0.1, black_box(&mut out));
            });
        }
    }
    group.finish();
}

criterion_group!(benches, spheres_on_walls, pairs, grains_on_walls);
criterion_main!(benches);
