//! `[[walls]]`: each has a shape, something that drives it, and a script for when it moves and exists.

mod change;
mod drive;
mod mesh;
mod script;
mod shape;

use std::path::{Path, PathBuf};

use serde_json::json;
use timestep::{Domain, Drive, Obstacle, Plane, Wall};

pub use self::change::WallChange;
use self::script::Script;
use super::field::{Field, Place, Table};
use super::keys::Kind::{Keyed, Text};
use super::keys::{Keys, VECTOR, key, names, numbers, one_of};
use super::materials::{MaterialNames, unique_name};
use super::region::AXES;
use super::schedule::Schedule;
use crate::error::Result;

pub(super) const KEYS: Keys = &[
    one_of(SHAPES),
    key("name", Text, "Its name in walls.csv."),
    key("material", Text, "The name of its material.").required(),
    key("pivot", VECTOR, "The point that it turns about and that its torque is taken about. It travels with the wall.")
        .or(|| json!([0, 0, 0])),
    key("velocity", VECTOR, "The velocity of its pivot.").or(|| json!([0, 0, 0])),
    key("spin", VECTOR, "Its angular velocity about the pivot, in radians.").or(|| json!([0, 0, 0])),
    key("surface_velocity", VECTOR, "The velocity with which its surface runs along it, like a belt.")
        .or(|| json!([0, 0, 0])),
    key("vibration", Keyed(script::VIBRATION), "A sine wave on top of its velocity."),
    key("press", Keyed(drive::PRESS), "Moves it along a force until the bodies push back as hard."),
    key("free", Keyed(drive::FREE), "Gives it mass, so that gravity and the bodies move it."),
    key("moving", numbers(2), "The times [start, end] outside which it is held still. The end may be inf."),
    key("active", numbers(2), "The times [start, end] between which it exists. The end may be inf."),
];
const SHAPES: Keys = &[
    key("plane", Keyed(shape::PLANE), "An endless plane, solid behind its normal."),
    key("container", Keyed(shape::CONTAINER), "The inside of a box."),
    key("cylinder", Keyed(shape::CYLINDER), "A thin tube, solid from both sides."),
    key("mesh", Keyed(mesh::KEYS), "Triangles, solid from both sides."),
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
    /// The material that the scene names. That of `wall` may be a copy, with what it leaves to the grains.
    pub stated_material: usize,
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
        self.script.active.contains(&0.0).then_some(&self.wall.obstacle)
    }

    /// Whether it stays in one place, and exists throughout.
    pub fn is_still(&self) -> bool {
        let Wall { velocity, spin, drive, .. } = &self.wall;
        let rests = [*velocity, *spin] == [[0.0; 3]; 2] && *drive == Drive::Prescribed;
        rests && self.script.vibration.is_none() && self.script.active == Schedule::ALWAYS
    }
}

pub(super) fn read(scene: &Table<'_>, setting: &Setting<'_>, warnings: &mut Vec<String>) -> Result<Vec<NamedWall>> {
    let mut walls: Vec<NamedWall> = Vec::new();
    for field in scene.list("walls") {
        let table = field.table()?;
        let name = unique_name(&table, &field, "wall", walls.iter().map(|wall| &wall.name))?;
        let (kind, form) = table.one_of(&names(SHAPES))?;
        let (obstacle, file) = match kind {
            "plane" => (shape::plane(form)?, None),
            "container" => (shape::container(form)?, None),
            "cylinder" => (shape::cylinder(form)?, None),
            _ => mesh::read(form, setting.folder, warnings)?,
        };
        let vector = |key: &str| table.or_default(key, Field::numbers);
        let mut wall =
            Wall::new(obstacle, setting.materials.read(table.require("material")?)?).with_pivot(vector("pivot")?);
        (wall.velocity, wall.spin) = (vector("velocity")?, vector("spin")?);
        wall.surface_velocity = vector("surface_velocity")?;
        if kind == "container" && table.get("free").or(table.get("press")).is_some() {
            wall.outline = shape::outline(form, &wall.obstacle)?;
        }
        let wall = drive::read(&table, wall, warnings)?;
        let script = Script::read(&table, &wall, setting.schedule, warnings)?;
        warnings.extend(at_odds_with_the_cell(&wall, setting.domain).map(|predicate| form.place.describe(predicate)));
        walls.push(NamedWall { name, stated_material: wall.material, wall, file, changes: Vec::new(), script });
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
