//! Grains of every shape against planes, meshes and cylinders.

use collide::{ContactPoint, Cylinder, Obstacle, Plane, Pose, Shape};
use proptest::prelude::*;

use crate::solids::*;
use crate::support::*;

fn against(wall: &Obstacle, shape: &Shape, pose: Pose, margin: f64) -> Vec<ContactPoint> {
    let mut found = Vec::new();
    wall.contacts(shape, &pose, margin, &mut found);
    assert_well_formed(&found, margin);
    found
}

fn ground() -> Obstacle {
    Obstacle::planes([Plane::new([0.0; 3], UP).unwrap()])
}

fn lowest(grain: &Grain, turn: [f64; 4]) -> f64 {
    let level = Part { points: vec![[0.0; 3]], radius: 0.0 };
    grain.parts([0.0; 3], turn).iter().map(|part| gap_along(&level, part, UP)).fold(f64::MAX, f64::min)
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn a_dirty_floor_is_one_plane_to_any_grain(
        (grain, turn, tilt, place) in (grains(), turns(), points(1.0), points(2.0)),
        (flatness, on_seam) in (prop::sample::select(vec![0.0, 1e-6, 1e-2, 9.0]), any::<bool>()),
        gap in prop::sample::select(vec![-0.01, -1e-6, 0.0, 0.03]),
        scale in scales(),
    ) {
        let turn = if flatness > 1.0 { turn } else { nudge(mul(tilt, flatness)) };
        let [x, y, _] = if on_seam { place.map(f64::round) } else { place };
        let (shape, pose) = (grain.shape.scaled(scale), pose(mul([x, y, gap - lowest(&grain, turn)], scale), turn));
        let floor = wall(dirty_floor().into_iter().map(|triangle| triangle.map(|corner| mul(corner, scale))));
        let on_plane = against(&ground(), &shape, pose, 0.05 * scale);
        for wall in [&ground(), &floor] {
            let found = against(wall, &shape, pose, 0.05 * scale);
            prop_assert!(found.iter().all(|contact| contact.normal == UP), "{:?}", found);
            prop_assert!(found.len() <= on_plane.len().max(4) && (least_gap(&found) / scale - gap).abs() < 2e-4, "{:?}", found);
            prop_assert!((wall.gap(&shape, &pose, f64::INFINITY) / scale - gap).abs() < 2e-4);
            prop_assert_eq!(wall.gap(&shape, &pose, -scale), -scale);
        }
    }

    #[test]
    fn a_brick_lies_on_its_corners_on_a_tilted_floor_in_single_precision(
        (slope, place, is_fine) in (turns(), points(1.0), any::<bool>()),
        gap in prop::sample::select(vec![-1e-3, -1e-7, 0.0, 1e-2]),
    ) {
        let triangles = if is_fine { grid([40, 40], |u, v| [5.0 * u - 2.5, 5.0 * v - 2.5, 0.0]) } else { dirty_floor() };
        let stored = |corners: &Triangle| corners.map(|corner| rotate(slope, corner).map(|x| f64::from(x as f32)));
        let floor = wall(triangles[..triangles.len() - 1].iter().map(stored));
        let centre = rotate(slope, [place[0], place[1], 0.3 + gap]);
        let found = against(&floor, &Shape::cuboid([2.0, 1.0, 0.6]).unwrap(), pose(centre, slope), 0.1);
        prop_assert_eq!(found.len(), 4, "{:?}", found);
        for contact in &found {
            prop_assert!(norm(sub(contact.normal, rotate(slope, UP))) < 1e-5 && (contact.gap - gap).abs() < 1e-5, "{:?}", found);
            prop_assert!((norm(cross(sub(contact.point, centre), contact.normal)) - 1.25_f64.sqrt()).abs() < 1e-3, "{:?}", found);
        }
    }

    #[test]
    fn a_soup_of_triangles_is_as_far_as_brute_force_says(
        (grain, turn, scale) in (grains(), turns(), scales()),
        soup in prop::collection::vec(prop::array::uniform3(points(3.0)), 1..4),
    ) {
        let parts: Vec<Part> = soup.iter().map(|corners| Part { points: corners.to_vec(), radius: 0.0 }).collect();
        let expected = least_true_gap(&parts, &grain.parts([0.0; 3], turn));
        let soup = wall(soup.iter().map(|triangle| triangle.map(|corner| mul(corner, scale))));
        let (shape, pose) = (grain.shape.scaled(scale), pose([0.0; 3], turn));
        let measured = soup.gap(&shape, &pose, f64::INFINITY) / scale;
        let least = least_gap(&against(&soup, &shape, pose, 9.0 * scale)) / scale;
        prop_assert!(measured.max(least) < expected.max(0.25 * expected) + 3e-4, "the gap is {}, not {} or {}", expected, measured, least);
        // The plane of a groove's far side may be nearer than its triangle, but never overlaps.
        prop_assert!(expected < 0.0 || (measured > expected - 3e-4 && least > -3e-4), "{} {} {}", expected, measured, least);
    }

    #[test]
    fn a_grain_meets_a_meshed_block_as_it_meets_a_box(
        (grain, turn, direction) in (convex_grains(), turns(), points(1.0)),
        gap in prop::sample::select(vec![-1e-3, 0.0, 0.02]),
    ) {
        let (solid, far) = (Shape::cuboid([2.0; 3]).unwrap(), mul(unit(direction), 4.0));
        let mut start = Vec::new();
        collide::contacts(&solid, &Pose::default(), &grain.shape, &pose(far, turn), 9.0, &mut start);
        let place = add(far, mul(start[0].normal, gap - least_gap(&start)));
        let expected = collide::gap(&solid, &Pose::default(), &grain.shape, &pose(place, turn));
        let found = against(&wall(block([0.0; 3], [2.0; 3])), &grain.shape, pose(place, turn), 0.05);
        let deepest = least_gap(&found);
        prop_assert!(deepest < expected + 3e-4 && deepest > expected.min(4.0 * expected) - 3e-4, "{:?}", found);
        // Where a corner just touches an edge, many normals are right.
        prop_assert!(gap <= 0.0 || (found.len() <= 4 && found.iter().all(|contact| contact.normal == found[0].normal)));
    }

    #[test]
    fn a_cylinder_is_as_far_as_its_fine_drawing(
        (grain, turn, place, caps) in (grains(), turns(), points(4.0), any::<[bool; 2]>()),
    ) {
        let exact = Obstacle::cylinder(Cylinder::new([0.0; 3], [0.1, 0.2, 1.0], 3.0, 6.0).unwrap().with_caps(caps[0], caps[1]));
        let expected = wall(exact.triangles([0.0; 3], [0.0; 3])).gap(&grain.shape, &pose(place, turn), 0.5);
        let measured = exact.gap(&grain.shape, &pose(place, turn), 0.5);
        prop_assert!(if expected > 3e-3 { (measured - expected).abs() < 3e-3 } else { measured < 6e-3 }, "{} {}", expected, measured);
        let found = against(&exact, &grain.shape, pose(place, turn), 0.5);
        prop_assert!(measured <= 0.0 || (least_gap(&found) > -1e-3 && least_gap(&found).min(0.5) < measured + 1e-3), "{} {:?}", measured, found);
    }
}

