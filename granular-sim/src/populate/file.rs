//! Turns a particle file into bodies. Rank 0 streams it and deals its rows out.

use bytemuck::{Pod, Zeroable};
use partition::Group;
use timestep::{Bodies, Body, Shape};

use super::Ledger;
use super::types::Types;
use crate::by_id;
use crate::error::{Error, Result, agree, on_root};
use crate::funnel::deal;
use crate::input::{Particle, ParticleFile};
use crate::output::csv_text;
use crate::scene::{BodyEntry, FileSource, Scene, Source};
use crate::shapes::ShapeCode;
use crate::wording::{excerpt, short};

const ROWS_PER_PARCEL: usize = 256;
/// How far a radius may be from that of the shape beside it, given that both were rounded.
const RADIUS_MISMATCH: f64 = 0.02;
const RENUMBER: &str = "`ignore = [\"id\"]` numbers a file's bodies afresh";

/// A row, with what the scene adds to it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    id: u64,
    line: u64,
    material: u32,
    fixed: u32,
    /// That of a sphere, or 0 for the shape that the scene gives.
    radius: f64,
    shape: ShapeCode,
    position: [f64; 3],
    velocity: [f64; 3],
    spin: [f64; 3],
    orientation: [f64; 4],
}

pub(super) struct FileLoader<'a> {
    scene: &'a Scene,
    group: &'a Group,
    /// The id, entry and line of each of this rank's bodies that came from a file.
    claims: Vec<[u64; 3]>,
}

impl<'a> FileLoader<'a> {
    pub fn new(scene: &'a Scene, group: &'a Group) -> Self {
        Self { scene, group, claims: Vec::new() }
    }

    /// Adds this rank's share of the entry at `index` to `bodies`. Collective.
    pub fn load(
        &mut self,
        index: usize,
        source: &FileSource,
        ledger: &mut Ledger,
        bodies: &mut Bodies,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let entry: &BodyEntry = &self.scene.bodies[index];
        let open = || {
            entry.place.require_file(&source.path)?;
            let file = ParticleFile::open(&source.path, &source.options)?;
            let fits: Result<(), String> = ledger.memory.admit(ledger.bodies + file.about().count.unwrap_or(0));
            fits.map(|()| file).map_err(|cause| entry.place.refuse(format!("is too large: {cause}")))
        };
        let mut file: Option<ParticleFile> = on_root(self.group, open)?;
        let (scene, types): (&Scene, Types<'_>) = (self.scene, Types::new(self.scene, source));
        let mut reader =
            RowReader { scene, entry, source, ledger, types, rows: 0, highest_id: None, used_material: false };
        let take = |rows: Vec<Row>| {
            for row in rows {
                let shape: Shape = shape_of(source, row.shape, row.radius)
                    .map_err(|cause| Error::at_line(&source.path, row.line, cause))?;
                let mut body: Body = entry.common.body(row.id, shape, row.material as usize, row.position);
                (body.velocity, body.spin, body.orientation) = (row.velocity, row.spin, row.orientation);
                if row.fixed == 1 {
                    (body.fixed, body.force, body.torque) = (true, [0.0; 3], [0.0; 3]);
                }
                bodies.push(body);
                self.claims.push([row.id, index as u64, row.line]);
            }
            Ok(())
        };
        deal(self.group, || file.as_mut().map_or(Ok(None), |file| reader.parcel(file)), take)?;

        if let Some(file) = &file {
            warnings.extend(file.about().warnings.into_iter().chain(reader.types.warnings(&entry.place)));
        }
        if source.material.is_some() && source.types.is_empty() && !reader.used_material {
            warnings.push(entry.place.describe(
                "names each body's material, and none is the entry's `material`; `ignore = [\"material\"]` uses that",
            ));
        }
        let after_own_ids: u64 = reader.highest_id.map_or(0, |id| id + 1);
        let [rows, after_own_ids] = self.group.broadcast(0, vec![[reader.rows, after_own_ids]])[0];
        let booked: Result<(), String> =
            if after_own_ids == 0 { ledger.count_out(rows, index).map(drop) } else { ledger.admit(rows) };
        ledger.next_id = ledger.next_id.max(after_own_ids);
        booked.map_err(|cause| entry.place.refuse(format!("is too large: {cause}")))
    }

    /// Collective.
    pub fn refuse_repeated_ids(self) -> Result<()> {
        let claims: Vec<[u64; 3]> = by_id::meet(self.group, self.claims);
        let twins: Option<&[[u64; 3]]> = claims.windows(2).find(|pair| pair[0][0] == pair[1][0]);
        let lowest: u64 = self.group.all_reduce(twins.map_or(u64::MAX, |pair| pair[0][0]), u64::min);
        let Some(&[[id, first_entry, first_line], [_, entry, line]]) = twins.filter(|pair| pair[0][0] == lowest) else {
            return agree(self.group, Ok(()));
        };
        let file = |entry: u64| match &self.scene.bodies[entry as usize].source {
            Source::File(source) => source.path.as_path(),
            _ => unreachable!("only files claim ids"),
        };
        let cause: String =
            format!("id {id} is also on line {first_line} of {}; {RENUMBER}", file(first_entry).display());
        agree(self.group, Err(Error::at_line(file(entry), line, cause)))
    }
}

/// Rank 0's side of reading one file.
struct RowReader<'a> {
    scene: &'a Scene,
    entry: &'a BodyEntry,
    source: &'a FileSource,
    ledger: &'a Ledger,
    types: Types<'a>,
    rows: u64,
    /// Of those that the file gives.
    highest_id: Option<u64>,
    /// Whether any body is of the entry's `material`.
    used_material: bool,
}

