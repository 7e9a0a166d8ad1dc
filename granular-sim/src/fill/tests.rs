use std::f64::consts::PI;

use partition::in_process;

use super::*;
use crate::populate::populate;
use crate::scene::Scene;

const HEAD: &str = "time = { step = 1, end = 0 }\nmaterials.m = { density = 1, friction = 0 }\n";

/// A fill of a box at the origin, to the given solid fraction.
fn fill(size: [f64; 3], [a, b]: [f64; 2], fraction: f64) -> String {
    let mean_volume = if a == b { 4.0 / 3.0 * PI * a.powi(3) } else { PI / 3.0 * (b.powi(4) - a.powi(4)) / (b - a) };
    let count = (fraction * size.iter().product::<f64>() / mean_volume) as u64;
    format!(
        "[[bodies]]\nmaterial = 'm'\nsphere.radius = [{a}, {b}]\nfill = {{ min = [0, 0, 0], max = {size:?}, count = {count} }}\n"
    )
}

fn make(ranks: usize, seed: u64, tables: &str) -> Result<Vec<Vec<Body>>> {
    let scene = Scene::parse("s", &format!("seed = {seed}\n{HEAD}{tables}"), &[])?;
    in_process(ranks, |group| Ok(populate(&scene, &group, &mut Vec::new())?.bodies.iter().collect()))
        .into_iter()
        .collect()
}

fn by_id(shares: Vec<Vec<Body>>) -> Vec<Body> {
    let mut bodies = shares.concat();
    bodies.sort_by_key(|body| body.id);
    bodies
}

fn radius(body: &Body) -> f64 {
    body.shape.equivalent_radius()
}

/// Checks, pair by pair, the bodies from id `first` on.
fn assert_valid(bodies: &[Body], first: usize, size: [f64; 3]) {
    assert!(bodies.iter().map(|body| body.id).eq(0..bodies.len() as u64));
    for (index, a) in bodies.iter().enumerate().skip(first) {
        assert!(
            (0..3).all(|axis| (radius(a)..=size[axis] - radius(a)).contains(&a.position[axis])),
            "{a:?} sticks out"
        );
        for b in &bodies[..index] {
            let squared: f64 = (0..3).map(|axis| (a.position[axis] - b.position[axis]).powi(2)).sum();
            assert!(squared.sqrt() >= radius(a) + radius(b), "{} and {} overlap", a.id, b.id);
        }
    }
}

#[test]
fn thirty_five_percent_is_reached_in_boxes_of_any_shape() {
    let thin = [1.0, 1.1, 1.3, 1.5, 1.7, 2.0, 2.5].map(|thickness| [20.0, thickness, 20.0]);
    let small = [2.0, 2.5, 3.0, 4.0, 5.0, 14.0].map(|side| [side; 3]);
    for size in thin.into_iter().chain(small).chain([[100.0, 2.0, 2.0], [2.5, 3.0, 60.0]]) {
        for (seed, radii) in [(1, [0.5, 0.5]), (2, [0.5, 0.5]), (3, [0.4, 0.5]), (4, [0.05, 0.5])] {
            let bodies =
                by_id(make(1, seed, &fill(size, radii, 0.35)).unwrap_or_else(|error| panic!("{size:?}: {error}")));
            assert_valid(&bodies, 0, size);
        }
    }
}

#[test]
fn a_box_twelve_diameters_wide_takes_58_percent() {
    let size = [12.0; 3];
    for (seed, radii, count) in [(1, [0.5; 2], 1914), (2, [0.5; 2], 1914), (3, [0.25, 0.5], 4083)] {
        let bodies = by_id(make(1, seed, &fill(size, radii, 0.58)).unwrap());
        assert_eq!(bodies.len(), count);
        assert_valid(&bodies, 0, size);
    }
}

