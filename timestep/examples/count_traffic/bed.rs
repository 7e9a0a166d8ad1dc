//! A bed of any width in the middle of its fall, made of copies of one periodic patch.

use std::error::Error;

use timestep::{Bodies, Body, Material, Materials, Obstacle, Plane, Settings, Shape, Stepper, Wall, World};

pub const RADIUS: f64 = 0.01;
pub const STEP: f64 = 2.5e-3;
/// The patch starts as a lattice of this many columns each way and this many layers, at a solid fraction of 19%.
const COLUMNS: u64 = 5;
const LAYERS: u64 = 21;
const SPACING: f64 = 0.028;
const SIDE: f64 = COLUMNS as f64 * SPACING;
const FALLING_STEPS: u32 = 80;

pub struct Bed {
    /// A floor, with no sides.
    pub world: World,
    patch: Vec<Body>,
}

impl Bed {
    pub fn fallen() -> Result<Self, Box<dyn Error>> {
        let mut materials = Materials::new();
        let glass: usize = materials.add(Material::new(2500.0, 0.25))?;
        let mut world = World::new(materials);
        world.walls.push(Wall::new(Obstacle::planes(vec![Plane::new([0.0; 3], [0.0, 0.0, 1.0])?]), glass));
        let mut cell = world.clone();
        cell.domain = cell.domain.with_period(0, 0.0, SIDE)?.with_period(1, 0.0, SIDE)?;

        // Each layer is shifted far and each sphere a little, so that no order is left.
        let sphere = |id: u64| -> Body {
            let [column, row, layer]: [u64; 3] = [id % COLUMNS, id / COLUMNS % COLUMNS, id / COLUMNS.pow(2)];
            let shake = |key: u64| -> f64 { ((key * key) as f64).sin() };
            let place = |index: u64, axis: u64| -> f64 {
                let shift = if axis < 2 { 0.5 * shake(2 * layer + axis) } else { 0.0 };
                SPACING * (index as f64 + 0.5 + shift + 0.14 * shake(3 * id + axis))
            };
            Body::new(id, Shape::sphere(RADIUS), glass, [place(column, 0), place(row, 1), place(layer, 2)])
        };
        let bodies: Bodies = (0..COLUMNS.pow(2) * LAYERS).map(sphere).collect();
        let mut stepper = Stepper::new(cell, bodies, Settings::default())?;
        for _ in 0..FALLING_STEPS {
            stepper.step(STEP)?;
        }
        Ok(Self { world, patch: stepper.bodies().iter().collect() })
    }

    /// One rank's part of a nearly square bed of at least this many spheres.
    pub fn share(&self, spheres: u64, rank: usize, ranks: usize) -> Bodies {
        let size = self.patch.len() as u64;
        let copies = spheres.div_ceil(size);
        let across = copies.isqrt();
        let copy = |index: u64| {
            self.patch.iter().cloned().map(move |mut body| {
                body.id += index * size;
                body.position[0] += SIDE * (index % across) as f64;
                body.position[1] += SIDE * (index / across) as f64;
                body
            })
        };
        (rank as u64..copies).step_by(ranks).flat_map(copy).collect()
    }
}
