//! The VTK frames that a run wrote, and no others: a `.vtu`, or a `.pvtu` that joins one for each rank.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::{About, Column, Particle, ReadOptions, Reader};
use crate::error::{Error, Result};
use crate::limits::{LARGEST_ID, LARGEST_NUMBER};
use crate::numbers::unit;
use crate::scenery::Scenery;
use crate::shapes::ShapeCode;

const DATA_MARK: &[u8] = b"<AppendedData encoding=\"raw\">\n_";
const LONGEST_HEAD: u64 = 1 << 14;

type Array = BufReader<File>;

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(LONGEST_HEAD).read_to_end(&mut start).map(|_| start)
}

/// Whether the file is in one of VTK's XML formats.
pub(crate) fn is_vtk(path: &Path) -> bool {
    let is_xml = |start: Vec<u8>| start.starts_with(b"<") && memchr::memmem::find(&start, b"<VTKFile").is_some();
    path.is_file() && start_of(path).is_ok_and(is_xml)
}

/// The files that a `.pvtu` joins, by rank, or a `.vtu` itself.
pub fn pieces(path: &Path) -> Result<Vec<PathBuf>> {
    let start = start_of(path).map_err(|cause| refusal(path, cause))?;
    if memchr::memmem::find(&start, b"<PUnstructuredGrid").is_none() {
        return Ok(vec![path.to_owned()]);
    }
    let text = fs::read_to_string(path).map_err(|cause| refusal(path, cause))?;
    let names = text.split("<Piece").skip(1).filter_map(|element| attribute(element, "Source"));
    let pieces: Vec<PathBuf> = names.map(|name| path.with_file_name(name)).collect();
    if pieces.is_empty() || !text.contains("</VTKFile>") { Err(refusal(path, invalid())) } else { Ok(pieces) }
}

fn invalid() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

fn refusal(path: &Path, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => Error::refused(format!(
            "{} is cut short, or is not a frame of bodies as a run writes it; save any other VTK file as CSV",
            path.display()
        )),
        _ => Error::reading(path, cause),
    }
}

/// The value of the first attribute called `name`.
fn attribute<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

/// One `.vtu`, read a body at a time from all its arrays.
pub struct Piece {
    path: PathBuf,
    count: u64,
    given: u64,
    /// The id, material, position, radius, velocity, spin and orientation.
    arrays: [Array; 7],
    /// The kind and the sizes.
    shapes: Option<[Array; 2]>,
    densities: Option<Array>,
}

impl Piece {
    /// Finds the arrays.
    pub fn open(path: &Path) -> Result<Self> {
        Self::find_arrays(path).map_err(|cause| refusal(path, cause))
    }

    fn find_arrays(path: &Path) -> io::Result<Self> {
        let start = start_of(path)?;
        let data = memchr::memmem::find(&start, DATA_MARK).ok_or_else(invalid)? + DATA_MARK.len();
        let head = str::from_utf8(&start[..data]).map_err(|_| invalid())?;
        let number =
            |text: &str, name: &str| attribute(text, name)?.parse::<u64>().ok().filter(|&value| value < 1 << 56);
        let count = number(head, "NumberOfPoints").ok_or_else(invalid)?;
        let element = |name: &str| Some(head.split_once(&format!("Name=\"{name}\""))?.1);
        let open = |name: &str, width: u64| -> io::Result<Array> {
            let offset = element(name).and_then(|rest| number(rest, "offset")).ok_or_else(invalid)?;
            let mut array = BufReader::with_capacity(1 << 16, File::open(path)?);
            array.seek_relative(data as i64 + offset as i64).map_err(|_| invalid())?;
            if u64::from_le_bytes(bytes(&mut array)?) == width * count { Ok(array) } else { Err(invalid()) }
        };
        let arrays = [
            open("id", 8)?,
            open("material", 4)?,
            open("position", 24)?,
            open("radius", 8)?,
            open("velocity", 24)?,
            open("spin", 24)?,
            open("orientation", 32)?,
        ];
        let shapes = element("shape").map(|_| io::Result::Ok([open("shape", 4)?, open("size", 24)?])).transpose()?;
        let densities = element("density").map(|_| open("density", 8)).transpose()?;
        Ok(Self { path: path.to_owned(), count, given: 0, arrays, shapes, densities })
    }

    /// The next body, and the number of its material.
    pub fn read(&mut self) -> Result<Option<(Particle<'static>, usize)>> {
        if self.given == self.count {
            return Ok(None);
        }
        self.given += 1;
        self.body().map(Some).map_err(|cause| refusal(&self.path, cause))
    }

