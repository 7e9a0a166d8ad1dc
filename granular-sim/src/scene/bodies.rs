//! `[[bodies]]`: one body, a file of them, or many that are filled in or poured.

use std::path::Path;

use collide::Ball;
use timestep::{Body, Domain, Shape};

use super::field::{Field, Place, Table};
use super::file_source::{self, FileSource};
use super::materials::MaterialNames;
use super::placement::Placement;
use super::region::{AXES, Region};
use super::sizes::Sizes;
use crate::error::Result;
use crate::wording::short;

const SOURCES: [&str; 4] = ["position", "file", "fill", "pour"];
const KEYS: [&str; 8] = ["material", "sphere", "velocity", "spin", "orientation", "force", "torque", "fixed"];
const LATER_KEYS: [&str; 4] = ["box", "capsule", "hull", "clump"];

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
    Placed(Stock, Placement),
}

/// What a fill or a pour places. They see only the ball around each body.
#[derive(Clone, Debug)]
pub(crate) struct Stock {
    pub sizes: Sizes,
    pub material: usize,
}

impl Stock {
    pub fn largest_radius(&self) -> f64 {
        self.sizes.range()[1]
    }

    /// The body that lies in `ball`.
    pub fn body(&self, common: &Common, id: u64, ball: Ball) -> Body {
        common.sphere(id, ball.radius, self.material, ball.centre)
    }
}

/// What all bodies of an entry share.
#[derive(Clone, Debug)]
pub(crate) struct Common {
    pub velocity: Option<[f64; 3]>,
    pub spin: Option<[f64; 3]>,
    pub orientation: Option<[f64; 4]>,
    pub force: [f64; 3],
    pub torque: [f64; 3],
    pub fixed: bool,
}

impl Common {
    pub fn sphere(&self, id: u64, radius: f64, material: usize, position: [f64; 3]) -> Body {
        let mut body = Body::new(id, Shape::sphere(radius), material, position);
        body.velocity = self.velocity.unwrap_or(body.velocity);
        body.spin = self.spin.unwrap_or(body.spin);
        body.orientation = self.orientation.unwrap_or(body.orientation);
        (body.force, body.torque, body.fixed) = (self.force, self.torque, self.fixed);
        body
    }
}

/// Files are looked for relative to `folder`.
pub(super) fn read(field: &Field<'_>, materials: &MaterialNames, domain: &Domain, folder: &Path) -> Result<BodyEntry> {
    let table: Table<'_> = field.table(&[&SOURCES[..], &KEYS, &file_source::KEYS].concat(), &LATER_KEYS)?;
    let (kind, origin) = table.one_of(&SOURCES)?;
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
        "fill" | "pour" => {
            let sphere: Table<'_> = table.require("sphere")?.table(&["radius"], &[])?;
            let stock = Stock { sizes: Sizes::read(sphere.require("radius")?)?, material: material()? };
            let placement = Placement::read(kind, origin, stock.largest_radius(), domain)?;
            require_room(2.0 * stock.largest_radius(), placement.region(), domain, origin)?;
            Source::Placed(stock, placement)
        }
        _ => {
            let radius: Option<f64> = table.optional("sphere", one_radius)?;
            Source::File(FileSource::read(&table, origin.path(folder)?, radius, materials)?)
        }
    };
    Ok(BodyEntry { source, common: common(&table)?, place: origin.place.clone() })
}

fn common(table: &Table<'_>) -> Result<Common> {
    let fixed: bool = table.optional("fixed", Field::flag)?.unwrap_or(false);
    let motion = |field: &Field<'_>| match field.numbers::<3>()? {
        vector if fixed && vector != [0.0; 3] => Err(field.must_be("[0, 0, 0] for a fixed body")),
        vector => Ok(vector),
    };
    Ok(Common {
        velocity: table.optional("velocity", motion)?,
        spin: table.optional("spin", motion)?,
        orientation: table.optional("orientation", Field::quaternion)?,
        force: table.optional("force", motion)?.unwrap_or_default(),
        torque: table.optional("torque", motion)?.unwrap_or_default(),
        fixed,
    })
}

fn one_radius(sphere: &Field<'_>) -> Result<f64> {
    let table: Table<'_> = sphere.table(&["radius"], &[])?;
    let radius: &Field<'_> = table.require("radius")?;
    if radius.is_list() || radius.is_table() {
        Err(radius.must_be("one number, since a range goes only with `fill` or `pour`"))
    } else {
        radius.positive()
    }
}

fn require_room(diameter: f64, region: &Region, domain: &Domain, field: &Field<'_>) -> Result<()> {
    for (axis, name) in AXES.iter().enumerate() {
        let (thickness, period): (f64, f64) = (region.size()[axis], Region::cell(domain).size()[axis]);
        let cause: String = if period < 2.0 * diameter {
            format!("the cell of `periodic.{name}` is {} wide, less than twice", short(period))
        } else if thickness < diameter * (1.0 - 1e-9) {
            format!("the box is {} thick, less than", short(thickness))
        } else {
            continue;
        };
        return Err(field
            .place
            .refuse(format!("cannot place its bodies: {cause} their diameter of {}", short(diameter))));
    }
    Ok(())
}
