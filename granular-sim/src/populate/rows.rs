//! Completes each body of a particle file from its scene, as a row that can be sent to a rank.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use granular_io::particles::{Particle, ParticleFile};
use granular_io::{ShapeCode, csv};
use timestep::{Body, Shape};

use super::Ledger;
use super::densities::Densities;
use super::types::Types;
use crate::clumps::LOOSEN;
use crate::error::Result;
use crate::scene::{BodyEntry, FileSource, Scene};
use crate::wording::{excerpt, short};

const ROWS_PER_PARCEL: usize = 256;
/// How far a radius may be from that of the shape beside it, given that both were rounded.
const RADIUS_MISMATCH: f64 = 0.02;
const NO_CLUMP: u64 = u64::MAX;
pub(super) const RENUMBER: &str = "`ignore = [\"id\"]` numbers a file's bodies afresh";

/// A row, with what the scene adds to it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    pub id: u64,
    pub line: u64,
    material: u32,
    fixed: u32,
    /// That of a sphere, or 0 for the shape that the scene gives.
    radius: f64,
    shape: ShapeCode,
    /// The number of the file's clump that it is, or [`NO_CLUMP`].
    clump: u64,
    /// The body's own, or 0 for its material's.
    density: f64,
    position: [f64; 3],
    velocity: [f64; 3],
    spin: [f64; 3],
    orientation: [f64; 4],
}

impl Row {
    pub fn body(&self, entry: &BodyEntry, source: &FileSource) -> Result<Body, String> {
        let shape = shape_of(source, self.clump, self.shape, self.radius)?;
        let mut body = entry.common.body(self.id, shape, self.material as usize, self.position);
        (body.velocity, body.spin, body.orientation) = (self.velocity, self.spin, self.orientation);
        body.density = Some(self.density).filter(|&density| density > 0.0);
        if self.fixed == 1 {
            (body.fixed, body.force, body.torque) = (true, [0.0; 3], [0.0; 3]);
        }
        Ok(body)
    }
}

/// Rank 0's side of reading one file.
pub(super) struct RowReader<'a> {
    scene: &'a Scene,
    entry: &'a BodyEntry,
    source: &'a FileSource,
    ledger: &'a Ledger,
    types: Types<'a>,
    densities: Densities<'a>,
    /// The material of each clump so far, and whether it is fixed.
    clumps: HashMap<u64, (usize, bool)>,
    pub rows: u64,
    /// Of those that the file gives.
    pub highest_id: Option<u64>,
    /// Whether any body is of the entry's `material`.
    used_material: bool,
}

impl<'a> RowReader<'a> {
    pub fn new(scene: &'a Scene, entry: &'a BodyEntry, source: &'a FileSource, ledger: &'a Ledger) -> Self {
        let (types, densities, clumps) = (Types::new(source), Densities::new(scene, source), HashMap::new());
        Self { scene, entry, source, ledger, types, densities, clumps, rows: 0, highest_id: None, used_material: false }
    }

    pub fn parcel(&mut self, file: &mut ParticleFile) -> Result<Option<Vec<Row>>> {
        let mut rows = Vec::with_capacity(ROWS_PER_PARCEL);
        while rows.len() < ROWS_PER_PARCEL
            && let Some(row) = file.next(|particle| self.take(particle))?
        {
            rows.extend(row);
        }
        Ok(Some(rows).filter(|rows| !rows.is_empty()))
    }

    /// Each is the end of a sentence about the file, whose units may have been `converted`.
    pub fn warnings(&self, converted: bool) -> impl Iterator<Item = String> {
        let is_unused = self.source.material.is_some() && self.source.types.is_empty() && !self.used_material;
        let unused =
            "names each body's material, and none is the entry's `material`; `ignore = [\"material\"]` uses that";
        self.types.warnings().chain(self.densities.warnings(converted)).chain(is_unused.then(|| unused.to_owned()))
    }

    /// A clump's first sphere gives its row, and the others none.
    fn take(&mut self, mut particle: Particle<'_>) -> Result<Option<Row>, String> {
        let in_scene = self.source.shape.as_ref().map(drop);
        either("shape", particle.shape.map(drop), in_scene)?;
        let is_sphere = particle.shape.is_none_or(|code| code.is_sphere());
        if either("radius", particle.radius.map(drop), in_scene)?.is_none() && is_sphere {
            let key = self.entry.place.key();
            return Err(format!("there is no radius or diameter; add a column, or put `sphere` beside `{key}`"));
        }
        let matter = self.matter(&particle)?;
        let Some(number) = particle.clump else { return self.row(&particle, matter).map(Some) };
        let clumps = self.source.clumps.as_ref().ok_or_else(|| format!("the first frame has no clumps; {LOOSEN}"))?;
        let Some(clump) = clumps.numbered.get(&number) else {
            particle.clump = None;
            return self.row(&particle, matter).map(Some);
        };
        match self.clumps.insert(number, matter) {
            None => self.row(&clump.as_particle(number), matter).map(Some),
            Some(first) if first == matter => Ok(None),
            Some(_) => Err(format!(
                "clump {number} has a sphere on line {} of another material, or that is not fixed alike; {LOOSEN}",
                clump.line
            )),
        }
    }