#[test]
fn spheres_spread_evenly_with_uniform_radii() {
    let bodies = by_id(make(1, 1, &fill([40.0, 20.0, 20.0], [0.2, 0.6], 0.2)).unwrap());
    let share =
        |test: &dyn Fn(&Body) -> bool| bodies.iter().filter(|body| test(body)).count() as f64 / bodies.len() as f64;
    assert!((share(&|body| radius(body) < 0.3) - 0.25).abs() < 0.02);
    assert!((share(&|body| (10.0..20.0).contains(&body.position[0])) - 0.25).abs() < 0.02);
    assert!((share(&|body| body.position[2] < 10.0) - 0.5).abs() < 0.02);
}

/// A boulder, a slope through the box, two fills that mix, and a much finer one.
fn crowded() -> (String, [f64; 3]) {
    let size = [16.0, 10.0, 10.0];
    let boulder = "[[bodies]]\nmaterial = 'm'\nsphere.radius = 3\nposition = [8, 5, 6]\n";
    let slope = "[[walls]]\nmaterial = 'm'\nplane = { point = [0, 0, 4], normal = [1, 0, 2] }\n";
    let fills = [fill(size, [0.3, 0.4], 0.12), fill(size, [0.6, 0.6], 0.14), fill(size, [0.15, 0.15], 0.02)];
    (format!("{boulder}{slope}{}", fills.concat()), size)
}

#[test]
fn fills_avoid_each_other_the_other_bodies_and_the_walls() {
    let (tables, size) = crowded();
    let bodies = by_id(make(1, 1, &tables).unwrap());
    assert_valid(&bodies, 1, size);
    assert_eq!(bodies[0].position, [8.0, 5.0, 6.0]);
    let above_slope = |body: &Body| (body.position[0] + 2.0 * (body.position[2] - 4.0)) / 5f64.sqrt();
    assert!(bodies.iter().all(|body| above_slope(body) >= radius(body)));
}

#[test]
fn ranks_and_threads_share_a_fill_and_change_no_bit() {
    let (tables, _) = crowded();
    let on_threads =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| make(1, 1, &tables));
    let alone = by_id(on_threads(1).unwrap());
    assert_eq!(by_id(on_threads(3).unwrap()), alone);
    for ranks in [2, 3, 7] {
        let shares = make(ranks, 1, &tables).unwrap();
        assert!(shares.iter().all(|share| share.len() < 3 * alone.len() / (2 * ranks)));
        assert_eq!(by_id(shares), alone);
    }
    assert_ne!(by_id(make(1, 2, &tables).unwrap()), alone);
}

#[test]
fn a_fill_that_cannot_succeed_is_refused_with_its_numbers() {
    let wall = |z: f64| format!("[[walls]]\nmaterial = 'm'\nplane = {{ point = [0, 0, {z}], normal = [0, 0, 1] }}\n");
    let cube = |fraction| fill([5.0; 3], [0.5; 2], fraction);
    for (tables, words) in [
        (cube(0.84), "line 7: `bodies[0].fill` cannot place 200 spheres: they would take 83.8% of the box"),
        (cube(0.84), "35% (83 of these)"),
        (cube(0.84), "58% (138 of these)"),
        (fill([1.5; 3], [0.5; 2], 0.35), "cannot place 2 spheres: 2 found no room"),
        (fill([9.0, 9.0, 0.9], [0.5; 2], 0.1), "the box is 0.9 thick, less than their diameter of 1"),
        (fill([1e5; 3], [0.5; 2], 0.1), "of memory"),
        (cube(0.3) + &wall(3.0), "of what the walls leave of the box"),
        (cube(0.01) + &wall(4.5), "the walls leave no room"),
        (fill([15.0; 3], [0.5; 2], 0.4).repeat(2), "counting the other bodies in the box"),
    ] {
        let message = make(1, 1, &tables).unwrap_err().to_string();
        assert!(message.contains(words), "`{message}` lacks `{words}`");
    }
}

