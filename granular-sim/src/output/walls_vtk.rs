//! The walls of a ParaView frame: triangles, where the walls are now.

use std::path::Path;

use granular_io::Bounds;
use granular_io::mesh::Triangle;
use granular_io::vtk::{CHUNK, FLOAT, Grid, Layout, array, floats};
use partition::Group;
use timestep::{Bodies, Plane, Wall, World};

use super::collective::bounds_of;
use crate::error::{Result, on_root};
use crate::scene::Scene;

/// How far endless walls reach past everything else, over its size.
const MARGIN: f64 = 0.05;

static LAYOUT: Layout<(u32, Triangle)> = Layout {
    points: 3,
    active: r#" Scalars="wall""#,
    arrays: &[
        array("CellData", "wall", ("UInt32", 4), 1, |(wall, _), out| out.extend(wall.to_le_bytes())),
        array("Points", "position", FLOAT, 3, |(_, corners), out| floats(corners.as_flattened(), out)),
    ],
};

/// Collective.
pub(super) fn write(
    path: &Path,
    scene: &Scene,
    bodies: &Bodies,
    world: &World,
    time: f64,
    group: &Group,
) -> Result<()> {
    let bodies = bounds_of(bodies, group);
    let draw = || {
        let walls = || (0..).zip(&world.walls).filter(|(_, wall)| wall.active);
        let inlets = scene.pours().flat_map(|(_, _, pour)| [pour.region.min, pour.region.max]);
        let view: Bounds = bodies.union(walls().flat_map(|(_, wall)| landmarks(wall)).chain(inlets).collect());
        let view = view.grown(MARGIN * view.longest_side().max(0.0));
        let faces: Vec<(u32, Triangle)> =
            walls().flat_map(|(index, wall)| triangles(wall, view).map(move |face| (index, face))).collect();
        let mut grid = Grid::create(path, &LAYOUT, faces.len() as u64, time)?;
        faces.chunks(CHUNK).try_for_each(|chunk| grid.write(chunk))?;
        grid.finish()
    };
    on_root(group, draw).map(drop)
}

/// Points in the world that the view should take in.
fn landmarks(wall: &Wall) -> impl Iterator<Item = [f64; 3]> {
    let corners = wall.obstacle.bounds().into_iter().flat_map(|(min, max)| Bounds { min, max }.corners());
    corners.chain(wall.obstacle.as_planes().unwrap_or_default().iter().map(Plane::point)).map(|point| wall.place(point))
}

fn triangles(wall: &Wall, view: Bounds) -> impl Iterator<Item = Triangle> {
    let own = (!view.is_empty()).then(|| view.mapped(|corner| wall.locate(corner)));
    own.into_iter().flat_map(|own| wall.obstacle.triangles(own.min, own.max)).map(|face| face.map(|at| wall.place(at)))
}
