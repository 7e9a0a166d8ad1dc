//! CSV and plain columns: a body a row.

use super::cells::{Cells, comment};
use super::columns::Column;
use super::layout::Layout;
use super::numbers::{DecimalMarks, parse_finite, parse_id};
use super::{Particle, Particles, Preview, ReadOptions};
use crate::error::{Error, Result};
use crate::limits::SMALLEST_SIZE;
use crate::scene::unit;
use crate::wording::excerpt;

/// How many lines a quoted cell may run over.
const LONGEST_QUOTE: u64 = 50;

pub(super) struct Table {
    source: Preview,
    layout: Layout,
    marks: DecimalMarks,
    text: String,
    cells: Cells,
    /// Where the current row begins; 0 before the first.
    line: u64,
}

impl Table {
    pub fn new(mut source: Preview, options: &ReadOptions) -> Result<Self> {
        let layout: Layout = Layout::find(source.ahead.make_contiguous(), options)
            .map_err(|(index, cause)| source.refuse(index as u64 + 1, cause))?;
        source.ahead.drain(..layout.preamble);
        Ok(Self {
            source,
            layout,
            marks: DecimalMarks::default(),
            text: String::new(),
            cells: Cells::default(),
            line: 0,
        })
    }

    /// Moves to the next row that holds anything. Returns false at the end.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.text.clear();
            if !self.source.append_to(&mut self.text)? {
                return Ok(false);
            }
            if comment(&self.text).is_some() {
                continue;
            }
            let line: u64 = self.source.number();
            while !self.cells.split(&self.text, self.layout.separator) {
                self.text.push('\n');
                if !self.source.append_to(&mut self.text)? || self.source.number() > line + LONGEST_QUOTE {
                    return Err(self.source.refuse(line, "a quote is never closed"));
                }
            }
            if self.cells.used() > 0 {
                self.line = line;
                return Ok(true);
            }
        }
    }

    fn check_shape(&self) -> Result<()> {
        let (cells, width): (&Cells, usize) = (&self.cells, self.layout.width);
        let cause: String = if cells.len() < width {
            format!("the row is cut short: it has {} of {width} cells", cells.len())
        } else if cells.used() > width {
            format!("the row has {} cells, where {width} are expected", cells.used())
        } else if ["total", "sum", "mean", "average"].iter().any(|word| cells.get(0).eq_ignore_ascii_case(word)) {
            format!("a row of `{}` is not a body; remove it", cells.get(0))
        } else {
            return Ok(());
        };
        Err(self.source.refuse(self.line, cause))
    }

    fn check_end(&self) -> Result<()> {
        if self.line == 0 {
            return Err(self.source.refuse(self.source.number(), "the file holds no bodies"));
        }
        self.marks.doubt().map_or(Ok(()), |(line, cell)| {
            let cause: String =
                format!("the mark in `{cell}` may part decimals or thousands; write every number like 1250.5");
            Err(self.source.refuse(*line, cause))
        })
    }
}

impl Particles for Table {
    fn next(&mut self) -> Result<Option<Particle<'_>>> {
        if !self.advance()? {
            return self.check_end().map(|()| None);
        }
        self.check_shape()?;
        let mut values: [Option<f64>; Column::ALL.len()] = [None; _];
        let (mut id, mut material): (Option<u64>, Option<&str>) = (None, None);
        for slot in &self.layout.slots {
            let cell: &str = self.cells.get(slot.cell);
            let refuse = |why: &str| -> Error {
                let what: String =
                    if cell.is_empty() { "empty".to_owned() } else { format!("`{}`, {why}", excerpt(cell)) };
                self.source.refuse(self.line, format!("{} is {what}", slot.column.name()))
            };
            match slot.column {
                Column::Id => id = Some(parse_id(cell).map_err(refuse)?),
                Column::Material => material = Some(cell).filter(|name| !name.is_empty()),
                column => {
                    let value: f64 = shift(parse_finite(cell).map_err(|why| refuse(&why))?, slot.exponent);
                    self.marks.note(cell, self.line);
                    if matches!(column, Column::Radius | Column::Diameter) && value < SMALLEST_SIZE {
                        return Err(refuse(if value > 0.0 { "which is too small" } else { "but it must be above 0" }));
                    }
                    values[column as usize] = Some(value);
                }
            }
        }
        let rotation = |parts: [f64; 4]| {
            unit(parts).ok_or_else(|| {
                self.source.refuse(self.line, "the quaternion is zero; `ignore = [\"orientation\"]` leaves it unread")
            })
        };
        Ok(Some(Particle {
            line: self.line,
            position: gather(&values, Column::POSITION).unwrap_or_default(),
            id,
            radius: values[Column::Radius as usize]
                .or(values[Column::Diameter as usize].map(|diameter| diameter / 2.0)),
            velocity: gather(&values, Column::VELOCITY),
            spin: gather(&values, Column::SPIN),
            orientation: gather(&values, Column::ORIENTATION).map(rotation).transpose()?,
            material,
        }))
    }
}

/// The layout has all of a vector's columns or none.
fn gather<const N: usize>(values: &[Option<f64>], columns: [Column; N]) -> Option<[f64; N]> {
    values[columns[0] as usize].map(|_| columns.map(|column| values[column as usize].unwrap_or_default()))
}

/// Moves the decimal point, so that 4.1 mm has the bits of 0.0041 m, which dividing by 1000 would miss.
fn shift(value: f64, exponent: i32) -> f64 {
    if exponent == 0 { value } else { format!("{value}e{exponent}").parse().unwrap_or(value) }
}
