//! Solves for the weight of a thousand columns of spheres, on the CPU and then on a GPU, with the same code.

use ccp_solvers::Settings;
use contact_model::SimdLevel;
use contact_model::tiled::{Constraint, ContactList, ContactSolver, Member, System};

const COUNT: u32 = 10_000;

/// The load on the floor, in weights of one sphere.
fn weigh<S: ContactSolver>(solver: &mut S) -> Result<f64, S::Error> {
    let mut bodies = vec![Member::new([0.0, 0.0, -1.0], [0.0; 3], 1.0); COUNT as usize];
    bodies.push(Member::default());
    let below = |body: u32| if body.is_multiple_of(10) { COUNT } else { body - 1 };
    let contacts = (0..COUNT).map(|body| Constraint::new([body, below(body)], [0.0, 0.0, -1.0], 0.0, 0.5));
    let mut list = ContactList::new(bodies, contacts.collect(), Vec::new()).expect("each joins two of the bodies");
    let mut settings = Settings::default();
    settings.tolerance = 1e-4;
    list.solve(solver, &settings)?;
    Ok(list.contacts().iter().step_by(10).map(|contact| -contact.impulse[2]).sum())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("CPU: {:.0}", weigh(&mut System::new(SimdLevel::best()))?);
    let mut gpu = gpu::Solver::open(&gpu::Options::default())?;
    let load = weigh(&mut gpu)?;
    println!("{}: {load:.0}", gpu.adapter());
    Ok(())
}