#[test]
fn a_brick_slides_over_seams_on_its_own_four_corners() {
    let (floor, brick) = (wall(dirty_floor()), Shape::cuboid([2.0, 1.0, 0.6]).unwrap());
    let patch = |x: f64| against(&floor, &brick, Pose::at([x, 0.5, 0.3 - 1e-4]), 0.2);
    let first = patch(0.0);
    assert!(
        first.len() == 4
            && first.iter().all(|p| (p.point[0].abs() - 1.0).abs() + ((p.point[1] - 0.5).abs() - 0.5).abs() < 1e-9)
    );
    for x in (-60..60).map(|step| f64::from(step) / 20.0) {
        let found = patch(x);
        assert_eq!(found.len(), 4);
        for (p, q) in first.iter().zip(&found) {
            assert!(p.feature == q.feature && norm(sub(add(p.point, [x, 0.0, 0.0]), q.point)) < 1e-4, "{x} {found:?}");
        }
    }
}

#[test]
fn a_brick_that_nears_a_ramp_meets_its_face_and_one_that_nears_a_step_its_side() {
    let brick = Shape::cuboid([1.0; 3]).unwrap();
    for slope in [0.05, 1.0_f64] {
        let ramp = wall(grid([8, 8], |u, v| [8.0 * u - 4.0, 8.0 * v - 4.0, slope * (8.0 * u - 4.0).max(0.0)]));
        for (ahead, sunk) in [(0.1, 0.0), (0.1, 1e-3), (0.0, 0.0), (-1e-4, 1e-3)] {
            let found = against(&ramp, &brick, Pose::at([-0.5 - ahead, 0.2, 0.5 - sunk]), 0.2);
            let count = |normal: Point| found.iter().filter(|p| norm(sub(p.normal, normal)) < 1e-9).count();
            let (on_floor, on_ramp) = (count(UP), count(unit([-slope, 0.0, 1.0])));
            assert!(on_floor == 4 && on_ramp >= 2 && on_floor + on_ramp == found.len(), "{slope} {ahead} {found:?}");
        }
    }
    let step = wall(block([2.0, 0.0, -1.9], [4.0; 3]));
    let found = against(&step, &brick, Pose::at([-0.499, 0.0, 0.5]), 0.01);
    assert!(found.len() == 4 && found.iter().all(|p| p.normal == [-1.0, 0.0, 0.0] && (p.gap + 1e-3).abs() < 1e-9));
}