    /// The material of `particle`, and whether it is fixed.
    fn matter(&mut self, particle: &Particle<'_>) -> Result<(usize, bool), String> {
        let (key, (of_type, fixed_by_type)) = (self.entry.place.key(), self.types.look_up(particle)?);
        let material = match (of_type, particle.material) {
            (Some(material), _) => material,
            (None, Some(name)) => self.material_named(name)?,
            (None, None) => self.source.material.ok_or_else(|| match particle.kind {
                Some(kind) => format!("the type {} has no material; add it to `types` beside `{key}`", excerpt(kind)),
                None => format!("there is no material; put `material` beside `{key}`"),
            })?,
        };
        self.used_material |= self.source.material == Some(material);
        Ok((material, self.entry.common.fixed || fixed_by_type))
    }

    fn row(&mut self, particle: &Particle<'_>, (material, fixed): (usize, bool)) -> Result<Row, String> {
        if let Some(id) = particle.id
            && let Some(holder) = self.ledger.holder(id)
        {
            return Err(format!(
                "id {id} is taken by `bodies[{holder}]`; list the file first in the scene, or {RENUMBER}"
            ));
        }
        let id = particle.id.unwrap_or(self.ledger.next_id + self.rows);
        (self.rows, self.highest_id) = (self.rows + 1, self.highest_id.max(particle.id));
        self.ledger.memory.admit(self.ledger.bodies + self.rows)?;

        let (radius, shape) = (particle.radius.unwrap_or(0.0), particle.shape.unwrap_or_default());
        let clump = particle.clump.unwrap_or(NO_CLUMP);
        let volume = shape_of(self.source, clump, shape, radius)?.volume();
        let is_moot = fixed && self.scene.density(material).is_some();
        let density = if is_moot { None } else { self.densities.own(particle, volume, material)? };
        let (common, motion) =
            (&self.entry.common, |given: Option<[f64; 3]>| given.filter(|_| !fixed).unwrap_or_default());
        Ok(Row {
            id,
            line: particle.line,
            material: material as u32,
            fixed: fixed.into(),
            radius,
            shape,
            clump,
            density: density.unwrap_or(0.0),
            position: particle.position,
            velocity: motion(either("velocity", particle.velocity, common.velocity)?),
            spin: motion(either("spin", particle.spin, common.spin)?),
            orientation: either("orientation", particle.orientation, common.orientation)?
                .unwrap_or([1.0, 0.0, 0.0, 0.0]),
        })
    }

    fn material_named(&self, name: &str) -> Result<usize, String> {
        let names = &self.scene.material_names;
        names.index(name).or_else(|predicate| {
            let as_written = |known: &String| csv::as_text(known) == name;
            let hint = "(`ignore = [\"material\"]` leaves the column unread)";
            names.0.iter().position(as_written).ok_or_else(|| format!("the material {predicate} {hint}"))
        })
    }
}

/// A row's shape. A `radius` beside one that is not a sphere must be that of equal volume.
fn shape_of(source: &FileSource, clump: u64, code: ShapeCode, radius: f64) -> Result<Shape, String> {
    if let Some(clump) = source.clumps.as_ref().and_then(|clumps| clumps.numbered.get(&clump)) {
        return Ok(clump.shape.clone());
    } else if code.is_sphere() {
        return Ok(source.shape.clone().unwrap_or(Shape::sphere(radius)));
    }
    let shape = source.catalogue.as_ref()?.shape(code, radius)?;
    if radius > 0.0 && (radius / shape.equivalent_radius() - 1.0).abs() > RADIUS_MISMATCH {
        let found = short(shape.equivalent_radius());
        return Err(format!("the radius is {}, but the shape's is {found}; correct one of them", short(radius)));
    }
    Ok(shape)
}

/// What the file or the scene gives, since it would be a guess to prefer one.
fn either<T>(name: &str, from_file: Option<T>, from_scene: Option<T>) -> Result<Option<T>, String> {
    if from_file.is_some() && from_scene.is_some() {
        return Err(format!(
            "both the file and the scene give the {name}; drop the scene's, or add `ignore = [\"{name}\"]`"
        ));
    }
    Ok(from_file.or(from_scene))
}
