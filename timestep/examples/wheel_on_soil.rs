//! A driven wheel with grousers tows a growing load over soil, as in a single-wheel test rig.
//!
//! Its spin is prescribed, and it is free to sink and to advance. Only the soil near it exists: between steps, strips
//! of a settled sample are laid ahead of it and taken away behind. Units are SI; x is ahead and z is up.

use std::f64::consts::TAU;

use timestep::{
    Bodies, Body, Domain, Drive, FreeWall, Material, Materials, Mesh, Obstacle, Plane, Settings, Shape, Stepper, Wall,
    World,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const STEP: f64 = 4e-3;
const STEPS_AT_EACH_LOAD: u32 = 200;

const RADIUS: f64 = 0.1;
const WIDTH: f64 = 0.045;
const GROUSERS: u32 = 16;
const GROUSER_HEIGHT: f64 = 0.012;
const MASS: f64 = 1.0;
const SPIN: f64 = 2.0;
/// The wheel's place among the walls, after the floor.
const WHEEL: usize = 1;

/// The track repeats sideways after this width.
const TRACK_WIDTH: f64 = 0.075;
const STRIP_LENGTH: f64 = 0.025;
const STRIPS_IN_SAMPLE: u64 = 6;
const STRIPS_IN_TRACK: u64 = 12;

fn main() -> Result<()> {
    let mut materials = Materials::new();
    let mut gravel = Material::new(2600.0, 0.6);
    gravel.surface.rolling_friction = 0.2;
    let (gravel, steel): (usize, usize) = (materials.add(gravel)?, materials.add(Material::new(7800.0, 0.5))?);

    let mut world = World::new(materials);
    world.domain = Domain::default().with_period(1, 0.0, TRACK_WIDTH)?;
    world.walls.push(Wall::new(Obstacle::planes([Plane::new([0.0; 3], [0.0, 0.0, 1.0])?]), gravel));
    let settings = Settings::default();

    let mut track = Track { sample: settle_sample(world.clone(), settings.clone(), gravel)?, first: 0 };
    let surface = track.surface();
    world.walls.push(wheel(steel, [track.middle(), TRACK_WIDTH / 2.0, surface + RADIUS + GROUSER_HEIGHT])?);
    let weight = -MASS * world.gravity[2];
    let mut stepper = Stepper::new(world, track.lay(), settings)?;

    println!(
        "A wheel of {weight:.1} N on {} grains. Means over the second half of each stage:",
        stepper.bodies().len()
    );
    println!("towed (N)  drawbar pull (N)  slip (%)  sinkage (mm)  torque (N m)");
    let (mut iterations, mut unconverged): (u64, u32) = (0, 0);
    for towed in [0.0, 0.1, 0.2, 0.3].map(|share: f64| share * weight) {
        stepper.update_wall(WHEEL, |wheel| {
            if let Drive::Free(free) = &mut wheel.drive {
                free.force = [-towed, 0.0, 0.0];
            }
        })?;
        let mut sums = [0.0; 4];
        for step in 0..STEPS_AT_EACH_LOAD {
            let report = stepper.step(STEP)?;
            (iterations, unconverged) = (iterations + report.iterations, unconverged + u32::from(!report.converged));
            let wheel = &stepper.world().walls[WHEEL];
            if step >= STEPS_AT_EACH_LOAD / 2 {
                // The drawbar pull is the soil's thrust less its resistance: all that it does to the wheel along x.
                sums[0] += report.walls[WHEEL].force[0];
                sums[1] += 100.0 * (1.0 - wheel.velocity[0] / (SPIN * (RADIUS + GROUSER_HEIGHT)));
                sums[2] += 1000.0 * (surface + RADIUS - wheel.pivot[2]);
                sums[3] -= report.walls[WHEEL].torque[1];
            }
            if wheel.pivot[0] > track.middle() + STRIP_LENGTH {
                track.advance(&mut stepper)?;
            }
        }
        let [pull, slip, sinkage, torque] = sums.map(|sum| sum / f64::from(STEPS_AT_EACH_LOAD / 2));
        println!("{towed:9.2}  {pull:16.2}  {slip:8.1}  {sinkage:12.1}  {torque:12.3}");
    }
    let (strips, grains) = (track.first, stepper.bodies().len());
    println!("{strips} strips were laid, and {grains} grains remain.");
    println!("The solver took {iterations} iterations, and {unconverged} steps did not converge.");
    Ok(())
}

/// A closed drum about y with flat radial grousers, whose hub is at `hub`.
fn wheel(material: usize, hub: [f64; 3]) -> Result<Wall> {
    const FACETS: u32 = 4 * GROUSERS;
    let across = |facet: u32, radius: f64| -> [[f64; 3]; 2] {
        let (sin, cos) = (TAU * f64::from(facet % FACETS) / f64::from(FACETS)).sin_cos();
        [-0.5, 0.5].map(|side: f64| [radius * cos, side * WIDTH, radius * sin])
    };
    let mut triangles: Vec<[[f64; 3]; 3]> = Vec::new();
    for facet in 0..FACETS {
        let [[a, b], [c, d], [left, right]] = [across(facet, RADIUS), across(facet + 1, RADIUS), across(facet, 0.0)];
        triangles.extend([[a, b, d], [a, d, c], [left, a, c], [right, d, b]]);
        if facet % (FACETS / GROUSERS) == 0 {
            let [c, d] = across(facet, RADIUS + GROUSER_HEIGHT);
            triangles.extend([[a, b, d], [a, d, c]]);
        }
    }
    // The rig holds it upright and drives it, so it turns freely about no axis and needs no inertia.
    let mut free = FreeWall::new(MASS, [[0.0; 3]; 3]);
    (free.slides, free.turns) = ([true, false, true], [false; 3]);
    let mut wall = Wall::new(Obstacle::mesh(Mesh::new(triangles)?), material);
    (wall.pivot, wall.spin, wall.drive) = (hub, [0.0, SPIN, 0.0], Drive::Free(free));
    Ok(wall)
}

/// Rains grains into a cell that also repeats along x, so that copies of the bed fit end to end.
fn settle_sample(mut world: World, settings: Settings, material: usize) -> Result<Vec<Body>> {
    world.domain = world.domain.with_period(0, 0.0, STRIPS_IN_SAMPLE as f64 * STRIP_LENGTH)?;
    let grain = |id: u64| -> Body {
        // Multiples of irrational numbers scatter evenly, and need no generator.
        let [size, x, y] = [2.0, 3.0, 5.0].map(|prime: f64| (id as f64 * prime.sqrt()).fract());
        let site = [(id % 12) as f64 + 0.2 * x, (id / 12 % 6) as f64 + 0.2 * y, (id / 72 + 1) as f64];
        Body::new(id, Shape::sphere(0.004 + 0.001 * size), material, site.map(|index| 0.0125 * index))
    };
    let mut stepper = Stepper::new(world, (0..72 * 12).map(grain).collect(), settings)?;
    for _ in 0..100 {
        stepper.step(STEP)?;
    }
    Ok(stepper.bodies().iter().collect())
}

/// The stretch of an endless bed that exists. Its end strips are fixed, and stand in for the soil beyond them.
struct Track {
    sample: Vec<Body>,
    /// The number of the hindmost strip, counted from x = 0.
    first: u64,
}

impl Track {
    fn lay(&self) -> Bodies {
        (0..STRIPS_IN_TRACK).flat_map(|strip| self.strip(strip, strip == 0 || strip == STRIPS_IN_TRACK - 1)).collect()
    }

    /// Moves the track on by a strip.
    fn advance(&mut self, stepper: &mut Stepper) -> Result<()> {
        self.first += 1;
        let (rear_edge, last) = ((self.first + 1) as f64 * STRIP_LENGTH, self.first + STRIPS_IN_TRACK - 1);
        let behind = |body: &Body| -> bool { body.position[0] < rear_edge };
        let freeze = |body: Body| -> Body {
            let mut frozen = Body::new(body.id, body.shape, body.material, body.position);
            frozen.fixed = true;
            frozen
        };
        let rear = stepper.bodies().iter().filter(|body| behind(body) && !body.fixed).map(freeze);
        let arrivals: Bodies = rear.chain(self.strip(last - 1, false)).chain(self.strip(last, true)).collect();
        stepper.exchange(|body| body.fixed || behind(body), arrivals)?;
        Ok(())
    }

    /// The undisturbed grains of a strip.
    fn strip(&self, strip: u64, fixed: bool) -> impl Iterator<Item = Body> {
        let (copy, part) = (strip / STRIPS_IN_SAMPLE, strip % STRIPS_IN_SAMPLE);
        self.sample.iter().filter(move |grain| (grain.position[0] / STRIP_LENGTH) as u64 == part).map(move |grain| {
            let id = copy * self.sample.len() as u64 + grain.id;
            let mut body = Body::new(id, grain.shape.clone(), grain.material, grain.position);
            body.position[0] += (copy * STRIPS_IN_SAMPLE) as f64 * STRIP_LENGTH;
            body.fixed = fixed;
            body
        })
    }

    fn middle(&self) -> f64 {
        (self.first + STRIPS_IN_TRACK / 2) as f64 * STRIP_LENGTH
    }

    /// The height of the undisturbed surface: twice that of the middle of an even bed.
    fn surface(&self) -> f64 {
        2.0 * self.sample.iter().map(|grain| grain.position[2]).sum::<f64>() / self.sample.len() as f64
    }
}