fn distance(a: &Body, b: &Body, period: [f64; 3]) -> f64 {
    let apart = |axis: usize| (a.position[axis] - b.position[axis]).abs();
    (0..3).map(|axis| apart(axis).min(period[axis] - apart(axis)).powi(2)).sum::<f64>().sqrt()
}

fn assert_apart(bodies: &[Body], period: [f64; 3]) {
    for (index, a) in bodies.iter().enumerate() {
        assert!(
            bodies[..index].iter().all(|b| distance(a, b, period) >= (radius(a) + radius(b)) * (1.0 - 1e-12)),
            "{a:?}"
        );
    }
}

#[test]
fn a_periodic_fill_straddles_the_faces_without_overlap_on_any_ranks() {
    for (size, fraction) in [([30.0, 2.5, 10.0], 0.3), ([12.0, 8.0, 8.0], 0.58)] {
        let cell = format!("periodic = {{ x = [0, {}], y = [0, {}] }}\n", size[0], size[1]);
        let boulder = "[[bodies]]\nmaterial = 'm'\nsphere.radius = 0.6\nposition = [-0.1, 0.1, 5]\n";
        let tables = cell + &fill(size, [0.4, 0.5], fraction) + boulder;
        let bodies = by_id(make(1, 1, &tables).unwrap());
        assert_apart(&bodies, [size[0], size[1], f64::INFINITY]);
        assert!(bodies.iter().filter(|body| body.position[1] < 0.3).count() > 10);
        assert_eq!(by_id(make(4, 1, &tables).unwrap()), bodies);
    }
}

#[test]
fn a_fill_keeps_to_one_side_of_a_thin_wall() {
    let from_axis = |body: &Body| (body.position[0] - 6.0).hypot(body.position[1] - 6.0);
    let tube = |radius: f64| {
        format!(
            "[[walls]]\nmaterial = 'm'\ncylinder = {{ position = [6, 6, 0], axis = [0, 0, 1], radius = {radius} }}\n"
        )
    };
    // A drum is filled within and a post is filled around, unless a point says otherwise.
    for (wall, around, fraction, inside) in
        [(6.0, "", 0.42, true), (2.0, "", 0.4, false), (2.0, "around = [6, 6, 6], ", 0.02, true)]
    {
        let tables = fill([12.0; 3], [0.5; 2], fraction).replace("count", &format!("{around}count")) + &tube(wall);
        let bodies = by_id(make(2, 1, &tables).unwrap());
        assert_valid(&bodies, 0, [12.0; 3]);
        assert!(bodies.iter().all(|body| (from_axis(body) - wall) * if inside { -1.0 } else { 1.0 } >= 0.5 - 1e-9));
    }
    let roof = "[[walls]]\nmaterial = 'm'\nmesh.vertices = [[-1, -1, 2], [6, -1, 7], [13, -1, 2], [-1, 13, 2], [6, 13, 7], [13, 13, 2]]\n\
                mesh.faces = [[0, 1, 4, 3], [1, 2, 5, 4]]\n";
    let tables = fill([12.0; 3], [0.5; 2], 0.2).replace("count", "around = [6, 6, 1], count") + roof;
    let beneath = |body: &Body| (7.0 * (7.0 - body.position[2]) - 5.0 * (body.position[0] - 6.0).abs()) / 74f64.sqrt();
    assert!(by_id(make(1, 1, &tables).unwrap()).iter().all(|body| beneath(body) >= 0.5 - 1e-9));
}

fn lattice(kind: &str, size: [f64; 3], keys: &str) -> String {
    format!(
        "[[bodies]]\nmaterial = 'm'\nsphere.radius = 0.5\nfill = {{ min = [0, 0, 0], max = {size:?}, lattice = '{kind}'{keys} }}\n"
    )
}

