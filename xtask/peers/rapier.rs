//! Equal spheres in an open box, or equal bricks on the ground, by Rapier. A setting that is not given is Rapier's own.

use std::collections::HashMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use rapier3d_f64::dynamics::SpringCoefficients;
use rapier3d_f64::prelude::*;

type Given = HashMap<String, f64>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut given = Given::new();
    for word in std::env::args().skip(1) {
        let (name, value): (&str, &str) = word.split_once('=').ok_or("arguments are NAME=VALUE")?;
        given.insert(name.to_owned(), value.parse()?);
    }
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::new(given["gravity_x"], given["gravity_y"], given["gravity_z"]);
    tune(&mut world.integration_parameters, &given);

    let solid = |shape: ColliderBuilder| shape.density(given["density"]).friction(given["friction"]).restitution(0.0);
    let mut planes: Vec<(Vector, Vector)> = vec![(Vector::ZERO, Vector::Z)];
    if let Some(&width) = given.get("width") {
        planes
            .extend([Vector::X, Vector::Y].into_iter().flat_map(|axis| [(Vector::ZERO, axis), (width * axis, -axis)]));
    }
    for (point, normal) in planes {
        world.insert_collider(solid(ColliderBuilder::new(SharedShape::halfspace(normal)).translation(point)), None);
    }
    let radius: Option<f64> = given.get("radius").copied();
    let shape: ColliderBuilder = solid(match radius {
        Some(radius) => ColliderBuilder::ball(radius),
        None => ColliderBuilder::cuboid(given["half_x"], given["half_y"], given["half_z"]),
    });
    let numbers: Vec<f64> =
        fs::read_to_string("bodies.txt")?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let mut handles: Vec<RigidBodyHandle> = Vec::new();
    for centre in numbers.chunks_exact(3).map(Vector::from_slice) {
        let body = RigidBodyBuilder::dynamic().translation(centre).can_sleep(false);
        handles.push(world.insert(body.gyroscopic_forces_enabled(radius.is_none()), shape.clone()).0);
    }

    let mut frames = BufWriter::new(File::create("frames.txt")?);
    let mut stepping = Duration::ZERO;
    for step in 1..=given["steps"] as u64 {
        let start = Instant::now();
        world.step();
        stepping += start.elapsed();
        for &handle in handles.iter().filter(|_| step % given["frame_steps"] as u64 == 0) {
            let (at, turn) = (world.bodies[handle].translation(), world.bodies[handle].rotation());
            writeln!(frames, "{} {} {} {} {} {} {}", at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z)?;
        }
    }
    frames.flush()?;
    println!("{}", stepping.as_secs_f64());
    Ok(())
}

fn tune(settings: &mut IntegrationParameters, given: &Given) {
    settings.dt = given["step"];
    if let Some(&unit) = given.get("unit") {
        // Its limits on speeds are in this unit too, and would hold small grains back.
        settings.length_unit = unit;
        settings.normalized_max_linear_velocity = f64::MAX;
        settings.normalized_max_corrective_velocity = 3.0 / unit;
        // These cost time, and do nothing for spheres among planes.
        settings.contact_clustering = false;
        settings.max_ccd_substeps = 0;
    }
    if let Some(&substeps) = given.get("substeps") {
        settings.num_solver_iterations = substeps as usize;
    }
    if let Some(&hertz) = given.get("hertz") {
        settings.contact_softness = SpringCoefficients::new(hertz, 10.0);
        settings.static_contact_softness = settings.contact_softness;
    }
    if let Some(&prediction) = given.get("prediction") {
        settings.normalized_prediction_distance = prediction / settings.length_unit;
    }
    if let Some(&recycle) = given.get("recycle") {
        settings.normalized_contact_recycle_distance = recycle / settings.length_unit;
        settings.contact_recycling = recycle > 0.0;
    }
}
