//! ASCII STL: any number of solids, in any letter case and however the words are spread over lines.

use std::iter::Peekable;
use std::str::SplitWhitespace;

use super::{Triangle, add_face, corner};
use crate::error::{Error, Result};
use crate::limits::MOST_CORNERS;
use crate::text::{Lines, blame};
use crate::wording::excerpt;

type Words<'a> = Peekable<SplitWhitespace<'a>>;

#[derive(Default)]
struct Parser {
    triangles: Vec<Triangle>,
    in_solid: bool,
    /// The corners so far, within a facet.
    facet: Option<Vec<[f64; 3]>>,
}

pub(super) fn read(mut lines: Lines) -> Result<Vec<Triangle>> {
    let (mut parser, mut line): (Parser, String) = Default::default();
    while lines.append_to(&mut line)? {
        line.make_ascii_lowercase();
        let taken = parser.take_line(&mut line.split_whitespace().peekable());
        taken.map_err(|cause| Error::at_line(lines.path(), lines.number(), blame(&line, cause)))?;
        line.clear();
    }
    if parser.in_solid || parser.facet.is_some() {
        let cause = format!("the file is cut short: no `endsolid` follows its {} triangles", parser.triangles.len());
        return Err(Error::at_line(lines.path(), lines.number(), cause));
    }
    Ok(parser.triangles)
}

impl Parser {
    fn take_line(&mut self, words: &mut Words<'_>) -> Result<(), String> {
        while let Some(word) = words.next() {
            let ended = if word == "end" { words.next() } else { word.strip_prefix("end") };
            match (word, ended, &mut self.facet) {
                ("vertex", _, Some(corners)) if corners.len() <= MOST_CORNERS => corners.push(corner(words)?),
                ("vertex", _, Some(_)) => return Err(format!("the face passes the limit of {MOST_CORNERS} corners")),
                ("facet", _, None) => self.facet = Some(Vec::with_capacity(3)),
                // Normals go unread: a triangle of no area has NaN, spelled in many ways.
                ("normal", _, Some(_)) => while words.next_if(|word| !["outer", "vertex"].contains(word)).is_some() {},
                ("outer" | "loop", _, Some(_)) | (_, Some("loop"), Some(_)) => {}
                (_, Some("facet"), Some(corners)) => {
                    add_face(corners, &mut self.triangles)?;
                    self.facet = None;
                }
                ("solid", _, None) | (_, Some("solid"), None) => {
                    self.in_solid = word == "solid";
                    skip_name(words, self.in_solid);
                }
                // Magics writes `color`, and DOS ends a file with Ctrl-Z.
                ("color" | "\u{1a}", _, None) => break,
                _ if word.starts_with(['#', ';']) || word.starts_with("//") => break,
                (_, _, Some(_)) => {
                    return Err(format!("`{}` stands where `vertex` or `endfacet` should", excerpt(word)));
                }
                (_, _, None) => return Err(format!("`{}` stands where `facet` or `endsolid` should", excerpt(word))),
            }
        }
        Ok(())
    }
}

/// A name is the rest of the line, unless the line goes on with facets.
fn skip_name(words: &mut Words<'_>, opens: bool) {
    while let Some(&word) = words.peek() {
        if word == "facet" && words.clone().nth(1) == Some("normal") || opens && word == "endsolid" {
            return;
        }
        words.next();
    }
}
