//! Turns the cells of a row into a body, whatever format they came from.

use super::cells::Cells;
use super::columns::{Column, Heading};
use super::numbers::{DecimalMarks, parse_finite, parse_id, shift};
use super::preview::Preview;
use super::{About, Particle, ReadOptions};
use crate::error::Result;
use crate::limits::SMALLEST_SIZE;
use crate::scene::unit;
use crate::shapes::ShapeCode;
use crate::wording::excerpt;

/// How far twice a radius may be from a diameter beside it, given that both were rounded.
const SIZE_MISMATCH: f64 = 0.02;

/// A column that is read.
struct Slot {
    column: Column,
    cell: usize,
    /// The power of ten that makes it SI.
    exponent: i32,
}

pub(super) struct RowParser {
    slots: Vec<Slot>,
    /// The number of cells in a row.
    width: usize,
    marks: DecimalMarks,
    lenient: bool,
    warnings: Vec<String>,
    /// The first line with a quaternion of zero.
    unoriented: Option<u64>,
}

impl RowParser {
    /// Takes the scene's `columns` over the `headings`.
    pub fn new(mut headings: Vec<Heading>, options: &ReadOptions) -> Result<Self, String> {
        if let Some(columns) = &options.columns {
            if columns.len() != headings.len() {
                let (found, named): (usize, usize) = (headings.len(), columns.len());
                return Err(format!("there are {found} columns, but the scene's `columns` names {named}"));
            }
            headings.iter_mut().zip(columns).for_each(|(heading, &column)| heading.column = column);
        }
        let (mut slots, mut warnings): (Vec<Slot>, Vec<String>) = (slots(&headings, &options.ignore)?, Vec::new());
        let vectors: [(&str, &[Column]); 4] = [
            ("", &Column::POSITION),
            ("velocity", &Column::VELOCITY),
            ("spin", &Column::SPIN),
            ("orientation", &Column::ORIENTATION),
        ];
        for (vector, group) in vectors {
            let has = |column: &Column| slots.iter().any(|slot| slot.column == *column);
            let Some(missing) = group.iter().find(|column| !has(column)) else { continue };
            let names: Vec<&str> = group.iter().map(|column| column.name()).collect();
            let cause: String = format!("there is no column {}; {} go together", missing.name(), names.join(", "));
            if vector.is_empty() {
                return Err(cause);
            } else if group.iter().any(has) {
                let cause: String = format!("{cause}, and `ignore = [\"{vector}\"]` leaves them unread");
                if !options.lenient {
                    return Err(cause);
                }
                warnings.push(cause);
                slots.retain(|slot| !group.contains(&slot.column));
            }
        }
        let (width, lenient): (usize, bool) = (headings.len(), options.lenient);
        Ok(Self { slots, width, marks: DecimalMarks::default(), lenient, warnings, unoriented: None })
    }

