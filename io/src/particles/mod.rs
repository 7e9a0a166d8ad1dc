//! Streams the bodies out of users' particle files.
//!
//! A format is known by its content, never by its name. [`ParticleFile`] picks a reader from the first lines.
//! Nothing is guessed: what could mean two things is refused with its line.

mod cell;
mod columns;
mod heading;
mod lammps;
mod layout;
mod preview;
mod row;
mod slots;
mod table;
#[cfg(test)]
mod tests;
mod titles;
mod units;
pub mod vtu;
mod yade;

use std::path::{Path, PathBuf};

pub use self::cell::Cell;
pub use self::columns::Column;
use self::preview::Preview;
use self::units::System;
use crate::error::{Error, Result};
use crate::limits::{LARGEST_NUMBER, SMALLEST_SIZE};
use crate::numbers::Scale;
use crate::shapes::ShapeCode;
use crate::wording::{excerpt, short};

/// How to read a file. Messages call these a scene's keys.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// What each column holds, whatever the header says. `None` is a column to skip.
    pub columns: Option<Vec<Option<Column>>>,
    /// Columns to leave unread.
    pub ignore: Vec<Column>,
    /// Multiplies lengths and velocities. It takes the place of a LAMMPS file's units.
    pub scale: Option<f64>,
    /// Of a dump; the last by default.
    pub frame: Option<FrameChoice>,
    /// How many bodies to read, instead of all.
    pub rows: Option<u64>,
    /// Leaves out a velocity, spin, orientation or shape that cannot be used, with a warning, instead of refusing it.
    pub lenient: bool,
    /// Accepts a table or a frame without a row.
    pub may_be_empty: bool,
}

impl ReadOptions {
    /// Refuses what a scene would have to settle, or adds it to the `warnings` if lenient.
    fn object(&self, cause: String, warnings: &mut Vec<String>) -> Result<(), String> {
        if !self.lenient {
            return Err(cause);
        }
        warnings.push(cause);
        Ok(())
    }
}

/// Which frame of a dump to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameChoice {
    /// From 0, or from −1 for the last.
    Index(i64),
    /// By the number that the frame carries.
    Timestep(u64),
}

/// One body of a file, in SI if the file has units. Its numbers are finite and its radius is positive.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Particle<'a> {
    /// Its line, from 1. In a VTK frame, its place among the bodies.
    pub line: u64,
    /// Of its centre.
    pub position: [f64; 3],
    /// At most [`LARGEST_ID`](crate::limits::LARGEST_ID).
    pub id: Option<u64>,
    /// Its own, or half its diameter.
    pub radius: Option<f64>,
    /// Of its centre.
    pub velocity: Option<[f64; 3]>,
    /// Its angular velocity.
    pub spin: Option<[f64; 3]>,
    /// A quaternion, w first. Of unit length.
    pub orientation: Option<[f64; 4]>,
    /// A sphere's radius is not in it.
    pub shape: Option<ShapeCode>,
    /// Its material's name.
    pub material: Option<&'a str>,
    /// LAMMPS's type: a number or a label.
    pub kind: Option<&'a str>,
    /// Another name for that type.
    pub label: Option<&'a str>,
    /// A fault here matters only to a caller who needs the density.
    pub density: Option<Result<f64, String>>,
    /// A fault here matters only to a caller who needs the mass.
    pub mass: Option<Result<f64, String>>,
    /// The number of the clump that it is a sphere of.
    pub clump: Option<u64>,
}

/// What a file says besides its bodies.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct About {
    /// `table`, `lammps-data`, `lammps-dump` or `vtk-frame`.
    pub format: &'static str,
    /// Those that are read.
    pub columns: Vec<Column>,
    /// The number of bodies, if it is known before they are read.
    pub count: Option<u64>,
    /// A dump's number of frames, and the timestep of the one that is read.
    pub frames: Option<(u64, u64)>,
    /// Its simulation box.
    pub cell: Option<Cell>,
    /// LAMMPS's name for the file's units.
    pub units: Option<String>,
    /// Whether the file's units have been converted to metres.
    pub converted: bool,
    /// What was doubtful, each with the file's path.
    pub warnings: Vec<String>,
}

trait Reader {
    fn next(&mut self) -> Result<Option<Particle<'_>>>;

