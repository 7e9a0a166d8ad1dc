//! Reads and validates a scene. No body is made here: a scene only says where bodies come from.

mod bodies;
mod document;
mod examples;
mod field;
mod file_source;
mod materials;
mod region;
mod repair;
mod schedule;
mod solver;
#[cfg(test)]
mod tests;
mod walls;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use timestep::{Materials, Settings, World};

pub(crate) use self::bodies::{BodyEntry, FillSource, Source};
use self::document::Node;
pub use self::examples::Example;
pub(crate) use self::field::Place;
use self::field::{Field, Table};
pub(crate) use self::file_source::FileSource;
pub(crate) use self::materials::MaterialNames;
pub(crate) use self::region::Region;
pub(crate) use self::schedule::{FrameFormat, Schedule};
pub(crate) use self::walls::NamedWall;
use crate::error::{Error, Result};
use crate::limits::LONGEST_SCENE;
use crate::text::Lines;

const VERSION: u64 = 1;
const TOP_KEYS: [&str; 10] =
    ["version", "gravity", "seed", "time", "solver", "materials", "pairs", "walls", "bodies", "output"];

/// A valid description of a simulation: its materials, walls, bodies, solver and outputs.
///
/// Each constructor takes `overrides`, which are assignments such as `time.end=0.3`, as given to `--set`.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) schedule: Schedule,
    pub(crate) settings: Settings,
    pub(crate) material_names: MaterialNames,
    pub(crate) walls: Vec<NamedWall>,
    pub(crate) bodies: Vec<BodyEntry>,
    pub(crate) warnings: Vec<String>,
    /// Every value as written, by its dotted key.
    pub(crate) values: BTreeMap<String, String>,
    gravity: [f64; 3],
    materials: Materials,
}

impl Scene {
    /// Reads a scene file. The files that it names are relative to it.
    pub fn load(path: impl AsRef<Path>, overrides: &[&str]) -> Result<Self, Error> {
        let path: &Path = path.as_ref();
        let (mut lines, mut text) = (Lines::open(path, LONGEST_SCENE)?, String::new());
        while lines.append_to(&mut text)? {
            text.push('\n');
            if text.len() > LONGEST_SCENE {
                let cause: String = format!("a scene may be {LONGEST_SCENE} bytes long; put the bodies in a `file`");
                return Err(Error::at_line(path, lines.number(), cause));
            }
        }
        Self::build(&path.display().to_string(), &text, path.parent().unwrap_or(Path::new("")), overrides)
    }

    /// Reads a scene from `text`, which messages call `name`. Its files are relative to the working directory.
    pub fn parse(name: &str, text: &str, overrides: &[&str]) -> Result<Self, Error> {
        Self::build(name, text, Path::new(""), overrides)
    }

    /// Reads the built-in scene called `name`.
    pub fn example(name: &str, overrides: &[&str]) -> Result<Self, Error> {
        Self::parse(&format!("example {name}"), Example::named(name)?.text, overrides)
    }

    fn build(name: &str, text: &str, folder: &Path, overrides: &[&str]) -> Result<Self> {
        let mut document = Node::parse(name, text)?;
        overrides.iter().try_for_each(|assignment| document.set(assignment))?;
        let root = Field::new(&document, String::new());
        // First, since a newer scene has keys that would only confuse.
        if let Some((_, version)) = root.entries()?.iter().find(|(key, _)| *key == "version")
            && version.count()? != VERSION
        {
            return Err(version.must_be(format!("{VERSION}, the only version of scene that this program reads")));
        }
        let top: Table<'_> = root.table(&TOP_KEYS, &["periodic", "sinks"])?;

        let mut warnings: Vec<String> = Vec::new();
        let schedule = Schedule::read(&top, &mut warnings)?;
        let (materials, material_names) = materials::read(&top)?;
        let entries: Vec<Field<'_>> = top.require("bodies")?.items();
        let mut values: BTreeMap<String, String> = BTreeMap::new();
        document.flatten("", &mut values);
        Ok(Self {
            name: name.to_owned(),
            seed: top.optional("seed", Field::count)?.unwrap_or(1),
            gravity: top.optional("gravity", Field::numbers)?.unwrap_or([0.0, 0.0, -9.81]),
            settings: top.optional("solver", solver::read)?.unwrap_or_default(),
            walls: walls::read(&top, &material_names)?,
            bodies: entries.iter().map(|entry| bodies::read(entry, &material_names, folder)).collect::<Result<_>>()?,
            schedule,
            materials,
            material_names,
            warnings,
            values,
        })
    }

    pub(crate) fn world(&self) -> World {
        let mut world = World::new(self.materials.clone());
        world.gravity = self.gravity;
        world.walls = self.walls.iter().map(|named| named.wall.clone()).collect();
        world
    }

    pub(crate) fn density(&self, material: usize) -> f64 {
        self.materials.get(material).map_or(0.0, |material| material.density)
    }

    /// The particle files, each with the place that names it.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&PathBuf, &Place)> {
        self.bodies.iter().filter_map(|entry| match &entry.source {
            Source::File(file) => Some((&file.path, &entry.place)),
            _ => None,
        })
    }
}

/// `vector` at unit length, unless it is zero. One that is already a unit to rounding keeps its bits.
pub(crate) fn unit<const N: usize>(vector: [f64; N]) -> Option<[f64; N]> {
    let length: f64 = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    let divisor: f64 = if (length - 1.0).abs() < 1e-14 { 1.0 } else { length };
    (length > 1e-150).then(|| vector.map(|part| part / divisor))
}
