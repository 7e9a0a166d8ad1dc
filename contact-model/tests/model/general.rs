//! The general kernel against the assembled matrix, which is built from the contact points by other code.

use ccp_solvers::{Law, Method, Settings, solve};
use contact_model::tiled::{Constraint, ContactList, Jacobian, Member, System};
use contact_model::{Assembly, Contact, Inertia, RigidBody, Rotation, SimdLevel, Turning};
use maths::unit_quaternion;
use maths::vector::{add, cross, scale, squared, sub};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const STEP: f64 = 0.01;

/// A body of any inertia, with how it turns.
fn body([mass, a, b, c, w, x, y, z, rest @ ..]: [f64; 17]) -> (RigidBody, f64, Turning) {
    let (mass, moments) = (2.0 + mass, [a, b, c].map(|moment| 1.5 + moment));
    let mut body = RigidBody::new(Inertia::new(mass, moments), [rest[0], rest[1], rest[2]]);
    body.orientation = unit_quaternion([2.0 + w, x, y, z]);
    (body.velocity, body.spin) = ([rest[3], rest[4], rest[5]], [rest[6], rest[7], rest[8]]);
    let gyration =
        std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column) * moments[row] / mass));
    (body, 1.0 / mass, Turning::new(&gyration, [true; 3]).unwrap().rotated(&Rotation::new(body.orientation)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn bodies_of_any_inertia_get_the_velocities_of_the_assembled_problem(
        bodies in prop::collection::vec(prop::array::uniform17(-1.0..1.0), 12),
        touches in prop::collection::vec((0..12_usize, 1..12_usize, prop::array::uniform7(-1.0..1.0_f64)), 5..20),
    ) {
        let bodies: Vec<_> = bodies.into_iter().map(body).collect();
        let (mut contacts, mut constraints, mut jacobians) = (Vec::new(), Vec::new(), Vec::new());
        for (first, offset, [x, y, z, a, b, c, friction]) in touches {
            let (pair, normal) = ([first, (first + offset) % 12], scale([a, b, c], squared([a, b, c]).sqrt().recip()));
            let (gap, friction) = (1e-3, 0.5 + 0.4 * friction);
            let points = [[x, y, z], add([x, y, z], scale(normal, gap))];
            contacts.push(Contact::new(pair, points, normal, friction));

            let arms = [0, 1].map(|end| sub(points[end], bodies[pair[end]].0.position));
            let mut constraint = Constraint::new(pair.map(|body| body as u32), normal, gap / STEP, friction);
            constraint.drift = sub(cross(bodies[pair[1]].0.spin, arms[1]), cross(bodies[pair[0]].0.spin, arms[0]));
            constraints.push(constraint);
            jacobians.push(Jacobian::new([0, 1].map(|end| bodies[pair[end]].2.lever(arms[end]))));
        }

        // The relaxed problem is convex, so its velocities are unique.
        let mut settings = Settings::default();
        (settings.law, settings.tolerance, settings.max_iterations) = (Law::Relaxed, 1e-10, 1_000_000);
        let members = bodies.iter().map(|(body, inverse_mass, _)| Member::new(body.velocity, [0.0; 3], *inverse_mass));
        let mut list = ContactList::new(members.collect(), constraints, jacobians).unwrap();
        let solved = list.solve(&mut System::new(SimdLevel::best()), &settings).unwrap();
        prop_assert!(solved.report.converged());

        let assembly = Assembly::new(&bodies.iter().map(|body| body.0).collect::<Vec<_>>(), &contacts, STEP).unwrap();
        settings.method = Method::Apgd;
        let wanted = assembly.velocities(&solve(&assembly.problem().unwrap(), &settings).unwrap().impulses);
        for (((body, inverse_mass, turning), sum), [velocity, spin]) in bodies.iter().zip(solved.bodies).zip(wanted) {
            prop_assert!(squared(sub(add(body.velocity, scale(sum.linear, *inverse_mass)), velocity)) < 1e-12);
            prop_assert!(squared(sub(add(body.spin, turning.spin_from_scaled_impulse(sum.angular, *inverse_mass)), spin)) < 1e-12);
        }
    }
}

#[test]
fn a_list_names_the_contact_that_cannot_be_solved() {
    let bodies = vec![Member::default(), Member::default(), Member::new([0.0; 3], [0.0; 3], 1.0)];
    for (members, normal, rule) in [
        ([0, 1], 1.0, "must move"),
        ([2, 3], 1.0, "two different"),
        ([2, 2], 1.0, "two different"),
        ([0, 2], 2.0, "length 1"),
        ([0, 2], f64::NAN, "finite"),
    ] {
        let contacts = vec![
            Constraint::new([1, 2], [0.0, 0.0, 1.0], 0.0, 0.5),
            Constraint::new(members, [normal, 0.0, 0.0], 0.0, 0.5),
        ];
        let error = ContactList::new(bodies.clone(), contacts, Vec::new()).unwrap_err().to_string();
        assert!(error.starts_with("contact 1: ") && error.contains(rule), "{error}");
    }
}
