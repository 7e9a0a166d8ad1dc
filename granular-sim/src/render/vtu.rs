//! Reads back the VTK frames that a run wrote, and no others.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::limits::LARGEST_NUMBER;
use crate::picture::Grain;
use crate::shapes::{Catalogue, ShapeCode};

const DATA_MARK: &[u8] = b"<AppendedData encoding=\"raw\">\n_";
const LONGEST_HEAD: u64 = 1 << 14;

/// The files that a `.pvtu` joins, by rank.
pub(super) fn pieces(path: &Path) -> Result<Vec<PathBuf>> {
    let text: String = fs::read_to_string(path).map_err(|cause| Error::reading(path, cause))?;
    let names = text.split("<Piece").skip(1).filter_map(|element| attribute(element, "Source"));
    let pieces: Vec<PathBuf> = names.map(|name| path.with_file_name(name)).collect();
    if pieces.is_empty() || !text.contains("</VTKFile>") { Err(damaged(path)) } else { Ok(pieces) }
}

pub(super) fn read(path: &Path, rank: usize, catalogue: &Catalogue, take: &mut impl FnMut(Grain)) -> Result<()> {
    stream(path, rank, catalogue, take).map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => damaged(path),
        _ => Error::reading(path, cause),
    })
}

fn damaged(path: &Path) -> Error {
    Error::refused(format!("{} is cut short, or is not a frame as a run writes it", path.display()))
}

/// The value of the first attribute called `name`.
fn attribute<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

fn stream(path: &Path, rank: usize, catalogue: &Catalogue, take: &mut impl FnMut(Grain)) -> io::Result<()> {
    let invalid = || io::Error::from(io::ErrorKind::InvalidData);
    let mut start: Vec<u8> = Vec::new();
    File::open(path)?.take(LONGEST_HEAD).read_to_end(&mut start)?;
    let data: usize = memchr::memmem::find(&start, DATA_MARK).ok_or_else(invalid)? + DATA_MARK.len();
    let head: &str = str::from_utf8(&start[..data]).map_err(|_| invalid())?;
    let number = |text: &str, name: &str| attribute(text, name)?.parse::<u64>().ok().filter(|&value| value < 1 << 56);
    let count: u64 = number(head, "NumberOfPoints").ok_or_else(invalid)?;
    let open = |name: &str, width: u64| -> io::Result<BufReader<File>> {
        let element: Option<(&str, &str)> = head.split_once(&format!("Name=\"{name}\""));
        let offset: u64 = element.and_then(|(_, rest)| number(rest, "offset")).ok_or_else(invalid)?;
        let mut array: BufReader<File> = BufReader::with_capacity(1 << 16, File::open(path)?);
        array.seek_relative(data as i64 + offset as i64).map_err(|_| invalid())?;
        if u64::from_le_bytes(next(&mut array)?) == width * count { Ok(array) } else { Err(invalid()) }
    };
    let (mut ids, mut radii, mut materials) = (open("id", 8)?, open("radius", 8)?, open("material", 4)?);
    let (mut positions, mut velocities) = (open("position", 24)?, open("velocity", 24)?);
    let mut shapes: Option<[BufReader<File>; 3]> = None;
    if head.contains("Name=\"shape\"") {
        shapes = Some([open("shape", 4)?, open("size", 24)?, open("orientation", 32)?]);
    }
    let float = |array: &mut BufReader<File>| {
        Some(f64::from_le_bytes(next(array)?)).filter(|value| value.abs() <= LARGEST_NUMBER).ok_or_else(invalid)
    };
    let vector = |array: &mut BufReader<File>| io::Result::Ok([float(array)?, float(array)?, float(array)?]);
    for _ in 0..count {
        let (id, material): (u64, u32) =
            (u64::from_le_bytes(next(&mut ids)?), u32::from_le_bytes(next(&mut materials)?));
        let (position, radius): ([f64; 3], f64) = (vector(&mut positions)?, float(&mut radii)?);
        let mut grain = Grain::sphere(id, position, radius, vector(&mut velocities)?, material as usize, rank);
        if let Some([kinds, sizes, turns]) = &mut shapes {
            let code = ShapeCode { kind: u32::from_le_bytes(next(kinds)?).into(), sizes: vector(sizes)? };
            let turn: [f64; 4] = [float(turns)?, float(turns)?, float(turns)?, float(turns)?];
            grain = grain.shaped(catalogue.shape(code, radius).map_err(io::Error::other)?, turn);
        }
        take(grain);
    }
    Ok(())
}

fn next<const N: usize>(array: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes: [u8; N] = [0; N];
    array.read_exact(&mut bytes).map(|()| bytes)
}
