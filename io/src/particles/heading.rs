//! The cells of a header: a column's name, and its unit.

use super::columns::Column;
use super::units;
use crate::csv::{Cells, Separator};

/// No name with its unit is longer, in bytes.
const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug, Default)]
pub(super) struct Heading {
    pub column: Option<Column>,
    pub unit: Option<String>,
}

impl Heading {
    pub fn of(column: Option<Column>) -> Self {
        Self { column, unit: None }
    }

    /// Reads a header's `names`. A loose name yields to a plain one: beside `x`, an `xc` is something else.
    pub fn all(names: &[String]) -> Vec<Self> {
        let mut headings: Vec<Self> = names.iter().map(|name| Self::parse(name, Column::named)).collect();
        let is_lacking = |column: &Column| !headings.iter().any(|heading| heading.column == Some(*column));
        let lacking: Vec<Column> = Column::ALL.into_iter().filter(is_lacking).collect();
        for (heading, name) in headings.iter_mut().zip(names).filter(|(heading, _)| heading.column.is_none()) {
            *heading = Self::parse(name, |name| Column::loosely_named(name).filter(|column| lacking.contains(column)));
        }
        headings
    }

    /// Reads `Radius`, `x (mm)`, `vx [m/s]`, `z/m` or `r_mm`.
    fn parse(cell: &str, named: impl Fn(&str) -> Option<Column>) -> Self {
        if cell.is_empty() || cell.len() > LONGEST_NAME {
            return Self::default();
        }
        let cell = cell.to_lowercase();
        if let Some(column) = named(&cell) {
            return Self::of(Some(column));
        }
        if let Some((name, unit)) = cell.split_once(['(', '[']) {
            return Self { column: named(name), unit: bare_unit(unit) };
        }
        // Without brackets only a known unit counts: `x_error` is not x.
        let with_unit = |(at, _): (usize, &str)| {
            let (column, unit) = (named(&cell[..at])?, cell[at + 1..].trim().replace('_', "/"));
            let has_units = column.scales() || column.weighs() || Column::SPIN.contains(&column);
            units::exponent(column, &unit).filter(|_| has_units)?;
            Some(Self { column: Some(column), unit: Some(unit) })
        };
        cell.rmatch_indices(['_', ' ', '/']).take(3).find_map(with_unit).unwrap_or_default()
    }
}

/// The cells of a header. Between spaces, a unit in brackets belongs to the name before it.
pub(super) fn names(line: &str, separator: Separator) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for cell in Cells::of(line, separator).iter() {
        match names.last_mut() {
            Some(name) if separator == Separator::Spaces && cell.starts_with(['(', '[']) => name.push_str(cell),
            _ => names.push(cell.to_owned()),
        }
    }
    names
}

/// A unit without its brackets, unless it is a blank or a dash.
pub(super) fn bare_unit(text: &str) -> Option<String> {
    let unit = text.trim_matches(['(', ')', '[', ']', ' ']);
    (!matches!(unit, "" | "-")).then(|| unit.to_lowercase())
}
