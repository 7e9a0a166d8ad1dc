//! The keys of `[[bodies]]` that say how to read its `file`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use granular_io::Catalogue;
use granular_io::particles::{Column, FrameChoice, ReadOptions, numbers_clumps};
use timestep::{Domain, Shape};

use super::field::{Field, Table};
use super::keys::Kind::{Count, Either, Integer, List, Named, Positive, Several, Text, Word};
use super::keys::{Keys, key, words};
use super::materials::MaterialNames;
use super::{Scene, Source};
use crate::clumps::Clumps;
use crate::error::Result;

/// Those that go only with `file`.
pub(super) const KEYS: Keys = &[
    key(
        "columns",
        List(&Either(&[Word(|| words(&columns())), Text]), 0, None),
        "What each of the file's columns holds, whatever the file says.",
    ),
    key("ignore", Several(&Word(|| words(&Column::OPTIONAL_GROUPS))), "What to leave unread in the file."),
    key("scale", Positive, "Multiplies the file's positions, radii and velocities."),
    key("frame", Integer, "The frame of a dump, counted from 0, or back from -1. By default the last."),
    key("timestep", Count(0), "The frame of a dump, by its timestep."),
    key("rows", Count(1), "Read only the first so many bodies of the file."),
    key("types", Named(&Text), "The material of each type in the file."),
    key("fixed_types", Several(&Either(&[Integer, Text])), "The types in the file whose bodies are fixed."),
];

#[derive(Clone, Debug)]
pub(crate) struct FileSource {
    pub path: PathBuf,
    pub options: ReadOptions,
    /// For a file without radii or shapes.
    pub shape: Option<Shape>,
    /// Known as soon as the scene is, since its checkpoints and outputs refer to their shapes.
    pub clumps: Option<Clumps>,
    /// What its `shape` column refers to. A fault matters only if it does.
    pub catalogue: Result<Catalogue, String>,
    /// For rows that name none, and whose type has none.
    pub material: Option<usize>,
    /// The material of each type.
    pub types: BTreeMap<String, usize>,
    pub fixed_types: BTreeSet<String>,
}

impl FileSource {
    pub(super) fn read(
        table: &Table<'_>,
        path: PathBuf,
        shape: Option<Shape>,
        materials: &MaterialNames,
        domain: &Domain,
    ) -> Result<Self> {
        let material_of = |(kind, field): (&str, Field<'_>)| Ok((kind.to_owned(), materials.read(&field)?));
        let types: BTreeMap<String, usize> =
            table.optional("types", Field::entries)?.into_iter().flatten().map(material_of).collect::<Result<_>>()?;
        let kind = |field: &Field<'_>| field.text().map(str::to_owned).or_else(|_| Ok(field.count()?.to_string()));
        let fixed_types: BTreeSet<String> = table.list("fixed_types").iter().map(kind).collect::<Result<_>>()?;
        let mut options = read_options(table)?;
        if types.is_empty() && fixed_types.is_empty() {
            options.ignore.extend([Column::Type, Column::TypeLabel]);
        }
        let material = table.optional("material", |field| materials.read(field))?;
        let catalogue = Catalogue::beside(&path).map_err(|cause| cause.to_string());
        // A file that cannot be read is refused when its bodies are made.
        let has_clumps = path.is_file() && numbers_clumps(&path, &options).unwrap_or(false);
        let clumps = has_clumps.then(|| Clumps::read(&path, &options, shape.as_ref(), domain)).transpose()?;
        Ok(Self { path, options, shape, clumps, catalogue, material, types, fixed_types })
    }
}

impl Scene {
    /// Those that its keys give, or that a `shapes.json` beside one of its files lists.
    pub(crate) fn named_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.bodies.iter().flat_map(|entry| entry.source.shapes())
    }

    /// They follow the named shapes in the catalogue, whose numbers thus do not depend on how a file is read.
    pub(super) fn clumps_of_files(&self) -> impl Iterator<Item = &Shape> {
        let clumps = self.bodies.iter().filter_map(|entry| match &entry.source {
            Source::File(file) => file.clumps.as_ref(),
            _ => None,
        });
        clumps.flat_map(Clumps::shapes)
    }
}

fn columns() -> Vec<(&'static str, Option<Column>)> {
    Column::ALL.iter().map(|&column| (column.name(), Some(column))).chain([("skip", None)]).collect()
}

fn read_options(table: &Table<'_>) -> Result<ReadOptions> {
    let column = |item: &Field<'_>| match item.text().ok().and_then(|name| Column::named(&name.to_lowercase())) {
        Some(column) => Ok(Some(column)),
        None => item.choice(&columns()),
    };
    let groups: Vec<&[Column]> =
        table.list("ignore").iter().map(|item| item.choice(&Column::OPTIONAL_GROUPS)).collect::<Result<_>>()?;
    let index = |field: &Field<'_>| match field.number()? {
        index if index.fract() == 0.0 => Ok(FrameChoice::Index(index as i64)),
        _ => Err(field.must_be("a whole number: 0 for the first frame, -1 for the last")),
    };
    let frame = table.optional("frame", index)?;
    if frame.is_some() {
        table.forbid(&["timestep"], "cannot go with `frame`")?;
    }
    let rows =
        |field: &Field<'_>| Some(field.count()?).filter(|&rows| rows > 0).ok_or_else(|| field.must_be("above 0"));
    let mut options = ReadOptions::default();
    options.columns = table.optional("columns", |list| list.items().iter().map(column).collect())?;
    options.ignore = groups.concat();
    options.scale = table.optional("scale", Field::positive)?;
    options.frame = frame.or(table.optional("timestep", Field::count)?.map(FrameChoice::Timestep));
    options.rows = table.optional("rows", rows)?;
    Ok(options)
}
