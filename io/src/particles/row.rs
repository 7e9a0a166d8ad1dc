//! Turns the cells of a row into a body, whatever format they came from.

use super::columns::Column;
use super::heading::Heading;
use super::preview::Preview;
use super::slots::{Slot, Slots};
use super::{About, Particle, ReadOptions};
use crate::csv::Cells;
use crate::error::Result;
use crate::limits::SMALLEST_SIZE;
use crate::numbers::{DecimalMarks, parse, parse_finite, parse_id, shift, unit};
use crate::shapes::ShapeCode;
use crate::wording::excerpt;

/// How far twice a radius may be from a diameter beside it, given that both were rounded.
const SIZE_MISMATCH: f64 = 0.02;

pub(super) struct RowParser {
    slots: Slots,
    /// The number of cells in a row.
    width: usize,
    marks: DecimalMarks,
    lenient: bool,
    /// The first line with a quaternion of zero.
    unoriented: Option<u64>,
}

impl RowParser {
    /// Takes the scene's `columns` over the `headings`.
    pub fn new(headings: Vec<Heading>, options: &ReadOptions) -> Result<Self, String> {
        let (width, lenient) = (headings.len(), options.lenient);
        Ok(Self {
            slots: Slots::new(headings, options)?,
            width,
            marks: DecimalMarks::default(),
            lenient,
            unoriented: None,
        })
    }

    /// The number of cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What is read from the cell at `index`.
    pub fn column(&self, index: usize) -> Option<Column> {
        self.slots.read.iter().find(|slot| slot.cell == index).map(|slot| slot.column)
    }

    pub fn parse<'a>(&mut self, cells: &'a Cells, line: u64) -> Result<Particle<'a>, String> {
        cells.require_unicode()?;
        if cells.len() < self.width {
            return Err(format!("the row is cut short: it has {} of {} cells", cells.len(), self.width));
        } else if cells.used() > self.width {
            return Err(format!("the row has {} cells, where {} are expected", cells.used(), self.width));
        }
        let mut values = [None; Column::ALL.len()];
        let mut particle = Particle { line, ..Particle::default() };
        for slot in &self.slots.read {
            let cell = cells.get(slot.cell);
            let refuse = |why: &str| match cell {
                "" => format!("{} is empty", slot.column.name()),
                _ => format!("{} is `{}`, {why}", slot.column.name(), excerpt(cell)),
            };
            let word = Some(cell).filter(|word| !word.is_empty());
            let mut number = || {
                let value = shift(parse_finite(cell).map_err(|why| refuse(&why))?, slot.exponent.clone()?);
                let is_size = matches!(slot.column, Column::Radius | Column::Diameter) || slot.column.weighs();
                if is_size && value < SMALLEST_SIZE {
                    return Err(refuse(if value > 0.0 { "which is too small" } else { "but it must be above 0" }));
                }
                self.marks.note(cell, line);
                Ok(value)
            };
            match slot.column {
                Column::Id => particle.id = Some(parse_id(cell).map_err(refuse)?),
                Column::Shape => particle.shape = Some(ShapeCode::parse(cell).ok_or_else(|| refuse(NO_SHAPE))?),
                Column::Material => particle.material = word,
                Column::Type => particle.kind = word.map(without_zero_decimals),
                Column::TypeLabel => particle.label = word,
                Column::Density => particle.density = word.map(|_| number()),
                Column::Mass => particle.mass = word.map(|_| number()),
                Column::Clump | Column::Molecule => {
                    particle.clump = clump(cell, slot.column).ok_or_else(|| refuse(NO_CLUMP))?;
                }
                column => values[column as usize] = Some(number()?),
            }
        }
        self.slots.repeats.iter().try_for_each(|[first, again]| require_agreement(cells, first, again))?;
        let orientation = gather(&values, Column::ORIENTATION).map(unit);
        if orientation == Some(None) {
            if !self.lenient {
                return Err(ZERO_QUATERNION.to_owned());
            }
            self.unoriented.get_or_insert(line);
        }
        Ok(Particle {
            position: gather(&values, Column::POSITION).unwrap_or_default(),
            radius: radius(values[Column::Radius as usize], values[Column::Diameter as usize])?,
            velocity: gather(&values, Column::VELOCITY),
            spin: gather(&values, Column::SPIN),
            orientation: orientation.flatten(),
            kind: particle.kind.or(particle.label),
            ..particle
        })
    }

    /// Refuses a file whose rows, taken together, leave a number in doubt.
    pub fn finish(&self, source: &Preview) -> Result<()> {
        self.marks.doubt().map_or(Ok(()), |(line, cell)| {
            let cause = format!("the mark in `{cell}` may part decimals or thousands; write every number like 1250.5");
            Err(source.refuse(*line, cause))
        })
    }

    pub fn about(&self, format: &'static str) -> About {
        let unoriented = self.unoriented.map(|line| format!("on line {line} {ZERO_QUATERNION}"));
        About {
            format,
            columns: self.slots.read.iter().map(|slot| slot.column).collect(),
            converted: self.slots.read.iter().any(Slot::converts_length),
            warnings: self.slots.warnings.iter().cloned().chain(unoriented).collect(),
            ..About::default()
        }
    }
}

