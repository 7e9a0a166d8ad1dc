//! A data file's `Velocities`, read in step with its `Atoms`.

use std::collections::HashMap;

use super::Rows;
use super::sections::Section;
use crate::error::Result;
use crate::numbers::{parse_finite, parse_id};
use crate::particles::preview::Preview;
use crate::wording::excerpt;

/// A velocity and a spin.
type Motion = [[f64; 3]; 2];

pub(super) struct Velocities {
    rows: Rows,
    width: usize,
    /// Rows met before their atom. It stays empty if both sections have the same order, as LAMMPS writes them.
    early: HashMap<u64, Motion>,
}

impl Velocities {
    /// With `needs_end`, the last column is used.
    pub fn new(file: &Preview, section: &Section, needs_end: bool) -> Result<Self> {
        if ![4, 7].contains(&section.width) {
            let cause = format!("its rows have {} columns, not `id vx vy vz wx wy wz`", section.width);
            let way_out = "`ignore = [\"velocity\", \"spin\"]` leaves them unread";
            return Err(file.refuse(section.title, format!("{cause}; {way_out}")));
        }
        Ok(Self {
            rows: Rows::after(file, section.title, section.rows, needs_end)?,
            width: section.width,
            early: HashMap::new(),
        })
    }

    pub fn take(&mut self, id: u64) -> Result<Option<Motion>> {
        if let Some(motion) = self.early.remove(&id) {
            return Ok(Some(motion));
        }
        while let Some(line) = self.rows.advance()? {
            let (found, motion) = self.row().map_err(|cause| self.rows.source.refuse(line, cause))?;
            if found == id {
                return Ok(Some(motion));
            } else if self.early.insert(found, motion).is_some() {
                return Err(self.rows.source.refuse(line, format!("atom {found} has a velocity already")));
            }
        }
        Ok(None)
    }

    fn row(&self) -> Result<(u64, Motion), String> {
        let cell = |index: usize| self.rows.cells.get(index);
        if self.rows.cells.len() != self.width {
            return Err(format!("the row has {} cells, where {} are expected", self.rows.cells.len(), self.width));
        }
        let mut motion = [[0.0; 3]; 2];
        let names = ["vx", "vy", "vz", "wx", "wy", "wz"];
        for ((part, name), index) in motion.as_flattened_mut().iter_mut().zip(names).zip(1..self.width) {
            *part = parse_finite(cell(index)).map_err(|why| format!("{name} is `{}`, {why}", excerpt(cell(index))))?;
        }
        Ok((parse_id(cell(0)).map_err(|why| format!("id is `{}`, {why}", excerpt(cell(0))))?, motion))
    }
}
