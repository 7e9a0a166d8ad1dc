//! Wavefront OBJ: vertices, and faces that point back to them.

use super::{Triangle, add_face, corner};
use crate::error::{Error, Result};
use crate::limits::{LONGEST_ROW, MOST_TRIANGLES};
use crate::text::{Lines, blame};
use crate::wording::excerpt;

/// Records that add no surface.
const IGNORED: &str =
    "vn vt vp vc o g s mg l p mtllib usemtl maplib usemap lod bevel c_interp d_interp shadow_obj trace_obj";
const FREE_FORM: [&str; 5] = ["cstype", "deg", "curv", "curv2", "surf"];

#[derive(Default)]
struct Parser {
    vertices: Vec<[f64; 3]>,
    triangles: Vec<Triangle>,
}

pub(super) fn read(mut lines: Lines) -> Result<Vec<Triangle>> {
    let (mut parser, mut record): (Parser, String) = Default::default();
    while lines.append_to(&mut record)? {
        let line = lines.number();
        let mut start: usize = 0;
        while !record[start..].contains('#') && record[start..].trim_end().ends_with('\\') {
            record.truncate(record.trim_end().len() - 1);
            record.push(' ');
            start = record.len();
            if !lines.append_to(&mut record)? || record.len() > LONGEST_ROW {
                return Err(Error::at_line(lines.path(), line, "the record that `\\` continues never ends"));
            }
        }
        record.make_ascii_lowercase();
        parser.take(&record).map_err(|cause| Error::at_line(lines.path(), line, blame(&record, cause)))?;
        record.clear();
    }
    Ok(parser.triangles)
}

impl Parser {
    fn take(&mut self, record: &str) -> Result<(), String> {
        let mut words = record.split('#').next().unwrap_or(record).split_whitespace();
        match words.next() {
            Some("v") if self.vertices.len() >= 3 * MOST_TRIANGLES => {
                return Err(format!("the mesh passes the limit of {} vertices", 3 * MOST_TRIANGLES));
            }
            // A weight or a colour may follow.
            Some("v") => self.vertices.push(corner(&mut words)?),
            Some("f" | "fo") => {
                let corners: Vec<[f64; 3]> = words.map(|word| self.vertex(word)).collect::<Result<_, _>>()?;
                add_face(&corners, &mut self.triangles)?;
            }
            Some(word) if FREE_FORM.contains(&word) => {
                return Err(format!("`{word}` belongs to a free-form surface; export the model as polygons"));
            }
            Some(word) if !IGNORED.split(' ').any(|known| known == word) && !word.starts_with(['\u{1a}', '$']) => {
                return Err(format!("`{}` does not begin an OBJ record; a comment begins with #", excerpt(word)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads `7`, `7/2/3`, `7//3`, or `-1` for the latest.
    fn vertex(&self, word: &str) -> Result<[f64; 3], String> {
        let number: i64 = (word.split('/').next().unwrap_or(word).parse())
            .map_err(|_| format!("the face's corner `{}` is not the number of a vertex", excerpt(word)))?;
        let count = self.vertices.len();
        let index = usize::try_from(if number < 0 { count as i64 + number } else { number - 1 }).ok();
        (index.and_then(|index| self.vertices.get(index)).copied())
            .ok_or_else(|| format!("the face uses vertex {number}, but {count} come before it, counted from 1"))
    }
}
