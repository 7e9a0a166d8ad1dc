//! Grains on their way: points, end gaps and clearances agree with brute force.

use collide::paths::{Mover, Reach, SOLID_MARGIN, Scratch, Solid, SweptPair, Swing};
use collide::{Domain, Shape};
use proptest::prelude::*;

use crate::solids::*;
use crate::support::*;

/// A grain that starts at `position`, and goes and turns evenly.
#[derive(Clone, Debug)]
struct Flight {
    grain: Grain,
    position: Point,
    start: [f64; 4],
    travel: Point,
    turn: Point,
}

impl Flight {
    fn orientation(&self, time: f64) -> [f64; 4] {
        maths::rotate(self.start, self.turn, time)
    }

    fn parts(&self, time: f64) -> Vec<Part> {
        self.grain.parts(add(self.position, mul(self.travel, time)), self.orientation(time))
    }

    fn solid(&self) -> Option<Solid> {
        let shape = &self.grain.shape;
        (!matches!(shape, Shape::Sphere { .. })).then(|| Solid::new(shape.clone(), shape.equivalent_radius()))
    }

    fn mover<'a>(&self, id: u64, solid: Option<&'a Solid>) -> Mover<'a> {
        let swing = Swing { start: self.start, end: self.orientation(1.0), turn: self.turn };
        Mover { id, solid, ball: ball(self.position, self.grain.shape.bounding_radius()), travel: self.travel, swing }
    }
}

fn flights() -> impl Strategy<Value = Flight> {
    let pace = prop::sample::select(vec![1e-3, 0.03, 0.2]);
    (grains(), points(0.9), turns(), points(1.0), points(1.0), pace).prop_map(
        |(grain, position, start, travel, turn, pace)| Flight {
            grain,
            position,
            start,
            travel: mul(travel, pace),
            turn: mul(turn, pace),
        },
    )
}

proptest! {
    #![proptest_config(config(384))]

    #[test]
    fn a_swept_pair_agrees_with_brute_force_from_any_feature(
        (a, b, ids) in (flights(), flights(), any::<[u64; 2]>()),
        feature in any::<Option<u32>>(),
    ) {
        let (solids, domain) = ([a.solid(), b.solid()], Domain::default());
        prop_assume!(solids.iter().any(Option::is_some));
        let (own, other) = (a.mover(ids[0], solids[0].as_ref()), b.mover(ids[1], solids[1].as_ref()));
        let radius = a.grain.shape.equivalent_radius().min(b.grain.shape.equivalent_radius());
        let pair = SweptPair { own, other, wall: None, copy: None, domain: &domain, radius };
        let gaps @ [start, _, end] = [0.0, 0.5, 1.0].map(|time| least_true_gap(&a.parts(time), &b.parts(time)));

        let (mut scratch, mut found) = (Scratch::default(), Vec::new());
        let reach = if feature.is_some() { Reach::Touching } else { Reach::Paths };
        let clearance = pair.find(feature, reach, &mut scratch, &mut found);
        let swing = own.swing.angle() * own.ball.radius + other.swing.angle() * other.ball.radius;
        let floor = clearance.after(sub(b.travel, a.travel), swing);
        prop_assert!(gaps.iter().all(|&gap| floor <= gap + 1e-5), "{floor} for {gaps:?}");

        if start < 0.0 {
            let least = found.iter().map(|point| point.gap).fold(f64::MAX, f64::min);
            prop_assert!((least - start).abs() < 3e-4, "{found:?} for {start}");
        }
        prop_assert!(found.is_empty() || start - pair.stir() < 10.0 * SOLID_MARGIN * radius);

        let likely = found.first().map(|point| (point.normal, point.feature));
        let depth = pair.solid_end_depth(f64::NEG_INFINITY, likely, 0.0, &mut scratch);
        prop_assert!((depth + end.min(0.0)).abs() < 2e-5, "{depth} for {end}");
        prop_assert!(pair.ends_within(end + 0.01) && !pair.ends_within(end - 0.01));
    }
}
