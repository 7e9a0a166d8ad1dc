//! A block rests on ever steeper slopes, and starts to slide where tan θ passes μ.

use ccp_solvers::{Cones, Law, Problem, Settings, SparseMatrix, solve};

const FRICTION: f64 = 0.5;
const GRAVITY: f64 = 9.81;
const STEP: f64 = 0.01;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut settings = Settings::default();
    settings.law = Law::Coulomb;
    for degrees in (0..=45).step_by(5) {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        // A point of 1 kg, seen in the frame of the slope: normal, downhill, across.
        let a = SparseMatrix::from_triplets(3, 3, (0..3).map(|i| (i, i, 1.0)))?;
        let b = vec![-GRAVITY * STEP * cos, GRAVITY * STEP * sin, 0.0];
        let solution = solve(&Problem::from_matrix(a, b, Cones::friction([FRICTION])?)?, &settings)?;
        println!("{degrees:2}°: accelerates at {:.3} m/s²", solution.velocities[1] / STEP);
    }
    Ok(())
}