#[test]
fn each_lattice_has_its_density_and_its_number_of_neighbours() {
    let [two, three] = [2f64.sqrt(), 3f64.sqrt()];
    for (kind, size, fraction, neighbours) in [
        ("cubic", [4.0; 3], PI / 6.0, 6),
        ("bcc", [8.0 / three; 3], PI * three / 8.0, 8),
        ("fcc", [3.0 * two; 3], PI / (3.0 * two), 12),
        ("hcp", [4.0, 3.0 * three, 6.0 * two / three], PI / (3.0 * two), 12),
    ] {
        let cell = format!("periodic = {{ x = [0, {}], y = [0, {}], z = [0, {}] }}\n", size[0], size[1], size[2]);
        let bodies = by_id(make(3, 1, &(cell + &lattice(kind, size, ""))).unwrap());
        assert!((bodies.len() as f64 * PI / 6.0 / size.iter().product::<f64>() - fraction).abs() < 1e-9, "{kind}");
        assert_apart(&bodies, size);
        assert!(
            bodies.iter().all(|a| bodies.iter().filter(|b| distance(a, b, size) < 1.001).count() == neighbours + 1)
        );
    }
}

#[test]
fn a_lattice_fills_from_below_and_leaves_out_what_is_taken() {
    let boulder = "[[bodies]]\nmaterial = 'm'\nsphere.radius = 0.6\nposition = [2.5, 2.5, 1.5]\n";
    let floor = "[[walls]]\nmaterial = 'm'\nplane = { point = [0, 0, 1], normal = [0, 0, 1] }\n";
    let tables = |keys: &str| lattice("cubic", [5.0; 3], keys) + boulder + floor;
    let bodies = by_id(make(1, 1, &tables(", count = 20")).unwrap());
    assert!(bodies.len() == 21 && bodies.iter().all(|body| body.position[2] == 1.5));
    assert!(make(2, 1, &tables(", count = 95")).unwrap_err().to_string().contains("the lattice has 94 free sites"));
    let shaken = by_id(make(3, 1, &tables(", jitter = 0.1")).unwrap());
    assert_valid(&shaken, 0, [5.0; 3]);
    assert_eq!(by_id(make(1, 1, &tables(", jitter = 0.1")).unwrap()), shaken);
}

/// A fill of a box at the origin with a `shape` of this `volume`, to the given solid fraction.
fn shaped(shape: &str, volume: f64, size: [f64; 3], fraction: f64) -> String {
    let count = (fraction * size.iter().product::<f64>() / volume).ceil();
    format!("[[bodies]]\nmaterial = 'm'\n{shape}\nfill = {{ min = [0, 0, 0], max = {size:?}, count = {count} }}\n")
}

const ROD: (&str, f64) = ("capsule = { radius = 0.5, length = 9 }", PI * (2.25 + 1.0 / 6.0));
const PLATE: (&str, f64) = ("box.size = [10, 10, 1]", 100.0);

fn pose(body: &Body) -> collide::Pose {
    collide::Pose { position: body.position, orientation: body.orientation }
}

fn corners(body: &Body) -> impl Iterator<Item = [f64; 3]> {
    body.shape.triangles().into_flattened().into_iter().map(|corner| pose(body).place(corner))
}

/// Checks every pair, also across the faces of a cell with these periods.
fn assert_clear(bodies: &[Body], period: [f64; 3]) {
    for (a, b) in bodies.iter().enumerate().flat_map(|(index, a)| bodies[..index].iter().map(move |b| (a, b))) {
        if distance(a, b, period) < a.shape.bounding_radius() + b.shape.bounding_radius() {
            let nearest = |axis: usize| {
                let turns = ((b.position[axis] - a.position[axis]) / period[axis]).round();
                if turns == 0.0 { b.position[axis] } else { b.position[axis] - turns * period[axis] }
            };
            let image = collide::Pose { position: std::array::from_fn(nearest), ..pose(b) };
            assert!(collide::gap(&a.shape, &pose(a), &b.shape, &image) >= 0.0, "{} and {} overlap", a.id, b.id);
        }
    }
}