    /// Refuses what only the rows together reveal.
    fn finish(&self) -> Result<()>;

    fn about(&self) -> About;
}

/// Whether the rows of a file have clump numbers. It reads no further than the first of them.
pub fn numbers_clumps(path: &Path, options: &ReadOptions) -> Result<bool> {
    if options.ignore.contains(&Column::Clump) || vtu::is_vtk(path) {
        return Ok(false);
    } else if let Some(columns) = &options.columns {
        return Ok(columns.iter().flatten().any(|column| column.groups()));
    }
    let source = Preview::open(path)?;
    if source.ahead.iter().any(|line| lammps::marks_dump(line)) || lammps::marks_data(source.ahead.iter()) {
        return lammps::numbers_clumps(source);
    }
    Ok(table::Table::new(source, options)?.about().columns.iter().any(|column| column.groups()))
}

/// A file's bodies, in its order.
pub struct ParticleFile {
    path: PathBuf,
    reader: Box<dyn Reader>,
    /// At most one of these two is set.
    system: Option<System>,
    scale: Option<Scale>,
    /// What messages call the place of a body.
    place: &'static str,
    wanted: Option<u64>,
    given: u64,
    ended: bool,
}

impl ParticleFile {
    /// Finds the file's format and columns.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let text = (!vtu::is_vtk(path)).then(|| Preview::open(path)).transpose()?;
        let place = if text.is_some() { "line" } else { "point" };
        let reader: Box<dyn Reader> = match text {
            Some(source) if source.ahead.iter().any(|line| lammps::marks_dump(line)) => {
                Box::new(lammps::Dump::new(source, options)?)
            }
            _ if options.frame.is_some() => {
                let cause = "is not a dump, so it has no frames to choose from";
                return Err(Error::refused(format!("{} {cause}", path.display())));
            }
            Some(source) if lammps::marks_data(source.ahead.iter()) => Box::new(lammps::Data::new(source, options)?),
            Some(source) => Box::new(table::Table::new(source, options)?),
            None => Box::new(vtu::Frame::new(path, options)?),
        };
        let scale = options.scale.map(Scale::new);
        // A scale that makes metres of the file's lengths asks for SI too.
        let is_wanted = |system: &System| scale.is_none_or(|scale| scale == Scale::Decades(system.length));
        let system = reader.about().units.and_then(|name| System::named(&name)).filter(is_wanted);
        let scale = scale.filter(|_| system.is_none());
        Ok(Self { path: path.to_owned(), reader, system, scale, place, wanted: options.rows, given: 0, ended: false })
    }

    /// Calls `take` with the next body. At the end, gives `None`. An error of `take` gains the file and the line.
    pub fn next<T>(&mut self, take: impl FnOnce(Particle<'_>) -> Result<T, String>) -> Result<Option<T>> {
        if !self.ended
            && Some(self.given) != self.wanted
            && let Some(mut particle) = self.reader.next()?
        {
            self.given += 1;
            let line = particle.line;
            self.system.inspect(|system| system.convert(&mut particle));
            let refuse = |cause| Error::refused(format!("{}, {} {line}: {cause}", self.path.display(), self.place));
            return scaled(particle, self.scale).and_then(take).map(Some).map_err(refuse);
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

    /// What the file says besides its bodies. The warnings are complete once every body has been read.
    pub fn about(&self) -> About {
        let mut about = self.reader.about();
        about.count = about.count.map(|count| count.min(self.wanted.unwrap_or(count)));
        if let Some(scale) = self.scale.filter(|_| about.converted) {
            let factor = short(scale.apply(1.0));
            about.warnings.push(format!("its header's units are converted to metres, and then scaled by {factor}"));
        }
        if let Some(units) =
            about.units.as_deref().filter(|units| self.scale.is_none() && !["si", "lj"].contains(units))
        {
            let fate = match self.system {
                Some(_) => "are converted to SI; `scale = 1` keeps them",
                None => "are not converted; `scale` multiplies lengths",
            };
            about.warnings.push(format!("its units are `{}`, and {fate}", excerpt(units)));
        }
        about.converted |= self.system.is_some();
        if let Some(scale) = self.scale.or(self.system.map(|system| Scale::Decades(system.length))) {
            about.cell = about.cell.map(|cell| cell.scaled(|length| scale.apply(length)));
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
