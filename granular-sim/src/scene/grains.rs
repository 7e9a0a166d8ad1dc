//! `sphere`, `box`, `capsule`, `hull` and `clump`: the shape of an entry's bodies, and their sizes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use collide::Ball;
use granular_io::limits::{LARGEST_NUMBER, SMALLEST_SIZE};
use granular_io::mesh;
use granular_io::particles::{Column, Particle, ParticleFile, ReadOptions};
use timestep::{Shape, ShapeError};

use super::field::{Field, Place, Table};
use super::keys::Kind::{Keyed, List, Positive, Text};
use super::keys::{Keys, VECTOR, all_of, key, names, numbers, one_of};
use super::sizes::{SIZES, Sizes};
use crate::error::Result;

pub(super) const KEYS: Keys = &[
    key("sphere", Keyed(SPHERE), "A sphere."),
    key("box", Keyed(BOX), "A box."),
    key("capsule", Keyed(CAPSULE), "A rod along z with round ends."),
    key("hull", Keyed(HULL), "The convex hull of a mesh or of points."),
    key("clump", Keyed(CLUMP), "A union of spheres."),
];
const SPHERE: Keys = &[key("radius", SIZES, "One size or, to fill or pour, a range or a distribution.").required()];
const BOX: Keys = &[key("size", VECTOR, "Its edges along x, y and z.").required(), all_of(SIZINGS)];
const CAPSULE: Keys = &[
    key("radius", Positive, "Its radius.").required(),
    key("length", Positive, "That of its straight part.").required(),
    all_of(SIZINGS),
];
const HULL: Keys = &[one_of(CORNERS), all_of(SIZINGS)];
const CORNERS: Keys =
    &[key("file", Text, "An STL or OBJ file."), key("points", List(&VECTOR, 0, None), "Its corners.")];
const CLUMP: Keys = &[one_of(BALLS), all_of(SIZINGS)];
const BALLS: Keys = &[
    key("file", Text, "A file with the columns x, y, z and r."),
    key("spheres", List(&numbers(4), 0, None), "Each as [x, y, z, r]."),
];
const SIZINGS: Keys = &[
    key("scale", SIZES, "A factor on its lengths."),
    key("equivalent_radius", SIZES, "Scales it to the volume of a sphere of this radius."),
];

/// Reading stops here, just past the most that a clump may have.
const MOST_BALLS: usize = 65_537;

/// Reads shapes, and each of their files only once.
pub(super) struct GrainReader<'a> {
    folder: &'a Path,
    known: HashMap<(bool, PathBuf), Shape>,
    /// Those that were read, each with the first place that names it.
    pub files: Vec<(PathBuf, Place)>,
}

impl<'a> GrainReader<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, known: HashMap::new(), files: Vec::new() }
    }

    /// The shape of a `[[bodies]]` table that makes all its bodies alike.
    pub fn one(&mut self, entry: &Table<'_>) -> Result<Shape> {
        let (shape, sizing, unit) = self.read(entry)?;
        match &sizing {
            Some(size) if size.is_list() || size.is_table() => {
                Err(size.must_be("one number, since a range goes only with `fill` or `pour`"))
            }
            Some(size) => Ok(shape.scaled(size.positive()? * unit)),
            None => Ok(shape),
        }
    }

    /// The shape of one that may vary their size, and the radii of the balls around them.
    pub fn many(&mut self, entry: &Table<'_>) -> Result<(Shape, Sizes)> {
        let (shape, sizing, unit) = self.read(entry)?;
        let sizes = sizing.as_ref().map_or(Ok(Sizes::Uniform([1.0; 2])), Sizes::read)?;
        let bounds = sizes.scaled(unit * shape.bounding_radius());
        Ok((shape, bounds))
    }

    /// A shape, the key that sizes it, and the factor on its lengths for a value of 1 there.
    fn read<'f>(&mut self, entry: &Table<'f>) -> Result<(Shape, Option<Field<'f>>, f64)> {
        let (kind, field) = entry.one_of(&names(KEYS))?;
        let table = field.table()?;
        if kind == "sphere" {
            return Ok((Shape::sphere(1.0), Some(table.require("radius")?.clone()), 1.0));
        }
        let refuse = |cause: ShapeError| field.place.refuse(format!("is not a shape: {cause}"));
        let shape = match kind {
            "box" => Shape::cuboid(edges(table.require("size")?)?).map_err(refuse)?,
            "capsule" => Shape::capsule(table.require("radius")?.positive()?, table.require("length")?.positive()?)
                .map_err(refuse)?,
            _ => match table.one_of(&names(if kind == "hull" { CORNERS } else { BALLS }))? {
                ("file", file) => self.load(kind == "hull", file)?,
                ("points", list) => {
                    Shape::hull(list.items().iter().map(Field::numbers).collect::<Result<Vec<_>>>()?).map_err(refuse)?
                }
                (_, list) => {
                    let balls = list
                        .items()
                        .iter()
                        .map(|ball| ball.numbers::<4>().map(bytemuck::cast))
                        .collect::<Result<Vec<Ball>>>();
                    Shape::clump(balls?).map_err(refuse)?
                }
            },
        };
        if !(SMALLEST_SIZE..=LARGEST_NUMBER).contains(&shape.equivalent_radius()) {
            return Err(field.place.refuse(format!("has a size outside {SMALLEST_SIZE:e} to {LARGEST_NUMBER:e}")));
        }
        let Some(radius) = table.get("equivalent_radius") else { return Ok((shape, table.get("scale").cloned(), 1.0)) };
        table.forbid(&["scale"], "cannot go with `equivalent_radius`")?;
        let unit = 1.0 / shape.equivalent_radius();
        Ok((shape, Some(radius.clone()), unit))
    }

    fn load(&mut self, is_hull: bool, file: &Field<'_>) -> Result<Shape> {
        let key = (is_hull, file.path(self.folder)?);
        if let Some(shape) = self.known.get(&key) {
            return Ok(shape.clone());
        }
        let path = &key.1;
        file.place.require_file(path)?;
        let shape =
            if is_hull { Shape::hull(mesh::read(path)?.into_flattened()) } else { Shape::clump(balls_in(path)?) };
        let shape = shape
            .map_err(|cause| file.place.refuse(format!("names {}, which is not a shape: {cause}", path.display())))?;
        self.files.push((path.to_owned(), file.place.clone()));
        Ok(self.known.entry(key).or_insert(shape).clone())
    }
}

fn edges(size: &Field<'_>) -> Result<[f64; 3]> {
    size.numbers::<3>()?;
    let edges: Vec<f64> = size.items().iter().map(Field::positive).collect::<Result<_>>()?;
    Ok([edges[0], edges[1], edges[2]])
}

fn balls_in(path: &Path) -> Result<Vec<Ball>> {
    let unused = Column::OPTIONAL_GROUPS.iter().filter(|(name, _)| *name != "radius").flat_map(|(_, columns)| *columns);
    let mut options = ReadOptions::default();
    options.ignore.extend(unused);
    let mut file = ParticleFile::open(path, &options)?;
    let ball = |Particle { position, radius, .. }: Particle<'_>| {
        Ok(Ball { centre: position, radius: radius.ok_or("a clump's sphere needs a radius or a diameter")? })
    };
    std::iter::from_fn(|| file.next(ball).transpose()).take(MOST_BALLS).collect()
}
