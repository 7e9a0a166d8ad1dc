//! The bodies of a ParaView frame that are not spheres, as triangles.

use std::collections::BTreeMap;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use collide::Pose;
use granular_io::Catalogue;
use granular_io::mesh::Triangle;
use granular_io::vtk::{Grid, ID, Kind, Layout, array};
use maths::vector::length;
use partition::Group;
use timestep::{Bodies, Body, Shape};

use crate::error::{Result, on_root};
use crate::gather::collect_in_turn;

const SINGLE: Kind = ("Float32", 4);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Face {
    id: u64,
    material: u32,
    speed: f32,
    corners: Triangle,
}

static LAYOUT: Layout<Face> = Layout {
    points: 3,
    active: r#" Scalars="speed""#,
    arrays: &[
        array("CellData", "id", ID, 1, |face, out| out.extend(face.id.to_le_bytes())),
        array("CellData", "material", ("UInt32", 4), 1, |face, out| out.extend(face.material.to_le_bytes())),
        array("CellData", "speed", SINGLE, 1, |face, out| out.extend(face.speed.to_le_bytes())),
        array("Points", "position", SINGLE, 3, |face, out| {
            out.extend(face.corners.as_flattened().iter().flat_map(|&part| (part as f32).to_le_bytes()));
        }),
    ],
};

/// Collective.
pub(super) fn write(path: &Path, bodies: &Bodies, catalogue: &Catalogue, time: f64, group: &Group) -> Result<()> {
    let shaped = || bodies.iter().filter(|body| !matches!(body.shape, Shape::Sphere { .. }));
    let mut counts: BTreeMap<(u64, Option<usize>), u64> = BTreeMap::new();
    let triangles = |Body { shape, .. }: Body| {
        // All sizes of one shape have as many, so only the first is cut up.
        *counts.entry(catalogue.code(&shape).family()).or_insert_with(|| shape.triangles().len() as u64)
    };
    let count: u64 = group.sum(shaped().map(triangles).sum());
    let mut grid = on_root(group, || Grid::create(path, &LAYOUT, count, time))?;
    collect_in_turn(group, shaped().flat_map(faces), |faces| grid.as_mut().map_or(Ok(()), |grid| grid.write(faces)))?;
    on_root(group, || grid.map_or(Ok(()), Grid::finish)).map(drop)
}

fn faces(Body { id, shape, material, position, orientation, velocity, .. }: Body) -> impl Iterator<Item = Face> {
    let (pose, speed) = (Pose { position, orientation }, length(velocity) as f32);
    let face = move |corners: Triangle| Face {
        id,
        material: material as u32,
        speed,
        corners: corners.map(|at| pose.place(at)),
    };
    shape.triangles().into_iter().map(face)
}
