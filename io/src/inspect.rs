//! Says what a particle or mesh file holds, as a scene would read it.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::bounds::Bounds;
use crate::error::{Error, Result};
use crate::limits::MOST_MATERIALS;
use crate::mesh::{self, Triangle};
use crate::particles::{About, Cell, FrameChoice, Particle, ParticleFile, ReadOptions, vtu};
use crate::wording::{excerpt, short};

/// What a file holds. Its `Display` is a table for people, without the warnings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// `particles` or `mesh`.
    pub kind: &'static str,
    /// `table`, `lammps-data`, `lammps-dump`, `vtk-frame`, `stl-ascii`, `stl-binary` or `obj`.
    pub format: &'static str,
    /// The number of particles, or of triangles once polygons are split.
    pub count: u64,
    /// The lower corner of the box around the centres or corners.
    pub min: [f64; 3],
    /// The upper corner of that box.
    pub max: [f64; 3],
    /// The smallest radius, if the file has radii.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_min: Option<f64>,
    /// The largest radius.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_max: Option<f64>,
    /// A mesh's area.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<f64>,
    /// The columns that a scene would read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<&'static str>,
    /// The number of particles of each type, for the first thousand types.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<String, u64>,
    /// A dump's number of frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u64>,
    /// The timestep of the frame that is described.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestep: Option<u64>,
    /// The corners of the file's box, before any tilt.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub cell: Option<[[f64; 3]; 2]>,
    /// The three edge vectors of a box that is tilted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tilted: Option<[[f64; 3]; 3]>,
    /// The number of clumps that the particles form, if any have a clump's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clumps: Option<u64>,
    /// The axes along which the box is periodic.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periodic: Vec<&'static str>,
    /// What a scene would warn of, or would have to settle.
    pub warnings: Vec<String>,
}

/// How [`inspect`] reads a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InspectOptions {
    /// The frame of a dump, counted from 0 or back from −1. By default the last.
    pub frame: Option<i64>,
}

/// Reads a particle or mesh file, and describes it.
pub fn inspect(path: impl AsRef<Path>, options: &InspectOptions) -> Result<Inspection, Error> {
    let (path, frame) = (path.as_ref(), options.frame);
    match if vtu::is_vtk(path) { None } else { mesh::Format::of(path)? } {
        Some(_) if frame.is_some() => Err(Error::refused(format!("{} is a mesh, and has no frames", path.display()))),
        Some(format) => Ok(of_mesh(format.name(), &mesh::read(path)?)),
        None => of_particles(path, frame.map(FrameChoice::Index)),
    }
}

fn of_mesh(format: &'static str, triangles: &[Triangle]) -> Inspection {
    let Bounds { min, max } = triangles.as_flattened().iter().copied().collect();
    let area: Option<f64> = Some(triangles.iter().map(mesh::area).sum());
    Inspection { kind: "mesh", format, count: triangles.len() as u64, min, max, area, ..Inspection::default() }
}

fn of_particles(path: &Path, frame: Option<FrameChoice>) -> Result<Inspection> {
    let mut file = ParticleFile::open(path, &ReadOptions { frame, lenient: true, ..ReadOptions::default() })?;
    let (mut found, mut bounds) = (Inspection::default(), Bounds::EMPTY);
    let mut clumps = HashSet::new();
    let mut add = |Particle { position, radius, kind, label, clump, .. }: Particle<'_>| {
        clumps.extend(clump);
        found.count += 1;
        bounds.include(position, 0.0);
        found.radius_min = radius.map(|radius| radius.min(found.radius_min.unwrap_or(radius)));
        found.radius_max = radius.map(|radius| radius.max(found.radius_max.unwrap_or(radius)));
        if let Some(kind) =
            label.or(kind).filter(|&kind| found.types.len() < MOST_MATERIALS || found.types.contains_key(kind))
        {
            *found.types.entry(kind.to_owned()).or_default() += 1;
        }
        Ok(())
    };
    while file.next(&mut add)?.is_some() {}
    let About { format, columns, frames, cell, mut warnings, .. } = file.about();
    let (periodic, tilted) = (cell.map_or([false; 3], |cell| cell.periodic), cell.filter(Cell::is_tilted));
    if tilted.is_some() {
        warnings.push(format!("{}: its box is tilted, and a scene's periodic cell cannot be", path.display()));
    }
    Ok(Inspection {
        kind: "particles",
        format,
        min: bounds.min,
        max: bounds.max,
        columns: columns.iter().map(|column| column.name()).collect(),
        frames: frames.map(|(count, _)| count),
        timestep: frames.map(|(_, timestep)| timestep),
        cell: cell.and_then(|cell| cell.corners()),
        tilted: tilted.map(|cell| cell.edges),
        clumps: Some(clumps.len() as u64).filter(|&count| count > 0),
        periodic: AXES.into_iter().zip(periodic).filter_map(|(axis, periodic)| periodic.then_some(axis)).collect(),
        warnings,
        ..found
    })
}

const AXES: [&str; 3] = ["x", "y", "z"];

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |low: f64, high: f64| format!("{} to {}", short(low), short(high));
        let listed = |items: Vec<String>| Some(items.join(", ")).filter(|list| !list.is_empty());
        let types = self.types.iter().map(|(name, count)| format!("{count} of type {}", excerpt(name)));
        let side = |[low, high]: [[f64; 3]; 2], axis: usize| {
            let wraps = if self.periodic.contains(&AXES[axis]) { " (periodic)" } else { "" };
            format!("{} {}{wraps}", AXES[axis], span(low[axis], high[axis]))
        };
        let vector = |edge: [f64; 3]| format!("({})", edge.map(short).join(", "));
        let rows = [
            (if self.kind == "mesh" { "triangles" } else { "particles" }, Some(self.count.to_string())),
            ("clumps", self.clumps.map(|count| count.to_string())),
            ("x", Some(span(self.min[0], self.max[0]))),
            ("y", Some(span(self.min[1], self.max[1]))),
            ("z", Some(span(self.min[2], self.max[2]))),
            ("radius", self.radius_min.zip(self.radius_max).map(|(least, greatest)| span(least, greatest))),
            ("area", self.area.map(short)),
            ("columns", listed(self.columns.iter().map(|&name| name.to_owned()).collect())),
            ("types", listed(types.collect())),
            ("box", self.cell.and_then(|cell| listed((0..3).map(|axis| side(cell, axis)).collect()))),
            ("tilted", self.tilted.map(|edges| format!("with the edges {}", edges.map(vector).join(", ")))),
            ("frames", self.frames.zip(self.timestep).map(|(count, step)| format!("{count}; this is timestep {step}"))),
        ];
        write!(out, "format     {}", self.format)?;
        rows.iter().try_for_each(|(name, value)| value.iter().try_for_each(|value| write!(out, "\n{name:11}{value}")))
    }
}