#[test]
fn a_plank_rests_on_a_ridge_a_post_and_a_mouth() {
    let plank = Shape::cuboid([3.0, 3.0, 0.2]).unwrap();
    let on = |wall: &Obstacle| against(wall, &plank, Pose::at([0.1, 0.0, 0.1]), 0.01);
    let ridge = wall(grid([2, 20], |u, v| [2.0 * u - 1.0, 8.0 * v - 4.0, -(2.0 * u - 1.0).abs()]));
    let post = Obstacle::cylinder(Cylinder::new([0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 1.0, f64::INFINITY).unwrap());
    for found in [on(&ridge), on(&post)] {
        let touching: Vec<_> = found.iter().filter(|p| p.gap < 1e-9).collect();
        assert!(touching.len() == 2 && touching.iter().all(|p| (p.point[1].abs() - 1.5).abs() < 1e-4), "{found:?}");
    }
    let found = on(&Obstacle::cylinder(Cylinder::new([0.0, 0.0, -1.0], UP, 1.0, 2.0).unwrap()));
    assert!(found.len() == 4 && found.iter().all(|p| p.normal == UP && p.gap.abs() < 1e-9), "{found:?}");
    assert!(norm(found.iter().map(|p| p.point).fold([0.0; 3], add)) < 0.2);
}

#[test]
fn a_brick_in_a_drum_rests_on_its_corners() {
    let drum = Obstacle::cylinder(Cylinder::new([0.0; 3], [0.0, 1.0, 0.0], 5.0, 20.0).unwrap());
    let found = against(&drum, &Shape::cuboid([6.0, 1.0, 1.0]).unwrap(), Pose::at([0.0, 0.0, -3.5]), 0.1);
    assert_eq!(found.len(), 4);
    assert!(found.iter().all(|p| p.gap.abs() < 1e-12 && norm(sub(p.normal, [-0.2 * p.point[0], 0.0, 0.8])) < 1e-12));
}
