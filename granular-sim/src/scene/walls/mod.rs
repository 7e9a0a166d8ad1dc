//! `[[walls]]`: each has a shape, something that drives it, and a script for when it moves and exists.

mod change;
mod drive;
mod mesh;
mod script;
mod shape;

use std::path::{Path, PathBuf};

use timestep::{Domain, Drive, Obstacle, Plane, Wall};

pub use self::change::WallChange;
use self::script::Script;
use super::field::{Field, Place, Table};
use super::materials::{MaterialNames, unique_name};
use super::region::AXES;
use super::schedule::Schedule;
use crate::error::Result;

const SHAPES: [&str; 4] = ["plane", "container", "cylinder", "mesh"];
const KEYS: [&str; 11] = [
    "name",
    "material",
    "pivot",
    "velocity",
    "spin",
    "surface_velocity",
    "vibration",
    "press",
    "free",
    "moving",
    "active",
];

#[derive(Clone, Debug)]
pub(crate) struct NamedWall {
    pub name: String,
    /// Where it starts, with the motion that it starts with. Its own frame is then the world's.
    pub wall: Wall,
    /// That of a mesh, and the place that names it.
    pub file: Option<(PathBuf, Place)>,
    /// The latest of each kind that a program has made.
    pub changes: Vec<WallChange>,
    script: Script,
}

/// What the rest of the scene means to its walls.
pub(super) struct Setting<'a> {
    pub materials: &'a MaterialNames,
    pub schedule: &'a Schedule,
    pub domain: &'a Domain,
    pub folder: &'a Path,
}

impl NamedWall {
    /// Those of a plane or a container.
    pub fn sides(&self) -> &[Plane] {
        self.wall.obstacle.as_planes().unwrap_or_default()
    }

    /// Its shape, if it exists when the run starts.
    pub fn at_start(&self) -> Option<&Obstacle> {
        self.script.active.contains(&0).then_some(&self.wall.obstacle)
    }

    /// Whether it stays in one place, and exists throughout.
    pub fn is_still(&self) -> bool {
        let Wall { velocity, spin, drive, .. } = &self.wall;
        let rests: bool = [*velocity, *spin] == [[0.0; 3]; 2] && *drive == Drive::Prescribed;
        rests && self.script.vibration.is_none() && self.script.active == Schedule::ALWAYS
    }
}

pub(super) fn read(scene: &Table<'_>, setting: &Setting<'_>, warnings: &mut Vec<String>) -> Result<Vec<NamedWall>> {
    let mut walls: Vec<NamedWall> = Vec::new();
    for field in scene.list("walls") {
        let table: Table<'_> = field.table(&[&SHAPES[..], &KEYS].concat(), &[])?;
        let name: String = unique_name(&table, &field, "wall", walls.iter().map(|wall| &wall.name))?;
        let (kind, form) = table.one_of(&SHAPES)?;
        let (obstacle, file): (Obstacle, Option<(PathBuf, Place)>) = match kind {
            "plane" => (shape::plane(form)?, None),
            "container" => (shape::container(form)?, None),
            "cylinder" => (shape::cylinder(form)?, None),
            _ => mesh::read(form, setting.folder, warnings)?,
        };
        let vector = |key: &str| table.optional(key, Field::numbers).map(Option::unwrap_or_default);
        let mut wall: Wall =
            Wall::new(obstacle, setting.materials.read(table.require("material")?)?).with_pivot(vector("pivot")?);
        (wall.velocity, wall.spin) = (vector("velocity")?, vector("spin")?);
        wall.surface_velocity = vector("surface_velocity")?;
        let wall: Wall = drive::read(&table, wall, warnings)?;
        let script = Script::read(&table, &wall, setting.schedule, warnings)?;
        warnings.extend(at_odds_with_the_cell(&wall, setting.domain).map(|predicate| form.place.describe(predicate)));
        walls.push(NamedWall { name, wall, file, changes: Vec::new(), script });
    }
    Ok(walls)
}

/// A plane does not repeat, so all that lies behind it would be solid.
fn at_odds_with_the_cell(wall: &Wall, domain: &Domain) -> Option<String> {
    let sides = wall.obstacle.as_planes().unwrap_or_default();
    let axis =
        (0..3).find(|&axis| domain.period(axis).is_some() && sides.iter().any(|side| side.normal()[axis] != 0.0))?;
    Some(format!("faces along {}, which is periodic; leave such a face `open`, or tilt `gravity` instead", AXES[axis]))
}
