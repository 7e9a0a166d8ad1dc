//! Reads the triangles of STL and OBJ files, and writes them as STL.
//!
//! A format is known by its content, never by its name. Triangles come as stored: nothing is merged, turned or dropped.

mod ascii_stl;
mod binary_stl;
mod obj;
mod polygon;
#[cfg(test)]
mod tests;

use std::path::Path;

use maths::vector::length;

pub use self::binary_stl::write as write_stl;
use crate::error::{Error, Result};
use crate::limits::{LONGEST_ROW, MOST_TRIANGLES};
use crate::numbers::parse_finite;
use crate::text::Lines;
use crate::wording::excerpt;

/// Three corners.
pub type Triangle = [[f64; 3]; 3];

/// How many lines are looked at to find the format.
const PREVIEW_LINES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    BinaryStl,
    AsciiStl,
    Obj,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::BinaryStl => "stl-binary",
            Self::AsciiStl => "stl-ascii",
            Self::Obj => "obj",
        }
    }

    /// `None` for text that is not a mesh.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        if binary_stl::is_binary(path)? {
            return Ok(Some(Self::BinaryStl));
        }
        let (mut lines, mut line): (Lines, String) = (Lines::open(path, LONGEST_ROW)?, String::new());
        let mut in_solid = false;
        for _ in 0..PREVIEW_LINES {
            line.clear();
            if !lines.append_to(&mut line)? {
                break;
            }
            line.make_ascii_lowercase();
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                ["ply" | "off" | "iso-10303-21;"] if lines.number() == 1 => {
                    let cause = "is a PLY, OFF or STEP file; export it as STL or OBJ";
                    return Err(Error::refused(format!("{} {cause}", path.display())));
                }
                ["facet", "normal", ..] | ["outer", "loop", ..] => return Ok(Some(Self::AsciiStl)),
                ["endsolid" | "facet", ..] if in_solid => return Ok(Some(Self::AsciiStl)),
                ["solid", ..] if words.contains(&"endfacet") => return Ok(Some(Self::AsciiStl)),
                ["solid", ..] => in_solid = true,
                ["mtllib", ..] => return Ok(Some(Self::Obj)),
                ["v", x, ..] if parse_finite(x).is_ok() => return Ok(Some(Self::Obj)),
                _ => {}
            }
        }
        Ok(None)
    }
}

/// The triangles of an STL or OBJ file, in its order and its units. There is at least one, and all are finite.
///
/// A polygon of n corners gives n − 2 triangles that cover it, whether it is convex or not.
pub fn read(path: &Path) -> Result<Vec<Triangle>> {
    let triangles = match Format::of(path)? {
        Some(Format::BinaryStl) => binary_stl::read(path)?,
        Some(Format::AsciiStl) => ascii_stl::read(Lines::open(path, LONGEST_ROW)?)?,
        Some(Format::Obj) => obj::read(Lines::open(path, LONGEST_ROW)?)?,
        None => {
            let cause = "is not a mesh: it has neither STL's `facet` lines nor OBJ's `v` lines";
            return Err(Error::refused(format!("{} {cause}", path.display())));
        }
    };
    if triangles.is_empty() {
        return Err(Error::refused(format!("{} holds no triangles", path.display())));
    }
    Ok(triangles)
}

/// The area of a triangle.
pub fn area(triangle: &Triangle) -> f64 {
    length(polygon::area(*triangle)) / 2.0
}

/// Takes three coordinates off `words`.
fn corner<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<[f64; 3], String> {
    let mut corner = [0.0; 3];
    for (part, axis) in corner.iter_mut().zip(["x", "y", "z"]) {
        let word = words.next().ok_or_else(|| format!("the vertex is cut short: it has no {axis}"))?;
        *part = parse_finite(word).map_err(|why| format!("the vertex's {axis} is `{}`, {why}", excerpt(word)))?;
    }
    Ok(corner)
}

/// Adds the triangles that cover a polygon, or says why it cannot.
pub fn add_face(corners: &[[f64; 3]], triangles: &mut Vec<Triangle>) -> Result<(), String> {
    if corners.len() < 3 {
        return Err(format!("the face has only {} of at least 3 corners", corners.len()));
    }
    if triangles.len() + corners.len() - 2 > MOST_TRIANGLES {
        return Err(format!("the mesh passes the limit of {MOST_TRIANGLES} triangles"));
    }
    polygon::split(corners, triangles)
}
