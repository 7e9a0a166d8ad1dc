//! The bodies of a ParaView frame: a vertex each.

use std::path::Path;

use granular_io::vtk::{Array, CHUNK, FLOAT, Grid, ID, Layout, array, floats};
use granular_io::{Catalogue, ShapeCode};
use rayon::prelude::*;
use timestep::{Bodies, Body};

use crate::error::Result;
use crate::gather::id_order;
use crate::scene::Scene;

type Item = (Body, ShapeCode);

const ACTIVE: &str = r#" Scalars="radius" Vectors="velocity""#;
/// The first is only for runs that take densities from files, and the last two for runs with shapes.
static ARRAYS: [Array<Item>; 10] = [
    array("PointData", "density", FLOAT, 1, |(body, _), out| floats(body.density.as_slice(), out)),
    array("PointData", "id", ID, 1, |(body, _), out| out.extend(body.id.to_le_bytes())),
    array("PointData", "radius", FLOAT, 1, |(body, _), out| floats(&[body.shape.equivalent_radius()], out)),
    array("PointData", "velocity", FLOAT, 3, |(body, _), out| floats(&body.velocity, out)),
    array("PointData", "spin", FLOAT, 3, |(body, _), out| floats(&body.spin, out)),
    array("PointData", "orientation", FLOAT, 4, |(body, _), out| floats(&body.orientation, out)),
    array("PointData", "material", ("UInt32", 4), 1, |(body, _), out| out.extend((body.material as u32).to_le_bytes())),
    array("Points", "position", FLOAT, 3, |(body, _), out| floats(&body.position, out)),
    array("PointData", "shape", ("UInt32", 4), 1, |(_, code), out| out.extend((code.kind as u32).to_le_bytes())),
    array("PointData", "size", FLOAT, 3, |(_, code), out| floats(&code.sizes, out)),
];
const fn with_arrays(first: usize, end: usize) -> Layout<Item> {
    Layout { points: 1, active: ACTIVE, arrays: ARRAYS.split_at(end).0.split_at(first).1 }
}

pub(super) fn layout(scene: &Scene, shapes: Option<&Catalogue>) -> &'static Layout<Item> {
    static LAYOUTS: [[Layout<Item>; 2]; 2] =
        [[with_arrays(1, 8), with_arrays(1, 10)], [with_arrays(0, 8), with_arrays(0, 10)]];
    &LAYOUTS[usize::from(scene.takes_densities_from_files())][usize::from(shapes.is_some())]
}

/// Writes this rank's bodies as a `.vtu` file, by ascending id.
pub(super) fn write_piece(
    path: &Path,
    bodies: &Bodies,
    scene: &Scene,
    shapes: Option<&Catalogue>,
    time: f64,
) -> Result<()> {
    let mut grid = Grid::create(path, layout(scene, shapes), bodies.len() as u64, time)?;
    let item = |mut body: Body| -> Item {
        body.density = Some(scene.density_of(&body));
        let code = shapes.map(|catalogue| catalogue.code(&body.shape)).unwrap_or_default();
        (body, code)
    };
    for chunk in id_order(bodies).chunks(CHUNK) {
        grid.write(&chunk.par_iter().map(|&(_, index)| item(bodies.get(index))).collect::<Vec<Item>>())?;
    }
    grid.finish()
}
