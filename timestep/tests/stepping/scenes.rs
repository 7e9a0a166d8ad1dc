//! Scenes and measures that the tests share.

use timestep::*;

pub const RADIUS: f64 = 0.01;
pub const DENSITY: f64 = 2500.0;

pub struct Random(pub u64);

impl Random {
    /// Uniform in [0, 1).
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn vector(&mut self, size: f64) -> [f64; 3] {
        [(); 3].map(|()| size * (2.0 * self.next() - 1.0))
    }
}

pub fn world_of(material: Material, gravity: f64) -> World {
    let mut materials = Materials::new();
    materials.add(material).unwrap();
    let mut world = World::new(materials);
    world.gravity = [0.0, 0.0, -gravity];
    world
}

pub fn space(friction: f64) -> World {
    world_of(Material::new(DENSITY, friction), 0.0)
}

pub fn plane(point: [f64; 3], normal: [f64; 3]) -> Plane {
    Plane::new(point, normal).unwrap()
}

pub fn floor() -> Wall {
    Wall::new(Obstacle::planes([plane([0.0; 3], [0.0, 0.0, 1.0])]), 0)
}

pub fn sides(side: f64) -> Wall {
    let (low, high) = ([0.0; 3], [side; 3]);
    Wall::new(
        Obstacle::planes([
            plane(low, [1.0, 0.0, 0.0]),
            plane(low, [0.0, 1.0, 0.0]),
            plane(high, [-1.0, 0.0, 0.0]),
            plane(high, [0.0, -1.0, 0.0]),
        ]),
        0,
    )
}

pub fn open_box(side: f64) -> World {
    let mut world = world_of(Material::new(DENSITY, 0.25), 9.81);
    world.walls = vec![floor(), sides(side)];
    world
}

pub fn sphere(id: u64, position: [f64; 3], velocity: [f64; 3]) -> Body {
    let mut body = Body::new(id, Shape::sphere(RADIUS), 0, position);
    body.velocity = velocity;
    body
}

/// Spheres of mixed sizes on a shaken lattice of pitch 2.5 radii, `across` wide, with random velocities.
pub fn cloud(across: u64, count: u64, speed: f64, seed: u64) -> (Vec<Body>, f64) {
    let (mut random, pitch) = (Random(seed), 2.5 * RADIUS);
    let body = |id: u64| {
        let (cell, shake) = ([id % across, id / across % across, id / across / across], random.vector(0.24 * RADIUS));
        let mut body =
            sphere(7 * id + 3, [0, 1, 2].map(|k| pitch * (cell[k] as f64 + 0.5) + shake[k]), random.vector(speed));
        body.shape = Shape::sphere(RADIUS * (1.0 - 0.3 * random.next()));
        body
    };
    ((0..count).map(body).collect(), pitch * across as f64)
}

pub fn start(world: World, bodies: Vec<Body>, settings: Settings) -> Stepper {
    Stepper::new(world, bodies.into_iter().collect(), settings).unwrap()
}

/// Takes steps that must all converge within the overlap limit.
pub fn run(stepper: &mut Stepper, step: f64, steps: usize) -> Vec<StepReport> {
    let reports: Vec<StepReport> = (0..steps).map(|_| stepper.step(step).unwrap()).collect();
    assert_eq!(reports.iter().find(|report| !report.converged || report.max_overlap > 0.01), None);
    reports
}

pub fn material(friction: f64, restitution: f64) -> Material {
    let mut material = Material::new(DENSITY, friction);
    material.surface.restitution = restitution;
    material
}

/// A wall of these quadrilaterals.
pub fn quads(quads: impl IntoIterator<Item = [[f64; 3]; 4]>) -> Wall {
    Wall::new(Obstacle::mesh(Mesh::new(quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap()), 0)
}

#[track_caller]
pub fn assert_near<const N: usize>(got: [f64; N], want: [f64; N], within: f64) {
    assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() <= within), "{got:?} is not {want:?}");
}

pub fn by_id(stepper: &Stepper) -> Vec<Body> {
    let mut bodies: Vec<Body> = stepper.bodies().iter().collect();
    bodies.sort_by_key(|body| body.id);
    bodies
}

pub fn mass(body: &Body) -> f64 {
    DENSITY * body.shape.volume()
}

pub fn momentum(bodies: &[Body]) -> [f64; 3] {
    [0, 1, 2].map(|k| bodies.iter().map(|body| mass(body) * body.velocity[k]).sum())
}

pub fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// The deepest overlap of two spheres over the smaller radius, by brute force.
pub fn deepest_overlap(bodies: &[Body]) -> f64 {
    deepest_overlap_in(bodies, [1e9; 3])
}

/// The same, among the nearest images in a cell with these periods.
pub fn deepest_overlap_in(bodies: &[Body], periods: [f64; 3]) -> f64 {
    let nearest = |offset: f64, period: f64| offset - period * (offset / period).round();
    let pairs = bodies.iter().enumerate().flat_map(|(k, a)| bodies[..k].iter().map(move |b| (a, b)));
    pairs.fold(0.0, |deepest, (a, b)| {
        let (first, second) = (a.shape.equivalent_radius(), b.shape.equivalent_radius());
        deepest.max(
            (first + second - length([0, 1, 2].map(|k| nearest(a.position[k] - b.position[k], periods[k]))))
                / first.min(second),
        )
    })
}
