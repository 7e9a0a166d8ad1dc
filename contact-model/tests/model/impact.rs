//! Impacts between spheres, in closed form and by sweeps, against those of bodies of any mobility.

use contact_model::impact::{Collider, DisjointSets, Impact, Impulse, Response, RoundMobility, collide};
use contact_model::{Turning, Twist};
use maths::vector::{normalise, scale, squared, sub};
use proptest::prelude::*;

use crate::seeded;

/// The velocities at the end of the step.
fn struck<M: Response>(twists: &[Twist], mobilities: impl Iterator<Item = M>, contacts: &[Impact]) -> Vec<Twist> {
    let collider = |(&mean, mobility)| Collider { mean, late: Twist::default(), mobility };
    let mut bodies: Vec<_> = twists.iter().zip(mobilities).map(collider).collect();
    collide(&mut bodies, contacts, &mut vec![Impulse::default(); contacts.len()], 0.0);
    bodies.iter().map(|body| body.mean.plus(&body.late, 1.0)).collect()
}

fn solid(radius: f64, inverse_mass: f64) -> RoundMobility {
    RoundMobility { linear: inverse_mass, angular: 2.5 * inverse_mass / (radius * radius) }
}

#[test]
fn a_ball_leaves_a_floor_rolling_if_friction_allows_and_sliding_if_not() {
    for (friction, speed) in [(0.5, 5.0 / 7.0), (0.1, 1.0 - 0.1 * 1.6)] {
        let (normal, arms) = ([0.0, 0.0, -1.0], [[0.0, 0.0, -0.5], [0.0; 3]]);
        let contact =
            Impact { sides: [0, 1], normal, arms, friction, restitution: 0.6, window: 0.01, ..Impact::default() };
        let twists = [Twist { velocity: [1.0, 0.0, -1.0], spin: [0.0; 3] }, Twist::default()];
        let ball = struck(&twists, [solid(0.5, 3.0), RoundMobility::default()].into_iter(), &[contact])[0];
        assert!(squared(sub(ball.velocity, [speed, 0.0, 0.6])) < 1e-28, "{ball:?}");
        assert!(squared(sub(ball.spin, [0.0, 5.0 * (1.0 - speed), 0.0])) < 1e-28, "{ball:?}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn spheres_rebound_as_any_bodies_of_their_inertia_do(
        spheres in prop::collection::vec(prop::array::uniform12(-1.0..1.0_f64), 2..5),
        friction in 0.0..0.4,
        restitution in 0.0..1.0,
        rolling in prop::sample::select(&[0.0, 0.05][..]),
    ) {
        let twists: Vec<_> = spheres.iter().map(|&[x, y, z, a, b, c, ..]| Twist { velocity: [x, y, z], spin: [a, b, c] }).collect();
        let sizes: Vec<_> = spheres.iter().map(|sphere| (1.0 + 0.3 * sphere[6], 1.0 + 0.5 * sphere[7])).collect();
        let link = |next: usize| {
            let [.., x, y, z, slack] = spheres[next];
            let normal = normalise([x, y, z]).unwrap().0;
            let arms = [scale(normal, sizes[next - 1].0), scale(normal, -sizes[next].0)];
            let (sides, slack) = ([next as u32 - 1, next as u32], 0.3 * slack.max(0.0));
            Impact { sides, normal, arms, slack, friction, restitution, rolling, window: 0.01, ..Impact::default() }
        };
        let contacts: Vec<_> = (1..spheres.len()).map(link).collect();
        let round = struck(&twists, sizes.iter().map(|&(radius, w)| solid(radius, w)), &contacts);
        let general = struck(&twists, sizes.iter().map(|&(radius, w)| Turning::sphere(radius).mobility(w)), &contacts);
        for (round, general) in round.iter().zip(general) {
            let error = round.plus(&general, -1.0);
            prop_assert!(squared(error.velocity) + squared(error.spin) < 1e-7, "{round:?} for {general:?}");
        }
    }

    #[test]
    fn items_are_in_one_set_just_if_a_chain_of_nodes_links_them(
        items in prop::collection::vec(prop::array::uniform2(0..24_usize), 0..16),
    ) {
        let sets = DisjointSets::new(24, items.len(), |item| items[item].into_iter());
        let mut labels: Vec<usize> = (0..items.len()).collect();
        for _ in 0..items.len() {
            for (a, b) in (0..items.len()).flat_map(|a| (0..items.len()).map(move |b| (a, b))) {
                if items[a].iter().any(|node| items[b].contains(node)) {
                    labels[a] = labels[a].min(labels[b]);
                }
            }
        }
        let with = |label: usize| -> Vec<usize> { (0..items.len()).filter(|&item| labels[item] == label).collect() };
        let wanted: Vec<_> = (0..items.len()).map(with).filter(|set| !set.is_empty()).collect();
        prop_assert_eq!(sets.roots().map(|root| sets.items(root).collect()).collect::<Vec<Vec<_>>>(), wanted);
    }
}
