//! Spheres against the analytic cylinder.

use collide::{Cylinder, Obstacle};
use proptest::prelude::*;

use crate::support::*;

fn tube(radius: f64, length: f64, caps: bool) -> Obstacle {
    Obstacle::cylinder(Cylinder::new([0.0; 3], UP, radius, length).unwrap().with_caps(caps, caps))
}

proptest! {
    #![proptest_config(config(1024))]

    #[test]
    fn a_cylinder_stops_hits_and_only_hits(
        (turn, scale, caps) in (turns(), scales(), any::<[bool; 2]>()),
        length in prop::sample::select(vec![0.2, 3.0, f64::INFINITY]),
        start in points(2.5),
        travel in points(5.0),
        speed in prop::sample::select(vec![0.0, 0.03, 0.3, 1.0]),
        radius in 0.05..2.0,
    ) {
        let cylinder = Cylinder::new([scale; 3], rotate(turn, UP), 1.5 * scale, length * scale).unwrap();
        let wall = Obstacle::cylinder(cylinder.with_caps(caps[0], caps[1]));
        let centre = mul(add(rotate(turn, start), [1.0; 3]), scale);
        check_sweep(&wall, ball(centre, radius * scale), mul(travel, speed * scale), 0.1 * radius * scale);
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn a_cylinder_is_as_far_as_its_drawing(turn in turns(), caps in any::<[bool; 2]>(), point in points(3.0)) {
        let cylinder = Cylinder::new([0.1; 3], rotate(turn, UP), 1.5, 2.0).unwrap().with_caps(caps[0], caps[1]);
        let exact = Obstacle::cylinder(cylinder);
        let drawn = wall(exact.triangles([0.0; 3], [0.0; 3]));
        prop_assert!((exact.distance(point, 9.0) - drawn.distance(point, 9.0)).abs() < 1e-3);
        let (a, b) = (exact.bounds().unwrap(), drawn.bounds().unwrap());
        prop_assert!(norm(sub(a.0, b.0)) < 2e-3 && norm(sub(a.1, b.1)) < 2e-3);
    }
}

#[test]
fn a_ball_rolls_round_a_drum_and_up_to_its_mouth_on_one_contact() {
    for z in [0.0, 4.5, 4.95] {
        let found = touches(&tube(50.0, 10.0, false), ball([49.0, 0.0, z], 1.0), [0.01, 0.1, 0.1], 0.3);
        assert_eq!(found.iter().map(|touch| (touch.normal, touch.gap)).collect::<Vec<_>>(), [([-1.0, 0.0, 0.0], 0.0)]);
    }
    assert_eq!(touches(&tube(50.0, 10.0, true), ball([49.0, 0.0, 4.0], 1.0), [0.01, 0.1, 0.1], 0.3).len(), 2);
}

#[test]
fn a_ball_that_slides_fast_round_the_inside_is_held_in() {
    let (start, travel) = ([4.0, 0.0, 0.0], [0.0, 3.0, 0.0]);
    let found = touches(&tube(5.0, f64::INFINITY, false), ball(start, 1.0), travel, 0.1);
    let worst = found.iter().map(|touch| touch.gap + dot(touch.normal, travel)).fold(0.0, f64::min);
    assert!((worst + 1.0).abs() < 1e-12, "{found:?}");
}

#[test]
fn a_ball_sits_on_a_narrow_mouth_and_drops_through_a_wide_one() {
    let seat = touches(&tube(3.0, 2.0, false), ball([0.0, 0.0, 5.0], 5.0), [0.0, 0.0, -0.1], 0.1);
    assert!(seat.len() == 3 && seat.iter().all(|touch| touch.gap.abs() < 1e-12));
    assert!(norm(sub(seat.iter().map(|touch| touch.normal).fold([0.0; 3], add), [0.0, 0.0, 2.4])) < 1e-12);
    let (above, fall) = (ball([0.0, 0.0, 50.0], 2.9), [0.0, 0.0, -1e3]);
    assert!(touches(&tube(3.0, 2.0, false), above, fall, 0.2).iter().all(|t| t.gap + dot(t.normal, fall) > 0.09));
    assert_eq!(touches(&tube(3.0, 2.0, true), above, fall, 0.2).iter().map(|t| t.gap).collect::<Vec<_>>(), [46.1]);
}

#[test]
fn a_bad_cylinder_is_refused_by_name() {
    let message = |axis, radius, length| Cylinder::new([0.0; 3], axis, radius, length).unwrap_err().to_string();
    assert!(message([0.0; 3], 1.0, 1.0).contains("axis is [0.0, 0.0, 0.0]"));
    assert!(message(UP, -1.0, 1.0).contains("radius is -1") && message(UP, 1.0, f64::NAN).contains("length is NaN"));
}
