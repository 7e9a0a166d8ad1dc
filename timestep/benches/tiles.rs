//! How well the tiles of a flow would feed more cores than there are.
//!
//! A long drum turns on one thread. Each tile's sweep is timed, and those times are dealt out in the tiles' order to the
//! worker that is free first. `SPHERES` (100,000) and `TILE_SIZE` in the environment change the scene.

use collide::Cylinder;
use timestep::{Bodies, Body, Material, Materials, Obstacle, Settings, Shape, Stepper, Wall, World};

const RADIUS: f64 = 1.5e-3;
const PITCH: f64 = 2.2 * RADIUS;
const DRUM: f64 = 0.07;
const WORKERS: [usize; 3] = [16, 64, 256];
/// The steps that settle the bed, and those that are timed.
const STEPS: [usize; 2] = [110, 15];

fn variable(name: &str) -> Option<usize> {
    std::env::var(name).ok().map(|text| text.parse().expect("it is a whole number"))
}

fn drum(count: usize) -> Result<Stepper, Box<dyn std::error::Error>> {
    let sites = (0..42 * 21).map(|site| [f64::from(site % 42) - 20.5, -f64::from(site / 42)].map(|at| at * PITCH));
    let slice: Vec<[f64; 2]> = sites.filter(|[x, z]| x.hypot(*z) < DRUM - PITCH).collect();
    let sphere = |id: usize| {
        let ([x, z], y) = (slice[id % slice.len()], ((id / slice.len()) as f64 + 0.5) * PITCH);
        let [dx, dy, size] = [1.0, 2.0, 3.0].map(|rate| 0.05 * RADIUS * (rate * (id * id) as f64).sin());
        Body::new(id as u64, Shape::sphere(RADIUS + size), 0, [x + dx, y + dy, z])
    };
    let (mut materials, length) = (Materials::new(), count.div_ceil(slice.len()) as f64 * PITCH);
    materials.add(Material::new(2500.0, 0.5))?;
    let mut wall =
        Wall::new(Obstacle::cylinder(Cylinder::new([0.0, 0.5 * length, 0.0], [0.0, 1.0, 0.0], DRUM, length)?), 0);
    wall.spin = [0.0, 4.0, 0.0];
    let (mut world, mut settings) = (World::new(materials), Settings::default());
    (world.walls, settings.tile_size) = (vec![wall], variable("TILE_SIZE"));
    Ok(Stepper::new(world, (0..count).map(sphere).collect::<Bodies>(), settings)?)
}

/// The time until the last of the `workers` is done.
fn makespan(costs: &[f64], workers: usize) -> f64 {
    let mut busy: Vec<f64> = vec![0.0; workers];
    for cost in costs {
        *busy.iter_mut().min_by(|a, b| a.total_cmp(b)).expect("there are workers") += cost;
    }
    busy.into_iter().fold(0.0, f64::max)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (mut stepper, mut speedups) = (drum(variable("SPHERES").unwrap_or(100_000))?, Vec::new());
    for step in 0..STEPS[0] + STEPS[1] {
        stepper.step(1.8e-3)?;
        if step >= STEPS[0] {
            let costs: Vec<f64> = stepper.sweep_times().iter().map(|time| time.as_secs_f64()).collect();
            speedups.push(WORKERS.map(|workers| costs.iter().sum::<f64>() / makespan(&costs, workers)));
        }
    }
    let seconds: f64 = stepper.profile().phases().map(|(_, time)| time.as_secs_f64()).sum();
    println!("{} tiles, {seconds:.1} s on one thread", stepper.sweep_times().len());
    for (place, workers) in WORKERS.into_iter().enumerate() {
        speedups.sort_by(|a, b| a[place].total_cmp(&b[place]));
        println!("{workers} workers: {:.1} times as fast, in the median sweep", speedups[speedups.len() / 2][place]);
    }
    Ok(())
}
