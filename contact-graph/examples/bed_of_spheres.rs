//! Finds the contacts of 100,000 spheres that are stacked on a floor, and solves for the impulses that hold them up.

use std::time::Instant;

use ccp_solvers::Settings;
use collide::{Ball, BroadPhase, sphere_sphere};
use contact_model::SimdLevel;
use contact_model::tiled::{Constraint, ContactList, Member, System};
use rayon::prelude::*;

const COUNT: u32 = 100_000;
const RADIUS: f64 = 1e-3;
const MASS: f64 = 1e-5;
const STEP: f64 = 1e-3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Columns of ten, so that neighbours in the list are neighbours in space.
    let centre = |k: u32| [k / 1000, k / 10 % 100, k % 10].map(|place| RADIUS * f64::from(2 * place + 1));
    let balls: Vec<Ball> = (0..COUNT).map(|k| Ball { centre: centre(k), radius: RADIUS }).collect();
    let start = Instant::now();

    let padded: Vec<Ball> = balls.iter().map(|&ball| Ball { radius: 1.05 * RADIUS, ..ball }).collect();
    let between = |pair: [u32; 2]| {
        let touch = sphere_sphere(balls[pair[0] as usize], balls[pair[1] as usize]);
        Constraint::new(pair, touch.normal, touch.gap / STEP, 0.5)
    };
    let mut contacts: Vec<Constraint> = BroadPhase::new(&padded).pairs().into_par_iter().map(between).collect();
    let lowest = (0..COUNT).step_by(10);
    contacts.extend(lowest.map(|body| Constraint::new([body, COUNT], [0.0, 0.0, -1.0], 0.0, 0.5)));

    // Each sphere as it would move after a step of free fall, and then the floor.
    let mut bodies = vec![Member::new([0.0, 0.0, -9.81 * STEP], [0.0; 3], 1.0 / MASS); balls.len()];
    bodies.push(Member::default());
    let mut list = ContactList::new(bodies, contacts, Vec::new())?;
    let mut settings = Settings::default();
    settings.tolerance = 1e-5;
    let solved = list.solve(&mut System::new(SimdLevel::best()), &settings)?;
    let time = start.elapsed();

    let on_floor = list.contacts().iter().filter(|contact| contact.members[1] == COUNT);
    let load: f64 = on_floor.map(|contact| -contact.impulse[2] / STEP).sum();
    println!("{} contacts, {} sweeps, {time:.1?}", list.contacts().len(), solved.report.iterations);
    println!("the floor bears {load:.3} N of {:.3} N", f64::from(COUNT) * MASS * 9.81);
    Ok(())
}
