//! The volume of a shape within a box.

use std::array::from_fn;
use std::f64::consts::PI;

use collide::{Ball, Pose, Shape};

const FAR: f64 = 1e30;

fn turned(orientation: [f64; 4]) -> Pose {
    Pose { position: [0.0; 3], orientation }
}

#[test]
fn known_cuts_have_their_volumes() {
    let beyond = |shape: &Shape, pose: Pose, x: f64| shape.volume_within(&pose, [x, -FAR, -FAR], [FAR; 3]);
    let cap = |height: f64| PI * height * height * (1.0 - height / 3.0);
    // A cube on its edge leaves a wedge.
    let (cube, eighth) = (Shape::cuboid([1.0; 3]).unwrap(), [(PI / 8.0).cos(), 0.0, 0.0, (PI / 8.0).sin()]);
    assert!((beyond(&cube, turned(eighth), 0.5) - (0.5f64.sqrt() - 0.5).powi(2)).abs() < 1e-14);
    // A rod that is cut lengthwise leaves a circular segment, and one that is cut across leaves a stub.
    let (rod, segment) = (Shape::capsule(1.0, 10.0).unwrap(), PI / 3.0 - 0.75f64.sqrt() / 2.0);
    assert!((beyond(&rod, Pose::default(), 0.5) - 10.0 * segment - cap(0.5)).abs() < 0.01);
    assert!((beyond(&rod, turned([1.0, 0.0, 1.0, 0.0]), 3.0) - 2.0 * PI - cap(1.0)).abs() < 1e-12);
    // The lens that two spheres share counts once.
    let pair = Shape::clump([-0.5, 0.5].map(|x| Ball { centre: [x, 0.0, 0.0], radius: 1.0 })).unwrap();
    assert!((beyond(&pair, Pose::default(), 0.25) - cap(1.25)).abs() < 0.005);
}

#[test]
fn any_cut_holds_as_much_as_the_points_of_a_grid_say() {
    let balls = [([-1.2, 0.0, 0.1], 0.6), ([-0.4, 0.2, 0.0], 0.7), ([0.5, 0.0, 0.0], 0.5), ([0.5, 0.0, 0.0], 0.5)];
    let clump = Shape::clump(balls.map(|(centre, radius)| Ball { centre, radius })).unwrap();
    let hull = Shape::hull([[0.0; 3], [3.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0], [1.0; 3]]).unwrap();
    let (plate, rod) = (Shape::cuboid([3.0, 2.0, 0.4]).unwrap(), Shape::capsule(0.5, 2.0).unwrap());
    let pose = Pose { position: [7.0, 0.1, -0.2], orientation: [0.8, 0.2, -0.4, 0.4] };
    let (min, max) = ([6.7, -0.6, -0.5], [8.1, 0.4, 0.6]);
    let size: [f64; 3] = from_fn(|axis| max[axis] - min[axis]);
    for shape in [Shape::sphere(0.9), plate, rod, hull.scaled(0.8), clump.scaled(1.2)] {
        let is_inside = |cell: &u32| {
            let at = from_fn(|axis| min[axis] + size[axis] * (f64::from(cell >> (6 * axis) & 63) + 0.5) / 64.0);
            collide::gap(&shape, &pose, &Shape::sphere(1e-9), &Pose::at(at)) < 0.0
        };
        let expected = (0..1 << 18).filter(is_inside).count() as f64 / 262_144.0 * size.iter().product::<f64>();
        let found = shape.volume_within(&pose, min, max);
        assert!(expected > 0.2 && (found - expected).abs() < 1e-3 * shape.volume(), "{shape:?}: {found} {expected}");
    }
}
