//! Streams the bodies out of users' particle files.
//!
//! A format is known by its content, never by its name. Each is a [`Particles`]; [`open`] picks one from the first
//! lines. Nothing is guessed: what could mean two things is refused with its line.

mod cells;
mod columns;
mod layout;
mod numbers;
mod table;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::Path;

pub(crate) use self::columns::Column;
use crate::error::{Error, Result};
use crate::limits::LONGEST_ROW;
use crate::text::Lines;

/// How many lines are looked at to find the format and the layout.
const PREVIEW_LINES: usize = 1000;

/// What a scene says about a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    /// What each column holds, whatever the header says. `None` is a column to skip.
    pub columns: Option<Vec<Option<Column>>>,
    /// Columns to leave unread.
    pub ignore: Vec<Column>,
}

/// One body of a file, in metres if the file has units. Its numbers are finite and its radius is positive.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Particle<'a> {
    pub line: u64,
    pub position: [f64; 3],
    pub id: Option<u64>,
    pub radius: Option<f64>,
    pub velocity: Option<[f64; 3]>,
    pub spin: Option<[f64; 3]>,
    /// Of unit length.
    pub orientation: Option<[f64; 4]>,
    pub material: Option<&'a str>,
}

/// A file's bodies, in its order.
pub(crate) trait Particles {
    fn next(&mut self) -> Result<Option<Particle<'_>>>;
}

pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Box<dyn Particles>> {
    recognise(Lines::open(path, LONGEST_ROW)?, options)
}

fn recognise(lines: Lines, options: &ReadOptions) -> Result<Box<dyn Particles>> {
    let source = Preview::new(lines)?;
    if let Some(index) = source.ahead.iter().position(|line| marks_lammps(line)) {
        let cause: &str = "LAMMPS and LIGGGHTS files are not supported by this version; save the bodies as CSV";
        return Err(source.refuse(index as u64 + 1, cause));
    }
    Ok(Box::new(table::Table::new(source, options)?))
}

fn marks_lammps(line: &str) -> bool {
    line.starts_with("ITEM: ") || line.split('#').next().is_some_and(|code| code.trim_end().ends_with("xlo xhi"))
}

/// Lines of which the first can be looked at before they are read.
struct Preview {
    ahead: VecDeque<String>,
    rest: Lines,
}

impl Preview {
    fn new(mut rest: Lines) -> Result<Self> {
        let (mut ahead, mut line): (VecDeque<String>, String) = Default::default();
        let mut length: usize = 0;
        while ahead.len() < PREVIEW_LINES && length < 4 * LONGEST_ROW && rest.append_to(&mut line)? {
            length += line.len();
            ahead.push_back(std::mem::take(&mut line));
        }
        Ok(Self { ahead, rest })
    }

    /// The number of the line read last.
    fn number(&self) -> u64 {
        self.rest.number() - self.ahead.len() as u64
    }

    fn append_to(&mut self, text: &mut String) -> Result<bool> {
        let Some(line) = self.ahead.pop_front() else { return self.rest.append_to(text) };
        text.push_str(&line);
        Ok(true)
    }

    fn refuse(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.rest.path(), line, cause)
    }
}
