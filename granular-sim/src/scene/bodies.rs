//! `[[bodies]]`: one body, a file of them, or a random fill.

use std::path::Path;

use timestep::{Body, Shape};

use super::field::{Field, Place, Table};
use super::file_source::{self, FileSource};
use super::materials::MaterialNames;
use super::region::Region;
use crate::error::Result;

const KEYS: [&str; 10] =
    ["material", "sphere", "position", "file", "fill", "velocity", "spin", "orientation", "force", "fixed"];
const LATER_KEYS: [&str; 5] = ["box", "capsule", "hull", "clump", "pour"];

/// One `[[bodies]]` table.
#[derive(Clone, Debug)]
pub(crate) struct BodyEntry {
    pub source: Source,
    pub common: Common,
    /// Of the key that says where the bodies come from.
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    One { position: [f64; 3], radius: f64, material: usize },
    File(FileSource),
    Fill(FillSource),
}

#[derive(Clone, Debug)]
pub(crate) struct FillSource {
    pub region: Region,
    pub count: u64,
    /// The least and the greatest.
    pub radius: [f64; 2],
    pub material: usize,
}

/// What all bodies of an entry share.
#[derive(Clone, Debug)]
pub(crate) struct Common {
    pub velocity: Option<[f64; 3]>,
    pub spin: Option<[f64; 3]>,
    pub orientation: Option<[f64; 4]>,
    pub force: [f64; 3],
    pub fixed: bool,
}

impl Common {
    pub fn sphere(&self, id: u64, radius: f64, material: usize, position: [f64; 3]) -> Body {
        let mut body = Body::new(id, Shape::sphere(radius), material, position);
        body.velocity = self.velocity.unwrap_or(body.velocity);
        body.spin = self.spin.unwrap_or(body.spin);
        body.orientation = self.orientation.unwrap_or(body.orientation);
        (body.force, body.fixed) = (self.force, self.fixed);
        body
    }
}

/// Files are looked for relative to `folder`.
pub(super) fn read(field: &Field<'_>, materials: &MaterialNames, folder: &Path) -> Result<BodyEntry> {
    let table: Table<'_> = field.table(&[&KEYS[..], &file_source::KEYS].concat(), &LATER_KEYS)?;
    let (kind, origin) = table.one_of(&["position", "file", "fill"])?;
    if kind != "file" {
        table.forbid(&file_source::KEYS, "goes only with `file`")?;
    }
    let material = || materials.read(table.require("material")?);
    let source: Source = match kind {
        "position" => Source::One {
            position: origin.numbers()?,
            radius: one_radius(table.require("sphere")?)?,
            material: material()?,
        },
        "fill" => {
            let fill: Table<'_> = origin.table(&["min", "max", "count"], &[])?;
            Source::Fill(FillSource {
                region: Region::read(&fill)?,
                count: fill.require("count")?.count()?,
                radius: radius_range(table.require("sphere")?)?,
                material: material()?,
            })
        }
        _ => {
            let radius: Option<f64> = table.optional("sphere", one_radius)?;
            Source::File(FileSource::read(&table, origin.path(folder)?, radius, materials)?)
        }
    };
    Ok(BodyEntry { source, common: common(&table)?, place: origin.place.clone() })
}

fn common(table: &Table<'_>) -> Result<Common> {
    let rotation =
        |field: &Field<'_>| super::unit(field.numbers()?).ok_or_else(|| field.must_be("a quaternion, not zero"));
    let fixed: bool = table.optional("fixed", Field::flag)?.unwrap_or(false);
    let motion = |field: &Field<'_>| match field.numbers::<3>()? {
        vector if fixed && vector != [0.0; 3] => Err(field.must_be("[0, 0, 0] for a fixed body")),
        vector => Ok(vector),
    };
    Ok(Common {
        velocity: table.optional("velocity", motion)?,
        spin: table.optional("spin", motion)?,
        orientation: table.optional("orientation", rotation)?,
        force: table.optional("force", motion)?.unwrap_or_default(),
        fixed,
    })
}

fn one_radius(sphere: &Field<'_>) -> Result<f64> {
    let table: Table<'_> = sphere.table(&["radius"], &[])?;
    let radius: &Field<'_> = table.require("radius")?;
    if radius.is_list() {
        Err(radius.must_be("one number, since a range goes only with `fill`"))
    } else {
        radius.positive()
    }
}

fn radius_range(sphere: &Field<'_>) -> Result<[f64; 2]> {
    let table: Table<'_> = sphere.table(&["radius"], &[])?;
    let radius: &Field<'_> = table.require("radius")?;
    match radius.items().iter().map(Field::positive).collect::<Result<Vec<f64>>>()?[..] {
        [only] => Ok([only; 2]),
        [least, greatest] if least <= greatest => Ok([least, greatest]),
        _ => Err(radius.must_be("a number, or a range [least, greatest]")),
    }
}
