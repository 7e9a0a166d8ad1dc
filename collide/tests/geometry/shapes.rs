//! The size and inertia of shapes, against closed forms and sums over cells.

use std::f64::consts::PI;

use collide::{Mesh, Shape};
use proptest::prelude::*;

use crate::solids::*;
use crate::support::*;

fn inertia_error(a: [Point; 3], b: [Point; 3]) -> f64 {
    (0..3).map(|row| norm(sub(a[row], b[row]))).fold(0.0, f64::max) / (0..3).map(|k| b[k][k]).fold(0.0, f64::max)
}

/// The volume and inertia about the origin of a solid of revolution about z, summed over thin discs.
fn revolved(radius_squared: impl Fn(f64) -> f64, half: f64) -> (f64, [Point; 3]) {
    let (mut volume, mut across, mut along) = (0.0, 0.0, 0.0);
    for z in (0..20_000).map(|k| half * ((f64::from(k) + 0.5) / 1e4 - 1.0)) {
        let squared = radius_squared(z).max(0.0);
        let disc = PI * squared * half / 1e4;
        (volume, across, along) =
            (volume + disc, across + disc * (squared / 4.0 + z * z), along + disc * squared / 2.0);
    }
    (volume, [[across, 0.0, 0.0], [0.0, across, 0.0], [0.0, 0.0, along]])
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn a_row_of_spheres_weighs_its_union(row in prop::collection::vec((-1.0..1.0_f64, 0.2..1.0_f64), 1..9), scale in scales()) {
        let balls = row.iter().chain(&row[..1]).map(|&(z, radius)| ball(mul([5.0, 0.0, z], scale), radius * scale));
        let shape = Shape::clump(balls).unwrap().scaled(1.0 / scale);
        let Shape::Clump { clump, .. } = &shape else { panic!() };
        let middle = clump.centre()[2] / scale;
        let outline = |z: f64| row.iter().map(|&(at, r)| r * r - (z + middle - at).powi(2)).fold(0.0, f64::max);
        let (volume, inertia) = revolved(outline, 4.0);
        prop_assert!((shape.volume() / volume - 1.0).abs() < 5e-4 && inertia_error(shape.inertia(), inertia) < 1e-3);
        prop_assert!((clump.centre()[0] / scale - 5.0).abs() < 5e-4);
    }

    #[test]
    fn the_hull_of_a_rounded_and_finely_cut_box_is_that_box(size in prop::array::uniform3(0.2..2.0), turn in turns(), scale in scales()) {
        let lattice = (0..125).map(|k| [k % 5, k / 5 % 5, k / 25].map(f64::from));
        let place = |at: Point| rotate(turn, [0, 1, 2].map(|k| scale * size[k] * at[k] / 4.0)).map(|x| f64::from(x as f32));
        let (hull, cuboid) = (Shape::hull(lattice.map(place)).unwrap(), Shape::cuboid(mul(size, scale)).unwrap());
        prop_assert_eq!(hull.triangles().len(), 12);
        for measure in [Shape::volume, Shape::bounding_radius, Shape::inner_radius, Shape::equivalent_radius] {
            prop_assert!((measure(&hull) / measure(&cuboid) - 1.0).abs() < 1e-5);
        }
        for (k, axis) in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], UP].map(|axis| rotate(turn, axis)).into_iter().enumerate() {
            prop_assert!((dot(axis, hull.inertia().map(|row| dot(row, axis))) / cuboid.inertia()[k][k] - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn a_hull_holds_its_points_and_is_made_again_from_its_corners(
        cloud in prop::collection::vec(points(1.0), 4..300),
        rounding in prop::sample::select(vec![0.0, 0.5]),
        is_round in any::<bool>(),
    ) {
        let snap = |at: Point| at.map(|x| if rounding > 0.0 { (x / rounding).round() * rounding } else { x });
        let cloud: Vec<Point> = cloud.into_iter().map(|at| snap(if is_round { unit(at) } else { at })).collect();
        let Ok(shape) = Shape::hull(cloud.clone()) else { return Err(TestCaseError::reject("flat")) };
        let Shape::Hull { hull, .. } = &shape else { panic!() };
        for [a, b, c] in shape.triangles() {
            let normal = unit(cross(sub(b, a), sub(c, a)));
            prop_assert!(cloud.iter().all(|&point| dot(normal, sub(sub(point, hull.centre()), a)) < 1e-4));
        }
        let again = Shape::hull(hull.points()).unwrap();
        prop_assert_eq!((again.triangles(), again.inertia()), (shape.triangles(), shape.inertia()));
    }

    #[test]
    fn a_drawing_is_closed_and_nearly_fills_its_shape(grain in convex_grains()) {
        let mesh = Mesh::new(grain.shape.triangles()).unwrap();
        let solid = mesh.mass_properties().solid.unwrap();
        let outward: f64 = mesh.triangles().map(|[a, b, c]| dot(a, cross(b, c)) / 6.0).sum();
        prop_assert!((0.93..1.0 + 1e-12).contains(&(outward / grain.shape.volume())) && norm(solid.centre) < 1e-12);
        prop_assert!(inertia_error(solid.inertia, grain.shape.inertia()) < 0.11 && mesh.flaws() == Default::default());
    }
}

#[test]
fn a_capsule_is_the_sum_of_its_discs() {
    let capsule = Shape::capsule(0.15, 1.0).unwrap().scaled(2.0);
    let (volume, inertia) = revolved(|z| 0.09 - (z.abs() - 1.0).max(0.0).powi(2), 1.3);
    assert!((capsule.volume() / volume - 1.0).abs() < 1e-7 && inertia_error(capsule.inertia(), inertia) < 1e-7);
    assert_eq!((capsule.bounding_radius(), capsule.inner_radius()), (1.3, 0.3));
}

#[test]
fn spheres_hidden_in_a_larger_one_add_nothing() {
    let hidden = (0..27).map(|k| ball([k % 3, k / 3 % 3, k / 9].map(|i| 0.3 * f64::from(i - 1)), 0.45));
    let (clump, sphere) = (Shape::clump(hidden.chain([ball([0.0; 3], 1.0)])).unwrap(), Shape::sphere(1.0));
    assert!(
        (clump.volume() / sphere.volume() - 1.0).abs() < 1e-4
            && inertia_error(clump.inertia(), sphere.inertia()) < 5e-4
    );
}

#[test]
fn bad_shapes_are_refused_by_name() {
    let tilted = (0..9).map(|k| [f64::from(k % 3), f64::from(k / 3), 0.1 * f64::from(k)]);
    for (shape, words) in [
        (Shape::cuboid([1.0, 0.0, 1.0]), "box's size along y is 0"),
        (Shape::capsule(f64::NAN, 1.0), "capsule's radius is NaN"),
        (Shape::capsule(1.0, 0.0), "capsule's length is 0"),
        (Shape::hull([]), "hull is empty"),
        (Shape::hull([UP; 5]), "hull is flat"),
        (Shape::hull(tilted), "hull is flat: its 9 points"),
        (Shape::hull([UP, [f64::INFINITY; 3]]), "hull's point 2 is at [inf"),
        (Shape::clump([]), "clump is empty"),
        (Shape::clump([ball(UP, -1.0)]), "clump's sphere is -1"),
        (Shape::clump(vec![ball(UP, 1.0); 70_000]), "70000 spheres"),
    ] {
        assert!(shape.unwrap_err().to_string().contains(words), "{words}");
    }
}
