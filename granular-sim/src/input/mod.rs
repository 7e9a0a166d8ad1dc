//! Streams the bodies out of users' particle files.
//!
//! A format is known by its content, never by its name. Each is a [`Reader`]; [`ParticleFile`] picks one from the first
//! lines. Nothing is guessed: what could mean two things is refused with its line.

mod cells;
mod columns;
mod lammps;
mod layout;
mod numbers;
mod preview;
mod row;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(crate) use self::cells::{Cells, Separator};
pub(crate) use self::columns::Column;
use self::numbers::Scale;
pub(crate) use self::numbers::{groups_thousands, parse_finite};
use self::preview::Preview;
use crate::error::{Error, Result};
use crate::limits::{LARGEST_NUMBER, SMALLEST_SIZE};
use crate::shapes::ShapeCode;
use crate::wording::short;

/// What a scene says about a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    /// What each column holds, whatever the header says. `None` is a column to skip.
    pub columns: Option<Vec<Option<Column>>>,
    /// Columns to leave unread.
    pub ignore: Vec<Column>,
    /// Multiplies lengths and velocities.
    pub scale: Option<f64>,
    /// Of a dump; the last by default.
    pub frame: Option<FrameChoice>,
    /// How many bodies to read, instead of all.
    pub rows: Option<u64>,
    /// Leaves out a velocity, spin or orientation that cannot be used, with a warning, instead of refusing it.
    pub lenient: bool,
    /// Accepts a table or a frame without a row.
    pub may_be_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameChoice {
    /// From 0, or from −1 for the last.
    Index(i64),
    Timestep(u64),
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
    pub shape: Option<ShapeCode>,
    pub material: Option<&'a str>,
    /// LAMMPS's type: a number or a label.
    pub kind: Option<&'a str>,
    /// In the file's own units.
    pub density: Option<f64>,
}

/// What a file says besides its bodies.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub format: &'static str,
    /// Those that are read.
    pub columns: Vec<Column>,
    /// The number of bodies, if it is known before they are read.
    pub count: Option<u64>,
    /// A dump's number of frames, and the timestep of the one that is read.
    pub frames: Option<(u64, u64)>,
    /// The corners of the simulation box, unscaled.
    pub cell: Option<[[f64; 3]; 2]>,
    pub periodic: [bool; 3],
    /// Whether the header's units have been converted to metres.
    pub converted: bool,
    pub warnings: Vec<String>,
}

trait Reader {
    fn next(&mut self) -> Result<Option<Particle<'_>>>;

    /// Refuses what only the rows together reveal.
    fn finish(&self) -> Result<()>;

    fn about(&self) -> About;
}

/// A file's bodies, in its order.
pub(crate) struct ParticleFile {
    path: PathBuf,
    reader: Box<dyn Reader>,
    scale: Option<Scale>,
    wanted: Option<u64>,
    given: u64,
    ended: bool,
}

impl ParticleFile {
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let source = Preview::open(path)?;
        let reader: Box<dyn Reader> = if source.ahead.iter().any(|line| lammps::marks_dump(line)) {
            Box::new(lammps::Dump::new(source, options)?)
        } else if options.frame.is_some() {
            return Err(Error::refused(format!(
                "{} is not a dump, so it has no frames to choose from",
                path.display()
            )));
        } else if lammps::marks_data(source.ahead.iter()) {
            Box::new(lammps::Data::new(source, options)?)
        } else {
            Box::new(table::Table::new(source, options)?)
        };
        let scale: Option<Scale> = options.scale.map(Scale::new);
        Ok(Self { path: path.to_owned(), reader, scale, wanted: options.rows, given: 0, ended: false })
    }

    /// Calls `take` with the next body. At the end, gives `None`.
    pub fn next<T>(&mut self, take: impl FnOnce(Particle<'_>) -> Result<T, String>) -> Result<Option<T>> {
        if !self.ended
            && Some(self.given) != self.wanted
            && let Some(particle) = self.reader.next()?
        {
            self.given += 1;
            let line: u64 = particle.line;
            let taken: Result<T, String> = scaled(particle, self.scale).and_then(take);
            return taken.map(Some).map_err(|cause| Error::at_line(&self.path, line, cause));
        }
        self.ended = true;
        self.reader.finish()?;
        match self.wanted {
            Some(wanted) if wanted > self.given => Err(Error::refused(format!(
                "{} holds {} bodies, but the scene's `rows` asks for {wanted}",
                self.path.display(),
                self.given
            ))),
            _ => Ok(None),
        }
    }

    /// The warnings are complete once every body has been read.
    pub fn about(&self) -> About {
        let mut about: About = self.reader.about();
        about.count = about.count.map(|count| count.min(self.wanted.unwrap_or(count)));
        if let Some(scale) = self.scale.filter(|_| about.converted) {
            let factor: String = short(scale.apply(1.0));
            about.warnings.push(format!("its header's units are converted to metres, and then scaled by {factor}"));
        }
        about.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", self.path.display()));
        about
    }
}

fn scaled(mut particle: Particle<'_>, scale: Option<Scale>) -> Result<Particle<'_>, String> {
    if let Some(scale) = scale {
        let parts = particle.position.iter_mut().chain(particle.velocity.iter_mut().flatten());
        parts.chain(&mut particle.radius).for_each(|part| *part = scale.apply(*part));
        particle.shape = particle.shape.map(|code| code.scaled(|length| scale.apply(length)));
    }
    let mut parts = particle.position.iter().chain(particle.velocity.iter().flatten()).chain(&particle.radius);
    if parts.any(|part| part.abs() > LARGEST_NUMBER) || particle.radius.is_some_and(|r| r < SMALLEST_SIZE / 2.0) {
        return Err(format!("once scaled, the body is out of the range {SMALLEST_SIZE:e} to {LARGEST_NUMBER:e}"));
    }
    Ok(particle)
}
