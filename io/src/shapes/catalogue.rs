//! The hulls and clumps of a run, which its bodies are scaled copies of, and the file that lists them.

use std::collections::BTreeSet;
use std::path::Path;

use collide::{Ball, Shape};
use serde::{Deserialize, Serialize};

use super::{BOX, CAPSULE, CLUMP, HULL, KINDS, SPHERE, ShapeCode};
use crate::atomic::AtomicFile;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::json;
use crate::limits::LARGEST_NUMBER;

const VERSION: u32 = 1;

/// Shapes at a scale of 1, numbered from 0.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    originals: Vec<Shape>,
    /// The bits of each one's volume, and its number. A file's clumps may all differ.
    by_volume: BTreeSet<(u64, usize)>,
}

/// The file's content. These names are part of the format.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    shapes: Vec<Original>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Original {
    /// Its corners.
    Hull(Vec<[f64; 3]>),
    /// The centre and the radius of each sphere.
    Clump(Vec<[f64; 4]>),
}

impl<'a> FromIterator<&'a Shape> for Catalogue {
    fn from_iter<I: IntoIterator<Item = &'a Shape>>(shapes: I) -> Self {
        let mut catalogue = Self::default();
        for (original, _) in shapes.into_iter().filter_map(Shape::unscaled) {
            if catalogue.number(&original).is_none() {
                catalogue.push(original);
            }
        }
        catalogue
    }
}

impl Catalogue {
    /// The shapes, by their numbers.
    pub fn originals(&self) -> &[Shape] {
        &self.originals
    }

    fn push(&mut self, original: Shape) {
        self.by_volume.insert((original.volume().to_bits(), self.originals.len()));
        self.originals.push(original);
    }

    fn number(&self, original: &Shape) -> Option<usize> {
        let volume = original.volume().to_bits();
        let mut alike = self.by_volume.range((volume, 0)..=(volume, usize::MAX)).map(|&(_, number)| number);
        alike.find(|&number| self.originals[number] == *original)
    }

    /// The code of `shape`.
    ///
    /// # Panics
    /// If the shape is a hull or a clump that is not in the catalogue.
    pub fn code(&self, shape: &Shape) -> ShapeCode {
        let (kind, sizes) = match (shape, shape.unscaled()) {
            (Shape::Cuboid { size, .. }, _) => (BOX, *size),
            (Shape::Capsule { radius, length, .. }, _) => (CAPSULE, [*radius, *length, 0.0]),
            (_, Some((original, scale))) => {
                let number = self.number(&original).expect("the catalogue lists it");
                (if matches!(shape, Shape::Hull { .. }) { HULL } else { CLUMP }, [scale, number as f64, 0.0])
            }
            _ => return ShapeCode::default(),
        };
        ShapeCode { kind, sizes }
    }

    /// The shape of `code`, where a sphere has this `radius`.
    pub fn shape(&self, code: ShapeCode, radius: f64) -> Result<Shape, String> {
        let sizes @ [first, second, _] = code.sizes;
        if !(sizes.iter().all(|size| size.abs() <= LARGEST_NUMBER) && code.kind <= CLUMP) {
            return Err("the shape's sizes are out of range".to_owned());
        }
        let is_kind = |shape: &&Shape| matches!(shape, Shape::Hull { .. }) == (code.kind == HULL);
        let original =
            || self.originals.get(second as usize).filter(|_| second >= 0.0 && second.fract() == 0.0).filter(is_kind);
        match code.kind {
            SPHERE => Ok(Shape::sphere(radius)),
            BOX => Shape::cuboid(sizes).map_err(|cause| cause.to_string()),
            CAPSULE => Shape::capsule(first, second).map_err(|cause| cause.to_string()),
            _ if first <= 0.0 => Err(format!("the shape's scale is {first}; it must be above 0")),
            kind => original().map(|shape| shape.scaled(first)).ok_or_else(|| {
                format!(
                    "there is no {} {second}; the run's {} must lie beside the file",
                    KINDS[kind as usize].0,
                    Folder::SHAPES
                )
            }),
        }
    }

    /// The content of its file.
    pub fn to_json(&self) -> Vec<u8> {
        let original = |shape: &Shape| match shape {
            Shape::Hull { hull, .. } => Some(Original::Hull(hull.points().collect())),
            Shape::Clump { clump, .. } => Some(Original::Clump(clump.balls().map(bytemuck::cast).collect())),
            _ => None,
        };
        let record = Record { version: VERSION, shapes: self.originals.iter().filter_map(original).collect() };
        serde_json::to_vec(&record).expect("numbers and lists are JSON")
    }

    /// Writes nothing if there is nothing to list.
    pub fn write(&self, path: &Path) -> Result<()> {
        if self.originals.is_empty() { Ok(()) } else { AtomicFile::write_all(path, &self.to_json()) }
    }

    /// That of the run which wrote `file`, its final state or a frame. Empty if there is none.
    pub fn beside(file: &Path) -> Result<Self> {
        let mut path = file.with_file_name(Folder::SHAPES);
        if let Some(frames) = file.parent().filter(|folder| !path.exists() && folder.ends_with(Folder::FRAMES)) {
            path = frames.with_file_name(Folder::SHAPES);
        }
        if !path.is_file() {
            return Ok(Self::default());
        }
        let refuse = |cause: String| Error::refused(format!("{} cannot be used: {cause}", path.display()));
        let Record { shapes, .. } = json::read_version(&path, VERSION)?;
        let shape = |original: Original| match original {
            Original::Hull(corners) => Shape::hull(corners),
            Original::Clump(balls) => Shape::clump(balls.into_iter().map(bytemuck::cast::<[f64; 4], Ball>)),
        };
        let mut catalogue = Self::default();
        for original in shapes {
            catalogue.push(shape(original).map_err(|cause| refuse(cause.to_string()))?);
        }
        Ok(catalogue)
    }
}
