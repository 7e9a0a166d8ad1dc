//! Solves three steps of a stack of balls. After the first, warm starts leave almost nothing to do.

use ccp_solvers::{Method, Settings, solve_from};
use contact_model::{Assembly, Contact, Inertia, RigidBody, WarmStarts};

const RADIUS: f64 = 0.5;
const STEP: f64 = 1e-3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bodies = vec![RigidBody::new(Inertia::INFINITE, [0.0; 3])];
    let mut contacts: Vec<Contact> = Vec::new();
    for below in 0..10 {
        let base = 2.0 * RADIUS * below as f64;
        let mut ball = RigidBody::new(Inertia::sphere(1.0, RADIUS), [0.0, 0.0, base + RADIUS]);
        ball.force = [0.0, 0.0, -9.81];
        bodies.push(ball);
        contacts.push(Contact::new([below, below + 1], [[0.0, 0.0, base]; 2], [0.0, 0.0, 1.0], 0.3));
    }

    let mut settings = Settings::default();
    settings.method = Method::Apgd;
    let mut warm = WarmStarts::default();
    for step in 1..=3 {
        let assembly = Assembly::new(&bodies, &contacts, STEP)?;
        let solution = solve_from(&assembly.problem()?, &settings, &warm.impulses(&assembly))?;
        warm = WarmStarts::new(&assembly, &solution.impulses);
        for (body, [velocity, spin]) in bodies.iter_mut().zip(assembly.velocities(&solution.impulses)) {
            (body.velocity, body.spin) = (velocity, spin);
        }
        let load = solution.impulses[0] / STEP;
        println!("step {step}: {} iterations, {load:.3} N on the ground", solution.report.iterations);
    }
    Ok(())
}