    pub fn parse<'a>(&mut self, cells: &'a Cells, line: u64) -> Result<Particle<'a>, String> {
        if cells.len() < self.width {
            return Err(format!("the row is cut short: it has {} of {} cells", cells.len(), self.width));
        } else if cells.used() > self.width {
            return Err(format!("the row has {} cells, where {} are expected", cells.used(), self.width));
        }
        let mut values: [Option<f64>; Column::ALL.len()] = [None; _];
        let (mut id, mut material, mut kind): (Option<u64>, Option<&str>, Option<&str>) = (None, None, None);
        let mut shape: Option<ShapeCode> = None;
        for slot in &self.slots {
            let cell: &str = cells.get(slot.cell);
            let refuse = |why: &str| match cell {
                "" => format!("{} is empty", slot.column.name()),
                _ => format!("{} is `{}`, {why}", slot.column.name(), excerpt(cell)),
            };
            match slot.column {
                Column::Id => id = Some(parse_id(cell).map_err(refuse)?),
                Column::Shape => shape = Some(ShapeCode::parse(cell).ok_or_else(|| refuse(NO_SHAPE))?),
                Column::Material => material = Some(cell).filter(|name| !name.is_empty()),
                Column::Type => kind = Some(without_zero_decimals(cell)).filter(|name| !name.is_empty()),
                column => {
                    let value: f64 = shift(parse_finite(cell).map_err(|why| refuse(&why))?, slot.exponent);
                    self.marks.note(cell, line);
                    if matches!(column, Column::Radius | Column::Diameter) && value < SMALLEST_SIZE {
                        return Err(refuse(if value > 0.0 { "which is too small" } else { "but it must be above 0" }));
                    }
                    values[column as usize] = Some(value);
                }
            }
        }
        let orientation: Option<Option<[f64; 4]>> = gather(&values, Column::ORIENTATION).map(unit);
        if orientation == Some(None) {
            if !self.lenient {
                return Err(ZERO_QUATERNION.to_owned());
            }
            self.unoriented.get_or_insert(line);
        }
        Ok(Particle {
            line,
            position: gather(&values, Column::POSITION).unwrap_or_default(),
            id,
            radius: radius(values[Column::Radius as usize], values[Column::Diameter as usize])?,
            velocity: gather(&values, Column::VELOCITY),
            spin: gather(&values, Column::SPIN),
            orientation: orientation.flatten(),
            shape,
            material,
            kind,
            density: None,
        })
    }

    /// Refuses a file whose rows, taken together, leave a number in doubt.
    pub fn finish(&self, source: &Preview) -> Result<()> {
        self.marks.doubt().map_or(Ok(()), |(line, cell)| {
            let cause: String =
                format!("the mark in `{cell}` may part decimals or thousands; write every number like 1250.5");
            Err(source.refuse(*line, cause))
        })
    }

    pub fn about(&self, format: &'static str) -> About {
        let unoriented: Option<String> = self.unoriented.map(|line| format!("on line {line} {ZERO_QUATERNION}"));
        About {
            format,
            columns: self.slots.iter().map(|slot| slot.column).collect(),
            converted: self.slots.iter().any(|slot| slot.exponent != 0),
            warnings: self.warnings.iter().cloned().chain(unoriented).collect(),
            ..About::default()
        }
    }
}

const NO_SHAPE: &str = "not a shape such as `sphere` or `box:1:2:3`; `ignore = [\"shape\"]` leaves it unread";
const ZERO_QUATERNION: &str = "the quaternion is zero; `ignore = [\"orientation\"]` leaves it unread";

fn slots(headings: &[Heading], ignore: &[Column]) -> Result<Vec<Slot>, String> {
    let mut slots: Vec<Slot> = Vec::new();
    let mut without_unit: Option<Column> = None;
    for (cell, heading) in headings.iter().enumerate() {
        let Some(column) = heading.column.filter(|column| !ignore.contains(column)) else { continue };
        if let Some(twin) = slots.iter().find(|slot| slot.column == column) {
            let (first, second, name) = (twin.cell + 1, cell + 1, column.name());
            return Err(format!(
                "columns {first} and {second} both give the {name}; pick one with `columns` in the scene"
            ));
        }
        let exponent: i32 = match &heading.unit {
            Some(unit) => column.exponent(unit).ok_or_else(|| {
                let known: &str =
                    "lengths may be in m, cm, mm, um or nm, velocities in those per s, and spins in rad/s";
                format!("the unit `{}` of {} is not known; {known}", excerpt(unit), column.name())
            })?,
            None => 0,
        };
        without_unit = without_unit.or((heading.unit.is_none() && column.scales()).then_some(column));
        slots.push(Slot { column, cell, exponent });
    }
    if let (Some(bare), Some(scaled)) = (without_unit, slots.iter().find(|slot| slot.exponent != 0)) {
        return Err(format!("{} is not in metres and {} has no unit; give it one", scaled.column.name(), bare.name()));
    }
    Ok(slots)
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
