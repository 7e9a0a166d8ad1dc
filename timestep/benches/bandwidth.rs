//! The bytes that a sweep over a million spheres must move in a second, beside those that a plain loop streams.
//!
//! The two take turns, so that their ratio outlasts a machine's noise. `RAYON_NUM_THREADS` sets the threads of both.

use std::error::Error;
use std::time::Instant;

use rayon::prelude::*;
use timestep::{Bodies, Body, Material, Materials, Method, Obstacle, Plane, Settings, Shape, Stepper, Wall, World};

const SIDE: u64 = 316;
const LAYERS: u64 = 10;
const RADIUS: f64 = 0.01;
const SWEEPS: u64 = 60;
/// In `f32`, a contact's bodies, normal, slack and friction are read, two impulses read and one written.
const CONTACT_BYTES: u64 = 28 + 3 * 12;
/// Two rows of a body are read and one written. Its copies in other tiles, and their mail, are not counted.
const BODY_BYTES: u64 = 3 * 32;

/// A cubic lattice on a floor, stirred so that no solve ends early.
fn bed() -> Result<Stepper, Box<dyn Error>> {
    let mut materials = Materials::new();
    let glass: usize = materials.add(Material::new(2500.0, 0.25))?;
    let mut world = World::new(materials);
    world.walls.push(Wall::new(Obstacle::planes([Plane::new([0.0; 3], [0.0, 0.0, 1.0])?]), glass));
    let sphere = |id: u64| -> Body {
        let position = [id % SIDE, id / SIDE % SIDE, id / SIDE / SIDE].map(|index| (2 * index + 1) as f64 * RADIUS);
        let mut body = Body::new(id, Shape::sphere(RADIUS), glass, position);
        body.velocity = [1.0, 2.3, 3.7].map(|rate: f64| 0.01 * (rate * (id * id % 1009) as f64).sin());
        body
    };
    let bodies: Bodies = (0..SIDE * SIDE * LAYERS).map(sphere).collect();
    let mut settings = Settings::default();
    settings.law = timestep::Law::Relaxed;
    // The default method would skip settled contacts. This one moves the same bytes in every sweep.
    (settings.method, settings.tolerance, settings.max_iterations) = (Method::Pgs, Some(1e-5), SWEEPS);
    Ok(Stepper::new(world, bodies, settings)?)
}

/// Bytes a second, with the sweep's two reads to a write.
fn stream(sums: &mut [f32], terms: &[f32]) -> f64 {
    const PASSES: usize = 10;
    let start = Instant::now();
    for _ in 0..PASSES {
        sums.par_chunks_mut(1 << 18).zip(terms.par_chunks(1 << 18)).for_each(|(sums, terms)| {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        });
    }
    (PASSES * 3 * size_of_val(terms)) as f64 / start.elapsed().as_secs_f64()
}

fn seconds_solving(stepper: &Stepper) -> f64 {
    stepper.profile().phases().filter(|(name, _)| *name == "solve").map(|(_, time)| time.as_secs_f64()).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut stepper, mut sums, terms): (Stepper, Vec<f32>, Vec<f32>) =
        (bed()?, vec![1.0; 1 << 26], vec![1.0; 1 << 26]);
    for _ in 0..5 {
        let before = seconds_solving(&stepper);
        let report = stepper.step(1e-3)?;
        let sweep = (seconds_solving(&stepper) - before) / report.iterations as f64;
        let moved = (CONTACT_BYTES * report.contacts + BODY_BYTES * report.bodies) as f64 / sweep;
        let streamed = stream(&mut sums, &terms);
        println!(
            "{} contacts at {:.1} ns: {:.1} GB/s, {:.0}% of the {:.1} GB/s streamed",
            report.contacts,
            1e9 * sweep / report.contacts as f64,
            1e-9 * moved,
            100.0 * moved / streamed,
            1e-9 * streamed
        );
    }
    Ok(())
}
