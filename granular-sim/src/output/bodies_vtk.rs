//! The bodies of a ParaView frame: a vertex each.

use std::path::Path;

use rayon::prelude::*;
use timestep::{Bodies, Body};

use super::vtk::{CHUNK, FLOAT, Grid, ID, Layout, array, floats};
use crate::error::Result;
use crate::funnel::id_order;

pub(super) static LAYOUT: Layout<Body> = Layout {
    points: 1,
    active: r#" Scalars="radius" Vectors="velocity""#,
    arrays: &[
        array("PointData", "id", ID, 1, |body, out| out.extend(body.id.to_le_bytes())),
        array("PointData", "radius", FLOAT, 1, |body, out| floats(&[body.shape.equivalent_radius()], out)),
        array("PointData", "velocity", FLOAT, 3, |body, out| floats(&body.velocity, out)),
        array("PointData", "spin", FLOAT, 3, |body, out| floats(&body.spin, out)),
        array("PointData", "orientation", FLOAT, 4, |body, out| floats(&body.orientation, out)),
        array("PointData", "material", ("UInt32", 4), 1, |body, out| out.extend((body.material as u32).to_le_bytes())),
        array("Points", "position", FLOAT, 3, |body, out| floats(&body.position, out)),
    ],
};

/// Writes this rank's bodies as a `.vtu` file, by ascending id.
pub(super) fn write_piece(path: &Path, bodies: &Bodies, time: f64) -> Result<()> {
    let mut grid: Grid<Body> = Grid::create(path, &LAYOUT, bodies.len() as u64, time)?;
    for chunk in id_order(bodies).chunks(CHUNK) {
        grid.write(&chunk.par_iter().map(|&(_, index)| bodies.get(index)).collect::<Vec<Body>>())?;
    }
    grid.finish()
}
