//! One frame of a text dump, whose columns come in any order.

use super::Rows;
use super::frames::{Survey, survey};
use crate::error::Result;
use crate::particles::heading::Heading;
use crate::particles::preview::Preview;
use crate::particles::row::RowParser;
use crate::particles::{About, Cell, Column, Particle, ReadOptions, Reader};

/// The names of the coordinates, the most wanted first: plain, unwrapped, and both as shares of the box.
const COORDINATES: [[&str; 3]; 4] = [["x", "y", "z"], ["xu", "yu", "zu"], ["xs", "ys", "zs"], ["xsu", "ysu", "zsu"]];
/// LIGGGHTS's names for a quaternion.
const QUATERNION: [&str; 4] = ["quat1", "quat2", "quat3", "quat4"];

pub(crate) struct Dump {
    rows: Rows,
    parser: RowParser,
    survey: Survey,
    cell: Option<Cell>,
    /// Whether each coordinate is a share of the box.
    scaled: [bool; 3],
}

/// What the column called `name` holds.
pub(super) fn column(name: &str) -> Option<Column> {
    // A compute, a fix or a variable has a name of the user's: `v_x` is no velocity.
    let is_computed = name.get(1..2) == Some("_");
    let known = || Column::named(name).filter(|&column| !is_computed || column == Column::Aspherical);
    QUATERNION.iter().position(|&known| known == name).map(|part| Column::ORIENTATION[part]).or_else(known)
}

/// The names to take the position from: a whole set if there is one, and else the best for each axis.
fn coordinates(names: &[&str]) -> [&'static str; 3] {
    let whole = COORDINATES.into_iter().find(|set| set.iter().all(|name| names.contains(name)));
    let best = |axis: usize| COORDINATES.iter().map(|set| set[axis]).find(|name| names.contains(name));
    whole.unwrap_or_else(|| [0, 1, 2].map(|axis| best(axis).unwrap_or(COORDINATES[0][axis])))
}

impl Dump {
    pub(in crate::particles) fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let survey = survey(&mut source, options.frame)?;
        let (line, names) = survey.chosen.columns.clone().unwrap_or_default();
        let names: Vec<&str> = names.split_whitespace().collect();
        let refuse = |cause: &str| source.refuse(line, cause);
        if survey.chosen.rows == 0 && !options.may_be_empty {
            return Err(refuse("the frame holds no atoms; choose another `frame`"));
        }
        let coordinates = coordinates(&names);
        let heading = |name: &&str| match coordinates.iter().position(|known| known == name) {
            Some(axis) => Heading::of(Some(Column::POSITION[axis])),
            None => Heading::of(column(name).filter(|_| !COORDINATES.as_flattened().contains(name))),
        };
        let headings = match (&names[..], &options.columns) {
            ([], Some(columns)) => vec![Heading::default(); columns.len()],
            ([], None) => return Err(refuse("the columns have no names; give `columns` in the scene")),
            _ => names.iter().map(heading).collect(),
        };
        let parser = RowParser::new(headings, options).map_err(|cause| refuse(&cause))?;
        let cell = |(line, flags, rows): &(u64, String, Vec<String>)| {
            Cell::of_dump(flags, rows).map_err(|cause| source.refuse(*line, cause))
        };
        let cell = survey.chosen.bounds.as_ref().map(cell).transpose()?;
        let scaled = Column::POSITION.map(|axis| {
            let name = names.iter().enumerate().find(|&(index, _)| parser.column(index) == Some(axis));
            name.is_some_and(|(_, name)| COORDINATES[2..].as_flattened().contains(name))
        });
        match cell {
            None if scaled.contains(&true) => {
                return Err(refuse("the coordinates are shares of a box, but there is no `ITEM: BOX BOUNDS`"));
            }
            Some(cell) if cell.is_tilted() && scaled.contains(&true) && scaled.contains(&false) => {
                return Err(refuse("only some coordinates are shares of the tilted box; dump all three alike"));
            }
            _ => {}
        }
        let needs_end = parser.column(parser.width().saturating_sub(1)).is_some();
        Ok(Self { rows: Rows::after(&source, line, survey.chosen.rows, needs_end)?, parser, survey, cell, scaled })
    }
}

impl Reader for Dump {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        let Some(line) = self.rows.advance()? else { return Ok(None) };
        let Rows { cells, source, .. } = &self.rows;
        let mut particle = self.parser.parse(cells, line).map_err(|cause| source.refuse(line, cause))?;
        if let Some(cell) = self.cell.as_ref().filter(|_| self.scaled.contains(&true)) {
            let point = cell.point(particle.position);
            (0..3).filter(|&axis| self.scaled[axis]).for_each(|axis| particle.position[axis] = point[axis]);
        }
        Ok(Some(particle))
    }

    fn finish(&self) -> Result<()> {
        self.parser.finish(&self.rows.source)
    }

    fn about(&self) -> About {
        let Survey { chosen, frames, units, warnings } = &self.survey;
        let mut about = self.parser.about("lammps-dump");
        about.warnings.extend_from_slice(warnings);
        let frames = Some((*frames, chosen.timestep.unwrap_or_default()));
        About { count: Some(chosen.rows), frames, cell: self.cell, units: units.clone(), ..about }
    }
}
