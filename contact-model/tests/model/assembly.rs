use ccp_solvers::{Operator, Settings, solve};
use contact_model::{Assembly, Contact, Inertia, RigidBody, WarmStarts};
use proptest::prelude::*;

use crate::pile::{Random, unit};

fn tumbling_bodies(random: &mut Random) -> (Vec<RigidBody>, Vec<Contact>) {
    let mut bodies = vec![RigidBody::new(Inertia::INFINITE, [0.0; 3])];
    for _ in 0..5 {
        let mut body =
            RigidBody::new(Inertia::new(2.0 + random.next(), random.vector().map(|x| 2.0 + x)), random.vector());
        body.orientation = [1.5, random.next(), random.next(), random.next()];
        (body.velocity, body.spin, body.force) = (random.vector(), random.vector(), random.vector());
        bodies.push(body);
    }
    let contact = |k: usize| {
        Contact::new([k % 6, (k % 6 + 1 + k / 6) % 6], [random.vector(), random.vector()], unit(random.vector()), 0.4)
    };
    (bodies, (0..14).map(contact).collect())
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn the_operator_and_the_exported_matrices_agree(seed: u64) {
        let mut random = Random(seed);
        let (bodies, contacts) = tumbling_bodies(&mut random);
        let assembly = Assembly::new(&bodies, &contacts, 0.01).unwrap();
        let d = assembly.jacobian().unwrap();
        let a = d.transpose().product(&assembly.inverse_mass().unwrap()).product(&d);
        let x: Vec<f64> = (0..assembly.size()).map(|_| random.next()).collect();
        let (mut free, mut sparse) = (x.clone(), x.clone());
        assembly.apply(&x, &mut free);
        a.multiply(&x, &mut sparse);
        prop_assert!(free.iter().zip(&sparse).all(|(p, q)| (p - q).abs() < 1e-12));
        let diagonal = assembly.diagonal();
        prop_assert!(a.entries().all(|(row, column, value)| row != column || (value - diagonal[row]).abs() < 1e-12));
    }
}

#[test]
fn a_rod_that_lands_on_its_tip_turns_by_its_own_moment() {
    // The rod's long axis is turned from z to x, so its moment about the world's y is still the second.
    let (mass, moment, arm) = (3.0, 0.5, 0.7);
    let mut rod = RigidBody::new(Inertia::new(mass, [0.9, moment, 0.01]), [0.0; 3]);
    (rod.orientation, rod.velocity) = ([1.0, 0.0, 1.0, 0.0], [0.0, 0.0, -1.0]);
    let tip = Contact::new([0, 1], [[arm, 0.0, 0.0]; 2], [0.0, 0.0, 1.0], 0.0);
    let assembly = Assembly::new(&[RigidBody::new(Inertia::INFINITE, [0.0; 3]), rod], &[tip], 1e-3).unwrap();
    let impulses = solve(&assembly.problem().unwrap(), &Settings::default()).unwrap().impulses;
    let impulse = 1.0 / (1.0 / mass + arm * arm / moment);
    let [velocity, spin] = assembly.velocities(&impulses)[1];
    assert!((velocity[2] - (impulse / mass - 1.0)).abs() < 1e-7 && (spin[1] + impulse * arm / moment).abs() < 1e-7);
}

#[test]
fn warm_starts_follow_names_and_scale_with_the_step() {
    let mut random = Random(3);
    let (bodies, mut contacts) = tumbling_bodies(&mut random);
    let impulses: Vec<f64> = (0..3 * contacts.len()).map(|_| random.next()).collect();
    let warm = WarmStarts::new(&Assembly::new(&bodies, &contacts, 0.01).unwrap(), &impulses);
    contacts.swap(0, 5);
    contacts[1].id.feature = 7;
    let recalled = warm.impulses(&Assembly::new(&bodies, &contacts, 0.02).unwrap());
    assert!((0..3).all(|axis| (recalled[axis] - 2.0 * impulses[15 + axis]).abs() < 1e-14));
    assert_eq!(recalled[3..6], [0.0; 3]);
}

#[test]
fn a_bad_item_is_refused_by_its_place() {
    let (mut bodies, mut contacts) = tumbling_bodies(&mut Random(1));
    contacts[4].normal = [f64::NAN; 3];
    assert_eq!(
        Assembly::new(&bodies, &contacts, 0.01).unwrap_err().to_string(),
        "contact 4: its normal must have length 1"
    );
    bodies[2].orientation = [0.0; 4];
    assert!(Assembly::new(&bodies, &contacts, 0.01).unwrap_err().to_string().starts_with("body 2: its orientation"));
}