const NO_SHAPE: &str = "not a shape such as `sphere` or `box:1:2:3`; `ignore = [\"shape\"]` leaves it unread";
const NO_CLUMP: &str = "not the whole number of a clump; `ignore = [\"clump\"]` leaves it unread";
const ZERO_QUATERNION: &str = "the quaternion is zero; `ignore = [\"orientation\"]` leaves it unread";

/// The clump that `cell` names, if any. `None` if it is not a whole number.
fn clump(cell: &str, column: Column) -> Option<Option<u64>> {
    match parse_id(cell) {
        Ok(number) => Some(Some(number).filter(|&number| number > 0 || column == Column::Clump)),
        Err(_) => (cell.is_empty() || parse(cell).is_some_and(|number| number < 0.0)).then_some(None),
    }
}

fn require_agreement(cells: &Cells, first: &Slot, again: &Slot) -> Result<(), String> {
    let [one, other] = [first, again].map(|slot| cells.get(slot.cell));
    let value = |slot: &Slot| Some(shift(parse(cells.get(slot.cell))?, slot.exponent.clone().ok()?));
    if one == other && first.exponent == again.exponent || value(first).is_some_and(|one| Some(one) == value(again)) {
        return Ok(());
    }
    let (name, [one, other]) = (first.column.name(), [one, other].map(excerpt));
    let cause =
        format!("columns {} and {} both give the {name}, as `{one}` and `{other}`", first.cell + 1, again.cell + 1);
    Err(format!("{cause}; pick one with `columns` in the scene"))
}

fn radius(radius: Option<f64>, diameter: Option<f64>) -> Result<Option<f64>, String> {
    match (radius, diameter) {
        (Some(radius), Some(diameter)) if (diameter - 2.0 * radius).abs() > SIZE_MISMATCH * diameter => Err(format!(
            "the diameter {diameter} is not twice the radius {radius}; pick one with `columns` in the scene"
        )),
        _ => Ok(radius.or(diameter.map(|diameter| diameter / 2.0))),
    }
}

/// A parser has all of a vector's columns or none.
fn gather<const N: usize>(values: &[Option<f64>], columns: [Column; N]) -> Option<[f64; N]> {
    values[columns[0] as usize].map(|_| columns.map(|column| values[column as usize].unwrap_or_default()))
}

/// A spreadsheet turns the type 2 into `2.0`, and NumPy into `2.000e+00`.
fn without_zero_decimals(cell: &str) -> &str {
    match cell.split_once(['.', ',']) {
        Some((whole, _)) if parse_finite(cell).is_ok_and(|value| whole.parse() == Ok(value)) => whole,
        _ => cell,
    }
}
