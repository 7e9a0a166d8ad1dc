//! Settles the same spheres at several friction coefficients, and prints what each run came to.
//!
//!     cargo run --release --example friction_study

use std::error::Error;

use granular_sim::{Event, RunOptions, Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::TempDir::new()?;
    println!("friction  contacts a sphere  iterations a step");
    for friction in [0.0, 0.1, 0.3, 0.6] {
        let assignment: String = format!("materials.glass.friction={friction}");
        let scene = Scene::example("sedimentation", &[&assignment, "bodies[0].fill.count=10000", "output.formats=[]"])?;
        let options = RunOptions::new(scratch.path().join(friction.to_string()));
        let mut contacts: u64 = 0;
        let summary: granular_sim::Summary = granular_sim::run(&scene, &options, |event| {
            if let Event::Stepped { report, .. } = event {
                contacts = report.contacts;
            }
        })?;
        let (contacts, iterations): (f64, u64) =
            (contacts as f64 / summary.bodies as f64, summary.iterations / summary.steps);
        println!("{friction:8.1}  {contacts:17.2}  {iterations:17}");
    }
    Ok(())
}
