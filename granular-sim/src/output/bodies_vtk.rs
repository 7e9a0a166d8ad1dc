//! The bodies of a ParaView frame: a vertex each.

use std::path::Path;

use rayon::prelude::*;
use timestep::{Bodies, Body};

use super::vtk::{Array, CHUNK, FLOAT, Grid, ID, Layout, array, floats};
use crate::error::Result;
use crate::funnel::id_order;
use crate::shapes::{Catalogue, ShapeCode};

type Item = (Body, ShapeCode);

const ACTIVE: &str = r#" Scalars="radius" Vectors="velocity""#;
/// The last two are only for runs with shapes.
static ARRAYS: [Array<Item>; 9] = [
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
static SPHERES: Layout<Item> = Layout { points: 1, active: ACTIVE, arrays: ARRAYS.split_at(7).0 };
static SHAPES: Layout<Item> = Layout { points: 1, active: ACTIVE, arrays: &ARRAYS };

pub(super) fn layout(shapes: Option<&Catalogue>) -> &'static Layout<Item> {
    if shapes.is_some() { &SHAPES } else { &SPHERES }
}

/// Writes this rank's bodies as a `.vtu` file, by ascending id.
pub(super) fn write_piece(path: &Path, bodies: &Bodies, shapes: Option<&Catalogue>, time: f64) -> Result<()> {
    let mut grid: Grid<Item> = Grid::create(path, layout(shapes), bodies.len() as u64, time)?;
    let item = |body: Body| -> Item {
        let code: ShapeCode = shapes.map(|catalogue| catalogue.code(&body.shape)).unwrap_or_default();
        (body, code)
    };
    for chunk in id_order(bodies).chunks(CHUNK) {
        grid.write(&chunk.par_iter().map(|&(_, index)| item(bodies.get(index))).collect::<Vec<Item>>())?;
    }
    grid.finish()
}