    fn body(&mut self) -> io::Result<(Particle<'static>, usize)> {
        let [ids, materials, positions, radii, velocities, spins, orientations] = &mut self.arrays;
        let size = |array: &mut Array| Some(floats::<1>(array)?[0]).filter(|&size| size > 0.0).ok_or_else(invalid);
        let code = |[kinds, sizes]: &mut [Array; 2]| {
            io::Result::Ok(ShapeCode { kind: u32::from_le_bytes(bytes(kinds)?).into(), sizes: floats(sizes)? })
        };
        let particle = Particle {
            id: Some(u64::from_le_bytes(bytes(ids)?)),
            position: floats(positions)?,
            radius: Some(size(radii)?),
            velocity: Some(floats(velocities)?),
            spin: Some(floats(spins)?),
            orientation: Some(unit(floats(orientations)?).ok_or_else(invalid)?),
            shape: self.shapes.as_mut().map(code).transpose()?,
            density: self.densities.as_mut().map(size).transpose()?.map(Ok),
            ..Particle::default()
        };
        Ok((particle, u32::from_le_bytes(bytes(materials)?) as usize))
    }
}

fn bytes<const N: usize>(array: &mut Array) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    array.read_exact(&mut bytes).map(|()| bytes)
}

fn floats<const N: usize>(array: &mut Array) -> io::Result<[f64; N]> {
    let mut values = [0.0; N];
    for value in &mut values {
        *value = f64::from_le_bytes(bytes(array)?);
    }
    if values.iter().all(|value| value.abs() <= LARGEST_NUMBER) { Ok(values) } else { Err(invalid()) }
}

/// All pieces of a frame. A body's type is the number of its material, which has a name while the frame is in its run.
pub(super) struct Frame {
    piece: Piece,
    later: std::vec::IntoIter<PathBuf>,
    materials: Vec<String>,
    about: About,
    given: u64,
    kind: String,
}

impl Frame {
    pub fn new(path: &Path, options: &ReadOptions) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::refused(format!("{} {cause}", path.display())));
        if options.columns.is_some() {
            return refuse("is a VTK frame, whose arrays have their names; drop `columns` from the scene");
        }
        let paths = pieces(path)?;
        let count = paths.iter().try_fold(0u64, |sum, path| Ok(sum.saturating_add(Piece::open(path)?.count)))?;
        if count == 0 && !options.may_be_empty {
            return refuse("holds no bodies");
        }
        let (piece, materials) = (Piece::open(&paths[0])?, Scenery::materials_beside(path)?);
        let is_held = |column: &Column| match column {
            Column::Shape => piece.shapes.is_some(),
            Column::Density => piece.densities.is_some(),
            Column::Material => !materials.is_empty(),
            Column::Diameter | Column::TypeLabel | Column::Mass | Column::Clump | Column::Molecule => false,
            _ => true,
        };
        let columns = Column::ALL.into_iter().filter(|column| is_held(column) && !options.ignore.contains(column));
        let about = About { format: "vtk-frame", columns: columns.collect(), count: Some(count), ..About::default() };
        let mut later = paths.into_iter();
        later.next();
        Ok(Self { piece, later, materials, about, given: 0, kind: String::new() })
    }
}

impl Reader for Frame {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        let (body, material) = loop {
            if let Some(found) = self.piece.read()? {
                break found;
            }
            let Some(path) = self.later.next() else { return Ok(None) };
            self.piece = Piece::open(&path)?;
        };
        (self.given, self.kind) = (self.given + 1, material.to_string());
        let is_read = |column: Column| self.about.columns.contains(&column);
        if is_read(Column::Id) && body.id > Some(LARGEST_ID) {
            let cause = "has an id above 2^63 - 1; `ignore = [\"id\"]` numbers its bodies afresh";
            return Err(Error::refused(format!("{} {cause}", self.piece.path.display())));
        }
        Ok(Some(Particle {
            line: self.given,
            id: body.id.filter(|_| is_read(Column::Id)),
            radius: body.radius.filter(|_| is_read(Column::Radius)),
            velocity: body.velocity.filter(|_| is_read(Column::Vx)),
            spin: body.spin.filter(|_| is_read(Column::Wx)),
            orientation: body.orientation.filter(|_| is_read(Column::Qw)),
            shape: body.shape.filter(|_| is_read(Column::Shape)),
            density: body.density.filter(|_| is_read(Column::Density)),
            material: self.materials.get(material).map(String::as_str).filter(|_| is_read(Column::Material)),
            kind: Some(&self.kind),
            ..body
        }))
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }

    fn about(&self) -> About {
        self.about.clone()
    }
}
