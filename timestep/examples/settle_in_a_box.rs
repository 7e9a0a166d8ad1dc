//! Drops spheres into a box, and compares the load on it with their weight.

use timestep::{Bodies, Body, Material, Materials, Obstacle, Plane, Settings, Shape, Stepper, Wall, World};

const SIDE: f64 = 0.3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut materials = Materials::new();
    let glass: usize = materials.add(Material::new(2500.0, 0.25))?;
    let mut world = World::new(materials);
    let mut planes = vec![Plane::new([0.0; 3], [0.0, 0.0, 1.0])?];
    for inward in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] {
        planes.extend([Plane::new([0.0; 3], inward)?, Plane::new([SIDE; 3], inward.map(|part: f64| -part))?]);
    }
    world.walls.push(Wall::new(Obstacle::planes(planes), glass));

    // Each layer is shifted a little, so that the columns topple.
    let sphere = |id: u64| -> Body {
        let [column, row, layer] = [id % 11, id / 11 % 11, id / 121].map(|index| index as f64);
        let position = [
            0.02 + 0.025 * column + 0.005 * layer.sin(),
            0.02 + 0.025 * row + 0.005 * layer.cos(),
            0.02 + 0.025 * layer,
        ];
        Body::new(id, Shape::sphere(0.01), glass, position)
    };
    let bodies: Bodies = (0..2000).map(sphere).collect();
    let weight: f64 = bodies.iter().map(|body| 9.81 * 2500.0 * body.shape.volume()).sum();

    let mut stepper = Stepper::new(world, bodies, Settings::default())?;
    for step in 1..=400 {
        let report = stepper.step(2.5e-3)?;
        if step % 50 == 0 {
            let load = -report.walls[0].force[2];
            println!("step {step}: {} contacts, the box bears {load:.1} N of {weight:.1} N", report.contacts);
        }
    }
    Ok(())
}
