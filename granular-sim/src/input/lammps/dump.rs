//! One frame of a text dump, whose columns come in any order.

use super::Rows;
use super::cell::Cell;
use super::frames::{Survey, survey};
use crate::error::Result;
use crate::input::columns::{Column, Heading};
use crate::input::numbers::parse;
use crate::input::preview::Preview;
use crate::input::row::RowParser;
use crate::input::{About, Particle, ReadOptions, Reader};

/// The names of the coordinates, the most wanted first: plain, unwrapped, and both as shares of the box.
const COORDINATES: [[&str; 3]; 4] = [["x", "y", "z"], ["xu", "yu", "zu"], ["xs", "ys", "zs"], ["xsu", "ysu", "zsu"]];
/// LIGGGHTS's names for a quaternion.
const QUATERNION: [&str; 4] = ["quat1", "quat2", "quat3", "quat4"];

pub(crate) struct Dump {
    rows: Rows,
    parser: RowParser,
    survey: Survey,
    cell: Option<Cell>,
    scaled: bool,
    /// The cells that hold them.
    density: Option<usize>,
    mass: Option<usize>,
}

impl Dump {
    pub(in crate::input) fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let survey: Survey = survey(&mut source, options.frame)?;
        let (line, names): (u64, String) = survey.chosen.columns.clone().unwrap_or_default();
        let names: Vec<&str> = names.split_whitespace().collect();
        let place = |wanted: &str| names.iter().position(|&name| name == wanted);
        if survey.chosen.rows == 0 && !options.may_be_empty {
            return Err(source.refuse(line, "the frame holds no atoms; choose another `frame`"));
        }
        let coordinates: usize =
            COORDINATES.iter().position(|set| set.iter().all(|name| place(name).is_some())).unwrap_or(0);
        let heading = |name: &&str| {
            let among = |set: &[&str], columns: &[Column]| Some(columns[set.iter().position(|known| known == name)?]);
            let is_coordinate: bool = COORDINATES.as_flattened().contains(name);
            Heading::of(if is_coordinate {
                among(&COORDINATES[coordinates], &Column::POSITION)
            } else {
                among(&QUATERNION, &Column::ORIENTATION).or_else(|| Column::exactly(name))
            })
        };
        let headings: Vec<Heading> = match (&names[..], &options.columns) {
            ([], Some(columns)) => vec![Heading::default(); columns.len()],
            ([], None) => return Err(source.refuse(line, "the columns have no names; give `columns` in the scene")),
            _ => names.iter().map(heading).collect(),
        };
        let cell = |(line, flags, rows): &(u64, String, Vec<String>)| {
            Cell::parse(flags, rows).map_err(|cause| source.refuse(*line, cause))
        };
        let cell: Option<Cell> = survey.chosen.bounds.as_ref().map(cell).transpose()?;
        let x: Option<usize> = match &options.columns {
            Some(columns) => columns.iter().position(|&column| column == Some(Column::X)),
            None => place(COORDINATES[coordinates][0]),
        };
        let scaled: bool = x.and_then(|x| names.get(x)).is_some_and(|name| matches!(name.get(1..), Some("s" | "su")));
        if scaled && cell.is_none() {
            return Err(source.refuse(line, "the coordinates are shares of a box, but there is no `ITEM: BOX BOUNDS`"));
        }
        Ok(Self {
            rows: Rows::after(&source, line, survey.chosen.rows)?,
            parser: RowParser::new(headings, options).map_err(|cause| source.refuse(line, cause))?,
            cell,
            scaled,
            density: place("density"),
            mass: place("mass"),
            survey,
        })
    }
}

impl Reader for Dump {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        let Some(line) = self.rows.advance()? else { return Ok(None) };
        let Rows { cells, source, .. } = &self.rows;
        let mut particle: Particle<'_> = self.parser.parse(cells, line).map_err(|cause| source.refuse(line, cause))?;
        if let Some(cell) = self.cell.as_ref().filter(|_| self.scaled) {
            particle.position = cell.point(particle.position);
        }
        let number = |cell: Option<usize>| parse(cells.get(cell?));
        let volume: Option<f64> = particle.radius.map(|radius| timestep::Shape::sphere(radius).volume());
        particle.density = number(self.density).or_else(|| Some(number(self.mass)? / volume?));
        Ok(Some(particle))
    }

    fn finish(&self) -> Result<()> {
        self.parser.finish(&self.rows.source)
    }

    fn about(&self) -> About {
        let mut about: About = self.parser.about("lammps-dump");
        about.count = Some(self.survey.chosen.rows);
        about.frames = Some((self.survey.frames, self.survey.chosen.timestep.unwrap_or_default()));
        about.cell = self.cell.as_ref().map(Cell::corners);
        about.periodic = self.cell.map_or([false; 3], |cell| cell.periodic);
        about.warnings.extend_from_slice(&self.survey.warnings);
        about
    }
}
