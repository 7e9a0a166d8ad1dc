//! The lines of a data file above its first section.

use super::sections::words;
use crate::numbers::{parse_finite, parse_id};
use crate::particles::Cell;
use crate::wording::excerpt;

/// The bodies of LAMMPS that are not spheres, as its counts and its sections call them.
pub(super) const ASPHERICAL_KINDS: [&str; 4] = ["ellipsoids", "lines", "triangles", "bodies"];
const UNITS: [&str; 8] = ["lj", "real", "metal", "si", "cgs", "electron", "micro", "nano"];

#[derive(Debug, Default)]
pub(super) struct Header {
    /// The number of atoms, with its line.
    pub atoms: Option<(u64, u64)>,
    pub types: Option<u64>,
    pub units: Option<String>,
    /// The first line that tells of bodies that are not spheres.
    pub aspherical: Option<u64>,
    ranges: [Option<[f64; 2]>; 3],
    tilt: [f64; 3],
    /// Of a general box.
    edges: [Option<[f64; 3]>; 3],
    origin: [f64; 3],
}

impl Header {
    /// `write_data` ends the title with `units = cgs`.
    pub fn read_title(&mut self, title: &str) {
        let title = title.to_lowercase();
        let words: Vec<&str> =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let named = |pair: &[&str]| match *pair {
            ["units", name] | [name, "units"] if UNITS.contains(&name) => Some(name.to_owned()),
            _ => None,
        };
        self.units = words.windows(2).rev().find_map(named);
    }

    pub fn read(&mut self, code: &str, line: u64) -> Result<(), String> {
        let words = words(code);
        let wrong = || format!("`{}` has a number that cannot be read", excerpt(code));
        let number = |word: &str| parse_finite(word).map_err(|_| wrong());
        let axis = |names: [&str; 3], name: &str| names.iter().position(|&known| known == name);
        match words.iter().map(String::as_str).collect::<Vec<&str>>()[..] {
            [count, "atoms"] => match parse_id(count) {
                Ok(count) => self.atoms = Some((count, line)),
                // The first line is a title, and may be anything.
                Err(_) if line == 1 => {}
                Err(_) => return Err(wrong()),
            },
            [count, kind] if line > 1 && ASPHERICAL_KINDS.contains(&kind) && parse_id(count) != Ok(0) => {
                self.aspherical.get_or_insert(line);
            }
            [count, "atom", "types"] => self.types = Some(parse_id(count).map_err(|_| wrong())?),
            [low, high, name, _] if let Some(axis) = axis(["xlo", "ylo", "zlo"], name) => {
                self.ranges[axis] = Some([number(low)?, number(high)?]);
            }
            [x, y, z, name] if let Some(edge) = axis(["avec", "bvec", "cvec"], name) => {
                self.edges[edge] = Some([number(x)?, number(y)?, number(z)?]);
            }
            [xy, xz, yz, "xy", "xz", "yz"] => self.tilt = [number(xy)?, number(xz)?, number(yz)?],
            [x, y, z, "abc", "origin"] => self.origin = [number(x)?, number(y)?, number(z)?],
            _ => {}
        }
        Ok(())
    }

    pub fn cell(&self, periodic: [bool; 3]) -> Option<Cell> {
        match (self.ranges, self.edges) {
            ([Some(x), Some(y), Some(z)], _) => Some(Cell::tilted([x, y, z], self.tilt, periodic)),
            (_, [Some(a), Some(b), Some(c)]) => Some(Cell::general(self.origin, [a, b, c], periodic)),
            _ => None,
        }
    }
}
