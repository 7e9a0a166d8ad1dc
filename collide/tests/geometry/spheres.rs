//! Spheres against spheres and planes, checked against known geometry and dense sampling.

use collide::{Plane, Shape, plane_sphere, sphere_sphere, swept_gap, swept_touch};
use proptest::prelude::*;

use crate::support::{ball, config, dot};

const SAMPLES: u32 = 20_000;

proptest! {
    #![proptest_config(config(512))]

    #[test]
    fn swept_tests_agree_with_dense_sampling(
        start in prop::array::uniform3(-3.0..3.0_f64),
        aim in prop::array::uniform3(-2.0..2.0),
        speed in -0.5..3.0,
        share in 0.1..0.9,
        scale in prop::sample::select(vec![1e-9, 1e-3, 1.0, 1e6]),
    ) {
        // In units of `scale` the radii add up to 1.5, and b heads for a point near a.
        let travel = [0, 1, 2].map(|axis| speed * (aim[axis] - start[axis]));
        let offset = |n: u32| [0, 1, 2].map(|axis| start[axis] + travel[axis] * f64::from(n) / f64::from(SAMPLES));
        let gap = |n: u32| dot(offset(n), offset(n)).sqrt() - 1.5;
        let closest = (0..=SAMPLES).min_by(|&m, &n| gap(m).total_cmp(&gap(n))).unwrap();
        let moment = (0..=SAMPLES).find(|&n| gap(n) <= 0.0).unwrap_or(closest);
        let normal = offset(moment).map(|x| x / (gap(moment) + 1.5));
        let spacing = dot(travel, travel).sqrt() / f64::from(SAMPLES) + 1e-12;

        let a = ball([scale; 3], 1.5 * share * scale);
        let b = ball(start.map(|x| (1.0 + x) * scale), 1.5 * (1.0 - share) * scale);
        let least = swept_gap(a, b, travel.map(|x| x * scale)) / scale;
        prop_assert!(gap(closest) - spacing <= least && least <= gap(closest) + 1e-12);
        let touch = swept_touch(a, b, travel.map(|x| x * scale));
        prop_assert!((0..3).all(|axis| (touch.normal[axis] - normal[axis]).abs() <= spacing));
        prop_assert!((dot(touch.normal, touch.normal) - 1.0).abs() < 1e-14);
        prop_assert!((touch.gap / scale - (dot(touch.normal, start) - 1.5)).abs() < 1e-12);
        if gap(0) > 0.0 {
            prop_assert_eq!(touch.gap / scale + dot(touch.normal, travel) < 0.0, least < 0.0);
        }
    }
}

#[test]
fn a_graze_from_afar_has_the_normal_of_its_geometry() {
    // The centres pass 3 apart and touch at 5: a 3-4-5 triangle, a hundred million radii down the path.
    let touch = swept_touch(ball([0.0; 3], 2.0), ball([1e8, 3.0, 0.0], 3.0), [-3e8, 0.0, 0.0]);
    assert!((touch.normal[0] - 0.8).abs() < 1e-7 && (touch.normal[1] - 0.6).abs() < 1e-7, "{touch:?}");
}

#[test]
fn without_real_travel_the_swept_tests_are_the_static_one() {
    let (a, b) = (ball([1.0; 3], 1.0), ball([4.0, 5.0, 1.0], 2.0));
    let touch = sphere_sphere(a, b);
    assert_eq!((touch.normal, touch.gap, touch.feature), ([0.6, 0.8, 0.0], 2.0, 0));
    for travel in [[0.0; 3], [-1e-200, 0.0, 0.0], [0.0, -1e-160, 0.0]] {
        assert_eq!(swept_gap(a, b, travel), 2.0);
        assert_eq!(swept_touch(a, b, travel), touch);
    }
}

#[test]
fn coincident_spheres_part_along_x() {
    let (a, b) = (ball([1.0; 3], 1.0), ball([1.0; 3], 2.0));
    for touch in [sphere_sphere(a, b), swept_touch(a, b, [0.0, -1.0, 0.0])] {
        assert_eq!((touch.normal, touch.gap), ([1.0, 0.0, 0.0], -3.0));
    }
}

#[test]
fn a_plane_takes_a_normal_of_any_length_and_is_solid_behind_it() {
    for length in [5e-324, 1e-200, 1.0, 1e200, 4e307] {
        let plane = Plane::new([1.0; 3], [0.0, -3.0 * length, 4.0 * length]).unwrap();
        assert!((plane.distance([9.0, -2.0, 5.0]) - 5.0).abs() < 1e-14);
        let buried = plane_sphere(&plane, ball([0.0, 4.0, -3.0], 1.0));
        assert!((buried.gap + 6.0).abs() < 1e-14 && (dot(buried.normal, [0.0, -0.6, 0.8]) - 1.0).abs() < 1e-15);
    }
}

#[test]
fn a_bad_plane_is_refused_with_its_value() {
    for normal in [[0.0; 3], [1.0, f64::NAN, 0.0], [f64::INFINITY, 0.0, 0.0]] {
        assert!(Plane::new([0.0; 3], normal).unwrap_err().to_string().contains(&format!("normal is {normal:?}")));
    }
    assert!(Plane::new([f64::NAN; 3], [1.0; 3]).unwrap_err().to_string().contains("point is [NaN, NaN, NaN]"));
}

#[test]
fn a_sphere_fills_two_thirds_of_its_cylinder() {
    let sphere = Shape::sphere(0.3);
    assert!((sphere.volume() / (std::f64::consts::PI * 0.09 * 0.6) - 2.0 / 3.0).abs() < 1e-15);
    assert_eq!((sphere.bounding_radius(), sphere.equivalent_radius()), (0.3, 0.3));
}
