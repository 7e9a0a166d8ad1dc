//! Reads a run's logs into series of bounded size.

use std::path::Path;

use granular_io::Result;
use granular_io::csv::{Cells, Separator};
use granular_io::folder::Folder;
use granular_io::limits::LONGEST_ROW;
use granular_io::text::Lines;

use super::series::Series;

/// How many walls, and how many sinks, are plotted.
pub(super) const MOST_NAMES: usize = 12;

/// The rows of one log, apart by the name in them.
pub(super) struct Log<const N: usize> {
    pub named: Vec<(String, [Series; N])>,
    /// Whether there were more names than these.
    pub has_more: bool,
}

/// A run's logs, as series of bounded size.
pub struct History {
    pub(super) end: f64,
    /// Energy, contacts, iterations, overlap and bodies.
    pub(super) steps: Log<5>,
    /// The force along each axis, and the torque about it.
    pub(super) walls: Log<6>,
    /// The count and the mass so far.
    pub(super) sinks: Log<2>,
}

impl History {
    /// Reads those of a run of so many `steps` up to the time `end`.
    pub fn read(folder: &Folder, end: f64, steps: u64) -> Result<Self> {
        let blank = Series::new(end, steps);
        let columns = ["kinetic_energy", "contacts", "iterations", "max_overlap", "bodies"];
        Ok(Self {
            end,
            steps: Log::read(&folder.join("steps.csv"), None, columns, &blank)?,
            walls: Log::read(&folder.join("walls.csv"), Some("wall"), ["fx", "fy", "fz", "tx", "ty", "tz"], &blank)?,
            sinks: Log::read(&folder.join("sinks.csv"), Some("sink"), ["count", "mass"], &blank)?,
        })
    }
}

impl<const N: usize> Log<N> {
    /// A log that is absent is empty.
    pub fn read(path: &Path, name: Option<&str>, columns: [&str; N], blank: &Series) -> Result<Self> {
        let mut log = Self { named: Vec::new(), has_more: false };
        if !path.exists() {
            return Ok(log);
        }
        let (mut lines, mut text): (Lines, String) = (Lines::open(path, LONGEST_ROW)?, String::new());
        lines.append_to(&mut text)?;
        let mut cells = Cells::of(&text, Separator::COMMA);
        let place = |column: &str| cells.iter().position(|cell| cell == column).unwrap_or(usize::MAX);
        let (time, name, columns) = (place("time"), name.map_or(usize::MAX, place), columns.map(place));
        loop {
            text.clear();
            if !lines.append_to(&mut text)? {
                return Ok(log);
            }
            cells.split(&text, Separator::COMMA);
            let number = |place: usize| cells.get(place).parse::<f64>().ok().filter(|value| value.is_finite());
            let index = log.named.iter().position(|(known, _)| known == cells.get(name)).unwrap_or(log.named.len());
            if index == MOST_NAMES {
                log.has_more = true;
                continue;
            } else if index == log.named.len() {
                log.named.push((cells.get(name).to_owned(), columns.map(|_| blank.clone())));
            }
            let Some(time) = number(time) else { continue };
            for (series, column) in log.named[index].1.iter_mut().zip(columns) {
                number(column).into_iter().for_each(|value| series.add(time, value));
            }
        }
    }
}
