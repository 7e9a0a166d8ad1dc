//! Grain against grain: gaps and normals agree with brute force, and patches hold still.

use collide::{ContactPoint, Pose, Shape, contacts, gap};
use proptest::prelude::*;

use crate::solids::*;
use crate::support::*;

fn between(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, margin: f64) -> Vec<ContactPoint> {
    let mut found = Vec::new();
    contacts(a, &pose_a, b, &pose_b, margin, &mut found);
    assert_well_formed(&found, margin);
    found
}

/// Checks a pair at `scale` against brute force at unit size.
fn check([a, b]: [&Grain; 2], turns: [[f64; 4]; 2], offset: Point, margin: f64, scale: f64) {
    let (parts_a, parts_b) = (a.parts([3.0; 3], turns[0]), b.parts(add([3.0; 3], offset), turns[1]));
    let expected = least_true_gap(&parts_a, &parts_b);
    let (a, b) = (a.shape.scaled(scale), b.shape.scaled(scale));
    let (pose_a, pose_b) = (pose([3.0 * scale; 3], turns[0]), pose(mul(add([3.0; 3], offset), scale), turns[1]));
    let measured = gap(&a, &pose_a, &b, &pose_b) / scale;
    assert!((measured - expected).abs() < 2e-5, "the gap is {expected}, not {measured}");

    let found = between(&a, pose_a, &b, pose_b, margin * scale);
    if (expected - margin).abs() < 3e-4 {
        return;
    }
    assert_eq!(found.is_empty(), expected > margin, "{expected} {found:?}");
    assert!(found.is_empty() || (least_gap(&found) / scale - expected).abs() < 3e-4, "{expected} {found:?}");
    let ([part_a], [part_b]) = (&parts_a[..], &parts_b[..]) else {
        let near = parts_a.iter().flat_map(|a| parts_b.iter().filter(move |b| true_gap(a, b) <= margin));
        return assert_eq!(found.len(), near.count());
    };
    assert!(found.len() <= 4);
    for contact in &found {
        // A box's face stands in for a normal that is within 3 milliradians.
        let is_bricks = matches!((&a, &b), (Shape::Cuboid { .. }, Shape::Cuboid { .. }));
        assert!(
            gap_along(part_a, part_b, contact.normal) > expected - if is_bricks { 1e-2 } else { 1e-5 },
            "{found:?}"
        );
    }
    // Half the gap either side of the deepest point are the two surfaces.
    if let Some(deepest) = found.iter().min_by(|p, q| p.gap.total_cmp(&q.gap)).filter(|_| expected > -0.05) {
        for (part, side) in [(part_a, -0.5), (part_b, 0.5)] {
            let point = mul(add(deepest.point, mul(deepest.normal, side * deepest.gap)), 1.0 / scale);
            assert!(true_gap(part, &Part { points: vec![point], radius: 0.0 }).abs() < 5e-3, "{found:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(768))]

    #[test]
    fn any_two_grains_agree_with_brute_force(
        (a, b, turns, offset) in (grains(), grains(), [turns(), turns()], points(1.5)),
        margin in prop::sample::select(vec![0.0, 0.1, 3.0]),
        scale in scales(),
    ) {
        check([&a, &b], turns, offset, margin, scale);
    }

    #[test]
    fn grains_that_just_touch_agree_with_brute_force(
        (a, b, turns, direction) in (convex_grains(), convex_grains(), [turns(), turns()], points(1.0)),
        gap in prop::sample::select(vec![-1e-3, -1e-9, 0.0, 1e-12, 1e-3]),
        scale in scales(),
    ) {
        let far = mul(unit(direction), 4.0);
        let start = between(&a.shape, pose([0.0; 3], turns[0]), &b.shape, pose(far, turns[1]), 9.0);
        check([&a, &b], turns, add(far, mul(start[0].normal, gap - least_gap(&start))), 0.05, scale);
    }

    #[test]
    fn grains_that_are_all_but_aligned_agree_with_brute_force(
        (a, b, tilt, cells) in (convex_grains(), convex_grains(), points(1.0), prop::array::uniform3(-3..=3)),
        amount in prop::sample::select(vec![0.0, 1e-15, 1e-9, 1e-5, 1e-3, 0.05]),
        is_twin in any::<bool>(),
    ) {
        let (a, b) = if is_twin { (cuboid([1.0; 3]), cuboid([1.0; 3])) } else { (a, b) };
        check([&a, &b], [nudge([0.0; 3]), nudge(mul(tilt, amount))], cells.map(|k| 0.5 * f64::from(k)), 0.6, 1.0);
    }

    #[test]
    fn a_trembling_stack_keeps_its_corners_and_their_names(
        (shift, tilt) in (points(1e-5), points(1e-4)),
        along in prop::sample::select(vec![0.0, 0.101]),
        is_hull in any::<bool>(),
    ) {
        let size = [0.2, 0.1, 0.06];
        let brick = if is_hull { Shape::hull(block([0.0; 3], size).concat()) } else { Shape::cuboid(size) }.unwrap();
        let still = between(&brick, Pose::default(), &brick, Pose::at([along, 0.0, 0.06]), 1e-3);
        let moved = between(&brick, Pose::default(), &brick, pose(add([along, 0.0, 0.06], shift), nudge(tilt)), 1e-3);
        prop_assert_eq!((still.len(), moved.len()), (4, 4));
        for (p, q) in still.iter().zip(&moved) {
            prop_assert!([along - 0.1, 0.1].iter().any(|x| (p.point[0] - x).abs() < 1e-6) && (p.point[1].abs() - 0.05).abs() < 1e-6);
            prop_assert!(p.feature == q.feature && norm(sub(p.point, q.point)) < 1e-4 && norm(sub(q.normal, UP)) < 2e-4);
        }
    }
}

#[test]
fn parallel_capsules_touch_at_both_ends_of_their_overlap_and_crossed_ones_once() {
    let rod = Shape::capsule(0.5, 4.0).unwrap();
    let mut found = between(&rod, Pose::default(), &rod, Pose::at([1.0, 0.0, 1.0]), 0.1);
    found.sort_by(|p, q| p.point[2].total_cmp(&q.point[2]));
    let seen: Vec<_> = found.iter().map(|contact| (contact.point, contact.gap)).collect();
    assert_eq!(seen, [([0.5, 0.0, -1.0], 0.0), ([0.5, 0.0, 2.0], 0.0)]);
    assert_eq!(
        between(&rod, Pose::default(), &rod, pose([1.0, 0.0, 0.0], nudge(mul([1.0, 0.0, 0.0], 1.0))), 0.1).len(),
        1
    );
    let slab = Shape::cuboid([1.0, 1.0, 2.0]).unwrap();
    for place in [[1.0, 0.0, 0.0], [0.8, 0.9, 0.0]] {
        let found = between(&slab, Pose::default(), &rod, Pose::at(place), 0.1);
        assert!(found.len() == 2 && found.iter().all(|p| p.gap.abs() < 1e-9 && (p.point[2].abs() - 1.0).abs() < 1e-4));
    }
}

#[test]
fn a_twisted_stack_stands_on_a_wide_square() {
    let (cube, angle) = (Shape::cuboid([2.0; 3]).unwrap(), std::f64::consts::FRAC_PI_8);
    let found =
        between(&cube, Pose::default(), &cube, pose([0.0, 0.0, 2.0], [angle.cos(), 0.0, 0.0, angle.sin()]), 0.1);
    let area: f64 = (0..4).map(|k| 0.5 * cross(found[k].point, found[(k + 1) % 4].point)[2]).sum();
    assert!((area.abs() - 2.0 / (angle.cos() * angle.cos())).abs() < 1e-3, "{found:?}");
}