#[test]
fn shapes_fill_a_box_far_closer_than_the_balls_around_them_could() {
    let tetrahedron = ("hull.points = [[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]]", 1.0 / 3.0);
    let chain = ("clump.spheres = [[0, 0, 0, 0.5], [1, 0, 0, 0.5], [2, 0, 0, 0.5], [3, 0, 0, 0.5]]", PI / 1.5);
    for ((shape, volume), size, fraction) in [
        (ROD, [20.0; 3], 0.33),
        (PLATE, [30.0; 3], 0.35),
        (tetrahedron, [4.5; 3], 0.45),
        (chain, [9.0; 3], 0.4),
        // Neither could turn over in these.
        (ROD, [30.0, 30.0, 2.5], 0.3),
        (PLATE, [60.0, 3.0, 60.0], 0.3),
    ] {
        let bodies = by_id(make(1, 1, &shaped(shape, volume, size, fraction)).unwrap());
        let solid: f64 = bodies.iter().map(|body| body.shape.volume()).sum();
        assert!((0.0..volume).contains(&(solid * (1.0 + 1e-9) - fraction * size.iter().product::<f64>())), "{shape}");
        assert!(bodies.iter().flat_map(corners).all(|at| (0..3).all(|axis| (0.0..=size[axis]).contains(&at[axis]))));
        assert_clear(&bodies, [f64::INFINITY; 3]);
    }
}

#[test]
fn a_dense_mixture_of_shapes_keeps_clear_of_all_else_on_any_threads_and_ranks() {
    let size = [24.0, 14.0, 14.0];
    let tables = [
        "periodic.x = [0, 24]\n",
        "[[walls]]\nmaterial = 'm'\ncylinder = { position = [0, 7, 7], axis = [1, 0, 0], radius = 7 }\n",
        "[[bodies]]\nmaterial = 'm'\nbox.size = [8, 5, 2]\nposition = [1, 7, 7]\norientation = [4, 1, 1, 0]\n",
        &shaped(ROD.0, ROD.1, size, 0.13),
        &shaped("box.size = [4, 3, 0.5]\norientation = [1, 0, 0, 0]", 6.0, size, 0.04),
        &fill(size, [0.7, 0.9], 0.05),
    ]
    .concat();
    let on_threads =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| make(1, 1, &tables));
    let alone = by_id(on_threads(1).unwrap());
    assert_clear(&alone, [24.0, f64::INFINITY, f64::INFINITY]);
    assert!(alone.iter().flat_map(corners).all(|[_, y, z]| (y - 7.0).hypot(z - 7.0) <= 7.0));
    let plates = alone[1..].iter().filter(|body| matches!(body.shape, Shape::Cuboid { .. }));
    assert_eq!(plates.filter(|plate| plate.orientation == [1.0, 0.0, 0.0, 0.0]).count(), 32);
    assert!(by_id(on_threads(3).unwrap()) == alone && by_id(make(5, 1, &tables).unwrap()) == alone);
}

#[test]
fn fine_spheres_fill_the_gaps_between_plates() {
    let size = [20.0; 3];
    let bodies = by_id(make(2, 1, &(shaped(PLATE.0, PLATE.1, size, 0.3) + &fill(size, [0.8; 2], 0.2))).unwrap());
    assert_eq!(bodies.len(), 24 + 746);
    assert_clear(&bodies, [f64::INFINITY; 3]);
}

#[test]
fn shapes_that_cannot_fit_are_refused_with_their_true_fraction() {
    for (size, fraction, words) in [
        ([20.0; 3], 0.9, "cannot place 72 bodies: they would take 90.0% of the box"),
        ([6.0; 3], 0.1, "cannot place 1 bodies: 1 found no room"),
        ([20.0, 20.0, 0.9], 0.1, "the box is 0.9 thick, less than their thickness of 1"),
    ] {
        let message = make(1, 1, &shaped(PLATE.0, PLATE.1, size, fraction)).unwrap_err().to_string();
        assert!(message.contains(words), "`{message}` lacks `{words}`");
    }
}