impl RowReader<'_> {
    fn parcel(&mut self, file: &mut ParticleFile) -> Result<Option<Vec<Row>>> {
        let mut rows: Vec<Row> = Vec::with_capacity(ROWS_PER_PARCEL);
        while rows.len() < ROWS_PER_PARCEL
            && let Some(row) = file.next(|particle| self.row(&particle))?
        {
            rows.push(row);
        }
        Ok(Some(rows).filter(|rows| !rows.is_empty()))
    }

    fn row(&mut self, particle: &Particle<'_>) -> Result<Row, String> {
        let (common, key) = (&self.entry.common, self.entry.place.key());
        if let Some(holder) = particle.id.and_then(|id| self.ledger.holder(id)) {
            let id: u64 = particle.id.unwrap_or_default();
            return Err(format!(
                "id {id} is taken by `bodies[{holder}]`; list the file first in the scene, or {RENUMBER}"
            ));
        }
        let id: u64 = particle.id.unwrap_or(self.ledger.next_id + self.rows);
        (self.rows, self.highest_id) = (self.rows + 1, self.highest_id.max(particle.id));
        self.ledger.memory.admit(self.ledger.bodies + self.rows)?;

        let (radius, shape): (f64, ShapeCode) = (particle.radius.unwrap_or(0.0), particle.shape.unwrap_or_default());
        let in_scene: Option<()> = self.source.shape.as_ref().map(drop);
        either("shape", particle.shape.map(drop), in_scene)?;
        if either("radius", particle.radius.map(drop), in_scene)?.is_none() && shape.is_sphere() {
            return Err(format!("there is no radius or diameter; add a column, or put `sphere` beside `{key}`"));
        }
        shape_of(self.source, shape, radius)?;
        let (of_type, fixed_by_type): (Option<usize>, bool) = self.types.look_up(particle.kind)?;
        let material: usize = match (of_type, particle.material) {
            (Some(material), _) => material,
            (None, Some(name)) => self.material_named(name)?,
            (None, None) => self.source.material.ok_or_else(|| match particle.kind {
                Some(kind) => format!("the type {} has no material; add it to `types` beside `{key}`", excerpt(kind)),
                None => format!("there is no material; put `material` beside `{key}`"),
            })?,
        };
        let fixed: bool = common.fixed || fixed_by_type;
        if !fixed {
            self.types.compare_density(particle, material);
        }
        self.used_material |= self.source.material == Some(material);
        let motion = |given: Option<[f64; 3]>| given.filter(|_| !fixed).unwrap_or_default();
        Ok(Row {
            id,
            line: particle.line,
            material: material as u32,
            fixed: fixed.into(),
            radius,
            shape,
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
            let as_written = |known: &String| csv_text::as_text(known) == name;
            let hint: &str = "(`ignore = [\"material\"]` leaves the column unread)";
            names.0.iter().position(as_written).ok_or_else(|| format!("the material {predicate} {hint}"))
        })
    }
}

/// A row's shape. A `radius` beside one that is not a sphere must be that of equal volume.
fn shape_of(source: &FileSource, code: ShapeCode, radius: f64) -> Result<Shape, String> {
    if code.is_sphere() {
        return Ok(source.shape.clone().unwrap_or(Shape::sphere(radius)));
    }
    let shape: Shape = source.catalogue.as_ref()?.shape(code, radius)?;
    if radius > 0.0 && (radius / shape.equivalent_radius() - 1.0).abs() > RADIUS_MISMATCH {
        let found: String = short(shape.equivalent_radius());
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
