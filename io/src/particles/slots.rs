//! Which cells of a row are read, and in what units, given a file's headings and what its scene says.

use super::columns::Column;
use super::heading::Heading;
use super::{ReadOptions, units};
use crate::wording::excerpt;

pub(super) const ASPHERICAL: &str =
    "ellipsoids and other such shapes cannot be simulated; `ignore = [\"shape\"]` takes the bodies as spheres";
pub(super) const ANGULAR_MOMENTUM: &str =
    "angular momentum is not spin, and needs the bodies' inertia; `ignore = [\"spin\"]` leaves it unread";

#[derive(Clone)]
pub(super) struct Slot {
    pub column: Column,
    pub cell: usize,
    /// The power of ten that makes it SI. Only a density or a mass may have a fault here, which matters if it is used.
    pub exponent: Result<i32, String>,
}

impl Slot {
    fn new(column: Column, cell: usize, unit: Option<&str>) -> Self {
        let exponent = unit.map_or(Ok(0), |unit| {
            units::exponent(column, unit).ok_or_else(|| {
                format!("the unit `{}` of {} is not known; {}", excerpt(unit), column.name(), units::KNOWN)
            })
        });
        Self { column, cell, exponent }
    }

    pub fn converts_length(&self) -> bool {
        self.column.scales() && self.exponent != Ok(0)
    }
}

#[derive(Default)]
pub(super) struct Slots {
    /// One for each column.
    pub read: Vec<Slot>,
    /// A column that is read, and a later one that must say the same.
    pub repeats: Vec<[Slot; 2]>,
    pub warnings: Vec<String>,
}

impl Slots {
    pub fn new(mut headings: Vec<Heading>, options: &ReadOptions) -> Result<Self, String> {
        if let Some(columns) = &options.columns {
            if columns.len() != headings.len() {
                let (found, named) = (headings.len(), columns.len());
                return Err(format!("there are {found} columns, but the scene's `columns` names {named}"));
            }
            headings.iter_mut().zip(columns).for_each(|(heading, &column)| heading.column = column);
        }
        let mut slots = Self::default();
        for (cell, heading) in headings.iter().enumerate() {
            let Some(column) = heading.column.filter(|column| !options.ignore.contains(column)) else { continue };
            let slot = Slot::new(column, cell, heading.unit.as_deref());
            if !column.weighs() {
                slot.exponent.clone()?;
            }
            match slots.find(column) {
                None => slots.read.push(slot),
                Some(first) if Column::ALL.contains(&column) => slots.repeats.push([first.clone(), slot]),
                Some(_) => {}
            }
        }
        slots.require_units_on_all(&headings)?;
        slots.require_whole_vectors(options)?;
        for (column, cause) in [(Column::Aspherical, ASPHERICAL), (Column::AngularMomentum, ANGULAR_MOMENTUM)] {
            let is_redundant = column == Column::AngularMomentum && slots.find(Column::Wx).is_some();
            if let Some(slot) = slots.find(column).filter(|_| !is_redundant) {
                options.object(format!("column {} cannot be read: {cause}", slot.cell + 1), &mut slots.warnings)?;
            }
            slots.remove(&[column]);
        }
        if slots.find(Column::Clump).is_some() {
            slots.remove(&[Column::Molecule]);
        }
        Ok(slots)
    }

    fn find(&self, column: Column) -> Option<&Slot> {
        self.read.iter().find(|slot| slot.column == column)
    }

    fn remove(&mut self, columns: &[Column]) {
        self.read.retain(|slot| !columns.contains(&slot.column));
    }

    /// Beside lengths that are converted, a column without a unit could be in either.
    fn require_units_on_all(&mut self, headings: &[Heading]) -> Result<(), String> {
        let Some(scaled) = self.read.iter().find(|slot| slot.converts_length()).map(|slot| slot.column) else {
            return Ok(());
        };
        for slot in self.read.iter_mut().filter(|slot| headings[slot.cell].unit.is_none()) {
            let cause =
                format!("{} is not in metres and {} has no unit; give it one", scaled.name(), slot.column.name());
            if slot.column.scales() {
                return Err(cause);
            } else if slot.column.weighs() {
                slot.exponent = Err(cause);
            }
        }
        Ok(())
    }

    fn require_whole_vectors(&mut self, options: &ReadOptions) -> Result<(), String> {
        let vectors: [(&str, &[Column]); 4] = [
            ("", &Column::POSITION),
            ("velocity", &Column::VELOCITY),
            ("spin", &Column::SPIN),
            ("orientation", &Column::ORIENTATION),
        ];
        for (vector, group) in vectors {
            let has = |column: &Column| self.find(*column).is_some();
            let Some(missing) = group.iter().find(|column| !has(column)) else { continue };
            let names: Vec<&str> = group.iter().map(|column| column.name()).collect();
            let cause = format!("there is no column {}; {} go together", missing.name(), names.join(", "));
            if vector.is_empty() {
                return Err(cause);
            } else if group.iter().any(has) {
                let cause = format!("{cause}, and `ignore = [\"{vector}\"]` leaves them unread");
                options.object(cause, &mut self.warnings)?;
                self.remove(group);
            }
        }
        Ok(())
    }
}
